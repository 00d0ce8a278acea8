"""The logistic curve, beside the straight line that it is made from."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from scipy.special import expit

from bayeslab.explore.artists import Signpost, lost_curves
from bayeslab.explore.base import Explorer
from bayeslab.explore.by_hand import coefficients
from bayeslab.explore.models import as_model
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.sliders import slider
from bayeslab.model.regression import Regression
from bayeslab.plots.style import ACCENT, DATA, GUIDE

if TYPE_CHECKING:
    from bayeslab.models.glm import GLM

X = np.linspace(-5, 5, 201)


def logistic(model: "GLM | None" = None) -> Explorer:
    """Explore q = 1 / (1 + exp(−(β₁ + β₂x))), or fit a model's own βs to its data by hand.

    >>> logistic().set(beta1=-3, beta2=2).values["midpoint"]
    1.5
    """
    if model is not None:
        likelihood = as_model(model).likelihood
        if not (isinstance(likelihood, Regression) and likelihood.family.takes_trials):
            raise ValueError("This is not a binomial model: use bl.explore.coefficients(model).")
        return coefficients(model)
    controls = {
        "beta1": slider("intercept β₁", -6, 6, 0, 0.1),
        "beta2": slider("slope β₂", -4, 4, 1, 0.1),
    }
    return Explorer(_compute, _draw, controls, readouts=_readouts)


def _compute(beta1: float, beta2: float) -> Values:
    z = beta1 + beta2 * X
    return {
        "x": X,
        "z": z,
        "probability": expit(z),
        "at_zero": float(expit(beta1)),
        "midpoint": -beta1 / beta2 if abs(beta2) > 1e-9 else np.nan,
        "odds_ratio": float(np.exp(beta2)),
    }


def _readouts(values: Values) -> dict[str, str]:
    midpoint = values["midpoint"]
    return {
        "q at x = 0": f"{values['at_zero']:.3f}",
        "q is ½ at": "no one x" if np.isnan(midpoint) else f"x = {midpoint:z.2f}",
        "odds ratio for a step in x": f"{values['odds_ratio']:.3g}",
    }


def _draw(figure: Figure) -> Move:
    left, right = figure.subplots(1, 2, width_ratios=[2, 3])
    left.set(title="A straight line…", ylabel="log odds  z = β₁ + β₂x", ylim=(-8.4, 8.4))
    right.set(title="…squeezed between 0 and 1", ylabel="probability  q = 1 / (1 + exp(−z))")
    right.set(ylim=(-0.025, 1.025), yticks=np.linspace(0, 1, 5))
    curves, dots = [], []
    for ax, middle in ((left, 0), (right, 0.5)):
        ax.set(xlim=(X[0], X[-1]), xlabel="x")
        ax.axhline(middle, color=GUIDE, lw=0.8, ls=":")
        ax.axvline(0, color=GUIDE, lw=0.8, ls=":")
        curves += ax.plot([], [], color=ACCENT, lw=2.8)
        dots += ax.plot([], [], "o", color=DATA, mec="white", ms=7)
    sign = Signpost(left)

    def move(values: Values) -> list[Artist]:
        curves[0].set_data(X, values["z"])
        curves[1].set_data(X, values["probability"])
        dots[0].set_data([0, values["midpoint"]], [values["beta1"], 0])
        dots[1].set_data([0, values["midpoint"]], [values["at_zero"], 0.5])
        return [*curves, *dots, sign.say(lost_curves(left, values["z"], "z goes"))]

    return move
