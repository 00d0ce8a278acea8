"""The likelihood of a regression with group effects, for a few walkers at a time, many times over.

It is the model without its groups, with a *shift* added to each row's η: what the effects add.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from bayeslab.arrays import Array
from bayeslab.blocks import blocks
from bayeslab.model.regression import Regression
from bayeslab.shortcuts.precision import single, unless_overflowed

ROWS_AT_ONCE = 4000


class GroupedLikelihood:
    """`plain` is the model without its groups, and Z has a column for each effect."""

    def __init__(self, plain: Regression, Z: sparse.csr_array) -> None:
        self.plain, self.Z, self._Z_transposed = plain, Z, Z.T
        self._parts = [(rows, plain[rows]) for rows in blocks(len(plain), 1, ROWS_AT_ONCE)]

    def shift(self, effects: Array) -> Array:
        return (self.Z @ effects.T).T

    def __call__(self, points: Array, effects: Array) -> Array:
        total = np.zeros(len(points))
        for _, part, arguments in self._arguments(points, self.shift(effects)):
            by_row = part.family.log_density(part.observed, **arguments)
            total += by_row @ part.observed.frequency.astype(float)
        return total

    def gradient(self, points: Array, effects: Array) -> tuple[Array, Array]:
        """In the points, and in the effects."""
        by_points, by_eta = self.slopes(points, self.shift(effects))
        return by_points, (self._Z_transposed @ by_eta.T).T

    def slopes(self, points: Array, shift: Array) -> tuple[Array, Array]:
        """In the points, and in each row's η."""
        by_points, by_eta = np.zeros(points.shape), np.empty_like(shift)
        for rows, part, arguments in self._arguments(points, shift):
            by_row = part.family.gradient(part.observed, **arguments)
            by_eta[:, rows] = by_row["eta"] * part.observed.frequency
            by_points += part.parameters.join(part.pull_back(points, by_row), len(points))
        return by_points, by_eta

    def _arguments(
        self, points: Array, shift: Array
    ) -> Iterator[tuple[slice, Regression, dict[str, Array]]]:
        for rows, part in self._parts:
            arguments = part.arguments(points)
            yield rows, part, arguments | {"eta": arguments["eta"] + shift[:, rows]}


class InSinglePrecision(GroupedLikelihood):
    """The same in 32-bit floats, which is quicker. What overflows is worked out again in full."""

    def __init__(self, full: GroupedLikelihood) -> None:
        plain, self.full = full.plain, full
        short = replace(plain, observed=single(plain.observed), predictors=single(plain.predictors))
        super().__init__(short, single(full.Z))

    def __call__(self, points: Array, effects: Array) -> Array:
        return unless_overflowed(super().__call__, self.full, points, effects)

    def gradient(self, points: Array, effects: Array) -> tuple[Array, Array]:
        return super().gradient(single(points), single(effects))
