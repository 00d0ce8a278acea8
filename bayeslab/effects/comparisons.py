"""`means` and `effect`: predict on changed copies of the rows, average, and compare."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.design.design import FormulaDesign
from bayeslab.effects import slopes, wording
from bayeslab.effects.answer import Answer, Words
from bayeslab.effects.averages import Average
from bayeslab.effects.copies import Copies
from bayeslab.effects.question import Question
from bayeslab.effects.variables import Variable
from bayeslab.messages import look_up

NO_EFFECT = {"difference": 0, "ratio": 1}


def means(question: Question, name: str | None, values: Any, level: float) -> Answer:
    outcome, variable = question.outcome, None
    quantity = wording.quantity(outcome)
    title, labels = quantity[0].upper() + quantity[1:], ["all"]
    if name is not None:
        variable = Variable.of(question.design, name, question.settable, "means()")
        _refuse_both(question, variable)
        values = variable.few or variable.quantiles() if values is None else variable.read(values)
        labels = list(map(variable.label, values))
        title += f", were every row at each {name}"
    elif values is not None:
        raise ValueError("Name the column that the values are of, as in means('x', [1, 2]).")

    def of_setting(setting: dict[str, Any]) -> Iterator[Average]:
        changes: Iterable[dict[str, Any]] = map(variable.everywhere, values) if variable else [{}]
        for change in changes:
            yield from question.averages(outcome.rows(setting | change))

    averages = question.at_each_setting(of_setting, len(labels))
    bounds = [outcome.bounds(each.rows, each.weights, question.fitted.point) for each in averages]
    low, high = np.repeat(bounds, len(outcome.categories) or 1, axis=0).T
    table, draws = question.estimate(averages, _flat, level, (low, high))
    words = Words(title, question.lines(variable), question.notes(variable, values, level))
    return Answer(table, question.index(name or "", labels)).saying(
        words, question.fitted.point, draws
    )


@dataclass
class Comparison:
    """Values of a column against the first; or each row's own value plus a step; or a slope."""

    variable: Variable
    kind: str
    values: list[Any] = field(default_factory=list)
    step: float | None = None

    @classmethod
    def of(cls, question: Question, name: str, values: Any, step: Any, kind: str) -> "Comparison":
        look_up(NO_EFFECT, kind, "kind")
        variable = Variable.of(question.design, name, question.design.predictors, "effect()")
        if step is not None:
            if values is not None or variable.column.kind == "levels":
                raise ValueError("step= is for a column of numbers, in place of values=.")
            step = step / pd.Timedelta(days=1) if isinstance(step, pd.Timedelta) else step
            if not (isinstance(step, Real) and np.isfinite(float(step)) and step != 0):
                raise ValueError(f"step must be one number other than zero, not {step!r}.")
            return cls(variable, kind, step=float(step))
        values = variable.baseline_first if values is None else variable.read(values)
        if values is None:
            return cls(variable, kind, step=1.0 if kind == "ratio" else None)
        if len(values) < 2:
            raise ValueError(
                f"Give two values of {name!r} to compare, as in values=(0, 100). For the slope at "
                f"one value, give at={{{name!r}: ...}}."
            )
        _refuse_both(question, variable)
        return cls(variable, kind, values)

    @property
    def is_slope(self) -> bool:
        return not self.values and self.step is None

    @property
    def labels(self) -> list[str]:
        name, shown = self.variable.name, self.variable.shown
        if self.values:
            return [f"{name}: {shown(each)} vs {shown(self.values[0])}" for each in self.values[1:]]
        return [f"{name}: slope" if self.is_slope else f"{name}: {self.step:+g}"]

    @property
    def copies(self) -> int:
        """Of the rows: one for a slope; or the baseline and each thing compared with it."""
        return 1 if self.is_slope else 1 + len(self.labels)

    def averages(self, question: Question, setting: dict[str, Any]) -> Iterator[Average]:
        outcome, variable = question.outcome, self.variable
        if self.is_slope:
            above, below, run = slopes.nudged(outcome, variable, setting, question.fitted.point)
            yield from question.averages(above, below, run)
            return
        changes: Iterable[dict[str, Any]] = map(variable.everywhere, self.values)
        if self.step is not None:
            changes = [{}, {variable.key: setting.get(variable.key, variable.data) + self.step}]
        for change in changes:
            yield from question.averages(outcome.rows(setting | change))

    def sentence(self, units: str) -> str:
        name, unit = self.variable.name, self.variable.unit
        if self.is_slope:
            return f"The slope: the change per {unit} of {name}, {units}."
        if self.step is None:
            first, *others = map(self.variable.shown, self.values)
            other = f"{name} = {others[0]}" if len(others) == 1 else f"each other {name}"
            after, before = f"Every row at {other}", f"every row at {name} = {first}"
        else:
            way = f"{'raised' if self.step > 0 else 'lowered'} by {abs(self.step):g}"
            days = "" if unit != "day" else " day" if abs(self.step) == 1 else " days"
            after, before = f"Every row with {name} {way}{days}", "every row without that change"
        if self.kind == "ratio":
            return f"{after}, divided by {before}: a ratio of averages, where 1 is no effect."
        return f"{after}, minus {before}, {units}."

    def notes(self, question: Question) -> list[str]:
        if self.is_slope:
            return slopes.notes(self.variable)
        if self.step is None:
            return []
        variable = self.variable
        for each, values in question.at.items():
            if each.name == variable.name:
                return variable.outside(np.add(values, self.step))
        moved = variable.data + self.step
        beyond = (moved < variable.data.min()) | (moved > variable.data.max())
        share = question.design.observed.average(beyond)
        note = f"The step takes {max(share, 0.01):.0%} of the rows outside the range of the data."
        return [note] if share else []


def effect(question: Question, comparison: Comparison, level: float, thin: int = 1) -> Answer:
    outcome, variable, labels = question.outcome, comparison.variable, comparison.labels
    is_own = not isinstance(question.design, FormulaDesign)
    if is_own and comparison.is_slope and all(each.name != variable.name for each in question.at):
        slopes.refuse_hidden_jump(outcome, variable, question.fitted.point)
    averages = question.at_each_setting(partial(comparison.averages, question), comparison.copies)
    is_ratio, notes = comparison.kind == "ratio", comparison.notes(question)
    if is_ratio:
        _refuse_ratio(question, averages)
    crosses_zero = []

    @np.errstate(all="ignore")
    def compare(values: Array) -> Array:
        if comparison.is_slope:
            return _flat(values)
        answers = len(question.subsets) * values.shape[2]  # for each copy, in each setting
        values = values.reshape(len(values), -1, comparison.copies, answers)
        after, before = values[:, :, 1:], values[:, :, :1]
        crosses_zero.append(is_ratio and (values < 0).any())
        return _flat(after / before if is_ratio else after - before)

    none = NO_EFFECT[comparison.kind]
    bounds = (0 if is_ratio else -np.inf, np.inf)
    table, draws = question.estimate(averages, compare, level, bounds, thin)
    if all((table[column] == none).all() for column in ("mean", "lower", "upper")):
        remedy = "Let it move the mean" if is_own else "Make it a term of the main formula"
        raise ValueError(
            f"In this model the prediction cannot depend on {variable.name!r} in these rows, "
            f"so an effect of zero would be an assumption and not a finding. {remedy}, or "
            "compare other values."
        )
    if draws is not None:
        table[f"P(> {none})"] = np.mean(draws > none, axis=0)
    if any(crosses_zero):
        notes.append("An average may be below zero, so the ratio is unsteady: use a difference.")
    words = Words(
        f"Effect of {variable.name} on {wording.quantity(outcome)}",
        [comparison.sentence(wording.units(outcome)), *question.lines(variable)],
        [*notes, *question.notes(variable, comparison.values, level)],
    )
    return Answer(table, question.index("effect", labels)).saying(
        words, question.fitted.point, draws
    )


def _flat(values: Array) -> Array:
    return values.reshape(len(values), -1)


def _refuse_both(question: Question, variable: Variable) -> None:
    if any(each.name == variable.name for each in question.at):
        raise ValueError(f"{variable.name!r} is being varied, so at= cannot set it: use values=.")


def _refuse_ratio(question: Question, averages: Copies[Average]) -> None:
    outcome = question.outcome
    if outcome.scale == "link":
        raise ValueError("On the link's scale a ratio means nothing. For exp(β), use ratios().")
    if outcome.logged and outcome.scale != "original":
        raise ValueError(f"A ratio of logs means nothing. {' '.join(wording.notes(outcome))}")
    if question.fitted.is_prior:
        return
    if (question.at_best_point(averages) < 0).any():
        raise ValueError(
            f"A ratio needs averages above zero, but {wording.quantity(outcome)} is below it. "
            "Leave out kind= for a difference."
        )
