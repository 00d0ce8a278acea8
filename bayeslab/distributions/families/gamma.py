"""y ~ Gamma(shape, rate = shape / mean), where log mean = η."""

from typing import Any

import numpy as np
from scipy.special import digamma

from bayeslab.arrays import Array
from bayeslab.distributions import positive
from bayeslab.distributions.families.base import Errors, Peaks
from bayeslab.distributions.families.kinds import Amount
from bayeslab.distributions.observations import Observations
from bayeslab.distributions.parameter import Parameter
from bayeslab.distributions.transforms import POSITIVE
from bayeslab.shortcuts.arithmetic import expm1

SMALLEST_DISPERSION = 1e-30  # for a start, where every row is fitted exactly


class Gamma(Amount):
    name = "gamma"
    parameters = (Parameter("shape", POSITIVE),)
    spread = "shape"
    remedies = {"outliers": ("lognormal",), "skew": ("lognormal",)}
    peaks = Peaks.ONE
    errors = Errors.PEARSON
    mean_is_inverse_link = True

    def distribution(self, observed: Observations, eta: Array, **further: Any) -> positive.Gamma:
        return positive.Gamma(further["shape"], further["shape"] * np.exp(-eta))

    def log_density(self, observed: Observations, eta: Array, **further: Any) -> Array:
        log_y = np.log(observed.y)
        return positive.gamma_log_density(log_y, log_y - eta, further["shape"])

    def gradient(self, observed: Observations, eta: Array, **further: Any) -> dict[str, Array]:
        shape, log_ratio = further["shape"], np.log(observed.y) - eta
        excess = expm1(log_ratio, shape)  # y / mean − 1
        stirling = (0.5 + 1 / (12 * shape)) / shape
        constant = np.where(shape > positive.LARGE_SHAPE, stirling, np.log(shape) - digamma(shape))
        return {"eta": shape * excess, "shape": log_ratio - excess + constant}

    def rough_further(self, observed: Observations, eta: Array) -> dict[str, Any]:
        dispersion = observed.average(self.deviance(observed, eta, shape=1))
        return self.at_dispersion(np.maximum(dispersion, SMALLEST_DISPERSION))

    def at_dispersion(self, dispersion: Any) -> dict[str, Any]:
        return {"shape": 1 / dispersion}

    def information(self, observed: Observations, eta: Array, **further: Any) -> Array:
        return further["shape"] * np.ones_like(eta)

    def deviance(self, observed: Observations, eta: Array, **further: Any) -> Array:
        log_ratio = np.log(observed.y) - eta
        return 2 * further["shape"] * (np.expm1(log_ratio) - log_ratio)
