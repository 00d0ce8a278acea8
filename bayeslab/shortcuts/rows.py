"""Quicker ways to a total over rows."""

from collections.abc import Callable, Iterable

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks

SIDE = 128  # points in a block, at most


def distinct(columns: Iterable[Array], weights: Array) -> tuple[Array, Array]:
    """One row of each kind, and the total weight of its kind.

    >>> first, total = distinct([np.array([5, 7, 5])], np.array([1, 1, 2]))
    >>> first.tolist(), total.tolist()
    ([0, 1], [3.0, 1.0])
    """
    kind, first = np.zeros(len(weights), dtype=np.int64), np.zeros(1, dtype=np.int64)
    for column in columns:
        if len(first) < len(weights) and (column != column[0]).any():
            values, codes = np.unique(column, return_inverse=True)
            pairs = kind * len(values) + codes
            _, first, kind = np.unique(pairs, return_index=True, return_inverse=True)
    return first, np.bincount(kind, weights)


def total_of_means(
    inverse_link: Callable[[Array], Array], beta: Array, X: Array, weights: Array
) -> Array:
    """inverse_link(beta @ X.T) @ weights, in blocks, with no distribution made for each.

    >>> total_of_means(np.exp, np.zeros((1, 1)), np.ones((2, 1)), np.array([1, 2])).tolist()
    [3.0]
    """
    total = np.zeros((len(beta), *weights.shape[1:]))
    for rows in blocks(len(X), min(len(beta), SIDE)):
        columns = np.ascontiguousarray(X[rows].T)
        for some in blocks(len(beta), columns.shape[1]):
            total[some] += inverse_link(beta[some] @ columns) @ weights[rows]
    return total
