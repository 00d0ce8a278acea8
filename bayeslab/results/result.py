"""What a fit and a posterior have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.blocks import working
from bayeslab.display import Displayed
from bayeslab.effects.predictions import tails
from bayeslab.results.answers import Answers
from bayeslab.results.categories import Categories
from bayeslab.results.groups import Groups
from bayeslab.results.predictions import Predictions
from bayeslab.results.write_up import WriteUp
from bayeslab.specification.regression import RegressionStructure

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(Predictions, Answers, Groups, Categories, WriteUp, Displayed):
    @abstractmethod
    def _coefficients(self, probabilities: Array) -> Array:
        """Quantiles of each coefficient."""

    def ratios(self, level: float = 0.95) -> pd.DataFrame:
        """exp(β): what one unit more of each term multiplies the odds, or the rate, by.

        A posterior gives the median and a central interval.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N").fit()
        >>> fit.ratios().round(1)
                ratio  lower  upper
        x         7.0    5.4    9.2
        f[T.T]    7.5    4.8   11.9
        """
        structure = self.model.structure
        if not isinstance(structure, RegressionStructure):
            raise ValueError("Only a GLM has ratios of its own. Try effect(..., kind='ratio').")
        if not structure.family.link.has_ratios:
            raise ValueError(
                f"With the {structure.family.link} link, exp(β) is not a ratio. Read the "
                "coefficients in summary(), or use a logit or log link."
            )
        slopes = np.flatnonzero(
            ~np.concatenate([c.intercepts for c in structure.centrings.values()])
        )
        if not slopes.size:
            raise ValueError("Ratios need a slope beside an intercept. For rates, use predict().")
        with np.errstate(over="ignore"):
            ratios = np.exp(self._coefficients(np.append(0.5, tails(level))))
        terms = [self.model.terms[j] for j in slopes]
        return pd.DataFrame(ratios[slopes], terms, ["ratio", "lower", "upper"])

    @working("Plotting")
    def plot(
        self,
        x: str | None = None,
        by: str | None = None,
        *,
        kind: str | None = None,
        levels: float | Sequence[float] = 0.95,
        groups: str = "own",
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The data against predictor `x`, with a curve and bands for each level of `by`.

        kind:   "mean" for bands of the mean, "observation" for those of new observations. An
                ordinal model shows each category's "probability", unless you ask for those.
        groups: "own" adds a thin line for each group; or "typical", "new" or "average", as in
                `predict`. For a panel for each group, give its name as `by`.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ log(x)", bl.load("flowers"), family="gamma").fit()
        >>> fit.plot(kind="observation", levels=[0.5, 0.9]).get_xlabel()
        'x'
        """
        from bayeslab.plots.regression import regression

        return regression(self, x, by, kind, sorted(np.atleast_1d(levels).tolist()), groups, ax)
