"""The likelihood of a model that is a function of the student's own."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution
from bayeslab.model import function_checks
from bayeslab.model.function import Columns, Function
from bayeslab.model.function_answers import each_array, for_some_rows
from bayeslab.model.likelihood import Likelihood

NUDGE = 1e-4  # of a parameter's width, for the gradient by differences
TRIAL_WIDTHS = 4.0 ** np.arange(-20, 3)  # as shares of its prior's width


@dataclass(frozen=True, eq=False)
class Whole:
    """All the rows, for a function in which each row's answer depends on the others."""

    y: Array
    places: Array  # of the rows in use


@dataclass(frozen=True, eq=False)
class OwnLikelihood(Likelihood):
    function: Function
    columns: Columns
    example: Distribution | None  # of what the function returns; None for a bare log-likelihood
    guesses: Array  # points from the priors, where searches start
    whole: Whole | None = None

    def __getitem__(self, rows: Any) -> "OwnLikelihood":
        if self.whole:
            whole = Whole(self.whole.y, self.whole.places[rows])
            return replace(self, observed=self.observed[rows], whole=whole)
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, observed=self.observed[rows], columns=columns)

    @property
    def discrete(self) -> bool | None:  # type: ignore[override]
        """None for a bare log-likelihood, which does not say."""
        return self.example.discrete if self.example else None

    @property
    def gradient_cost(self) -> int:
        return 2 * self.parameters.size

    def distribution(self, points: Array) -> Distribution:
        if self.example is None:
            raise ValueError(
                f"{self.function.name}() returns a log-likelihood, which says how likely the data "
                "are but not what else could have happened. To predict, simulate, plot or check "
                "the response, return a distribution, such as bl.Normal(mean, sd)."
            )
        with np.errstate(all="ignore"):
            answer = self.function(points, self.columns, len(self.whole.y if self.whole else self))
        answer = for_some_rows(answer, self.whole.places) if self.whole else answer
        answer = each_array(answer, lambda each: np.broadcast_to(each, (len(points), len(self))))
        assert isinstance(answer, Distribution)
        return answer

    def pointwise(self, points: Array) -> Array:
        if not len(self):
            return np.zeros((len(points), 0))
        y = self.whole.y if self.whole else self.observed.y
        logs = function_checks.pointwise(self.function, points, self.columns, y)
        return logs[:, self.whole.places] if self.whole else logs

    def gradient(self, points: Array) -> Array:
        """By differences. A sampler's Metropolis test makes up for any error in it."""
        free, nudges = self.parameters.unconstrain(points), np.diag(NUDGE * self.widths)
        up, down = (self.parameters.constrain(free[:, None] + h) for h in (nudges, -nudges))
        heights = self(np.concatenate([up, down]).reshape(-1, len(nudges)))
        above, below = heights.reshape(2, *points.shape)
        return (above - below) / np.diagonal(up - down, axis1=1, axis2=2)

    @cached_property
    def widths(self) -> Array:
        """How far each free number must move from the best guess, to bend the log-likelihood."""
        start, size = self.parameters.unconstrain(self.rough_point()), self.parameters.size
        low, high = np.quantile(self.parameters.unconstrain(self.guesses), [0.1, 0.9], axis=0)
        steps = np.outer(TRIAL_WIDTHS, high - low)
        moves = (steps[:, :, None] * np.eye(size)).reshape(-1, size)
        up, down = (self(self.parameters.constrain(start + h)) for h in (moves, -moves))
        bend = np.abs(up + down - 2 * self(self.rough_point()[None])).reshape(steps.shape)
        gentle = np.cumprod(bend < 1, axis=0).sum(axis=0)  # steps before the first that bends by 1
        return steps[np.maximum(gentle - 1, 0), np.arange(size)]

    def unguarded(self) -> "OwnLikelihood":
        """For the many calls of one search or run, between which the notebook cannot change."""
        if self.function.guard:
            self.function.guard()
        return replace(self, function=replace(self.function, guard=None))

    def around(self, point: Array) -> "OwnLikelihood":
        """With this as its best guess, and so with widths that are right for a peak there."""
        return replace(self, guesses=np.vstack([point, self.guesses]))

    @cached_property
    def _best_first(self) -> Array:
        return self.guesses[np.argsort(-np.nan_to_num(self(self.guesses), nan=-np.inf))]

    def rough_point(self) -> Array:
        return self._best_first[0]

    def scattered_points(self, rng: np.random.Generator, count: int) -> Array:
        """The likeliest guesses, with some that are less so."""
        ranks = np.linspace(0, 1, count) ** 2 * len(self.guesses) / 2
        return self._best_first[ranks.astype(int) + np.arange(count)]

    def rough_information(self, point: Array) -> Array:
        free = self.parameters.unconstrain(point)
        return np.diag(1 / (self.parameters.constrain(free + NUDGE * self.widths) - point) * NUDGE)
