"""A user's table and formula as checked arrays, and the same for new rows."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bayeslab.arrays import Array, read_only
from bayeslab.design import columns, response
from bayeslab.design.formula import parse
from bayeslab.design.matrix import Matrix
from bayeslab.design.sizes import Sizes, expression_of
from bayeslab.design.table import aligned, as_frame, column_of, in_rows
from bayeslab.families import Family
from bayeslab.messages import listing, look_up, warn


@dataclass(frozen=True, eq=False)
class Rows:
    """All that a prediction needs to know about some rows."""

    X: Array
    trials: Array
    offset: Array
    index: pd.Index


class Design:
    """The arrays `X`, `y`, `trials` and `offset` (log exposure included) of the complete rows."""

    def __init__(self, formula: str, data: Any, family: Family, given: Mapping[str, Any]) -> None:
        """`given` holds the user's trials, exposure and offset, where there are any."""
        self.family = family
        self.source = as_frame(data).copy()
        if self.source.empty:
            raise ValueError("The data have no rows, or no columns.")
        self.given: dict[str, Any] = {
            role: self._as_column(role, value) for role, value in given.items()
        }
        names = tuple(self.source.columns.tolist())
        self.roles = {role: expression_of(value, names) for role, value in self.given.items()}
        in_roles = tuple(name for each in self.roles.values() for name in each.columns)
        self.formula = parse(formula, names, in_roles)
        self.outcome, counted = response.split(self.formula.response, family)
        sizes = [*self.roles.items(), *(("offset", each) for each in self.formula.offsets)]
        if counted:
            self.roles["trials"] = counted
            sizes.append(("trials", counted))
        self.sizes = Sizes(sizes, family)
        self.response = self.outcome.name
        self.predictors = list(dict.fromkeys(c for f in self.formula.factors for c in f.columns))

        self._read_complete_rows()
        self.matrix = Matrix(self.formula)
        self.X = read_only(self.matrix(self.values, self.index))
        self.terms = self.matrix.names
        if len({*self.terms, family.extra}) <= len(self.terms):
            clash = next(t for t in self.terms if t == family.extra or self.terms.count(t) > 1)
            raise ValueError(f"The column {clash!r} clashes with a parameter's name: rename it.")
        self.sizes.check(self.values, self.index)
        self.trials, self.offset = map(read_only, self.sizes(self.values, self.index, "response"))
        self._read_response()

    def rows(self, new: Any = None, scale: str = "response") -> Rows:
        """New rows, or the model's own. On the rate scale, trials and exposure are 1."""
        look_up(dict.fromkeys(["response", "rate", "link"]), scale, "scale")
        if new is None:
            return Rows(self.X, *self.sizes(self.values, self.index, scale), self.index)
        if isinstance(new, pd.Series) and new.name in self.predictors:
            new = new.to_frame()
        frame, values = as_frame(new), {}
        if len(frame) == 0:
            raise ValueError("The new data have no rows.")
        needed = {name: f"predictor {name!r}" for name in self.predictors}
        for role, each in self.sizes.on(scale):
            part = "" if each.is_column else f", which is {each.name}"
            needed |= {
                name: f"{role} {name!r}{part}" for name in each.columns if name not in needed
            }
            if not each.columns and role in frame and role not in self.source:
                values[f"new {role}"] = columns.Column(role, "numbers").read_new(frame[role])
        for name, what in needed.items():
            if name not in frame.columns:
                kept = [n for _, each in self.sizes.on("rate") for n in each.columns]
                rate = ", or ask for scale='rate'" * (name not in self.predictors + kept)
                raise ValueError(f"The new rows lack the {what}. Add a column {name!r}{rate}.")
            values[name] = self.columns[name].read_new(column_of(frame, name))
        X = self.matrix(values, frame.index)
        return Rows(X, *self.sizes(values, frame.index, scale), frame.index)

    def take(self, positions: Array) -> "Design":
        """Some of the rows, coded as the whole table was."""
        part = copy(self)
        for name in ("X", "y", "trials", "offset", "kept"):
            setattr(part, name, read_only(getattr(self, name)[positions]))
        part.index = self.index[positions]
        part.values = {name: values[positions] for name, values in self.values.items()}
        return part

    def _as_column(self, role: str, value: Any) -> str | float:
        """A name or a number as it is. A vector becomes a column, to stay with its rows."""
        if isinstance(value, str | Real):
            return value if isinstance(value, str) else float(value)
        series = aligned(value, self.source.index, role)
        for name in (series.name, role):
            if name in self.source.columns and series.equals(self.source[name]):
                return str(name)
        if role in self.source.columns:
            raise ValueError(
                f"The data have a column {role!r} that differs from the {role} given. Rename it, "
                f"or write {role}={role!r} to use it."
            )
        self.source[role] = series.array
        return role

    def _read_complete_rows(self) -> None:
        used = [self.outcome, *self.formula.factors, *(each for _, each in self.sizes.all)]
        plain = {name for e in used if not e.grouping for name in e.columns}
        grouped = {e.grouping for e in used}
        series = {name: column_of(self.source, name) for e in used for name in e.columns}
        read = {name: columns.read(s, as_levels=name not in plain) for name, s in series.items()}
        missing = {name: pd.isna(values) for name, (_, values) in read.items()}
        complete = ~np.any([np.zeros(len(self.source), bool), *missing.values()], axis=0)
        self.kept, self.index = np.flatnonzero(complete), self.source.index
        if dropped := len(complete) - len(self.kept):
            gaps = listing([name for name in missing if missing[name].any()])
            if not complete.any():
                raise ValueError(f"No row is complete: each lacks a value in {gaps}.")
            warn(
                f"Dropped {dropped:,} of {len(complete):,} rows, for missing values of {gaps} "
                f"{in_rows(self.index, ~complete)}."
            )
            self.index = self.index[complete]
        self.columns, self.values = {}, {}
        bare = {f.name for f in self.formula.factors if f.is_column} - grouped
        for name, (kind, values) in read.items():
            values, levels = values[complete] if dropped else values, []
            if kind == "levels":
                values = columns.with_levels(values, levels := columns.used_levels(values))
                if name in bare:
                    declared = isinstance(series[name].dtype, pd.CategoricalDtype)
                    columns.check_levels(name, values, self.index, declared)
            zone = (
                pd.to_datetime(series[name][complete][:1]).dt.tz
                if series[name].dtype.kind == "M"
                else None
            )
            self.columns[name] = columns.Column(name, kind, tuple(levels), zone)
            self.values[name] = values if levels else read_only(values)
        for name, value, for_equality in (found for each in used for found in each.comparisons()):
            self.columns[name].check_comparison(value, for_equality)

    def _read_response(self) -> None:
        name, family = self.response, self.family
        values = self.outcome.evaluate(self.values, self.index, {})
        y, self.success = response.numbers(self.outcome, values, self.index, family)
        if y.ndim != 1:
            raise ValueError(f"The response {name} must be a single column.")
        if family.has_trials and self.outcome.is_column and not self.success:
            self.success = "True" if infer_dtype(self.source[name]) == "boolean" else None
        if self.success and (self.trials != 1).any():
            raise ValueError(f"{name!r} is one outcome a row, not a count: leave out trials=.")
        self.y = read_only(response.whole(y) if family.discrete else y.copy())
        response.check(name, self.y, self.trials, "trials" in self.roles, self.index, family)
