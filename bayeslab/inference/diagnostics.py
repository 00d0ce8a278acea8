"""How far draws can be trusted, by arviz-stats. Draws are (iterations, chains, parameters)."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtri

from bayeslab.arrays import Array


def _arviz() -> Any:
    from arviz_stats.base import array_stats  # slow to import, and a good run does not need it

    return array_stats


def _halves(draws: Array) -> Array:
    """(parameters, half chains, iterations)"""
    half = len(draws) // 2
    return np.hstack([draws.T[:, :, :half], draws.T[:, :, len(draws) - half :]]).copy()


@lru_cache(maxsize=2)
def _normal_at_half_ranks(count: int) -> Array:
    return ndtri((np.arange(2 * count - 1) / 2 + 5 / 8) / (count + 1 / 4))


def _normal_scores(values: Array) -> Array:
    """Each parameter's draws replaced by normal quantiles of their ranks; ties share a rank."""
    flat, normal = values.reshape(len(values), -1), _normal_at_half_ranks(values[0].size)
    scores, is_start = np.empty(flat.shape), np.ones(flat.shape[1] + 1, dtype=bool)
    for row, out in zip(flat, scores, strict=True):
        order = np.argsort(row)
        ordered = row[order]
        is_start[1:-1] = ordered[1:] != ordered[:-1]
        starts = np.flatnonzero(is_start)
        out[order] = np.repeat(normal[starts[:-1] + starts[1:] - 1], starts[1:] - starts[:-1])
    return scores.reshape(values.shape)


def _r_hat(scores: Array) -> Array:
    """√(variance of all the draws ÷ variance within a chain), for all parameters at once."""
    n, means = scores.shape[2], scores.mean(axis=2)
    within = (np.einsum("pcn,pcn->pc", scores, scores) - n * means**2).mean(axis=1) / (n - 1)
    return np.sqrt((n - 1) / n + means.var(axis=1, ddof=1) / within)


@np.errstate(all="ignore")
def ess_and_r_hat(draws: Array) -> tuple[Array, Array]:
    """Bulk ESS and rank-normalised split R-hat. Ranks are taken once for both, to save time."""
    ess, r_hat = np.full((2, draws.shape[2]), np.nan)
    if len(draws) < 4:
        return ess, r_hat
    values = _halves(draws)
    moving = np.isfinite(values).all(axis=(1, 2)) & (np.ptp(values, axis=(1, 2)) > 0)
    if moving.any():
        values = values[moving]
        scores = _normal_scores(values)
        folded = _normal_scores(np.abs(values - np.median(values, axis=(1, 2), keepdims=True)))
        ess[moving] = _arviz().ess(
            np.concatenate(np.split(scores, 2, axis=1), axis=2), method="mean"
        )
        r_hat[moving] = np.maximum(_r_hat(scores), _r_hat(folded))
    return ess, r_hat


def worst(draws: Array) -> tuple[float, float]:
    """The smallest ESS and the largest R-hat. A run that is plainly good gets a quick estimate."""
    scores = _normal_scores(_halves(draws))
    r_hat = np.maximum(_r_hat(scores), _r_hat(np.abs(scores))).max()
    # The mean of 20 draws varies as much as that of so many independent ones.
    means = scores[:, :, : scores.shape[2] // 20 * 20].reshape(len(scores), -1, 20).mean(axis=2)
    worth = scores.var(axis=(1, 2)) / means.var(axis=1)
    if worth.min() > 5 and r_hat < 1.01 and np.isfinite(draws).all():
        return float(worth.min() / 20 * scores[0].size), float(r_hat)
    ess, r_hats = ess_and_r_hat(draws)
    return np.nan_to_num(ess).min(), np.nan_to_num(r_hats, nan=np.inf).max()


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
