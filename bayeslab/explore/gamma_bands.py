"""A gamma regression fitted by hand, with the bands in which its observations should fall."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import gammainc, gammaincinv

from bayeslab.arrays import Array
from bayeslab.explore.base import Explorer
from bayeslab.explore.by_hand import HandFit
from bayeslab.explore.models import as_glm
from bayeslab.explore.picture import Values
from bayeslab.families import Gamma

if TYPE_CHECKING:
    from bayeslab import GLM


def gamma_regression(model: "GLM | None" = None) -> Explorer:
    """Explore y ~ Gamma(shape, mean = exp(β₁ + β₂ × predictor)); by default, for the flowers.

    >>> explorer = gamma_regression().set(beta1=-1, beta2=0.7, shape=3)
    >>> explorer.values["inside_90"] > explorer.set(shape=10).values["inside_90"]
    True
    """
    if model is None:
        from bayeslab import GLM, load

        model = GLM("y ~ log(x)", load("flowers"), family="gamma")
    model = as_glm(model)
    if (
        not isinstance(model.family, Gamma)
        or model.terms[0] != "intercept"
        or len(model.terms) != 2
    ):
        raise ValueError(
            "gamma_regression needs a gamma model with an intercept and one slope. For any other "
            "model, use bl.explore.coefficients(model)."
        )
    return GammaFit(
        model, {"shape": "shape", "beta1": "intercept", "beta2": model.terms[1]}
    ).explorer()


class GammaFit(HandFit):
    bands = {"90% of observations": 0.14, "50%": 0.2}

    def label(self, control: str) -> str:
        return {"beta1": "intercept β₁", "beta2": "slope β₂"}.get(control, control)

    def spread(self, point: Array, curve: Array) -> Values:
        """y × shape / mean is Gamma(shape, 1) in every row."""
        likelihood, shape = self.model.likelihood, point[-1]
        below = gammainc(shape, likelihood.y * shape / np.exp(likelihood.eta(point[:-1])))
        values: Values = {"bands": []}
        for percent in (90, 50):
            edges = gammaincinv(shape, [0.5 - percent / 200, 0.5 + percent / 200]) / shape
            values["bands"].append((curve * edges[0], curve * edges[1]))
            values[f"inside_{percent}"] = float((abs(below - 0.5) <= percent / 200).mean())
        return values

    def readouts(self, values: Values) -> dict[str, str]:
        inside = {f"rows in the {p}% band": f"{values[f'inside_{p}']:.0%}" for p in (50, 90)}
        climb = super().readouts(values)
        del climb["its maximum"]
        return inside | climb
