"""Pictures of the draws themselves."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.ndimage import gaussian_filter1d

from bayeslab.arrays import Array
from bayeslab.messages import look_up
from bayeslab.plots import style
from bayeslab.plots.regression import colour_of
from bayeslab.results.posterior import Posterior
from bayeslab.results.posterior_plots import Names


def _chosen(posterior: Posterior, names: Names, default: Sequence[str]) -> dict[str, Array]:
    names = default if names is None else [names] if isinstance(names, str) else names
    return {name: look_up(posterior.draws, name, "parameter") for name in names}


def _panels(ax: Any, count: int, across: int, height: float) -> Array:
    """The given axes, or a new grid of them."""
    if ax is None:
        import matplotlib.pyplot as plt

        across = 2 if count == 4 and across > 1 else min(across, count)
        down = -(-count // across)
        size = (7.2 if count > 1 else 6.4, 0.5 + height * down if count > 1 else 3.4)
        _, grid = plt.subplots(down, across, figsize=size, layout="constrained", squeeze=False)
        ax = grid.ravel()
        for spare in ax[count:]:
            spare.remove()
        ax = ax[:count]
    if np.size(ax) != count:
        raise ValueError(f"This plot has {count} panels, so ax= must be a list of {count} axes.")
    return np.array([style.axes(each) for each in np.ravel(ax)])


def _returned(panels: Array) -> Any:
    return panels[0] if len(panels) == 1 else panels


def smooth_density(
    values: Array, low: float, high: float, points: int = 200
) -> tuple[Array, Array]:
    """A kernel density estimate between two limits, by smoothing a fine histogram."""
    counts, edges = np.histogram(values, points, (low, high))
    step, (q1, q3) = edges[1] - edges[0], np.quantile(values, [0.25, 0.75])
    width = (q3 - q1) / 1.35 * values.size**-0.2
    heights = gaussian_filter1d(counts / (values.size * step), np.clip(width / step, 0.1, points))
    return edges[:-1] + step / 2, heights


def trace(posterior: Posterior, names: Names, ax: Any) -> Any:
    draws = _chosen(posterior, names, posterior.model.parameters[:6])
    panels = _panels(ax, len(draws), across=1, height=1.15)
    for panel, (name, values) in zip(panels, draws.items(), strict=True):
        panel.set_prop_cycle(color=style.GROUPS)
        panel.plot(values, lw=0.5, alpha=0.7)
        panel.set_title(style.plain(name), loc="left", fontsize="medium", pad=2)
        panel.tick_params(labelbottom=panel is panels[-1])
        panel.margins(x=0)
    panels[-1].set_xlabel("iteration (a colour for each chain)")
    return _returned(panels)


def density(posterior: Posterior, names: Names, prior: bool, ax: Any) -> Any:
    draws = _chosen(posterior, names, posterior.model.parameters[:9])
    panels, colour = _panels(ax, len(draws), across=3, height=2), colour_of(posterior)
    before = posterior.model.sample_prior(10_000, seed=0).draws if prior else {}
    for panel, (name, values) in zip(panels, draws.items(), strict=True):
        low, high = np.quantile(values, [0.001, 0.999])
        if prior:  # widen the view towards the prior, but keep the posterior in sight
            ends, reach = np.quantile(before[name], [0.01, 0.99]), 2 * (high - low)
            low, high = np.clip(ends[0], low - reach, low), np.clip(ends[1], high, high + reach)
            x, height = smooth_density(before[name], low, high)
            own = posterior.model.priors[name]
            panel.plot(
                x, height if own.centred else own.density(x), color=style.PRIOR, label="prior"
            )
        x, height = smooth_density(values, low, high)
        panel.plot(x, height, color=colour, label="posterior")
        panel.fill_between(x, height, color=colour, alpha=0.2, lw=0)
        panel.set(xlabel=style.plain(name), yticks=[], ylim=(0, 1.3 * height.max()))
        panel.spines["left"].set_visible(False)
        panel.xaxis.set_major_locator(MaxNLocator(4))
    if prior:
        panels[0].legend(frameon=False, fontsize="small", loc="upper left")
    return _returned(panels)


def autocorrelation(posterior: Posterior, names: Names, lags: int, ax: Any) -> Any:
    draws = _chosen(posterior, names, posterior.model.parameters[:9])
    table = posterior.autocorrelation(range(min(lags + 1, len(posterior.chains))))
    panels = _panels(ax, len(draws), across=3, height=2)
    for panel, name in zip(panels, draws, strict=True):
        panel.axhline(0, color=style.GUIDE, lw=1)
        panel.bar(table.index, table[name], color=colour_of(posterior))
        panel.set(xlabel="lag", ylim=(min(-0.1, table[name].min() - 0.05), 1))
        panel.set_title(style.plain(name), loc="left", fontsize="medium")
    panels[0].set_ylabel("autocorrelation")
    return _returned(panels)


def forest(posterior: Posterior, names: Names, level: float, ax: Axes | None) -> Axes:
    slopes = [term for term in posterior.model.terms if term != "intercept"]
    draws = _chosen(posterior, names, slopes or ["intercept"])
    ax, colour = style.axes(ax, (6.4, 1.2 + 0.35 * len(draws))), colour_of(posterior)
    places = np.arange(len(draws))
    ax.axvline(0, color=style.GUIDE, lw=1)
    for share, width in ((level, 1.5), (0.5, 5)):
        interval = posterior.hpd(share).loc[list(draws)]
        ax.hlines(places, interval["lower"], interval["upper"], color=colour, lw=width)
    ax.plot([values.mean() for values in draws.values()], places, "o", color="white", mec=colour)
    ax.set_yticks(places, [style.plain(name) for name in draws])
    ax.set(ylim=(len(draws) - 0.5, -0.5), xlabel=f"mean, with 50% and {100 * level:g}% intervals")
    return ax


def pair(posterior: Posterior, names: Names, ax: Any) -> Any:
    draws = _chosen(posterior, names, posterior.model.parameters[:4])
    pairs = list(combinations(draws, 2))
    if not pairs:
        raise ValueError("A pair plot needs at least two parameters.")
    panels = _panels(ax, len(pairs), across=3, height=2.1)
    for panel, (x, y) in zip(panels, pairs, strict=True):
        shown = [draws[name].ravel()[:4000] for name in (x, y)]
        panel.plot(*shown, ".", color=colour_of(posterior), ms=3, alpha=0.25, mew=0)
        panel.set(xlabel=style.plain(x), ylabel=style.plain(y))
        panel.xaxis.set_major_locator(MaxNLocator(4))
    return _returned(panels)
