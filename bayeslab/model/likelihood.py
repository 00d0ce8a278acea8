"""What any model's likelihood can do, for many points at once."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks, tick
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.families.base import Peaks
from bayeslab.distributions.observations import Observations
from bayeslab.model.parameters import Parameters
from bayeslab.shortcuts.memory import keep_freed_memory

CELLS = 64_000  # points × rows in a block
SQUARE = 256  # points in a block, at most, so that it has room for as many rows


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """For the model's own rows or, with y unknown, for new ones."""

    parameters: Parameters
    observed: Observations

    @abstractmethod
    def __getitem__(self, rows: Any) -> Self:
        """The same for some of the rows."""

    @abstractmethod
    def distribution(self, points: Array) -> Distribution:
        """The distribution of y: an array of them, (points, rows)."""

    @abstractmethod
    def pointwise(self, points: Array) -> Array:
        """The log density of each row's y: (points, rows)."""

    @abstractmethod
    def gradient(self, points: Array) -> Array:
        """The derivatives of the log-likelihood at each point."""

    @property
    @abstractmethod
    def discrete(self) -> bool:
        """Whether it is made of probabilities, and not of densities."""

    def gradient_near(self, points: Array) -> Array:
        """The same, for points that all lie very near to the first."""
        return self.gradient(points)

    @property
    def gradient_cost(self) -> int:
        """About how many evaluations of the log-likelihood its gradient takes."""
        return 1

    def __len__(self) -> int:
        return len(self.observed)

    def __call__(self, points: Array) -> Array:
        """The log-likelihood at each point: the sum of `pointwise` over the rows."""
        total = np.zeros(len(points))  # added up in 64 bits, even if the rows have 32
        for part, some in self.in_blocks(len(points)):
            total[some] += part.pointwise(points[some]) @ part.observed.frequency.astype(float)
        return total

    def in_blocks(self, n_points: int) -> Iterator[tuple[Self, slice]]:
        """Some of the rows with some of the points, in turn, until all have met."""
        if len(self) * n_points <= CELLS:
            tick()
            yield self, slice(None)
            return
        keep_freed_memory()
        # With many points it pays to put like counts together: see `by_distinct`.
        order = np.argsort(self.observed.y, kind="stable") if n_points > SQUARE else None
        for rows in blocks(len(self), min(n_points, SQUARE), CELLS):
            part = self[rows if order is None else order[rows]]
            for some in blocks(n_points, len(part), CELLS):
                yield part, some

    # What searches for peaks go by.

    @property
    def peaks(self) -> Peaks:
        return Peaks.MANY

    @property
    def plateaus(self) -> list[int]:
        """The places in a point along which the likelihood may level off, below its peak."""
        return list(range(self.parameters.size))

    @abstractmethod
    def rough_point(self) -> Array:
        """Where a search should start."""

    @abstractmethod
    def scattered_points(self, rng: np.random.Generator, count: int) -> Array:
        """Further starts, far apart."""

    @abstractmethod
    def rough_information(self, point: Array) -> Array:
        """A matrix A, with a column for each place in a point, whose AᵀA is about the curvature."""

    def with_spread_refitted(self, points: Array) -> Array:
        """The points, with any parameter of spread changed to suit the others."""
        return points

    @property
    def fits_exactly(self) -> bool:
        """Whether some point matches every row, and so has no spread and an endless likelihood."""
        return False
