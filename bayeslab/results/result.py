"""What a fit and a posterior have in common: predictions, ratios, residuals, checks, plots."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.design.design import Rows
from bayeslab.display import Immutable
from bayeslab.inference.blocks import blocks, progress
from bayeslab.limits import probability
from bayeslab.messages import look_up
from bayeslab.randomness import generator

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from bayeslab.models.glm import GLM
    from bayeslab.results.checks import Report


def tails(level: float) -> Array:
    """The two probabilities that bound a central interval."""
    return np.array([1 - probability(level), 1 + level]) / 2


def quantiles(values: Array, probabilities: Array, whole: bool = False) -> Array:
    """np.quantile along each row, by a sort, which is several times faster: (rows, quantiles).

    With `whole`, each is one of the values, as suits counts.
    """
    values, place = np.sort(values), np.asarray(probabilities) * (values.shape[1] - 1)
    if whole:
        return values[:, np.round(place).astype(int)]
    below, above = values[:, np.floor(place).astype(int)], values[:, np.ceil(place).astype(int)]
    return np.where(above > below, below + (above - below) * (place % 1), below)


class Result(Immutable, ABC):
    model: "GLM"
    is_prior = False

    @property
    @abstractmethod
    def point(self) -> Array:
        """The best single value of the parameters, centred."""

    @property
    @abstractmethod
    def centred_points(self) -> Array:
        """Plausible values of the parameters, one set in each row."""

    @abstractmethod
    def _mean_band(self, rows: Rows, probabilities: Array, on_link: bool) -> Array:
        """For each row, the expected response and its quantiles."""

    @abstractmethod
    def _coefficients(self, probabilities: Array) -> Array:
        """Quantiles of each coefficient."""

    def predict(
        self, new: Any = None, scale: str = "response", *, level: float = 0.95, kind: str = "mean"
    ) -> pd.DataFrame:
        """The expected response in new rows, or in the data, with a central interval.

        scale: "response"; "rate", per trial or per unit of exposure; or "link".
        kind:  "mean" for an interval of the mean, "observation" for that of a new observation.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A").fit()
        >>> fit.predict({"x": 0.5, "A": 10}).round()
           mean  lower  upper
        0  44.0   43.0   46.0
        """
        if kind == "observation" and scale != "response":
            raise ValueError("An observation has no rate or link scale: leave out scale=.")
        rows = self.model.design.rows(new, scale)
        band = self.band(rows, tails(level), kind, on_link=scale == "link")
        return pd.DataFrame(band, rows.index, ["mean", "lower", "upper"])

    @np.errstate(all="ignore")  # wide priors can overflow
    def band(
        self, rows: Rows, probabilities: Array, kind: str = "mean", on_link: bool = False
    ) -> Array:
        """The arrays behind `predict`: the mean in the first column, then each quantile."""
        look_up(dict.fromkeys(["mean", "observation"]), kind, "kind")
        band = self._mean_band(rows, probabilities, on_link)
        if kind == "observation":
            band[:, 1:] = self._observation_band(rows, probabilities)
        return band

    def _observation_band(self, rows: Rows, probabilities: Array) -> Array:
        """By simulation. Rows share their random numbers, so that the band is smooth."""
        family, band = self.model.family, np.empty((len(rows.X), len(probabilities)))
        extra, rng = self.centred_points[:, -1].copy(), generator(0, "band")
        start = rng.bit_generator.state
        for some, eta in self._etas(rows):
            y = family.mean(eta, rows.trials[some, None])
            for i, trials in enumerate(rows.trials[some]):
                rng.bit_generator.state = start
                y[i] = family.draw(rng, y[i], trials, extra)
            band[some] = quantiles(y, probabilities, whole=family.discrete)
        return band

    def _etas(self, rows: Rows) -> Iterator[tuple[slice, Array]]:
        """The linear predictor, (rows, draws), a few rows at a time."""
        beta = self.centred_points[:, : rows.X.shape[1]].T.copy()
        pieces = blocks(len(rows.X), beta.shape[1], size=64_000)
        for some in progress(pieces, "Predicting", len(rows.X) * beta.shape[1]):
            eta = (rows.X[some] - self.model.centring.means) @ beta
            eta += rows.offset[some, None]
            yield some, eta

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
        if not self.model.link.has_ratios:
            raise ValueError(
                f"With the {self.model.link} link, exp(β) is not a ratio. Read the coefficients "
                "in summary(), or use a logit or log link."
            )
        with np.errstate(over="ignore"):
            ratios = np.exp(self._coefficients(np.append(0.5, tails(level))))
        slopes = np.flatnonzero(~self.model.centring.anchors)
        if not slopes.size:
            raise ValueError("Ratios need a slope beside an intercept. For rates, use predict().")
        terms = [self.model.terms[j] for j in slopes]
        return pd.DataFrame(ratios[slopes], terms, ["ratio", "lower", "upper"])

    def residuals(self, kind: str = "deviance") -> pd.Series:
        """How far each row lies from its fitted mean: "deviance", "pearson" or "response".

        A posterior's are taken at the posterior means.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ 1", {"y": [1, 2, 6]}).fit().residuals().round(6).tolist()
        [-2.0, -1.0, 3.0]
        """
        values = self.model.likelihood.residuals(self.point, kind)
        return pd.Series(values, self.model.design.index, name=f"{kind} residual")

    def check(self) -> "Report":
        """Look for overdispersion, excess zeros, separation, prior conflict, influential rows.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("r ~ block", bl.load("cane"), family="binomial", trials="n").fit()
        >>> "overdispersion" in fit.check().problems
        True
        """
        from bayeslab.results.checks import check

        self._needs_data("check")
        return check(self)

    def _needs_data(self, what: str) -> None:
        if self.is_prior:
            raise ValueError(f"{what}() needs a posterior, but these draws are from the prior.")

    def plot(
        self,
        x: str | None = None,
        by: str | None = None,
        *,
        kind: str = "mean",
        levels: float | Sequence[float] = 0.95,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The data against predictor `x`, with a curve and bands for each level of `by`.

        kind: "mean" for bands of the mean, "observation" for those of new observations.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ log(x)", bl.load("flowers"), family="gamma").fit()
        >>> fit.plot(kind="observation", levels=[0.5, 0.9]).get_xlabel()
        'x'
        """
        from bayeslab.plots.regression import regression

        return regression(self, x, by, kind, sorted(np.atleast_1d(levels).tolist()), ax)

    def plot_residuals(
        self, x: str | None = None, *, kind: str = "deviance", ax: "Axes | None" = None
    ) -> "Axes":
        """Residuals against the fitted mean, or against a column. A pattern means a misfit.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).fit().plot_residuals().get_ylabel()
        'deviance residual'
        """
        from bayeslab.plots.regression import residuals

        return residuals(self, x, kind, ax)
