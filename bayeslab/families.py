"""Families: the distribution of a response y around its mean.

Every method broadcasts over arrays. `eta` is the linear predictor, offset included; `trials`
is 1 where a family has none; `extra` is the variance, shape or θ where a family has one.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import betaln, digamma, gammaln, xlog1py, xlogy

from bayeslab import priors
from bayeslab.arrays import Array
from bayeslab.links import LINKS, Link, ProbabilityLink
from bayeslab.messages import listing, look_up

HUGE = 1e15  # stands in for an infinite θ, and caps counts drawn under wild priors


class Family(ABC):
    """A distribution and its link. The log density is `kernel` + `constant`.

    >>> poisson = family_named("poisson")
    >>> float(poisson.log_density(y=np.array(0), eta=np.log(2), trials=1, extra=None))
    -2.0
    """

    name: str
    links: tuple[str, ...] = ("log",)  # the first is the default
    support: str  # the possible responses, in words
    extra: str | None = None  # the name of the extra parameter
    discrete = False
    has_trials = False
    free_dispersion = False  # the spread is estimated from the residuals, so intervals use t

    def __init__(self, link: Link) -> None:
        self.link = link

    def __repr__(self) -> str:
        return f"{self.name} family, {self.link} link"

    @property
    def linear(self) -> bool:
        """Whether this is the normal linear model, for which there are exact answers."""
        return False

    @abstractmethod
    def supports(self, y: Array, trials: Array) -> Array:
        """Which responses are possible."""

    @abstractmethod
    def kernel(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        """The part of the log density that depends on η."""

    @abstractmethod
    def constant(self, y: Array, trials: Array, extra: Any) -> Array:
        """The rest of it. It may depend on y only if the family is discrete."""

    @abstractmethod
    def score(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        """The derivative of the log density in η."""

    @abstractmethod
    def variance(self, mu: Array, trials: Array, extra: Any) -> Array:
        """The variance of y when its mean is μ."""

    @abstractmethod
    def deviance(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        """Each row's share of the deviance, as R defines it."""

    @abstractmethod
    def draw(self, rng: Generator, mu: Array, trials: Array, extra: Any) -> Array:
        """Random responses, in the shape of μ."""

    def log_density(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return self.kernel(y, eta, trials, extra) + self.constant(y, trials, extra)

    def mean(self, eta: Array, trials: Array) -> Array:
        return trials * self.link.inverse(eta)

    def weight(self, eta: Array, trials: Array, extra: Any) -> Array:
        """The information that a row holds about its η."""
        variance = self.variance(self.mean(eta, trials), trials, extra)
        return (trials * self.link.slope(eta)) ** 2 / np.maximum(variance, 1e-300)

    def rough_mean(self, y: Array, trials: Array) -> Array:
        """y per trial, moved just inside the range of the link."""
        return y

    def edge(self, y: Array, trials: Array) -> Array:
        """−1 where a row is fitted best by η = −∞, +1 where by η = +∞, and otherwise 0."""
        return np.zeros(len(y))

    def shelves(self, size: int) -> range:
        """The parameters in which the likelihood can level off, well below its peak."""
        return range(0)

    # Only families with an extra parameter need the methods from here on.

    def kernel_by_extra(self, y: Array, eta: Array, extra: Any) -> Array:
        """The derivative of `kernel` in the extra parameter."""
        raise NotImplementedError

    def constant_by_extra(self, y: Array, extra: Any) -> Array:
        """The derivative of `constant` in the extra parameter."""
        raise NotImplementedError

    def extra_for(self, dispersion: Any) -> Any:
        """The extra parameter that gives this dispersion."""
        return 1 / dispersion

    def default_prior(self, spread: float) -> priors.Prior:
        """The extra parameter's prior, for a response with this standard deviation."""
        return priors.LogNormal(2, 2)


class Gaussian(Family):
    name = "gaussian"
    links = ("identity", "log")
    support = "numbers"
    extra = "variance"
    free_dispersion = True

    @property
    def linear(self) -> bool:
        return self.link.name == "identity"

    def supports(self, y: Array, trials: Array) -> Array:
        return np.isfinite(y)

    def kernel(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return (y - self.link.inverse(eta)) ** 2 * (-0.5 / extra)

    def constant(self, y: Array, trials: Array, extra: Any) -> Array:
        return -np.log(2 * np.pi * extra) / 2

    def score(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return (y - self.link.inverse(eta)) * self.link.slope(eta) / extra

    def variance(self, mu: Array, trials: Array, extra: Any) -> Array:
        return extra * np.ones_like(mu)

    def deviance(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return (y - self.link.inverse(eta)) ** 2

    def draw(self, rng: Generator, mu: Array, trials: Array, extra: Any) -> Array:
        return mu + np.sqrt(extra) * rng.standard_normal(mu.shape)

    def rough_mean(self, y: Array, trials: Array) -> Array:
        return y if self.linear else np.maximum(y, np.abs(y).mean() / 100 or 1)

    def edge(self, y: Array, trials: Array) -> Array:
        return -1.0 * ((y <= 0) & (not self.linear))

    def shelves(self, size: int) -> range:
        return range(0 if self.linear else size - 1)  # where a mean sinks to zero

    def kernel_by_extra(self, y: Array, eta: Array, extra: Any) -> Array:
        return ((y - self.link.inverse(eta)) / extra) ** 2 / 2

    def constant_by_extra(self, y: Array, extra: Any) -> Array:
        return -0.5 / extra

    def extra_for(self, dispersion: Any) -> Any:
        return dispersion

    def default_prior(self, spread: float) -> priors.Prior:
        return priors.Gamma(0.5, 0.5 / spread**2)  # σ is half-normal, with scale sd(y)


class Gamma(Family):
    name = "gamma"
    support = "numbers above zero"
    extra = "shape"
    free_dispersion = True

    def supports(self, y: Array, trials: Array) -> Array:
        return y > 0

    def kernel(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return extra * self.kernel_by_extra(y, eta, extra) - np.log(y)

    def constant(self, y: Array, trials: Array, extra: Any) -> Array:
        stirling = np.log(extra / (2 * np.pi)) / 2 - 1 / (12 * extra)  # keeps digits when large
        return np.where(extra > 1e4, stirling, extra * np.log(extra) - extra - gammaln(extra))

    def score(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return extra * np.expm1(np.log(y) - eta)

    def variance(self, mu: Array, trials: Array, extra: Any) -> Array:
        return mu**2 / extra

    def deviance(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return -2 * self.kernel_by_extra(y, eta, extra)

    def draw(self, rng: Generator, mu: Array, trials: Array, extra: Any) -> Array:
        return mu / extra * rng.standard_gamma(extra, mu.shape)

    def kernel_by_extra(self, y: Array, eta: Array, extra: Any) -> Array:
        log_ratio = np.log(y) - eta
        return log_ratio - np.expm1(log_ratio)

    def constant_by_extra(self, y: Array, extra: Any) -> Array:
        stirling = (0.5 + 1 / (12 * extra)) / extra
        return np.where(extra > 1e4, stirling, np.log(extra) - digamma(extra))


class Count(Family):
    """What the families for counts share."""

    support = "whole numbers from 0 up"
    discrete = True

    def supports(self, y: Array, trials: Array) -> Array:
        return (y >= 0) & (y == np.round(y))

    def rough_mean(self, y: Array, trials: Array) -> Array:
        return np.maximum(y, 0.5)

    def edge(self, y: Array, trials: Array) -> Array:
        return -1.0 * (y == 0)


class Binomial(Count):
    name = "binomial"
    links = ("logit", "probit", "cloglog")
    link: ProbabilityLink
    support = "whole numbers from 0 up to the number of trials"
    has_trials = True

    def supports(self, y: Array, trials: Array) -> Array:
        return super().supports(y, trials) & (y <= trials)

    def kernel(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return self.link.log_chance(y, trials, eta)

    def constant(self, y: Array, trials: Array, extra: Any) -> Array:
        return gammaln(trials + 1) - gammaln(y + 1) - gammaln(trials - y + 1)

    def score(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return self.link.score(y, trials, eta)

    def variance(self, mu: Array, trials: Array, extra: Any) -> Array:
        return mu * (1 - mu / trials)

    def weight(self, eta: Array, trials: Array, extra: Any) -> Array:
        log_p, log_q = self.link.logs(eta)
        return trials * np.exp(2 * self.link.log_slope(eta) - log_p - log_q)

    def deviance(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        best = xlogy(y, y / trials) + xlog1py(trials - y, -y / trials)
        return 2 * (best - self.kernel(y, eta, trials, extra))

    def draw(self, rng: Generator, mu: Array, trials: Array, extra: Any) -> Array:
        return rng.binomial(np.asarray(trials, dtype=np.int64), mu / trials)

    def rough_mean(self, y: Array, trials: Array) -> Array:
        return np.clip(y, 0.25, trials - 0.25) / trials

    def edge(self, y: Array, trials: Array) -> Array:
        return super().edge(y, trials) + (y == trials)


class Poisson(Count):
    name = "poisson"

    def kernel(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return y * eta - np.exp(eta)

    def constant(self, y: Array, trials: Array, extra: Any) -> Array:
        return -gammaln(y + 1)

    def score(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return y - np.exp(eta)

    def variance(self, mu: Array, trials: Array, extra: Any) -> Array:
        return mu

    def deviance(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        return 2 * (xlogy(y, y) - y * eta - (y - np.exp(eta)))

    def draw(self, rng: Generator, mu: Array, trials: Array, extra: Any) -> Array:
        return rng.poisson(np.minimum(mu, HUGE))


class NegativeBinomial(Count):
    name = "negative_binomial"
    extra = "theta"

    def kernel(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        theta = np.minimum(extra, HUGE)
        return y * eta - (y + theta) * np.log1p(np.exp(eta) / theta)

    def constant(self, y: Array, trials: Array, extra: Any) -> Array:
        theta = np.minimum(extra, HUGE)
        return -betaln(y + 1, theta) - np.log(y + theta) - y * np.log(theta)

    def score(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        mu = np.exp(eta)
        return (y - mu) / (1 + mu / extra)

    def variance(self, mu: Array, trials: Array, extra: Any) -> Array:
        return mu + mu**2 / extra

    def deviance(self, y: Array, eta: Array, trials: Array, extra: Any) -> Array:
        theta, mu = np.minimum(extra, HUGE), np.exp(eta)
        return 2 * (
            xlogy(y, y) - y * eta - (y + theta) * (np.log1p(y / theta) - np.log1p(mu / theta))
        )

    def draw(self, rng: Generator, mu: Array, trials: Array, extra: Any) -> Array:
        theta = np.minimum(extra, HUGE)
        return rng.poisson(np.fmin(mu / theta * rng.standard_gamma(theta, mu.shape), HUGE))

    def kernel_by_extra(self, y: Array, eta: Array, extra: Any) -> Array:
        ratio = np.exp(eta) / extra
        return (1 + y / extra) * ratio / (1 + ratio) - np.log1p(ratio)

    def constant_by_extra(self, y: Array, extra: Any) -> Array:
        series = -y * (y - 1) / 2 / extra / extra  # keeps digits when θ is large
        return np.where(
            extra > 1e5 * (1 + y), series, digamma(y + extra) - digamma(extra) - y / extra
        )

    def shelves(self, size: int) -> range:
        return range(size - 1, size)  # the Poisson limit


FAMILIES: dict[str, type[Family]] = {
    family.name: family for family in (Gaussian, Binomial, Poisson, NegativeBinomial, Gamma)
}
NEAREST = {"quasipoisson": "negative_binomial", "logistic": "binomial", "bernoulli": "binomial"}


def family_named(name: str, link: str | None = None) -> Family:
    """The family called `name`, with the given link or its default one.

    >>> family_named("binomial")
    binomial family, logit link
    """
    if name in NEAREST:
        raise ValueError(f"There is no family {name!r}. The nearest is {NEAREST[name]!r}.")
    family = look_up(FAMILIES, "gaussian" if name == "normal" else name, "family")
    chosen = look_up(LINKS, family.links[0] if link is None else link, "link")
    if chosen.name not in family.links:
        raise ValueError(
            f"The {name} family cannot use the {link} link: choose from {listing(family.links)}."
        )
    return family(chosen)
