"""Independence Metropolis: the quickest sampler, where a proposal is close to the posterior.

Proposals do not depend on the chain, so all of them are evaluated in one sweep.
"""

from dataclasses import replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.blocks import blocks, progress
from bayeslab.inference.log_posterior import LogPosterior
from bayeslab.inference.proposal import Proposal

PILOT = 400


def _weighed(
    target: LogPosterior, proposal: Proposal, rng: np.random.Generator, size: int
) -> tuple[Array, Array]:
    """Proposals, and posterior ÷ proposal for each, scaled to a mean of 1."""
    positions = proposal.draw(rng, size)
    logs = -proposal.log_density(positions)
    rows = len(target.likelihood.y)
    for some in progress(blocks(size, rows, size=10_000_000), "Sampling", size * rows):
        logs[some] += target(positions[some])
    weights = np.exp(logs - logs.max())
    return positions, weights / weights.mean()


def tune(
    target: LogPosterior, proposal: Proposal, rng: np.random.Generator
) -> tuple[Proposal, float]:
    """The best proposal that a few pilot runs find, and its efficiency (1 is perfect)."""
    best, highest = proposal, 0.0
    for attempt in range(7):
        positions, weights = _weighed(target, proposal, rng, PILOT * (3 if attempt else 1))
        efficiency = 1 / np.mean(weights**2)
        stalled = attempt > 2 and efficiency < highest
        if attempt == 1 or efficiency > highest:  # a short first pilot can miss a long tail
            best, highest = proposal, efficiency
        if stalled or not 0.02 * target.size < efficiency < (0.6 if attempt else 0.85):
            break
        proposal = replace(proposal.refitted(positions, weights), df=3 + target.size)
    return best, highest


def draw(
    target: LogPosterior,
    proposal: Proposal,
    rng: np.random.Generator,
    iterations: int,
    chains: int,
    thin: int,
) -> Array | None:
    """Positions (iterations, chains, parameters); None if the proposal proves too narrow."""
    result = np.empty((iterations, chains, target.size))
    current, current_weight = np.empty((chains, target.size)), np.zeros(chains)
    for some in blocks(iterations, chains * thin * target.size, size=4_000_000):
        steps = len(result[some]) * thin
        fresh, weights = _weighed(target, proposal, rng, steps * chains)
        if not weights.max() < 5 * thin + 2 * np.log(len(weights)):
            return None
        if some.start:  # carry on from where the last block ended, on this block's scale
            known = np.vstack([current, fresh[weights.argmax()]])
            logs = target(known) - proposal.log_density(known)
            current_weight = np.exp(logs[:-1] - logs[-1]) * weights.max()
        # A proposal is accepted if its weight ÷ a uniform number beats the current weight.
        bids = (weights / rng.random(len(weights))).tolist()
        fresh, table = np.vstack([fresh, current]), np.append(weights, current_weight).tolist()
        for chain in range(chains):
            at, visited = len(weights) + chain, []
            for i in range(chain, len(weights), chains):
                if bids[i] >= table[at]:
                    at = i
                visited.append(at)
            result[some, chain] = fresh[visited[thin - 1 :: thin]]
        current = result[some][-1]
    return result
