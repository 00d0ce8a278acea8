"""The log posterior, as the samplers see it: a function of free numbers.

    position ──constrain──▶ values ──linear──▶ point ──▶ log-likelihood
                                   └─linear──▶ subjects ──▶ log prior

A *subject* is the quantity that a prior is about, such as the intercept as it is printed.
`values` is the point, except that a subject whose prior has a limited range stands in for its
parameter, so that a transform can keep it within that range.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from bayeslab.arrays import Array, as_index
from bayeslab.distributions.transforms import ORDERED, REAL, Transform, onto
from bayeslab.inference.target import HasShortcut
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.prior import JointPrior
from bayeslab.shortcuts.identity import unless_identity

ONE_SD = (0.1587, 0.8413)  # the quantiles of a normal that lie one sd either side of its mean
LOG_RANGE = 200  # a start's logarithms stay within this, whose exp can still be squared
HUGE = 1e300  # stands in for a quantile that has overflowed


class LogPosterior(HasShortcut):
    """log likelihood + log prior + log Jacobian. With no prior, the log-likelihood alone."""

    def __init__(self, likelihood: Likelihood, prior: JointPrior | None = None) -> None:
        self.likelihood, self.prior = likelihood, prior
        self.size, self.cost = likelihood.parameters.size, len(likelihood)
        self.gradient_cost = likelihood.gradient_cost
        self._transforms = self._choose_transforms()
        self.logarithmic = np.r_[np.arange(0), *(js for js, _ in self._transforms)]

        identity = np.eye(self.size)
        matrix = prior.matrix if prior else identity
        self.limited = np.zeros(self.size, dtype=bool)  # which priors have a limited range
        for js, transform in self._transforms:
            self.limited[js] = transform != ORDERED
        self._to_values = np.where(self.limited[:, None], matrix, identity)
        self._to_point = unless_identity(np.linalg.inv(self._to_values))
        self.to_subjects = np.where(self.limited[:, None], identity, matrix @ self._to_point)
        self._to_subjects = unless_identity(self.to_subjects)

    def __call__(self, positions: Array) -> Array:
        total = self.likelihood(self.points(positions))
        if self.prior:
            total += self.log_prior(positions)
        return np.where(total < np.inf, total, -np.inf)  # NaN comes of overflow, far out

    def log_prior(self, positions: Array) -> Array:
        assert self.prior is not None
        total = self.prior.log_density(self._constrain(positions) @ self._to_subjects.T)
        for js, transform in self._transforms:  # a density of σ becomes one of log σ: × dσ/d log σ
            total += transform.log_jacobian(positions[:, js])
        return total

    def gradient(self, positions: Array) -> Array:
        return self.gradient_with(positions, self.likelihood.gradient)

    def gradient_near(self, positions: Array) -> Array:
        return self.gradient_with(positions, self.likelihood.gradient_near)

    def gradient_with(self, positions: Array, of_likelihood: Callable[[Array], Array]) -> Array:
        """By the chain rule, given the gradient of a log-likelihood in the points."""
        values = self._constrain(positions)
        gradient = np.array(of_likelihood(values @ self._to_point.T) @ self._to_point)
        if self.prior:
            gradient += self.prior.score(values @ self._to_subjects.T) @ self._to_subjects
        for js, transform in self._transforms:
            gradient[:, js] = transform.pull_back(positions[:, js], gradient[:, js])
            if self.prior:
                gradient[:, js] += transform.log_jacobian_gradient(positions[:, js])
        return gradient

    def points(self, positions: Array) -> Array:
        return self._constrain(positions) @ self._to_point.T

    def positions(self, points: Array) -> Array:
        """A value that its prior rules out becomes that prior's median."""
        positions = points @ self._to_values.T
        for js, transform in self._transforms:
            free = transform.unconstrain(positions[..., js])
            if self.prior and not np.isfinite(free).all():
                median = transform.unconstrain(self.prior.quantiles(0.5)[0, js])
                free = np.where(np.isfinite(free), free, median.clip(-LOG_RANGE, LOG_RANGE))
            positions[..., js] = free
        return positions

    def free_subjects(self, subjects: Array) -> Array:
        """The subjects, with each of limited range as the free number behind it."""
        free = subjects.copy()
        for js, transform in self._transforms:
            if transform != ORDERED:
                free[..., js] = transform.unconstrain(subjects[..., js])
        return free

    def prior_widths(self) -> Array:
        """About an sd of each prior, on the scale of `free_subjects`."""
        assert self.prior is not None
        low, high = self.free_subjects(self.prior.quantiles(*ONE_SD)).clip(-HUGE, HUGE)
        return (high - low) / 2

    def subject_slopes(self, position: Array) -> Array:
        """How each of `free_subjects` changes with each coordinate of the position."""
        slopes = self._pull_back(position, self.to_subjects)
        return np.where(self.limited[:, None], np.eye(self.size), slopes)

    def rough_root(self, position: Array) -> Array:
        """Precisions add up: the data's, the priors', and 1 for each logarithm."""
        data = self.likelihood.rough_information(self.points(position)) @ self._to_point
        rows = [self._pull_back(position, data), np.eye(self.size)[self.logarithmic]]
        if self.prior:
            priors = self.subject_slopes(position) / self.prior_widths()[:, None]
            rows.append(priors[~self.limited])
        R = np.linalg.qr(np.vstack(rows), mode="r")
        if not (np.isfinite(R).all() and np.diag(R).all()):  # the start is too wild to judge by
            return np.eye(self.size)
        return np.linalg.inv(R * np.sign(np.diag(R))[:, None])

    def _constrain(self, positions: Array) -> Array:
        values = positions.copy()
        for js, transform in self._transforms:
            values[..., js] = transform.constrain(positions[..., js])
        return values

    def _pull_back(self, position: Array, by_values: Array) -> Array:
        by_position = by_values.copy()
        for js, transform in self._transforms:
            by_position[:, js] = transform.pull_back(position[js], by_values[:, js])
        return by_position

    def _choose_transforms(self) -> list[tuple[slice | Array, Transform]]:
        """Each transform, with the places `js` in a position to which it applies.

        A prior's support sets its parameter's range. Without priors, the parameter does.
        """
        parameters = self.likelihood.parameters
        elementwise, vectors = defaultdict(list), []
        for parameter in parameters:
            js = list(range(self.size)[parameters.places[parameter.name]])
            if parameter.transform == ORDERED:
                vectors.append((js, parameter.transform))
                continue
            for j in js:
                own = onto(*self.prior.priors[j].support) if self.prior else parameter.transform
                elementwise[own].append(j)
        found = [(js, own) for own, js in elementwise.items() if own != REAL] + vectors
        return [(as_index(js), transform) for js, transform in found]
