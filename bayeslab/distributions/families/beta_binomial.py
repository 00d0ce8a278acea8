"""y ~ BetaBinomial(trials, p, phi): successes with more spread than binomial ones."""

from math import inf
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions import beta_binomial
from bayeslab.distributions.beta_binomial import ENDLESS_PHI, log_rising_slope, shapes
from bayeslab.distributions.families.base import TINY, Peaks
from bayeslab.distributions.families.kinds import Successes
from bayeslab.distributions.observations import Observations
from bayeslab.distributions.parameter import Limit, Parameter
from bayeslab.distributions.transforms import POSITIVE
from bayeslab.shortcuts.arithmetic import by_distinct

BINOMIAL = Limit(
    inf, "binomial", "The counts show no overdispersion, so this is the binomial limit."
)
STARTING_CORRELATIONS = (1e-3, 0.8)  # between two trials of a row: 1 / (1 + φ)


class BetaBinomial(Successes):
    name = "beta_binomial"
    parameters = (Parameter("phi", POSITIVE, limit=BINOMIAL),)
    spread = "phi"
    remedies = {"zeros": ("zero_inflated_binomial",)}
    peaks = Peaks.ONE
    mean_is_inverse_link = True

    def objection(self, name: str, observed: Observations) -> str | None:
        if observed.trials.max() > 1:
            return None
        return (
            f"Each row of {name!r} is a single trial, which cannot show extra spread. Give the "
            "number of tries, as in trials='N', or use family='binomial'."
        )

    def distribution(
        self, observed: Observations, eta: Array, **further: Any
    ) -> beta_binomial.BetaBinomial:
        return beta_binomial.BetaBinomial(observed.trials, self.link.inverse(eta), further["phi"])

    def log_density(self, observed: Observations, eta: Array, **further: Any) -> Array:
        y, n, (p, q) = observed.y, observed.trials, self.link.chances(eta)
        return beta_binomial.beta_binomial_log_density(y, n, p, q, further["phi"])

    def gradient(self, observed: Observations, eta: Array, **further: Any) -> dict[str, Array]:
        y, n, phi = observed.y, observed.trials, np.minimum(further["phi"], ENDLESS_PHI)
        p, q = self.link.chances(eta)
        a, b = shapes(p, q, phi)
        by_a, by_b = log_rising_slope(a, y), log_rising_slope(b, n - y)
        of_all = by_distinct(lambda n, phi: log_rising_slope(phi, n), n, phi)
        by_eta = (by_a - by_b) * phi * self.link.slope(eta)
        return {"eta": by_eta, "phi": p * by_a + q * by_b - of_all}

    def rough_further(self, observed: Observations, eta: Array) -> dict[str, Any]:
        y, n, (p, q) = observed.y, observed.trials, self.link.chances(eta)
        excess = observed.average((y - n * p) ** 2 - n * p * q)
        correlation = excess / np.maximum(observed.average(n * (n - 1) * p * q), TINY)
        return {"phi": 1 / np.clip(correlation, *STARTING_CORRELATIONS) - 1}
