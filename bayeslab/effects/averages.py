"""Predict on changed copies of the rows, and average. Draws × rows is never held whole."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import progress, tick
from bayeslab.design.base import GROUPS, SCALES, Design
from bayeslab.design.design import FormulaDesign
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.blurred import Blurred
from bayeslab.effects.copies import Copies
from bayeslab.effects.predictions import check_scale, expected
from bayeslab.messages import look_up
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.new_groups import settled
from bayeslab.model.regression import Regression
from bayeslab.shortcuts.rows import distinct, total_of_means
from bayeslab.specification.specification import Specification

LOGS = {"log": 1.0, "log2": np.log(2), "log10": np.log(10)}  # the natural log of each base
MANY_POINTS = 200  # with fewer, looking for rows that are alike costs more than it saves


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is averaged: the mean of y on some scale, or the probability of each category."""

    model: Specification
    scale: str = "response"
    groups: str = "own"

    def __post_init__(self) -> None:
        look_up(SCALES | {"original": None}, self.scale, "scale")
        look_up(GROUPS, self.groups, "choice of groups")
        check_scale(self.model.design, self.scale)
        if self.scale == "original" and not self.can_unlog:
            raise ValueError(
                "scale='original' is for a Gaussian model of log(y). For answers in the units of "
                "y, make y itself the response, with a family such as 'lognormal' or 'gamma'."
            )

    @property
    def design(self) -> Design:
        """That of the model's rows, or if it was shown none, that of the whole table."""
        return self.model.design if len(self.model.design.y) else self.model.structure.design

    @cached_property
    def logged(self) -> tuple[str, float] | None:
        """For a response such as log10(y): the name y, and the natural log of the base."""
        if not isinstance(self.design, FormulaDesign):
            return None
        outcome = self.design.outcome
        match outcome.tree:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [ast.Name()], []):
                return (outcome.columns[0], LOGS[name]) if name in LOGS else None
        return None

    @property
    def can_unlog(self) -> bool:
        rows = self.model.likelihood
        if not (self.logged and isinstance(rows, Regression) and rows.family.in_units_of_y):
            return False
        return rows.family.as_normal(rows.observed) is not None

    @property
    def categories(self) -> Sequence[Any]:
        if isinstance(self.design, FormulaDesign) and self.scale != "link":
            return self.design.categories
        return ()

    def rows(self, changes: Mapping[str, Any]) -> Likelihood:
        """The model's rows, with these columns in place of their own."""
        tick()
        design = self.design
        scale = "response" if self.scale == "original" else self.scale
        groups = "typical" if self.groups == "new" else self.groups  # all share one unseen level
        rows = design.rows_of({**design.values, **changes}, design.index, scale, groups)
        return self.model.on(replace(rows, groups=self.groups))

    def __call__(self, rows: Likelihood, points: Array) -> Array:
        """(1 or categories, points, rows). Categories are cumulative, with the last left out."""
        if self.categories and isinstance(rows, Regression):
            return _cumulative(rows.distribution(points), rows.family.values[:-1])
        if self.scale == "original" and self.logged:
            y, k = rows.distribution(points), self.logged[1]
            return np.exp(k * y.expectation + k**2 * y.variance / 2)[None]
        return expected(rows, points, on_link=self.scale == "link")[None]

    def is_linear(self, rows: Likelihood) -> bool:
        """Whether it is Xβ + offset, whose average is its value at the average row."""
        if not isinstance(rows, Regression) or rows.predictors["eta"].groups:
            return False
        is_eta = rows.family.in_units_of_y and rows.family.mean_is_inverse_link
        return self.scale == "link" or (is_eta and self.scale != "original")

    def follows_link(self, rows: Likelihood) -> bool:
        """Whether it is trials × link⁻¹(Xβ + offset)."""
        is_plain = (
            isinstance(rows, Regression) and rows.is_plain and rows.family.mean_is_inverse_link
        )
        return is_plain and self.scale in ("response", "rate")

    def bounds(self, rows: Likelihood, weights: Array, point: Array) -> tuple[float, float]:
        """The least and the most that an average could be."""
        if self.categories:
            return 0, 1
        if self.scale in ("link", "original"):
            return (-np.inf if self.scale == "link" else 0), np.inf
        low, high = rows.distribution(point[None]).support
        return float(np.sum(low * weights)), float(np.sum(high * weights))


def _cumulative(y: Distribution, values: Sequence[float]) -> Array:
    def at_or_below(y: Distribution) -> Array:
        return np.array([y.cdf(value) for value in values])

    return y.average(at_or_below) if isinstance(y, Blurred) else at_or_below(y)


@dataclass(frozen=True, eq=False)
class Average:
    """Σ weight × outcome over some rows; or for a slope, × its rise from a `base` just below."""

    outcome: Outcome
    rows: Likelihood
    weights: Array
    base: Likelihood | None = None

    def __call__(self, points: Array) -> Array:
        """(points, 1 or categories)"""
        if self.outcome.is_linear(self.rows):
            return self._at_average_row(points)
        average = self._distinct if len(points) >= MANY_POINTS else self
        if self.base is not None and self.outcome.follows_link(self.rows):
            return average._by_chain_rule(points)[:, None]
        total = average._total(average.rows, points)
        if average.base is not None:
            total -= average._total(average.base, points)
        if self.outcome.categories:
            whole = self.weights.sum() if self.base is None else 0
            total = np.diff(total, axis=0, prepend=0, append=whole)
        return total.T

    def near(self, point: Array) -> Callable[[Array], Array]:
        """Its tangent there, if the link gives one, which is all that the delta method needs."""
        rows, outcome = self.rows, self.outcome
        if outcome.is_linear(rows) or not outcome.follows_link(rows):
            return self
        assert isinstance(rows, Regression)
        p, link = rows.X.shape[1], rows.family.link
        height, gradient = np.zeros(1), np.zeros(p)
        for sign, each in [(1, rows), (-1, self.base)]:
            if isinstance(each, Regression):
                eta = each.X @ point[:p] + each.predictors["eta"].offset
                weights = sign * self.weights * each.observed.trials
                height += weights @ link.inverse(eta)
                gradient += (weights * link.slope(eta)) @ each.X
        return lambda points: height + (points[:, :p] - point[:p]) @ gradient[:, None]

    @property
    def settled(self) -> "Average":
        """Averaged over any group effects that were to be drawn."""
        base = None if self.base is None else settled(self.base)
        return replace(self, rows=settled(self.rows), base=base)

    def _total(self, rows: Likelihood, points: Array) -> Array:
        if self.outcome.follows_link(rows):
            assert isinstance(rows, Regression)
            beta, X = _with_offset(rows, points)
            weights = self.weights * rows.observed.trials
            arrays = (each.astype(points.dtype) for each in (beta, X, weights))  # maybe 32 bits
            return total_of_means(rows.family.link.inverse, *arrays)[None]
        total = np.zeros((max(len(self.outcome.categories) - 1, 1), len(points)))
        # Each piece carries its weights along, in the place of its frequencies.
        weighted = replace(rows, observed=replace(rows.observed, frequency=self.weights))
        for part, some in weighted.in_blocks(len(points)):
            total[:, some] += self.outcome(part, points[some]) @ part.observed.frequency
        return total

    def _by_chain_rule(self, points: Array) -> Array:
        """A small rise in μ is dμ/dη times the rise in η."""
        assert isinstance(self.rows, Regression) and isinstance(self.base, Regression)
        (beta, above), (_, below) = _with_offset(self.rows, points), _with_offset(self.base, points)
        moving = (above != below).any(axis=0)
        rises = (above - below)[:, moving] * (self.weights * self.rows.observed.trials)[:, None]
        totals = total_of_means(self.rows.family.link.slope, beta, (above + below) / 2, rises)
        return np.sum(totals * beta[:, moving], axis=1)

    def _at_average_row(self, points: Array) -> Array:
        assert isinstance(self.rows, Regression)
        X, offset = self.rows.X, self.rows.predictors["eta"].offset
        if isinstance(self.base, Regression):
            X, offset = X - self.base.X, offset - self.base.predictors["eta"].offset
        return (points[:, : X.shape[1]] @ (self.weights @ X) + self.weights @ offset)[:, None]

    @cached_property
    def _distinct(self) -> "Average":
        copies = [each for each in (self.rows, self.base) if isinstance(each, Regression)]
        if not copies:
            return self
        first, weights = distinct((c for each in copies for c in inputs(each)), self.weights)
        if len(first) == len(self.rows):
            return self
        base = None if self.base is None else self.base[first]
        return Average(self.outcome, self.rows[first], weights, base)


def _with_offset(rows: Regression, points: Array) -> tuple[Array, Array]:
    """β and X, where the offset is one more column of X, with a coefficient of 1."""
    beta = np.column_stack([points[:, : rows.X.shape[1]], np.ones(len(points))])
    return beta, np.column_stack([rows.X, rows.predictors["eta"].offset])


def inputs(rows: Regression) -> list[Array]:
    """Every number of a row that its prediction can depend on."""
    columns = [rows.observed.trials]
    for predictor in rows.predictors.values():
        columns += [*predictor.linear.X.T, predictor.offset]
        columns += [column for term in predictor.groups for column in (term.level, *term.Z.T)]
    return columns


@np.errstate(all="ignore")  # wide priors can overflow
def side_by_side(averages: Copies[Any], points: Array) -> Array:
    """(points, averages, 1 or categories)"""
    return np.stack([each(points) for each in progress(averages, "Averaging")], axis=1)
