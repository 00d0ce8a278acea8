"""A predictor is a sum of terms: η = Xβ + offset + each group's effect."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.correlations import as_matrix
from bayeslab.shortcuts.arithmetic import times_transpose
from bayeslab.shortcuts.curvature import weighted_square
from bayeslab.shortcuts.sparse import Sparse

Values = Mapping[str, Array]  # each parameter's, by name, for many points
ALMOST = 1 - 1e-12  # a correlation of ±1 has no Cholesky factor, but this times it has


class Term(ABC):
    @abstractmethod
    def __call__(self, values: Values) -> Array:
        """What it adds to the predictor: (points, rows)."""

    @abstractmethod
    def __getitem__(self, rows: Any) -> "Term":
        """The term for some of the rows."""

    def gradient(self, by_predictor: Array) -> dict[str, Array]:
        """The chain rule: derivatives in each row's predictor → those in its own parameters."""
        return {}


@dataclass(frozen=True, eq=False)
class Linear(Term):
    """Xβ"""

    coefficients: str  # the name of the parameter β
    X: Array
    sparse: Sparse | None = None  # the same X, where that form is quicker

    def __call__(self, values: Values) -> Array:
        beta = values[self.coefficients]
        return self.sparse.times(beta) if self.sparse else times_transpose(beta, self.X)

    def __getitem__(self, rows: Any) -> "Linear":
        return Linear(self.coefficients, self.X[rows], self.sparse and self.sparse[rows])

    def gradient(self, by_predictor: Array) -> dict[str, Array]:
        if self.sparse:
            return {self.coefficients: self.sparse.transpose_times(by_predictor)}
        return {self.coefficients: by_predictor @ self.X}

    def weighted_square(self, weights: Array) -> Array:
        """XᵀWX"""
        if self.sparse:
            return self.sparse.weighted_square(weights)
        return weighted_square(self.X, weights)


@dataclass(frozen=True, eq=False)
class Offset(Term):
    """A known number for each row."""

    known: Array

    def __call__(self, values: Values) -> Array:
        return self.known

    def __getitem__(self, rows: Any) -> "Offset":
        return Offset(self.known[rows])


@dataclass(frozen=True, eq=False)
class GroupEffects(Term):
    """Σ Z[row, k] × effects[level[row], k]: `(1 + x | g)` has Z = [1, x].

    Each level's effects are normal around zero, with the sds and correlations named here.
    """

    effects: str  # the name of a parameter of shape (levels, k)
    sds: str
    correlations: str | None  # None if the effects are independent
    level: Array
    Z: Array
    n_levels: int

    def __call__(self, values: Values) -> Array:
        return np.einsum("prk,rk->pr", values[self.effects][:, self.level], self.Z)

    def __getitem__(self, rows: Any) -> "GroupEffects":
        return replace(self, level=self.level[rows], Z=self.Z[rows])

    def gradient(self, by_predictor: Array) -> dict[str, Array]:
        totals = np.zeros((self.n_levels, len(by_predictor), self.Z.shape[1]))
        np.add.at(totals, self.level, by_predictor.T[:, :, None] * self.Z[:, None])
        return {self.effects: totals.swapaxes(0, 1)}

    def root(self, values: Values) -> Array:
        """A lower triangular root of the covariance of one level's effects: (points, k, k)."""
        sds = values[self.sds][:, :, None]
        if self.correlations is None:
            return sds * np.eye(self.Z.shape[1])
        return sds * np.linalg.cholesky(as_matrix(ALMOST * values[self.correlations]))

    def variance(self, values: Values) -> Array:
        """Of what it adds to each row, over the population of levels: (points, rows)."""
        return ((self.Z @ self.root(values)) ** 2).sum(axis=2)


@dataclass(frozen=True, eq=False)
class Predictor:
    """
    >>> eta = Predictor((Linear("beta", np.array([[1, 0], [1, 2]])), Offset(np.array([5, 5]))))
    >>> eta({"beta": np.array([[1, 10]])})
    array([[ 6, 26]])
    """

    terms: tuple[Term, ...]  # the first is always Xβ

    def __call__(self, values: Values) -> Array:
        return reduce(add, (term(values) for term in self.terms))

    def __getitem__(self, rows: Any) -> "Predictor":
        return Predictor(tuple(term[rows] for term in self.terms))

    def gradient(self, by_predictor: Array) -> dict[str, Array]:
        return {k: v for term in self.terms for k, v in term.gradient(by_predictor).items()}

    @property
    def linear(self) -> Linear:
        assert isinstance(self.terms[0], Linear)
        return self.terms[0]

    @cached_property
    def offset(self) -> Array:
        known = (term.known for term in self.terms if isinstance(term, Offset))
        return sum(known, np.zeros(len(self.linear.X)))

    @property
    def groups(self) -> list[GroupEffects]:
        return [term for term in self.terms if isinstance(term, GroupEffects)]
