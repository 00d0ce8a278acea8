"""Are the misses of a measurement larger in some rows than in others?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.checks import tallies
from bayeslab.checks.finding import Finding, Findings, Lesson
from bayeslab.checks.misses import Misses
from bayeslab.design.spelling import quoted

ALARM = 0.015  # the chance of an alarm when all is well, shared among the predictors
HARMLESS = 1.25  # a ratio of two spreads
FEWEST_DF = 8
FEWEST_IN_LEVEL = 4  # rows, for a level's spread to be compared
MOST_LEVERAGE = 0.6  # past this, a row's miss is mostly an echo of its neighbours'
SHARES = [0.05, 1 / 3, 2 / 3, 0.95]  # a predictor's tamed ends, and its thirds
RELATIVE_VARIANCE = np.pi / 2 - 1  # of the size of a normal miss, beside its mean size squared
LESSON = Lesson.OUTLIERS_ZEROS_AND_SPREAD


@dataclass(frozen=True)
class Comparison:
    """Of the sizes of the misses, along one predictor or along the fitted values."""

    predictor: str | None
    chance: float
    ratio: float
    wide: str  # words for the rows with the largest misses
    narrow: str


def check(misses: Misses) -> Findings:
    """Its value is the ratio of the spreads, where the evidence that they differ is strongest."""
    if misses.discrete or misses.hat.df < FEWEST_DF:
        return {}
    found = list(_comparisons(misses))
    if not found:
        return {}
    worst = min(found, key=lambda each: (each.chance, each.ratio))
    if not (worst.chance < ALARM / len(found) and worst.ratio > HARMLESS):
        return {"uneven spread": Finding(True, worst.ratio, "The residuals have an even spread.")}
    by_column = min(found, key=lambda each: (each.predictor is None, each.chance))
    message = (
        f"The residuals are {worst.ratio:.1f} times as large {worst.wide} as {worst.narrow}. "
        f"{_remedy(misses, by_column.predictor)} {LESSON}."
    )
    return {"uneven spread": Finding(False, worst.ratio, message)}


def _comparisons(misses: Misses) -> Iterator[Comparison]:
    """Levene's and Glejser's tests: do the sizes of the misses depend on anything?"""
    leverage = misses.hat.leverage
    frequency = misses.frequency * (leverage < MOST_LEVERAGE)
    size = np.abs(misses.values) / np.sqrt(1 - leverage.clip(max=MOST_LEVERAGE))
    if frequency.sum() < FEWEST_DF or not frequency @ size > 0:
        return
    size = size / np.average(size, weights=frequency)
    variance = max(np.average((size - 1) ** 2, weights=frequency), RELATIVE_VARIANCE)
    columns: list[tuple[str | None, Array]] = list(misses.predictors.items())
    if len(columns) > 1:
        # In single precision, fitted values that differ only by rounding error are tied.
        fitted = misses.centre - np.average(misses.centre, weights=frequency)
        columns.append((None, fitted.astype(np.float32).astype(float)))
    for name, column in progress(columns, "Checking"):
        compare = _between_levels if isinstance(column, pd.Categorical) else _along
        if found := compare(name, column, size, frequency, variance):
            yield found


def _along(
    name: str | None, x: Array, size: Array, frequency: Array, variance: float
) -> Comparison | None:
    least, lower, upper, most = tallies.quantiles(x, frequency, SHARES)
    if least == most:
        return None
    ends = {
        "low": x <= lower if lower < most else x < most,
        "high": x >= upper if upper > least else x > least,
    }
    spreads = {end: (frequency * rows) @ size / (frequency @ rows) for end, rows in ends.items()}
    x = x.clip(least, most)
    x = x - frequency @ x / frequency.sum()
    chance = chdtrc(1, (frequency @ (x * size)) ** 2 / (frequency @ x**2) / variance)
    narrow, wide = sorted(spreads, key=spreads.__getitem__)
    subject, ratio = repr(name) if name else "the fitted value", spreads[wide] / spreads[narrow]
    return Comparison(name, chance, ratio, f"where {subject} is {wide}", f"where it is {narrow}")


def _between_levels(
    name: str | None, groups: pd.Categorical, size: Array, frequency: Array, variance: float
) -> Comparison | None:
    rows = np.bincount(groups.codes, frequency)
    kept = np.flatnonzero(rows >= FEWEST_IN_LEVEL)
    if len(kept) < 2:
        return None
    rows, spreads = rows[kept], np.bincount(groups.codes, frequency * size)[kept] / rows[kept]
    roots = 2 * np.sqrt(spreads)  # an average of few sizes is skewed, and its root much less so
    squares = rows @ (roots - np.average(roots, weights=rows)) ** 2
    wide, narrow = (groups.categories[kept[i]] for i in (spreads.argmax(), spreads.argmin()))
    chance, ratio = chdtrc(len(kept) - 1, squares / variance), spreads.max() / spreads.min()
    return Comparison(name, chance, ratio, f"where {name} = {wide}", f"where {name} = {narrow}")


def _remedy(misses: Misses, predictor: str | None) -> str:
    if misses.family is None:
        return "Let the spread in your function vary too"
    parameter = misses.family.spread
    if not (predictor and parameter and parameter in [p.name for p in misses.family.parameters]):
        return "Look for a mistake in the standard errors, or for a missing predictor"
    advice = f"Try formulas={{{parameter!r}: '~ {quoted(predictor)}'}}"
    already = misses.columns_in(parameter)
    if predictor in already:
        advice = (
            f"The formula for {parameter} has {predictor!r}: try a curve or an interaction there"
        )
    elif already:
        advice = f"Add {quoted(predictor)} to the formula for {parameter}"
    family = misses.remedy("skew")
    return f"{advice}, or family={family!r}" if family and misses.family.in_units_of_y else advice
