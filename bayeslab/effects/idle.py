"""Columns that only a further formula uses, as sigma's may, and that leave the mean as it is."""

from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.design.base import Design
from bayeslab.design.design import FormulaDesign
from bayeslab.design.table import as_frame


def with_idle_columns(design: Design, new: Any, scale: str) -> Any:
    """New rows, with a value from the data in each such column that they lack."""
    if new is None or not (isinstance(design, FormulaDesign) and design.further):
        return new
    if isinstance(new, pd.Series) and new.name in design.predictors:
        new = new.to_frame()
    frame = as_frame(new)
    idle = {name for name in design.further if scale == "link" or not _moves_mean(design, name)}
    needed = {name for _, each in design.sizes.all for name in each.columns}
    needed |= {name for g in design.groupings for f in g.matrix.factors for name in f.columns}
    needed |= {name for term in design.formula.groups for name in term.by}
    spare: set[str] = set()
    for parameter, formula in design.formulas.items():
        used = (name for each in [*formula.factors, *formula.offsets] for name in each.columns)
        (spare if parameter in idle else needed).update(used)
    lacking = spare - needed - set(frame.columns)
    return frame.assign(**{name: design.source[name].iloc[design.kept[0]] for name in lacking})


def _moves_mean(design: FormulaDesign, name: str) -> bool:
    """A lognormal's sigma does, and so does the chance of a zero; a normal's sigma does not."""
    family = design.family
    if family.mean_is_inverse_link:
        return False

    def mean(free: float) -> Array:
        further = {
            each.name: each.transform.constrain(np.full((1, 1), free * (each.name == name)))
            for each in family.parameters
        }
        return family.distribution(design.observed[:1], np.zeros((1, 1)), **further).expectation

    return not np.allclose(mean(0), mean(1))
