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
from bayeslab.design.expression import Expression, aliased
from bayeslab.design.formula import parse
from bayeslab.design.matrix import Matrix
from bayeslab.design.table import aligned, as_frame, column_of, in_rows, no_column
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
        self.roles = {role: _expression(value, names) for role, value in self.given.items()}
        in_roles = tuple(name for each in self.roles.values() for name in each.columns)
        self.formula = parse(formula, names, in_roles)
        self.outcome, counted = response.split(self.formula.response, family)
        self._check_roles(counted)
        self.response = self.outcome.name
        self.predictors = list(dict.fromkeys(c for f in self.formula.factors for c in f.columns))
        self._state: dict[str, Any] = {}

        self._read_complete_rows()
        self.matrix = Matrix(self.formula)
        self.X = read_only(self.matrix(self.values, self.index))
        self.terms = self.matrix.names
        if len({*self.terms, family.extra}) <= len(self.terms):
            clash = next(t for t in self.terms if t == family.extra or self.terms.count(t) > 1)
            raise ValueError(f"The column {clash!r} clashes with a parameter's name: rename it.")
        self.trials, self.offset = map(read_only, self._sizes(self.values, self.index, "response"))
        self._read_response()

    @property
    def levels(self) -> dict[str, tuple[Any, ...]]:
        return {n: self.columns[n].levels for n in self.predictors if self.columns[n].levels}

    @property
    def offsets(self) -> list[Expression]:
        return [*self.formula.offsets, *[e for role, e in self.roles.items() if role == "offset"]]

    def rows(self, new: Any = None, scale: str = "response") -> Rows:
        """New rows, or the model's own. On the rate scale, trials and exposure are 1."""
        look_up(dict.fromkeys(["response", "rate", "link"]), scale, "scale")
        if new is None:
            return Rows(self.X, *self._sizes(self.values, self.index, scale), self.index)
        frame, values = as_frame(new), {}
        if len(frame) == 0:
            raise ValueError("The new data have no rows.")
        sizes = [(role, name) for role, e in self._needed(scale) for name in e.columns]
        for role, name in [("predictor", name) for name in self.predictors] + sizes:
            if name not in frame.columns:
                rate = role != "predictor" and (role, name) not in [
                    (r, n) for r, e in self._needed("rate") for n in e.columns
                ]
                raise ValueError(
                    f"The new rows lack the {role} {name!r}. Add a column of that name"
                    + (", or ask predict for scale='rate'." if rate else ".")
                )
            values[name] = self.columns[name].read_new(column_of(frame, name))
        X = self.matrix(values, frame.index)
        return Rows(X, *self._sizes(values, frame.index, scale), frame.index)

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

    def _check_roles(self, counted: Expression | None) -> None:
        family = self.family
        if counted and "trials" in self.roles:
            raise ValueError("The left of the formula gives the trials already: leave out trials=.")
        if counted:
            self.roles["trials"] = counted
        if "trials" in self.roles and not family.has_trials:
            raise ValueError(
                f"The {family.name} family has no trials. For successes in so many tries, use "
                "family='binomial'; for counts over an area or a time, use exposure=."
            )
        if "exposure" in self.roles and not family.link.takes_exposure:
            raise ValueError(
                f"An exposure multiplies the mean, so it needs a log link, not {family.link}. "
                "Choose another family or link; for a number of tries, use trials=."
            )

    def _read_complete_rows(self) -> None:
        used = [self.outcome, *self.formula.factors, *self.formula.offsets, *self.roles.values()]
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
            self.columns[name] = columns.Column(name, kind, tuple(levels))
            self.values[name] = values if levels else read_only(values)

    def _read_response(self) -> None:
        name, family = self.response, self.family
        values = self.outcome.evaluate(self.values, self.index, self._state)
        y, self.success = response.numbers(name, values, self.index, family)
        if y.ndim != 1:
            raise ValueError(f"The response {name} must be a single column.")
        if family.has_trials and self.outcome.is_column and not self.success:
            self.success = "True" if infer_dtype(self.source[name]) == "boolean" else None
        if self.success and (self.trials != 1).any():
            raise ValueError(f"{name!r} is one outcome a row, not a count: leave out trials=.")
        self.y = read_only(response.whole(y) if family.discrete else y.copy())
        response.check(name, self.y, self.trials, "trials" in self.roles, self.index, family)

    def _needed(self, scale: str) -> list[tuple[str, Expression]]:
        """The trials, exposure and offsets that count on a scale."""
        needed = [(role, e) for role, e in self.roles.items() if role != "offset"]
        offsets = [("offset", e) for e in self.offsets]
        if scale == "rate":  # with a log link, an offset is a log exposure unless one is given
            return [] if self.family.link.name == "log" and not needed else offsets
        return [(r, e) for r, e in needed + offsets if scale == "response" or r != "trials"]

    def _sizes(self, values: Mapping[str, Any], index: pd.Index, scale: str) -> tuple[Array, Array]:
        """Trials and offset."""
        trials, offset = np.ones(len(index)), np.zeros(len(index))
        for role, expression in self._needed(scale):
            size, what = expression.evaluate(values, index, self._state), expression.name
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
            if role == "trials":
                trials = size.copy()
            else:
                offset += np.log(size) if role == "exposure" else size
        return trials, offset


def _expression(value: str | float, names: tuple[str, ...]) -> Expression:
    """Trials, exposure or offset: a column's name, a number, or a calculation like "log(A)"."""
    if value in names:
        return Expression(f"_{names.index(value)}", names)
    try:
        expression = Expression(aliased(str(value), names).strip(), names)
        return expression.part(expression.tree)
    except (SyntaxError, ValueError):
        raise no_column(str(value), names) from None
