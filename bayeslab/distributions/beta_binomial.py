"""Successes in trials that share a probability, which varies from one set of trials to the next."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from bayeslab.arrays import Array
from bayeslab.distributions.base import Number, Size
from bayeslab.distributions.counts import Binomial, Counts, log_choose
from bayeslab.shortcuts.arithmetic import by_distinct

ENDLESS_PHI = 1e100  # stands in for an infinite φ, the binomial limit
SMALLEST_SHAPE = 1e-300
LARGE = 1e5  # past this, Stirling's series keeps digits that a difference of gammas loses
AT_ONCE = 100_000  # terms of a cdf's sums


def log_rising(a: Array, k: Array) -> Array:
    """log a(a + 1)…(a + k − 1)"""
    exact = special.gammaln(a + k) - special.gammaln(a)
    if not np.any(a > LARGE):
        return exact
    b = np.maximum(a, LARGE)
    series = k * np.log(b) + (b + k - 0.5) * np.log1p(k / b) - k - k / (12 * b * (b + k))
    return np.where(a > LARGE, series, exact)


def log_rising_slope(a: Array, k: Array) -> Array:
    """Its derivative in a."""
    exact = special.digamma(a + k) - special.digamma(a)
    if not np.any(a > LARGE):
        return exact
    b = np.maximum(a, LARGE)
    series = np.log1p(k / b) + k / (2 * b * (b + k)) + (b**-2 - (b + k) ** -2) / 12
    return np.where(a > LARGE, series, exact)


def shapes(p: Number, q: Number, phi: Number) -> tuple[Array, Array]:
    """Of the beta distribution with mean p = 1 − q, whose shapes add up to φ."""
    phi = np.minimum(phi, ENDLESS_PHI)
    return np.maximum(p * phi, SMALLEST_SHAPE), np.maximum(q * phi, SMALLEST_SHAPE)


def beta_binomial_log_density(y: Array, n: Number, p: Number, q: Number, phi: Number) -> Array:
    """Of y successes in n trials, whose mean probability is p = 1 − q."""
    a, b = shapes(p, q, phi)
    of_all = by_distinct(lambda n, phi: log_rising(phi, n), n, np.minimum(phi, ENDLESS_PHI))
    return log_choose(n, y) + log_rising(a, y) + log_rising(b, n - y) - of_all


@dataclass(frozen=True, repr=False)
class BetaBinomial(Counts):
    """Binomial counts whose probability is beta-distributed, with shapes that add up to `phi`.

    The variance is the binomial's times (phi + trials) / (phi + 1).

    >>> BetaBinomial(3, 0.5, 2).density([0, 1, 2, 3]).round(2).tolist()
    [0.25, 0.25, 0.25, 0.25]
    """

    trials: Number
    probability: Number
    phi: Number
    signed = ("probability",)

    def __post_init__(self) -> None:
        super().__post_init__()
        Binomial(self.trials, self.probability)  # which checks them

    @property
    def support(self) -> tuple[Number, Number]:
        return 0, self.trials

    @property
    def expectation(self) -> Number:
        return self.trials * self.probability

    @property
    def variance(self) -> Number:
        inflation = 1 + (self.trials - 1) / (self.phi + 1)
        return self.expectation * (1 - self.probability) * inflation

    @property
    def _shapes(self) -> tuple[Array, Array]:
        return shapes(self.probability, 1 - self.probability, self.phi)

    def _log_density(self, x: Array) -> Array:
        p = self.probability
        return beta_binomial_log_density(x, self.trials, p, 1 - p, self.phi)

    @np.errstate(divide="ignore", invalid="ignore")
    def cdf(self, x: Number) -> Array:
        """A sum from zero up, in which each probability follows from the one before."""
        arrays = np.broadcast_arrays(np.floor(x), self.trials, *self._shapes)
        last, n, a, b = (each.ravel() for each in arrays)
        log_p = log_rising(b, n) - log_rising(a + b, n)
        total, k = np.exp(log_p), 0
        who = np.flatnonzero((last > 0) & (last < n))
        while who.size:
            ks = k + np.arange(min(AT_ONCE // who.size + 1, last[who].max() - k))[:, None]
            ratio = (n[who] - ks) / (ks + 1) * (a[who] + ks) / (b[who] + (n[who] - ks - 1))
            logs = log_p[who] + np.log(ratio).cumsum(axis=0)
            total[who] += np.where(ks < last[who], np.exp(logs), 0).sum(axis=0)
            log_p[who], k = logs[-1], k + len(ks)
            who = who[last[who] > k]
        total = np.select([last < 0, last >= n], [0.0, 1.0], np.minimum(total, 1))
        return total.reshape(arrays[0].shape)

    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        size = self._size(size)
        return rng.binomial(np.asarray(self.trials).astype(np.int64), rng.beta(*self._shapes, size))
