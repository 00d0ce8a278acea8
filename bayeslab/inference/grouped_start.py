"""Where the chains of a grouped model start: near the peak of θ, with x integrated out."""

from functools import partial

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.acceptance import ADVICE
from bayeslab.inference.conditional import GroupedTarget, StandIn, height
from bayeslab.inference.differences import ByDifferences
from bayeslab.inference.modes import Mode, climb

NO_PEAK = f"The posterior has no peak that could be found. {ADVICE}"
ROUNDS, NEWTON_STEPS, HALVINGS = 8, 40, 40  # at most
SAME_PEAK = 2  # sds: a round that moves θ less than this is the last
NEAR = 0.1  # close enough for a start: a gain in the log density, or a distance in sds


def start(target: GroupedTarget) -> tuple[Mode, StandIn, Array]:
    """By turns: the peak in x given θ, and the peak of Laplace's approximation in θ."""
    theta, x = target.start()
    for _ in range(ROUNDS):
        stand_in, x = _peak_given(target, theta, x)
        laplace = ByDifferences(partial(height, stand_in, epsilon=0), theta.size, target.cost)
        mode = climb(laplace, theta, tolerance=3 * NEAR)[0]
        if not np.isfinite(mode.log_mass):
            raise ValueError(NO_PEAK)
        moved, theta = mode.distance(theta)[0], mode.position[None]
        if moved < SAME_PEAK:
            break
    return mode, stand_in, x


def _peak_given(target: GroupedTarget, theta: Array, x: Array) -> tuple[StandIn, Array]:
    """Newton's method, with each step halved until it goes uphill."""
    for _ in range(NEWTON_STEPS):
        stand_in = target.stand_in(theta, x)
        given, normal = stand_in(theta)
        step, here = normal(0) - x, given(x)[0]
        for _ in range(HALVINGS):
            if (gain := given(x + step)[0] - here) > -(NEAR**2):
                x = x + step
                break
            step /= 2
        if not gain > NEAR:
            break
    return stand_in, x
