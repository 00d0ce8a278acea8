"""A user's table and formulas as checked arrays, and the same for new rows."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bayeslab import limits
from bayeslab.arrays import Array, read_only
from bayeslab.design import columns, ratings, response
from bayeslab.design.base import Design
from bayeslab.design.expression import Expression
from bayeslab.design.formula import Formula, parse, parse_further
from bayeslab.design.groups import Grouping, group_key
from bayeslab.design.matrix import Matrix
from bayeslab.design.rows import Rows
from bayeslab.design.sizes import Size, Sizes, expression_of
from bayeslab.design.table import aligned, column_of, in_rows
from bayeslab.distributions.families.base import Family
from bayeslab.messages import counted, warn


class FormulaDesign(Design):
    """`formulas` and `matrices` have an entry for "eta", and for each further formula."""

    def __init__(
        self,
        formula: str,
        data: Any,
        family: Family,
        given: Mapping[str, Any],
        further: Mapping[str, str],
    ) -> None:
        """`given` holds the user's trials, exposure, offset, se and frequency, if any."""
        super().__init__(data)
        self.further = dict(further)
        self.given = {role: self._as_column(role, value) for role, value in given.items()}
        self._parse(formula, family)
        values = self._read()
        index = self._kept_index

        truths = {name for name, column in self.columns.items() if column.truths}
        has_own_intercepts = bool(family.intercepts)  # such as an ordinal model's cuts
        self.matrices = {
            name: Matrix(each.terms, truths, hidden_intercept=name == "eta" and has_own_intercepts)
            for name, each in self.formulas.items()
        }
        self.groupings = [Grouping(term, values, truths) for term in self.formula.groups]
        self._outcome_state: dict[str, Any] = {}  # what a transform such as scale(y) has learnt
        self._learn_from_repeated_rows(values, index)
        self.sizes.check(values, index)
        rows = self.rows_of(values, index, "observation")

        y = self.outcome.evaluate(values, index, self._outcome_state)
        read = response.read(self.outcome, y, rows, self.columns, family, "trials" in self.roles)
        self.success, self.categories = read.success, read.categories
        self.own = replace(rows, observed=replace(rows.observed, y=read.y))
        self.family = family.for_data(self.observed)

    @property
    def formula(self) -> Formula:
        return self.formulas["eta"]

    @property
    def X(self) -> Array:
        """The design matrix of η."""
        return self.own.X["eta"]

    def rows_of(
        self,
        values: Mapping[str, Any],
        index: pd.Index,
        scale: str = "response",
        groups: str = "own",
    ) -> Rows:
        observed, offset = self.sizes(values, index, scale)
        X = {name: read_only(matrix(values, index)) for name, matrix in self.matrices.items()}
        offsets = {name: self.sizes.total(f.offsets, values, index) for name, f in self._others}
        offsets["eta"] = offset
        memberships = tuple(each(values, index, groups) for each in self.groupings)
        return Rows(index, values, observed, X, offsets, memberships, groups, scale)

    def read_new(self, frame: pd.DataFrame, scale: str, groups: str) -> dict[str, Any]:
        values = {}
        needed = {name: f"predictor {name!r}" for name in self.predictors}  # in a message's words
        further = self._further_offsets
        for role, each in [*self.sizes.of_new_rows(scale), *further]:
            part = "" if each.is_column else f", which is {each.name}"
            needed = {name: f"{role} {name!r}{part}" for name in each.columns} | needed
            # Where the model was given a number, as in trials=10, a column "trials" replaces it.
            if not each.columns and role in frame and role not in self.source:
                values[f"new {role}"] = columns.Column(role, "numbers").read_new(frame[role])
        for name, what in needed.items():
            if name not in frame.columns:
                in_rate = [n for _, each in self.sizes.on("rate") + further for n in each.columns]
                avoidable = scale != "observation" and name not in self.predictors + in_rate
                remedy = ", or ask for scale='rate'" if avoidable else ""
                raise ValueError(f"The new rows lack the {what}. Add a column {name!r}{remedy}.")
            values[name] = self.columns[name].read_new(column_of(frame, name))
        for grouping in self.groupings:
            values |= grouping.read_new(frame, groups)
        return values

    @property
    def factors_by_request(self) -> set[str]:
        return {factor.grouping for factor in self._factors if factor.grouping}

    @property
    def unit_of_rate(self) -> str:
        if self.family.takes_trials:
            return "trial"
        return f"unit of {self.roles['exposure'].name if 'exposure' in self.roles else 'exposure'}"

    def facts(self) -> list[str]:
        return super().facts() + [f"{role} {each.name}" for role, each in self.roles.items()]

    def remarks(self) -> list[str]:
        formulas = [f"{name} ~ {formula.right_side}" for name, formula in self._others]
        return formulas + ratings.remarks(self.response, self.categories) + super().remarks()

    @property
    def _others(self) -> list[tuple[str, Formula]]:
        """The further formulas, each with the name of its parameter."""
        return [(name, formula) for name, formula in self.formulas.items() if name != "eta"]

    @property
    def _kept_index(self) -> pd.Index:
        return self.source.index[self.kept] if self.dropped else self.source.index

    def _as_column(self, role: str, value: Any) -> str | float:
        """A name or a number as it is. A vector becomes a column, to stay with its rows."""
        if isinstance(value, str):
            return value
        if isinstance(value, Real):
            return float(value)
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

    def _parse(self, text: str, family: Family) -> None:
        names = tuple(self.source.columns.tolist())
        self.roles = {role: expression_of(value, names) for role, value in self.given.items()}
        in_roles = tuple(name for each in self.roles.values() for name in each.columns)
        formula = parse(text, names, in_roles)
        self.formulas = {"eta": formula} | {
            name: parse_further(name, each, formula, in_roles)
            for name, each in self.further.items()
        }
        self.outcome, trials = response.split(formula.response, family)
        sizes = [*self.roles.items(), *(("offset", each) for each in formula.offsets)]
        if trials:
            self.roles["trials"] = trials
            sizes.append(("trials", trials))
        self.sizes = Sizes(sizes, family)
        self.response = self.outcome.name
        self.predictors = list(dict.fromkeys(c for f in self._factors for c in f.columns))

    @property
    def _factors(self) -> list[Expression]:
        return [factor for formula in self.formulas.values() for factor in formula.factors]

    @property
    def _all_sizes(self) -> list[Size]:
        return self.sizes.all + self._further_offsets

    @property
    def _further_offsets(self) -> list[Size]:
        return [("offset", each) for _, formula in self._others for each in formula.offsets]

    @property
    def _expressions(self) -> list[Expression]:
        """All that is worked out from the table."""
        return [self.outcome, *self._factors, *(each for _, each in self._all_sizes)]

    def _read(self) -> dict[str, Any]:
        """The columns in use, in the rows that are complete and stand for something."""
        used = self._expressions
        outside_C = {name for each in used if not each.grouping for name in each.columns}
        kinds, read = {}, {}
        for name in dict.fromkeys(name for each in used for name in each.columns):
            as_levels = name not in outside_C
            kinds[name], read[name] = columns.read(self.column(name), as_levels)
        labels = {group_key(name): name for term in self.formula.groups for name in term.by}
        read |= {key: columns.labels_of(self.column(n)) for key, n in labels.items()}

        keep = self._complete(read, labels)
        values = self._keep(keep, kinds, read)
        if (empty := self._empty_rows(values)).any():
            keep[self.kept[empty]] = False
            values = self._keep(keep, kinds, read)
        self._check_columns(values)
        return values

    def _check_columns(self, values: Mapping[str, Any]) -> None:
        """Refuse text that is unlikely to be meant as groups, and comparisons that never hold."""
        used, index = self._expressions, self._kept_index
        grouped = {each.grouping for each in used}
        for name in {factor.name for factor in self._factors if factor.is_column} - grouped:
            if self.columns[name].kind == "levels":
                declared = isinstance(self.column(name).dtype, pd.CategoricalDtype)
                columns.check_levels(name, values[name], index, declared)
        for each in used:
            for name, value, for_equality in each.comparisons():
                self.columns[name].check_comparison(value, for_equality)

    def _empty_rows(self, values: Mapping[str, Any]) -> Array:
        """Rows with no trials, or a frequency of zero, which say nothing."""
        index = self._kept_index
        empty = self.sizes.are_zero("frequency", values, index)
        no_trials = self.sizes.are_zero("trials", values, index)
        if no_trials.any():  # a success out of no trials is a mistake, to be refused later
            no_trials &= np.asarray(self.outcome.evaluate(values, index, {})) == 0
        if (empty | no_trials).all():
            raise ValueError("No row is left: each has no trials, or a frequency of zero.")
        if no_trials.any():
            warn(
                f"Left out {counted(int(no_trials.sum()), 'row')} with no trials, which can say "
                f"nothing: {in_rows(index, no_trials).removeprefix('in ')}."
            )
        return empty | no_trials

    def _learn_from_repeated_rows(self, values: Mapping[str, Any], index: pd.Index) -> None:
        """Transforms such as center(x) must see each row as often as its frequency says."""
        if "frequency" not in self.roles or not any(each.learns for each in self._expressions):
            return
        frequency = self.sizes.frequency(values, index).astype(int)
        remedy = "With so large a frequency, make each transform a column of the data."
        limits.at_most(limits.MAX_REPEATED_ROWS, frequency.sum(), "rows", remedy)
        repeated = np.repeat(np.arange(len(index)), frequency)
        values, index = {name: each[repeated] for name, each in values.items()}, index[repeated]
        for matrix in [*self.matrices.values(), *(each.matrix for each in self.groupings)]:
            matrix.learn(values, index)
        self.sizes.learn([each for _, each in self._all_sizes], values, index)
        self.outcome.evaluate(values, index, self._outcome_state)
