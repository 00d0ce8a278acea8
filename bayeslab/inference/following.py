"""Making a stand-in follow θ more closely, so that θ is less tied to ε.

A stand-in gives each row one weight, whatever θ is. But as an sd grows, a group of all failures
sinks further, and its rows weigh less. The gradient shows such errors: where an ε is really
N(m, s²), with m and log s small, the stand-in leaves m + 2ε log s of its gradient unexplained.
"""

from dataclasses import dataclass

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.conditional import Conditional, Given, StandIn, unexplained

REACH = 2.5  # sds of θ, beyond which the correction grows no further
LARGEST_SHIFT, LARGEST_LOG_STRETCH = 1, 0.5  # for one sd: past these, m and log s are not small


@dataclass(frozen=True, eq=False)
class Following:
    """A stand-in whose every ε is shifted and stretched, in step with θ."""

    stand_in: StandIn
    centre: Array  # of θ
    sds: Array
    shifts: Array  # (θ, ε): for one sd of each θ
    log_stretches: Array

    @classmethod
    def fitted(
        cls, stand_in: StandIn, centre: Array, sds: Array, theta: Array, epsilon: Array
    ) -> "Following":
        """To the walkers' gradients, with each θ in turn one sd up and one sd down."""
        mean, shifts, log_stretches = epsilon.mean(axis=0), [], []
        for own in np.eye(len(centre), dtype=bool):
            up = unexplained(*stand_in(np.where(own, centre + sds, theta)), epsilon)
            down = unexplained(*stand_in(np.where(own, centre - sds, theta)), epsilon)
            change = (up - down) / 2
            slope = (change * (epsilon - mean)).mean(axis=0) / epsilon.var(axis=0)
            shifts.append(change.mean(axis=0) - slope * mean)
            log_stretches.append(slope / 2)
        return cls(
            stand_in,
            centre,
            sds,
            np.nan_to_num(shifts).clip(-LARGEST_SHIFT, LARGEST_SHIFT),
            np.nan_to_num(log_stretches).clip(-LARGEST_LOG_STRETCH, LARGEST_LOG_STRETCH),
        )

    def __call__(self, theta: Array) -> tuple[Given, Conditional]:
        given, normal = self.stand_in(theta)
        away = ((theta - self.centre) / self.sds).clip(-REACH, REACH)
        return given, normal.moved(away @ self.shifts, away @ self.log_stretches)
