"""A group term's levels and columns, for the model's rows and for new ones."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from operator import is_
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.design import columns
from bayeslab.design.formula import GroupTerm
from bayeslab.design.matrix import Matrix
from bayeslab.design.rows import Membership
from bayeslab.design.table import column_of, in_rows

OTHER_CHOICES = (
    "Give groups='new' to draw its effects afresh, groups='typical' to set them to zero, or "
    "groups='average' to average over the population."
)


def group_key(column: str) -> str:
    """Where `values` keeps a column read as labels. The same column may be a predictor too."""
    return f"(…|{column})"


class Grouping:
    """One group term, as learnt from the model's table."""

    def __init__(self, term: GroupTerm, values: Mapping[str, Any], truths: Collection[str]) -> None:
        self.term, self.name = term, term.name
        self.matrix = Matrix(term.terms, truths)
        self._own = self._labels(values)
        self._first, self._level = _distinct([labels.codes for labels in self._own])

    @cached_property
    def levels(self) -> pd.Index:
        """A label for each level: one value, or for `a:b` a pair."""
        parts = [np.asarray(labels[self._first]).tolist() for labels in self._own]
        if len(parts) == 1:
            return pd.Index(parts[0], name=self.name)
        return pd.MultiIndex.from_arrays(parts, names=self.term.by)

    @cached_property
    def level_names(self) -> list[str]:
        """The same as text."""
        return _spelt([labels[self._first] for labels in self._own])

    @property
    def n_levels(self) -> int:
        return len(self._first)

    def __call__(self, values: Mapping[str, Any], index: pd.Index, groups: str) -> Membership:
        Z = self.matrix(values, index)
        if groups in ("typical", "average"):  # no row has a level of its own
            return Membership(np.full(len(index), self.n_levels), Z)
        labels = self._labels(values)
        if all(map(is_, labels, self._own)):
            return Membership(self._level, Z)
        first, which = _distinct([each.codes for each in labels])
        found = [each[first] for each in labels]
        level = np.array([self._places.get(key, -1) for key in _keys(found)], dtype=np.int64)
        if (unseen := level < 0).any():
            names = np.array(_spelt(found), dtype=object)[unseen]
            if groups == "own":
                raise ValueError(f"The model knows no {self.name} {names[0]!r}. {OTHER_CHOICES}")
            # Numbered by name, a new level is the same one in every call.
            level[unseen] = self.n_levels + (pd.util.hash_array(names) >> 2).astype(np.int64)
        return Membership(level[which], Z)

    def _labels(self, values: Mapping[str, Any]) -> list[pd.Categorical]:
        return [values[group_key(column)] for column in self.term.by]

    @cached_property
    def _places(self) -> dict[tuple[str, ...], int]:
        return {key: i for i, key in enumerate(_keys([each[self._first] for each in self._own]))}

    def read_new(self, frame: pd.DataFrame, groups: str) -> dict[str, Any]:
        values = {}
        for column in () if groups in ("typical", "average") else self.term.by:
            if column not in frame.columns:
                raise ValueError(
                    f"The new rows lack the group {column!r}. Add that column, or give "
                    "groups='typical' or groups='average'."
                )
            values[group_key(column)] = labels = columns.labels_of(column_of(frame, column))
            if (missing := pd.isna(labels)).any():
                raise ValueError(
                    f"The new rows have no {column!r} {in_rows(frame.index, missing)}."
                )
        return values


def _distinct(codes: Sequence[Array]) -> tuple[Array, Array]:
    """The first row of each combination of codes, in sorted order, and each row's combination."""
    which = np.zeros(len(codes[0]), dtype=np.int64)
    for each in codes:
        pairs = which * (int(each.max(initial=0)) + 1) + each
        _, first, which = np.unique(pairs, return_index=True, return_inverse=True)
    return first, which


def _keys(labels: Sequence[pd.Categorical]) -> list[tuple[str, ...]]:
    return list(zip(*(map(str, each.tolist()) for each in labels), strict=True))


def _spelt(labels: Sequence[pd.Categorical]) -> list[str]:
    return [":".join(key) for key in _keys(labels)]
