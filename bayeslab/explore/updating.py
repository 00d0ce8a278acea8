"""Prior × likelihood ∝ posterior, for a survival probability, one seed at a time."""

from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.special import betaln, xlog1py, xlogy

from bayeslab.arrays import Array
from bayeslab.distributions.bounded import Beta
from bayeslab.explore.artists import Band, Signpost, in_reach, key, lost_peak
from bayeslab.explore.base import Explorer
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.sliders import slider
from bayeslab.plots.style import DATA, LIKELIHOOD, POSTERIOR, PRIOR

SEEDS = "101101110110111001111010111011101101011110110111011001111011"  # made up; 1 survived
Q = np.linspace(0, 1, 501)
MOST = 1000  # outcomes; the curves of many more would be narrower than the grid


def update(outcomes: ArrayLike | None = None) -> Explorer:
    """Watch a Beta(a, b) prior become a posterior as outcomes (1 survived, 0 died) arrive.

    >>> update([1, 0, 1, 1]).set(a=1, b=1, n=3).values["posterior_mean"]  # (1 + 2) / (2 + 3)
    0.6
    """
    given = np.asarray([int(each) for each in SEEDS] if outcomes is None else outcomes)
    if given.ndim != 1 or not 1 <= len(given) <= MOST or not set(given.tolist()) <= {0, 1}:
        raise ValueError(
            f"outcomes must be a list of 1 to {MOST:,} values, each 1 (survived) or 0 (died)."
        )
    survived = given.astype(bool)
    controls = {
        "n": slider("seeds seen", 0, len(given), min(5, len(given)), 1, colour=LIKELIHOOD),
        "a": slider("prior a (survived)", 0.5, 30, 2, 0.5, colour=PRIOR),
        "b": slider("prior b (died)", 0.5, 30, 2, 0.5, colour=PRIOR),
    }
    compute, draw = partial(_compute, survived), partial(_draw, survived)
    about = "The prior, likelihood and posterior of a survival probability"
    return Explorer(compute, draw, controls, readouts=_readouts, play="n", about=about)


def _beta_density(q: Array | float, a: float, b: float) -> Array:
    """qᵃ⁻¹ (1 − q)ᵇ⁻¹ ÷ B(a, b). At 0 and 1 it is the limit, which may be infinite."""
    return np.exp(xlogy(a - 1, q) + xlog1py(b - 1, -q) - betaln(a, b))


def _compute(outcomes: np.ndarray, n: int, a: float, b: float) -> Values:
    survived = int(outcomes[:n].sum())
    died = n - survived
    return {
        "survived": survived,
        "q": Q,
        "prior": _beta_density(Q, a, b),
        "likelihood": _beta_density(Q, 1 + survived, 1 + died),  # scaled to an area of 1
        "posterior": _beta_density(Q, a + survived, b + died),
        "prior_mean": a / (a + b),
        "estimate": survived / n if n else np.nan,
        "posterior_mean": (a + survived) / (a + b + n),
        "interval": tuple(Beta(a + survived, b + died).quantile(np.array([0.025, 0.975])).tolist()),
    }


def _readouts(values: Values) -> dict[str, str]:
    seen = f"{values['survived']} of {values['n']} = {values['estimate']:.2f}"
    return {
        "prior mean": f"{values['prior_mean']:.2f}",
        "survived": seen if values["n"] else "none seen",
        "posterior mean": f"{values['posterior_mean']:.2f}",
        "central 95% interval": "{:.2f} to {:.2f}".format(*values["interval"]),
    }


def _draw(outcomes: np.ndarray, figure: Figure) -> Move:
    strip, ax = figure.subplots(2, height_ratios=[1, 14])
    strip.set(xlim=(-1, len(outcomes)), ylim=(-1, 1))
    strip.axis("off")
    size = float(np.clip(380 / len(outcomes), 2, 8))
    strip.plot(np.zeros(len(outcomes)), ".", color="#BBBBBB", ms=size / 3)
    (alive,) = strip.plot([], [], "o", color=DATA, ms=size, label="survived")
    (dead,) = strip.plot([], [], "o", color=DATA, mfc="white", ms=size, label="died")

    n, k = len(outcomes), outcomes.sum()
    top = 1.35 * max(6.0, float(_beta_density((k + 2) / (n + 4), k + 2, n - k + 2)))
    ax.set(xlim=(0, 1), ylim=(0, top), xlabel="survival probability q", ylabel="density")
    curves = {
        "prior": ax.plot([], [], color=PRIOR, label="prior")[0],
        "likelihood": ax.plot([], [], "--", color=LIKELIHOOD, label="likelihood (scaled)")[0],
        "posterior": ax.plot([], [], color=POSTERIOR, lw=2.8, label="posterior")[0],
    }
    prior, interval = Band(ax, PRIOR, 0.12), Band(ax, POSTERIOR, 0.22)
    sign = Signpost(ax)
    key(figure, [*curves.values(), alive, dead])

    def move(values: Values) -> list[Artist]:
        for name, curve in curves.items():
            curve.set_data(Q, in_reach(ax, values[name]))
        prior.between(Q, 0, values["prior"])
        lower, upper = values["interval"]
        inside = np.linspace(lower, upper, 120)
        interval.between(inside, 0, np.interp(inside, Q, in_reach(ax, values["posterior"])))
        for dots, which in ((alive, outcomes), (dead, ~outcomes)):
            places = np.flatnonzero(which[: values["n"]])
            dots.set_data(places, np.zeros(len(places)))
        sign.say(*(lost_peak(ax, Q, values[name], f"the {name}") for name in curves))
        return [prior, interval, *curves.values(), alive, dead, sign]

    return move
