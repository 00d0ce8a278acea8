"""The generalised linear model."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bayeslab import limits
from bayeslab.design.design import Design
from bayeslab.display import Card, Immutable
from bayeslab.families import Family, family_named
from bayeslab.inference import sampling
from bayeslab.inference.likelihood import Likelihood
from bayeslab.inference.log_posterior import JointPrior
from bayeslab.inference.maximum_likelihood import Estimate, NoMaximum, solve
from bayeslab.links import Link
from bayeslab.messages import listing, look_up, warn
from bayeslab.models import model_priors
from bayeslab.models.centring import Centring
from bayeslab.priors import Prior
from bayeslab.randomness import Seed, generator
from bayeslab.results import conflict
from bayeslab.results.fit import Fit
from bayeslab.results.posterior import Posterior


class GLM(Immutable):
    """A generalised linear model: y ~ family(mean), where link(mean) = Xβ + offset.

    formula:  such as "y ~ x + f". Names are columns of `data`.
    family:   gaussian, binomial, poisson, negative_binomial or gamma.
    link:     identity or log (gaussian); logit, probit or cloglog (binomial); log (the rest).
    trials:   how many tries each binomial count is out of.
    exposure: the area or time that each count covers. Its log is taken for you.
    offset:   added to the linear predictor as it is.
    priors:   for any of the parameters. The rest get defaults.

    Trials, exposure and offset are each a column's name, a number, a Series or an array.

    >>> import bayeslab as bl
    >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
    >>> model.terms
    ['intercept', 'x', 'f[T.T]']
    """

    formula: str
    family: Family
    link: Link
    design: Design
    centring: Centring
    likelihood: Likelihood  # of centred points
    _chosen: dict[str, Prior]

    def __init__(
        self,
        formula: str,
        data: Any,
        family: str = "gaussian",
        *,
        link: str | None = None,
        trials: Any = None,
        exposure: Any = None,
        offset: Any = None,
        priors: Mapping[str, Prior] | None = None,
    ) -> None:
        if not isinstance(formula, str):
            raise TypeError("The formula comes first, as text: bl.GLM('y ~ x', data).")
        kind = family_named(family, link)
        given = {"trials": trials, "exposure": exposure, "offset": offset}
        design = Design(formula, data, kind, {k: v for k, v in given.items() if v is not None})
        centring = Centring(design)
        vars(self).update(formula=formula, family=kind, link=kind.link, design=design)
        vars(self).update(centring=centring, likelihood=centring.likelihood, _shared={})
        chosen = {} if priors is None else priors
        vars(self)["_chosen"] = model_priors.checked(chosen, self.parameters, kind.extra)

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the rows that the model uses."""
        return self.design.source.iloc[self.design.kept].copy()

    @property
    def terms(self) -> list[str]:
        """The names of the coefficients."""
        return list(self.design.terms)

    @property
    def parameters(self) -> list[str]:
        """The coefficients, then the family's variance, shape or theta."""
        return self.terms + ([self.family.extra] if self.family.extra else [])

    @property
    def priors(self) -> dict[str, Prior]:
        """Every parameter's prior, defaults included."""
        return self._defaults | self._chosen

    @property
    def chosen_priors(self) -> dict[str, Prior]:
        """The priors that were given."""
        return dict(self._chosen)

    @cached_property
    def _defaults(self) -> dict[str, Prior]:
        return model_priors.defaults(self.centring)

    @cached_property
    def joint_prior(self) -> JointPrior:
        return model_priors.joint(self.priors, self.centring)

    def with_priors(self, priors: Mapping[str, Prior]) -> "GLM":
        """The same model, with these priors in place of those it had.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> model.with_priors({"x": bl.Normal(0, 1)}).priors["x"]
        Normal(mean=0, sd=1)
        """
        chosen = model_priors.checked(priors, self.parameters, self.family.extra)
        return self._changed(_chosen=self._chosen | chosen)

    def with_rows(self, rows: Any) -> "GLM":
        """The model on its first so many rows, or on those at the given positions.

        Priors, levels and transforms stay as they were for all the rows.

        >>> import bayeslab as bl
        >>> len(bl.GLM("y ~ x", bl.load("flowers")).with_rows(10).data)
        10
        """
        n = len(self.design.y)
        if np.ndim(rows) == 0:
            limits.at_most(n, limits.whole_number("rows", rows, least=0), "rows", "Ask for fewer.")
            rows = slice(rows)
        elif np.max(rows, initial=0) >= n:
            raise ValueError(f"Positions of rows run from 0 to {n - 1}, not to {np.max(rows)}.")
        design = self.design.take(np.arange(n)[rows])
        likelihood = self.centring.likelihood_of(design)
        return self._changed(design=design, likelihood=likelihood, _shared={})

    def log_likelihood(self, values: Mapping[str, float]) -> float:
        """The log of the probability of the data, given a value for every parameter.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ 1", {"y": [0, 1]}, family="poisson")
        >>> model.log_likelihood({"intercept": 0})
        -2.0
        """
        values, extra = dict(values), self.family.extra
        for name in values:
            look_up(dict.fromkeys(self.parameters), name, "parameter")
        if missing := [name for name in self.parameters if name not in values]:
            raise ValueError(f"Give a value for {listing(missing)} too.")
        if extra and not values[extra] > 0:
            raise ValueError(f"{extra!r} must be above zero, not {values[extra]}.")
        point = np.array([values[name] for name in self.parameters], dtype=float)
        with np.errstate(over="ignore"):
            return float(self.likelihood(self.centring.from_printed(point)[None])[0])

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
        sizes = limits.run_size(n_iterations, n_chains, burn_in, len(self.parameters))
        if not len(self.design.y):
            return self.sample_prior(n_iterations, n_chains, seed=seed)
        rng = generator(seed, "posterior")
        posterior = Posterior(
            self, *sampling.sample(self.likelihood, self.joint_prior, rng, *sizes)
        )
        if dependence := self.centring.dependence(self.likelihood):
            warn(f"{dependence}. In that respect the posterior rests on the priors alone.")
        elif pulled := conflict.warning(posterior):
            warn(pulled)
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
        iterations, chains, _ = limits.run_size(n_iterations, n_chains, 0, len(self.parameters))
        points = self.joint_prior.draw(generator(seed, "prior"), iterations * chains)
        return Posterior(self, points.reshape(iterations, chains, -1), "independent draws", True)

    @property
    def peak(self) -> Estimate | NoMaximum:
        """The top of the likelihood, or why there is none. It is found once for all priors."""
        shared = vars(self)["_shared"]
        if "peak" not in shared:
            shared["peak"] = self._find_peak()
        return shared["peak"]

    def _find_peak(self) -> Estimate | NoMaximum:
        if dependence := self.centring.dependence(self.likelihood):
            return NoMaximum(f"{dependence}. Leave a term out, or use model.sample().")
        try:
            return solve(self.likelihood)
        except NoMaximum as error:
            if error.direction is None:
                return NoMaximum(str(error))
            moved = np.abs(error.direction) * np.linalg.norm(self.likelihood.X, axis=0)
            moved = moved > 1e-6 * moved.max()
            terms = [t for t, m in zip(self.terms, moved, strict=True) if m and t != "intercept"]
            return NoMaximum(
                f"No finite estimate exists for {listing(terms or ['intercept'])}: some rows are "
                "predicted perfectly, as when a group is all successes or all zeros (separation). "
                "Use model.sample(), whose priors keep the answer finite.",
                error.direction,
            )

    def _changed(self, **changes: Any) -> "GLM":
        model = object.__new__(GLM)
        vars(model).update(vars(self), _defaults=self._defaults, **changes)
        vars(model).pop("joint_prior", None)
        return model

    def description(self) -> list[str]:
        """The lines that head the displays of the model and of its results."""
        design = self.design
        rows = f"{len(design.y):,} rows"
        if dropped := len(design.source) - len(self.centring.design.y):
            rows += f" ({dropped:,} incomplete dropped)"
        facts = [repr(self.family), rows, *(f"{r} {e.name}" for r, e in design.roles.items())]
        lines = [", ".join(facts)]
        if design.success:
            lines.append(f"A success is {design.response} = {design.success}.")
        for name, column in design.columns.items():
            if column.kind in ("dates", "durations"):
                lines.append(f"{name} is in days{' since 1970' * (column.kind == 'dates')}.")
            elif (
                column.kind == "numbers"
                and name in design.predictors
                and infer_dtype(design.source[name]) == "string"
            ):
                lines.append(f"{name} is text, read as numbers; for groups, write C({name}).")
        return lines

    def _card(self) -> Card:
        priors = self.priors
        table = pd.DataFrame(
            [(repr(p), "given" if n in self._chosen else "default") for n, p in priors.items()],
            index=list(priors),
            columns=["prior", ""],
        )
        note = "A centred prior applies with the other predictors at their means."
        notes = [note] * any(prior.centred for prior in priors.values())
        return Card(f"GLM: {self.formula}", self.description(), table, notes)
