"""The likelihood of a GLM, for many parameter values at once."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.families import Family
from bayeslab.inference.blocks import blocks
from bayeslab.messages import look_up


def triangle_of(*columns: Array) -> Array:
    """R of the QR decomposition of these columns side by side, a block of rows at a time."""
    width = np.column_stack([each[:1] for each in columns]).shape[1]
    R: Any = np.zeros((width, width))
    for some in blocks(len(columns[0]), width, size=max(40_000, 8 * width**2)):
        block = np.column_stack([each[some] for each in columns])
        R = np.linalg.qr(np.vstack([R, block]), mode="r")
    return R


def regress(X: Array, y: Array) -> Array:
    """Least squares, for columns on any scale, dependent or not."""
    length = np.linalg.norm(X, axis=0)
    length[length == 0] = 1
    return np.linalg.lstsq(X / length, y, rcond=1e-12)[0] / length


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The data as arrays. A point is the coefficients of X, then any extra parameter."""

    family: Family
    X: Array
    y: Array
    trials: Array
    offset: Array

    def rows(self, which: Any) -> "Likelihood":
        X, y, trials, offset = (a[which] for a in (self.X, self.y, self.trials, self.offset))
        return replace(self, X=X, y=y, trials=trials, offset=offset)

    def split(self, points: Array) -> tuple[Array, Any]:
        """Coefficients, and the extra parameter as a column (None where there is none)."""
        p = self.X.shape[1]
        return points[..., :p], points[..., p:] if self.family.extra else None

    def eta(self, beta: Array) -> Array:
        eta = beta @ self.X.T
        return eta + self.offset if self._has_offset else eta

    def pointwise(self, points: Array) -> Array:
        """The log density of each row at each point: (rows, points)."""
        beta, extra = self.split(points)
        eta, y, trials = (
            self.X @ beta.T + self.offset[:, None],
            self.y[:, None],
            self.trials[:, None],
        )
        if extra is None:
            return self.family.log_density(y, eta, trials, None)
        distinct, which = np.unique(self.y * self.family.discrete, return_inverse=True)
        constant = self.family.constant(distinct[:, None], trials[:1], extra.T)
        return self.family.kernel(y, eta, trials, extra.T) + constant[which]

    def __call__(self, points: Array) -> Array:
        """The log-likelihood at each point."""
        beta, extra = self.split(points)
        total = np.zeros(len(points))
        for part in self._parts:
            for some in blocks(len(points), len(part.y)):
                these = None if extra is None else extra[some]
                kernel = self.family.kernel(part.y, part.eta(beta[some]), part.trials, these)
                total[some] += kernel @ part._ones
        if extra is None:
            return total + self._constant
        y, counts = self._distinct
        for some in blocks(len(points), len(y)):
            total[some] += self.family.constant(y, self.trials[:1], extra[some]) @ counts
        return total

    def gradient(self, points: Array) -> Array:
        """The derivatives of the log-likelihood at each point."""
        beta, extra = self.split(points)
        gradient = np.zeros(points.shape)
        for part in self._parts:
            for some in blocks(len(points), len(part.y)):
                eta, these = part.eta(beta[some]), None if extra is None else extra[some]
                score = self.family.score(part.y, eta, part.trials, these)
                gradient[some, : beta.shape[1]] += score @ part.X
                if extra is not None:
                    by_extra = self.family.kernel_by_extra(part.y, eta, these)
                    gradient[some, -1] += by_extra @ part._ones
        if extra is not None:
            y, counts = self._distinct
            gradient[:, -1] += self.family.constant_by_extra(y, extra) @ counts
        return gradient

    def residuals(self, point: Array, kind: str) -> Array:
        """As R defines them, so not scaled by a free dispersion."""
        look_up(dict.fromkeys(["deviance", "pearson", "response"]), kind, "residual")
        family, (beta, extra) = self.family, self.split(point)
        mu, extra = family.mean(self.eta(beta), self.trials), 1 if family.free_dispersion else extra
        if kind == "deviance":
            deviance = family.deviance(self.y, self.eta(beta), self.trials, extra)
            return np.sign(self.y - mu) * np.sqrt(np.maximum(deviance, 0))
        variance = family.variance(mu, self.trials, extra) if kind == "pearson" else 1
        return (self.y - mu) / np.sqrt(np.maximum(variance, 1e-300))

    @cached_property
    def triangle(self) -> Array:
        """R of the QR decomposition of [X z], where z is a rough η for each row.

        Least squares needs nothing else. In the linear model z is y itself.
        """
        z = self.family.link(self.family.rough_mean(self.y, self.trials)) - self.offset
        return triangle_of(self.X, z)

    @cached_property
    def least_squares(self) -> Array:
        """Coefficients for z: where searches start."""
        return regress(self.triangle[:, :-1], self.triangle[:, -1])

    def with_rough_extra(self, beta: Array) -> Array:
        """A whole point: these coefficients, and an extra parameter that suits them."""
        if not self.family.extra:
            return beta
        if not self.family.free_dispersion:
            return np.append(beta, 1.0)
        dispersion = self.family.deviance(self.y, self.eta(beta), self.trials, None).mean()
        return np.append(beta, self.family.extra_for(dispersion or 1e-30))

    def rough_information(self, point: Array) -> Array:
        """A square root of the information in the coefficients, were all rows weighted alike."""
        beta, extra = self.split(point)
        weight = self.family.weight(self.eta(beta), self.trials, extra).mean()
        return np.sqrt(weight) * self.triangle[:-1, :-1]

    @cached_property
    def _parts(self) -> list["Likelihood"]:
        return [self.rows(some) for some in blocks(len(self.y), 32)]

    @cached_property
    def _ones(self) -> Array:
        return np.ones(len(self.y))  # `@ ones` sums short rows faster than `sum` does

    @cached_property
    def _has_offset(self) -> bool:
        return bool(self.offset.any())

    @cached_property
    def _constant(self) -> float:
        return float(self.family.constant(self.y, self.trials, None).sum())

    @cached_property
    def _distinct(self) -> tuple[Array, Array]:
        """The responses that `constant` tells apart, and how often each occurs."""
        y, counts = np.unique(self.y * self.family.discrete, return_counts=True)
        return y, counts.astype(float)
