"""A column of the data as a question sees it: its levels, its range, and its values in words."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from bayeslab.arrays import Array
from bayeslab.checks import tallies
from bayeslab.design.base import Design
from bayeslab.design.columns import MANY, Column
from bayeslab.design.design import FormulaDesign
from bayeslab.design.expression import Expression
from bayeslab.design.groups import group_key
from bayeslab.messages import listing, suggestion

QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True, eq=False)
class Variable:
    """Its values are as the design holds them: levels, or floats, with dates in days."""

    design: Design
    name: str

    @classmethod
    def of(cls, design: Design, name: Any, allowed: Collection[str], use: str) -> "Variable":
        """The column, or an error that says why it cannot be put to this use."""
        if isinstance(name, str) and name in allowed:
            return cls(design, name)
        if not isinstance(name, str):
            raise TypeError(f"Name one column for {use}, as text, not {name!r}.")
        choices = suggestion(name, allowed) if allowed else "The model has no predictor."
        if role := sizes_of(design).get(name):
            why = f"is the model's {role}, whose effect is assumed and not estimated"
        elif name in groups_of(design):
            why = f"makes the model's groups: see groups({name!r}), or means({name!r})"
        elif role := weights_of(design).get(name):
            why = f"is the model's {role}, on which no prediction depends"
        elif name in design.columns:
            why = "is the response"
        elif name in design.source.columns:
            why = "is not in the model, which so says nothing about it. Add it to the model first"
        else:
            why = "is no column of the data"
        raise ValueError(f"{name!r} cannot serve for {use}: it {why}. {choices}")

    @property
    def is_group(self) -> bool:
        return self.name in groups_of(self.design) and self.name not in self.design.predictors

    @property
    def key(self) -> str:
        """Its name in the design's `values`."""
        return group_key(self.name) if self.is_group else self.name

    @property
    def data(self) -> Any:
        return self.design.values[self.key]

    @cached_property
    def column(self) -> Column:
        if self.is_group:
            return Column(self.name, "levels", tuple(self.data.categories))
        return self.design.columns[self.name]

    @cached_property
    def factors(self) -> list[Expression]:
        """The pieces of the formulas that hold it, such as log(x)."""
        formulas = self.design.formulas.values() if isinstance(self.design, FormulaDesign) else ()
        return [each for f in formulas for each in f.factors if self.name in each.columns]

    @cached_property
    def levels(self) -> list[Any] | None:
        """Those of text, of C(x), or of a column of 0 and 1. None for a measurement."""
        if isinstance(self.data, pd.Categorical):
            return self.data.categories.tolist()
        if self.name in self.design.factors_by_request:
            return np.unique(self.data).tolist()
        is_binary = self.column.kind == "numbers" and np.isin(self.data, [0, 1]).all()
        return [0.0, 1.0] if is_binary else None

    @property
    def few(self) -> list[Any] | None:
        """Its levels, or its values if it has no more than a table can list."""
        if self.levels:
            return self.levels
        distinct = np.unique(self.data)
        return distinct.tolist() if len(distinct) <= MANY else None

    @property
    def baseline_first(self) -> list[Any] | None:
        """Its levels, led by the one that the coefficients are measured from."""
        if not (self.levels and isinstance(self.design, FormulaDesign)):
            return self.levels
        names = " ".join(n for matrix in self.design.matrices.values() for n in matrix.names)

        def has_coefficient(level: Any) -> bool:
            return any(f"{each.name}[T.{self.shown(level)}]" in names for each in self.factors)

        return sorted(self.levels, key=has_coefficient)

    @property
    def unit(self) -> str:
        return "day" if self.column.kind in ("dates", "durations") else "unit"

    def quantiles(self, shares: Any = QUARTILES) -> list[float]:
        frequency = self.design.observed.frequency
        return np.unique(tallies.quantiles(self.data, frequency, shares)).tolist()

    def read(self, given: Any) -> list[Any]:
        """A user's value, or several, as the design would hold them."""
        given = list(given) if is_list_like(given) else [given]
        if not given:
            raise ValueError(f"Give at least one value of {self.name!r}.")
        try:
            values = self.column.read_new(pd.Series(given, name=self.name)).tolist()
        except ValueError:
            if self.column.kind == "levels" and not pd.isna(pd.Series(given)).any():
                raise
            example = {"dates": ", such as '2024-03-01'", "durations": ", as pd.Timedelta"}
            raise ValueError(
                f"Values of {self.name!r} must be {self.column.kind}"
                f"{example.get(self.column.kind, '')}, not {listing(given)}."
            ) from None
        if len(set(values)) < len(values):
            raise ValueError(f"Give each value of {self.name!r} once, not {listing(given)}.")
        return values

    def everywhere(self, value: Any) -> dict[str, Any]:
        """The column with this value in every row."""
        size = len(self.design.index)
        if isinstance(self.data, pd.Categorical):
            codes = np.full(size, self.data.categories.tolist().index(value))
            return {self.key: pd.Categorical.from_codes(codes, dtype=self.data.dtype)}
        return {self.key: np.full(size, value, dtype=float)}

    def rows_with(self, value: Any) -> Array:
        if isinstance(self.data, pd.Categorical):
            return self.data.codes == self.data.categories.tolist().index(value)
        return self.data == value

    def label(self, value: Any) -> Any:
        """A value as the user's table has it."""
        if self.column.kind == "levels":
            return value
        if self.column.kind == "dates":
            time = pd.Timestamp(round(value * 86_400), unit="s")
            zone = self.column.zone
            return time.tz_localize("UTC").tz_convert(zone) if zone else time
        if self.column.kind == "durations":
            return pd.Timedelta(days=value)
        if self.column.truths and value in (0, 1):
            return bool(value)
        return int(value) if float(value).is_integer() and abs(value) < 2**53 else value

    def shown(self, value: Any, digits: int = 10) -> str:
        label = self.label(value)
        if isinstance(label, pd.Timestamp):
            label = label.tz_localize(None)
        return (
            f"{label:.{digits}g}"
            if isinstance(label, float)
            else str(label).removesuffix(" 00:00:00")
        )

    def outside(self, values: Any, rows: Any = slice(None), whose: str = "the data") -> list[str]:
        """A note, if some of these values lie beyond those of the rows."""
        if self.column.kind == "levels":
            return []
        low, high = self.data[rows].min(), self.data[rows].max()
        beyond = [self.shown(value) for value in values if not low <= value <= high]
        if not beyond:
            return []
        shown = ", ".join(beyond) if len(beyond) <= 3 else f"{beyond[0]}, …, {beyond[-1]}"
        return [
            f"{self.name} = {shown} is outside the range of {whose} ({self.shown(low, 5)} to "
            f"{self.shown(high, 5)}), so the answer there rests on the model's shape alone."
        ]


def groups_of(design: Design) -> list[str]:
    """The columns whose levels have group effects."""
    terms = design.formula.groups if isinstance(design, FormulaDesign) else ()
    return list(dict.fromkeys(name for term in terms for name in term.by))


def sizes_of(design: Design) -> dict[str, str]:
    """The role of each column behind trials, an exposure or an offset."""
    if not isinstance(design, FormulaDesign):
        return {}
    further = [("offset", each) for f in design.formulas.values() for each in f.offsets]
    sizes = [*further, *design.sizes.of_new_rows("response")]
    return {name: role for role, each in sizes for name in each.columns}


def weights_of(design: Design) -> dict[str, str]:
    """The role of each column behind a frequency or a known standard error."""
    sizes = design.sizes.all if isinstance(design, FormulaDesign) else []
    return {
        name: role for role, each in sizes if role in ("frequency", "se") for name in each.columns
    }
