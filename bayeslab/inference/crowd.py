"""Hamiltonian flights for a posterior that is near to a normal curve: many walkers, briefly.

There a flight or two forgets where it began, so short runs will do, and NumPy moves a crowd for
little more than the price of a few. Wherever that proves untrue, it gives up.
"""

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.hamiltonian import Walkers

CROWD = 128  # walkers
WARM_UP = (2, 2, 3)  # flights, after each lot of which the normal curve is fitted again
ACCEPTANCE = 0.72  # below this, a flight is given another leap
FEWEST_LEAPS, MOST_LEAPS = 2, 6
CLIFF = 30  # a slope, for each sd, that no normal curve has where walkers go
LINGERING = 0.35  # a correlation of one draw with the next that needs longer runs
FEWEST_MOVES = 0.25  # and a share of its flights with which a walker counts as stuck
SPREADS_LAG = 1.08  # a spread must wait for the coefficients to follow it, so it gets longer steps
OLD_SHAPE = 2  # draws for each dimension, that the curve so far counts as


def draw(walkers: Walkers, burn_in: int, steps: int) -> tuple[Array, float] | None:
    """As `Walkers.draw`, warm-up included; None if the posterior is too far from normal."""
    walkers.leaps = FEWEST_LEAPS
    for flights in WARM_UP:
        seen, accepted = [], []
        for _ in range(flights):
            accepted.append(walkers.fly())
            seen.append([walkers.positions, walkers.gradients.copy()])
        if np.mean(accepted) < ACCEPTANCE:
            walkers.leaps += 1 + int(np.mean(accepted) < ACCEPTANCE / 2)
        positions, gradients = np.concatenate(seen, axis=1)
        if walkers.leaps > MOST_LEAPS or not np.abs(gradients @ walkers.root).max() < CLIFF:
            return None
        _refit(walkers, positions, gradients)
    if burn_in:
        walkers.draw(burn_in, thin=1)
    draws, divergent = walkers.draw(steps, thin=1)
    moves = (draws[1:] != draws[:-1]).any(axis=2).mean(axis=0)
    forgetful = moves.min() > FEWEST_MOVES and _lag_one(draws).max() < LINGERING
    return (draws, divergent) if forgetful else None


def _refit(walkers: Walkers, positions: Array, gradients: Array) -> None:
    """Choose the normal curve whose gradients at these positions are nearest to the true ones.

    Its covariance S solves S Cov(gradient) S = Cov(position) (Seyboldt and others' nutpie).
    """
    z, slopes = walkers.whitened(positions), gradients @ walkers.root
    old = OLD_SHAPE * z.shape[1] / len(z) * np.eye(z.shape[1])
    of_z, of_slopes = (np.atleast_2d(np.cov(each.T)) + old for each in (z, slopes))
    half = np.linalg.cholesky(of_slopes)
    squares, axes = np.linalg.eigh(half.T @ of_z @ half)
    # S = change @ change.T. Turning back by axes.T keeps rounding error from choosing the axes.
    change = np.linalg.solve(half.T, axes * squares**0.25 @ axes.T)
    shift = z.mean(axis=0) + change @ (slopes.mean(axis=0) @ change)
    root = walkers.root @ change
    root[walkers.target.logarithmic] *= SPREADS_LAG
    walkers.reshape(walkers.centre + walkers.root @ shift, root)


def _lag_one(draws: Array) -> Array:
    """For each coordinate, the correlation of a walker's position with its next."""
    away = draws - draws.mean(axis=(0, 1))
    return (away[1:] * away[:-1]).mean(axis=(0, 1)) / (away**2).mean(axis=(0, 1))
