"""Most changes of coordinates in a log posterior change nothing, and need not be worked out."""

from typing import Any

import numpy as np

from bayeslab.arrays import Array


class Identity:
    """Stands for np.eye(n) on the right of an @."""

    __array_ufunc__ = None  # so that NumPy leaves the product to us

    @property
    def T(self) -> "Identity":
        return self

    def __rmatmul__(self, left: Array) -> Array:
        return left


def unless_identity(matrix: Array) -> Any:
    """The matrix, or something by which it costs nothing to multiply.

    >>> x = np.ones(2)
    >>> x @ unless_identity(np.eye(2)).T is x
    True
    """
    return Identity() if (matrix == np.eye(len(matrix))).all() else matrix
