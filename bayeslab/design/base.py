"""What any model knows of its table: the rows in use, and how to read new ones in the same way."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bayeslab.arrays import Array, read_only
from bayeslab.design import columns
from bayeslab.design.groups import Grouping
from bayeslab.design.rows import Rows
from bayeslab.design.table import as_frame, column_of, in_rows
from bayeslab.distributions.observations import Observations
from bayeslab.messages import counted, listing, look_up, warn

SCALES = dict.fromkeys(["response", "rate", "link"])
GROUPS = dict.fromkeys(["own", "new", "typical", "average"])


class Design(ABC):
    source: pd.DataFrame  # the model's own copy of the whole table
    kept: Array  # the positions in it of the rows in use
    dropped: int  # how many rows were left out as incomplete or empty
    columns: dict[str, columns.Column]  # how each column in use was read
    own: Rows  # the model's own rows, as opposed to new ones
    response: str
    predictors: list[str]  # the columns that the expected response depends on, offsets apart
    groupings: Sequence[Grouping] = ()  # one for each group term
    success: str | None = None  # the word that counts as 1, in a response of two words

    def __init__(self, data: Any) -> None:
        self.source = as_frame(data).copy()
        self._fetched: dict[str, pd.Series] = {}
        if self.source.empty:
            raise ValueError("The data have no rows, or no columns.")

    @abstractmethod
    def rows_of(
        self,
        values: Mapping[str, Any],
        index: pd.Index,
        scale: str = "response",
        groups: str = "own",
    ) -> Rows:
        """Rows from columns that have been read, such as a changed copy of `values`."""

    @abstractmethod
    def read_new(self, frame: pd.DataFrame, scale: str, groups: str) -> dict[str, Any]:
        """The columns that `rows_of` needs, read from a table of new rows."""

    def rows(
        self, new: Any = None, scale: str = "response", groups: str = "own", observe: bool = False
    ) -> Rows:
        """New rows, or the model's own. On the rate scale, trials and exposure are 1.

        With `observe`, they have what it takes to draw a new observation, not just a mean.
        """
        look_up(SCALES, scale, "scale")
        look_up(GROUPS, groups, "choice of groups")
        scale = "observation" if observe else scale
        if new is None:
            as_they_are = scale in ("response", "observation") and groups == "own"
            return self.own if as_they_are else self.rows_of(self.values, self.index, scale, groups)
        if isinstance(new, pd.Series) and new.name in self.predictors:
            new = new.to_frame()
        frame = as_frame(new)
        if len(frame) == 0:
            raise ValueError("The new data have no rows.")
        return self.rows_of(self.read_new(frame, scale, groups), frame.index, scale, groups)

    def take(self, positions: Array) -> Self:
        """Some of the rows, coded as the whole table was."""
        part = copy(self)
        part.own, part.kept = self.own[positions], self.kept[positions]
        return part

    def marked(self, mask: Any) -> Array:
        """True or False for each row in use. A Series is matched by its labels, as in pandas."""
        if isinstance(mask, pd.Series) and not mask.index.equals(self.index):
            if mask.index.equals(self.source.index):
                mask = mask.iloc[self.kept]
            elif mask.index.is_unique and self.index.isin(mask.index).all():
                mask = mask.loc[self.index]
            else:
                raise ValueError(
                    "The index of this Series cannot be matched with the model's rows. Make it "
                    "from the model's own, as in model.data['x'] > 0."
                )
        if len(mask) != len(self.kept):
            raise ValueError(
                f"Give True or False for each of the model's {len(self.kept):,} rows, not for "
                f"{len(mask):,}, as model.data['x'] > 0 does."
            )
        return pd.array(mask, dtype="boolean").to_numpy(bool, na_value=False)

    @property
    def index(self) -> pd.Index:
        return self.own.index

    @property
    def values(self) -> Mapping[str, Any]:
        return self.own.values

    @property
    def observed(self) -> Observations:
        return self.own.observed

    @property
    def y(self) -> Array:
        return self.observed.y

    @property
    def trials(self) -> Array:
        return self.observed.trials

    @property
    def offset(self) -> Array:
        return self.own.offset

    @property
    def factors_by_request(self) -> set[str]:
        """The columns that the model treats as groups, whatever they hold, as with C(g)."""
        return set()

    @property
    def unit_of_rate(self) -> str:
        """What the rate scale is per."""
        return "trial"

    def whose(self, groups: str, all_unseen: bool = False) -> str | None:
        """Words for which kind of mean a prediction is. None for a model without groups."""
        if not self.groupings:
            return None
        names = " and ".join(dict.fromkeys(grouping.name for grouping in self.groupings))
        return {
            "own": f"for each row's own {names}",
            "new": f"for a new {names}" if all_unseen else f"for a new {names}, if unseen",
            "typical": f"for a typical {names}",
            "average": f"averaged over every {names}",
        }[groups]

    def facts(self) -> list[str]:
        """A few words each, for the first line of a display."""
        rows = counted(len(self.y), "row")
        return [f"{rows} ({self.dropped:,} incomplete dropped)" if self.dropped else rows]

    def remarks(self) -> list[str]:
        """Sentences on how the table was read, where that is not obvious."""
        lines = [f"A success is {self.response} = {self.success}."] if self.success else []
        for name, column in self.columns.items():
            if column.kind == "dates":
                lines.append(f"{name} is in days since 1970.")
            elif column.kind == "durations":
                lines.append(f"{name} is in days.")
            elif (
                column.kind == "numbers"
                and name in self.predictors
                and infer_dtype(self.column(name)) == "string"
            ):
                lines.append(f"{name} is text, read as numbers; for groups, write C({name}).")
        return lines

    def column(self, name: str) -> pd.Series:
        """Of the whole table. pandas is slow to fetch one, so each is kept."""
        if name not in self._fetched:
            self._fetched[name] = column_of(self.source, name)
        return self._fetched[name]

    def _complete(self, read: Mapping[str, Any], names: Mapping[str, str]) -> Array:
        """Which rows have all these values, with a warning if some do not."""
        missing = {key: pd.isna(values) for key, values in read.items()}
        incomplete = np.any([np.zeros(len(self.source), bool), *missing.values()], axis=0)
        if incomplete.any():
            gaps = listing(dict.fromkeys(names.get(k, k) for k in missing if missing[k].any()))
            if incomplete.all():
                raise ValueError(f"No row is complete: each lacks a value in {gaps}.")
            warn(
                f"Dropped {incomplete.sum():,} of {len(incomplete):,} rows, for missing values of "
                f"{gaps} {in_rows(self.source.index, incomplete)}."
            )
        return ~incomplete

    def _keep(
        self, keep: Array, kinds: Mapping[str, str], read: Mapping[str, Any]
    ) -> dict[str, Any]:
        """The values in these rows. Notes each column's kind, and the levels that are left."""
        self.kept, self.dropped = np.flatnonzero(keep), int(np.sum(~keep))
        self.columns, kept = {}, {}
        for key, values in read.items():
            if self.dropped:
                values = values[keep]
            if isinstance(values, pd.Categorical):
                levels = columns.used_levels(values)
                all_used = len(levels) == len(values.categories)
                kept[key] = values if all_used else columns.with_levels(values, levels)
            else:
                levels = []
                kept[key] = read_only(values)
            if key in kinds:
                self.columns[key] = columns.Column.of(self.column(key), kinds[key], levels)
        return kept
