"""Draws from a posterior, or from a prior, and the numbers that come of them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bayeslab import limits
from bayeslab.arrays import Array, read_only
from bayeslab.blocks import blocks, progress, working
from bayeslab.display import Card, Unchangeable
from bayeslab.inference import diagnostics
from bayeslab.messages import counted
from bayeslab.results import export
from bayeslab.results.posterior_criteria import PosteriorCriteria
from bayeslab.results.posterior_plots import PosteriorPlots
from bayeslab.results.predictions import DrawnPredictions
from bayeslab.results.result import Result
from bayeslab.results.sensitivity import PriorSensitivity
from bayeslab.shortcuts.arithmetic import quantiles

PIECE = 200_000  # draws × parameters whose mixing is worked out at a time


class Posterior(
    Unchangeable, DrawnPredictions, PosteriorCriteria, PosteriorPlots, PriorSensitivity, Result
):
    """What `sample` and `sample_prior` return.

    >>> import bayeslab as bl
    >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
    >>> posterior = model.sample(seed=1)
    >>> float((posterior.draws["f[T.T]"] > 0).mean())
    1.0
    """

    @property
    def method(self) -> str:
        """How the draws were made."""
        return self.run.method

    @cached_property
    def chains(self) -> Array:
        """All of `draws` in one array: (iterations, chains, parameters)."""
        return read_only(np.stack(list(self.draws.values()), axis=-1))

    @property
    def points(self) -> Array:
        """The same with the chains pooled: (draws, parameters)."""
        return self.chains.reshape(-1, self.chains.shape[2])

    @working("Summarising")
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
        return pd.DataFrame(table, list(self.draws), names)

    def hpd(self, level: float = 0.95) -> pd.DataFrame:
        """The shortest interval that holds `level` of each parameter's draws.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).hpd(0.5).shape
        (4, 2)
        """
        interval = diagnostics.hpd(self.points, limits.probability(level))
        return pd.DataFrame(interval, list(self.draws), ["lower", "upper"])

    def quantiles(
        self, probabilities: float | Sequence[float] = (0.025, 0.25, 0.5, 0.75, 0.975)
    ) -> pd.DataFrame:
        """The value of each parameter below which each share of its draws lies.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).quantiles([0.05, 0.95]).shape
        (4, 2)
        """
        shares = np.atleast_1d(probabilities)
        if not ((shares >= 0) & (shares <= 1)).all():
            raise ValueError(f"Probabilities lie from 0 to 1, as 0.95 does, not {probabilities}.")
        return pd.DataFrame(quantiles(self.points, shares), list(self.draws), shares)

    @cached_property
    def _mixing(self) -> tuple[Array, Array]:
        pieces = progress(blocks(self.chains.shape[2], len(self.points), PIECE), "Summarising")
        ess, r_hat = np.hstack([diagnostics.ess_and_r_hat(self.chains[..., js]) for js in pieces])
        return ess, r_hat

    def ess(self) -> pd.Series:
        """How many independent draws each parameter's are worth (the bulk ESS).

        >>> import bayeslab as bl
        >>> bool(bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).ess().min() > 3000)
        True
        """
        return pd.Series(self._mixing[0], list(self.draws), name="ess", copy=True)

    def r_hat(self) -> pd.Series:
        """Whether the chains agree: under 1.01 is good (the rank-normalised split R-hat).

        >>> import bayeslab as bl
        >>> bool(bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).r_hat().max() < 1.01)
        True
        """
        return pd.Series(self._mixing[1], list(self.draws), name="r_hat", copy=True)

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
        return pd.DataFrame(table, pd.Index(lags, name="lag"), list(self.draws))

    def to_frame(self) -> pd.DataFrame:
        """The draws as a table, with a column a parameter.

        Where the prior is on `variance`, that is the parameter, and there is no column `sigma`.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).to_frame().shape
        (4000, 4)
        """
        squares, priors = self.model.structure.squares, self.model.priors
        names = [name for name in self.draws if squares.get(name) not in priors]
        return pd.DataFrame({name: self.draws[name].ravel() for name in names}, copy=True)

    @working("Exporting")
    def to_arviz(self) -> Any:
        """The draws for ArviZ's own summaries and plots. ArviZ must be installed.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).to_arviz().posterior["x"].shape
        (4, 1000)
        """
        return export.to_arviz(self)

    def _coefficients(self, probabilities: Array) -> Array:
        return quantiles(self.points[:, : len(self.model.terms)], probabilities)

    def _card(self) -> Card:
        table = self.summary().loc[self.model.parameters]
        table["ess"] = table["ess"].round().astype("Int64")
        iterations, chains, _ = self.chains.shape
        run = f"{counted(chains, 'chain')} of {iterations:,}: {self.method}."
        title = f"{'Prior' if self.is_prior else 'Posterior'}: {self.model.formula}"
        notes = [f"{run} Intervals are the shortest that hold 95%."]
        return Card(title, self.model.description(), table, notes)
