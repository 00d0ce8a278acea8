"""Predictive checks: could the model have made data like these?"""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bayeslab.arrays import Array
from bayeslab.distributions.categories import Ordinal
from bayeslab.plots import layout, splitting, style
from bayeslab.plots import replicates as simulated
from bayeslab.plots.layout import colour_of
from bayeslab.plots.replicates import Replicates
from bayeslab.randomness import Seed
from bayeslab.specification.fitted import Estimated, Fitted

Statistic = Callable[[Array], float]

BANDS = {0.9: 0.2, 0.5: 0.45}  # a share of the data sets, and how dark its band is
MOST_PANELS, MOST_LEVELS = 9, 1000
MANY_LEVELS = 40  # whose dots are drawn smaller
WORTH_SAYING = 0.02  # a share of simulated values that lie outside the picture
STEPS = [1, 2, 5, 10]  # between ticks


@np.errstate(all="ignore")
def predictive(
    result: Fitted, statistic: Statistic | None, by: str | None, seed: Seed, ax: Any
) -> Any:
    if statistic is not None and not callable(statistic):
        problem = "statistic must be a function of the responses, such as np.std."
        if isinstance(statistic, str):
            problem += f" To split by a column, write by={statistic!r}."
        raise TypeError(problem)
    replicates, design = Replicates(result, seed), result.model.design
    if by is None:
        if statistic is None:
            return _whole(replicates, style.axes(ax))
        return _statistic(replicates, statistic, style.axes(ax))
    groups = splitting.groups(design, by)
    if not 0 < len(groups) <= MOST_LEVELS:
        raise ValueError(f"by= needs 1 to {MOST_LEVELS:,} levels, but {by!r} has {len(groups):,}.")
    # Two outcomes make no histogram, and many levels no panels: their means are compared instead.
    if statistic or len(groups) > MOST_PANELS or np.isin(design.y, [0, 1]).all():
        return _statistic_by_level(replicates, statistic or np.mean, by, groups, style.axes(ax))
    return _panels(replicates, by, groups, ax)


def label_response(result: Fitted, ax: Axes) -> None:
    """Put the response along the bottom, with its categories by name."""
    design, likelihood = result.model.design, result.model.likelihood
    ax.set_xlabel(style.plain(design.response))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=bool(likelihood.discrete), steps=STEPS))
    expected = likelihood[:1].distribution(result.point[None])
    if isinstance(expected, Ordinal):
        splitting.name_ticks(ax, expected.values, splitting.categories(design))
    elif design.success:
        words = design.columns[design.response].levels if design.response in design.columns else ()
        other = next((w for w in map(str, words) if w != design.success), f"not {design.success}")
        splitting.name_ticks(ax, np.arange(2), [other, design.success])


def _whole(replicates: Replicates, ax: Axes) -> Axes:
    rows = np.arange(len(replicates.result.model.design.y))
    outside = _histogram(replicates, rows, replicates.edges(), ax)
    title = f"The data, and data sets {_source(replicates.result)}"
    if outside > WORTH_SAYING:
        title += f"\n{outside:.0%} of simulated values lie outside this range"
    return _finished(ax, title)


def _panels(replicates: Replicates, by: str, groups: dict[str, Array], ax: Any) -> Array:
    count, edges, is_ours = len(groups), replicates.edges(), ax is None
    down, across = layout.grid_for(count)
    if is_ours:
        ax = layout.panels(count, across, (7.2, 1.8 + 1.6 * down))
    panels = layout.one_each(ax, count, " For one panel, give a statistic, such as np.mean.")
    for i, (panel, (level, rows)) in enumerate(zip(panels, groups.items(), strict=True)):
        _histogram(replicates, rows, edges, panel)
        panel.set_title(style.plain(f"{by} = {level}"), fontsize="medium")
        if is_ours and i % across:
            panel.set_ylabel("")
    if is_ours:
        keys = panels[0].get_legend_handles_labels()
        panels[0].figure.legend(*keys, frameon=False, loc="outside upper center", ncols=3)
    return panels


def _histogram(replicates: Replicates, rows: Array, edges: Array, ax: Axes) -> float:
    """Draws it, and returns the share of simulated values that lie outside it."""
    seen, counts = replicates.histograms(rows, edges)
    for share, alpha in BANDS.items():
        lower, upper = _central(counts, share)
        colour, label = colour_of(replicates.result), f"{share:.0%} of data sets"
        ax.stairs(upper, edges, baseline=lower, fill=True, color=colour, alpha=alpha, label=label)
    middles = replicates.middles(edges)
    ax.plot(middles, seen, "o", ms=5, color=style.DATA, label="observed", clip_on=False)
    ax.set(ylabel="number of rows", ylim=(0, 1.05 * ax.dataLim.ymax))
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=STEPS))
    label_response(replicates.result, ax)
    return 1 - counts.sum(axis=1).mean() / seen.sum()


def _statistic(replicates: Replicates, statistic: Statistic, ax: Axes) -> Axes:
    result = replicates.result
    seen, values = _values(replicates, statistic, np.arange(len(result.model.design.y)))
    low, high = np.nanquantile(values, [0.005, 0.995], method="nearest")
    edges = simulated.edges(low, high, whole=bool((values == np.round(values)).all()))
    ax.hist(values, edges.tolist(), color=colour_of(result), alpha=0.6, label=_source(result))
    ax.plot([seen, seen], ax.get_ylim(), color=style.DATA, lw=2, label="observed", scaley=False)
    ax.set(xlabel=_name(statistic, result), ylabel="number of data sets")
    reach = np.mean(values >= seen)
    return _finished(ax, f"{reach:.0%} of simulated data sets reach the observed {seen:.4g}")


def _statistic_by_level(
    replicates: Replicates, statistic: Statistic, by: str, groups: dict[str, Array], ax: Axes
) -> Axes:
    pairs = [_values(replicates, statistic, rows) for rows in groups.values()]
    seen, values = zip(*pairs, strict=True)
    result, places = replicates.result, np.arange(len(groups))
    for share, alpha in BANDS.items():
        lower, upper = np.transpose([_central(each, share) for each in values])
        label = f"{share:.0%} of data sets"
        ax.bar(places, upper - lower, 0.6, lower, color=colour_of(result), alpha=alpha, label=label)
    size = 5 if len(groups) <= MANY_LEVELS else 3
    ax.plot(places, seen, "o", ms=size, color=style.DATA, label="observed")
    ax.use_sticky_edges = False
    ax.autoscale_view()
    ax.set(xlabel=style.plain(by), ylabel=_name(statistic, result))
    splitting.name_ticks(ax, places, list(groups))
    return _finished(ax, f"The data, and data sets {_source(result)}")


def _values(replicates: Replicates, statistic: Statistic, rows: Array) -> tuple[float, Array]:
    """The statistic of these rows: in the data, and in each simulated data set."""
    some = replicates.written_out(rows)
    values = [statistic(y) for sets in replicates.of(some) for y in sets]
    return float(statistic(some.observed.y)), np.array(values, dtype=float)


def _central(values: Array, share: float) -> Array:
    return np.quantile(values, [(1 - share) / 2, (1 + share) / 2], axis=0)


def _source(result: Fitted) -> str:
    if isinstance(result, Estimated):
        return "simulated from the fit"
    return f"simulated from the {'prior' if result.is_prior else 'posterior'}"


def _name(statistic: Statistic, result: Fitted) -> str:
    name = getattr(statistic, "__name__", "statistic").replace("<lambda>", "statistic")
    design = result.model.design
    if design.success and statistic is np.mean:
        return style.plain(f"share with {design.response} = {design.success}")
    return style.plain(f"{name} of {design.response}")


def _finished(ax: Axes, title: str) -> Axes:
    layout.title(ax, title, "left")
    layout.legend_on_top(ax)
    return ax
