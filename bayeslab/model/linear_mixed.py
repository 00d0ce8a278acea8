"""The normal linear model with group effects, whose likelihood has a closed form.

The coefficients and σ can be solved for, which leaves a search over θ alone, in units of σ
(Bates, Mächler, Bolker and Walker, 2015). After one pass over the rows it costs nothing for them.
"""

from dataclasses import dataclass

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks, progress
from bayeslab.inference.modes import Mode
from bayeslab.inference.stencil import climb_by_values
from bayeslab.model.group_columns import GroupColumns
from bayeslab.model.least_squares import LeastSquares

BATCH = 1_000_000  # numbers in the matrices that are factorised together
NUDGE = 1e-3  # standard errors of θ


@dataclass(frozen=True, eq=False)
class Solution:
    """For each of several θ."""

    coefficients: Array
    root: Array  # of their covariance
    sigma: Array

    @property
    def covariance(self) -> Array:
        return self.root @ self.root.swapaxes(-1, -2)


class LinearMixed:
    """y ~ Normal(Xβ + σZΛu, σ / √weights). `count` is the number of rows, or None if σ = 1."""

    def __init__(
        self, columns: GroupColumns, X: Array, y: Array, weights: Array, count: int | None
    ) -> None:
        self.columns, self.count, self.p = columns, count, X.shape[1]
        self.pooled = LeastSquares.of(X, y, weights)
        self.whiten = np.linalg.inv(self.pooled.R)  # with residuals for y, this keeps every digit
        self.start = self.whiten @ self.pooled.z
        both = np.column_stack([X @ self.whiten, y - X @ self.start])
        self.products = columns.pattern.products(weights, both, columns.Zs)
        if count is None:  # a constant more changes nothing, and lets an exact fit be factorised
            self.products.corner[0, -1, -1] += 1

    def peak(self, start: Array, restricted: bool, root: Array | None = None) -> Mode:
        """The θ of maximum likelihood, or with `restricted`, of REML."""
        if root is None:
            root = np.diag(np.abs(start).max() / np.sqrt(self.columns.n_levels))
        return climb_by_values(lambda theta: self.height(theta, restricted), start, root)

    def height(self, theta: Array, restricted: bool) -> Array:
        """The log-likelihood at the best β and σ, less that of a perfect fit with σ = 1."""
        log_determinant, corners = self._eliminated(theta)
        diagonal = np.diagonal(corners, axis1=1, axis2=2)
        if restricted:  # β is integrated out as well
            log_determinant = log_determinant + 2 * np.log(diagonal[:, :-1]).sum(axis=1)
        squares = diagonal[:, -1] ** 2
        if self.count is None:
            return -(log_determinant + squares - 1) / 2
        n = self.count - self.p * restricted
        return -(log_determinant + n * (1 + np.log(squares / n))) / 2

    def solution(self, theta: Array) -> Solution:
        """With REML's σ."""
        corners = self._eliminated(theta)[1]
        root = self.whiten @ np.linalg.inv(corners[:, :-1, :-1]).swapaxes(1, 2)
        coefficients = self.start + (root @ corners[:, -1, :-1, None])[..., 0]
        if self.count is None:
            return Solution(coefficients, root, np.ones(len(theta)))
        sigma = corners[:, -1, -1] / np.sqrt(self.count - self.p)
        return Solution(coefficients, root * sigma[:, None, None], sigma)

    def around(self, peak: Mode) -> tuple[Solution, Array, Array]:
        """The solution at a peak; and how its covariance and log σ change with each error of θ."""
        size = len(peak.position)
        nudges = NUDGE * np.vstack([np.zeros(size), peak.root.T, -peak.root.T])
        near = self.solution(peak.position + nudges)
        changes = [
            (each[1 : size + 1] - each[size + 1 :]) / (2 * NUDGE)
            for each in (near.covariance, np.log(near.sigma))
        ]
        return Solution(near.coefficients[0], near.root[0], near.sigma[0]), changes[0], changes[1]

    def _eliminated(self, theta: Array) -> tuple[Array, Array]:
        """log det(I + ΛᵀZᵀWZΛ), and a triangular root of what the effects leave of [X y]ᵀW[X y]."""
        rest, own = self.products.corner.shape[1], slice(-self.p - 1, None)
        width, determinants, corners = rest * self.columns.pattern.size, [], []
        for some in progress(blocks(len(theta), width, BATCH), "Fitting"):
            factor = self.columns.factors(self.products, theta[some])
            corners.append(corner := factor.root[:, own, own].copy())
            of_corner = 2 * np.log(np.diagonal(corner, axis1=1, axis2=2)).sum(axis=1)
            determinants.append(factor.log_determinant - of_corner)
        return np.concatenate(determinants), np.concatenate(corners)
