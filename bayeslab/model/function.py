"""A student's function, written for one value of each parameter, worked out for many."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import tick
from bayeslab.model.function_answers import Answer, checked, joined

Columns = Mapping[str, Array]


@dataclass(frozen=True)
class Function:
    """Broadcasting does all points and rows in one call. If that fails, it takes one at a time."""

    code: Callable[..., Any]
    parameters: tuple[str, ...]
    one_point: bool = False
    one_row: bool = False
    guard: Callable[[], None] | None = None  # raises if what it reads from outside has changed

    @property
    def name(self) -> str:
        name = getattr(self.code, "__name__", "")
        return name if name.isidentifier() else "function"

    def __call__(self, points: Array, columns: Columns, rows: int) -> Answer:
        """An answer whose arrays broadcast to (points, rows)."""
        if self.guard:
            self.guard()
        if self.one_point:
            each = [dict(zip(self.parameters, point, strict=True)) for point in points]
            return joined([self._for_rows(values, columns, (rows,)) for values in each], (rows,), 0)
        values = {name: points[:, j, None].copy() for j, name in enumerate(self.parameters)}
        return self._for_rows(values, columns, (len(points), rows))

    def _for_rows(self, values: dict[str, Any], columns: Columns, shape: tuple[int, ...]) -> Answer:
        tick()
        if not self.one_row:
            return checked(self.code(**values, **columns), shape, self.name)
        values = {
            name: np.squeeze(value, -1) if np.ndim(value) else value
            for name, value in values.items()
        }
        cells = zip(*(column.tolist() for column in columns.values()), strict=True)
        answers = [self.code(**values, **dict(zip(columns, row, strict=True))) for row in cells]
        return joined(answers, shape[:-1], -1)
