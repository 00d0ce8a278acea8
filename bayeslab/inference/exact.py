"""Exact, independent draws for the linear model with normal priors on its coefficients.

Write the coefficients as prior mean + prior root × w, so that w is standard normal a priori, and
rotate w by the SVD of the scaled design. Given the variance v each rotated w is then
independent of the others, and can be integrated out:

    log p(v | y) = log p(v) − n/2 log v − RSS/2v − ½ Σ [log(1 + d²/v) + b²/(v + d²)]
    w | v, y  ~  Normal(d b / (v + d²), v / (v + d²))

where d are the singular values and b is the rotated response.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from bayeslab.arrays import Array
from bayeslab.blocks import blocks

LARGEST_LOG_VARIANCE = 500  # about as far as floats go, with room to work
FIRST_POINTS, REFINEMENTS, PARTS = 126, 16, 8  # of the grid; each refinement cuts cells in parts
INSIDE = 1e-12  # how far the grid keeps from the ends of a prior's range
NUMBERS_AT_ONCE = 200_000  # few enough to stay in the processor's cache
NEGLIGIBLE = 20  # a log density so far below the top needs no fine grid
FINE = 0.03  # n × width² of a cell in which the density is as good as straight
SHARP = 0.02  # a bend between two cells that shows a peak to be narrower than they are


@dataclass(frozen=True, eq=False)
class NormalLinear:
    """y ~ Normal(Xβ, σ), where X = QR and z = Qᵀy: all that this sampler needs to know."""

    R: Array
    z: Array
    rss: float  # what no β can explain
    n: int
    prior_mean: Array
    prior_root: Array
    log_prior_of_sigma: Callable[[Array], Array]
    sigma_range: tuple[float, float]


class Posterior:
    def __init__(self, model: NormalLinear) -> None:
        self.model = model
        U, self.d, self.V = _svd(model.R @ model.prior_root)
        self.b = U.T @ (model.z - model.R @ model.prior_mean)
        ends = np.clip(2 * np.log(model.sigma_range), -LARGEST_LOG_VARIANCE, LARGEST_LOG_VARIANCE)
        self.grid, self.cdf = _cdf(self.log_marginal, ends, model.n)

    def log_marginal(self, log_v: Array) -> Array:
        """The formula above, as a density of log v: σ's prior gains dσ/d log v, which is σ/2."""
        model, d, b, v = self.model, self.d, self.b, np.exp(log_v)
        total = v[:, None] + d**2
        misfit = (np.log(total) + b**2 / total).sum(axis=1)
        misfit += (model.n - len(b)) * log_v + model.rss / v
        return model.log_prior_of_sigma(np.sqrt(v)) + log_v / 2 - misfit / 2

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """Draws of the coefficients and σ: (size, parameters)."""
        model, d, b, V, p = self.model, self.d, self.b, self.V, len(self.b)
        variances = np.exp(np.interp(rng.random(size), self.cdf, self.grid))
        points = np.empty((size, p + 1))
        points[:, p] = np.sqrt(variances)
        for some in blocks(size, p, size=NUMBERS_AT_ONCE):
            v = variances[some]
            total = v + d[:, None] ** 2
            # Rotating the noise too makes the draws move smoothly when a prior does.
            noise = V.T @ rng.standard_normal((p, len(v)))
            w = (d * b)[:, None] / total + np.sqrt(v / total) * noise
            points[some, :p] = (model.prior_root @ V @ w).T + model.prior_mean
        return points


def _svd(matrix: Array) -> tuple[Array, Array, Array]:
    """U, d and V by Jacobi's method, which keeps small d accurate beside huge ones."""
    d, U, V, work, _, _ = lapack.dgejsv(matrix, joba=2, jobu=1, jobv=0, jobr=0, jobt=0, jobp=0)
    return U, d * work[0] / work[1], V


def _cdf(log_density: Callable[[Array], Array], ends: Array, n: int) -> tuple[Array, Array]:
    """A grid in log v that is refined wherever there may be mass, and the CDF at each point."""
    grid = np.linspace(ends[0] + INSIDE, ends[1] - INSIDE, FIRST_POINTS)
    heights = log_density(grid)
    for _ in range(REFINEMENTS):
        width, rise = np.diff(grid), np.diff(heights)
        # The likelihood curves by about n/2 at a peak, which bounds what a cell can hide.
        could_reach = np.maximum(heights[:-1], heights[1:]) + n * width**2 / 8
        coarse = (n * width**2 > FINE) | (np.abs(rise) > 1)
        split = coarse & (could_reach > heights.max() - NEGLIGIBLE)
        peak = (rise[:-1] > 0) & (rise[1:] <= 0) & (rise[:-1] - rise[1:] > SHARP)
        split[:-1] |= peak  # a tight prior makes a sharper peak than that
        split[1:] |= peak
        if not split.any():
            break
        new = (grid[:-1][split, None] + width[split, None] * np.arange(1, PARTS) / PARTS).ravel()
        grid, heights = np.append(grid, new), np.append(heights, log_density(new))
        order = np.argsort(grid, kind="stable")
        grid, heights = grid[order], heights[order]
    if ends[0] == -LARGEST_LOG_VARIANCE and not heights[0] < heights.max() - NEGLIGIBLE / 2:
        raise ValueError(
            "The model fits every row exactly, so the variance has no posterior. Check that the "
            "response is not constant or a copy of a predictor."
        )
    density = np.exp(heights - heights.max())
    cdf = np.append(0, np.cumsum((density[:-1] + density[1:]) * np.diff(grid)))
    return grid, cdf / cdf[-1]
