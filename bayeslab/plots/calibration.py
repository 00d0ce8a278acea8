"""Predicted probabilities against how often the thing happened."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from scipy.special import betaincinv

from bayeslab import limits
from bayeslab.arrays import Array
from bayeslab.distributions.categories import Ordinal
from bayeslab.effects.categories import categories_of
from bayeslab.plots import layout, splitting, style
from bayeslab.plots.layout import colour_of
from bayeslab.specification.fitted import Fitted

FEWEST_BINS, MOST_BINS = 3, 10
TAILS = np.array([[0.025], [0.975]])
DIGITS = 12  # chances that differ only by rounding error stay in one bin
MARGIN = 0.04  # of the range that is shown
NOT_OUTCOMES = (
    "plot_calibration() is for yes-or-no outcomes, successes out of trials, and ratings. For "
    "counts use plot_rootogram(), and for measurements plot_qq()."
)


def calibration(result: Fitted, bins: int | None, ax: Axes | None) -> Axes:
    result.needs_data("plot_calibration")
    events, frequency = list(_events(result)), result.model.likelihood.observed.frequency
    if bins is None:
        most = MOST_BINS if len(events) == 1 else MOST_BINS // 2
        bins = int(np.clip(np.sqrt(frequency @ events[0][3]) / 2, FEWEST_BINS, most))
    bins, ax = limits.whole_number("bins", bins, least=1), style.axes(ax)
    for i, (label, chance, happened, tries) in enumerate(events):
        part = splitting.equal_parts(chance.round(DIGITS), frequency * tries, bins)
        n, k, mean = (np.bincount(part, frequency * v) for v in (tries, happened, chance * tries))
        low, high = betaincinv(k + 0.5, n - k + 0.5, TAILS)  # Jeffreys' interval
        colour = colour_of(result) if len(events) == 1 else style.GROUPS[i % len(style.GROUPS)]
        marker = style.MARKERS[(i + i // len(style.GROUPS)) % len(style.MARKERS)]
        ax.vlines(mean / n, np.minimum(low, k / n), np.maximum(high, k / n), color=colour, lw=1.5)
        ax.plot(mean / n, k / n, marker, color=colour, ms=5, label=style.plain(label))
    ends = [np.min(ax.dataLim.min), np.max(ax.dataLim.max)]
    ax.plot(ends, ends, color=style.GUIDE, lw=1, zorder=0)
    ax.margins(MARGIN)
    subject = f" of {events[0][0]}" if len(events) == 1 else ""
    ax.set_xlabel(layout.wrapped(style.plain(f"predicted probability{subject}"), ax))
    ax.set_ylabel("observed share")
    if len(events) > 1:
        ax.legend(frameon=False, fontsize="small", loc="upper left", ncols=1 + len(events) // 7)
    layout.title(ax, "If the model is right, most 95% intervals cross the line")
    return ax


def _events(result: Fitted) -> Iterator[tuple[str, Array, Array, Array]]:
    """Each event's name, and for each row its chance, how often it happened and could have."""
    design, expected = result.model.design, result.model.likelihood.distribution(result.point[None])
    y, most = design.y, expected.support[1]

    def each(values: Array) -> Array:
        return np.broadcast_to(values, (1, len(y)))[0]

    if not (expected.discrete and np.isfinite(most).all()):
        raise ValueError(NOT_OUTCOMES)
    if isinstance(expected, Ordinal):
        names, once = categories_of(result.model)[1], np.ones(len(y))
        for value, name in zip(expected.values[:-1], names[:-1], strict=True):
            yield f"{design.response} ≤ {name}", each(expected.cdf(value)), y <= value, once
    elif np.max(most) == 1:
        label = f"{design.response} = {design.success or 1}"
        yield label, each(expected.expectation), y, each(most)
    else:
        yield "success in one trial", each(expected.expectation / most), y, each(most)
