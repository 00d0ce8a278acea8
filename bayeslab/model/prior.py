"""The joint prior: independent distributions, each for one quantity made from a point."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bayeslab.arrays import Array, as_index
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.parameter import Parameter
from bayeslab.distributions.transforms import ORDERED
from bayeslab.model.parameters import Parameters

MOST_REDRAWS = 10_000  # rounds, in search of draws whose ordered parameters are in order


class JointPrior:
    """The j-th prior's *subject* is `matrix[j] @ point`: a coefficient as printed, say."""

    def __init__(self, parameters: Parameters, priors: Sequence[Distribution], matrix: Array):
        self.parameters, self.priors, self.matrix = parameters, list(priors), matrix

    def subjects(self, points: Array) -> Array:
        return points[..., : len(self.matrix)] @ self.matrix.T

    def points(self, subjects: Array) -> Array:
        """The points that have these subjects."""
        finite = np.isfinite(subjects)  # a draw that has overflowed must not spoil the others
        if finite.all():
            return subjects @ self._inverse.T
        points = np.where(finite, subjects, 0) @ self._inverse.T
        return np.where(finite, points, subjects)

    def log_density(self, subjects: Array) -> Array:
        parts = (prior.log_density(subjects[:, j]).sum(axis=1) for j, prior in self._by_class)
        return sum(parts, np.zeros(len(subjects)))

    def score(self, subjects: Array) -> Array:
        """The gradient of the log density."""
        score = np.empty(subjects.shape)
        for j, prior in self._by_class:
            score[:, j] = prior.score(subjects[:, j])
        return score

    @np.errstate(all="ignore")
    def quantiles(self, *levels: float) -> Array:
        """One row for each level, one column for each prior."""
        table = np.empty((len(levels), len(self.priors)))
        for j, prior in self._by_class:
            table[:, j] = prior.quantile(np.array(levels)[:, None])
        return table

    @np.errstate(all="ignore")
    def draw(self, rng: np.random.Generator, size: int) -> Array:
        subjects = np.array([prior.draw(rng, size) for prior in self.priors]).T
        for parameter in self.parameters:
            if parameter.transform == ORDERED:
                place = self.parameters.places[parameter.name]
                subjects[:, place] = self._in_order(parameter, rng, size)
        return self.points(subjects)

    def _in_order(self, parameter: Parameter, rng: np.random.Generator, size: int) -> Array:
        """Draws of a rising vector. Its priors hold only where it does rise."""
        priors, kept = self.priors[self.parameters.places[parameter.name]], []
        for _ in range(MOST_REDRAWS):
            values = np.column_stack([prior.draw(rng, size) for prior in priors])
            if len(set(priors)) == 1:  # all orders are then equally likely
                return np.sort(values)
            kept += list(values[(np.diff(values) > 0).all(axis=1)])
            if len(kept) >= size:
                return np.array(kept[:size])
        raise ValueError(
            f"The priors for {parameter.name!r} hardly ever put its values in rising order. Give "
            "them rising means, or give all of them one prior."
        )

    @cached_property
    def _inverse(self) -> Array:
        return np.linalg.inv(self.matrix)

    @cached_property
    def _by_class(self) -> list[tuple[slice | Array, Distribution]]:
        """Priors of one class as a single distribution, whose hyperparameters are arrays."""
        places = defaultdict(list)
        for j, prior in enumerate(self.priors):
            plain = all(isinstance(each, float) for each in prior.hyperparameters.values())
            places[type(prior) if plain else j].append(j)
        return [(as_index(js), _stacked([self.priors[j] for j in js])) for js in places.values()]


def _stacked(priors: list[Distribution]) -> Distribution:
    if len(priors) == 1:
        return priors[0]
    names = priors[0].hyperparameters
    return priors[0].changed(**{k: np.array([getattr(each, k) for each in priors]) for k in names})
