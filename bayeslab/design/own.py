"""The columns that a function of the student's own asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array, read_only
from bayeslab.design import columns, outcomes
from bayeslab.design.base import Design
from bayeslab.design.rows import Rows
from bayeslab.design.table import column_of, in_rows, no_column
from bayeslab.distributions.observations import Observations


class OwnDesign(Design):
    """With no response, y is NaN."""

    def __init__(self, data: Any, arguments: Sequence[str], response: str | None) -> None:
        super().__init__(data)
        if response is not None and response not in self.source.columns:
            raise no_column(str(response), self.source.columns)
        self.arguments, self.response = list(arguments), response or "the data"
        self.predictors = [name for name in arguments if name != response]
        kinds, read = {}, {}
        for name in dict.fromkeys([*filter(None, [response]), *arguments]):
            kinds[name], read[name] = columns.read(self.column(name))
        values = self._keep(self._complete(read, {}), kinds, read)
        index = self.source.index[self.kept]
        for name in arguments:
            if kinds[name] == "levels":
                columns.check_levels(name, values[name], index, declared=True)
        self.own = self.rows_of(values, index)
        if response is not None:
            y = self._as_numbers(values[response])
            self.own = replace(self.own, observed=replace(self.observed, y=read_only(y)))

    def rows_of(
        self,
        values: Mapping[str, Any],
        index: pd.Index,
        scale: str = "response",
        groups: str = "own",
    ) -> Rows:
        return Rows(index, values, Observations.of(np.full(len(index), np.nan)))

    def read_new(self, frame: pd.DataFrame, scale: str, groups: str) -> dict[str, Any]:
        for name in self.predictors:
            if name not in frame.columns:
                raise ValueError(f"The new rows lack the predictor {name!r}. Add that column.")
        names = [name for name in self.arguments if name in frame.columns]
        return {name: self.columns[name].read_new(column_of(frame, name)) for name in names}

    def for_function(self, rows: Rows) -> dict[str, Array]:
        """Plain arrays: of floats, of True and False, or of text."""
        arrays = {}
        for name in [name for name in self.arguments if name in rows.values]:
            array = np.asarray(rows.values[name])
            is_truth = self.columns[name].truths and np.isin(array, [0, 1]).all()
            arrays[name] = read_only(array.astype(bool) if is_truth else array)
        return arrays

    def _as_numbers(self, values: Any) -> Array:
        if not isinstance(values, pd.Categorical):
            return values
        if (spelt := columns.as_numbers(values)) is not None:
            return spelt
        words = [str(level).casefold() for level in values.categories]
        if len(words) == 2:
            success = words.index(outcomes.success_among(words))
            self.success = str(values.categories[success])
            return (values.codes == success).astype(float)
        if self.response in self.arguments:  # the function reads the words itself
            return values.codes.astype(float)
        text = np.isnan(pd.to_numeric(words, errors="coerce"))[values.codes]
        raise ValueError(
            f"The response {self.response!r} must be numbers, but has "
            f"{in_rows(self.index, text, values)}. Correct them."
        )
