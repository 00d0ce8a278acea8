"""Sums with the root of a covariance, whose rows may be in units that are far apart.

A slope on nanoseconds is 10¹⁶ times narrower than the intercept, and its row would be lost in the
others' rounding error. So each row is first divided by its own length, which is its sd.
"""

import numpy as np

from bayeslab.arrays import Array


def inverse(root: Array) -> Array:
    """Turns a departure from the centre into sds. It takes a stack of roots too.

    >>> inverse(np.diag([2, 1e-20])).diagonal().tolist()
    [0.5, 1e+20]
    """
    sds = np.linalg.norm(root, axis=-1, keepdims=True)
    return np.linalg.inv(root / sds) / sds.swapaxes(-1, -2)


def log_volume(root: Array) -> float:
    """log |determinant|: the log of the product of the widths along the axes.

    >>> float(log_volume(np.diag([2, 0.5])))
    0.0
    """
    sds = np.linalg.norm(root, axis=1)
    return np.linalg.slogdet(root / sds[:, None])[1] + np.log(sds).sum()
