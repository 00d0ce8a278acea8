"""Prior distributions for one parameter each."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from math import isfinite
from numbers import Real
from typing import ClassVar

import numpy as np
from scipy import special

from bayeslab.arrays import Array


@dataclass(frozen=True, repr=False)
class Prior(ABC):
    """What is believed about one parameter before the data are seen.

    `centred` marks a default prior that applies with the other predictors at their means,
    rather than to the coefficient as printed.

    >>> Normal(0, 1).hyperparameters
    {'mean': 0.0, 'sd': 1.0}
    """

    centred: bool = field(default=False, kw_only=True)
    positive: ClassVar[bool] = False  # only values above zero are possible
    heavy_tailed: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for name, value in self.hyperparameters.items():
            what = f"The {name} of a {type(self).__name__} prior"
            if not isinstance(value, Real) or isinstance(value, bool):
                raise TypeError(f"{what} must be a number, not {value!r}.")
            if not isfinite(value) or (name != "mean" and value <= 0):
                need = "a finite number" if name == "mean" else "a finite number above zero"
                raise ValueError(f"{what} must be {need}, not {value}.")
            object.__setattr__(self, name, float(value))

    @property
    def hyperparameters(self) -> dict[str, float]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "centred"}

    @abstractmethod
    def log_density(self, x: Array) -> Array:
        """The log of the density at x."""

    @abstractmethod
    def score(self, x: Array) -> Array:
        """The derivative of the log density."""

    @abstractmethod
    def quantile(self, p: Array) -> Array:
        """The value below which the probability is p."""

    def density(self, x: Array) -> Array:
        """The density at x, which is zero outside the support.

        >>> Gamma(1, 2).density(np.array([-1.0, 1.0])).round(3)
        array([0.   , 0.271])
        """
        x = np.asarray(x, dtype=float)
        with np.errstate(all="ignore"):
            return np.where((x <= 0) & self.positive, 0.0, np.exp(self.log_density(x)))

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        """Random values, by inverse CDF, so that they move smoothly with the hyperparameters."""
        with np.errstate(all="ignore"):
            return self.quantile(rng.random(size))

    def __repr__(self) -> str:
        parts = [f"{name}={value:.4g}" for name, value in self.hyperparameters.items()]
        return f"{type(self).__name__}({', '.join(parts + ['centred=True'] * self.centred)})"


def stack(priors: Sequence[Prior]) -> Prior:
    """Priors of one class as a single prior whose hyperparameters are arrays."""
    stacked = object.__new__(type(priors[0]))
    for name in priors[0].hyperparameters:
        object.__setattr__(stacked, name, np.array([getattr(prior, name) for prior in priors]))
    return stacked


@dataclass(frozen=True, repr=False)
class Normal(Prior):
    """The bell curve. Its second number is a standard deviation, not a variance.

    >>> round(float(Normal(0, 2).quantile(0.975)), 2)
    3.92
    """

    mean: float
    sd: float

    def log_density(self, x: Array) -> Array:
        return -(((x - self.mean) / self.sd) ** 2) / 2 - np.log(self.sd * np.sqrt(2 * np.pi))

    def score(self, x: Array) -> Array:
        return (self.mean - x) / self.sd**2

    def quantile(self, p: Array) -> Array:
        return self.mean + self.sd * special.ndtri(p)


@dataclass(frozen=True, repr=False)
class StudentT(Prior):
    """A bell with heavy tails, which gives way when the data disagree. df=1 is the Cauchy.

    >>> round(float(StudentT(1, 0, 2.5).quantile(0.75)), 2)
    2.5
    """

    df: float
    mean: float
    scale: float
    heavy_tailed = True

    def log_density(self, x: Array) -> Array:
        z = (x - self.mean) / self.scale
        constant = special.betaln(self.df / 2, 0.5) + np.log(self.scale * np.sqrt(self.df))
        return -(self.df + 1) / 2 * np.log1p(z**2 / self.df) - constant

    def score(self, x: Array) -> Array:
        return (self.df + 1) * (self.mean - x) / (self.df * self.scale**2 + (x - self.mean) ** 2)

    def quantile(self, p: Array) -> Array:
        return self.mean + self.scale * special.stdtrit(self.df, p)


@dataclass(frozen=True, repr=False)
class Gamma(Prior):
    """Positive values, with density ∝ x^(shape − 1) exp(−rate x) and mean shape / rate.

    >>> round(float(Gamma(2, 0.1).quantile(0.5)), 1)
    16.8
    """

    shape: float
    rate: float
    positive = True

    def log_density(self, x: Array) -> Array:
        constant = self.shape * np.log(self.rate) - special.gammaln(self.shape)
        return (self.shape - 1) * np.log(x) - self.rate * x + constant

    def score(self, x: Array) -> Array:
        return (self.shape - 1) / x - self.rate

    def quantile(self, p: Array) -> Array:
        return special.gammaincinv(self.shape, p) / self.rate


@dataclass(frozen=True, repr=False)
class InverseGamma(Prior):
    """Positive values, with density ∝ x^(−shape − 1) exp(−scale / x): usual for a variance.

    >>> round(float(InverseGamma(12, 42).quantile(0.5)), 2)
    3.6
    """

    shape: float
    scale: float
    positive = True

    def log_density(self, x: Array) -> Array:
        constant = self.shape * np.log(self.scale) - special.gammaln(self.shape)
        return -(self.shape + 1) * np.log(x) - self.scale / x + constant

    def score(self, x: Array) -> Array:
        return (self.scale / x - self.shape - 1) / x

    def quantile(self, p: Array) -> Array:
        return self.scale / special.gammainccinv(self.shape, p)


@dataclass(frozen=True, repr=False)
class LogNormal(Prior):
    """Positive values whose logarithm is Normal(mean, sd).

    >>> float(LogNormal(0, 1).quantile(0.5))
    1.0
    """

    mean: float
    sd: float
    positive = True

    def log_density(self, x: Array) -> Array:
        z = (np.log(x) - self.mean) / self.sd
        return -(z**2) / 2 - np.log(x * self.sd * np.sqrt(2 * np.pi))

    def score(self, x: Array) -> Array:
        return ((self.mean - np.log(x)) / self.sd**2 - 1) / x

    def quantile(self, p: Array) -> Array:
        return np.exp(self.mean + self.sd * special.ndtri(p))
