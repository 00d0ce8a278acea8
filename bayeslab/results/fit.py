"""A maximum-likelihood fit."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from bayeslab.arrays import Array
from bayeslab.design.design import Rows
from bayeslab.display import Card, number
from bayeslab.inference.maximum_likelihood import Estimate
from bayeslab.randomness import generator
from bayeslab.results.result import Result, tails

if TYPE_CHECKING:
    from bayeslab.models.glm import GLM


class Fit(Result):
    """What `GLM.fit` returns. Gaussian and gamma intervals use t, and the others the normal.

    >>> import bayeslab as bl
    >>> fit = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N").fit()
    >>> round(fit.log_likelihood, 1), round(fit.deviance, 1), round(fit.aic, 1)
    (-133.1, 123.0, 272.2)
    """

    estimate: Estimate

    def __init__(self, model: "GLM", estimate: Estimate) -> None:
        vars(self).update(model=model, estimate=estimate)

    @property
    def point(self) -> Array:
        return self.estimate.point

    @property
    def estimates(self) -> pd.Series:
        """The maximum-likelihood value of each parameter, variance, shape or theta included."""
        beta, extra = self._printed[0], self.point[len(self.model.terms) :]
        return pd.Series(np.append(beta, extra), self.model.parameters, name="estimate")

    @cached_property
    def log_likelihood(self) -> float:
        return float(self.model.likelihood(self.point[None])[0])

    @cached_property
    def deviance(self) -> float:
        """Twice the log-likelihood lost against a model that fits every row, as R gives it."""
        return float(np.sum(self.model.likelihood.residuals(self.point, "deviance") ** 2))

    @cached_property
    def pearson_chi2(self) -> float:
        return float(np.sum(self.model.likelihood.residuals(self.point, "pearson") ** 2))

    @property
    def degrees_of_freedom(self) -> int:
        """Rows less coefficients."""
        return len(self.model.design.y) - len(self.model.terms)

    @property
    def dispersion(self) -> float:
        """Pearson χ² for each degree of freedom. For counts it should be near 1."""
        return self.pearson_chi2 / self.degrees_of_freedom if self.degrees_of_freedom else np.nan

    @property
    def n_parameters(self) -> int:
        return len(self.model.parameters)

    @property
    def aic(self) -> float:
        """−2 log L + 2 × parameters. Smaller is better."""
        return -2 * self.log_likelihood + 2 * self.n_parameters

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Each coefficient's estimate, standard error, confidence interval and p-value.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ log(x)", bl.load("flowers"), family="gamma").fit()
        >>> fit.summary().round(2)
                   estimate    se  lower  upper  p_value
        intercept     -1.04  0.12  -1.28  -0.80      0.0
        log(x)         0.68  0.07   0.55   0.82      0.0
        """
        beta, se = self._printed
        p_value = 2 * special.stdtr(self.estimate.df, -np.abs(beta / se))
        table = np.column_stack([beta, se, self._coefficients(tails(level)), p_value])
        return pd.DataFrame(
            table, self.model.terms, ["estimate", "se", "lower", "upper", "p_value"]
        )

    @cached_property
    def _printed(self) -> tuple[Array, Array]:
        p = len(self.model.terms)
        return self.estimate.of(self.model.centring.to_printed[:p, :p])

    def _coefficients(self, probabilities: Array) -> Array:
        return self._interval(*self._printed, probabilities)

    def _interval(self, middle: Array, se: Array, probabilities: Array) -> Array:
        return middle[:, None] + np.outer(se, special.stdtrit(self.estimate.df, probabilities))

    def _mean_band(self, rows: Rows, probabilities: Array, on_link: bool) -> Array:
        eta, se = self.estimate.of(rows.X - self.model.centring.means)
        eta = eta + rows.offset
        band = np.column_stack([eta, self._interval(eta, se, probabilities)])
        return band if on_link else self.model.family.mean(band, rows.trials[:, None])

    def _observation_band(self, rows: Rows, probabilities: Array) -> Array:
        if not self.model.family.linear:
            return super()._observation_band(rows, probabilities)
        mu, se = self.estimate.of(rows.X - self.model.centring.means)
        return self._interval(mu + rows.offset, np.sqrt(se**2 + self.dispersion), probabilities)

    @cached_property
    def centred_points(self) -> Array:
        """Draws from the estimate's sampling distribution, for bands of new observations."""
        family, best, size = self.model.family, self.estimate, 10_000
        rng, p = generator(0, "estimate"), len(self.model.terms)
        noise = rng.standard_normal((size, len(best.point))) @ best.frame.T
        points = best.point + noise
        if family.free_dispersion:
            inflation = best.df / rng.chisquare(best.df, size)
            points[:, :p] = best.point[:p] + noise[:, :p] * np.sqrt(inflation)[:, None]
            points[:, p] = family.extra_for(self.dispersion * inflation)
        elif family.extra:  # 1/θ is the one that is roughly normal
            points[:, p] = best.point[p] / np.maximum(1 - noise[:, p], 1e-9)
        return points

    def _card(self) -> Card:
        table, extra = self.summary(), self.model.family.extra
        table["p_value"] = [f"{p:.4f}" if p >= 1e-4 else "<0.0001" for p in table["p_value"]]
        figures = [f"log-likelihood {self.log_likelihood:.2f}", f"AIC {self.aic:.2f}"]
        figures.append(f"deviance {number(self.deviance)} on {self.degrees_of_freedom:,} df")
        figures += [f"{extra} {number(self.point[-1])}"] * bool(extra)
        notes = [", ".join(figures)]
        if np.isinf(self.point[-1]):
            notes.append("The counts show no overdispersion, so this is the Poisson limit.")
        title = f"Maximum-likelihood fit: {self.model.formula}"
        return Card(title, self.model.description(), table, notes)
