"""Links: how a mean μ, or a probability, is tied to the linear predictor η."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from bayeslab.arrays import Array


class Link(ABC):
    """η = link(μ), and back again.

    >>> float(LINKS["logit"].inverse(np.array(0.0)))
    0.5
    """

    name: str
    has_ratios = False  # whether exp(β) multiplies something that has a name
    takes_exposure = False  # whether adding log A to η multiplies a rate by A

    @abstractmethod
    def __call__(self, mu: Array) -> Array:
        """η for the mean μ."""

    @abstractmethod
    def inverse(self, eta: Array) -> Array:
        """The mean μ for η."""

    @abstractmethod
    def slope(self, eta: Array) -> Array:
        """dμ/dη."""

    def __repr__(self) -> str:
        return self.name


class Identity(Link):
    name = "identity"

    def __call__(self, mu: Array) -> Array:
        return mu

    def inverse(self, eta: Array) -> Array:
        return eta

    def slope(self, eta: Array) -> Array:
        return np.ones(1)


class Log(Link):
    name = "log"
    has_ratios = takes_exposure = True

    def __call__(self, mu: Array) -> Array:
        return np.log(mu)

    def inverse(self, eta: Array) -> Array:
        return np.exp(eta)

    slope = inverse


class ProbabilityLink(Link):
    """A link for a probability p. It works in logs, as p may be too near 0 or 1 to store."""

    @abstractmethod
    def logs(self, eta: Array) -> tuple[Array, Array]:
        """log p and log(1 − p)."""

    @abstractmethod
    def log_slope(self, eta: Array) -> Array:
        """log dp/dη."""

    def slope(self, eta: Array) -> Array:
        return np.exp(self.log_slope(eta))

    def log_chance(self, y: Array, trials: Array, eta: Array) -> Array:
        """log of pʸ (1 − p)ᴺ⁻ʸ."""
        log_p, log_q = self.logs(eta)
        return y * log_p + (trials - y) * log_q

    def score(self, y: Array, trials: Array, eta: Array) -> Array:
        """The derivative of `log_chance` in η."""
        (log_p, log_q), log_slope = self.logs(eta), self.log_slope(eta)
        return y * np.exp(log_slope - log_p) - (trials - y) * np.exp(log_slope - log_q)


def _softplus(x: Array) -> Array:
    """log(1 + eˣ) without overflow; several times faster than np.logaddexp."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


class Logit(ProbabilityLink):
    name = "logit"
    has_ratios = True

    def __call__(self, mu: Array) -> Array:
        return special.logit(mu)

    def inverse(self, eta: Array) -> Array:
        return 1 / (1 + np.exp(np.minimum(-eta, 700)))

    def logs(self, eta: Array) -> tuple[Array, Array]:
        return -_softplus(-eta), -_softplus(eta)

    def log_slope(self, eta: Array) -> Array:
        return eta - 2 * _softplus(eta)

    def log_chance(self, y: Array, trials: Array, eta: Array) -> Array:
        return y * eta - trials * _softplus(eta)

    def score(self, y: Array, trials: Array, eta: Array) -> Array:
        return y - trials / (1 + np.exp(-eta))


class Probit(ProbabilityLink):
    name = "probit"

    def __call__(self, mu: Array) -> Array:
        return special.ndtri(mu)

    def inverse(self, eta: Array) -> Array:
        return special.ndtr(eta)

    def logs(self, eta: Array) -> tuple[Array, Array]:
        smaller = np.log(special.erfcx(np.abs(eta) / np.sqrt(2)) / 2) - eta**2 / 2
        larger = np.log1p(-np.exp(smaller))
        return np.where(eta < 0, smaller, larger), np.where(eta < 0, larger, smaller)

    def log_slope(self, eta: Array) -> Array:
        return -(eta**2 + np.log(2 * np.pi)) / 2


class CLogLog(ProbabilityLink):
    name = "cloglog"
    takes_exposure = True

    def __call__(self, mu: Array) -> Array:
        return np.log(-np.log1p(-mu))

    def inverse(self, eta: Array) -> Array:
        return -np.expm1(-np.exp(np.minimum(eta, 600)))

    def logs(self, eta: Array) -> tuple[Array, Array]:
        hazard = np.exp(np.clip(eta, -600, 600))
        return np.log(-np.expm1(-hazard)) + np.minimum(eta + 600, 0), -hazard

    def log_slope(self, eta: Array) -> Array:
        eta = np.minimum(eta, 600)
        return eta - np.exp(eta)


LINKS: dict[str, Link] = {
    link.name: link for link in (Identity(), Log(), Logit(), Probit(), CLogLog())
}
