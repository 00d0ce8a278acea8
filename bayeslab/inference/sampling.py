"""Choosing a sampler, and checking what it returns."""

from collections.abc import Iterator

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference import exact, independence
from bayeslab.inference.diagnostics import worst
from bayeslab.inference.hamiltonian import WALKERS, Walkers
from bayeslab.inference.likelihood import Likelihood
from bayeslab.inference.log_posterior import JointPrior, LogPosterior
from bayeslab.inference.modes import find_modes
from bayeslab.inference.proposal import Proposal
from bayeslab.messages import warn

ADVICE = "Give tighter priors, or leave out a term about which the data say little."


@np.errstate(all="ignore")  # samplers try wild values, and reject those that overflow
def sample(
    likelihood: Likelihood,
    prior: JointPrior,
    rng: np.random.Generator,
    iterations: int,
    chains: int,
    burn_in: int,
) -> tuple[Array, str]:
    """Points (iterations, chains, parameters), and the name of the method that drew them."""
    if exact.applies(likelihood, prior):
        points = exact.draw(likelihood, prior, rng, iterations * chains)
        return points.reshape(iterations, chains, -1), "exact, independent draws"
    # A short run cannot be judged, so a longer one is made and checked, and part of it kept.
    length, width = max(iterations, 250), max(chains, 4 if iterations < 2000 else 2)
    target = LogPosterior(likelihood, prior)
    for positions, method in _attempts(target, rng, length, width, burn_in):
        if (np.abs(positions[..., target.logged]) > 500).mean(axis=(0, 1)).max(initial=0) > 0.005:
            raise ValueError(
                f"The prior on {likelihood.family.extra or 'a coefficient'} is so vague that the "
                "posterior runs past the numbers a computer can hold. Give a tighter one."
            )
        ess, r_hat = worst(positions)
        if ess >= min(0.15 * length * width, 2000) and r_hat <= 1 + max(0.01, 10 / length):
            return target.points(positions[:iterations, :chains]), method
    found = f"R-hat is {r_hat:.2f} (it should be under 1.01) and the ESS is {ess:.0f}"
    if not (ess >= 100 and r_hat <= 1.05):
        raise ValueError(f"The chains did not settle: {found}. {ADVICE}")
    warn(f"The chains mixed slowly, so this posterior is rough: {found}. Raise n_iterations.")
    return target.points(positions[:iterations, :chains]), method


def _attempts(
    target: LogPosterior, rng: np.random.Generator, iterations: int, chains: int, burn_in: int
) -> Iterator[tuple[Array, str]]:
    """Runs of the sampler, each slower and surer than the one before."""
    # Separate streams: the main run has the same random numbers however long the pilot was.
    pilot_rng, main_rng, walker_rng = rng.spawn(3)
    modes = find_modes(target)
    if not np.isfinite(modes[0].log_mass):
        raise ValueError(f"The posterior has no peak that could be found. {ADVICE}")
    proposal, efficiency = independence.tune(target, Proposal.at(modes), pilot_rng)
    long_tails = target.prior is not None and target.prior.heavy_tailed.size > 0
    cheap = len(target.likelihood.y) * target.size < 2000  # more proposals then cost little
    if efficiency > (0.85 if long_tails else 0.3 if cheap else 0.5):
        thin = 1 if efficiency > 0.9 else round(min((2 if cheap else 0.85) / efficiency**2, 8))
        skip = max(burn_in, 20)
        run = independence.draw(target, proposal, main_rng, skip + iterations, chains, thin)
        if run is not None:
            yield run[skip:], "independence Metropolis"

    # Each chain is several walkers' runs, end to end.
    each = -(-WALKERS // chains)
    walkers = Walkers(target, modes, proposal, walker_rng, each * chains)
    for thin in (1, 3, 12):
        walkers.warm_up(max(burn_in, 4 * thin))
        run = walkers.draw(-(-iterations // each), thin)
        by_chain = run.swapaxes(0, 1).reshape(chains, -1, target.size).swapaxes(0, 1)
        yield by_chain[:iterations], "Hamiltonian Monte Carlo"
