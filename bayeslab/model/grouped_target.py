"""The log posterior of any regression with group effects, and a normal that stands in for it.

θ is the groups' spreads, then the family's, such as σ. x is the group effects, then the *located*
parameters: all the others. The stand-in is weighted least squares, as in the usual fit of a GLM.
"""

from collections.abc import Callable
from copy import copy

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.transforms import Positive
from bayeslab.inference.conditional import Conditional, StandIn
from bayeslab.inference.elimination import Factor
from bayeslab.inference.modes import climb, distinct
from bayeslab.inference.target import Tail
from bayeslab.model.group_prior import GroupPrior
from bayeslab.model.grouped_likelihood import GroupedLikelihood, InSinglePrecision
from bayeslab.model.log_posterior import LogPosterior
from bayeslab.model.prior import JointPrior
from bayeslab.model.regression import Regression
from bayeslab.model.search import NO_SAY, ROUGHLY, best_curves
from bayeslab.shortcuts.precision import agree

NUDGE = 1e-3  # in rough sds, for curvatures by differences
TYPICAL_ROWS = 16  # by which it is judged how the rows' weights change with the family's spreads
MANY_ROWS = 1000  # from which single precision saves time


class Grouped:
    """`plain` is the model without its groups. Its *positions* are those of `LogPosterior`."""

    def __init__(self, plain: Regression, prior: JointPrior, groups: GroupPrior) -> None:
        self.plain, self.prior, self.groups, self.Z = plain, prior, groups, groups.pattern.Z
        self.likelihood = self._in_full = GroupedLikelihood(plain, self.Z)
        self.fixed = fixed = LogPosterior(plain, prior)
        self.spreads = {
            each.name: plain.parameters.places[each.name].start
            for each in plain.family.parameters
            if each.name in plain.parameters and not each.shape
            if isinstance(each.transform, Positive)
        }
        self.located = np.setdiff1d(np.arange(fixed.size), [*self.spreads.values()]).astype(int)
        self.log_sds = np.append(groups.log_sds, np.zeros(len(self.spreads), dtype=bool))
        self.n_effects = groups.pattern.size
        self.size = fixed.size + groups.size + self.n_effects
        self.cost = len(plain) + groups.couplings(len(self.located)) // 4

        # η is linear in most coefficients. The other located parameters are *curved*.
        p, self._rough = plain.X.shape[1], fixed.positions(plain.rough_point())
        self._curved = np.flatnonzero((self.located >= p) | fixed.limited[self.located])
        steps = fixed.points(np.eye(fixed.size)[self.located]) - fixed.points(np.zeros(fixed.size))
        self._X = plain.X @ steps[:, :p].T
        self._prior_widths, self._medians = fixed.prior_widths(), prior.quantiles(0.5)[0]
        self._heavy = np.array([each.heavy_tailed for each in prior.priors], bool) & ~fixed.limited
        whiten = np.linalg.inv(fixed.rough_root(self._rough))
        self._nudges = NUDGE / np.linalg.norm(whiten, axis=0)[self.located]

    def starts(self) -> list[tuple[Array, Array]]:
        positions = [self._rough]
        if len(curves := best_curves(self.fixed)):
            positions += [mode.position for mode in distinct(climb(self.fixed, curves, ROUGHLY))]
        return [
            (
                np.append(self.groups.start(), position[[*self.spreads.values()]])[None],
                np.append(np.zeros(self.n_effects), position[self.located])[None],
            )
            for position in positions
        ]

    def points(self, theta: Array, x: Array) -> Array:
        ends = self.groups.printed(theta, x[:, : self.n_effects])
        return np.hstack([self.fixed.points(self.positions(theta, x)), ends])

    def positions(self, theta: Array, x: Array) -> Array:
        positions = np.empty((len(theta), self.fixed.size))
        positions[:, [*self.spreads.values()]] = theta[:, self.groups.size :]
        positions[:, self.located] = x[..., self.n_effects :]
        return positions

    def by_located(self, positions: Array, by_points: Array) -> Array:
        """The log posterior's gradient in the located parameters, from the log-likelihood's."""
        return self.fixed.gradient_with(positions, lambda _: by_points)[:, self.located]

    def tails(self, normal: Conditional) -> list[Tail]:
        subjects, room = self.fixed.to_subjects, [(0, 0), (self.n_effects, 0)]
        rows = np.pad(subjects[:, self.located], room)
        directions = np.pad(np.linalg.inv(subjects).T[:, self.located], room)
        sds = np.linalg.norm(normal.pull_back(rows), axis=1)
        has_say = self._heavy & (sds > NO_SAY * self._prior_widths)
        has_say[self.fixed.logarithmic] = False  # their subjects are not linear in x
        return [
            Tail(rows[j], directions[j], self._medians[j], self.prior.priors[j])
            for j in np.flatnonzero(has_say)
        ]

    def quicker(self, theta: Array, x: Array) -> "Grouped":
        # As a spread wanders, so does the need for digits.
        if self.plain.family.parameters or len(self.plain) < MANY_ROWS:
            return self
        quick = copy(self)
        quick.likelihood = InSinglePrecision(self.likelihood)
        return quick if agree(Given(quick, theta), Given(self, theta), x) else self

    def stand_in(self, theta: Array, x: Array) -> StandIn:
        positions, shift = self.positions(theta, x), self._in_full.shift(x[:, : self.n_effects])
        centre = positions.mean(axis=0)
        scale_at = self._scaling(centre, shift.mean(axis=0))
        scale = scale_at(positions)

        def slopes(positions: Array, shift: Array) -> tuple[Array, Array]:
            by_points, by_eta = self._in_full.slopes(self.fixed.points(positions), shift)
            return self.by_located(positions, by_points), by_eta

        # Each row's weight is how sharply its log density bends in η.
        by_located, by_eta = slopes(positions, shift)
        step = NUDGE * self._unit_of_eta(centre)
        bends = (by_eta - slopes(positions, shift + step)[1]) / step / scale
        weights, X = np.abs(bends).mean(axis=0), self._X.copy()

        # A curved parameter acts on each row much as a column of X would, and has some bend left.
        bend = np.empty((len(self._curved),) * 2)
        for i, j in enumerate(self._curved):
            nudge = self._nudges[j] * (np.arange(self.fixed.size) == self.located[j])
            nudged = slopes(positions + nudge, shift)
            bend[i] = (by_located - nudged[0]).mean(axis=0)[self._curved] / self._nudges[j]
            crossed = ((by_eta - nudged[1]) / scale).mean(axis=0) / self._nudges[j]
            X[:, j] = np.divide(crossed, weights, out=np.zeros(len(X)), where=weights > 0)
            X[:, j] *= np.sqrt(np.fmin(abs(bend[i, i]) / (X[:, j] ** 2 @ weights), 1))
        weights = np.maximum(bends, 0).mean(axis=0) if len(x) > 1 else weights

        # The priors, as normals, and that bend give the located parameters a precision.
        widths = self._widths(positions)
        whiten = (self.fixed.subject_slopes(centre) / widths[:, None])[:, self.located]
        precision, own = whiten.T @ whiten, np.ix_(self._curved, self._curved)
        left = bend - precision[own] - (X[:, self._curved].T * weights) @ X[:, self._curved]
        precision[own] += _positive_part(left, self._nudges[self._curved])

        # The stand-in's gradient, averaged over the positions, is the true one.
        away = (positions - centre)[:, self.located]
        working = (by_eta / scale + weights * shift).mean(axis=0)
        by_rows = np.append(self.Z.T @ working, working @ X)
        zeros = np.zeros(self.n_effects)
        by_rest = np.append(zeros, (by_located - by_eta @ X + away @ precision).mean(axis=0))
        products = self.groups.pattern.products(weights, X)
        origin = np.append(zeros, centre[self.located])

        def at(theta: Array) -> tuple[Given, Conditional]:
            given, scale = Given(self, theta), scale_at(self.positions(theta, origin))
            precisions = [each / scale[:, None] for each in given.precisions]
            factor = Factor(products, precisions, precision / scale[:, None])
            return given, Conditional.of(factor, scale, origin, scale * by_rows + by_rest)

        return at

    def _unit_of_eta(self, centre: Array) -> float:
        if not self.plain.family.in_units_of_y:
            return 1
        return np.median(self.plain.information(self.fixed.points(centre))) ** -0.5

    def _widths(self, positions: Array) -> Array:
        """Of normals like the priors. Far out, one with heavy tails is like a much wider normal."""
        away = self.prior.subjects(self.fixed.points(positions)) - self._medians
        return np.fmax(self._prior_widths, self._heavy * np.median(np.abs(away), axis=0))

    def _scaling(self, centre: Array, shift: Array) -> Callable[[Array], Array]:
        """positions → how much more than at `centre` the rows weigh there: (σ₀/σ)², say."""
        if not self.spreads:
            return lambda positions: np.ones((len(positions), 1))
        rows = slice(None, None, 1 + len(self.plain) // TYPICAL_ROWS)
        few = self.plain[rows]
        arguments = few.arguments(self.fixed.points(centre)[None])
        arguments["eta"] = arguments["eta"] + shift[rows]

        def total(positions: Array) -> Array:
            points = self.fixed.points(positions)
            spreads = {name: points[:, [j]] for name, j in self.spreads.items()}
            each = few.family.information(few.observed, **(arguments | spreads))
            return np.broadcast_to(each, (len(points), len(few))) @ few.observed.frequency

        at_centre = total(centre[None])

        def ratio(positions: Array) -> Array:
            found = (total(positions) / at_centre)[:, None]
            return np.where((found > 0) & (found < np.inf), found, 1)

        return ratio


class Given:
    """The log posterior, with θ held."""

    def __init__(self, target: Grouped, theta: Array) -> None:
        self.target, self.theta = target, theta
        self.precisions, self.height = target.groups.given(theta)

    def __call__(self, x: Array) -> Array:
        target, effects = self.target, x[:, : self.target.n_effects]
        penalty = np.einsum("ij,ij->i", target.groups.score(self.precisions, effects), effects) / 2
        positions = target.positions(self.theta, x)
        total = target.likelihood(target.fixed.points(positions), effects)
        total += target.fixed.log_prior(positions) + self.height + penalty
        return np.where(total < np.inf, total, -np.inf)  # NaN comes of overflow, far out

    def gradient(self, x: Array) -> Array:
        target, effects = self.target, x[:, : self.target.n_effects]
        positions = target.positions(self.theta, x)
        by_points, by_effects = target.likelihood.gradient(target.fixed.points(positions), effects)
        by_effects = by_effects + target.groups.score(self.precisions, effects)
        return np.hstack([by_effects, target.by_located(positions, by_points)])


def _positive_part(matrix: Array, units: Array) -> Array:
    """The nearest symmetric matrix that bends no direction the wrong way."""
    units = np.outer(units, units)
    bends, axes = np.linalg.eigh(np.nan_to_num((matrix + matrix.T) / 2 * units))
    return (axes * np.maximum(bends, 0)) @ axes.T / units
