"""Two wrappers that give another family's zeros a probability of their own, `zero`.

η, and so any exposure, belongs to the family inside, and has no say in `zero`.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions import zeros
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.bounded import Beta
from bayeslab.distributions.families.base import TINY, Family, Peaks
from bayeslab.distributions.observations import Observations
from bayeslab.distributions.parameter import Limit, Parameter
from bayeslab.distributions.transforms import UNIT_INTERVAL

SPREAD_OF_LOGS = 2.0  # generous for the sd of log y, whatever the units of y
STARTING_ZEROS = (0.02, 0.98)


@dataclass(frozen=True, repr=False)
class WithZeros(Family):
    kind: type[Family]
    prefix: ClassVar[str]

    def __post_init__(self) -> None:
        base = self.base
        own = {
            name: getattr(base, name) for name in ("links", "discrete", "takes_trials", "spread")
        }
        own["name"] = self.prefix + base.name
        own["support"] = base.support if base.discrete else "numbers from 0 up"
        own["remedies"] = {  # those that can be wrapped are kept by `families.remedies`
            fault: tuple(self.prefix + name for name in names)
            for fault, names in base.remedies.items()
        }
        for name, value in own.items():
            object.__setattr__(self, name, value)

    @cached_property
    def base(self) -> Family:
        return self.kind(self.link)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        """At a limit of the base, such as θ = ∞, the simpler family is wrapped too."""
        inner = [
            replace(p, limit=replace(p.limit, family=self.prefix + p.limit.family))
            if p.limit
            else p
            for p in self.base.parameters
        ]
        return (*inner, Parameter("zero", UNIT_INTERVAL, limit=self._limit))

    @property
    def _limit(self) -> Limit | None:
        return None

    def supports(self, observed: Observations) -> Array:
        return (observed.y == 0) | self.base.supports(observed)

    def advice(self, name: str, observed: Observations) -> str | None:
        return self.base.advice(name, observed)

    def objection(self, name: str, observed: Observations) -> str | None:
        if observed.y.all():
            return (
                f"{name!r} has no zeros at all, so there is no chance of a zero to estimate. Use "
                f"family={self.base.name!r}, or see whether the zeros were left out or left blank."
            )
        if not observed.y.any():
            return f"{name!r} is zero in every row, so nothing can be learnt about other values."
        if self.discrete and observed.y.max() == 1 and not observed.trials.max() > 1:
            return (
                f"{name!r} is only ever 0 or 1, so the chance of a zero is all there is to "
                "estimate. Use family='binomial'."
            )
        return None

    def rough_eta(self, observed: Observations) -> Array:
        """A zero may say nothing of η, so it gets what the other rows suggest."""
        own = self.base.rough_eta(_without_zeros(observed))
        return np.where(observed.y == 0, self.overall_eta(observed), own)

    def overall_eta(self, observed: Observations) -> float:
        above_zero = observed[observed.y > 0]
        return self.base.overall_eta(above_zero) if len(above_zero) else 0.0

    def rough_further(self, observed: Observations, eta: Array) -> dict[str, Any]:
        rows = observed.y > 0 if observed.y.any() else slice(None)
        further = self.base.rough_further(_without_zeros(observed[rows]), eta[..., rows])
        return further | {"zero": np.clip(observed.average(observed.y == 0), *STARTING_ZEROS)}

    def default_priors(self, spread: float) -> dict[str, Distribution]:
        return self.base.default_priors(SPREAD_OF_LOGS) | {"zero": Beta(1, 1)}

    def is_probability(self, observed: Observations) -> Array:
        return self.discrete | (observed.y == 0)

    def deviance(self, observed: Observations, eta: Array, **further: Any) -> Array:
        """Against a model that knows which rows are zero, and fits the others as well as can be."""
        above_zero = self._deviance_above_zero(_without_zeros(observed), eta, **further)
        with np.errstate(divide="ignore"):
            above_zero = above_zero - 2 * np.log1p(-further["zero"])
        return np.where(
            observed.y == 0, -2 * self.log_density(observed, eta, **further), above_zero
        )

    def _deviance_above_zero(self, observed: Observations, eta: Array, **further: Any) -> Array:
        return self.base.deviance(observed, eta, **_inner(further))

    def _at_zero(self, observed: Observations, eta: Array, **further: Any) -> tuple[Array, Any]:
        """The log of the base's probability of a zero, and its gradient."""
        nothing, inner = _all_zeros(observed), _inner(further)
        log_chance = self.base.log_density(nothing, eta, **inner)
        return log_chance, self.base.gradient(nothing, eta, **inner)


class ZeroInflated(WithZeros):
    """With probability `zero` a row had no chance of a count. Other rows may be zero too."""

    prefix = "zero_inflated_"

    @property
    def _limit(self) -> Limit:
        return Limit(0, self.base.name, "There are no more zeros than the counts themselves give.")

    def distribution(self, observed: Observations, eta: Array, **further: Any) -> Distribution:
        base = self.base.distribution(observed, eta, **_inner(further))
        return zeros.ZeroInflated(further["zero"], base)

    def log_density(self, observed: Observations, eta: Array, **further: Any) -> Array:
        of_base = self.base.log_density(observed, eta, **_inner(further))
        return zeros.inflated_log_density(observed.y, further["zero"], of_base)

    def gradient(self, observed: Observations, eta: Array, **further: Any) -> dict[str, Array]:
        zero, inner, is_zero = further["zero"], _inner(further), observed.y == 0
        chance = np.exp(self.base.log_density(_all_zeros(observed), eta, **inner) * is_zero) + TINY
        total = zero * is_zero + (1 - zero) * chance  # above zero, the base's density cancels
        counted = (1 - zero) * chance / total  # the chance that the row came from the base
        gradient = self.base.gradient(observed, eta, **inner)
        by_zero = (is_zero - chance) / total
        return {name: each * counted for name, each in gradient.items()} | {"zero": by_zero}

    def best_at_infinity(self, observed: Observations) -> dict[str, Array]:
        return self.base.best_at_infinity(observed) | {"zero": np.where(observed.y == 0, 1.0, -1.0)}

    def information(self, observed: Observations, eta: Array, **further: Any) -> Array:
        """The base's, less what is lost by not knowing which zeros are structural."""
        zero, (log_chance, gradient) = further["zero"], self._at_zero(observed, eta, **further)
        chance = np.exp(log_chance)
        lost = chance * gradient["eta"] ** 2 * zero / (zero + (1 - zero) * chance + TINY)
        whole = self.base.information(observed, eta, **_inner(further))
        return (1 - zero) * np.maximum(whole - lost, 0)


class Hurdle(WithZeros):
    """`zero` is the probability of any zero. The rest follow the base, given no zero."""

    prefix = "hurdle_"

    @property
    def peaks(self) -> Peaks:
        return Peaks.MANY if self.base.peaks is Peaks.MANY else Peaks.ONE

    @property
    def has_plateau(self) -> bool:
        return self.discrete  # as η sinks, every count above zero becomes a 1

    @property
    def has_rate(self) -> bool:
        return not self.discrete

    def distribution(self, observed: Observations, eta: Array, **further: Any) -> Distribution:
        base = self.base.distribution(observed, eta, **_inner(further))
        return zeros.Hurdle(further["zero"], base)

    def log_density(self, observed: Observations, eta: Array, **further: Any) -> Array:
        inner = _inner(further)
        above_zero = self.base.log_density(_without_zeros(observed), eta, **inner)
        if self.discrete:
            log_chance = self.base.log_density(_all_zeros(observed), eta, **inner)
            above_zero = above_zero - np.log(-np.expm1(log_chance))
        return zeros.hurdle_log_density(observed.y, further["zero"], above_zero)

    def gradient(self, observed: Observations, eta: Array, **further: Any) -> dict[str, Array]:
        cleared = observed.y > 0
        gradient = self.base.gradient(_without_zeros(observed), eta, **_inner(further))
        if self.discrete:
            log_chance, at_zero = self._at_zero(observed, eta, **further)
            odds = _odds(log_chance)
            gradient = {name: each + odds * at_zero[name] for name, each in gradient.items()}
        gradient = {name: np.where(cleared, each, 0) for name, each in gradient.items()}
        return gradient | {"zero": 1 / (further["zero"] - cleared) * np.ones_like(eta)}

    def best_at_infinity(self, observed: Observations) -> dict[str, Array]:
        y = observed.y
        eta = np.select([y == 0, self.discrete & (y == 1)], [np.nan, -1.0])
        return {"eta": eta, "zero": np.where(y == 0, 1.0, -1.0)}

    def information(self, observed: Observations, eta: Array, **further: Any) -> Array:
        each = self.base.information(observed, eta, **_inner(further))
        if self.discrete:
            log_chance, gradient = self._at_zero(observed, eta, **further)
            odds = _odds(log_chance)
            each = (1 + odds) * np.maximum(each - odds * gradient["eta"] ** 2, 0)
        return (1 - further["zero"]) * each

    def _deviance_above_zero(self, observed: Observations, eta: Array, **further: Any) -> Array:
        if self.discrete:
            return Family.deviance(self, observed, eta, **(further | {"zero": 0.0}))
        return super()._deviance_above_zero(observed, eta, **further)


def _inner(further: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in further.items() if name != "zero"}


def _all_zeros(observed: Observations) -> Observations:
    """One zero stands for every row."""
    return replace(observed, y=np.zeros_like(observed.y[:1]))


def _without_zeros(observed: Observations) -> Observations:
    """With a 1 in the place of each zero, for sums whose result there is not used."""
    return replace(observed, y=np.where(observed.y == 0, 1.0, observed.y))


def _odds(log_chance: Array) -> Array:
    return np.exp(log_chance) / np.maximum(-np.expm1(log_chance), TINY)
