"""Distributions over the numbers above zero."""

from dataclasses import dataclass
from math import inf

import numpy as np
from scipy import special

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution, Number, Size, tails
from bayeslab.distributions.unbounded import Normal
from bayeslab.shortcuts.arithmetic import expm1

LARGE_SHAPE = 1e4  # past this, Stirling's series keeps digits that a difference of logs loses
SHAPES = (1e-3, 1e18)  # the range that `between` searches


class AboveZero(Distribution):
    @property
    def support(self) -> tuple[Number, Number]:
        return 0, inf


def gamma_log_density(log_x: Array, log_ratio: Array, shape: Number) -> Array:
    """The gamma's log density, from log x and log(x ÷ mean)."""
    shape = np.asarray(shape, dtype=float)  # in full, as every row repeats the constant's error
    stirling = np.log(shape / (2 * np.pi)) / 2 - 1 / (12 * shape)
    exact = shape * np.log(shape) - shape - special.gammaln(shape)
    constant = np.where(shape > LARGE_SHAPE, stirling, exact)
    return shape * (log_ratio - expm1(log_ratio, shape)) + constant - log_x


class GammaShaped(AboveZero):
    """The maths of the gamma distribution, which the exponential shares."""

    shape: Number
    rate: Number

    @property
    def expectation(self) -> Number:
        return self.shape / self.rate

    @property
    def variance(self) -> Number:
        return self.shape / self.rate**2

    def _log_density(self, x: Array) -> Array:
        return gamma_log_density(np.log(x), np.log(x) - np.log(self.expectation), self.shape)

    def score(self, x: Array) -> Array:
        return (self.shape - 1) / x - self.rate

    def cdf(self, x: Number) -> Array:
        return special.gammainc(self.shape, self.rate * np.maximum(x, 0))

    def quantile(self, p: Number) -> Array:
        return special.gammaincinv(self.shape, p) / self.rate

    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        return rng.standard_gamma(self.shape, self._size(size)) / self.rate


@dataclass(frozen=True, repr=False)
class Gamma(GammaShaped):
    """Positive values, with density ∝ x^(shape − 1) exp(−rate x) and mean shape / rate.

    >>> round(float(Gamma(2, 0.1).quantile(0.5)), 1)
    16.8
    """

    shape: Number
    rate: Number

    @classmethod
    def between(cls, lower: float, upper: float, probability: float = 0.95) -> "Gamma":
        """The gamma distribution that has this central interval.

        >>> Gamma.between(1, 10).quantile([0.025, 0.975]).round(3).tolist()
        [1.0, 10.0]
        """
        from scipy.optimize import brentq

        ends = tails(lower, upper, probability, (0, inf))

        def too_narrow(log_shape: float) -> float:  # the shape alone sets the ratio of the ends
            low, high = special.gammaincinv(np.exp(log_shape), ends)
            return low / high - lower / upper

        shape = np.exp(brentq(too_narrow, *np.log(SHAPES)))
        return cls(shape, special.gammaincinv(shape, ends[1]) / upper)


@dataclass(frozen=True, repr=False)
class Exponential(GammaShaped):
    """Positive values, likeliest near zero, with mean 1 / rate.

    >>> round(float(Exponential(2).cdf(0.5)), 3)
    0.632
    """

    rate: Number
    shape = 1.0


@dataclass(frozen=True, repr=False)
class InverseGamma(AboveZero):
    """Positive values, with density ∝ x^(−shape − 1) exp(−scale / x): usual for a variance.

    >>> round(float(InverseGamma(12, 42).quantile(0.5)), 2)
    3.6
    """

    shape: Number
    scale: Number

    @property
    def expectation(self) -> Number:
        with np.errstate(divide="ignore"):
            return self.scale / np.maximum(self.shape - 1, 0)

    @property
    def variance(self) -> Number:
        with np.errstate(divide="ignore"):
            return self.expectation**2 / np.maximum(self.shape - 2, 0)

    def _log_density(self, x: Array) -> Array:
        constant = self.shape * np.log(self.scale) - special.gammaln(self.shape)
        return -(self.shape + 1) * np.log(x) - self.scale / x + constant

    def score(self, x: Array) -> Array:
        return (self.scale / x - self.shape - 1) / x

    @np.errstate(divide="ignore")
    def cdf(self, x: Number) -> Array:
        return special.gammaincc(self.shape, self.scale / np.maximum(x, 0))

    @np.errstate(divide="ignore", over="ignore")
    def quantile(self, p: Number) -> Array:
        return self.scale / special.gammainccinv(self.shape, p)

    @np.errstate(divide="ignore", over="ignore")
    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        return self.scale / rng.standard_gamma(self.shape, self._size(size))


@dataclass(frozen=True, repr=False)
class LogNormal(AboveZero):
    """Positive values whose logarithm is Normal(mean, sd).

    >>> float(LogNormal(0, 1).quantile(0.5))
    1.0
    """

    mean: Number
    sd: Number
    signed = ("mean",)

    @classmethod
    def between(cls, lower: float, upper: float, probability: float = 0.95) -> "LogNormal":
        """The lognormal distribution that has this central interval.

        >>> LogNormal.between(0.1, 10)
        LogNormal(mean=0, sd=1.175)
        """
        tails(lower, upper, probability, (0, inf))
        half_width = np.log(upper / lower) / 2
        sd = Normal.between(-half_width, half_width, probability).sd
        return cls(np.log(np.sqrt(lower) * np.sqrt(upper)), sd)

    @property
    def of_log(self) -> Normal:
        return Normal(self.mean, self.sd)

    @property
    def expectation(self) -> Number:
        return np.exp(self.mean + self.sd**2 / 2)

    @property
    def variance(self) -> Number:
        return np.expm1(self.sd**2) * self.expectation**2

    def _log_density(self, x: Array) -> Array:
        return self.of_log.log_density(np.log(x)) - np.log(x)

    def score(self, x: Array) -> Array:
        return (self.of_log.score(np.log(x)) - 1) / x

    @np.errstate(divide="ignore")
    def cdf(self, x: Number) -> Array:
        return self.of_log.cdf(np.log(np.maximum(x, 0)))

    def quantile(self, p: Number) -> Array:
        return np.exp(self.of_log.quantile(p))

    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        return np.exp(self.of_log.draw(rng, size))


@dataclass(frozen=True, repr=False)
class SquareRoot(AboveZero):
    """The distribution of σ, given that of σ². It turns a variance's prior into an sd's."""

    square: Distribution

    @property
    def expectation(self) -> Number:
        raise NotImplementedError("The mean of a square root has no formula.")

    @property
    def variance(self) -> Number:
        return self.square.expectation - self.expectation**2

    @property
    def support(self) -> tuple[Number, Number]:
        low, high = self.square.support
        return low**0.5, high**0.5

    def _log_density(self, x: Array) -> Array:
        return self.square.log_density(x**2) + np.log(2 * x)

    def score(self, x: Array) -> Array:
        return 2 * x * self.square.score(x**2) + 1 / x

    def cdf(self, x: Number) -> Array:
        return self.square.cdf(np.maximum(x, 0) ** 2)

    def quantile(self, p: Number) -> Array:
        return np.sqrt(self.square.quantile(p))

    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        return np.sqrt(self.square.draw(rng, size))
