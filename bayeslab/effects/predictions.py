"""Predictions for rows, with their intervals. Draws × rows is never held whole."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from bayeslab import limits
from bayeslab.arrays import Array
from bayeslab.blocks import blocks, progress
from bayeslab.design.base import Design
from bayeslab.design.design import FormulaDesign
from bayeslab.distributions.unbounded import Cauchy, StudentT
from bayeslab.effects import observations
from bayeslab.messages import look_up
from bayeslab.model.estimate import PearsonEstimate
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.new_groups import is_drawn, settled
from bayeslab.model.regression import Regression
from bayeslab.shortcuts.arithmetic import quantiles
from bayeslab.specification.fitted import Estimated, Fitted

PIECE = 64_000  # draws × rows worked out at a time
KINDS = dict.fromkeys(["mean", "observation"])


def tails(level: float) -> Array:
    """The two probabilities that bound a central interval."""
    return np.array([1 - limits.probability(level), 1 + level]) / 2


def wald(middle: Array, se: Array, df: Array | float, probabilities: Array) -> Array:
    """Estimate ± t × standard error: (estimates, probabilities)."""
    return middle[:, None] + se[:, None] * special.stdtrit(np.reshape(df, (-1, 1)), probabilities)


@np.errstate(all="ignore")
def bounded_wald(
    middle: Array, se: Array, df: Array | float, probabilities: Array, low: Any, high: Any
) -> Array:
    """The same, made on the log or the log odds, so that it stays between `low` and `high`."""
    reach = wald(np.zeros(len(middle)), se, df, probabilities).T
    below, above = middle - low, high - middle  # the room on either side
    has_floor, has_ceiling = np.isfinite(below), np.isfinite(above)
    odds = below / above * np.exp(reach * (1 / below + 1 / above))
    cases = [
        ((se == 0) | (below <= 0) | (above <= 0), middle),
        (has_floor & has_ceiling, low + (high - low) / (1 + 1 / odds)),
        (has_floor, low + below * np.exp(reach / below)),
    ]
    return np.select([when for when, _ in cases], [end for _, end in cases], middle + reach).T


def check_scale(design: Design, scale: str) -> None:
    if scale == "rate" and not isinstance(design, FormulaDesign):
        raise ValueError(
            "A function of your own does not say which column is its trials or exposure, so it "
            "has no scale='rate'. Set that column to 1 instead, in the new rows or with at=."
        )


def expected(rows: Likelihood, points: Array, on_link: bool = False) -> Array:
    """The mean of y, or η, for each point and row. A t with no mean gives its centre."""
    if not on_link:
        y = rows.distribution(points)
        mean = y.centre if isinstance(y, StudentT | Cauchy) else y.expectation
        return np.broadcast_to(mean, (len(points), len(rows)))
    if not isinstance(rows, Regression):
        raise ValueError("This model has no link: leave out scale='link'.")
    return rows.arguments(points)["eta"]


def pieces(rows: Likelihood, n_points: int) -> Iterator[tuple[slice, Likelihood]]:
    """A few rows at a time."""
    for some in progress(blocks(len(rows), n_points, PIECE), "Predicting"):
        yield some, rows[some]


@np.errstate(all="ignore")  # wide priors can overflow
def each_draw(
    rows: Likelihood, points: Array, value: Callable[[Likelihood, Array], Array]
) -> Array:
    """`value(rows, points)`, made in pieces: (points, rows)."""
    remedy = "Use fewer rows or draws, or predict(), which gives intervals for any number."
    limits.at_most(limits.MAX_VALUES, len(rows) * len(points), "draws × rows", remedy)
    values = np.empty((len(points), len(rows)), order="F")  # each row's draws lie together
    for some, part in pieces(rows, len(points)):
        values[:, some] = value(part, points)
    return values


@np.errstate(all="ignore")
def band(
    fitted: Fitted,
    rows: Likelihood,
    probabilities: Array,
    kind: str = "mean",
    on_link: bool = False,
) -> Array:
    """For each row its expected response, then quantiles of that or of a new observation."""
    look_up(KINDS, kind, "kind")
    if (
        isinstance(fitted, Estimated)
        and isinstance(rows, Regression)
        and _follows_eta(rows, on_link)
    ):
        eta, se, df = fitted.estimate.combinations(rows.X)
        eta = eta + rows.predictors["eta"].offset
        table = np.column_stack([eta, wald(eta, se, df, probabilities)])
        table = (
            table if on_link else rows.observed.trials[:, None] * rows.family.link.inverse(table)
        )
    else:
        bounds = (-np.inf, np.inf) if on_link else None
        table = band_of(partial(expected, on_link=on_link), fitted, rows, probabilities, bounds)
    if kind == "observation":
        table[:, 1:] = _observation(fitted, rows, probabilities)
    return table


def _follows_eta(rows: Regression, on_link: bool) -> bool:
    return (on_link or rows.family.mean_is_inverse_link) and not rows.predictors["eta"].groups


@np.errstate(all="ignore")
def band_of(
    value: Callable[[Likelihood, Array], Array],
    fitted: Fitted,
    rows: Likelihood,
    probabilities: Array,
    bounds: tuple[float, float] | None = None,
) -> Array:
    """For each row, any `value(rows, points)` and its quantiles. Its bounds are by default y's."""
    table = np.empty((len(rows), 1 + len(probabilities)))
    if isinstance(fitted, Estimated) and not is_drawn(rows):
        for some, part in pieces(rows, fitted.estimate.width):
            mean, root = fitted.estimate.delta_method(partial(value, part))
            df = fitted.estimate.degrees_of_freedom(root)
            low, high = bounds or map(np.ravel, part.distribution(fitted.point[None]).support)
            ends = bounded_wald(mean, np.linalg.norm(root, axis=1), df, probabilities, low, high)
            table[some] = np.column_stack([mean, ends])
        return table
    for some, part in pieces(rows, len(fitted.centred_points)):
        values = value(part, fitted.centred_points)
        table[some, 0], table[some, 1:] = values.mean(axis=0), quantiles(values, probabilities)
    if isinstance(fitted, Estimated):  # no derivative follows a group effect drawn at random
        table[:, 0] = value(settled(rows), fitted.point[None])[0]
    return table


def _observation(fitted: Fitted, rows: Likelihood, probabilities: Array) -> Array:
    """Exact for a fit of the linear model, whether of y or of log y."""
    estimate = fitted.estimate if isinstance(fitted, Estimated) else None
    if not (isinstance(estimate, PearsonEstimate) and isinstance(rows, Regression)):
        return observations.numerical(fitted, rows, probabilities)
    if rows.family.as_normal(rows.observed) is None:
        return observations.numerical(fitted, rows, probabilities)
    mean, se, df = estimate.combinations(rows.X)
    eta, spread = mean + rows.predictors["eta"].offset, np.sqrt(se**2 + estimate.dispersion)
    return rows.family.link.inverse(wald(eta, spread, df, probabilities))
