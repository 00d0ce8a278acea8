"""Draws from a posterior, or from a prior, and the numbers that come of them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bayeslab import limits
from bayeslab.arrays import Array, read_only
from bayeslab.design.design import Rows
from bayeslab.display import Card
from bayeslab.inference import diagnostics
from bayeslab.randomness import Seed, generator
from bayeslab.results import criteria
from bayeslab.results.posterior_plots import PosteriorPlots
from bayeslab.results.result import Result, quantiles

if TYPE_CHECKING:
    from bayeslab.models.glm import GLM


class Posterior(Result, PosteriorPlots):
    """What `sample` and `sample_prior` return.

    >>> import bayeslab as bl
    >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
    >>> posterior = model.sample(seed=1)
    >>> float((posterior.draws["f[T.T]"] > 0).mean())
    1.0
    """

    method: str  # how the draws were made
    chains: Array  # (iterations, chains, parameters), as printed
    points: Array  # the same, (draws, parameters)

    def __init__(self, model: "GLM", centred: Array, method: str, is_prior: bool = False) -> None:
        flat = read_only(centred.reshape(-1, centred.shape[2]))
        points = flat @ model.centring.to_printed.T
        points.flags.writeable = False
        vars(self).update(model=model, method=method, is_prior=is_prior, _centred=flat)
        vars(self).update(points=points, chains=points.reshape(centred.shape))

    @property
    def centred_points(self) -> Array:
        return vars(self)["_centred"]

    @property
    def draws(self) -> dict[str, Array]:
        """For each parameter, an array with a row an iteration and a column a chain."""
        return {name: self.chains[:, :, j] for j, name in enumerate(self.model.parameters)}

    @cached_property
    def point(self) -> Array:
        """The posterior means; but the median of θ, whose tail often leaves it no mean."""
        point, family = self.centred_points.mean(axis=0), self.model.family
        if family.discrete and family.extra:
            point[-1] = np.median(self.points[:, -1])
        return point

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Each parameter's mean, sd, shortest (HPD) interval, effective sample size and R-hat.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).summary().columns.tolist()
        ['mean', 'sd', 'lower', 'upper', 'ess', 'r_hat']
        """
        values = self.points.T.copy()
        with np.errstate(all="ignore"):  # a very wide prior has no finite sd
            moments = [values.mean(axis=1), values.std(axis=1, ddof=len(self.points) > 1)]
        interval = diagnostics.hpd(self.points, limits.probability(level))
        table = np.column_stack([*moments, interval, *self._mixing])
        names = ["mean", "sd", "lower", "upper", "ess", "r_hat"]
        return pd.DataFrame(table, self.model.parameters, names)

    def hpd(self, level: float = 0.95) -> pd.DataFrame:
        """The shortest interval that holds `level` of each parameter's draws.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).hpd(0.5).shape
        (3, 2)
        """
        interval = diagnostics.hpd(self.points, limits.probability(level))
        return pd.DataFrame(interval, self.model.parameters, ["lower", "upper"])

    def quantiles(
        self, probabilities: float | Sequence[float] = (0.025, 0.25, 0.5, 0.75, 0.975)
    ) -> pd.DataFrame:
        """The value of each parameter below which each share of its draws lies.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).quantiles([0.05, 0.95]).shape
        (3, 2)
        """
        shares = np.atleast_1d(probabilities)
        if not ((shares >= 0) & (shares <= 1)).all():
            raise ValueError(f"Probabilities lie from 0 to 1, as 0.95 does, not {probabilities}.")
        return pd.DataFrame(quantiles(self.points.T.copy(), shares), self.model.parameters, shares)

    @cached_property
    def _mixing(self) -> tuple[Array, Array]:
        return diagnostics.ess_and_r_hat(self.chains)

    def ess(self) -> pd.Series:
        """How many independent draws each parameter's are worth (the bulk ESS).

        >>> import bayeslab as bl
        >>> bool(bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).ess().min() > 3000)
        True
        """
        return pd.Series(self._mixing[0], self.model.parameters, name="ess", copy=True)

    def r_hat(self) -> pd.Series:
        """Whether the chains agree: under 1.01 is good (the rank-normalised split R-hat).

        >>> import bayeslab as bl
        >>> bool(bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).r_hat().max() < 1.01)
        True
        """
        return pd.Series(self._mixing[1], self.model.parameters, name="r_hat", copy=True)

    def autocorrelation(self, lags: Sequence[int] = (0, 1, 5, 10, 30)) -> pd.DataFrame:
        """How alike draws so many iterations apart are, averaged over chains: a row a lag.

        >>> import bayeslab as bl
        >>> posterior = bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1)
        >>> posterior.autocorrelation([0, 1])["x"].round(1).abs().tolist()
        [1.0, 0.0]
        """
        lags = [limits.whole_number("A lag", lag, least=0) for lag in np.atleast_1d(lags)]
        if max(lags) >= len(self.chains):
            raise ValueError(f"Lags must be below the {len(self.chains)} iterations of a chain.")
        table = diagnostics.autocorrelation(self.chains)[lags]
        return pd.DataFrame(table, pd.Index(lags, name="lag"), self.model.parameters)

    def simulate(self, new: Any = None, seed: Seed = None) -> Array:
        """A new observation for each draw and each new row, or row of the data: (draws, rows).

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> model.sample(seed=1).simulate({"x": 0.5, "A": [1, 10]}, seed=1).shape
        (4000, 2)
        """
        family, rng = self.model.family, generator(seed, "y")

        def observe(eta: Array, trials: Array) -> Array:
            return family.draw(rng, family.mean(eta, trials), trials, self.points[:, -1])

        return self._each_draw(
            self.model.design.rows(new), observe, int if family.discrete else float
        )

    def expected(self, new: Any = None, scale: str = "response") -> Array:
        """The expected response for each draw and each row, without the noise: (draws, rows).

        `predict` summarises these. Subtract two columns for the posterior of a difference.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
        >>> chance = model.sample(seed=1).expected({"x": 10, "f": ["C", "T"]}, scale="rate")
        >>> round(float((chance[:, 1] - chance[:, 0]).mean()), 1)
        0.4
        """
        mean = (lambda eta, _: eta) if scale == "link" else self.model.family.mean
        return self._each_draw(self.model.design.rows(new, scale), mean, float)

    @np.errstate(all="ignore")
    def _each_draw(self, rows: Rows, value: Callable[[Array, Array], Array], dtype: type) -> Array:
        remedy = "Use fewer rows or draws, or predict(), which gives intervals for any number."
        limits.at_most(limits.MAX_VALUES, len(rows.X) * len(self.points), "draws × rows", remedy)
        values: Array = np.empty((len(rows.X), len(self.points)), dtype)
        for some, eta in self._etas(rows):
            values[some] = value(eta, rows.trials[some, None])
        return values.T

    def dic(self) -> criteria.Criterion:
        """The deviance information criterion. Smaller is better.

        >>> import bayeslab as bl
        >>> round(bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).dic().n_parameters)
        3
        """
        self._needs_data("dic")
        return criteria.dic(self)

    def waic(self) -> criteria.Criterion:
        """The widely applicable information criterion. Smaller is better.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> round(model.sample(seed=1).waic().estimate)
        650
        """
        self._needs_data("waic")
        return criteria.waic(self)

    def loo(self) -> criteria.Criterion:
        """Leave-one-out cross-validation by Pareto-smoothed importance sampling.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> loo = model.sample(seed=1).loo()
        >>> round(loo.estimate), bool(loo.pareto_k.max() < 0.7)
        (650, True)
        """
        self._needs_data("loo")
        return criteria.loo(self)

    def to_frame(self) -> pd.DataFrame:
        """The draws as a table, with a column a parameter.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).to_frame().shape
        (4000, 3)
        """
        return pd.DataFrame(self.points, columns=self.model.parameters, copy=True)

    def to_arviz(self) -> Any:
        """The draws for ArviZ's own summaries and plots. ArviZ must be installed.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).to_arviz().posterior["x"].shape
        (4, 1000)
        """
        from bayeslab.results.export import to_arviz

        return to_arviz(self)

    def _coefficients(self, probabilities: Array) -> Array:
        return quantiles(self.points.T[: len(self.model.terms)].copy(), probabilities)

    def _mean_band(self, rows: Rows, probabilities: Array, on_link: bool) -> Array:
        band = np.empty((len(rows.X), 1 + len(probabilities)))
        for some, eta in self._etas(rows):
            values = eta if on_link else self.model.link.inverse(eta)
            band[some, 0], band[some, 1:] = values.mean(axis=1), quantiles(values, probabilities)
        return band if on_link else band * rows.trials[:, None]

    def _card(self) -> Card:
        table = self.summary()
        table["ess"] = table["ess"].round().astype("Int64")
        iterations, chains, _ = self.chains.shape
        run = f"{chains} chain{'s' * (chains > 1)} of {iterations:,}: {self.method}."
        title = f"{'Prior' if self.is_prior else 'Posterior'}: {self.model.formula}"
        notes = [f"{run} Intervals are the shortest that hold 95%."]
        return Card(title, self.model.description(), table, notes)
