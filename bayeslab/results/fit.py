"""A maximum-likelihood fit."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from bayeslab.arrays import Array
from bayeslab.checks import residuals
from bayeslab.display import MOST_ROWS, Card, Unchangeable, number
from bayeslab.effects.answer import p_value
from bayeslab.effects.predictions import bounded_wald, tails, wald
from bayeslab.results.handover import Handover
from bayeslab.results.result import Result


class Fit(Unchangeable, Handover, Result):
    """What `fit` returns. Intervals use t where a spread or a group's sd had to be estimated.

    >>> import bayeslab as bl
    >>> fit = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N").fit()
    >>> round(fit.log_likelihood, 1), round(fit.deviance, 1), round(fit.aic, 1)
    (-133.1, 123.0, 272.2)
    """

    @property
    def estimates(self) -> pd.Series:
        """The best value of every parameter: the coefficients, then sigma, theta or the like."""
        values = self.model.printed(self.point)
        return pd.Series([float(each) for each in values.values()], list(values), name="estimate")

    @property
    def log_likelihood(self) -> float:
        """At its maximum, with any group effects integrated out. It is never REML's."""
        return self.estimate.log_likelihood

    @cached_property
    def deviance(self) -> float:
        """Twice the log-likelihood lost against a model that fits every row, as R gives it.

        It is NaN for a `Model` that has no deviance residuals.
        """
        if not residuals.has_deviance(self.model.likelihood, self.point):
            return np.nan
        return self._sum_of_squares("deviance")

    @cached_property
    def pearson_chi2(self) -> float:
        """The sum of the squared Pearson residuals."""
        return self._sum_of_squares("pearson")

    @property
    def degrees_of_freedom(self) -> int:
        """Rows less coefficients. In a `Model` every parameter counts as one, an sd too."""
        return self.model.design.observed.count - len(self.model.terms)

    @property
    def dispersion(self) -> float:
        """Pearson χ² for each degree of freedom. For counts it should be near 1."""
        return self.pearson_chi2 / self.degrees_of_freedom if self.degrees_of_freedom else np.nan

    @property
    def n_parameters(self) -> int:
        """As AIC counts them."""
        return len(self.model.parameters)

    @property
    def aic(self) -> float:
        """−2 log L + 2 × parameters. Smaller is better."""
        return -2 * self.log_likelihood + 2 * self.n_parameters

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Each coefficient's estimate, standard error, confidence interval and p-value.

        The p-value tests whether it is zero, so a parameter that cannot be zero has none.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ log(x)", bl.load("flowers"), family="gamma").fit()
        >>> fit.summary().round(2)
                   estimate    se  lower  upper  p_value
        intercept     -1.04  0.12  -1.28  -0.80      0.0
        log(x)         0.68  0.07   0.55   0.82      0.0
        """
        beta, se, df = self._printed
        p = 2 * special.stdtr(df, -np.abs(beta / se))
        p[list(self._ranges_without_zero)] = np.nan
        table = np.column_stack([beta, se, self._coefficients(tails(level)), p])
        columns = ["estimate", "se", "lower", "upper", "p_value"]
        return pd.DataFrame(table, self.model.terms, columns)

    @cached_property
    def _printed(self) -> tuple[Array, Array, Array | float]:
        p = len(self.model.terms)
        return self.estimate.combinations(self.model.structure.to_printed[:p, :p])

    def _coefficients(self, probabilities: Array) -> Array:
        beta, se, df = self._printed
        ends = wald(beta, se, df, probabilities)
        for j, (low, high) in self._ranges_without_zero.items():
            ends[j] = bounded_wald(beta[[j]], se[[j]], df, probabilities, low, high)
        return ends

    @cached_property
    def _ranges_without_zero(self) -> dict[int, tuple[float, float]]:
        """By its place among the coefficients: that of a `Model`'s sigma, rate or probability."""
        owners = self.model.structure.owners
        scales = (owners[name].transform for name in self.model.terms)
        return {j: (s.low, s.high) for j, s in enumerate(scales) if not s.low < 0 < s.high}

    def _sum_of_squares(self, kind: str) -> float:
        each = residuals.of(self, kind).to_numpy()
        return float(each**2 @ self.model.design.observed.frequency)

    def _card(self) -> Card:
        table, model = self.summary(), self.model
        table["p_value"] = list(map(p_value, table["p_value"]))
        figures = [f"log-likelihood {self.log_likelihood:.2f}", f"AIC {self.aic:.2f}"]
        if model.structure.has_deviance:
            figures.append(f"deviance {number(self.deviance)} on {self.degrees_of_freedom:,} df")
        further = self.estimates[model.parameters[len(model.terms) :]]
        values = [f"{name} {number(value)}" for name, value in further.head(MOST_ROWS).items()]
        if len(further) > MOST_ROWS:
            values.append(f"and {len(further) - MOST_ROWS} more in .estimates")
        lines = [figures + values] if len(values) < 2 else [figures, values]
        notes = [*map(", ".join, lines), *self.estimate.notes]
        title = f"{self.estimate.method} fit: {model.formula}"
        return Card(title, model.description(), table if len(table) else None, notes)
