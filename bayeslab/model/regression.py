"""The likelihood of a regression: y ~ family(η, further parameters)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.families.base import Errors, Family, Peaks
from bayeslab.model import majority
from bayeslab.model.least_squares import DEPENDENT, LeastSquares, regress
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.predictor import Predictor
from bayeslab.shortcuts import curvature

SPARSE_BLOCK = 130_000  # points × rows to work out at once, where X is sparse
FURTHEST = 2  # the sd, on its free scale, by which a start's further parameter is scattered
EXACT = 1e-28  # a residual sum of squares so small, beside the total, is rounding error


@dataclass(frozen=True, eq=False)
class Regression(Likelihood):
    """`predictors` has "eta", and any further parameter that was given a formula."""

    family: Family
    predictors: Mapping[str, Predictor]
    held: Mapping[str, float] = field(default_factory=dict)  # further parameters that are fixed

    def __getitem__(self, rows: Any) -> "Regression":
        predictors = {name: predictor[rows] for name, predictor in self.predictors.items()}
        return Regression(self.parameters, self.observed[rows], self.family, predictors, self.held)

    def arguments(self, points: Array) -> dict[str, Array]:
        """What the family is given: η and each further parameter, ready to be (points, rows)."""
        values = self.parameters.split(points)
        arguments = {"eta": self.predictors["eta"](values)}
        for parameter in self.family.parameters:
            name = parameter.name
            if name in self.predictors:  # its transform is its inverse link
                arguments[name] = parameter.transform.constrain(self.predictors[name](values))
            elif name in self.held:
                arguments[name] = np.full((len(points), 1), self.held[name])
            else:
                arguments[name] = values[name][:, None]
        return arguments

    def distribution(self, points: Array) -> Distribution:
        return self.family.distribution(self.observed, **self.arguments(points))

    def pointwise(self, points: Array) -> Array:
        return self.family.log_density(self.observed, **self.arguments(points))

    def gradient(self, points: Array) -> Array:
        total = np.zeros(points.shape)
        for part, some in self.in_blocks(len(points)):
            for name, gradient in part._gradients(points[some]).items():
                total[some, self.parameters.places[name]] += gradient.reshape(len(gradient), -1)
        return total

    def in_blocks(self, n_points: int) -> Iterator[tuple["Regression", slice]]:
        if self.predictors["eta"].linear.sparse:  # which is slow to cut up
            return ((self, some) for some in blocks(n_points, len(self), SPARSE_BLOCK))
        return super().in_blocks(n_points)

    def gradient_near(self, points: Array) -> Array:
        if self.X.size < curvature.WORTH_IT or self.predictors["eta"].groups:
            return self.gradient(points)
        further = self.arguments(points[:1])
        eta = further.pop("eta")
        # Each row's curvature in η, from its slopes a step to either side.
        step = np.abs(self.X @ (points[1] - points[0])[: self.X.shape[1]]).max()
        scores = self.family.gradient(self.observed, eta + [[-step], [step]], **further)["eta"]
        weights = (scores[0] - scores[1]) / (2 * step) * self.observed.frequency
        square = self.predictors["eta"].linear.weighted_square(weights)
        return curvature.linearised(points, self.gradient, square)

    def _gradients(self, points: Array) -> dict[str, Array]:
        return self.pull_back(points, self.family.gradient(self.observed, **self.arguments(points)))

    def pull_back(self, points: Array, by_row: Mapping[str, Array]) -> dict[str, Array]:
        """The gradient in each parameter, by the chain rule from the family's for each row."""
        frequency = self.observed.frequency
        gradients = self.predictors["eta"].gradient(by_row["eta"] * frequency)
        for parameter in self.family.parameters:
            name = parameter.name
            if name in self.predictors:
                free = self.predictors[name](self.parameters.split(points))
                by_free = parameter.transform.pull_back(free, by_row[name])
                gradients |= self.predictors[name].gradient(by_free * frequency)
            elif name not in self.held:
                gradients[name] = by_row[name].swapaxes(1, -1) @ frequency
        return gradients

    def holding(self, name: str, value: float) -> "Regression":
        """With a further parameter fixed, and so left out of the points."""
        return replace(
            self, parameters=self.parameters.without(name), held={**self.held, name: value}
        )

    def residuals(self, point: Array, kind: str) -> Array:
        """Deviance, pearson or response ones. As in R, a free dispersion is not divided out."""
        arguments = self.arguments(point[None])
        if self.errors is Errors.PEARSON:
            arguments |= self.family.at_dispersion(np.ones((1, 1)))
        if kind == "response":
            return (self.observed.y - self.distribution(point[None]).expectation)[0]
        pearson = self.family.pearson(self.observed, **arguments)[0]
        if kind == "pearson":
            return pearson
        deviance = self.family.deviance(self.observed, **arguments)[0]
        return np.sign(pearson) * np.sqrt(np.maximum(deviance, 0))

    def information(self, point: Array) -> Array:
        """How much each row is expected to say about its η."""
        each = self.family.information(self.observed, **self.arguments(point[None]))
        return each[0] * self.observed.frequency

    @property
    def discrete(self) -> bool:
        return self.family.discrete

    @property
    def X(self) -> Array:
        return self.predictors["eta"].linear.X

    @property
    def is_plain(self) -> bool:
        """Whether η = Xβ + offset is the only predictor."""
        return len(self.predictors) == 1 and not self.predictors["eta"].groups

    @property
    def errors(self) -> Errors:
        return self.family.errors if len(self.predictors) == 1 else Errors.OBSERVED

    @property
    def is_normal_linear(self) -> bool:
        """Whether least squares gives the exact answer."""
        return self.is_plain and not self.held and self.family.as_normal(self.observed) is not None

    # What searches for peaks go by.

    @property
    def peaks(self) -> Peaks:
        return self.family.peaks if self.is_plain else Peaks.MANY

    @property
    def plateaus(self) -> list[int]:
        coefficients = range(self.X.shape[1]) if self.family.has_plateau else []
        limits = [self.parameters.places[p.name].start for p in self.parameters if p.limit]
        return [*coefficients, *limits]

    @cached_property
    def least_squares(self) -> dict[str, LeastSquares]:
        """For η, of each row's rough value. For another predictor, of a constant 1."""
        return {
            name: LeastSquares.of(
                predictor.linear.X,
                self._rough_eta if name == "eta" else np.ones(len(self)),
                self.observed.frequency,
            )
            for name, predictor in self.predictors.items()
        }

    @property
    def _rough_eta(self) -> Array:
        return self.family.rough_eta(self.observed) - self.predictors["eta"].offset

    @property
    def fits_exactly(self) -> bool:
        fit = self.least_squares["eta"]
        perfect = self.observed.count <= len(fit.z) or fit.rss <= EXACT * (fit.z @ fit.z)
        return self.family.errors is Errors.PEARSON and perfect

    def rough_point(self) -> Array:
        return self.with_coefficients(self.least_squares["eta"].coefficients[None])[0]

    def scattered_coefficients(self, rng: np.random.Generator, count: int) -> Array:
        """Each fits a few rows picked at random, and so follows one pattern among several.

        Where the family can pass over outliers, the first follows the majority of the rows.
        """
        eta, few = self._rough_eta, min(self.X.shape[1] + 1, len(self))
        picks = np.array([rng.choice(len(self), few, replace=False) for _ in range(count)])
        lengths = np.linalg.norm(self.least_squares["eta"].R, axis=0)
        lengths[lengths == 0] = 1
        solvers = np.linalg.pinv(self.X[picks] / lengths, DEPENDENT)
        beta = (solvers @ eta[picks, None])[..., 0] / lengths
        if self.family.spikes and len(self) > few:
            beta[0] = majority.coefficients(self.X, eta, self.observed.frequency, rng)
        return beta

    def scattered_points(self, rng: np.random.Generator, count: int) -> Array:
        points = self.with_coefficients(self.scattered_coefficients(rng, count))
        free = self.parameters.unconstrain(points)
        further = slice(self.X.shape[1], None)
        noise = rng.standard_normal(free[:, further].shape)
        reach = np.linspace(0, FURTHEST, count)[:, None]  # the later points stray further
        free[:, further] += noise @ self._further_root.T * reach
        return self.parameters.constrain(free)

    def with_spread_refitted(self, points: Array) -> Array:
        if self.errors is not Errors.PEARSON:
            return points
        return self.with_coefficients(points[:, : self.X.shape[1]])

    def with_coefficients(self, beta: Array) -> Array:
        """Whole points: these coefficients for η, and further parameters that suit them."""
        predictor = self.predictors["eta"]
        values = {predictor.linear.coefficients: beta}
        further = self.family.rough_further(self.observed, beta @ self.X.T + predictor.offset)
        for parameter in self.family.parameters:
            value = np.asarray(further[parameter.name], dtype=float)
            if parameter.name in self.predictors:
                constant = self.least_squares[parameter.name].coefficients
                name = self.predictors[parameter.name].linear.coefficients
                values[name] = np.outer(parameter.transform.unconstrain(value), constant)
            else:
                values[parameter.name] = value
        return self.parameters.join(values, len(beta))

    def rough_information(self, point: Array) -> Array:
        """As if every row weighed the same. A further predictor counts 1 for each row."""
        A = np.zeros((self.parameters.size, self.parameters.size))
        for name, predictor in self.predictors.items():
            weight = self.information(point).sum() / self.observed.count if name == "eta" else 1
            place = self.parameters.places[predictor.linear.coefficients]
            A[place, place] = np.sqrt(weight) * self.least_squares[name].R
        return A

    @property
    def _further_root(self) -> Array:
        """A spread for the further parameters that moves each by about 1 on its own scale."""
        root = np.eye(self.parameters.size)
        for name, predictor in self.predictors.items():
            place = self.parameters.places[predictor.linear.coefficients]
            R = self.least_squares[name].R
            root[place, place] = regress(R, np.eye(len(R))) * np.sqrt(self.observed.count)
        return root[self.X.shape[1] :, self.X.shape[1] :]
