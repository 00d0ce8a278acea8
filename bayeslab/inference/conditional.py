"""What the samplers for grouped models need to be told.

Their positions have two parts: θ, a few logarithms of spreads, and x, the group effects and
coefficients. Given θ, x is nearly normal, with a mean and a precision that both depend on θ.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.elimination import Factor
from bayeslab.inference.target import Tail


@dataclass(frozen=True, eq=False)
class Conditional:
    """For each θ of a batch, a normal for x: x = origin + R⁻¹(mean + stretch × ε) × width."""

    factor: Factor  # R
    origin: Array
    mean: Array
    width: Array
    log_volume: Array  # log |dx/dε|
    stretch: Array | float = 1.0

    @classmethod
    def of(cls, factor: Factor, scale: Array, origin: Array, slope: Array) -> "Conditional":
        """Its precision is scale × RᵀR, and `slope` is its log density's gradient at the origin.

        `scale` is a column: how much the rows weigh, such as 1/σ².
        """
        width = 1 / np.sqrt(scale)
        log_volume = len(origin) * np.log(width[:, 0]) - factor.log_determinant / 2
        return cls(factor, origin, factor.forward(slope) * width, width, log_volume)

    def __call__(self, epsilon: Array | float) -> Array:
        return self.origin + self.factor.back((self.mean + self.stretch * epsilon) * self.width)

    def epsilon(self, x: Array) -> Array:
        return (self.factor.times(x - self.origin) / self.width - self.mean) / self.stretch

    def pull_back(self, gradient: Array) -> Array:
        """A gradient in x, as one in ε."""
        return self.factor.forward(gradient) * (self.width * self.stretch)

    def moved(self, shift: Array, log_stretch: Array) -> "Conditional":
        """With shift + exp(log_stretch) × ε in the place of ε."""
        return replace(
            self,
            mean=self.mean + self.stretch * shift,
            stretch=self.stretch * np.exp(log_stretch),
            log_volume=self.log_volume + log_stretch.sum(axis=1),
        )


class Given(Protocol):
    """The log density with θ held: each row of x goes with one θ of the batch."""

    def __call__(self, x: Array) -> Array: ...

    def gradient(self, x: Array) -> Array: ...


StandIn = Callable[[Array], tuple[Given, Conditional]]  # θ → the truth, and a normal close to it


def height(stand_in: StandIn, theta: Array, epsilon: Array | float) -> Array:
    """The log posterior of θ and ε."""
    given, normal = stand_in(theta)
    return given(normal(epsilon)) + normal.log_volume


def unexplained(given: Given, normal: Conditional, epsilon: Array) -> Array:
    """The true gradient in ε, less that of N(0, I). It is zero if the stand-in is exact."""
    return normal.pull_back(given.gradient(normal(epsilon))) + epsilon


class GroupedTarget(Protocol):
    cost: int  # about how many numbers one evaluation works through
    size: int  # of a point
    n_effects: int  # they come first in x
    log_sds: Array  # marks the logs of their sds in θ

    def starts(self) -> list[tuple[Array, Array]]:
        """A rough θ and x, as batches of one; and more, if they may lead to other peaks."""

    def stand_in(self, theta: Array, x: Array) -> StandIn:
        """Fitted to the density's slope and curvature, averaged over these positions."""

    def tails(self, normal: Conditional) -> list[Tail]:
        """In x: the heavy-tailed priors that are not much wider than this one normal."""

    def quicker(self, theta: Array, x: Array) -> "GroupedTarget":
        """The same with fewer digits, if they are enough at these positions; or else itself."""

    def points(self, theta: Array, x: Array) -> Array:
        """What is kept of each position."""
