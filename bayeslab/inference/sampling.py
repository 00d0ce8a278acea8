"""Drawing from any log density: the quickest sampler first, then slower and surer ones."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil

import numpy as np

from bayeslab.inference import crowd, independence, mixture
from bayeslab.inference.acceptance import ADVICE
from bayeslab.inference.hamiltonian import WALKERS, Walkers, as_chains
from bayeslab.inference.modes import Mode
from bayeslab.inference.proposal import Proposal
from bayeslab.inference.target import Run, Tail, Target

CHEAP = 2000  # cost × size of a target for which further proposals cost next to nothing
# The least efficiency at which independent proposals beat Hamiltonian flights. A pilot run
# can miss a long tail, so there they must be very good.
WORTHWHILE, WORTHWHILE_IF_CHEAP, WORTHWHILE_WITH_TAILS = 0.5, 0.3, 0.85
# And at which they beat a crowd's. In many dimensions their tails are light, and so less safe.
BEATS_A_CROWD, BEATS_A_CROWD_IN_MANY, MANY_DIMENSIONS = 0.6, 0.9, 12
BEATS_A_MIXTURE = 0.6  # where flights are dear, and so a mixture is the thing to beat
NO_THINNING = 0.92  # an efficiency at which successive draws are nearly independent
# Thinning is one of these over efficiency²: more where proposals cost next to nothing.
THINNING, THINNING_IF_CHEAP = 0.85, 1.8
MOST_THINNING = 10
FEW_DIMENSIONS = 5  # in which a mixture can be grown to fit
LEAST_BURN_IN = 20  # for independent proposals, which forget their start in a few steps
LEAST_WARM_UP = 4  # for Hamiltonian flights, times the thinning
FLIGHTS = "Hamiltonian Monte Carlo"
SLOWER_AND_SURER = [(1, 0.87), (3, 0.94), (12, 0.98)]  # thinning, and acceptance to tune for


def attempts(
    target: Target,
    modes: list[Mode],
    tails: Sequence[Tail],
    rng: np.random.Generator,
    burn_in: int,
    iterations: int,
    chains: int,
) -> Iterator[Run]:
    """Runs for `first_good_run` to judge. `modes` are the target's peaks, the largest first."""
    if not np.isfinite(modes[0].log_mass):
        raise ValueError(f"The posterior has no peak that could be found. {ADVICE}")
    # Separate streams: the main run has the same random numbers however long the pilot was.
    pilot_rng, main_rng, walker_rng, crowd_rng = rng.spawn(4)
    skip = max(burn_in, LEAST_BURN_IN)
    cheap = target.cost * target.size < CHEAP

    def independent(proposal: Proposal, efficiency: float) -> Iterator[Run]:
        thin = _thinning(efficiency, cheap)
        draws = independence.draw(target, proposal, main_rng, skip + iterations, chains, thin)
        if draws is not None:
            yield Run(draws[skip:], "independence Metropolis")

    proposal, efficiency = independence.tune(target, Proposal.at(modes), pilot_rng)

    # In many dimensions even a bell shape is hard to propose from, but it is easy to fly through.
    by_crowd = not (cheap or tails) and _suits_a_crowd(target, modes, efficiency)
    if by_crowd:
        each = ceil(crowd.CROWD / chains)  # walkers to a chain
        walkers = Walkers(target, modes, proposal, tails, crowd_rng, each * chains)
        if found := crowd.draw(walkers, burn_in, ceil(iterations / each)):
            draws, divergent = found
            yield Run(as_chains(draws, iterations, chains), FLIGHTS, divergent)

    # Otherwise, propose from one Student-t curve at each peak.
    long_tailed = bool(tails) or by_crowd  # a crowd that has failed is a sign of it
    if efficiency > (WORTHWHILE_WITH_TAILS if long_tailed else _worthwhile(target, cheap)):
        yield from independent(proposal, efficiency)

    # Then from a mixture of such curves, grown to fit.
    for mixed, efficiency in _mixtures(target, proposal, pilot_rng):
        proposal = mixed
        if efficiency > WORTHWHILE_IF_CHEAP / _dearness(target):
            yield from independent(proposal, efficiency)

    # Last, follow the gradient, with ever shorter steps.
    each = ceil(WALKERS / chains)
    walkers = Walkers(target, modes, proposal, tails, walker_rng, each * chains)
    for thin, acceptance in SLOWER_AND_SURER:
        walkers.warm_up(max(burn_in, LEAST_WARM_UP * thin), acceptance)
        draws, divergent = walkers.draw(ceil(iterations / each), thin)
        yield Run(as_chains(draws, iterations, chains), FLIGHTS, divergent)
        walkers.near_normal = False  # as that run has shown


def _dearness(target: Target) -> float:
    """Above 1 if there is no gradient. Flights then cost more, so poorer proposals will do."""
    return target.gradient_cost**0.5


def _suits_a_crowd(target: Target, modes: list[Mode], efficiency: float) -> bool:
    to_beat = BEATS_A_CROWD if target.size < MANY_DIMENSIONS else BEATS_A_CROWD_IN_MANY
    one_peak = len(modes) == 1 and modes[0].converged
    return one_peak and _dearness(target) == 1 and efficiency < to_beat


def _worthwhile(target: Target, cheap: bool) -> float:
    """The least efficiency at which the first proposal is used."""
    if _dearness(target) > 1 and _suits_a_mixture(target):
        return BEATS_A_MIXTURE
    return (WORTHWHILE_IF_CHEAP if cheap else WORTHWHILE) / _dearness(target)


def _suits_a_mixture(target: Target) -> bool:
    return target.size <= FEW_DIMENSIONS * _dearness(target) ** 0.5


def _mixtures(
    target: Target, proposal: Proposal, rng: np.random.Generator
) -> Iterable[tuple[Proposal, float]]:
    """With their efficiencies. Where flights are dear, it pays to go on growing one."""
    if not _suits_a_mixture(target):
        return []
    if _dearness(target) > 1:
        return mixture.ever_better(target, proposal, rng)
    return [mixture.grow(target, proposal, rng)]


def _thinning(efficiency: float, cheap: bool) -> int:
    """How many steps it takes for a chain to forget where it was."""
    if efficiency > NO_THINNING:
        return 1
    return round(min((THINNING_IF_CHEAP if cheap else THINNING) / efficiency**2, MOST_THINNING))
