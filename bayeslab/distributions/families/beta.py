"""y ~ Beta(mean × phi, (1 − mean) × phi), for shares that are not counts."""

from typing import Any

import numpy as np
from scipy.special import digamma, gammaln

from bayeslab.arrays import Array
from bayeslab.distributions import bounded
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.beta_binomial import ENDLESS_PHI, shapes
from bayeslab.distributions.families.base import TINY, Family, Peaks
from bayeslab.distributions.links import ProbabilityLink
from bayeslab.distributions.observations import Observations
from bayeslab.distributions.parameter import Parameter
from bayeslab.distributions.positive import LogNormal
from bayeslab.distributions.transforms import POSITIVE

STARTING_PHIS = (0.5, 1e8)


class Beta(Family):
    name = "beta"
    support = "numbers strictly between 0 and 1"
    links = ("logit", "probit", "cloglog")
    link: ProbabilityLink
    parameters = (Parameter("phi", POSITIVE),)
    spread = "phi"
    peaks = Peaks.ONE
    mean_is_inverse_link = True

    def supports(self, observed: Observations) -> Array:
        return (observed.y > 0) & (observed.y < 1)

    def advice(self, name: str, observed: Observations) -> str | None:
        y = observed.y
        if y.min() < 0 or y.max() > 100:
            return None
        if y.max() > 1:
            return f"If these are percentages, divide them by 100, as in I({name} / 100)."
        return (
            "A beta distribution never gives exactly 0 or 1. If these are shares of so many "
            "tries, give the count, with trials= and family='beta_binomial'. If they were "
            f"rounded, move all of them in a little, as in I(({name} * {observed.count - 1} + 0.5)"
            f" / {observed.count})."
        )

    def distribution(self, observed: Observations, eta: Array, **further: Any) -> bounded.Beta:
        return bounded.Beta(*shapes(*self.link.chances(eta), further["phi"]))

    def log_density(self, observed: Observations, eta: Array, **further: Any) -> Array:
        y, phi = observed.y, np.minimum(further["phi"], ENDLESS_PHI)
        a, b = shapes(*self.link.chances(eta), phi)
        constant = gammaln(phi) - gammaln(a) - gammaln(b)
        return (a - 1) * np.log(y) + (b - 1) * np.log1p(-y) + constant

    def gradient(self, observed: Observations, eta: Array, **further: Any) -> dict[str, Array]:
        y, phi = observed.y, np.minimum(further["phi"], ENDLESS_PHI)
        p, q = self.link.chances(eta)
        a, b = shapes(p, q, phi)
        by_a, by_b = np.log(y) - digamma(a), np.log1p(-y) - digamma(b)
        by_eta = (by_a - by_b) * phi * self.link.slope(eta)
        return {"eta": by_eta, "phi": p * by_a + q * by_b + digamma(phi)}

    def rough_eta(self, observed: Observations) -> Array:
        """A share that is all but 0 or 1 says less than its log odds would suggest."""
        mean = observed.average(observed.y) if len(observed) else 0.5
        return self.link(np.clip(observed.y, mean / 100, 1 - (1 - mean) / 100))

    def rough_further(self, observed: Observations, eta: Array) -> dict[str, Any]:
        p, q = self.link.chances(eta)
        variance = np.maximum(observed.average((observed.y - p) ** 2), TINY)  # pq / (1 + φ)
        return {"phi": np.clip(observed.average(p * q) / variance - 1, *STARTING_PHIS)}

    def default_priors(self, spread: float) -> dict[str, Distribution]:
        return {"phi": LogNormal(3, 2.5)}
