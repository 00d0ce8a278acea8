"""Distributions over all the numbers."""

from dataclasses import dataclass
from math import inf, nan

import numpy as np
from scipy import special

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution, Number, Size, tails
from bayeslab.shortcuts.arithmetic import log1p, standard_t

LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


@dataclass(frozen=True, repr=False)
class Normal(Distribution):
    """The bell curve. Its second number is a standard deviation, not a variance.

    >>> round(float(Normal(0, 2).quantile(0.975)), 2)
    3.92
    """

    mean: Number
    sd: Number
    signed = ("mean",)
    log_concave = True

    @classmethod
    def between(cls, lower: float, upper: float, probability: float = 0.95) -> "Normal":
        """The normal distribution that has this central interval.

        >>> Normal.between(0, 2.2)
        Normal(mean=1.1, sd=0.5612)
        """
        z = special.ndtri(tails(lower, upper, probability, (-inf, inf))[1])
        return cls((lower + upper) / 2, (upper - lower) / (2 * z))

    @property
    def expectation(self) -> Number:
        return self.mean

    @property
    def variance(self) -> Number:
        return self.sd**2

    def _log_density(self, x: Array) -> Array:
        return (x - self.mean) ** 2 * (-0.5 / self.sd**2) - (np.log(self.sd) + LOG_ROOT_TWO_PI)

    def score(self, x: Array) -> Array:
        return (self.mean - x) / self.sd**2

    def cdf(self, x: Number) -> Array:
        return special.ndtr((np.asarray(x) - self.mean) / self.sd)

    def quantile(self, p: Number) -> Array:
        return self.mean + self.sd * special.ndtri(p)

    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        return self.mean + self.sd * rng.standard_normal(self._size(size))


def t_log_density(x: Array, df: Number, centre: Number, scale: Number) -> Array:
    z_squared_by_df = (x - centre) ** 2 / (df * scale**2)
    constant = special.betaln(df / 2, 0.5) + np.log(scale * np.sqrt(df))
    return -(df + 1) / 2 * log1p(z_squared_by_df, df) - constant


class TShaped(Distribution):
    """The maths of Student's t, which the Cauchy shares."""

    df: Number
    scale: Number
    heavy_tailed = True

    @property
    def centre(self) -> Number:
        raise NotImplementedError

    @property
    def expectation(self) -> Number:
        return np.where(self.df > 1, self.centre, nan)

    @property
    def variance(self) -> Number:
        with np.errstate(divide="ignore"):
            finite = self.scale**2 / np.subtract(1, 2 / self.df)
        return np.where(self.df > 2, finite, np.where(self.df > 1, inf, nan))

    def _log_density(self, x: Array) -> Array:
        return t_log_density(x, self.df, self.centre, self.scale)

    def score(self, x: Array) -> Array:
        gap = self.centre - x
        return (self.df + 1) * gap / (self.df * self.scale**2 + gap**2)

    def cdf(self, x: Number) -> Array:
        return special.stdtr(self.df, (np.asarray(x) - self.centre) / self.scale)

    def quantile(self, p: Number) -> Array:
        return self.centre + self.scale * special.stdtrit(self.df, p)

    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        return self.centre + self.scale * standard_t(rng, self.df, self._size(size))


@dataclass(frozen=True, repr=False)
class StudentT(TShaped):
    """A bell with heavy tails, which gives way when the data disagree. df=1 is the Cauchy.

    >>> round(float(StudentT(3, 0, 2.5).quantile(0.975)), 1)
    8.0
    """

    df: Number
    mean: Number
    scale: Number
    signed = ("mean",)

    @property
    def centre(self) -> Number:
        return self.mean

    @property
    def sd(self) -> Number:
        """The standard deviation, which is more than `scale`, and infinite unless df is over 2."""
        return np.sqrt(self.variance)[()]


@dataclass(frozen=True, repr=False)
class Cauchy(TShaped):
    """A bell whose tails are so heavy that it has no mean. Half of it lies within one `scale`.

    >>> round(float(Cauchy(0, 2.5).quantile(0.75)), 2)
    2.5
    """

    location: Number
    scale: Number
    df = 1.0
    signed = ("location",)

    @property
    def centre(self) -> Number:
        return self.location
