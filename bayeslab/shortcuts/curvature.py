"""Gradients at many points close together, from the curvature at the first.

With many rows, one XᵀWX is far less work than a pass through the rows for each coefficient.
"""

from collections.abc import Callable

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks

WORTH_IT = 30_000  # rows × coefficients
NUMBERS_AT_ONCE = 100_000


def weighted_square(X: Array, weights: Array) -> Array:
    """XᵀWX"""
    parts = blocks(len(X), X.shape[1], NUMBERS_AT_ONCE)
    return sum(((X[some].T * weights[some]) @ X[some] for some in parts), np.zeros(()))


def linearised(points: Array, gradient: Callable[[Array], Array], curvature: Array) -> Array:
    """`gradient(points)`, given minus the Hessian in the first of their coordinates."""
    p, moves = len(curvature), points - points[0]
    steps = np.abs(moves[:, p:]).max(axis=0)  # the other coordinates go by differences
    found = gradient(
        points[0] + np.vstack([0 * moves[0], np.eye(moves.shape[1])[p:] * steps[:, None]])
    )
    hessian = np.zeros((moves.shape[1],) * 2)
    hessian[p:] = (found[1:] - found[0]) / np.where(steps > 0, steps, 1)[:, None]
    hessian[:p, p:] = hessian[p:, :p].T
    hessian[:p, :p] = -curvature
    return found[0] + moves @ hessian
