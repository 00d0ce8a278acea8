"""The array type used throughout, and two small aids to using it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def read_only(array: Array) -> Array:
    """A view that cannot be written to."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def as_index(places: Sequence[int]) -> slice | Array:
    """A slice where the places run on without a gap, since NumPy then copies nothing.

    >>> as_index([2, 3, 4])
    slice(2, 5, None)
    """
    run = slice(places[0], places[-1] + 1)
    return run if list(places) == list(range(run.start, run.stop)) else np.array(places)
