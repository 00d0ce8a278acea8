"""Each row's density in 32-bit floats, whose exp and log take a third of the time.

They keep seven digits. That is plenty for most log-likelihoods, and too few for some, as with
counts in the thousands. So whoever uses them compares with the full sums: see `agree`.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np

from bayeslab.arrays import Array

Function = Callable[..., Array]

# How far the error in a log density may vary. At worst that moves a mean by 0.002 sd, where
# chance moves that of 4,000 draws by 0.016.
TOLERANCE = 0.01


def single(value: Any) -> Any:
    """A copy in which each array of floats has 32 bits, however deep in it the array lies.

    >>> single({"x": (np.ones(2),)})["x"][0].dtype
    dtype('float32')
    """
    if getattr(value, "dtype", "none") == np.float64:  # NumPy's arrays, and SciPy's sparse ones
        return value.astype(np.float32)
    if isinstance(value, Mapping):
        return {name: single(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return tuple(map(single, value))
    if is_dataclass(value) and not isinstance(value, type):
        parts = {each.name: single(getattr(value, each.name)) for each in fields(value)}
        return replace(value, **parts)
    return value


def unless_overflowed(short: Function, full: Function, *arrays: Array) -> Array:
    """The short answer for each row of the arrays, or the full one where that is not finite."""
    found = short(*single(arrays))
    overflowed = ~np.isfinite(found).reshape(len(found), -1).all(axis=1)
    if overflowed.any():
        found[overflowed] = full(*(each[overflowed] for each in arrays))
    return found


def agree(quick: Function, full: Function, at: Array, margin: float = 1) -> bool:
    """Whether two log densities are the same at these positions, but for a constant."""
    return bool(np.ptp(quick(at) - full(at)) < TOLERANCE / margin)
