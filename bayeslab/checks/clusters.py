"""Do the misses cluster by a column of the table that the model leaves out?"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.checks.curves import spline
from bayeslab.checks.finding import Finding, Findings, Lesson
from bayeslab.checks.hat import Hat, squares
from bayeslab.checks.misses import Misses
from bayeslab.design.spelling import quoted
from bayeslab.messages import listing

ALARM = 0.015  # the chance of an alarm when all is well, shared among the columns
HARMLESS = 0.002  # a share of the misses' variance that lies between groups
FEWEST_FOR_POOLING = 5  # levels; with fewer, an ordinary term is the better advice
MOST_LEVELS = 0.8  # for each row, or the column is more of a name than a grouping
SURELY_LABELS, UNEVEN = 12, 2  # with more levels, and sizes in a wider ratio, it may be measured
FOLLOWED_BY_A_CURVE = 5  # values of a predictor: with so few, the check of curves speaks for them
SPARSE = 4  # a level with so much information counts half, since rare counts have wild residuals
MOSTLY = 0.6  # a share of what its levels explain, which a straight line explains as well
NOTHING_LEFT = 1e-6  # a share of a column's levels that the model has not fitted already


@dataclass(frozen=True)
class Clustering:
    chance: float
    share: float  # of the misses' variance, which lies between the levels
    explained: float  # of their sum of squares
    level: Array  # of each row


def check(misses: Misses, trust_variance: bool) -> Findings:
    """Its value is the largest share of the misses' variance that lies between some groups."""
    tests = {
        name: found
        for name, level, hat in _unused_groupings(misses)
        if (found := clustering(misses, level, misses.weight, trust_variance, hat))
    }
    if not tests:
        return {}
    names = sorted(tests, key=lambda name: (tests[name].chance, -tests[name].share, name))
    clustered = [
        name
        for name in names
        if tests[name].chance < ALARM / len(tests) and tests[name].share > HARMLESS
    ]
    if not clustered:
        message = f"The residuals do not cluster by {listing(sorted(tests), most=3)}."
        return {"clusters": Finding(True, max(each.share for each in tests.values()), message)}
    name, worst = clustered[0], tests[clustered[0]]
    others = f" They also cluster by {listing(clustered[1:], most=3)}." if clustered[1:] else ""
    message = f"Rows with the same {name!r} have similar residuals{_remedy(misses, name, worst)}"
    return {"clusters": Finding(False, worst.share, message + others)}


def clustering(
    misses: Misses, level: Array, weight: Array, trust_variance: bool, hat: Hat | None = None
) -> Clustering | None:
    """The score test of giving each level an effect, which moves each row by `weight` sds.

    With G a column for each level, it is |Gᵀr|², whose mean and variance are those of a
    quadratic form in M = Gᵀ(I − H)G. In a balanced design, this is the F test of an ANOVA.
    """
    residuals = misses.values if hat is None else hat.settled(misses.raw)
    hat, frequency = hat or misses.hat, misses.frequency
    information = np.bincount(level, frequency * weight**2)
    damped = information + (SPARSE if misses.discrete else 0)
    entries = weight / np.sqrt(np.where(damped > 0, damped, np.inf))[level]

    own = np.bincount(level, frequency * entries**2)  # the diagonal of GᵀG
    fitted = hat.along_stages(level, entries)  # M = GᵀG − CCᵀ
    taken = sum(squares(each, axis=1) for each in fitted)
    trace = np.sum(own - taken)
    trace_of_square = own @ (own - 2 * taken) + _squares_of_products(fitted)
    if not (trace > NOTHING_LEFT * own.sum() and trace_of_square > 0):
        return None
    if trust_variance:  # a count's long tail adds to the variance, or its short one takes off
        kurtosis = frequency @ residuals**4 * misses.count / (frequency @ residuals**2) ** 2 - 3
        trace_of_square += (
            max(kurtosis, 0) * (frequency @ entries**4) / 2 * (trace / own.sum()) ** 2
        )
    df = trace**2 / trace_of_square
    explained = np.sum(np.bincount(level, frequency * entries * residuals) ** 2) * df / trace

    variance = hat.sum_of_squares(residuals) / hat.df_with_groups
    rows_in_level = max(misses.count / np.count_nonzero(information), 2)
    share = np.clip((explained / df / variance - 1) / (rows_in_level - 1), 0, 1)
    chance = misses.chance_of(explained, df, trust_variance)
    return Clustering(chance, float(share), float(explained), level)


def _squares_of_products(parts: list[Array]) -> float:
    """The sum of the squares of CᵀC, for C made of these parts side by side."""
    own = (a @ a.T if a.shape[0] < a.shape[1] else a.T @ a for a in parts)  # whichever is smaller
    return float(
        sum(map(squares, own)) + 2 * sum(squares(a.T @ b) for a, b in combinations(parts, 2))
    )


def _unused_groupings(misses: Misses) -> Iterator[tuple[str, Array, Hat | None]]:
    """Each column's name, its rows' levels, and another hat matrix if it needs one."""
    design = misses.design
    used = {*design.columns, *(each.name for each in misses.groupings)}
    used |= set(design.source.columns[design.source.columns.duplicated()])
    for name, column in progress(list(design.source.items()), "Checking"):
        if name in used or (level := _levels(column.iloc[design.kept])) is None:
            continue
        rows = np.bincount(level, misses.frequency)
        count = np.count_nonzero(rows)
        if not 2 <= count <= MOST_LEVELS * misses.count or _spells_the_response(level, misses):
            continue
        kept = column.iloc[design.kept]
        is_copy = _is_a_predictor_in_other_units(kept, level, misses)
        if is_copy and count <= FOLLOWED_BY_A_CURVE:
            continue
        is_uneven = count > SURELY_LABELS and rows.max() > UNEVEN * rows[rows > 0].min()
        might_be_measured = column.dtype.kind in "fiu" and (is_copy or is_uneven)
        hat = (
            _with_trend(misses, kept.to_numpy(float, na_value=np.nan))
            if might_be_measured
            else None
        )
        yield str(name), level, hat


def _levels(column: pd.Series) -> Array | None:
    """Each row's level, with one for the blanks. None unless the column could hold labels."""
    if column.dtype.kind == "c" or (column.dtype.kind == "f" and (column.dropna() % 1).any()):
        return None
    try:
        return pd.factorize(column, use_na_sentinel=False)[0]
    except TypeError:  # its cells hold lists, or the like
        return None


def _spells_the_response(level: Array, misses: Misses) -> bool:
    """Whether it is y under other labels, as "died" is beside "survived"."""
    y, trials = misses.y, misses.likelihood.observed.trials
    return any(
        _is_constant_within(level, each) and len(np.unique(each)) == level.max() + 1
        for each in (y, trials - y)
    )


def _is_a_predictor_in_other_units(column: pd.Series, level: Array, misses: Misses) -> bool:
    """As a day is, beside the model's day − 22 or log(day)."""
    if column.dtype.kind not in "fiuMm":
        return False
    rows = np.unique(level, return_index=True)[1]  # one of each level
    rows = rows[column.iloc[rows].reset_index(drop=True).sort_values().index]
    for x in misses.numeric_predictors.values():
        steps = np.diff(x[rows])
        if ((steps > 0).all() or (steps < 0).all()) and _is_constant_within(level, x):
            return True
    return False


def _is_constant_within(level: Array, values: Any) -> bool:
    values = values.codes if isinstance(values, pd.Categorical) else values
    of_level = np.empty(level.max() + 1)
    of_level[level] = values
    return bool((of_level[level] == values).all())


def _with_trend(misses: Misses, x: Array) -> Hat | None:
    """Ages or counts are no grouping, so whole numbers must cluster beyond any smooth trend."""
    known = np.isfinite(x)
    curves = spline(np.where(known, x, np.min(x[known])), misses.frequency)
    if curves is None:
        return None
    return misses.hat.with_slopes(misses.weight[:, None] * np.column_stack([curves, known]))


def _remedy(misses: Misses, name: str, found: Clustering) -> str:
    if misses.regression is None:
        return f", so they are not independent. Give it a part in your function {Lesson.GROUPS}."
    column, term = misses.design.source[name].iloc[misses.design.kept], quoted(name)
    is_number, is_few = column.dtype.kind in "fiu", found.level.max() + 1 < FEWEST_FOR_POOLING
    # An ordinary term would swallow any predictor that never varies within a level.
    varying = (x for x in misses.predictors.values() if (x != x[0]).any())
    would_swallow = any(_is_constant_within(found.level, x) for x in varying)
    if is_few and not would_swallow:
        term = term if column.dtype.kind in "Ob" else f"C({term})"
    elif is_few or not (is_number and _is_mostly_a_line(misses, column, found)):
        lesson = Lesson.GROUPS_IN_GLMS if misses.discrete else Lesson.GROUPS
        return (
            ", so they are not independent, and intervals may be too narrow. "
            f"Add (1 | {term}) to the formula {lesson}."
        )
    else:
        term = f"{term} (or, if its numbers are only labels, (1 | {term}))"
    return (
        f". Add {term} to the formula, unless it is a result of the response or of the "
        f"predictor that you are asking about {Lesson.ADJUSTING}."
    )


def _is_mostly_a_line(misses: Misses, column: pd.Series, found: Clustering) -> bool:
    x = (column - column.mean()).to_numpy(float, na_value=0)
    return misses.explained_by((misses.weight * x)[:, None])[0] > MOSTLY * found.explained
