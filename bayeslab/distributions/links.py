"""Links: how a mean μ, or a probability, is tied to the linear predictor η."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from bayeslab.arrays import Array
from bayeslab.shortcuts.arithmetic import softplus

LARGEST_LOG_HAZARD = 600  # exp() of much more overflows


class Link(ABC):
    """η = link(μ), and back again.

    >>> float(LINKS["logit"].inverse(np.array(0.0)))
    0.5
    """

    name: str
    has_ratios = False  # whether exp(β) multiplies something that has a name
    takes_exposure = False  # whether adding log A to η multiplies a rate by A
    multiplies_mean = False  # and whether it multiplies the mean itself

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
    has_ratios = takes_exposure = multiplies_mean = True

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

    def chances(self, eta: Array) -> tuple[Array, Array]:
        """p and 1 − p, each with all its digits."""
        return self.inverse(eta), self.inverse(-eta)

    def score(self, y: Array, trials: Array, eta: Array) -> Array:
        """The derivative in η of log pʸ (1 − p)ᴺ⁻ʸ."""
        (log_p, log_q), log_slope = self.logs(eta), self.log_slope(eta)
        return y * np.exp(log_slope - log_p) - (trials - y) * np.exp(log_slope - log_q)


class Logit(ProbabilityLink):
    name = "logit"
    has_ratios = True

    def __call__(self, mu: Array) -> Array:
        return special.logit(mu)

    def inverse(self, eta: Array) -> Array:
        return special.expit(eta)

    def logs(self, eta: Array) -> tuple[Array, Array]:
        log_q = -softplus(eta)
        return eta + log_q, log_q

    def log_slope(self, eta: Array) -> Array:
        return eta - 2 * softplus(eta)

    def slope(self, eta: Array) -> Array:
        odds = np.exp(-np.abs(eta))  # of the rarer outcome
        return odds / (1 + odds) ** 2

    def score(self, y: Array, trials: Array, eta: Array) -> Array:
        return y - trials * special.expit(eta)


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
        return -np.expm1(-np.exp(np.minimum(eta, LARGEST_LOG_HAZARD)))

    def chances(self, eta: Array) -> tuple[Array, Array]:
        return self.inverse(eta), np.exp(-np.exp(np.minimum(eta, LARGEST_LOG_HAZARD)))

    def logs(self, eta: Array) -> tuple[Array, Array]:
        hazard = np.exp(np.clip(eta, -LARGEST_LOG_HAZARD, LARGEST_LOG_HAZARD))
        clipped_off = np.minimum(eta + LARGEST_LOG_HAZARD, 0)  # so far down, log p is η itself
        return np.log(-np.expm1(-hazard)) + clipped_off, -hazard

    def log_slope(self, eta: Array) -> Array:
        eta = np.minimum(eta, LARGEST_LOG_HAZARD)
        return eta - np.exp(eta)


IDENTITY, LOG, LOGIT = Identity(), Log(), Logit()
LINKS: dict[str, Link] = {link.name: link for link in (IDENTITY, LOG, LOGIT, Probit(), CLogLog())}
