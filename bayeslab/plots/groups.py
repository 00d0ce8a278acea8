"""Each level's departure from the typical group, in order of size."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bayeslab.arrays import Array
from bayeslab.effects.groups import Departures
from bayeslab.model.regression import Regression
from bayeslab.plots import style
from bayeslab.plots.layout import colour_of, panels, spread_over
from bayeslab.specification.fitted import Fitted

MOST_NAMED, MOST_SHOWN = 40, 150  # levels
LONGEST_NAME = 24
FAR = 1.0  # widths of all the intervals, beyond which an unpooled estimate is drawn at the edge
UNITS = {"logit": "log odds", "log": "log scale", "probit": "probit scale", "cloglog": "cloglog"}


def caterpillar(result: Fitted, departures: Departures, level: float, ax: Axes | None) -> Axes:
    grouping, effects, likelihood = departures.grouping, departures.effects, result.model.likelihood
    assert isinstance(likelihood, Regression)
    if ax is not None and len(effects) > 1:
        raise ValueError(f"One Axes has room for one effect: name it, as in effect={effects[0]!r}.")
    order = np.argsort(departures.columns["mean"][:, 0], kind="stable")
    if "unpooled" in departures.columns and not departures.columns["mean"][:, 0].any():
        order = np.argsort(departures.columns["unpooled"][:, 0], kind="stable")
    shown = spread_over(order, MOST_SHOWN)
    named = len(shown) <= MOST_NAMED
    size = max(6.4, 2.8 * len(effects)), max(3.4, 1.5 + 0.16 * len(shown)) if named else 5.2
    axes = panels(len(effects), len(effects), size, ax, sharey=True)

    unit = UNITS.get(likelihood.family.link.name)
    for k, (panel, effect) in enumerate(zip(axes, effects, strict=True)):
        columns = {name: each[shown, k] for name, each in departures.columns.items()}
        _draw(panel, columns, colour_of(result), named, f"partly pooled, {100 * level:g}% interval")
        what = "intercept" if effect == "intercept" else f"effect of {effect}"
        panel.set_xlabel(style.plain(f"departure in {what}" + (f" ({unit})" if unit else "")))
    first, label = axes[0], grouping.name
    if named:
        names = [style.plain(_shortened(grouping.level_names[i])) for i in shown]
        first.set_yticks(range(len(shown)), names, fontsize="small" if len(shown) > 15 else None)
    else:
        some = f"{len(shown)} of " if len(shown) < len(order) else ""
        label += f" ({some}{len(order):,} levels, in order)"
        for panel in axes:
            panel.set_yticks([])
    margin = max(0.7, len(shown) / 50)
    first.set(ylabel=style.plain(label), ylim=(-margin, len(shown) - 1 + margin))
    look = {"ncols": 3, "frameon": False, "columnspacing": 1.2, "handletextpad": 0.3}
    legend = first.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, **look)
    if len(axes) > 1:  # it may run over the other panels, and must not push them aside
        legend.set_in_layout(False)
        first.set_title(" ", pad=12)
    return first


def _draw(ax: Axes, columns: dict[str, Array], colour: str, large: bool, label: str) -> None:
    y, size = np.arange(len(columns["mean"])), 5 if large else 2.5
    ax.axvline(0, color=style.GUIDE, lw=0.8, zorder=0)
    ax.hlines(y, columns["lower"], columns["upper"], color=colour, lw=size / 3, alpha=0.7)
    ax.plot(columns["mean"], y, "o", color=colour, ms=size, label=label)
    if "unpooled" not in columns:
        return
    alone, low, high = columns["unpooled"], columns["lower"].min(), columns["upper"].max()
    finite = np.append(alone[np.isfinite(alone)], [low, high])
    room = FAR * max(high - low, np.ptp(np.quantile(finite, [0.1, 0.9]))) or 1
    near = finite[(low - room <= finite) & (finite <= high + room)]
    left, right = np.array([near.min(), near.max()]) + (np.ptp(near) or 1) * np.array([-0.06, 0.06])
    look: dict[str, Any] = {"color": style.DATA, "ms": size + 0.5, "mew": size / 6}
    look |= {"mfc": "none", "ls": "none"}
    inside = (left <= alone) & (alone <= right)
    ax.plot(alone[inside], y[inside], marker="o", label="unpooled", **look)
    words = "off the scale"
    for edge, marker, beyond in [(left, "<", alone < left), (right, ">", alone > right)]:
        if beyond.any():
            ax.plot(np.full(beyond.sum(), edge), y[beyond], marker=marker, label=words, **look)
            words = ""


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
