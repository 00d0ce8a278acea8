"""Drawing from the prior and the posterior of a regression with group effects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference import grouped
from bayeslab.inference.acceptance import first_good_run
from bayeslab.inference.target import Run
from bayeslab.limits import RunSize
from bayeslab.model.group_prior import SDS, GroupPrior, TermPrior
from bayeslab.model.grouped_normal import GroupedNormal
from bayeslab.model.grouped_target import Grouped
from bayeslab.model.parameters import Parameters
from bayeslab.model.posterior import FEW, as_normal_linear
from bayeslab.model.predictor import GroupEffects, Predictor
from bayeslab.model.prior import JointPrior
from bayeslab.model.regression import Regression
from bayeslab.shortcuts.memory import keep_freed_memory

FEW_SPREADS = 4  # with more, their marginal posterior is no quicker to draw from than the whole


def sample(
    likelihood: Regression,
    prior: JointPrior,
    term_priors: Sequence[TermPrior],
    rng: np.random.Generator,
    size: RunSize,
) -> Run:
    """A run whose draws are points."""
    plain = without_groups(likelihood)
    groups = GroupPrior(term_priors, likelihood.predictors["eta"].groups)
    keep_freed_memory()

    def runs(iterations: int, chains: int) -> Iterator[Run]:
        asked = rng, size.burn_in, iterations, chains
        if groups.size <= FEW_SPREADS and (linear := as_normal_linear(plain, prior)):
            yield from GroupedNormal(plain, linear, prior, groups).attempts(*asked)
        yield from grouped.attempts(Grouped(plain, prior, groups), *asked)

    def attempts(iterations: int, chains: int) -> Iterator[Run]:
        for run in runs(iterations, chains):
            _refuse_overflow(likelihood, run)
            yield run

    return first_good_run(attempts, size.iterations, size.chains)


@np.errstate(all="ignore")
def sample_prior(
    likelihood: Regression,
    prior: JointPrior,
    term_priors: Sequence[TermPrior],
    rng: np.random.Generator,
    count: int,
) -> Array:
    pairs = zip(term_priors, likelihood.predictors["eta"].groups, strict=True)
    fixed = prior.draw(rng, count)
    spreads, effects = zip(*(each.draw(rng, count, t.n_levels) for each, t in pairs), strict=True)
    return np.hstack([fixed, *spreads, *effects])


def without_groups(likelihood: Regression) -> Regression:
    """Its points are the first numbers of the grouped model's."""
    eta = likelihood.predictors["eta"]
    dropped = {name for g in eta.groups for name in (g.effects, g.sds, g.correlations)}
    kept = Parameters(tuple(each for each in likelihood.parameters if each.name not in dropped))
    plain = Predictor(tuple(term for term in eta.terms if not isinstance(term, GroupEffects)))
    return replace(likelihood, parameters=kept, predictors={**likelihood.predictors, "eta": plain})


def _refuse_overflow(likelihood: Regression, run: Run) -> None:
    parameters = likelihood.parameters
    for term in likelihood.predictors["eta"].groups:
        place = parameters.places[term.sds]
        sds = run.draws[..., place]
        if (shares := ((sds < SDS[0]) | (sds > SDS[1])).mean(axis=(0, 1))).max() > FEW:
            raise ValueError(
                f"The prior on {parameters.labels[place][shares.argmax()]} is so vague that the "
                "posterior runs past the numbers a computer can hold. Give a tighter one."
            )
