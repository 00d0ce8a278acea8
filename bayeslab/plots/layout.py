"""What the pictures of a result share: its colour, dots and bands, and a grid of panels."""

import math
from collections.abc import Sequence
from textwrap import fill
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes

from bayeslab.arrays import Array
from bayeslab.plots import style
from bayeslab.plots.view import View
from bayeslab.specification.fitted import Estimated, Fitted

WIDTH = 76  # characters in a line of a title
LETTERS_TO_THE_INCH = 13  # of a title or a legend
LETTERS_IN_MARK = 5  # the room that a mark takes in a legend
LEGEND_ROW, LEGEND_MARGIN = 0.22, 0.3  # inches
TIGHT: dict[str, Any] = {"handlelength": 1, "handletextpad": 0.5, "labelspacing": 0.2}


def colour_of(result: Fitted) -> str:
    if isinstance(result, Estimated):
        return style.LIKELIHOOD
    return style.PRIOR if result.is_prior else style.POSTERIOR


def dots(count: int) -> dict[str, float]:
    """Smaller and fainter the more there are."""
    return {"s": min(22, 4 + 3000 / count), "alpha": min(0.7, 0.1 + 150 / count), "lw": 0}


def scatter(
    view: View, members: Array, ax: Axes, colour: str, marker: str = "o", count: int = 0
) -> None:
    """Some rows of the data, among `count` in the picture. A dot's area shows its frequency."""
    look: dict[str, Any] = dots(count or len(view.data_y))
    frequency = view.design.observed.frequency
    if np.ptp(frequency) > 0:
        look["s"] = 3 + 8 * look["s"] * frequency[members] / frequency.max()
    ax.scatter(view.data_x[members], view.data_y[members], color=colour, marker=marker, **look)


def draw_band(result: Fitted, view: View, x: Array, band: Array, colour: Any, ax: Axes) -> None:
    """`band` has the mean, the two ends of each interval, and the median."""
    # Under a wide prior a few huge draws make the mean, so the median is drawn instead.
    middle, count = band[:, -1] if result.is_prior else band[:, 0], band.shape[1] // 2 - 1
    is_curve = view.ticks is None and np.ptp(x) > 0
    for i in range(count):
        lower, upper = band[:, 1 + 2 * i], band[:, 2 + 2 * i]
        if is_curve:
            ax.fill_between(x, lower, upper, color=colour, alpha=0.2, lw=0, zorder=0)
        else:
            ax.vlines(x, lower, upper, color=colour, lw=2.5 * (count - i))
    if is_curve:
        ax.plot(x, middle, color=colour, lw=2)
    else:
        ax.plot(x, middle, "o", color="white", mec=colour, mew=2, ms=7)


def band_words(result: Fitted, view: View, kind: str, levels: Sequence[float]) -> str:
    shares = " and ".join(f"{100 * level:g}%" for level in levels)
    what = {"mean": "the mean", "observation": "a new observation"}.get(kind, f"each {kind}")
    if kind == "observation" and view.per != 1:
        what += f" of size {view.per:.3g}"  # its spread depends on its trials or exposure
    shape = "band" if view.ticks is None else "interval"
    shape = f"prior {shape}" if result.is_prior else shape
    return f"{shares} {shape if len(levels) == 1 else f'{shape}s'} for {what}"


def heading(axes: Sequence[Axes], text: str) -> None:
    """Over one Axes, or over the figure that several share."""
    if len(set(axes)) == 1:
        axes[0].set_title(text, loc="left", fontsize="medium")
    else:
        axes[0].figure.suptitle(text, x=0.02, ha="left", fontsize="medium")


def wrapped(text: str, ax: Axes) -> str:
    """Text in lines that are no wider than the Axes."""
    width = max(int(LETTERS_TO_THE_INCH * style.inches(ax)[0]), 1)
    return "\n".join(fill(line, width, break_long_words=False) for line in text.splitlines())


def title(ax: Axes, text: str, loc: Literal["left", "center"] = "center") -> None:
    """A title that fits. A user's own `set_title` takes the place of one in the centre."""
    ax.set_title(wrapped(text, ax), loc=loc, fontsize="medium")


def legend_on_top(ax: Axes) -> None:
    """In one row if that fits, or else in one column. The axis grows to make room for it."""
    (width, height), labels = style.inches(ax), ax.get_legend_handles_labels()[1]
    letters = sum(len(label) + LETTERS_IN_MARK for label in labels)
    rows = 1 if letters <= LETTERS_TO_THE_INCH * width else len(labels)
    share = min((LEGEND_MARGIN + rows * LEGEND_ROW) / height, 0.5)
    low, high = ax.get_ylim()
    ax.set_ylim(low, low + (high - low) / (1 - share))
    if rows == 1:
        ax.legend(loc="upper center", frameon=False, ncols=len(labels), columnspacing=1)
    else:
        ax.legend(loc="upper center", frameon=False, fontsize="small", **TIGHT)


def spread_over(items: Array, most: int) -> Array:
    """At most so many of the items, evenly from the first to the last."""
    return items[np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]


def grid_for(count: int, most_across: int = 3) -> tuple[int, int]:
    """How many panels go down, and across. Four make a square.

    >>> grid_for(2), grid_for(4), grid_for(7)
    ((1, 2), (2, 2), (3, 3))
    """
    across = min(2 if count == 4 else count, most_across)
    return math.ceil(count / across), across


def one_each(ax: Any, count: int, remedy: str = "") -> Array:
    """The user's own axes, which must be one for each panel."""
    if np.size(ax) != count:
        raise ValueError(
            f"This plot has {count} panels, so ax= must be a list of {count} axes.{remedy}"
        )
    return np.array([style.axes(each) for each in np.ravel(ax)])


def panels(
    count: int, across: int, size: tuple[float, float], ax: Axes | None = None, **shared: Any
) -> list[Axes]:
    """So many Axes, in rows of `across`; or the given one, for them all."""
    if ax is not None:
        return [style.axes(ax)] * count
    import matplotlib.pyplot as plt

    shape = math.ceil(count / across), across
    _, grid = plt.subplots(*shape, figsize=size, layout="constrained", squeeze=False, **shared)
    for i in range(count, grid.size):
        grid.flat[i].remove()
        grid.flat[i - across].tick_params(labelbottom=True)
    return [style.axes(each) for each in grid.flat[:count]]
