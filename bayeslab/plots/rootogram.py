"""A hanging rootogram: which counts the model makes too often, and which too seldom."""

import numpy as np
from matplotlib.axes import Axes

from bayeslab.plots import layout, style
from bayeslab.plots.layout import colour_of
from bayeslab.plots.predictive import label_response
from bayeslab.plots.replicates import MOST_WHOLE_BINS, Replicates
from bayeslab.randomness import Seed
from bayeslab.specification.fitted import Fitted

BAR = 0.8  # of its bin's width


@np.errstate(all="ignore")
def rootogram(result: Fitted, seed: Seed, ax: Axes | None) -> Axes:
    """On a square-root scale, chance moves rare counts about as far as common ones."""
    if not result.model.likelihood.discrete:
        raise ValueError("A rootogram is for counts. For measurements, use plot_predictive().")
    replicates, colour, y = Replicates(result, seed), colour_of(result), result.model.design.y
    edges = replicates.edges()
    are_joined = len(edges) > MOST_WHOLE_BINS / 2 and edges[1] - edges[0] > 1  # counts in a bin
    if are_joined and np.median(y) < MOST_WHOLE_BINS / 2:
        edges = np.arange(MOST_WHOLE_BINS + 2) - 0.5  # most are small, so keep each apart
    seen, simulated = replicates.histograms(np.arange(len(y)), edges)
    expected, middles = np.sqrt(simulated.mean(axis=0)), replicates.middles(edges)
    most, least = expected - np.sqrt(np.quantile(simulated, [0.05, 0.95], axis=0))

    ax, bars = style.axes(ax), {"color": style.GUIDE, "alpha": 0.55, "label": "observed"}
    ax.bar(middles, -np.sqrt(seen), BAR * np.diff(edges), expected, **bars)  # type: ignore[arg-type]
    ax.plot(middles, expected, "o-", color=colour, ms=4, label="expected")
    band = {"color": colour, "alpha": 0.25, "label": "where 90% of bars end"}
    ax.stairs(most, edges, baseline=least, fill=True, **band)  # type: ignore[arg-type]
    ax.axhline(0, color=style.DATA, lw=1)
    ax.use_sticky_edges = False
    ax.set_ylabel("√(number of rows)")
    label_response(result, ax)
    layout.legend_on_top(ax)
    title = "A bar that ends below the band is a count that is too common"
    if beyond := result.model.likelihood.observed.count - int(seen.sum()):
        title += f"\nRows with counts above {edges[-1] - 0.5:,.0f} are not shown: {beyond:,}"
    layout.title(ax, title)
    return ax
