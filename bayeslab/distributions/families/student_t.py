"""y ~ StudentT(nu, η, sigma): a regression that outliers do not drag."""

from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
from scipy.special import digamma

from bayeslab.arrays import Array
from bayeslab.distributions import positive, unbounded
from bayeslab.distributions.base import Distribution, Number
from bayeslab.distributions.families.base import Family, Spikes
from bayeslab.distributions.families.gaussian import SMALLEST_SIGMA
from bayeslab.distributions.halves import HalfNormal
from bayeslab.distributions.observations import Observations
from bayeslab.distributions.parameter import Limit, Parameter
from bayeslab.distributions.transforms import POSITIVE
from bayeslab.shortcuts.arithmetic import log1p

GAUSSIAN = Limit(inf, "gaussian", "The residuals show no heavy tails, so this is the normal limit.")
CAUCHY = Spikes(
    "nu",
    1.0,
    "The tails are so heavy that nu was held at 1: below that, the likelihood rises for ever at a "
    "fit through a few rows. Use sample() to learn about nu.",
)
ENDLESS_NU = 1e20  # stands in for an infinite ν
LARGE_NU = 1e3  # past this, a difference of digammas needs a series
ROUNDING = 1e-9
# For some t distributions: ν, the median of |t|, and about how many times more its mean is.
NUS, QUARTILES, RATIOS = (10, 4, 2, 1), (0.70, 0.74, 0.82, 1), (1.24, 1.35, 1.73, 4)


@dataclass(frozen=True, repr=False)
class CentredT(unbounded.StudentT):
    """With df ≤ 1 a t has no mean, and its centre is what is predicted."""

    @property
    def expectation(self) -> Number:
        return self.mean


class StudentT(Family):
    name = "student_t"
    support = "numbers"
    links = ("identity",)
    parameters = (Parameter("sigma", POSITIVE), Parameter("nu", POSITIVE, limit=GAUSSIAN))
    spread = "sigma"
    remedies = {"skew": ("lognormal", "gamma", "hurdle_lognormal")}
    spikes = CAUCHY
    mean_is_inverse_link = True

    def supports(self, observed: Observations) -> Array:
        return np.isfinite(observed.y)

    def distribution(self, observed: Observations, eta: Array, **further: Any) -> CentredT:
        return CentredT(np.minimum(further["nu"], ENDLESS_NU), eta, further["sigma"])

    def log_density(self, observed: Observations, eta: Array, **further: Any) -> Array:
        nu = np.minimum(further["nu"], ENDLESS_NU)
        return unbounded.t_log_density(observed.y, nu, eta, further["sigma"])

    def gradient(self, observed: Observations, eta: Array, **further: Any) -> dict[str, Array]:
        sigma, nu = further["sigma"], np.minimum(further["nu"], ENDLESS_NU)
        z = (observed.y - eta) / sigma
        squared = z * z
        weight = (nu + 1) / (nu + squared)  # an outlier has little
        excess = weight * squared - 1
        digammas = np.where(
            nu > LARGE_NU, 1 / nu + 0.5 / nu**2, digamma((nu + 1) / 2) - digamma(nu / 2)
        )
        by_nu = (digammas - log1p(squared / nu, nu) + excess / nu) / 2
        return {"eta": weight * z / sigma, "sigma": excess / sigma, "nu": by_nu}

    def rough_further(self, observed: Observations, eta: Array) -> dict[str, Any]:
        """The middle gap sets sigma. The further beyond it the mean gap lies, the less is nu."""
        gaps = np.abs(observed.y - eta)
        mean = np.maximum(observed.average(gaps), SMALLEST_SIGMA)
        if observed.count == len(observed):
            median = np.median(gaps, axis=-1)
        else:
            median = np.quantile(gaps, 0.5, -1, weights=observed.frequency, method="inverted_cdf")
        median = np.where(median > ROUNDING * mean, median, mean)
        nu, quartile = (np.interp(mean / median, RATIOS, each) for each in (NUS, QUARTILES))
        return {"sigma": median / quartile, "nu": nu}

    def default_priors(self, spread: float) -> dict[str, Distribution]:
        return {"sigma": HalfNormal(spread), "nu": positive.Gamma(2, 0.1)}

    def information(self, observed: Observations, eta: Array, **further: Any) -> Array:
        return (1 - 2 / (further["nu"] + 3)) / further["sigma"] ** 2 * np.ones_like(eta)

    def pearson(self, observed: Observations, eta: Array, **further: Any) -> Array:
        """In units of sigma, since the variance may be infinite."""
        return (observed.y - eta) / further["sigma"]

    def deviance(self, observed: Observations, eta: Array, **further: Any) -> Array:
        nu = np.minimum(further["nu"], ENDLESS_NU)
        return (nu + 1) * np.log1p(self.pearson(observed, eta, **further) ** 2 / nu)
