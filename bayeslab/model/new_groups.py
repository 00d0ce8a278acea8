"""Rows of groups that the model has not seen: their effects are drawn, or averaged over."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np
from scipy import special

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.blurred import Blurred
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.predictor import GroupEffects, Predictor, Values
from bayeslab.model.regression import Regression


@dataclass(frozen=True, eq=False)
class DrawnEffects(GroupEffects):
    """A level past `n_levels` gets effects at random, afresh for each point.

    They depend on the point and the level alone, so they are the same however the rows and the
    points are cut into pieces.
    """

    def __call__(self, values: Values) -> Array:
        known = values[self.effects]
        levels, place = np.unique(self.level, return_inverse=True)
        unseen = levels >= self.n_levels
        effects = known[:, np.where(unseen, 0, levels)]
        of_point = _scrambled(_bits(values[self.sds][:, 0]) + _scrambled(_bits(known[:, 0, 0])))
        of_column = crc32(self.effects.encode()) + np.arange(self.Z.shape[1], dtype=np.uint64)
        of_level = _scrambled(_scrambled(levels[unseen].astype(np.uint64))[:, None] + of_column)
        noise = _normal(_scrambled(of_point[:, None, None] + of_level))
        effects[:, unseen] = noise @ self.root(values).swapaxes(1, 2)
        return np.einsum("prk,rk->pr", effects[:, place], self.Z)


@dataclass(frozen=True, eq=False)
class AveragedEffects(GroupEffects):
    """A level past `n_levels` adds nothing to η, but adds its variance to `Averaged`."""

    def __call__(self, values: Values) -> Array:
        seen = self.level < self.n_levels
        if not seen.any():
            return np.zeros(len(seen))
        return GroupEffects.__call__(replace(self, level=self.level * seen), values) * seen


@dataclass(frozen=True, eq=False)
class Averaged(Regression):
    """Each row's y has the distribution that it has over all the groups that it might be in."""

    def __getitem__(self, rows: Any) -> "Averaged":
        return Averaged.of(super().__getitem__(rows))

    @classmethod
    def of(cls, rows: Regression) -> "Averaged":
        terms = tuple(
            AveragedEffects(**vars(term)) if isinstance(term, GroupEffects) else term
            for term in rows.predictors["eta"].terms
        )
        predictors: Mapping[str, Predictor] = {**rows.predictors, "eta": Predictor(terms)}
        return cls(rows.parameters, rows.observed, rows.family, predictors, rows.held)

    def distribution(self, points: Array) -> Distribution:
        values, further = self.parameters.split(points), self.arguments(points)
        eta, groups = further.pop("eta"), self.predictors["eta"].groups
        variance = sum(term.variance(values) * (term.level >= term.n_levels) for term in groups)
        given = partial(self.family.distribution, self.observed, **further)
        return Blurred(given, eta, np.sqrt(variance), self.family.in_units_of_y)

    def pointwise(self, points: Array) -> Array:
        return self.distribution(points).log_density(self.observed.y)


def is_drawn(rows: Likelihood) -> bool:
    """Whether some rows have effects at random, which the delta method cannot follow."""
    groups = rows.predictors["eta"].groups if isinstance(rows, Regression) else []
    return any(isinstance(term, DrawnEffects) for term in groups)


def settled(rows: Likelihood) -> Likelihood:
    """The same rows, averaging over any effects that were to be drawn: the mean is the same."""
    return Averaged.of(rows) if isinstance(rows, Regression) and is_drawn(rows) else rows


def _bits(numbers: Array) -> Array:
    """Their leading digits, since the last ones differ from one computer to another."""
    return np.frexp(numbers)[0].astype(np.float32).view(np.uint32).astype(np.uint64)


def _scrambled(keys: Array) -> Array:
    """64 random bits for each key, by the SplitMix64 mixer (Steele, Lea and Flood, 2014)."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> 31


def _normal(bits: Array) -> Array:
    return special.ndtri(((bits >> 12) + 0.5) / 2**52)
