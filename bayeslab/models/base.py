"""The verbs that every model has."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bayeslab import limits
from bayeslab.blocks import working
from bayeslab.checks import conflict
from bayeslab.display import Card, Displayed, Unchangeable
from bayeslab.messages import listing, warn
from bayeslab.model.estimate import NoMaximum
from bayeslab.randomness import Seed, generator
from bayeslab.results.fit import Fit
from bayeslab.results.posterior import Posterior
from bayeslab.specification import given_priors
from bayeslab.specification.specification import Evidence, Specification
from bayeslab.specification.structure import Structure

SAFELY_SQUARED = 1e150  # a draw below this cannot overflow, even as a variance
CENTRED = "A centred prior applies with the other predictors at their means."


class BaseModel(Unchangeable, Specification, Displayed):
    """Models cannot be changed, and own a copy of their data."""

    def __init__(self, name: str, structure: Structure, priors: Mapping[str, Any] | None) -> None:
        evidence = Evidence(structure, structure.design, structure.likelihood)
        chosen = given_priors.merged(structure, {}, {} if priors is None else priors)
        super().__init__(name, evidence, chosen)

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the rows that the model uses."""
        return self.design.source.iloc[self.design.kept].copy()

    @property
    def chosen_priors(self) -> dict[str, Any]:
        """The priors that were given."""
        return dict(self.chosen)

    def with_priors(self, priors: Mapping[str, Any]) -> Self:
        """The same model, with these priors in place of those it had.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> model.with_priors({"x": bl.Normal(0, 1)}).priors["x"]
        Normal(mean=0, sd=1)
        """
        return self._changed(chosen=given_priors.merged(self.structure, self.chosen, priors))

    def with_rows(self, rows: Any) -> Self:
        """The model on its first so many rows, those at given positions, or those marked True.

        Priors, levels and transforms stay as they were for all the rows.

        >>> import bayeslab as bl
        >>> len(bl.GLM("y ~ x", bl.load("flowers")).with_rows(10).data)
        10
        """
        n = len(self.design.y)
        if np.ndim(rows) == 0:
            limits.at_most(n, limits.whole_number("rows", rows, least=0), "rows", "Ask for fewer.")
            return self.taking(np.arange(rows))
        if infer_dtype(rows) == "boolean":
            return self.taking(np.flatnonzero(self.design.marked(rows)))
        if np.max(rows, initial=0) >= n:
            raise ValueError(f"Positions of rows run from 0 to {n - 1}, not to {np.max(rows)}.")
        return self.taking(np.arange(n)[rows])

    def log_likelihood(self, values: Mapping[str, float]) -> float:
        """The log of the probability of the data, given a value for every parameter.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ 1", {"y": [0, 1]}, family="poisson")
        >>> model.log_likelihood({"intercept": 0})
        -2.0
        """
        with np.errstate(over="ignore"):
            return self.structure.log_likelihood(self.likelihood, self.point_of(values))

    @working("Fitting")
    def fit(self) -> Fit:
        """The maximum-likelihood fit, in which priors play no part.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> model.fit().estimates.round(2).to_dict()
        {'intercept': 0.97, 'x': 1.04}
        """
        if isinstance(self.peak, NoMaximum):
            raise ValueError(str(self.peak))
        return Fit(self, self.peak)

    @working("Sampling")
    def sample(
        self,
        n_iterations: int = 1000,
        n_chains: int = 4,
        burn_in_iterations: int | None = None,
        seed: Seed = None,
    ) -> Posterior:
        """Draws from the posterior: `n_iterations` in each chain, after any burn-in.

        The sampler is chosen, tuned and checked for you. The same seed gives the same draws.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
        >>> model.sample(seed=1).draws["x"].shape
        (1000, 4)
        """
        burn_in = 0 if burn_in_iterations is None else burn_in_iterations
        size = limits.run_size(n_iterations, n_chains, burn_in, self.structure.parameters.size)
        if len(self.design.y) == 0:  # with no rows, the posterior is the prior
            return self.sample_prior(n_iterations, n_chains, seed=seed)
        posterior = Posterior(self, self.draw(generator(seed, "posterior"), size))
        if dependence := self.evidence.dependence:
            warn(f"{dependence}. In that respect the posterior rests on the priors alone.")
        for message in conflict.warnings(posterior):
            warn(message)
        return posterior

    def sample_prior(
        self, n_iterations: int = 1000, n_chains: int = 4, *, seed: Seed = None
    ) -> Posterior:
        """Draws from the priors, to see what they imply before any data.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("flowers"), priors={"x": bl.Normal(3, 0.1)})
        >>> round(float(model.sample_prior(seed=1).draws["x"].mean()), 1)
        3.0
        """
        size = limits.run_size(n_iterations, n_chains, 0, self.structure.parameters.size)
        prior = Posterior(self, self.draw_prior(generator(seed, "prior"), size), from_prior=True)
        if np.abs(prior.centred_points).max() < SAFELY_SQUARED:
            return prior
        if infinite := [name for name in self.parameters if np.isinf(prior.draws[name]).any()]:
            warn(
                f"The prior on {listing(infinite)} is so vague that some draws are too large for a "
                "computer to hold, and show as inf. Read its quantiles, or give a tighter one."
            )
        return prior

    def _card(self) -> Card:
        priors = self.priors
        rows = [
            (repr(p), "given" if name in self.chosen else "default") for name, p in priors.items()
        ]
        table = pd.DataFrame(rows, index=list(priors), columns=["prior", ""])
        notes = [CENTRED] if any(p.centred for p in priors.values()) else []
        return Card(f"{type(self).__name__}: {self.formula}", self.description(), table, notes)
