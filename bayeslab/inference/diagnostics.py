"""How far draws can be trusted, by arviz-stats. Draws are (iterations, chains, parameters)."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from bayeslab.arrays import Array


def _arviz() -> Any:
    from arviz_stats.base import array_stats  # slow to import, and exact draws may never need it

    return array_stats


def _normal_scores(values: Array) -> Array:
    """Each parameter's draws replaced by normal quantiles of their ranks; ties share a rank."""
    flat, count = values.reshape(len(values), -1), values[0].size
    normal = ndtri((np.arange(2 * count - 1) / 2 + 5 / 8) / (count + 1 / 4))  # at each half rank
    scores = np.empty(flat.shape)
    for row, out in zip(flat, scores, strict=True):
        order = np.argsort(row)
        starts = np.flatnonzero(np.diff(row[order], prepend=np.nan, append=np.nan))
        out[order] = np.repeat(normal[starts[:-1] + starts[1:] - 1], np.diff(starts))
    return scores.reshape(values.shape)


@np.errstate(all="ignore")
def ess_and_r_hat(draws: Array) -> tuple[Array, Array]:
    """Bulk ESS and rank-normalised split R-hat. Ranks are taken once for both, to save time."""
    ess, r_hat = np.full((2, draws.shape[2]), np.nan)
    values = np.ascontiguousarray(draws.T)
    moving = np.isfinite(values).all(axis=(1, 2)) & (np.ptp(values, axis=(1, 2)) > 0)
    if len(draws) < 4 or not moving.any():
        return ess, r_hat
    values, half = values[moving], len(draws) // 2
    values = np.hstack([values[:, :, :half], values[:, :, -half:]])
    scores = _normal_scores(values)
    folded = _normal_scores(np.abs(values - np.median(values, axis=(1, 2), keepdims=True)))
    rejoined = np.concatenate(np.split(scores, 2, axis=1), axis=2)
    ess[moving] = _arviz().ess(rejoined, method="mean")
    if half >= 4:
        both = _arviz().rhat(np.vstack([scores, folded]), method="identity")
        r_hat[moving] = both.reshape(2, -1).max(axis=0)
    return ess, r_hat


def hpd(values: Array, level: float) -> Array:
    """The shortest interval that holds `level` of each column: (columns, 2)."""
    return _arviz().hdi(np.ascontiguousarray(values.T), level)


def autocorrelation(draws: Array) -> Array:
    """At each lag, averaged over chains: (lags, parameters)."""
    return _arviz().autocorr(np.ascontiguousarray(draws.T)).mean(axis=1).T


def smoothed_weights(log_density: Array) -> tuple[Array, Array]:
    """For (rows, draws): Pareto-smoothed log weights that leave each row out, and Pareto k."""
    weights, k = -log_density, np.zeros(len(log_density))
    varied = np.ptp(log_density, axis=1) > 1e-6  # equal weights have no tail to smooth
    if varied.any():
        weights[varied], k[varied] = _arviz().psislw(log_density[varied])
    return weights, k
