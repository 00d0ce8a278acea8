"""What a family is: the distribution of y, given the predictor η and any further parameters.

Arrays are (draws, rows), or broadcast to that. `further` holds the further parameters by name,
such as `sigma`; one that is a vector has its elements along a third axis.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.links import Link
from bayeslab.distributions.observations import Observations
from bayeslab.distributions.parameter import Parameter
from bayeslab.distributions.positive import LogNormal

NUDGE = 1e-6  # for derivatives by differences
TINY = 1e-300  # keeps a variance of zero from being divided by
SATURATION_REACH = 30  # a row's best η lies so near to its rough one, or as good as at infinity
SATURATION_STEPS = 100  # each keeps two thirds of the range in which a row's best η lies


class Peaks(Enum):
    """The shape of a log-likelihood, which says how hard its peaks must be looked for."""

    CONCAVE = auto()
    ONE = auto()
    MANY = auto()


class Errors(Enum):
    """How a fit's standard errors are worked out. Each is what R does for the family."""

    OBSERVED = auto()  # from the curvature of the log-likelihood, in all parameters together
    EXPECTED = auto()  # from the expected information, taking further parameters as known
    PEARSON = auto()  # the same at Pearson's dispersion, with t for intervals


@dataclass(frozen=True)
class Spikes:
    """A family that can pass over outliers may pass over nearly every row.

    Its likelihood is then endless, at fits through a few rows that mean nothing.
    """

    parameter: str
    safe: float  # a value of it at which that cannot happen
    note: str  # for a fit in which it had to be held there


@dataclass(frozen=True, repr=False)
class Family(ABC):
    """A new family needs `name`, `support`, `supports` and `distribution`.

    Everything else has a default that follows from those, which it may make quicker or better.
    """

    link: Link

    name: ClassVar[str]
    support: ClassVar[str]  # the possible responses, in words
    links: ClassVar[tuple[str, ...]] = ("log",)
    discrete: ClassVar[bool] = False
    takes_trials: ClassVar[bool] = False
    takes_se: ClassVar[bool] = False
    has_categories: ClassVar[bool] = False  # whether y is one of some ordered categories
    spread: ClassVar[str | None] = None  # the parameter whose formula would allow uneven spread
    # The families that would mend a fault: spread that is too "wide" or too "narrow", too many
    # "zeros" or too "few zeros", "outliers", or "skew".
    remedies: ClassVar[Mapping[str, tuple[str, ...]]] = {}

    def __repr__(self) -> str:
        return f"{self.name} family, {self.link} link"

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        """The further parameters."""
        return ()

    def for_data(self, observed: Observations) -> "Family":
        """The family as it is for these data, which may say what parameters it needs."""
        return self

    @abstractmethod
    def supports(self, observed: Observations) -> Array:
        """Which responses are possible."""

    def advice(self, name: str, observed: Observations) -> str | None:
        """The likeliest remedy, when some responses are not possible."""
        return None

    def objection(self, name: str, observed: Observations) -> str | None:
        """Why the response as a whole does not suit the family, if it does not, and the remedy."""
        return None

    def is_probability(self, observed: Observations) -> Array:
        """The rows whose likelihood is a probability, and so cannot be compared with a density."""
        return np.full(len(observed), self.discrete)

    @property
    def values(self) -> tuple[float, ...]:
        """The number that stands for each category, if the family has any."""
        return ()

    def places(self, observed: Observations) -> Array:
        """Each row's place among the categories, from 0, if the family has any."""
        raise NotImplementedError

    @abstractmethod
    def distribution(self, observed: Observations, eta: Array, **further: Any) -> Distribution:
        """The distribution of each row's y, which gives its mean, its draws and more."""

    def log_density(self, observed: Observations, eta: Array, **further: Any) -> Array:
        return self.distribution(observed, eta, **further).log_density(observed.y)

    def gradient(self, observed: Observations, eta: Array, **further: Any) -> dict[str, Array]:
        """The derivatives of each row's log density, in "eta" and in each further parameter."""
        # Differences need every digit of a 64-bit float.
        arguments = {name: np.asarray(x, float) for name, x in {"eta": eta, **further}.items()}
        gradient = {}
        for name, value in arguments.items():
            step = NUDGE if name == "eta" else NUDGE * value
            up = self.log_density(observed, **(arguments | {name: value + step}))
            down = self.log_density(observed, **(arguments | {name: value - step}))
            gradient[name] = (up - down) / (2 * step)
        return gradient

    # What searches and default priors go by.

    @property
    def peaks(self) -> Peaks:
        return Peaks.MANY

    @property
    def in_units_of_y(self) -> bool:
        """Whether η is in the response's own units, and not a log or a log odds."""
        return self.link.name == "identity"

    @property
    def intercepts(self) -> str | None:
        """A further parameter that does the intercept's job, by being compared with η."""
        return None

    @property
    def has_plateau(self) -> bool:
        """Whether the likelihood can level off as η sinks, well below its peak."""
        return False

    @property
    def spikes(self) -> Spikes | None:
        return None

    def rough_eta(self, observed: Observations) -> Array:
        """For each row, an η that would about fit it."""
        return self.link(observed.y)

    def overall_eta(self, observed: Observations) -> float:
        """The η that would about fit all the rows."""
        return float(self.link(observed.average(observed.y)))

    def rough_further(self, observed: Observations, eta: Array) -> dict[str, Any]:
        """Further parameters that about suit these η."""
        return {p.name: p.transform.constrain(np.zeros(p.shape)) for p in self.parameters}

    def default_priors(self, spread: float) -> dict[str, Distribution]:
        """For the further parameters, given the sd of the response."""
        return {parameter.name: LogNormal(2, 2) for parameter in self.parameters}

    def as_normal(self, observed: Observations) -> Array | None:
        """The response of which this is a normal linear model, if any: it has exact answers."""
        return None

    def curve_weights(self, observed: Observations) -> Array | None:
        """If y is normal around exp(η), each row's weight in fitting it by least squares."""
        return None

    def best_at_infinity(self, observed: Observations) -> dict[str, Array]:
        """By predictor: −1 or +1 for a row that it fits best at −∞ or +∞, and otherwise 0.

        A row on which the predictor has no bearing is NaN.
        """
        return {"eta": np.zeros(len(observed))}

    # What standard errors and residuals go by.

    @property
    def errors(self) -> Errors:
        return Errors.OBSERVED

    @property
    def mean_is_inverse_link(self) -> bool:
        """Whether the mean of y is just trials × link⁻¹(η)."""
        return False

    @property
    def has_rate(self) -> bool:
        """Whether twice the exposure gives twice the mean, so that there is a mean per unit."""
        return True

    def at_dispersion(self, dispersion: Any) -> dict[str, Any]:
        """The further parameters that give this dispersion, where `errors` is PEARSON."""
        raise NotImplementedError

    def information(self, observed: Observations, eta: Array, **further: Any) -> Array:
        """How much each row is expected to say about its η: (d mean / dη)² ÷ variance."""
        up, here, down = (
            self.distribution(observed, eta + h, **further) for h in (NUDGE, 0, -NUDGE)
        )
        slope = (up.expectation - down.expectation) / (2 * NUDGE)
        return slope**2 / np.maximum(here.variance, TINY)

    def pearson(self, observed: Observations, eta: Array, **further: Any) -> Array:
        """How many sds each row lies from its mean."""
        y = self.distribution(observed, eta, **further)
        return (observed.y - y.expectation) / np.sqrt(np.maximum(y.variance, TINY))

    def deviance(self, observed: Observations, eta: Array, **further: Any) -> Array:
        """Twice the log density that each row loses, against the η that would fit it best."""
        reach = SATURATION_REACH + np.abs(eta - self.rough_eta(observed))
        low, high = self.rough_eta(observed) - reach, self.rough_eta(observed) + reach
        for _ in range(SATURATION_STEPS):
            left, right = (2 * low + high) / 3, (low + 2 * high) / 3
            heights = [self.log_density(observed, each, **further) for each in (left, right)]
            rising = heights[0] < heights[1]
            low, high = np.where(rising, left, low), np.where(rising, high, right)
        return 2 * (np.fmax(*heights) - self.log_density(observed, eta, **further))
