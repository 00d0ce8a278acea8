"""The verbs that predict."""

from typing import Any

import pandas as pd

from bayeslab.arrays import Array
from bayeslab.blocks import working
from bayeslab.effects import predictions
from bayeslab.effects.idle import with_idle_columns
from bayeslab.randomness import Seed, generator
from bayeslab.specification.fitted import Fitted, Sampled


class Predictions(Fitted):
    @working("Predicting")
    def predict(
        self,
        new: Any = None,
        scale: str = "response",
        *,
        level: float = 0.95,
        kind: str = "mean",
        groups: str = "own",
    ) -> pd.DataFrame:
        """The expected response in new rows, or in the data, with a central interval.

        scale:  "response"; "rate", per trial or per unit of exposure; or "link".
        kind:   "mean" for an interval of the mean, "observation" for that of a new observation.
        groups: each row's "own" group effects; "new" ones for unseen levels; those of a "typical"
                group, which are zero; or the "average" over the population of groups.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A").fit()
        >>> fit.predict({"x": 0.5, "A": 10}).round()
           mean  lower  upper
        0  44.0   43.0   46.0
        """
        if kind == "observation" and scale != "response":
            raise ValueError("An observation has no rate or link scale: leave out scale=.")
        predictions.check_scale(self.model.design, scale)
        if kind != "observation":
            new = with_idle_columns(self.model.design, new, scale)
        rows = self.model.design.rows(new, scale, groups, observe=kind == "observation")
        ends = predictions.tails(level)
        band = predictions.band(self, self.model.on(rows), ends, kind, on_link=scale == "link")
        columns = pd.Index(["mean", "lower", "upper"], name=self.model.design.whose(groups))
        return pd.DataFrame(band, rows.index, columns)


class DrawnPredictions(Sampled):
    """Those that only draws can give."""

    @working("Simulating")
    def simulate(self, new: Any = None, seed: Seed = None, *, groups: str = "own") -> Array:
        """A new observation for each draw and each new row, or row of the data: (draws, rows).

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> model.sample(seed=1).simulate({"x": 0.5, "A": [1, 10]}, seed=1).shape
        (4000, 2)
        """
        rng, rows = generator(seed, "y"), self.model.design.rows(new, groups=groups, observe=True)
        return predictions.each_draw(
            self.model.on(rows),
            self.centred_points,
            lambda part, points: part.distribution(points).draw(rng, (len(points), len(part))),
        )

    @working("Predicting")
    def expected(self, new: Any = None, scale: str = "response", *, groups: str = "own") -> Array:
        """The expected response for each draw and each row, without the noise: (draws, rows).

        `predict` summarises these. Subtract two columns for the posterior of a difference.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
        >>> chance = model.sample(seed=1).expected({"x": 10, "f": ["C", "T"]}, scale="rate")
        >>> round(float((chance[:, 1] - chance[:, 0]).mean()), 1)
        0.4
        """
        predictions.check_scale(self.model.design, scale)
        new = with_idle_columns(self.model.design, new, scale)
        return predictions.each_draw(
            self.model.on(self.model.design.rows(new, scale, groups)),
            self.centred_points,
            lambda part, points: predictions.expected(part, points, on_link=scale == "link"),
        )
