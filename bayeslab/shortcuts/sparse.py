"""Products with a centred design matrix that was mostly zeros, as one with many levels is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bayeslab.arrays import Array

MANY_COLUMNS, FEW_ENTRIES = 50, 0.1  # from which it pays; the share that are not zero


@dataclass(frozen=True, eq=False)
class Sparse:
    """Stands for X − means."""

    X: Any
    means: Array

    @classmethod
    def if_worthwhile(cls, X: Array, means: Array) -> "Sparse | None":
        if X.shape[1] < MANY_COLUMNS or np.count_nonzero(filled := X != 0) > FEW_ENTRIES * X.size:
            return None
        from scipy.sparse import csr_array

        # A column far from zero is centred outright, which keeps its digits.
        is_full = filled.sum(axis=0) > len(X) / 2
        columns, rows = np.nonzero((filled | is_full).T)
        entries = X[rows, columns] - (means * is_full)[columns]
        return cls(csr_array((entries, (rows, columns)), X.shape), means * ~is_full)

    def __getitem__(self, rows: Any) -> "Sparse":
        return Sparse(self.X[rows], self.means)

    def times(self, beta: Array) -> Array:
        """beta @ (X − means).T"""
        return (self.X @ beta.T - beta @ self.means).T

    def transpose_times(self, by_row: Array) -> Array:
        """by_row @ (X − means)"""
        return (self.X.T @ by_row.T).T - np.outer(by_row.sum(axis=1), self.means)

    def weighted_square(self, weights: Array) -> Array:
        """(X − means).T @ W @ (X − means)"""
        weighted = self.X.T * weights
        crossed = np.outer(self.X.T @ weights - weights.sum() * self.means / 2, self.means)
        return (weighted @ self.X).toarray() - crossed - crossed.T
