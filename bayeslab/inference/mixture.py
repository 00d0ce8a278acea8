"""Growing a proposal into an awkward shape: a wedge, a banana, a staircase.

Each round adds parts where the posterior most exceeds the proposal, and then refits them all.
It is population Monte Carlo, and serves in few dimensions only.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.independence import efficiency_of, weighed
from bayeslab.inference.proposal import Part, Proposal, evened
from bayeslab.inference.target import Target

# The proposals drawn in a round, and the most rounds. A longer pilot reaches a banana's thin ends.
STAGES = [(1500, 8), (6000, 4), (12_000, 4)]
FEWEST_ROUNDS = 2
NEW_PARTS, REFITS = 2, 2  # in each round: parts added, and EM steps
GOOD, BETTER = 0.55, 0.65  # efficiencies at which to stop
PART_DF = 8  # the degrees of freedom of each part's t distribution
# A wide part with very heavy tails keeps any weight from being huge, wherever the posterior runs.
NET_SHARE, NET_DF, NET_WIDTH = 0.1, 1.5, 1.5


def grow(target: Target, proposal: Proposal, rng: np.random.Generator) -> tuple[Proposal, float]:
    """A better proposal, and its efficiency."""
    return next(ever_better(target, proposal, rng, GOOD))


def ever_better(
    target: Target, proposal: Proposal, rng: np.random.Generator, good: float = BETTER
) -> Iterator[tuple[Proposal, float]]:
    """The same after each stage, for a target whose flights are so dear that more growth pays."""
    net = replace(proposal.parts[0], root=2 * NET_WIDTH * proposal.parts[0].root, df=NET_DF)
    for pilot, most_rounds in STAGES:
        for round_ in range(most_rounds):
            shares = np.append((1 - NET_SHARE) * proposal.shares, NET_SHARE)
            whole = Proposal([*proposal.parts, net], shares)
            positions, weights = weighed(target, whole, rng, pilot)
            if round_ >= FEWEST_ROUNDS and efficiency_of(weights) > good:
                break
            tamed = np.minimum(weights, np.sqrt(pilot))  # or one draw would decide everything
            lacking = rng.choice(pilot, NEW_PARTS, p=weights**2 / np.sum(weights**2))
            proposal = _with_parts_at(positions[lacking], proposal)
            for _ in range(REFITS):
                proposal = _refitted(proposal, positions, tamed)
            net = _net_over(proposal)
        yield whole, efficiency_of(weights)


def _with_parts_at(centres: Array, proposal: Proposal) -> Proposal:
    """Each new part is shaped like its neighbour, and wide enough to reach towards it."""
    parts = list(proposal.parts)
    for centre, k in zip(centres, proposal.credit(centres).argmax(axis=0), strict=True):
        distance = np.linalg.norm(parts[k].whitened(centre[None]))
        parts.append(Part(centre, parts[k].root * max(1, distance / 3), PART_DF))
    return Proposal(parts, evened(np.append(proposal.shares, np.zeros(len(centres)))))


def _refitted(proposal: Proposal, positions: Array, weights: Array) -> Proposal:
    """One EM step for a mixture of t's. A part's old shape counts as a few draws."""
    size, parts = positions.shape[1], []
    credit = proposal.credit(positions) * weights + np.finfo(float).tiny
    for part, own in zip(proposal.parts, credit, strict=True):
        own = own / own.sum()
        trust = 1 / (1 + (size + 2) * (own @ own))
        z = part.whitened(positions)
        heed = own * (PART_DF + size) / (PART_DF + np.einsum("ji,ji->i", z, z))  # outliers less
        shift = trust * (z @ heed) / heed.sum()
        z -= shift[:, None]
        covariance = trust * (z * heed) @ z.T + (1 - trust) * np.eye(size)
        root = part.root @ np.linalg.cholesky(covariance)
        parts.append(Part(part.centre + part.root @ shift, root, PART_DF))
    return Proposal(parts, evened(credit.sum(axis=1)))


def _net_over(proposal: Proposal) -> Part:
    """With the mixture's own mean and spread, widened."""
    centre = proposal.shares @ [part.centre for part in proposal.parts]
    spreads = [
        np.sqrt(share) * np.vstack([part.root.T, part.centre - centre])
        for part, share in zip(proposal.parts, proposal.shares, strict=True)
    ]
    return Part(
        centre, NET_WIDTH * np.transpose(np.linalg.qr(np.vstack(spreads), mode="r")), NET_DF
    )
