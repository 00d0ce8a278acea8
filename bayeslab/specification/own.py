"""The structure of a model that is a function of the student's own."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.own import OwnDesign
from bayeslab.design.rows import Rows
from bayeslab.design.table import in_rows
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.parameter import Parameter
from bayeslab.distributions.transforms import onto
from bayeslab.inference.target import Run
from bayeslab.limits import RunSize
from bayeslab.messages import warn
from bayeslab.model import own_maximum, posterior, search
from bayeslab.model.estimate import Estimate
from bayeslab.model.function import Function
from bayeslab.model.function_checks import Trial
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.log_posterior import LOG_RANGE, LogPosterior
from bayeslab.model.own import OwnLikelihood, Whole
from bayeslab.model.parameters import Parameters
from bayeslab.randomness import generator
from bayeslab.specification.own_globals import Guard, snapshot
from bayeslab.specification.structure import Priors, Structure

GUESSES = 256  # points from the priors, for searches to start from
TRIALS = 100  # of them, at which the function must make sense
COMPARED = 9  # of them, at which ways of calling it must agree
VAGUEST = 4  # powers of ten by which a prior may be wider than the values that make sense
TWIN_MASS = 5  # how far below the highest, in logs, a peak with swapped labels still shows
OUTSIDE = "Work it out once, outside the function, as in mean_x = data['x'].mean()."


class OwnStructure(Structure):
    design: OwnDesign
    likelihood: OwnLikelihood

    def __init__(self, design: OwnDesign, function: Function, priors: Priors) -> None:
        self.design, self.first_priors = design, dict(priors)
        self.parameters = Parameters(
            tuple(Parameter(name, onto(*priors[name].support)) for name in function.parameters)
        )
        columns, guesses = design.for_function(design.own), self._guesses(priors)
        few = Trial(columns, design.y, guesses[:COMPARED])
        if function.guard:  # it comes from a model with other priors
            function.guard()
        before = snapshot(function.code)
        self.function = function = few.quickest_way(function)
        self.mixes_rows = few.mixes_rows(function)
        answer = few.first_answer(function)
        if isinstance(answer, Distribution) and np.isnan(design.y).any():
            raise ValueError(
                f"{function.name}() returns a distribution: say of what, as in response='y'."
            )
        logs = self._tried(priors)
        example = answer if isinstance(answer, Distribution) else None
        self._check_answer(answer, logs)
        whole = Whole(design.y, np.arange(len(design.y))) if self.mixes_rows else None
        self.function = replace(function, guard=Guard(function, before))
        self.likelihood = OwnLikelihood(
            self.parameters, design.observed, self.function, columns, example, guesses, whole
        )

    @property
    def default_priors(self) -> dict[str, Any]:
        return {}

    @property
    def coefficients(self) -> list[str]:
        return self.parameters.labels

    def facts(self) -> list[str]:
        example = self.likelihood.example
        return [f"{type(example).__name__} response" if example else "its own log-likelihood"]

    def likelihood_of(self, rows: Rows) -> OwnLikelihood:
        if self.mixes_rows:
            raise ValueError(
                f"In {self.function.name}(), one row's answer depends on the others, as through "
                f"x.mean(), so other rows would get wrong predictions. {OUTSIDE}"
            )
        columns = self.design.for_function(rows)
        if self.likelihood.example and len(columns) < len(self.design.arguments):
            raise ValueError(f"The new rows lack {self.design.response!r}. Add that column.")
        return replace(self.likelihood, observed=rows.observed, columns=columns)

    def dependence(self, likelihood: Likelihood) -> str | None:
        assert isinstance(likelihood, OwnLikelihood)
        return own_maximum.inseparable(likelihood.unguarded())

    def solve(self, likelihood: Likelihood) -> Estimate:
        assert isinstance(likelihood, OwnLikelihood)
        return own_maximum.solve(likelihood.unguarded(), self.joint_prior(self.first_priors))

    def sampler(self, likelihood: Likelihood, priors: Priors) -> posterior.Sampler:
        return partial(self._sample, likelihood, priors)

    def _sample(
        self, likelihood: Likelihood, priors: Priors, rng: np.random.Generator, size: RunSize
    ) -> Run:
        assert isinstance(likelihood, OwnLikelihood)
        likelihood = likelihood.unguarded()
        if priors != self.first_priors:
            self._tried(priors)
        target = LogPosterior(likelihood, self.joint_prior(priors))
        modes = search.posterior_modes(target)
        twins = own_maximum.swapped_labels(target, modes, within=TWIN_MASS)
        if twins:
            warn(
                f"{twins}. The posterior holds both, so their means lie between. Keep them apart, "
                "for instance by writing high = low + gap, with a prior that keeps gap above zero."
            )
        modes = [*modes, *search.along_ridges(target, modes)]
        try:
            return posterior.sample_around(modes, target, rng, size)
        except ValueError as error:
            cause = twins or self.dependence(likelihood)
            raise ValueError(f"{cause}. {error}" if cause else str(error)) from None

    def _guesses(self, priors: Priors) -> Array:
        """The priors' medians, then draws; the later ones pulled in, lest the priors be vague."""
        prior, rng = self.joint_prior(priors), generator(0, "guesses")
        with np.errstate(all="ignore"):
            middle = self.parameters.unconstrain(prior.quantiles(0.5))
            free = self.parameters.unconstrain(prior.draw(rng, GUESSES))
        limited = [each.transform.low > -np.inf for each in self.parameters]
        middle, free = (np.where(limited, x.clip(-LOG_RANGE, LOG_RANGE), x) for x in (middle, free))
        shrink = 10 ** -rng.uniform(0, VAGUEST, free.shape)
        shrink[: GUESSES // 2] = 1  # these stay as they were drawn
        shrink[0] = 0  # and the first is the medians
        return self.parameters.constrain(middle + shrink * (free - middle))

    def _tried(self, priors: Priors) -> Array:
        """The rows' log densities at points from these priors, or an error if any is nonsense."""
        columns = self.design.for_function(self.design.own)
        trial = Trial(columns, self.design.y, self._guesses(priors)[:TRIALS])
        return trial.refuse_nonsense(self.function)

    def _check_answer(self, answer: Distribution | Array, logs: Array) -> None:
        """Catch the slips that would otherwise give a posterior, but of the wrong model."""
        design, name = self.design, self.function.name
        if isinstance(answer, Distribution):
            possible = (logs > -np.inf).any(axis=0) | answer.supports(design.y[None]).all(axis=0)
            never: Any = ~possible
            if never.any():
                raise ValueError(
                    f"{design.response!r} has {in_rows(design.index, never, design.y)}, which the "
                    f"{type(answer).__name__} of {name}() can never give. Correct those rows, or "
                    "return another distribution."
                )
        elif design.response not in design.arguments and (logs > 0).any():
            raise ValueError(
                f"{name}() returns numbers, which are taken for each row's log-likelihood, but the "
                "response is not among its arguments. If they are means, return a distribution "
                "around them, such as bl.Normal(mean, sigma); if not, name the argument that is "
                "the response in response=."
            )
        elif not (logs < 0).any():
            raise ValueError(
                f"{name}() never returns a number below zero, as a log-likelihood would. If it "
                "returns probabilities, take np.log of them."
            )
