"""The coordinates in which a model is worked out: predictors have their means taken off.

This keeps every digit when a predictor is far from zero, as dates are. What the user sees is
turned back to the coefficients of the formula, "as printed".
"""

from functools import cached_property

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.design import Design
from bayeslab.inference.likelihood import Likelihood, regress
from bayeslab.messages import listing


class Centring:
    def __init__(self, design: Design) -> None:
        self.design = design
        n, p = design.X.shape
        self.anchors = _anchors(design)  # the columns that take up the means
        self.means = np.ones(n) @ design.X / n * (~self.anchors & self.anchors.any())
        self.to_printed = np.eye(p + bool(design.family.extra))
        self.to_printed[:p, :p] -= np.outer(self.anchors, self.means)
        self.likelihood = self.likelihood_of(design)

    def likelihood_of(self, design: Design) -> Likelihood:
        X = design.X - self.means
        return Likelihood(design.family, X, design.y, design.trials, design.offset)

    def from_printed(self, points: Array) -> Array:
        return points @ (2 * np.eye(len(self.to_printed)) - self.to_printed).T

    @cached_property
    def own_parts(self) -> tuple[Array, Array]:
        """Each column less what its lower-order terms explain: x:f less its share of x and f.

        Shifting x leaves these parts as they are, so default priors are set on their
        coefficients. Gives the matrix that makes those coefficients, and each part's spread.
        """
        R, n = self.likelihood.triangle[:-1, :-1], len(self.design.y)
        to_point = np.eye(len(self.to_printed))
        for j, lower in enumerate(self.design.matrix.lower_order()):
            if lower:
                lower = sorted({*lower, *np.flatnonzero(self.anchors)})
                to_point[lower, j] = -regress(R[:, lower], R[:, j])
        length = np.linalg.norm(R @ to_point[: len(R), : len(R)], axis=0)
        spread = length / np.sqrt(max(n - 1, 1))
        spread = np.where(length > self._noise, spread, np.where(self.means, abs(self.means), 1))
        return np.linalg.inv(to_point), spread

    def dependence(self, likelihood: Likelihood) -> str | None:
        """Words for the first column that adds nothing to those before it, if there is one."""
        R, terms, n = likelihood.triangle[:-1, :-1], self.design.terms, len(likelihood.y)
        if n < len(terms):
            return f"There are {len(terms)} coefficients but only {n} row{'s' * (n != 1)}"
        dependent = np.flatnonzero(np.abs(np.diag(R)) <= self._noise)
        if not dependent.size:
            return None
        j = dependent[0]
        shares = np.abs(regress(R[:, :j], R[:, j])) * np.linalg.norm(R[:, :j], axis=0)
        others = [terms[k] for k in np.flatnonzero(shares > 100 * self._noise[j])]
        if set(others) <= {"intercept"}:
            return f"{terms[j]!r} is constant, so its effect cannot be estimated"
        return (
            f"{terms[j]!r} can be worked out exactly from {listing(others)}, so the data cannot "
            "tell these dependent columns apart"
        )

    @cached_property
    def _noise(self) -> Array:
        """For each column, a length too small to tell from rounding error."""
        length = np.linalg.norm(self.likelihood.triangle[:-1, :-1], axis=0)
        return 1e-7 * length + 1e-14 * np.abs(self.means) * np.sqrt(len(self.design.y))


def _anchors(design: Design) -> Array:
    """The intercept; without one, a term whose columns add up to 1, as a factor's then do."""
    term_of = np.array(design.matrix.term_of)
    for t, term in enumerate(design.formula.terms):
        if not term or (design.X[:, term_of == t].sum(axis=1) == 1).all():
            return term_of == t
    return np.zeros(len(term_of), dtype=bool)
