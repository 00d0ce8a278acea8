"""Residuals against the fitted mean, against a column, or against a normal's quantiles."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import betaincinv, ndtri

from bayeslab.arrays import Array
from bayeslab.checks import residuals
from bayeslab.design.columns import levels_of
from bayeslab.effects.predictions import expected
from bayeslab.messages import look_up
from bayeslab.model.likelihood import Likelihood
from bayeslab.plots import layout, splitting, style
from bayeslab.plots.layout import colour_of, dots
from bayeslab.randomness import Seed, generator
from bayeslab.specification.fitted import Fitted

MOST_REPEATS = 20_000  # dots drawn for rows with a frequency
MOST_QQ_DOTS, QQ_TAIL = 2000, 200  # with more, all of each tail is drawn and some of the middle
FEWEST_PARTS, MOST_PARTS, ROWS_IN_PART = 3, 12, 15  # for the averages along x
JITTER = 0.5  # the width of a level's strip


@np.errstate(all="ignore")
def against(result: Fitted, x: str | None, kind: str | None, seed: Seed, ax: Axes | None) -> Axes:
    model = result.model
    by_deviance = residuals.has_deviance(model.likelihood, result.point)
    kind = kind or ("deviance" if by_deviance and not model.likelihood.discrete else "quantile")
    look_up(residuals.KINDS, kind, "residual")
    point = residuals.point_for(result, kind, seed)
    rows, values = _residuals(model.likelihood, point, kind, seed)
    column = None if x is None else splitting.column(model.design, x).iloc[rows]
    ax = style.axes(ax)
    if column is None:
        across = spread_out = _fitted(model.likelihood, point)[rows]
    elif splitting.is_measured(column):
        across = spread_out = _as_numbers(column, ax)
    else:
        across = _as_places(column, ax)
        spread_out = across + (np.arange(len(rows)) * style.GOLDEN % 1 - 0.5) * JITTER
    ax.axhline(0, color=style.GUIDE, lw=1)
    ax.scatter(spread_out, values, color=style.DATA, **dots(len(values)))  # type: ignore[arg-type]
    which = "" if np.array_equal(point, result.point) else ", in one plausible draw"
    ax.set(
        xlabel=style.plain(x or f"fitted {model.design.response}{which}"), ylabel=f"{kind} residual"
    )
    if kind == "quantile":
        for height in (-2, 2):
            ax.axhline(height, color=style.GUIDE, lw=1, ls=":")
        _averages(across, values, spread_out is not across, ax)
    return ax


@np.errstate(all="ignore")
def qq(result: Fitted, seed: Seed, ax: Axes | None) -> Axes:
    point = residuals.point_for(result, "quantile", seed)
    values = np.sort(_residuals(result.model.likelihood, point, "quantile", seed)[1])
    n, ax = len(values), style.axes(ax)
    rank = np.arange(1, n + 1)
    in_tail = np.minimum(rank, n - rank) <= QQ_TAIL
    rank = rank[in_tail | (rank % math.ceil(n / MOST_QQ_DOTS) == 0)]
    # The k-th smallest of n uniform numbers has a beta distribution.
    low, middle, high = ndtri(betaincinv(rank, n + 1 - rank, [[0.025], [0.5], [0.975]]))
    ax.fill_between(middle, low, high, color=colour_of(result), alpha=0.2, lw=0)
    ax.plot(middle, middle, color=colour_of(result), lw=1.5)
    ax.scatter(middle, values[rank - 1], s=dots(n)["s"] + 4, color=style.DATA, lw=0, zorder=3)
    ax.set_xlabel(layout.wrapped("what a normal distribution would give", ax))
    ax.set_ylabel("quantile residual")
    layout.title(ax, "If the model is right, about 95% of the dots lie in the band")
    return ax


def _residuals(likelihood: Likelihood, point: Array, kind: str, seed: Seed) -> tuple[Array, Array]:
    """Positions of rows, each as often as its frequency says, and their residuals."""
    frequency, rows = likelihood.observed.frequency, np.arange(len(likelihood))
    if (frequency != 1).any():
        if frequency.sum() <= MOST_REPEATS:
            rows = np.repeat(rows, frequency.astype(int))
        else:
            rows = generator(seed, "rows").choice(rows, MOST_REPEATS, p=frequency / frequency.sum())
        likelihood = likelihood[rows]
    return rows, residuals.of_rows(likelihood, point, kind, seed)


def _fitted(likelihood: Likelihood, point: Array) -> Array:
    mean = expected(likelihood, point[None])[0]
    if np.isfinite(mean).all():
        return mean
    median = likelihood.distribution(point[None]).quantile(0.5)
    return np.broadcast_to(median, (1, len(mean)))[0]


def _as_numbers(column: Any, ax: Axes) -> Array:
    if column.dtype.kind != "M":
        return column.to_numpy(float, na_value=np.nan)
    from matplotlib.dates import date2num

    ax.xaxis_date()
    ax.tick_params(axis="x", labelrotation=30)
    return date2num(column.dt.tz_localize(None).to_numpy())


def _as_places(column: Any, ax: Axes) -> Array:
    levels = levels_of(column).remove_unused_categories()
    splitting.name_ticks(ax, np.arange(len(levels.categories)), levels.categories.tolist())
    return np.where(levels.codes < 0, np.nan, levels.codes)


def _averages(across: Array, values: Array, are_levels: bool, ax: Axes) -> None:
    """A trend among so much noise is hard to see, until neighbours are averaged."""
    known = np.isfinite(across)
    across, values = across[known], values[known]
    count = len(across) if are_levels else min(MOST_PARTS, len(across) // ROWS_IN_PART)
    if count < FEWEST_PARTS:
        layout.title(ax, "If the model is right, 95% lie between the dotted lines")
        return
    part = splitting.equal_parts(across, np.ones(len(across)), count)
    rows = np.bincount(part)
    x, y = (np.bincount(part, each) / rows for each in (across, values))
    line = "o" if are_levels else "o-"
    ax.errorbar(x, y, 2 / np.sqrt(rows), fmt=line, color=style.ACCENT, ms=4, lw=1.5, zorder=3)
    layout.title(ax, "If the model is right, the averages (± 2 se) stay near zero")
