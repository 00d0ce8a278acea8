"""Walkers that start far apart and feel the data little by little (sequential Monte Carlo).

They need no gradient and no smoothness, and they end up wherever there is mass, so they show
what a climb to the peaks has missed.
"""

from collections.abc import Callable

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.inference.modes import Mode
from bayeslab.inference.target import Target

MOST_STAGES, MOVES = 60, 4
KEPT = 0.5  # each stage heeds the data so much more that this share of the walkers still counts
RAISES = 2.0 ** -np.arange(80)  # the shares, of the power still to go, that a stage may take
STEP_SCALES = (1, 0.5, 0.2, 0.05)  # of the gap between two other walkers; 1 hops between peaks
SPLIT_GAIN = 0.25  # in log density for each walker, for a cloud to be worth cutting in two
DEEPEST_SPLIT = 2


def settle(
    target: Target,
    log_prior: Callable[[Array], Array],
    walkers: Array,
    rng: np.random.Generator,
) -> Array | None:
    """Draws from the prior, carried through prior × likelihood^power as power goes from 0 to 1."""
    count, power = len(walkers), 0.0
    prior = log_prior(walkers)
    likelihood = np.nan_to_num(target(walkers) - prior, nan=-np.inf, neginf=-np.inf)
    for _ in progress(range(MOST_STAGES), "Searching"):
        if not np.isfinite(likelihood).any():
            break
        raises = (1 - power) * RAISES
        weights = np.exp(np.outer(raises, likelihood - likelihood.max()))
        counting = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)
        chosen = np.argmax(counting >= KEPT * np.isfinite(likelihood).sum())
        power, shares = power + raises[chosen], np.cumsum(weights[chosen])
        survivors = np.searchsorted(shares / shares[-1], (np.arange(count) + rng.random()) / count)
        walkers, prior, likelihood = walkers[survivors], prior[survivors], likelihood[survivors]
        for _ in range(MOVES):  # differential evolution: the cloud's own gaps are the steps
            gaps = walkers[rng.permutation(count)] - walkers[rng.permutation(count)]
            trials = walkers + rng.choice(STEP_SCALES, (count, 1)) * gaps
            new_prior = log_prior(trials)
            new_likelihood = target(trials) - new_prior
            gain = new_prior - prior + power * (new_likelihood - likelihood)
            moves = np.log(rng.random(count)) < gain
            walkers[moves], prior[moves] = trials[moves], new_prior[moves]
            likelihood[moves] = new_likelihood[moves]
        if chosen == 0:
            return walkers
    return None


def as_modes(walkers: Array, log_mass: float, splits: int = DEEPEST_SPLIT) -> list[Mode]:
    """A cloud of walkers, which holds this much mass, as a few normal curves."""
    whole = _normal(walkers, log_mass)
    if whole is None:
        return []
    best, parts = SPLIT_GAIN, None
    standardised = (walkers - whole.position) / walkers.std(axis=0)
    longest = np.linalg.svd(standardised, full_matrices=False).U[:, 0]
    for along in [*walkers.T, longest] if splits else []:
        above = along > along.mean()
        halves = [walkers[above], walkers[~above]]
        shares = np.array([len(half) for half in halves]) / len(walkers)
        normals = [
            _normal(half, log_mass + np.log(s)) for half, s in zip(halves, shares, strict=True)
        ]
        if all(normals):
            gain = shares @ [normal.height for normal in normals if normal] - whole.height
            if gain > best:
                best, parts = gain, zip(halves, log_mass + np.log(shares), strict=True)
    return [whole] if parts is None else [m for part in parts for m in as_modes(*part, splits - 1)]


def _normal(walkers: Array, log_mass: float) -> Mode | None:
    if len(np.unique(walkers[:, 0])) < 4 * (walkers.shape[1] + 1):  # too few to give a covariance
        return None
    centre = walkers.mean(axis=0)
    root = np.transpose(np.linalg.qr(walkers - centre, mode="r")) / np.sqrt(len(walkers))
    log_width = np.log(np.abs(np.diag(root))).sum()  # the determinant of a triangle
    return Mode(centre, root, log_mass - log_width, False) if log_width > -np.inf else None
