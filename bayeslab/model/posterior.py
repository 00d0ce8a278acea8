"""Drawing from a posterior: exactly where that is possible, and otherwise by Markov chains."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from bayeslab.distributions.unbounded import Normal
from bayeslab.inference import exact, sampling
from bayeslab.inference.acceptance import Attempts, first_good_run
from bayeslab.inference.modes import Mode
from bayeslab.inference.target import Run, Tail
from bayeslab.limits import RunSize
from bayeslab.model import saturated, search, single_precision
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.log_posterior import LogPosterior
from bayeslab.model.prior import JointPrior
from bayeslab.model.regression import Regression

OVERFLOW = 500  # a logarithm whose exp is near the end of what a float can hold
FEW = 0.005  # a share of the draws that may lie so far out

Sampler = Callable[[np.random.Generator, RunSize], Run]  # the run's draws are points


def sampler(likelihood: Likelihood, prior: JointPrior) -> Sampler:
    """Choose the method, and do all of its work that is the same for every seed."""
    if model := as_normal_linear(likelihood, prior):
        return partial(_sample_exactly, exact.Posterior(model))
    target = LogPosterior(likelihood, prior)
    if saturated.applies(target):
        return partial(_sample_in_tube, target)
    return partial(sample_around, search.posterior_modes(target), target)


def _sample_exactly(posterior: exact.Posterior, rng: np.random.Generator, size: RunSize) -> Run:
    points = posterior.draw(rng, size.draws)
    return Run(points.reshape(size.iterations, size.chains, -1), "exact, independent draws")


def sample_around(
    modes: list[Mode], target: LogPosterior, rng: np.random.Generator, size: RunSize
) -> Run:
    """By Markov chains that know of these peaks."""
    tails = _long_tails(target, modes)
    is_simple = len(modes) == 1 and not tails
    quick = single_precision.quicker(target, modes[0]) if is_simple else None

    def attempts(iterations: int, chains: int) -> Iterator[Run]:
        arguments = modes, tails, rng, size.burn_in, iterations, chains
        for run in sampling.attempts(quick or target, *arguments):
            if quick and not single_precision.holds(quick, target, run.draws):
                yield from sampling.attempts(target, *arguments)
                return
            yield run

    return _first_good(attempts, target, size)


def _sample_in_tube(target: LogPosterior, rng: np.random.Generator, size: RunSize) -> Run:
    tube = saturated.Tube(target)

    def attempts(iterations: int, chains: int) -> Iterator[Run]:
        for run in sampling.attempts(tube, [tube.mode], [], rng, size.burn_in, iterations, chains):
            yield replace(run, draws=tube.in_funnel(run.draws))

    return _first_good(attempts, target, size)


def _first_good(attempts: Attempts, target: LogPosterior, size: RunSize) -> Run:
    """With points in the place of its positions."""

    def within_range(iterations: int, chains: int) -> Iterator[Run]:
        for run in attempts(iterations, chains):
            _refuse_overflow(target, run)
            yield run

    run = first_good_run(within_range, size.iterations, size.chains)
    return replace(run, draws=target.points(run.draws))


def as_normal_linear(likelihood: Likelihood, prior: JointPrior) -> exact.NormalLinear | None:
    """The model as the exact sampler takes it, if it is linear with normal priors."""
    if not (isinstance(likelihood, Regression) and likelihood.is_normal_linear):
        return None
    *on_coefficients, on_sigma = prior.priors
    normals = [each for each in on_coefficients if isinstance(each, Normal)]
    if len(normals) < len(on_coefficients):
        return None
    to_beta, fit = np.linalg.inv(prior.matrix[:-1, :-1]), likelihood.least_squares["eta"]
    return exact.NormalLinear(
        fit.R,
        fit.z,
        fit.rss,
        likelihood.observed.count,
        prior_mean=to_beta @ [each.mean for each in normals],
        prior_root=to_beta * [each.sd for each in normals],
        log_prior_of_sigma=on_sigma.log_density,
        sigma_range=on_sigma.support,
    )


def _long_tails(target: LogPosterior, modes: list[Mode]) -> list[Tail]:
    """The heavy-tailed priors whose tails the data may not have cut off."""
    assert target.prior is not None
    priors = target.prior.priors
    heavy = np.array([each.heavy_tailed for each in priors]) & ~target.limited
    if heavy.any():
        heavy &= np.any([search.has_say(target, mode) for mode in modes], axis=0)
    if not heavy.any():
        return []
    directions, centres = np.linalg.inv(target.to_subjects).T, target.prior.quantiles(0.5)[0]
    return [
        Tail(target.to_subjects[j], directions[j], centres[j], priors[j])
        for j in np.flatnonzero(heavy)
    ]


def _refuse_overflow(target: LogPosterior, run: Run) -> None:
    for j in target.logarithmic:
        if (np.abs(run.draws[..., j]) > OVERFLOW).mean() > FEW:
            raise ValueError(
                f"The prior on {target.likelihood.parameters.labels[j]} is so vague that the "
                "posterior runs past the numbers a computer can hold. Give a tighter one."
            )
