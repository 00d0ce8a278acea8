"""The same counts, fitted without and with the area that they were counted in."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from bayeslab.arrays import Array
from bayeslab.distributions.counts import Poisson
from bayeslab.explore.artists import key
from bayeslab.explore.base import Explorer
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.sliders import slider
from bayeslab.plots.style import ACCENT, DATA, LIKELIHOOD

# A made-up survey. Each site keeps its luck, so its count changes only as its mean does.
SITES = 60
X = np.linspace(0, 1, SITES)
_rng = np.random.default_rng(728)  # a seed with which these three are uncorrelated
LUCK = (_rng.permutation(SITES) + 0.5) / SITES
SCATTER = (_rng.permutation(SITES) + 0.5) / SITES  # the part of area that is unrelated to x
DESIGN = np.column_stack([np.ones(SITES), X])
NEWTON_STEPS = 8  # from a flat start, five reach the maximum to every digit shown


def offset() -> Explorer:
    """See a trend appear from nothing when larger sites have larger x, and an offset remove it.

    >>> values = offset().set(correlation=0.9, effect=0).values
    >>> round(values["slope_without"]), round(values["slope_with"])
    (1, 0)
    """
    controls = {
        "correlation": slider("area goes with x", -1, 1, 0.8, 0.05),
        "effect": slider("true slope of x", -1, 1, 0, 0.05, colour=ACCENT),
    }
    return Explorer(_compute, _draw, controls, readouts=_readouts)


def _compute(correlation: float, effect: float) -> Values:
    size = correlation * (X - 0.5) + np.sqrt(max(0, 1 - correlation**2)) * (SCATTER - 0.5)
    area, density = 10 * np.exp(1.4 * size), 3 * np.exp(effect * (X - 0.5))
    count = Poisson(area * density).quantile(LUCK)
    values: Values = {"x": X, "area": area, "count": count, "density": density}
    for name, log_area in (("without", np.zeros(SITES)), ("with", np.log(area))):
        (intercept, slope), se = _fit(count, log_area)
        values[f"curve_{name}"] = np.exp(intercept + slope * X)
        values[f"slope_{name}"], values[f"se_{name}"] = float(slope), se
    return values


def _fit(count: Array, log_area: Array) -> tuple[Array, float]:
    """The two coefficients of a Poisson regression on x, and the slope's standard error.

    This is Newton's method. `GLM.fit` gives the same, but its checks would halve the frame rate.
    """
    beta = np.array([np.log(count.sum() / np.exp(log_area).sum()), 0])
    for _ in range(NEWTON_STEPS):
        mean = np.exp(DESIGN @ beta + log_area)
        covariance = np.linalg.inv(DESIGN.T * mean @ DESIGN)
        beta = beta + covariance @ DESIGN.T @ (count - mean)
    return beta, float(np.sqrt(covariance[1, 1]))


def _readouts(values: Values) -> dict[str, str]:
    def slope(name: str) -> str:
        margin = 1.96 * values[f"se_{name}"]
        return f"{values[f'slope_{name}']:z.2f} ± {margin:.2f}"

    return {
        "slope without the offset (95%)": slope("without"),
        "true slope": f"{values['effect']:z.2f}",
        "slope with the offset (95%)": slope("with"),
    }


def _draw(figure: Figure) -> Move:
    left, right = figure.subplots(1, 2)
    left.set(title="Area ignored", ylabel="plants counted", ylim=(0, 120))
    right.set(title="With log(area) as an offset", ylabel="plants per unit of area", ylim=(0, 7.5))
    dots, curves = [], []
    for ax in (left, right):
        ax.set(xlim=(-0.04, 1.04), xlabel="x")
        look = {"color": DATA, "alpha": 0.45, "lw": 0, "label": "a site (dot size: its area)"}
        dots.append(ax.scatter(X, X, 40, **look))  # type: ignore[arg-type]
        curves += ax.plot([], [], color=LIKELIHOOD, lw=2.8, label="fitted")
    (truth,) = right.plot([], [], "--", color=ACCENT, lw=1.8, label="true density")
    key(figure, [dots[0], curves[0], truth])

    def move(values: Values) -> list[Artist]:
        heights = values["count"], values["count"] / values["area"]
        for sites, curve, y, name in zip(dots, curves, heights, ("without", "with"), strict=True):
            sites.set_offsets(np.column_stack([X, y]))
            sites.set_sizes(3.5 * values["area"])
            curve.set_data(X, values[f"curve_{name}"])
        truth.set_data(X, values["density"])
        return [*dots, *curves, truth]

    return move
