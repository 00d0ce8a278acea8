"""Small parts that the explorers' drawings share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.text import Text
from numpy.typing import ArrayLike

from bayeslab.plots.style import DATA, plain

LETTERS_ACROSS, LETTERS_IN_MARK = 105, 7  # the widths of a picture, and of a mark in its legend


class Band(Polygon):
    """A shaded region between two curves, which can be moved."""

    def __init__(self, ax: Axes, colour: str, alpha: float = 0.2, label: str = "") -> None:
        super().__init__(np.zeros((1, 2)), facecolor=colour, alpha=alpha, lw=0, label=label)
        ax.add_artist(self)

    def between(self, x: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> None:
        x, lower, upper = np.broadcast_arrays(x, lower, upper)
        y = in_reach(self.axes, np.r_[lower, upper[::-1]])
        self.set_xy(np.column_stack([np.r_[x, x[::-1]], y]))


class Signpost(Text):
    """Words at the top of a panel that say where a curve has gone. The axes stay still, so any
    curve that a slider can push out of the picture needs one."""

    def __init__(self, ax: Axes, colour: str = DATA, align: str = "center") -> None:
        across = {"left": 0.02, "center": 0.5, "right": 0.98}[align]
        super().__init__(across, 0.97, "", color=colour, size=9, ha=align, va="top", zorder=9)
        self.set(transform=ax.transAxes, gid="sign", visible=False, in_layout=False)
        self.set_bbox({"facecolor": "white", "lw": 0, "alpha": 0.85, "pad": 2})
        ax.add_artist(self)

    def say(self, *lines: str) -> Artist:
        """Show those of the lines that are not empty."""
        self.set_text("\n".join(filter(None, lines)))
        self.set_visible(any(lines))
        return self


def lost_peak(ax: Axes, x: ArrayLike, height: ArrayLike, name: str) -> str:
    """Words for a density whose peak is above the picture, or else none."""
    peak = np.max(height)
    if not peak > ax.get_ylim()[1]:
        return ""
    rise = "rises without limit" if np.isinf(peak) else f"peaks at {peak:.3g}"
    where = np.asarray(x)[np.equal(height, peak)][[0, -1]]
    return f"↑ {name} {rise} near {' and '.join(dict.fromkeys(f'{each:.2g}' for each in where))}"


def lost_curves(ax: Axes, heights: ArrayLike, name: str) -> str:
    """Words for curves that go above or below the picture, or else none."""
    (low, high), lowest, highest = ax.get_ylim(), np.min(heights), np.max(heights)
    ways = [f"↑ up to {_far(highest)}"] if highest > high else []
    ways += [f"↓ down to {_far(lowest)}"] if lowest < low else []
    return f"{name} {', '.join(ways)}" if ways else ""


def _far(height: float) -> str:
    return f"{height:,.0f}" if 1000 <= abs(height) < 1e6 else f"{height:.3g}".replace("inf", "∞")


def in_reach(ax: Any, y: ArrayLike) -> np.ndarray:
    """Heights brought to within 100 screens of the axes: Agg cannot draw to infinity."""
    low, high = ax.get_ylim()
    return np.clip(y, low - 100 * (high - low), high + 100 * (high - low))


def key(figure: Figure, artists: Sequence[Artist]) -> None:
    """A legend above the panels, where no curve can run into it."""
    labels = [label(str(each.get_label()).replace(r"\$", "$"), 30) for each in artists]
    rows = 1 + sum(len(each) + LETTERS_IN_MARK for each in labels) // LETTERS_ACROSS
    columns = math.ceil(len(labels) / rows)
    figure.legend(artists, labels, loc="outside upper center", ncols=columns)


def label(text: str, most: int) -> str:
    """A user's words for matplotlib, cut in the middle if they have over `most` characters.

    >>> label("flipper length in mm", 12)
    'flipp…in mm'
    """
    half = (most - 1) // 2
    return plain(text if len(text) <= most else f"{text[:half]}…{text[-half:]}")
