"""An answer's draws in 32-bit floats, where a few draws in full precision show no harm in it."""

from collections.abc import Callable

import numpy as np

from bayeslab.arrays import Array

WORTH_IT = 4_000_000  # draws × rows
MOST_COMPARED = 16  # draws
TOLERANCE = 1e-3  # of an answer's sd. Chance moves the mean of 4,000 draws by 16 times as much


def quickly(answers: Callable[[Array], Array], points: Array, rows: int) -> Array:
    """`answers(points)`, which works in the precision of the points that it is given.

    >>> quickly(lambda x: x + 1e6, np.array([[0.01], [0.02]]), rows=10**7).tolist()
    [[1000000.01], [1000000.02]]
    """
    if len(points) * rows >= WORTH_IT:
        short = answers(points.astype(np.float32))
        if np.isfinite(short).all():
            extremes = np.unique([short.argmin(axis=0), short.argmax(axis=0)])[:MOST_COMPARED]
            errors = np.abs(answers(points[extremes]) - short[extremes])
            if (errors < TOLERANCE * short.std(axis=0)).all():
                return short
    return answers(points)
