"""Data sets simulated from a fitted model, one at a time, and their histograms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bayeslab import limits
from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.distributions.categories import Ordinal
from bayeslab.model.likelihood import Likelihood
from bayeslab.randomness import Seed, generator
from bayeslab.specification.fitted import Fitted

FEWEST, MOST, VALUES = 100, 1000, 4e6  # data sets, and the values in them all
FOR_THE_RANGE = 50  # data sets
BINS = 24
MOST_WHOLE_BINS = 30
PIECE = 64_000  # values simulated at a time
REACH = 2  # how far a picture may go beyond the data, beside their range


@dataclass(frozen=True, eq=False)
class Replicates:
    result: Fitted
    seed: Seed

    def __post_init__(self) -> None:
        if not len(self.result.model.design.y):
            raise ValueError("This model has no rows to simulate: use one with its data.")

    def of(self, rows: Likelihood, most: int = MOST) -> Iterator[Array]:
        """A few data sets at a time, each from one draw: (data sets, rows)."""
        points, rng = self._points(len(rows), most)
        pieces = np.array_split(points, min(len(points), 1 + len(points) * len(rows) // PIECE))
        for some in progress(pieces, "Simulating"):
            yield rows.distribution(some).draw(rng, (len(some), len(rows))) * 1.0

    def written_out(self, rows: Array) -> Likelihood:
        """These rows, each as often as its frequency says."""
        frequency = self.result.model.likelihood.observed.frequency[rows].astype(int)
        if frequency.sum() > len(rows):
            remedy = "With so large a frequency, leave out the statistic."
            limits.at_most(limits.MAX_REPEATED_ROWS, frequency.sum(), "rows", remedy)
        return self.result.model.likelihood[np.repeat(rows, frequency)]

    def edges(self) -> Array:
        """Of bins that hold the data, and a typical simulation unless that would hide them."""
        rows = self.result.model.likelihood
        y, expected = rows.observed.y, rows.distribution(self.result.point[None])
        if isinstance(expected, Ordinal):  # a bin for each rating, however they are numbered
            values, half = expected.values, np.diff(expected.values) / 2
            return np.append(values[0] - half[0], values + np.append(half, half[-1]))
        least, most = np.min(expected.support[0]), np.max(expected.support[1])
        if rows.discrete and most - least < MOST_WHOLE_BINS // 2:
            return edges(least, most, whole=True)
        ends = [np.column_stack([y.min(1), y.max(1)]) for y in self.of(rows, FOR_THE_RANGE)]
        low, high = np.nanmedian(np.vstack(ends), axis=0)
        reach = REACH * np.ptp(y) or 1
        low, high = np.clip(low, y.min() - reach, y.min()), np.clip(high, y.max(), y.max() + reach)
        if rows.discrete:
            return edges(np.floor(low), high, whole=True)
        found = edges(low, high, whole=False)
        if least == 0 and (y == 0).any():  # a hurdle's zeros get a bin to themselves
            return np.concatenate([[-found[1], np.finfo(float).tiny], found[1:]])
        return found

    def middles(self, edges: Array) -> Array:
        """Where each bin's dot goes."""
        expected = self.result.model.likelihood[:1].distribution(self.result.point[None])
        return expected.values if isinstance(expected, Ordinal) else (edges[:-1] + edges[1:]) / 2

    def histograms(self, rows: Array, edges: Array) -> tuple[Array, Array]:
        """How many of these rows lie in each bin: in the data, and in each simulated data set."""
        some = self.result.model.likelihood[rows]
        frequency = some.observed.frequency
        seen = np.histogram(some.observed.y, edges, weights=frequency)[0]
        if (frequency == 1).all():
            return seen, np.vstack([_counts(sets, edges) for sets in self.of(some)])
        points, rng = self._points(len(rows) * len(edges), MOST)
        counts = []
        # Each row's repeats are shared out among the bins.
        for point in progress(points, "Simulating"):
            below = np.broadcast_to(
                some.distribution(point[None]).cdf(edges[:, None]), (len(edges), len(rows))
            )
            chances = np.diff(np.nan_to_num(below), axis=0, prepend=0, append=1).clip(0).T
            chances /= chances.sum(axis=1, keepdims=True)
            counts.append(rng.multinomial(frequency.astype(int), chances).sum(axis=0)[1:-1])
        return seen, np.array(counts)

    def _points(self, work: int, most: int) -> tuple[Array, np.random.Generator]:
        points, rng = self.result.centred_points, generator(self.seed, "replicates")
        work = max(work, len(self.result.model.likelihood))
        count = min(len(points), most, max(int(VALUES / work), FEWEST))
        return points[rng.choice(len(points), count, replace=False)], rng


def edges(low: float, high: float, whole: bool) -> Array:
    """Of about two dozen bins. For `whole` numbers they lie half-way between two.

    >>> edges(0, 2, whole=True).tolist()
    [-0.5, 0.5, 1.5, 2.5]
    """
    if not whole:
        return np.histogram_bin_edges([low, high], BINS)
    step = np.ceil((high - low + 1) / MOST_WHOLE_BINS)
    return np.arange(low - 0.5, high + step, step)


def _counts(sets: Array, edges: Array) -> Array:
    """A histogram of each row of `sets`."""
    bins = len(edges) + 1  # with one below the edges and one above, which are then left out
    places = np.searchsorted(edges, sets, side="right") + bins * np.arange(len(sets))[:, None]
    counts = np.bincount(places.ravel(), minlength=len(sets) * bins)
    return counts.reshape(len(sets), bins)[:, 1:-1]
