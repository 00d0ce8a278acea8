"""What `means` and `effect` share: which rows are averaged, and with which columns changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from bayeslab import limits
from bayeslab.arrays import Array
from bayeslab.effects import wording
from bayeslab.effects.answer import by_delta_method, from_draws, interval_in_words
from bayeslab.effects.averages import Average, Outcome, side_by_side
from bayeslab.effects.copies import Copies
from bayeslab.effects.variables import Variable, groups_of, sizes_of
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.new_groups import is_drawn
from bayeslab.shortcuts.answers import quickly
from bayeslab.specification.fitted import Estimated, Fitted

MAX_AVERAGES = 5_000
MOST_KEPT = 20_000_000  # numbers, in all the copies of the rows
BESIDE_X = 8  # about how many numbers a row has, apart from its columns of X
Compare = Callable[[Array], Array]  # (points, averages, categories) → (points, answers)


class Question:
    """`by` splits the rows by what they hold. `at` changes what they hold."""

    def __init__(self, fitted: Fitted, by: Any, at: Any, scale: str, groups: str) -> None:
        self.fitted, self.outcome = fitted, Outcome(fitted.model, scale, groups)
        design = self.design = self.outcome.design
        if not isinstance(at, Mapping | None):
            raise TypeError(f"at must be a dict, such as {{'x': 2}}, not {at!r}.")
        self.settable = [*design.predictors, *(groups_of(design) if groups == "own" else [])]
        self.at: dict[Variable, list[Any]] = {}
        for name, given in (at or {}).items():
            variable = Variable.of(design, name, [*self.settable, *sizes_of(design)], "at=")
            self.at[variable] = variable.read(given)
        self.listed = [each for each in self.at if is_list_like((at or {})[each.name])]
        names = [] if by is None else list(by) if is_list_like(by) else [by]
        allowed = [*design.predictors, *groups_of(design)]
        self.by = [Variable.of(design, name, allowed, "by=") for name in names]
        self.subsets = self._subsets()

    def _subsets(self) -> dict[tuple[Any, ...], Any]:
        """The positions of the rows that have each combination of the `by` columns."""
        subsets: dict[tuple[Any, ...], Any] = {(): np.arange(len(self.design.index))}
        for variable in self.by:
            if not (levels := variable.few):
                some = ", ".join(map(variable.shown, variable.quantiles()))
                raise ValueError(
                    f"{variable.name!r} has too many values to split the rows by. Set it instead, "
                    f"as in at={{{variable.name!r}: [{some}]}}, or draw it with plot_effect()."
                )
            self._count(len(subsets) * len(levels))
            has = {level: variable.rows_with(level) for level in levels}
            split = {(*k, v): rows[has[v][rows]] for k, rows in subsets.items() for v in levels}
            subsets = {key: rows for key, rows in split.items() if len(rows)}
        return subsets

    def _count(self, for_each_setting: int) -> int:
        count = for_each_setting * prod(map(len, self.at.values()))
        limits.at_most(MAX_AVERAGES, count, "averages", "Ask about fewer values or levels.")
        return count

    def at_each_setting(
        self, averages: Callable[[dict[str, Any]], Iterable[Average]], copies: int
    ) -> Copies[Average]:
        """`averages(setting)` gives those of so many copies of the rows."""
        count = self._count(copies * len(self.subsets))
        width = len(self.fitted.model.terms) + BESIDE_X
        keep = count / len(self.subsets) * len(self.design.index) * width <= MOST_KEPT
        return Copies(lambda: chain.from_iterable(map(averages, self._settings())), count, keep)

    def _settings(self) -> Iterator[dict[str, Any]]:
        """The changed columns, for each combination of the values in `at`."""
        for values in product(*self.at.values()):
            changes = (each.everywhere(value) for each, value in zip(self.at, values, strict=True))
            yield {key: column for change in changes for key, column in change.items()}

    def averages(
        self, rows: Likelihood, base: Likelihood | None = None, run: Any = 1.0
    ) -> list[Average]:
        """One for each subset. With a `base`, of the rise from there over the `run`."""
        frequency = self.design.observed.frequency
        if not self.by:
            return [Average(self.outcome, rows, frequency / run / frequency.sum(), base)]
        weights = frequency / run
        return [
            Average(
                self.outcome,
                rows[some],
                weights[some] / frequency[some].sum(),
                None if base is None else base[some],
            )
            for some in self.subsets.values()
        ]

    def index(self, name: str, labels: Sequence[Any]) -> pd.Index:
        """In the order of the averages: by `at`, then by these labels, then by subset."""
        categories = [(each,) for each in self.outcome.categories] or [()]
        settings = product(*([each.label(v) for v in self.at[each]] for each in self.listed))
        subsets = [tuple(map(Variable.label, self.by, key)) for key in self.subsets]
        tuples = [
            (*setting, label, *subset, *category)
            for setting, label, subset, category in product(settings, labels, subsets, categories)
        ]
        names = [*(each.name for each in self.listed), name]
        names += [f"own {each.name}" if each.name in names else each.name for each in self.by]
        names += [self.design.response] if self.outcome.categories else []
        index = pd.MultiIndex.from_tuples(tuples, names=names)
        if not name and len(names) > 1:
            index = index.droplevel(len(self.listed))
        return index.get_level_values(0) if index.nlevels == 1 else index

    def estimate(
        self,
        averages: Copies[Average],
        compare: Compare,
        level: float,
        bounds: tuple[Any, Any] = (-np.inf, np.inf),
        thin: int = 1,
    ) -> tuple[dict[str, Array], Array | None]:
        """The columns of the answer, and a posterior's draws."""
        fitted, first = self.fitted, next(iter(averages))
        limits.probability(level)
        if isinstance(fitted, Estimated) and not is_drawn(first.rows):
            with np.errstate(all="ignore"):
                near = averages.each(lambda average: average.near(fitted.point))

            def quantities(points: Array) -> Array:
                return compare(side_by_side(near, points))

            return by_delta_method(fitted, quantities, level, *bounds), None

        def answers(points: Array) -> Array:
            return compare(side_by_side(averages, points))

        points, rows = fitted.centred_points[::thin], first.rows
        is_curved = self.outcome.follows_link(rows) and not self.outcome.is_linear(rows)
        has_shortcut = is_curved and first.base is None
        draws = (
            quickly(answers, points, len(self.design.index)) if has_shortcut else answers(points)
        )
        table = from_draws(draws, level)
        if not isinstance(fitted, Estimated):
            return table, draws
        # No derivative follows a group effect that is drawn at random.
        middle = compare(self.at_best_point(averages))
        return table | {"mean": middle[0], "se": draws.std(axis=0)}, None

    def at_best_point(self, averages: Copies[Average]) -> Array:
        return side_by_side(averages.each(lambda each: each.settled), self.fitted.point[None])

    def lines(self, changed: Variable | None) -> list[str]:
        """What the answer is averaged over."""
        outcome, splits = self.outcome, " and ".join(each.name for each in self.by)
        over = f"Averaged over {wording.rows(outcome)}"
        over += f", apart for those of each {splits}" if splits else ""
        held = [
            f"{each.name} set to {'each value' if each in self.listed else each.shown(values[0])}"
            for each, values in self.at.items()
        ]
        names = {each.name for each in [*self.at, *filter(None, [changed])]}
        if set(self.design.predictors) - names - {each.name for each in self.by}:
            held.append(f"{'other ' if names else ''}predictors as observed")
        held += [f"each row's {size}" for size in wording.sizes(outcome, names)]
        lines = [f"{over}, with {_and(held)}." if held else f"{over}."]
        is_set = any(each.is_group for each in [*self.at, *filter(None, [changed])])
        if (groups := wording.groups(outcome)) and not is_set:
            lines.append(f"Predictions are {groups}.")
        return lines

    def notes(self, changed: Variable | None, values: Sequence[Any], level: float) -> list[str]:
        settings = [*self.at.items(), *([(changed, values)] if changed else [])]
        notes = [note for each, some in settings for note in self._outside(each, some)]
        moved = {changed.name} if changed else set()
        if wording.sizes(self.outcome, set()) != wording.sizes(self.outcome, moved):
            (name,) = moved
            role = sizes_of(self.design)[name]
            notes.append(f"{name} is changed both as a predictor and in the {role}.")
        if not self.fitted.is_prior and (dependence := self.fitted.model.evidence.dependence):
            notes.append(f"{dependence}, but for the priors.")
        return [*notes, *wording.notes(self.outcome), interval_in_words(self.fitted, level)]

    def _outside(self, variable: Variable, values: Sequence[Any]) -> list[str]:
        """Beyond the whole data, or else beyond the rows of the first subset where that is so."""
        if (notes := variable.outside(values)) or variable.levels or not self.by:
            return notes
        for key, rows in self.subsets.items():
            which = ", ".join(f"{v.name} = {v.shown(k)}" for v, k in zip(self.by, key, strict=True))
            if notes := variable.outside(values, rows, f"the rows with {which}"):
                return notes
        return []


def _and(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
