"""How a model with any number of predictors is laid out in one picture."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.checks import tallies
from bayeslab.design.rows import Rows
from bayeslab.display import number
from bayeslab.messages import look_up
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.regression import Regression
from bayeslab.plots import style
from bayeslab.specification.specification import Specification

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False)
class Group:
    """One curve: its `rows` are drawn at `x`, and `members` marks its rows of the data."""

    label: str  # ready for matplotlib; empty if there is only one group
    colour: str | None  # None if there is only one group
    marker: str
    x: Array
    rows: Likelihood
    members: Array
    level: Any = None  # of `by`


class View:
    """Predictor `x` goes across, `by` makes groups, and the rest are held at typical values.

    Where trials or exposure differ between rows, heights are per trial or per unit of exposure:
    `data_y` is so already, and a mean or an observation for a group's rows is divided by `per`.

    >>> import bayeslab as bl
    >>> view = View(bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N"))
    >>> view.x, [group.label for group in view.groups]
    ('x', ['f = C', 'f = T'])
    """

    def __init__(
        self,
        model: Specification,
        x: str | None = None,
        by: str | None = None,
        points: int = 100,
        groups: str = "typical",
        split: bool = True,
    ) -> None:
        """The curves are for a "typical", "new" or "average" group. Without `split`, no `by` is
        chosen where none was given."""
        self.model, self._whose = model, groups
        design = self.design = model.design if len(model.design.y) else model.structure.design
        values = {name: design.values[name] for name in design.predictors}
        few = {name: _few(column) for name, column in values.items()}
        for name in design.factors_by_request:
            few[name] = few[name] or np.unique(values[name]).tolist()
        for name in filter(None, (x, by)):
            look_up(values, name, "predictor")
        rest = [name for name in values if name != by]
        self.x = x or min(rest, key=lambda name: few[name] is not None, default=None)
        pairs = [n for n in values if n != self.x and 1 < len(few[n] or ()) <= len(style.GROUPS)]
        self.by = by or next(iter(pairs if split else []), None)
        if self.by is not None and self.by == self.x:
            raise ValueError(f"{by!r} cannot be both x= and by=.")
        self._frequency = design.observed.frequency
        self.held = {n: self._typical(v) for n, v in values.items() if n not in (self.x, self.by)}
        self._scale_heights()

        self.ticks = [""] if self.x is None else few[self.x]  # None where x is continuous
        across = values[self.x] if self.x else np.zeros(len(design.y))
        if self.ticks is None:
            grid = spots = np.linspace(across.min(), across.max(), points)
            self.data_x = np.array(across)
        else:
            grid, spots = np.array(self.ticks, dtype=object), np.arange(len(self.ticks)) * 1.0
            self.data_x = pd.Index(self.ticks).get_indexer(across) * 1.0 if self.x else across
        self.groups, self.grid = [], grid
        splits = self._splits(values[self.by], few[self.by]) if self.by else [(None, None)]
        for i, (level, members) in enumerate(splits):
            members = np.ones(len(design.y), bool) if members is None else members
            shift = 0 if self.ticks is None else (i - (len(splits) - 1) / 2) * 0.7 / len(splits)
            self.data_x = self.data_x + shift * members
            self.groups.append(
                Group(
                    style.plain(f"{self.by} = {self._shown(self.by, level)}") if self.by else "",
                    style.GROUPS[i % len(style.GROUPS)] if self.by else None,
                    style.MARKERS[i % len(style.MARKERS)],
                    spots + shift,
                    model.on(self.rows({**self.held, self.x: grid, self.by: level}, len(grid))),
                    members,
                    level,
                )
            )
        if self.ticks is not None:  # spread the points sideways, so that they can be counted
            self.data_x += (np.arange(len(design.y)) * style.GOLDEN % 1 - 0.5) * 0.35 / len(splits)

    def label(self, ax: "Axes") -> None:
        """Name the axes, and the levels along x."""
        ax.set(xlabel=style.plain(self.x or ""), ylabel=style.plain(self.y_label))
        if self.ticks is not None:
            names = [style.plain(self._shown(self.x, tick)) for tick in self.ticks]
            crowded = sum(map(len, names)) > 50
            ax.set_xticks(range(len(names)), names, rotation=90 if crowded else 0)
            ax.set_xlim(-0.6, len(names) - 0.4)
        elif self.design.columns[str(self.x)].kind == "dates":
            ax.xaxis_date()  # matplotlib counts days since 1970 too
            ax.tick_params(axis="x", labelrotation=30)

    @property
    def note(self) -> str:
        """The values at which the other predictors are held, ready for matplotlib."""
        held = [f"{name} = {self._shown(name, value)}" for name, value in self.held.items()]
        if self._held_offset is not None:
            held.append(self._held_offset)
        if len(held) > 3:
            return "other predictors at typical values"
        return style.plain(f"at {', '.join(held)}") if held else ""

    def rows(self, settings: dict[Any, Any], size: int) -> Rows:
        """With the predictors at these values, and typical sizes."""
        values, index = {}, pd.RangeIndex(size)
        for name in self.design.predictors:
            column, like = np.broadcast_to(settings[name], size), self.design.values[name]
            is_levels = isinstance(like, pd.Categorical)
            values[name] = (
                pd.Categorical(column, dtype=like.dtype) if is_levels else column.astype(float)
            )
        first = self.design.own[np.zeros(size, dtype=int)]  # for the columns of sizes
        rows = self.design.rows_of({**first.values, **values}, index, "observation", "typical")
        own = self.design.observed
        se = None if own.se is None else np.full(size, self._typical(own.se))
        observed = replace(rows.observed, trials=np.full(size, self._trials), se=se)
        offsets = {**rows.offsets, "eta": np.full(size, self._offset)}
        return replace(rows, observed=observed, offsets=offsets, groups=self._whose)

    def _scale_heights(self) -> None:
        design, likelihood = self.design, self.model.likelihood
        has_rate = not isinstance(likelihood, Regression) or likelihood.family.has_rate
        other = design.rows(scale="rate").offset if has_rate else design.offset
        exposure = np.exp(design.offset - other)
        size, self.y_label = design.trials * exposure, design.response
        if design.success:
            self.y_label = f"probability of {design.response} = {design.success}"
        self._trials, usual = self._typical(design.trials), self._typical(other)
        self._offset, self._held_offset = np.log(self._typical(exposure)) + usual, None
        if np.ptp(other) > 0:
            what, value = ("offset", usual) if has_rate else ("exposure", np.exp(usual))
            self._held_offset = f"{what} = {number(value, 3)}"
        self.per, self.data_y = 1.0, np.array(design.y)
        if np.ptp(size) > 0:
            self.per, self.data_y = self._trials * self._typical(exposure), design.y / size
            self.y_label += f" per {design.unit_of_rate}"

    def _typical(self, column: Any) -> Any:
        """The commonest level, or the middle value."""
        if isinstance(column, pd.Categorical):
            return column.categories[np.bincount(column.codes, self._frequency).argmax()]
        return float(self._quantile(column, 0.5))

    def _quantile(self, column: Array, p: Any) -> Array:
        """One of the column's own values, counting each row as often as its frequency says."""
        count = self._frequency.sum()
        place = np.round(np.multiply(p, count - 1))
        return tallies.quantiles(column, self._frequency, (place + 0.5) / count)

    def _splits(self, column: Any, levels: list[Any] | None) -> list[tuple[Any, Any]]:
        """Each level and its rows. A continuous column is cut into thirds."""
        if levels is not None:
            return [(level, np.asarray(column == level)) for level in levels]
        middles = np.unique(self._quantile(column, [1 / 6, 1 / 2, 5 / 6]))
        nearest = np.abs(column[:, None] - middles).argmin(axis=1)
        return [(middle, nearest == i) for i, middle in enumerate(middles)]

    def _shown(self, name: str | None, value: Any) -> str:
        if name and self.design.columns[name].kind == "dates":
            return str(pd.Timestamp(value, unit="D").date())
        if not isinstance(value, float):
            return str(value)
        return number(int(value) if value.is_integer() else value, 3)


def _few(column: Any) -> list[Any] | None:
    """The levels of a column that makes groups: one of text, or of just two numbers."""
    if isinstance(column, pd.Categorical):
        return column.categories.tolist()
    ends = [float(column.min()), float(column.max())]
    return sorted(set(ends)) if np.isin(column, ends).all() else None
