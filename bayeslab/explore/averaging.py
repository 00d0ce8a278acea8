"""One step in the log odds, and what it does to rows that start in different places."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.special import expit, ndtri

from bayeslab.explore.artists import key
from bayeslab.explore.base import Explorer
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.sliders import slider
from bayeslab.plots.style import ACCENT, DATA, GUIDE, POSTERIOR

ROWS = 25
SCORES = ndtri((np.arange(ROWS) + 0.5) / ROWS)  # evenly through a bell curve
REACH = 9.5  # of the log odds in the picture: room for every row at the ends of the sliders
TALLEST = 0.5  # a change in probability that no step on the slider can pass


def average_effect() -> Explorer:
    """Give made-up rows the same step in log odds, and compare their changes in probability.

    >>> values = average_effect().set(spread=3).values
    >>> round(values["average_effect"], 2), round(values["effect_on_average_row"], 2)
    (-0.1, -0.22)
    """
    controls = {
        "intercept": slider("intercept", -3, 3, 0.5, 0.1),
        "spread": slider("spread", 0, 3, 1.2, 0.1),
        "step": slider("step", -2, 2, -0.9, 0.1),
    }
    return Explorer(_compute, _draw, controls, readouts=_readouts)


def _compute(intercept: float, spread: float, step: float) -> Values:
    log_odds = intercept + spread * SCORES
    changes = expit(log_odds + step) - expit(log_odds)
    return {
        "log_odds": log_odds,
        "changes": changes,
        "average_effect": float(changes.mean()),
        "effect_on_average_row": float(expit(intercept + step) - expit(intercept)),
    }


def _readouts(values: Values) -> dict[str, str]:
    return {
        "average effect": f"{values['average_effect']:+z.3f}",
        "effect on the average row": f"{values['effect_on_average_row']:+z.3f}",
    }


def _draw(figure: Figure) -> Move:
    left, right = figure.subplots(1, 2)
    z = np.linspace(-REACH, REACH, 200)
    left.plot(z, expit(z), color=GUIDE, lw=1.5)
    left.set(title="Where each row starts", ylabel="probability", ylim=(-0.03, 1.03))
    right.axhline(0, color=GUIDE, lw=0.8)
    right.set(title="How far it moves", ylabel="change in probability", ylim=(-TALLEST, TALLEST))
    for ax in (left, right):
        ax.set(xlim=(-REACH, REACH), xlabel="log odds before the step")
    moves = LineCollection([], color=ACCENT, lw=1.2, label="its change")
    left.add_collection(moves)
    (starts,) = left.plot([], [], "o", color=DATA, ms=3.5, label="a row")
    (changes,) = right.plot([], [], "o", color=ACCENT, ms=4)
    average = right.axhline(0, color=POSTERIOR, lw=2, label="average effect")
    (middle,) = right.plot([], [], "o", color=DATA, mfc="none", ms=10, label="the average row")
    key(figure, [starts, moves, middle, average])

    def move(values: Values) -> list[Artist]:
        z, change = values["log_odds"], values["changes"]
        moves.set_segments(
            [[(x, p), (x, p + d)] for x, p, d in zip(z, expit(z), change, strict=True)]
        )
        starts.set_data(z, expit(z))
        changes.set_data(z, change)
        average.set_ydata([values["average_effect"]] * 2)
        middle.set_data([values["intercept"]], [values["effect_on_average_row"]])
        return [moves, starts, average, changes, middle]

    return move
