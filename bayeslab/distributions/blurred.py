"""The distribution of y when its predictor η is itself normal."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import tick
from bayeslab.distributions.base import Distribution, Number, Size

REACH = 7  # sds either way, beyond the shift that an exponential mean gives to the weights
WIDEST = 12  # a shift past which the nodes go no further
SETTLED, NEGLIGIBLE = 1e-4, 1e-12  # each halving of the step about squares the error
MOST_HALVINGS = 6
BISECTIONS = 50


@dataclass(frozen=True, repr=False, eq=False)
class Blurred(Distribution):
    """y ~ given(η), with η ~ Normal(mean, sd). Integrals over η are by the trapezoid rule.

    >>> from bayeslab.distributions.counts import Poisson
    >>> y = Blurred(lambda eta: Poisson(np.exp(eta)), np.zeros(1), np.ones(1))
    >>> y.expectation.round(4), np.exp([1 / 2]).round(4)
    (array([1.6487]), array([1.6487]))
    """

    given: Callable[[Array], Distribution]
    mean: Array
    sd: Array
    is_linear: bool = False  # whether η only shifts y

    def __post_init__(self) -> None:
        """Its fields are no user's, so there is nothing to check."""

    @cached_property
    def _typical(self) -> Distribution:
        return self.given(self.mean)

    @property
    def discrete(self) -> bool:  # type: ignore[override]
        return self._typical.discrete

    @property
    def support(self) -> tuple[Number, Number]:
        return self._typical.support

    def supports(self, x: Array) -> Array:
        return self._typical.supports(x)

    @cached_property
    def expectation(self) -> Number:
        if self.is_linear:
            return self._typical.expectation
        return self.average(lambda y: y.expectation)

    @property
    def variance(self) -> Number:
        return self.average(lambda y: y.variance + (y.expectation - self.expectation) ** 2)

    def _log_density(self, x: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.average(lambda y: y.density(x)))

    def mass(self, x: Number) -> Array:
        return self.average(lambda y: y.mass(x))

    def cdf(self, x: Number) -> Array:
        return self.average(lambda y: y.cdf(x))

    def quantile(self, p: Number) -> Array:
        ends = [self.given(self.mean + z * self.sd).quantile(p) for z in (-REACH, REACH)]
        low, high = np.minimum(*ends) - self.discrete, np.maximum(*ends)
        for _ in range(BISECTIONS):
            middle = np.ceil((low + high) / 2) if self.discrete else (low + high) / 2
            if self.discrete and not (middle < high).any():
                break
            enough = self.cdf(middle) >= p
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return high

    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        size = np.broadcast_shapes(self.mean.shape, self.sd.shape) if size is None else size
        return self.given(self.mean + self.sd * rng.standard_normal(size)).draw(rng, size)

    def average(self, of: Callable[[Distribution], Array]) -> Array:
        """The step is halved until that changes nothing."""
        widest = 0 if self.is_linear else min(np.ceil(np.nanmax(self.sd, initial=0)), WIDEST)
        reach, step = REACH + widest, 1.0

        def total(nodes: Array) -> Array:
            tick()
            pairs = zip(nodes, np.exp(-(nodes**2) / 2) / np.sqrt(2 * np.pi), strict=True)
            return np.asarray(sum(w * of(self.given(self.mean + z * self.sd)) for z, w in pairs))

        found = total(np.arange(-reach, reach + 1))
        for _ in range(MOST_HALVINGS):
            before, step = found, step / 2
            found = before / 2 + step * total(np.arange(-reach + step, reach, 2 * step))
            if not (np.abs(found - before) > SETTLED * np.abs(found) + NEGLIGIBLE).any():
                break
        return found
