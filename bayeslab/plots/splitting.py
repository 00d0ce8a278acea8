"""Any column of a model's table, and its rows split into groups by it."""

from collections.abc import Sequence
from textwrap import wrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bayeslab.arrays import Array
from bayeslab.checks import tallies
from bayeslab.design.base import Design
from bayeslab.design.columns import levels_of
from bayeslab.design.design import FormulaDesign
from bayeslab.design.table import column_of, no_column
from bayeslab.display import number
from bayeslab.plots import style

MOST_VALUES = 6  # a column of numbers with more is cut into ranges
QUARTERS = 4
LONGEST_LINE = 14  # letters
LETTERS_TO_THE_INCH, UPRIGHT_TO_THE_INCH = 11, 6  # of the labels along an axis


def column(design: Design, name: str) -> pd.Series:
    if name not in design.source:
        raise no_column(name, design.source.columns)
    return column_of(design.source, name).iloc[design.kept]


def categories(design: Design) -> list[str]:
    """The names of the response's categories, in order; none unless it is a rating."""
    return list(design.categories or ()) if isinstance(design, FormulaDesign) else []


def is_measured(values: pd.Series) -> bool:
    return values.dtype.kind in "fiuM"


def groups(design: Design, name: str) -> dict[str, Array]:
    """The positions of the rows with each level. A row with none is left out."""
    values = column(design, name)
    is_label = name in design.factors_by_request or any(
        name in each.term.by for each in design.groupings
    )
    if is_label or not is_measured(values) or values.nunique() <= MOST_VALUES:
        levels = levels_of(values).remove_unused_categories()
        found = pd.RangeIndex(len(levels)).groupby(levels.codes)
        return {str(level): found[i].to_numpy() for i, level in enumerate(levels.categories)}
    known = np.flatnonzero(values.notna())
    part = equal_parts(
        values.iloc[known].rank().to_numpy(), design.observed.frequency[known], QUARTERS
    )
    rows = [known[part == i] for i in range(part.max() + 1)]
    return {_range(values.iloc[each]): each for each in rows}


def equal_parts(x: Array, frequency: Array, count: int) -> Array:
    """Numbers the rows' parts, from low x to high. Equal values stay together.

    >>> equal_parts(np.array([4, 1, 1, 3]), np.ones(4), 2).tolist()
    [1, 0, 0, 1]
    """
    distinct, which = np.unique(x, return_inverse=True)
    if len(distinct) <= count:
        return which
    cuts = tallies.quantiles(x, frequency, np.arange(1, count) / count)
    return np.unique(np.searchsorted(cuts, x), return_inverse=True)[1]


def name_ticks(ax: Axes, places: Array, levels: Sequence[object]) -> None:
    """Label the levels along x: upright if they are crowded, and only some if need be."""
    inches = style.inches(ax)[0]
    lines = [wrap(str(level), LONGEST_LINE, break_long_words=False) or [""] for level in levels]
    widest = max((len(line) for each in lines for line in each), default=0)
    fits = len(levels) * (1 + widest) <= LETTERS_TO_THE_INCH * inches
    step = 1 if fits else int(len(levels) / (UPRIGHT_TO_THE_INCH * inches)) + 1
    is_roomy = fits or sum(map(len, lines)) <= UPRIGHT_TO_THE_INCH * inches
    names = [style.plain(("\n" if is_roomy else " ").join(each)) for each in lines]
    ax.set_xticks(places[::step], names[::step], rotation=0 if fits else 90)


def _range(values: pd.Series) -> str:
    ends = [values.min(), values.max()]
    words = [str(end.date()) if isinstance(end, pd.Timestamp) else number(end, 3) for end in ends]
    return " to ".join(dict.fromkeys(words))
