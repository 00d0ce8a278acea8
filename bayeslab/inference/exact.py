"""Exact, independent draws for the linear model with normal priors on its coefficients.

Write the coefficients as prior mean + prior sd × w, so that w is standard normal a priori, and
rotate w by the SVD of the scaled design. Given the variance v each rotated w is then
independent of the others, and can be integrated out:

    log p(v | y) = log p(v) − n/2 log v − RSS/2v − ½ Σ [log(1 + d²/v) + b²/(v + d²)]
    w | v, y  ~  Normal(d b / (v + d²), v / (v + d²))

where d are the singular values and b is the rotated response.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from bayeslab.arrays import Array
from bayeslab.inference.blocks import blocks
from bayeslab.inference.likelihood import Likelihood
from bayeslab.inference.log_posterior import JointPrior
from bayeslab.priors import Normal


def applies(likelihood: Likelihood, prior: JointPrior) -> bool:
    return likelihood.family.linear and all(isinstance(p, Normal) for p in prior.priors[:-1])


def draw(likelihood: Likelihood, prior: JointPrior, rng: np.random.Generator, size: int) -> Array:
    """Draws of the coefficients and the variance: (size, parameters)."""
    n, p = likelihood.X.shape
    R, z = likelihood.triangle[:p, :p], likelihood.triangle[:p, p]
    rss = likelihood.triangle[p, p] ** 2
    mean, sd = np.array([list(each.hyperparameters.values()) for each in prior.priors[:-1]]).T
    to_beta = np.linalg.inv(prior.matrix[:p, :p])
    U, d, V = _svd(R @ to_beta * sd)
    b = U.T @ (z - R @ to_beta @ mean)

    def log_marginal(log_v: Array) -> Array:
        v = np.exp(log_v)
        total = v[:, None] + d**2
        misfit = (np.log(total) + b**2 / total).sum(axis=1) + (n - p) * log_v + rss / v
        return prior.priors[-1].log_density(v) + log_v - misfit / 2

    points = np.empty((size, p + 1))
    points[:, p] = np.exp(_inverse_cdf(log_marginal, n, rng.random(size)))
    for some in blocks(size, p, size=200_000):
        v = points[some, p]
        total = v + d[:, None] ** 2
        # Rotating the noise too makes the draws move smoothly when a prior does.
        noise = V.T @ rng.standard_normal((p, len(v)))
        w = (d * b)[:, None] / total + np.sqrt(v / total) * noise
        points[some, :p] = ((to_beta * sd) @ V @ w).T + to_beta @ mean
    return points


def _svd(matrix: Array) -> tuple[Array, Array, Array]:
    """U, d and V by Jacobi's method, which keeps small d accurate beside huge ones."""
    d, U, V, work, _, _ = lapack.dgejsv(matrix, joba=2, jobu=1, jobv=0, jobr=0, jobt=0, jobp=0)
    return U, d * work[0] / work[1], V


def _inverse_cdf(log_density: Callable[[Array], Array], n: int, uniform: Array) -> Array:
    """Quantiles of a density in log v, on a grid that is refined wherever there may be mass."""
    grid = np.linspace(-500, 500, 126)
    heights = log_density(grid)
    for _ in range(16):
        width, rise = np.diff(grid), np.diff(heights)
        # The likelihood curves by about n/2 at a peak, which bounds what a cell can hide.
        could_reach = np.maximum(heights[:-1], heights[1:]) + n * width**2 / 8
        coarse = (n * width**2 > 0.03) | (np.abs(rise) > 1)
        split = coarse & (could_reach > heights.max() - 20)
        peak = (rise[:-1] > 0) & (rise[1:] <= 0) & (rise[:-1] - rise[1:] > 0.02)
        split[:-1] |= peak  # a tight prior makes a sharper peak than that
        split[1:] |= peak
        if not split.any():
            break
        new = (grid[:-1][split, None] + width[split, None] * np.arange(1, 8) / 8).ravel()
        grid, heights = np.append(grid, new), np.append(heights, log_density(new))
        order = np.argsort(grid, kind="stable")
        grid, heights = grid[order], heights[order]
    if not heights[0] < heights.max() - 10:
        raise ValueError(
            "The model fits every row exactly, so the variance has no posterior. Check that the "
            "response is not constant or a copy of a predictor."
        )
    density = np.exp(heights - heights.max())
    cdf = np.append(0, np.cumsum((density[:-1] + density[1:]) * np.diff(grid)))
    return np.interp(uniform * cdf[-1], cdf, grid)
