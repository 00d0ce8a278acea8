"""Small parts that the explorers' drawings share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from bayeslab.plots.style import plain


class Band(Polygon):
    """A shaded region between two curves, which can be moved."""

    def __init__(self, ax: Axes, colour: str, alpha: float = 0.2, label: str = "") -> None:
        super().__init__(np.zeros((1, 2)), facecolor=colour, alpha=alpha, lw=0, label=label)
        ax.add_artist(self)

    def between(self, x: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> None:
        x, lower, upper = np.broadcast_arrays(x, lower, upper)
        y = in_reach(self.axes, np.r_[lower, upper[::-1]])
        self.set_xy(np.column_stack([np.r_[x, x[::-1]], y]))


def in_reach(ax: Any, y: ArrayLike) -> np.ndarray:
    """Heights brought to within 100 screens of the axes: Agg cannot draw to infinity."""
    low, high = ax.get_ylim()
    return np.clip(y, low - 100 * (high - low), high + 100 * (high - low))


def key(figure: Figure, artists: Sequence[Artist]) -> None:
    """A legend above the panels, where no curve can run into it."""
    labels = [label(str(each.get_label()).replace(r"\$", "$"), 30) for each in artists]
    rows = 1 + sum(len(each) + 7 for each in labels) // 105
    columns = -(-len(labels) // rows)
    figure.legend(artists, labels, loc="outside upper center", ncols=columns)


def label(text: str, most: int) -> str:
    """A user's words for matplotlib, cut in the middle if they have over `most` characters.

    >>> label("flipper length in mm", 12)
    'flipp…in mm'
    """
    half = (most - 1) // 2
    return plain(text if len(text) <= most else f"{text[:half]}…{text[-half:]}")
