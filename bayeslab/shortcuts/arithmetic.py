"""Array arithmetic that NumPy or SciPy has, in a slower form."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bayeslab.arrays import Array

HARMLESS = 1e4  # so many times a rounding error of 1e-16 is still nothing
SWAMPS_ONE = 40  # beside the exp of this, 1 is lost in rounding
MOST_COUNTS = 10_000  # larger ones seldom repeat
FEW_CELLS = 500  # fewer than this are not worth sorting out


def softplus(x: Array) -> Array:
    """np.logaddexp(0, x): log(1 + eˣ)."""
    return np.maximum(x, np.log(1 + np.exp(np.minimum(x, SWAMPS_ONE))))


def expm1(x: Array, magnified_by: Any) -> Array:
    """np.expm1, without its care for a tiny x unless the result is to be much magnified."""
    return np.expm1(x) if np.max(magnified_by) > HARMLESS else np.exp(x) - 1


def log1p(x: Array, magnified_by: Any) -> Array:
    """np.log1p, without its care for a tiny x unless the result is to be much magnified."""
    return np.log1p(x) if np.max(magnified_by) > HARMLESS else np.log(1 + x)


def standard_t(rng: np.random.Generator, df: Any, size: Any) -> Array:
    """rng.standard_t, as the shadow on one axis of a point at a random angle (Bailey, 1994)."""
    angle = 2 * np.pi * rng.random(size, np.float32)
    with np.errstate(over="ignore"):  # as it does for a tiny df
        return np.sqrt(df * expm1(rng.standard_exponential(size) * (2 / df), df)) * np.cos(angle)


def log_mean_exp(values: Array) -> Array:
    """scipy.special.logsumexp down each column, less the log of its length."""
    top = values.max(axis=0)
    return top + np.log(np.exp(values - top).mean(axis=0))


def quantiles(values: Array, probabilities: Array, whole: bool = False) -> Array:
    """np.quantile down each column, by one sort: (columns, probabilities).

    With `whole`, each is one of the values, as suits counts.
    """
    ordered = np.sort(np.ascontiguousarray(values.T))
    place = np.asarray(probabilities) * (len(values) - 1)
    if whole:
        return ordered[:, np.round(place).astype(int)]
    below, above = ordered[:, np.floor(place).astype(int)], ordered[:, np.ceil(place).astype(int)]
    with np.errstate(invalid="ignore"):  # both may be infinite
        return np.where(above > below, below + (above - below) * (place % 1), below)


def times_transpose(a: Array, b: Array) -> Array:
    """a @ b.T, stored with its longer side together, along which NumPy then runs its loops."""
    return a @ b.T if len(b) >= len(a) else (b @ a.T).T


def by_distinct(function: Callable[[Array, Array], Array], y: Array, parameter: Array) -> Array:
    """function(y, parameter), for a row of y and a column of parameters, once for each value of y.

    Counts repeat, and their gamma functions are slow.
    """
    is_column = np.ndim(parameter) == 2 and parameter.shape[1] == 1
    if np.ndim(y) != 1 or not is_column or y.size * parameter.size < FEW_CELLS:
        return function(y, parameter)
    if not (y.min() >= 0 and y.max() < MOST_COUNTS and (y == (counts := y.astype(int))).all()):
        return function(y, parameter)
    occurs = np.bincount(counts) > 0
    distinct, which = np.flatnonzero(occurs).astype(y.dtype), (occurs.cumsum() - 1)[counts]
    if len(y) >= len(parameter):
        return function(distinct, parameter).take(which, axis=1)
    return function(distinct[:, None], parameter.T).take(which, axis=0).T
