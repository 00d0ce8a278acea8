"""What a criterion scores, and cross-validation leaves out: single rows, or whole groups."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.blocks import blocks, progress
from bayeslab.criteria.criterion import Criterion
from bayeslab.criteria.integrated import Integrated
from bayeslab.design.base import Design
from bayeslab.design.columns import labels_of
from bayeslab.design.table import column_of, in_rows
from bayeslab.limits import RunSize
from bayeslab.messages import collected, counted, listing, look_up
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.regression import Regression
from bayeslab.specification.fitted import Sampled
from bayeslab.specification.specification import Evidence, Specification

NUMBERS_AT_ONCE = 64_000


class Units:
    """Without `by`, a row that stands for several is so many units, each with the same score."""

    def __init__(self, posterior: Sampled, by: str | None = None) -> None:
        self.model, self.by, self.draws = posterior.model, by, posterior.run.draws
        self.likelihood, design = posterior.model.likelihood, posterior.model.design
        frequency = self.likelihood.observed.frequency
        if by is None:
            self.of_row, self.index = np.arange(len(frequency)), design.index
            self.frequency, self._copies = frequency, np.ones(len(frequency))
        else:
            self.of_row, self.index = _groups(design, by)
            self.frequency, self._copies = np.ones(len(self.index)), frequency
        self._order = np.argsort(self.of_row, kind="stable")
        self._starts = np.searchsorted(self.of_row[self._order], np.arange(len(self.index) + 1))

        rows = self.likelihood
        terms = rows.predictors["eta"].groups if isinstance(rows, Regression) else []
        self._own = [self._has_level_to_itself(term.level) for term in terms]
        with_own = np.any([np.zeros(len(frequency), dtype=bool), *self._own], axis=0)
        self._integrated = np.bincount(self.of_row, with_own, len(self.index)) > 0

    def __len__(self) -> int:
        return len(self.index)

    @cached_property
    def points(self) -> Array:
        return in_order(self.draws)

    def log_densities(
        self, points: Array, label: str, which: Array | None = None, seen: bool = True
    ) -> Iterator[tuple[Array, Array]]:
        """A few units, and their log densities (points, units), until all of `which` have come.

        `seen` says that the points were drawn given these units.
        """
        which = np.arange(len(self)) if which is None else which
        alone = self._integrated[which] | (self.by is not None)
        rows = which[~alone]
        rows = rows[np.argsort(self.likelihood.observed.y[rows], kind="stable")]  # like with like
        pieces = [rows[some] for some in blocks(len(rows), len(points), NUMBERS_AT_ONCE)]
        for units in progress([*pieces, *which[alone, None]], label):
            if self._integrated[units[0]] or self.by is not None:
                yield units, self._density_of(units[0])(points, seen)[:, None]
            else:
                yield units, self.likelihood[units].pointwise(points)

    def draw_without(self, copies: Array, rng: np.random.Generator) -> Array:
        """Points from the posterior that lacks so many copies of each unit."""
        model, frequency = self.model, self.likelihood.observed.frequency
        left = frequency - copies[self.of_row] * self._copies
        kept = np.flatnonzero(left)
        evidence = Evidence(model.structure, model.design.take(kept), self._taking(kept, left))
        rest = Specification(model.formula, evidence, model.chosen)
        with collected():  # its warnings would repeat those of the whole posterior
            run = (rest.draw if kept.size else rest.draw_prior)(rng, RunSize(*self.draws.shape[:2]))
        return in_order(run.draws)

    def criterion(self, name: str, fit: Array, score: Array, notes: list[str]) -> Criterion:
        """From each unit's log density with it in the posterior, and as it would be without."""
        if self._integrated.any():
            notes = [f"Group effects that belong to one {self.noun} are integrated out.", *notes]
        used = self.frequency > 0
        pointwise = pd.Series(-2 * np.where(used, score, 0) * self.frequency, self.index, name=name)
        penalty = float(np.where(used, fit - score, 0) @ self.frequency)
        return Criterion(name, pointwise, self.frequency, penalty, notes=tuple(notes))

    @property
    def noun(self) -> str:
        return "row" if self.by is None else "group"

    def counted(self, count: int) -> str:
        return counted(count, self.noun)

    def words(self, which: Array) -> str:
        """For the units that a mask picks: "in rows 2 and 5", or "for rat 3"."""
        if self.by is None:
            return in_rows(self.index, which)
        return f"for {self.by} {listing(self.index[which].tolist(), most=3)}"

    def _density_of(self, unit: int) -> Callable[[Array, bool], Array]:
        rows = self._order[self._starts[unit] : self._starts[unit + 1]]
        part = self._taking(rows, self._copies)
        if not self._integrated[unit]:
            return lambda points, _: part(points)
        assert isinstance(part, Regression)
        return Integrated(part, [own[rows] for own in self._own], self.points)

    def _taking(self, rows: Array, frequency: Array) -> Likelihood:
        part = self.likelihood[rows]
        return replace(part, observed=replace(part.observed, frequency=frequency[rows]))

    def _has_level_to_itself(self, level: Array) -> Array:
        """For each row: whether its unit holds every row of its level."""
        cell = np.unique(level * len(self) + self.of_row, return_inverse=True)[1]
        in_level = np.bincount(level, self.likelihood.observed.frequency)[level]
        return np.bincount(cell, self._copies)[cell] == in_level


def in_order(draws: Array) -> Array:
    """The points, one chain after another, and stored a parameter at a time."""
    return np.ascontiguousarray(draws.T).reshape(draws.shape[2], -1).T


def _groups(design: Design, by: str) -> tuple[Array, pd.Index]:
    """Each row's group and the groups' labels, by a column or by several joined with colons."""
    if not isinstance(by, str):
        raise TypeError(
            f"by must be the name of a column, such as 'plot', not {type(by).__name__}."
        )
    names = (
        [by] if by in design.source else [name.strip() for name in by.replace("/", ":").split(":")]
    )
    columns = []
    for name in names:
        look_up(dict.fromkeys(design.source.columns), name, "column")
        columns.append(labels_of(column_of(design.source, name))[design.kept])
        if (missing := pd.isna(columns[-1])).any():
            raise ValueError(f"There is no {name!r} {in_rows(design.index, missing)}: fill it in.")
    of_row, labels = pd.MultiIndex.from_arrays(columns).factorize(sort=True)
    if len(labels) < 2:
        raise ValueError(f"All rows have the same {by!r}, so leaving it out would leave nothing.")
    plain = labels.tolist() if len(names) > 1 else [label for (label,) in labels]
    return of_row, pd.Index(plain, name=by, tupleize_cols=False)
