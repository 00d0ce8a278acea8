"""The probability of each of some ordered categories, beside its share of the data."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayeslab.arrays import Array
from bayeslab.effects.categories import band_of_category
from bayeslab.effects.predictions import tails
from bayeslab.plots import layout, splitting, style
from bayeslab.plots.view import Group, View
from bayeslab.specification.fitted import Fitted

MOST_BINS, ROWS_IN_BIN = 8, 30
MOST_PANELS = 12
STYLES = ("-", "--", ":", "-.")  # for the levels of `by`, where they share one Axes


def probabilities(
    result: Fitted, view: View, levels: Sequence[float], whose: str, ax: Axes | None
) -> Axes:
    """A panel for each level of `by`, unless all must go on the given Axes."""
    names, count = _names(view), len(view.groups)
    if count > (MOST_PANELS if ax is None else len(STYLES)):
        raise ValueError(f"{view.by!r} has too many levels for one picture: try kind='mean'.")
    down, across = layout.grid_for(count)
    size = max(6.4, 1.4 + 2.5 * across), 3.8 if down == 1 else 1 + 2.2 * down
    axes = layout.panels(count, across, size, ax, sharey=True, sharex=True)
    colours = colormaps["viridis"](np.linspace(0, 0.88, len(names)))
    ends = np.append([tails(level) for level in levels], 0.5)
    keys = [Line2D([], [], color=colour, lw=2) for colour in colours]
    for i, (panel, group) in enumerate(zip(axes, view.groups, strict=True)):
        x, shares = _shares(view, group)
        room = 0.8 / len(names)  # for each category, at a level of x
        line = STYLES[i] if ax is not None else "-"
        if view.ticks is not None and ax is not None:
            room *= 0.75 / count
        for k, y in enumerate(view.design.family.values):  # type: ignore[attr-defined]
            band = band_of_category(result, group.rows, y, ends)
            at, spots = group.x, x
            if view.ticks is not None:  # side by side
                shift = (k - (len(names) - 1) / 2) * room + (0 if ax is None else group.x[0])
                at, spots = np.arange(len(at)) + shift, x + shift
            layout.draw_band(result, view, at, band, colours[k], panel)
            if view.ticks is None:
                panel.lines[-1].set_linestyle(line)  # type: ignore[arg-type]
            dot = colours[k] if view.ticks is None else style.DATA
            panel.scatter(spots, shares[k], s=14, color=dot, marker=group.marker, lw=0, zorder=3)
        view.label(panel)
        panel.set_ylabel("probability" if ax is not None or i % across == 0 else "")
        if count > 1 and ax is None:
            panel.set_title(group.label, fontsize="medium")
        elif count > 1:
            keys.append(Line2D([], [], color=style.DATA, ls=line, marker=group.marker))
            names = [*names, group.label]
    axes[0].set_ylim(bottom=0)
    look: dict[str, Any] = {"title": style.plain(view.design.response), "frameon": False}
    look |= {"handlelength": 1.4}
    look |= {"loc": "upper left", "bbox_to_anchor": (1, 1), "ncols": 1 + len(keys) // 13}
    axes[across - 1].legend(keys, names, **look)  # beside the top row
    words = layout.band_words(result, view, "probability", levels) + ", and shares in the data"
    below = fill(", ".join(filter(None, [whose, view.note])), layout.WIDTH)
    layout.heading(axes, "\n".join(filter(None, [words, below])))
    return axes[0]


def label_ratings(view: View, ax: Axes) -> None:
    """Name the categories up the side, if the response has any."""
    if splitting.categories(view.design):
        ax.set_yticks(view.design.family.values, _names(view))  # type: ignore[attr-defined]


def _names(view: View) -> list[str]:
    return [style.plain(name) for name in splitting.categories(view.design)]


def _shares(view: View, group: Group) -> tuple[Array, Array]:
    """Places along x, and at each the share of the group's rows in each category."""
    observed = view.design.observed[group.members]
    x, places = view.data_x[group.members], view.design.family.places(observed)  # type: ignore[attr-defined]
    if view.ticks is not None:
        x = np.round(x - group.x[0])
    values, which = np.unique(x, return_inverse=True)
    if view.ticks is None and len(values) > MOST_BINS + 2:  # bins of about equal numbers of rows
        bins = np.clip(observed.count // ROWS_IN_BIN, 1, MOST_BINS)
        counts = np.bincount(which, observed.frequency)
        of_value = (np.cumsum(counts) - counts / 2) * bins // observed.count
        which = np.unique(of_value, return_inverse=True)[1][which]
    table = np.zeros((len(_names(view)), which.max(initial=-1) + 1))
    np.add.at(table, (places, which), observed.frequency)
    totals = table.sum(axis=0)
    return np.bincount(which, x * observed.frequency) / totals, table / totals
