"""A quicker log posterior for the samplers, used only where it agrees with the full one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.modes import Mode
from bayeslab.model.log_posterior import LogPosterior
from bayeslab.model.regression import Regression
from bayeslab.shortcuts.precision import agree, single, unless_overflowed

FEWEST_ROWS = 40  # with fewer, the comparisons cost more than is saved
REACH = 4  # sds from the peak, about as far as draws go
MARGIN = 1.5  # by which it must agree before a run, so that few runs are made in vain
MOST_AXES = 16  # along which the two are compared


@dataclass(frozen=True, eq=False)
class SinglePrecision(Regression):
    @cached_property
    def _short(self) -> Regression:
        observed, predictors = single(self.observed), single(self.predictors)
        return Regression(self.parameters, observed, self.family, predictors, self.held)

    def __call__(self, points: Array) -> Array:
        return unless_overflowed(self._short, super().__call__, points)

    def gradient(self, points: Array) -> Array:
        return unless_overflowed(self._short.gradient, super().gradient, points)


def quicker(target: LogPosterior, peak: Mode) -> LogPosterior | None:
    """The same in single precision, if that holds all around the peak."""
    full = target.likelihood
    if not isinstance(full, Regression) or len(full) < FEWEST_ROWS:
        return None
    if full.family.has_categories:  # a rating such as 0.3 must keep its digits to be recognised
        return None
    short = SinglePrecision(full.parameters, full.observed, full.family, full.predictors, full.held)
    axes = REACH * peak.root.T[-MOST_AXES:]
    around = target.points(peak.position + np.vstack([axes, -axes, axes / 3, -axes / 3]))
    return LogPosterior(short, target.prior) if agree(short, full, around, MARGIN) else None


def holds(quick: LogPosterior, target: LogPosterior, draws: Array) -> bool:
    """Whether it also held at the draws that went furthest."""
    positions = draws.reshape(-1, target.size)
    last = positions[:, -MOST_AXES:]
    furthest = positions[np.append(last.argmin(axis=0), last.argmax(axis=0))]
    return agree(quick.likelihood, target.likelihood, target.points(furthest))
