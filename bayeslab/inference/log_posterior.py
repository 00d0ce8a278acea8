"""The joint prior, and the log posterior on a scale without bounds."""

from collections.abc import Sequence

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.likelihood import Likelihood
from bayeslab.priors import Prior, stack


class JointPrior:
    """Independent priors: the j-th applies to the quantity `matrix[j] @ point`."""

    def __init__(self, priors: Sequence[Prior], matrix: Array) -> None:
        self.priors, self.matrix = list(priors), matrix
        self.positive = np.array([prior.positive for prior in priors])
        self.heavy_tailed = np.flatnonzero([prior.heavy_tailed for prior in priors])
        classes: dict[type, list[int]] = {}
        for j, prior in enumerate(priors):
            classes.setdefault(type(prior), []).append(j)
        self._groups = [(np.array(js), stack([priors[j] for j in js])) for js in classes.values()]

    def each(self, method: str, values: Array) -> Array:
        """Every prior's `log_density`, `score` or `quantile` at its own column of `values`."""
        if len(self._groups) == 1:
            return getattr(self._groups[0][1], method)(values)
        result = np.empty(values.shape)
        for columns, prior in self._groups:
            result[..., columns] = getattr(prior, method)(values[..., columns])
        return result

    def quantiles(self, *levels: float) -> Array:
        """One row a level, one column a prior."""
        with np.errstate(all="ignore"):
            return self.each("quantile", np.outer(levels, np.ones(len(self.priors))))

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        values = np.column_stack([prior.draw(rng, size) for prior in self.priors])
        values[:, self.positive] = values[:, self.positive].clip(1e-300, 1e300)
        return values @ np.linalg.inv(self.matrix).T


class LogPosterior:
    """The log posterior, or with no prior the log-likelihood, at many positions at once.

    A position is a point with each positive quantity replaced by its logarithm.
    """

    def __init__(self, likelihood: Likelihood, prior: JointPrior | None = None) -> None:
        self.likelihood, self.prior = likelihood, prior
        p = likelihood.X.shape[1]
        self.size = p + bool(likelihood.family.extra)
        positive = prior.positive if prior else np.arange(self.size) >= p
        self.logged = np.flatnonzero(positive)
        matrix, identity = prior.matrix if prior else np.eye(self.size), np.eye(self.size)
        self._from_point = np.where(positive[:, None], matrix, identity)
        self._to_point = np.linalg.inv(self._from_point)
        self.to_prior = np.where(positive[:, None], identity, matrix @ self._to_point)

    def _unlogged(self, positions: Array) -> Array:
        if not self.logged.size:
            return positions
        values = positions.copy()
        values[..., self.logged] = np.exp(values[..., self.logged])
        return values

    def points(self, positions: Array) -> Array:
        return self._unlogged(positions) @ self._to_point.T

    def position(self, point: Array) -> Array:
        """The position of a point. A value that its prior rules out becomes the prior's median."""
        position = self._from_point @ point
        if self.prior and (position[self.logged] <= 0).any():
            ruled_out = self.prior.positive & (position <= 0)
            position[ruled_out] = self.prior.quantiles(0.5)[0, ruled_out].clip(1e-10)
        position[self.logged] = np.log(position[self.logged])
        return position

    def __call__(self, positions: Array) -> Array:
        values = self._unlogged(positions)
        total = self.likelihood(values @ self._to_point.T)
        if self.prior:
            total += self.prior.each("log_density", values @ self.to_prior.T).sum(axis=1)
            total += positions[:, self.logged].sum(axis=1)  # the Jacobian of the logarithms
        return np.where(total < np.inf, total, -np.inf)  # NaN comes of overflow, far out

    def gradient(self, positions: Array) -> Array:
        values = self._unlogged(positions)
        gradient = self.likelihood.gradient(values @ self._to_point.T) @ self._to_point
        if self.prior:
            gradient += self.prior.each("score", values @ self.to_prior.T) @ self.to_prior
        if self.logged.size:
            by_log = gradient[:, self.logged] * values[:, self.logged]
            gradient[:, self.logged] = by_log + (self.prior is not None)
        return gradient

    def rough_frame(self, position: Array) -> Array:
        """A first guess at a square root of the covariance, good on any scale of predictor."""
        data = self.likelihood.rough_information(self.points(position))
        stretch = np.ones(self.size)
        stretch[self.logged] = np.exp(position[self.logged])
        roots = [data @ self._to_point[: len(data)] * stretch, np.eye(self.size)[self.logged]]
        if self.prior:
            low, high = self.prior.quantiles(0.16, 0.84)[:, ~self.prior.positive]
            roots.append(self.to_prior[~self.prior.positive] * stretch / (high - low)[:, None] * 2)
        R = np.linalg.qr(np.vstack(roots), mode="r")
        return np.linalg.inv(R * np.sign(np.diag(R))[:, None])
