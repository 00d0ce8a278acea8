"""Pictures of the draws themselves."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bayeslab.arrays import Array
from bayeslab.distributions.transforms import ORDERED
from bayeslab.inference import diagnostics
from bayeslab.limits import RunSize, probability
from bayeslab.plots import layout, smoothing, style
from bayeslab.plots.layout import colour_of
from bayeslab.randomness import generator
from bayeslab.specification.fitted import Sampled

Names = str | Sequence[str] | None
POINTS = 200  # of a density's curve
PRIOR_ITERATIONS = (500, 10_000)  # the fewest and the most
PRIOR_NUMBERS = 2_500_000  # in one chain, which thousands of group effects could pass


def _chosen(posterior: Sampled, names: Names, default: Sequence[str]) -> dict[str, Array]:
    names = [names] if isinstance(names, str) else names
    names = default if names is None else names
    return {name: posterior.draws[name] for name in map(posterior.model.name_of, names)}


def _panels(ax: Any, count: int, across: int, height: float) -> Array:
    """The given axes, or a new grid of them."""
    if ax is None:
        down, across = layout.grid_for(count, across)
        size = (7.2, 0.5 + height * down) if count > 1 else (6.4, 3.4)
        ax = layout.panels(count, across, size)
    return layout.one_each(ax, count)


def _returned(panels: Array) -> Any:
    return panels[0] if len(panels) == 1 else panels


def _smooth(values: Array, x: Array) -> Array:
    return np.interp(x, *smoothing.density(values[np.isfinite(values)]), left=0, right=0)


def _is_ordered(posterior: Sampled, name: str) -> bool:
    """Then its own prior is not the whole story, since its neighbours hem it in."""
    owner = posterior.model.structure.owners.get(name)
    return owner is not None and owner.transform == ORDERED


def trace(posterior: Sampled, names: Names, ax: Any) -> Any:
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


def density(posterior: Sampled, names: Names, prior: bool, ax: Any) -> Any:
    draws = _chosen(posterior, names, posterior.model.parameters[:9])
    panels, colour = _panels(ax, len(draws), across=3, height=2), colour_of(posterior)
    model, rng = posterior.model, generator(0, "prior")
    size = RunSize(int(np.clip(PRIOR_NUMBERS / len(posterior.point), *PRIOR_ITERATIONS)))
    before = model.printed(model.draw_prior(rng, size).draws) if prior else {}
    for panel, (name, values) in zip(panels, draws.items(), strict=True):
        low, high = np.quantile(values, [0.001, 0.999])
        if prior:  # widen the view towards the prior, but keep the posterior in sight
            ends, reach = np.quantile(before[name], [0.01, 0.99]), 2 * (high - low)
            low, high = np.clip(ends[0], low - reach, low), np.clip(ends[1], high, high + reach)
            x, own = np.linspace(low, high, POINTS), model.priors.get(name)
            exact = own is not None and not own.centred and not _is_ordered(posterior, name)
            height = own.density(x) if own and exact else _smooth(before[name], x)
            panel.plot(x, height, color=style.PRIOR, label="prior")
        x = np.linspace(low, high, POINTS)
        height = _smooth(values, x)
        panel.plot(x, height, color=colour, label="posterior")
        panel.fill_between(x, height, color=colour, alpha=0.2, lw=0)
        panel.set(xlabel=style.plain(name), yticks=[], ylim=(0, 1.3 * height.max()))
        panel.spines["left"].set_visible(False)
        panel.xaxis.set_major_locator(MaxNLocator(4))
    if prior:
        panels[0].legend(frameon=False, fontsize="small", loc="upper left")
    return _returned(panels)


def autocorrelation(posterior: Sampled, names: Names, lags: int, ax: Any) -> Any:
    draws = _chosen(posterior, names, posterior.model.parameters[:9])
    table = diagnostics.autocorrelation(np.stack(list(draws.values()), axis=-1))[: lags + 1]
    panels = _panels(ax, len(draws), across=3, height=2)
    for panel, name, alike in zip(panels, draws, table.T, strict=True):
        panel.axhline(0, color=style.GUIDE, lw=1)
        panel.bar(range(len(alike)), alike, color=colour_of(posterior))
        panel.set(xlabel="lag", ylim=(min(-0.1, alike.min() - 0.05), 1))
        panel.set_title(style.plain(name), loc="left", fontsize="medium")
    panels[0].set_ylabel("autocorrelation")
    return _returned(panels)


def forest(posterior: Sampled, names: Names, level: float, ax: Axes | None) -> Axes:
    slopes = [term for term in posterior.model.terms if term != "intercept"]
    draws = _chosen(posterior, names, slopes or ["intercept"])
    ax, colour = style.axes(ax, (6.4, 1.2 + 0.35 * len(draws))), colour_of(posterior)
    places = np.arange(len(draws))
    ax.axvline(0, color=style.GUIDE, lw=1)
    for share, width in ((probability(level), 1.5), (0.5, 5)):
        ends = diagnostics.hpd(np.column_stack([v.ravel() for v in draws.values()]), share)
        ax.hlines(places, ends[:, 0], ends[:, 1], color=colour, lw=width)
    ax.plot([values.mean() for values in draws.values()], places, "o", color="white", mec=colour)
    ax.set_yticks(places, [style.plain(name) for name in draws])
    ax.set(ylim=(len(draws) - 0.5, -0.5), xlabel=f"mean, with 50% and {100 * level:g}% intervals")
    return ax


def pair(posterior: Sampled, names: Names, ax: Any) -> Any:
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
