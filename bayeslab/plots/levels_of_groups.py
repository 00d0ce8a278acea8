"""A line, or a panel, for each level of a group."""

import math
from collections.abc import Sequence
from dataclasses import replace
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from bayeslab.arrays import Array
from bayeslab.design.rows import Membership
from bayeslab.effects import predictions
from bayeslab.model.likelihood import Likelihood
from bayeslab.plots import categories, layout, style
from bayeslab.plots.view import View
from bayeslab.specification.fitted import Estimated, Fitted
from bayeslab.specification.group_advice import is_nested
from bayeslab.specification.specification import Specification

MOST_LINES, MOST_PANELS = 100, 30
POINTS = 12  # along each thin line
DRAWS = 200  # that are averaged for it


def factor_called(model: Specification, name: str | None) -> int | None:
    """The first group term whose factor has this name, unless a predictor has it too."""
    if name in model.design.predictors:
        return None
    groupings = list(enumerate(model.design.groupings))
    exact = [term for term, each in groupings if each.name == name]
    nested = [term for term, each in groupings if each.term.by[-1] == name]  # "b", for a:b
    return next(iter(exact + nested), None)


class Curves:
    """One for each of some rows of the data: that of its level of a factor, as x changes.

    A level keeps its own values of the predictors and groups that are constant within levels.
    """

    def __init__(self, view: View, term: int, rows: Array, points: int) -> None:
        design, level = view.design, view.design.own.memberships[term].level
        first = np.zeros(level.max() + 1, dtype=int)
        first[level] = np.arange(len(level))

        def is_constant(column: Any) -> bool:
            codes = column.codes if isinstance(column, pd.Categorical) else column
            return bool((codes == codes[first][level]).all())

        own = {n for n in design.predictors if is_constant(design.values[n])}
        across = design.values[view.x] if view.x else np.zeros(len(level))
        if view.x is None or view.x in own:
            grid = np.asarray(across[rows])[:, None]
        elif view.ticks is None:  # over the range of the level's own rows
            ends = pd.Series(across).groupby(level).agg(["min", "max"]).loc[level[rows]].to_numpy()
            grid = np.linspace(ends[:, 0], ends[:, 1], points, axis=1)
        else:
            grid = np.tile(view.grid, (len(rows), 1))
        self.x = grid
        if view.ticks is not None and view.x:
            self.x = pd.Index(view.ticks).get_indexer(grid.ravel()).reshape(grid.shape) * 1.0

        each = np.repeat(rows, grid.shape[1])
        settings = view.held | {n: np.asarray(design.values[n][each]) for n in own}
        self._made = lambda by: view.rows(settings | by | {view.x: grid.ravel()}, len(each))
        self._levels = [(m.level[each], is_nested(level, m.level)) for m in design.own.memberships]
        self._model = view.model

    def likelihood(self, by: dict[Any, Any]) -> Likelihood:
        made = self._made(by)
        pairs = zip(self._levels, made.memberships, strict=True)
        memberships = tuple(Membership(level, m.Z * holds) for (level, holds), m in pairs)
        return self._model.on(replace(made, memberships=memberships, groups="own"))


def as_lines(result: Fitted, view: View, ax: Axes) -> str:
    """For the first factor that has several rows to a level. Returns words for the title."""
    design, groupings = view.design, view.design.groupings
    term = next((t for t, g in enumerate(groupings) if g.n_levels < len(design.y)), None)
    if term is None:
        return ""
    level = design.own.memberships[term].level
    chosen = layout.spread_over(np.unique(level), MOST_LINES)
    points = result.point[None]
    if not isinstance(result, Estimated):
        points = layout.spread_over(result.centred_points, DRAWS)
    look = {"lw": 0.8, "alpha": float(np.clip(3 / np.sqrt(len(chosen)), 0.25, 0.7)), "zorder": -1}
    shape = "lines"
    for group in view.groups:
        rows = np.flatnonzero(group.members & np.isin(level, chosen))
        if not (rows := rows[np.unique(level[rows], return_index=True)[1]]).size:
            continue
        curves, colour = Curves(view, term, rows, POINTS), group.colour or style.GUIDE
        y = predictions.expected(curves.likelihood({view.by: group.level}), points).mean(axis=0)
        x, y = curves.x + (0 if view.ticks is None else group.x[0]), y / view.per
        if (short := np.ptp(x, axis=1) == 0).all():
            shape = "dashes"
        y = y.reshape(x.shape)
        ax.plot(x[short, 0], y[short, 0], "_", color=colour, ms=14, mew=1.2, alpha=0.8)
        ax.add_collection(LineCollection(list(np.dstack([x, y])[~short]), colors=colour, **look))  # type: ignore[arg-type]
    ax.autoscale_view()
    some = _which(len(chosen), len(np.unique(level)), groupings[term].name)
    return f"with thin {shape} for {some}"


def _which(shown: int, total: int, factor: str) -> str:
    words = f"each {factor}" if shown == total else f"{shown} of {total:,} {factor} levels"
    return style.plain(words)


def in_panels(
    result: Fitted,
    view: View,
    term: int,
    kind: str,
    levels: Sequence[float],
    probabilities: Array,
    ax: Axes | None,
) -> Axes:
    """Each level's data and band, beside the typical group's dashed curve."""
    design, grouping = view.design, view.design.groupings[term]
    if ax is not None:
        raise ValueError(
            f"by={grouping.name!r} draws a panel for each level, so leave out ax=. For a line for "
            "each level on your Axes, leave out by=."
        )
    level = design.own.memberships[term].level
    found, first = np.unique(level, return_index=True)
    rows = layout.spread_over(first, MOST_PANELS)
    curves = Curves(view, term, rows, len(view.grid))
    bands = predictions.band(result, curves.likelihood({}), probabilities, kind) / view.per
    (typical,) = view.groups
    mean, median = predictions.band(result, typical.rows, probabilities[-1:]).T
    usual = median if result.is_prior else mean

    across = min(len(rows), math.ceil(math.sqrt(1.2 * len(rows))))
    size = max(6.4, 1.45 * across), max(3.4, 1.1 + 1.15 * math.ceil(len(rows) / across))
    axes = layout.panels(len(rows), across, size, sharex=True, sharey=True)
    each = zip(axes, level[rows], curves.x, np.split(bands, len(rows)), strict=True)
    for panel, own, x, band in each:
        layout.scatter(view, level == own, panel, style.DATA, count=len(level) * 3 // len(found))
        marker = "_" if len(typical.x) == 1 else ""
        panel.plot(typical.x, usual / view.per, "--", color=style.GUIDE, lw=1, marker=marker, ms=40)
        layout.draw_band(result, view, x, band, layout.colour_of(result), panel)
        if view.ticks is None:
            panel.xaxis.set_major_locator(MaxNLocator(3))
        view.label(panel)
        panel.set(xlabel="", ylabel="")
        panel.set_title(style.plain(grouping.level_names[own][:18]), fontsize="small", pad=2)
        panel.tick_params(labelsize="small")
    categories.label_ratings(view, axes[0])
    axes[0].figure.supxlabel(style.plain(view.x or ""), fontsize="medium")
    axes[0].figure.supylabel(style.plain(view.y_label), fontsize="medium")
    some = _which(len(rows), len(found), grouping.name)
    title = f"{layout.band_words(result, view, kind, levels)}, in {some}. Dashed: the typical one."
    layout.heading(axes, fill(title, layout.WIDTH + 10))
    return axes[0]
