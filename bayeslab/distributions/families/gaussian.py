"""y ~ Normal(mean, sigma)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.families.base import Errors, Family, Peaks
from bayeslab.distributions.halves import HalfNormal
from bayeslab.distributions.observations import Observations
from bayeslab.distributions.parameter import Parameter
from bayeslab.distributions.transforms import POSITIVE
from bayeslab.distributions.unbounded import Normal

SIGMA = Parameter("sigma", POSITIVE, square="variance")
SMALLEST_SIGMA = 1e-15  # for a start, where every row is fitted exactly


@dataclass(frozen=True, repr=False)
class Gaussian(Family):
    """With known standard errors, each row has its own sd and there is no sigma."""

    known_se: bool = False

    name = "gaussian"
    support = "numbers"
    links = ("identity", "log")
    takes_se = True
    spread = "sigma"
    remedies = {"outliers": ("student_t",), "skew": ("lognormal", "gamma", "hurdle_lognormal")}

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return () if self.known_se else (SIGMA,)

    def for_data(self, observed: Observations) -> "Gaussian":
        return Gaussian(self.link, known_se=observed.se is not None)

    def supports(self, observed: Observations) -> Array:
        return np.isfinite(observed.y)

    def distribution(self, observed: Observations, eta: Array, **further: Any) -> Normal:
        return Normal(self.link.inverse(eta), observed.se if self.known_se else further["sigma"])

    def gradient(self, observed: Observations, eta: Array, **further: Any) -> dict[str, Array]:
        y = self.distribution(observed, eta, **further)
        residual = observed.y - y.mean
        by_mean = residual / y.sd**2
        by_eta = by_mean if self.in_units_of_y else by_mean * y.mean  # exp is its own slope
        return {"eta": by_eta, "sigma": (by_mean * residual - 1) / y.sd}

    @property
    def peaks(self) -> Peaks:
        return Peaks.ONE if self.in_units_of_y else Peaks.MANY

    @property
    def has_plateau(self) -> bool:
        return not self.in_units_of_y  # a mean of almost zero fits no worse than one of zero

    def rough_eta(self, observed: Observations) -> Array:
        if self.in_units_of_y:
            return observed.y
        return self.link(np.maximum(observed.y, observed.average(np.abs(observed.y)) / 100 or 1))

    def overall_eta(self, observed: Observations) -> float:
        return float(self.link(observed.average(self.link.inverse(self.rough_eta(observed)))))

    def rough_further(self, observed: Observations, eta: Array) -> dict[str, Any]:
        spread = np.sqrt(observed.average((observed.y - self.link.inverse(eta)) ** 2))
        return {} if self.known_se else {"sigma": np.where(spread > 0, spread, SMALLEST_SIGMA)}

    def default_priors(self, spread: float) -> dict[str, Distribution]:
        return {"sigma": HalfNormal(spread)}

    def as_normal(self, observed: Observations) -> Array | None:
        return observed.y if self.in_units_of_y and not self.known_se else None

    def curve_weights(self, observed: Observations) -> Array | None:
        if self.in_units_of_y:
            return None
        return np.ones(len(observed)) if observed.se is None else observed.se**-2.0

    def best_at_infinity(self, observed: Observations) -> dict[str, Array]:
        return {"eta": np.where((observed.y <= 0) & self.has_plateau, -1.0, 0.0)}

    @property
    def errors(self) -> Errors:
        return Errors.EXPECTED if self.known_se else Errors.PEARSON

    @property
    def mean_is_inverse_link(self) -> bool:
        return True

    def at_dispersion(self, dispersion: Any) -> dict[str, Any]:
        return {"sigma": np.sqrt(dispersion)}

    def information(self, observed: Observations, eta: Array, **further: Any) -> Array:
        sd = self.distribution(observed, eta, **further).sd
        return (self.link.slope(eta) / sd) ** 2 * np.ones_like(eta)

    def deviance(self, observed: Observations, eta: Array, **further: Any) -> Array:
        return self.pearson(observed, eta, **further) ** 2
