"""Where the chains of a grouped model start: near the peak of θ, with x integrated out."""

from functools import partial

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.acceptance import ADVICE
from bayeslab.inference.conditional import GroupedTarget, StandIn, height
from bayeslab.inference.differences import ByDifferences
from bayeslab.inference.modes import Mode, climb
from bayeslab.messages import warn

NO_PEAK = f"The posterior has no peak that could be found. {ADVICE}"
TWO_PEAKS = (
    "The posterior has two peaks far apart, and these draws show only the larger, so their "
    "intervals are too narrow. A few huge responses can cause this: check them for slips, or try "
    "family='gamma'."
)
APART = 6  # sds between two peaks
NEGLIGIBLE = 6  # a peak's log mass so far below the largest's
ROUNDS, NEWTON_STEPS, HALVINGS = 8, 40, 40  # at most
SAME_PEAK = 2  # sds: a round that moves θ less than this is the last
NEAR = 0.1  # close enough for a start: a gain in the log density, or a distance in sds


def start(target: GroupedTarget) -> tuple[Mode, StandIn, Array]:
    """The peak that holds the most mass. Chains cannot leave it for another."""
    peaks = [peak for each in target.starts() if (peak := _peak_from(target, *each))]
    if not peaks:
        raise ValueError(NO_PEAK)
    (mode, stand_in, x), *others = sorted(peaks, key=lambda peak: -peak[0].log_mass)
    for other, _, its_x in others:
        is_apart = np.abs(stand_in(mode.position[None])[1].epsilon(its_x)).max() > APART
        if is_apart and other.log_mass > mode.log_mass - NEGLIGIBLE:
            warn(TWO_PEAKS)
            break
    return mode, stand_in, x


def _peak_from(target: GroupedTarget, theta: Array, x: Array) -> tuple[Mode, StandIn, Array] | None:
    """By turns: the peak in x given θ, and the peak of Laplace's approximation in θ."""
    for _ in range(ROUNDS):
        stand_in, x = _peak_given(target, theta, x)
        laplace = ByDifferences(partial(height, stand_in, epsilon=0), theta.size, target.cost)
        mode = climb(laplace, theta, tolerance=3 * NEAR)[0]
        if not np.isfinite(mode.log_mass):
            return None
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
