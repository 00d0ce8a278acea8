"""The verb for a response that is one of some ordered categories."""

from typing import Any

import numpy as np
import pandas as pd

from bayeslab.blocks import working
from bayeslab.effects.categories import band_of_category, categories_of
from bayeslab.effects.predictions import tails
from bayeslab.specification.fitted import Fitted


class Categories(Fitted):
    @working("Predicting")
    def probabilities(
        self, new: Any = None, *, level: float = 0.95, groups: str = "own"
    ) -> pd.DataFrame:
        """For an ordinal model, each category's probability in each row, with a central interval.

        There is a line for each row and category: `["mean"].unstack()` puts them side by side.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("PID ~ selfLR", bl.load("anes96"), "ordinal").fit()
        >>> fit.probabilities({"selfLR": [1, 7]})["mean"].unstack().round(2)
        PID     0     1     2     3     4     5     6
        row
        0    0.80  0.13  0.03  0.01  0.01  0.01  0.01
        1    0.01  0.03  0.03  0.02  0.06  0.20  0.65
        """
        design, (values, names) = self.model.design, categories_of(self.model)
        rows, ends = design.rows(new, groups=groups), tails(level)
        likelihood = self.model.on(rows)
        table = [band_of_category(self, likelihood, y, ends) for y in values]
        categories = pd.CategoricalIndex(names, names, ordered=True)
        index = pd.MultiIndex.from_product(
            [rows.index.to_flat_index(), categories],
            names=[rows.index.name or "row", design.response],
        )
        columns = pd.Index(["mean", "lower", "upper"], name=design.whose(groups))
        return pd.DataFrame(np.hstack(table).reshape(-1, 3), index, columns)
