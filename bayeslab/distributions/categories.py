"""The distribution of a rating: which of some ordered categories a hidden score falls in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution, ImpossibleParameter, Number, Size
from bayeslab.distributions.links import LINKS, ProbabilityLink

FAR = 1e100  # stands in for the infinite cuts at the two ends
UNDERFLOW = 1e-280  # a probability so small must be worked out in logs


def cuts_around(cuts: Array, place: Array) -> tuple[Array, Array]:
    """The cuts below and above the categories at these places, which count from 0."""
    end = np.full((*cuts.shape[:-1], 1), FAR)
    padded = np.concatenate([-end, cuts, end], axis=-1)
    if place.ndim == 1 and padded.shape[-2:-1] == (1,):  # all rows share their cuts
        return padded[..., 0, :].take(place, axis=-1), padded[..., 0, :].take(place + 1, axis=-1)
    if place.ndim == 0:
        return padded[..., place], padded[..., place + 1]
    shape = np.broadcast_shapes(cuts.shape[:-1], place.shape)
    padded, place = (
        np.broadcast_to(padded, (*shape, padded.shape[-1])),
        np.broadcast_to(place, shape),
    )
    both = np.take_along_axis(padded, np.stack([place, place + 1], axis=-1), axis=-1)
    return both[..., 0], both[..., 1]


@np.errstate(divide="ignore", invalid="ignore")
def log_between(link: ProbabilityLink, lower: Array, upper: Array) -> Array:
    """log(F(upper) − F(lower)). F is symmetric, so work in its lower tail, which keeps digits."""
    lower, upper = np.minimum(lower, -upper), np.minimum(upper, -lower)
    p = link.inverse(upper) - link.inverse(lower)
    if not (p < UNDERFLOW).any():
        return np.log(p)
    below, above = link.logs(lower)[0], link.logs(upper)[0]
    return above + np.log(-np.expm1(below - above))


@dataclass(frozen=True, repr=False)
class Ordinal(Distribution):
    """P(y ≤ the k-th value) = F(cuts[k] − eta), where F is the logistic or the normal cdf.

    The cuts are a list, or lie along a last axis. `values` are 1, 2, 3 and so on unless given.

    >>> Ordinal(0, [-1, 1]).probabilities.round(2).tolist()
    [0.27, 0.46, 0.27]
    """

    eta: Number
    cuts: Any
    values: Any = None
    link: Any = "logit"
    discrete = True

    def __post_init__(self) -> None:
        cuts = self.cuts
        if isinstance(cuts, list | tuple):  # each may be an array
            cuts = np.stack(np.broadcast_arrays(*cuts), axis=-1)
        cuts = np.atleast_1d(np.asarray(cuts, dtype=float))
        if cuts.ndim == 1 and (np.diff(cuts) < 0).any():
            raise ImpossibleParameter(f"The cuts must be in rising order, not {cuts.tolist()}.")
        if str(self.link) not in ("logit", "probit"):
            raise ValueError(f"An Ordinal's link is 'logit' or 'probit', not {self.link!r}.")
        values = np.arange(cuts.shape[-1] + 1) + 1 if self.values is None else self.values
        for name, value in {
            "eta": np.asarray(self.eta, dtype=float),
            "cuts": cuts,
            "values": np.asarray(values, dtype=float),
            "link": LINKS[str(self.link)],
        }.items():
            object.__setattr__(self, name, value)

    @property
    def probabilities(self) -> Array:
        """Each category's, along a last axis."""
        gaps = self.cuts - self.eta[..., None]
        below = np.diff(self.link.inverse(gaps), prepend=0, append=1)
        above = -np.diff(self.link.inverse(-gaps), prepend=1, append=0)
        in_upper_tail = np.insert(gaps > 0, 0, False, axis=-1)  # where 1 − F has the digits
        return np.where(in_upper_tail, above, below)

    @property
    def support(self) -> tuple[Number, Number]:
        return self.values[0], self.values[-1]

    def supports(self, x: Array) -> Array:
        return np.isin(x, self.values)

    @property
    def expectation(self) -> Number:
        """Each cut that is passed adds the step to the next value."""
        total = self.values[0]
        for k, step in enumerate(np.diff(self.values)):
            total = total + step * self.link.inverse(self.eta - self.cuts[..., k])
        return total

    @property
    def variance(self) -> Number:
        p = self.probabilities
        return np.sum(p * (self.values - (p @ self.values)[..., None]) ** 2, axis=-1)

    def _log_density(self, x: Array) -> Array:
        place = np.searchsorted(self.values[:-1], x)
        lower, upper = cuts_around(self.cuts, np.asarray(place))
        return log_between(self.link, lower - self.eta, upper - self.eta) + 0 * x  # NaN stays NaN

    def cdf(self, x: Number) -> Array:
        reached = np.asarray(np.searchsorted(self.values, x, side="right"))
        upper = cuts_around(self.cuts, np.maximum(reached - 1, 0))[1]
        return np.where(reached == 0, 0.0, self.link.inverse(upper - self.eta))

    @np.errstate(divide="ignore")
    def quantile(self, p: Number) -> Array:
        score = self.eta + self.link(np.asarray(p, dtype=float))
        passed = sum(score > self.cuts[..., k] for k in range(self.cuts.shape[-1]))
        return self.values[passed]

    def draw(self, rng: np.random.Generator, size: Size = None) -> Array:
        return self.quantile(rng.random(self._size(size)))

    def _size(self, size: Size) -> Any:
        own = np.broadcast_shapes(self.eta.shape, self.cuts.shape[:-1])
        return own if size is None else size
