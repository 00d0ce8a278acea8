"""Independence Metropolis: the quickest sampler, where a proposal is close to the posterior.

Proposals do not depend on the chain, so all of them are evaluated in one sweep. A proposal's
*weight* is posterior ÷ proposal. *Efficiency* is 1 if all weights are equal, and less the more
they vary.
"""

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks, progress
from bayeslab.inference.proposal import Proposal
from bayeslab.inference.target import Target

FIRST_PILOT, LATER_PILOTS = 400, 1200  # proposals in a pilot run
FEWEST_PILOTS, MOST_PILOTS = 3, 7  # the fewest after which one that is no better ends tuning
GOOD_AT_ONCE, GOOD_AFTER_REFIT = 0.85, 0.6  # efficiencies at which tuning stops
HOPELESS = 0.02  # an efficiency, for each dimension, too low to learn from
LONGEST_WAIT = 5  # kept draws for which the chain may stick at one weighty proposal
NUMBERS_AT_ONCE = 4_000_000  # which bounds the memory in use
FEWEST_AT_ONCE = 128  # proposals, however many rows there are


def weighed(
    target: Target, proposal: Proposal, rng: np.random.Generator, size: int
) -> tuple[Array, Array]:
    """Proposals, and their weights scaled to a mean of 1."""
    positions = proposal.draw(rng, size)
    logs = -proposal.log_density(positions)
    pieces = blocks(size, target.cost, size=max(NUMBERS_AT_ONCE, FEWEST_AT_ONCE * target.cost))
    for some in progress(pieces, "Sampling"):
        logs[some] += target(positions[some])
    weights = np.exp(logs - logs.max())
    return positions, weights / weights.mean()


def efficiency_of(weights: Array) -> float:
    """The effective share of the proposals, from weights whose mean is 1."""
    return float(1 / np.mean(weights**2))


def tune(target: Target, proposal: Proposal, rng: np.random.Generator) -> tuple[Proposal, float]:
    """The best proposal that a few pilot runs find, and its efficiency."""
    best, highest = proposal, 0.0
    for pilot in range(MOST_PILOTS):
        positions, weights = weighed(target, proposal, rng, LATER_PILOTS if pilot else FIRST_PILOT)
        efficiency = efficiency_of(weights)
        stalled = pilot >= FEWEST_PILOTS and efficiency < highest
        if pilot == 1 or efficiency > highest:  # the short first pilot can miss a long tail
            best, highest = proposal, efficiency
        if not pilot and efficiency >= GOOD_AT_ONCE:
            return proposal.recentred(positions, weights), efficiency
        good = pilot > 0 and efficiency >= GOOD_AFTER_REFIT
        if good or stalled or not efficiency > HOPELESS * target.size:
            break
        proposal = proposal.refitted(positions, weights, df=3 + target.size)
    return best, highest


def draw(
    target: Target,
    proposal: Proposal,
    rng: np.random.Generator,
    iterations: int,
    chains: int,
    thin: int,
) -> Array | None:
    """Positions (iterations, chains, size); None if the proposal proves too narrow."""
    result = np.empty((iterations, chains, target.size))
    current, current_weight = np.empty((chains, target.size)), np.zeros(chains)
    for some in blocks(iterations, chains * thin * target.size, size=NUMBERS_AT_ONCE):
        fresh, weights = weighed(target, proposal, rng, len(result[some]) * thin * chains)
        # A chain waits at a proposal for about as many steps as its weight. Among more proposals,
        # chance alone makes the heaviest heavier.
        if not weights.max() < LONGEST_WAIT * thin + 2 * np.log(len(weights)):
            return None
        if some.start:  # carry on from where the last block ended, on this block's scale
            known = np.vstack([current, fresh[weights.argmax()]])
            logs = target(known) - proposal.log_density(known)
            current_weight = np.exp(logs[:-1] - logs[-1]) * weights.max()
        for chain in range(chains):
            own = slice(chain, None, chains)
            visited = _walk(np.append(current_weight[chain], weights[own]), rng)
            offered = np.vstack([current[chain], fresh[own]])
            result[some, chain] = offered[visited[thin::thin]]
        current = result[some][-1]
    return result


def _walk(weights: Array, rng: np.random.Generator) -> list[int]:
    """Which proposal the chain is at after each is offered. It starts at the first.

    A proposal is accepted with probability new weight ÷ current weight: that is, if new
    weight ÷ a uniform number, its bid, reaches the current weight.
    """
    bids = (weights / rng.random(len(weights))).tolist()  # a loop is quicker over lists
    held = weights.tolist()
    at, visited = 0, []
    for offered, bid in enumerate(bids):
        if bid >= held[at]:
            at = offered
        visited.append(at)
    return visited
