"""Colours that mean the same thing everywhere (Okabe and Ito's colour-blind-safe set)."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PRIOR = "#E69F00"
LIKELIHOOD = "#009E73"  # also a maximum-likelihood fit
POSTERIOR = "#0072B2"
DATA = "#333333"
GUIDE = "#888888"  # reference lines
ACCENT = "#D55E00"  # the thing to look at: a shaded interval, a curve set by hand
GROUPS = ("#882255", "#56B4E9", "#999933", "#CC79A7", "#332288", "#44AA99")  # levels, chains
MARKERS = ("o", "^", "s", "D", "v", "P")
GOLDEN = 0.618  # steps of this size spread dots evenly across a strip


def plain(text: object) -> str:
    """A user's name or level as a label: matplotlib would read `$` as mathematics."""
    return str(text).replace("$", r"\$")


def inches(ax: "Axes") -> tuple[float, float]:
    """The width and height of an Axes, before any layout engine has given it more room."""
    return ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi


def axes(ax: "Axes | None" = None, size: tuple[float, float] = (6.4, 3.8)) -> "Axes":
    """The given Axes or a new one, without the top and right frame."""
    if ax is None:
        import matplotlib.pyplot as plt

        _, ax = plt.subplots(figsize=size, layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    return ax
