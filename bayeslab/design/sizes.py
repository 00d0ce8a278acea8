"""Trials, exposure and offsets: how large each row is."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.design import columns, response
from bayeslab.design.expression import Expression
from bayeslab.design.spelling import aliased
from bayeslab.design.table import in_rows, no_column
from bayeslab.families import Family
from bayeslab.messages import listing, warn

Size = tuple[str, Expression]  # a role, and how to work it out


def expression_of(value: str | float, names: tuple[str, ...]) -> Expression:
    """From a column's name, a number, or a calculation such as "log(A)"."""
    if value in names:
        return Expression(f"_{names.index(value)}", names)
    try:
        expression = Expression(aliased(str(value), names).strip(), names)
        return expression.part(expression.tree)
    except (SyntaxError, ValueError):
        raise no_column(str(value), names) from None


class Sizes:
    def __init__(self, sizes: list[Size], family: Family) -> None:
        self.all, self.family = sizes, family
        self._state: dict[str, Any] = {}
        roles = [role for role, _ in sizes]
        if roles.count("trials") > 1:
            raise ValueError("The left of the formula gives the trials already: leave out trials=.")
        if "trials" in roles and not family.has_trials:
            raise ValueError(
                f"The {family.name} family has no trials. For successes in so many tries, use "
                "family='binomial'; for counts over an area or a time, use exposure=."
            )
        if "exposure" in roles and not family.link.takes_exposure:
            raise ValueError(
                f"An exposure multiplies the mean, so it needs a log link, not {family.link}. "
                "Choose another family or link; for a number of tries, use trials=."
            )

    def on(self, scale: str) -> list[Size]:
        """Those that count on a scale."""
        if scale != "rate":
            return [(role, e) for role, e in self.all if scale == "response" or role != "trials"]
        offsets = [(role, e) for role, e in self.all if role == "offset"]
        if self.family.link.name != "log" or len(offsets) < len(self.all):
            return offsets
        others = [(role, e) for role, e in offsets if "log(" not in e.code]
        return others if len(others) < len(offsets) else []  # one of them is a log exposure

    def __call__(
        self, values: Mapping[str, Any], index: pd.Index, scale: str
    ) -> tuple[Array, Array]:
        """The trials, and the offset with the log exposure in it."""
        trials, offset = np.ones(len(index)), np.zeros(len(index))
        for role, expression in self.on(scale):
            size = self._value(role, expression, values, index)
            trials, offset = (size.copy(), offset) if role == "trials" else (trials, offset + size)
        return trials, offset

    def check(self, values: Mapping[str, Any], index: pd.Index) -> None:
        """Catch an exposure that is given twice, or as an offset without its log."""
        parts = [(e, self._value(role, e, values, index)) for role, e in self.on("link")]
        for (a, first), (b, second) in combinations(parts, 2):
            if np.ptp(first) > 0 and np.allclose(first, second):
                raise ValueError(
                    f"{a.name} and {b.name} give the same offset twice: leave one out."
                )
        for (role, expression), (_, size) in zip(self.on("link"), parts, strict=True):
            if role == "offset" and self.family.link.name == "log":
                doubt = (
                    f"An offset is on the log scale, but {expression.name!r} reaches "
                    f"{size.max():g}. If it is an area or a time, give it as exposure= instead."
                )
                if size.max() > 50:
                    raise ValueError(doubt)
                if size.min() >= 1 and np.ptp(size) > 0 and (size == size.round(1)).all():
                    warn(doubt)

    def _value(
        self, role: str, expression: Expression, values: Mapping[str, Any], index: pd.Index
    ) -> Array:
        size, what = expression.evaluate(values, index, self._state), expression.name
        if not expression.columns:  # a number, which new rows may replace
            size = values.get(f"new {role}", size)
        if isinstance(size, pd.Categorical):
            text, size = size.categories, columns.as_numbers(size)
            if size is None:
                raise ValueError(f"The {role} {what!r} must be numbers, not {listing(text)}.")
        size = response.whole(size) if role == "trials" else size
        bad = ~np.isfinite(size) | ((size <= 0) & (role != "offset"))
        if (bad := bad | ((size != np.round(size)) & (role == "trials"))).any():
            raise ValueError(
                f"The {role} {what!r} must be {'whole ' * (role == 'trials')}numbers above "
                f"zero, but has {in_rows(index, bad, size)}. Correct or drop those rows."
            )
        return np.log(size) if role == "exposure" else size
