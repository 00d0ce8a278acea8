"""How near is near enough: rounding, arithmetic and Monte Carlo error."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

RELATIVE = 1e-3  # what different methods agree to
FROM_PRINTED = 5e-3  # what is lost by working from printed numbers, which have three figures
LARGE = 100  # from here up a number is a total, such as an AIC, in which a gap of 1 matters
COARSEST = 0.01  # rounding excuses no more than this: 1.2 is as likely a slip as a rounded 1.23
RUNS = 16  # seeds from which a random answer's Monte Carlo error is measured
# Eight standard errors of the solution's method are four of a method with a quarter of its draws.
STANDARD_ERRORS = 8
UNSEEN = 0.003  # the rule of three: an event that 1,000 draws can miss altogether


def margins(runs: Sequence[Any], relative: float | None) -> dict[str, Any]:
    """The centre of each number in an answer, and how far from it a right answer can fall.

    >>> margins([[200.0]], relative=0.01)
    {'centre': [200.0], 'margin': [2.0], 'coarsest': 0.01}
    """
    values = np.array(runs, dtype=float).reshape(len(runs), -1)
    centre = values.mean(axis=0)
    finite = np.where(np.isfinite(values), values, 0)
    size = np.abs(finite.mean(axis=0))
    margin = size * (
        np.where(size < LARGE, FROM_PRINTED, RELATIVE) if relative is None else relative
    )
    margin[margin < 1e-15] = 1e-9  # zero, but for floating-point error
    if len(runs) > 1:
        margin = np.maximum(margin, STANDARD_ERRORS * finite.std(axis=0, ddof=1))
        # Runs that all agree hide a small chance, or a count that could be one more or less.
        step = UNSEEN if np.isin(values, (0, 1)).all() else 1
        margin = np.where((values % 1 == 0).all(axis=0), np.maximum(margin, step), margin)
    return {"centre": centre.tolist(), "margin": margin.tolist(), "coarsest": COARSEST}


def rounding(value: float, truth: float) -> float:
    """Half a unit in the last digit typed, if two figures are kept (three from 100 up).

    >>> rounding(7.05, truth=7.046), rounding(7, truth=7.046), rounding(270, truth=272.2)
    (0.005, 0.05, 0.5)
    """
    if truth == 0 or not (math.isfinite(value) and math.isfinite(truth)):
        return 0.0
    fewest = (1 if abs(truth) < LARGE else 2) - math.floor(math.log10(abs(truth)))
    for decimals in range(fewest, fewest + 6):
        if round(value, decimals) == value:
            return 0.5 * 10.0**-decimals
    return 0.0


def near(values: Any, reference: dict[str, Any], rounded: bool = True) -> NDArray[np.bool_]:
    """Which of the values are near enough to the reference made by `margins`."""
    given, centres = np.array(values, dtype=float).ravel().tolist(), reference["centre"]
    if len(given) != len(centres):
        return np.zeros(len(centres), dtype=bool)
    # A stored key that sets no limit goes on giving the marks that it always gave.
    coarsest = reference.get("coarsest", 1)

    def is_near(value: float, centre: float, margin: float) -> bool:
        if rounded:
            margin += min(rounding(value, centre), coarsest * abs(centre))
        return value == centre or abs(value - centre) <= margin * (1 + 1e-9)

    return np.array(list(map(is_near, given, centres, reference["margin"])), dtype=bool)


def nearer(values: Any, wrong: dict[str, Any], right: dict[str, Any]) -> bool:
    """Whether the values are more like a mistake than like the right answer.

    >>> nearer([1.22], wrong=margins([[1.221]], 0.01), right=margins([[1.231]], 0.01))
    True
    """
    to_wrong, to_right = (
        np.linalg.norm(np.subtract(values, each["centre"]) / right["margin"])
        for each in (wrong, right)
    )
    return bool(to_wrong < to_right)


def overlap(wrong: dict[str, Any], right: dict[str, Any]) -> bool:
    """Whether a mistake, give or take four of its standard errors, comes near the right answer."""
    if len(wrong["centre"]) != len(right["centre"]):
        return False
    margin = np.add(right["margin"], np.divide(wrong["margin"], STANDARD_ERRORS / 4))
    return bool(near(wrong["centre"], right | {"margin": margin}, rounded=False).all())
