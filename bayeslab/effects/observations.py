"""Quantiles of a new observation, which allow for doubt about the parameters too."""

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks, progress
from bayeslab.distributions.base import Distribution
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.new_groups import Averaged, is_drawn
from bayeslab.model.regression import Regression
from bayeslab.randomness import generator
from bayeslab.shortcuts.arithmetic import quantiles
from bayeslab.specification.fitted import Fitted

MANY_ROWS = 1_000  # with so many, a well-known η is about normal
FEW_POINTS = 500  # enough to measure a doubt that is small
WELL_KNOWN = (0.15, 0.25)  # var η ÷ the noise's: quadrature fades into simulation between these
WIDEST_ETA = 0.75  # an sd on a log or log-odds scale, past which η may be far from normal
NEGLIGIBLE = 0.02  # a share of a tail's probability. Simulation misses it by 0.06 or more
NODES, WEIGHTS = np.sqrt(3) * np.array([-1, 0, 1]), np.array([1, 4, 1]) / 6  # Gauss–Hermite
HALVINGS, MOST_HALVINGS = 12, 64  # for a measurement; and for a count, which is found exactly
PIECE = 1_000_000  # points × rows worked out at a time


def numerical(fitted: Fitted, rows: Likelihood, probabilities: Array) -> Array:
    """By quadrature over η in rows where it is well known, and by simulation in the others."""
    table, share = np.zeros((len(rows), len(probabilities))), np.ones(len(rows))
    if isinstance(rows, Regression) and _only_eta_is_in_doubt(fitted, rows, probabilities):
        for some in progress(blocks(len(rows), FEW_POINTS, PIECE), "Predicting"):
            table[some], share[some] = _by_quadrature(fitted, rows[some], probabilities)
    rest = np.flatnonzero(share)
    simulated = _by_simulation(fitted.centred_points, rows, rest, probabilities)
    table[rest] = share[rest, None] * simulated + (1 - share[rest, None]) * table[rest]
    return np.round(table) if (share < 1).any() and _counts(rows) else table


def _counts(rows: Likelihood) -> bool:
    return isinstance(rows, Regression) and rows.discrete and not rows.family.has_categories


def _by_simulation(points: Array, rows: Likelihood, which: Array, probabilities: Array) -> Array:
    """With the same random numbers in each row, which keeps a band smooth."""
    table, rng = np.empty((len(which), len(probabilities))), generator(0, "band")
    start = rng.bit_generator.state
    for k in progress(range(len(which)), "Predicting"):
        rng.bit_generator.state = start
        y = rows[which[k] : which[k] + 1].distribution(points)
        table[k] = quantiles(y.draw(rng, (len(points), 1)), probabilities, whole=y.discrete)
    return table


def _few_points(fitted: Fitted) -> Array:
    return fitted.centred_points[:: max(len(fitted.centred_points) // FEW_POINTS, 1)]


def _only_eta_is_in_doubt(fitted: Fitted, rows: Regression, probabilities: Array) -> bool:
    """Whether further parameters are so well known that their best values will do."""
    own = fitted.model.likelihood
    is_simple = len(rows.predictors) == 1 and not (is_drawn(rows) or isinstance(rows, Averaged))
    if fitted.is_prior or len(own) < MANY_ROWS or not (is_simple and isinstance(own, Regression)):
        return False
    probe = own[:: len(own) // 8]
    best, doubtful = probe.arguments(fitted.point[None]), probe.arguments(_few_points(fitted))
    y = probe.distribution(fitted.point[None])
    others = probe.family.distribution(probe.observed, **(doubtful | {"eta": best["eta"]}))
    for p in (probabilities.min(), probabilities.max()):
        end = y.quantile(p)
        reached, chances = y.cdf(end), others.cdf(end)
        # The points' errors cancel but for a share of the tail of about (sd ÷ tail)² ÷ 2.
        tail = np.maximum(np.minimum(reached, 1 - reached), min(p, 1 - p))
        if not (chances.var(axis=0) < NEGLIGIBLE * 2 * tail**2).all():
            return False
    return True


def _by_quadrature(fitted: Fitted, rows: Regression, probabilities: Array) -> tuple[Array, Array]:
    """The quantiles, and for each row the share in which simulation must take their place."""
    further = rows.arguments(fitted.point[None])
    eta, sd = further.pop("eta"), rows.arguments(_few_points(fitted))["eta"].std(axis=0)
    doubt = sd**2 * rows.family.information(rows.observed, eta, **further)[0]
    if not rows.family.in_units_of_y:
        doubt = np.maximum(doubt, (sd / WIDEST_ETA) ** 2 * WELL_KNOWN[1])
    share = np.nan_to_num(np.interp(doubt, WELL_KNOWN, [0, 1]), nan=1)
    share = np.round(share) if rows.family.has_categories else share
    nodes = eta + NODES[:, None] * np.where(share < 1, sd, 0)
    y = rows.family.distribution(rows.observed, nodes, **further)
    if values := rows.family.values:
        reached = np.array([WEIGHTS @ y.cdf(value) for value in values[:-1]])
        table = np.take(values, np.sum(reached[:, :, None] < probabilities, axis=0))
    else:
        table = np.column_stack([_quantile_of_mixture(y, p) for p in probabilities])
    return np.where(share[:, None] < 1, table, 0), share


def _quantile_of_mixture(y: Distribution, p: float) -> Array:
    """By bisection between the quantiles of its parts, which lie along the first axis."""
    each = y.quantile(p)
    low, high = each.min(axis=0), each.max(axis=0)
    high = np.where(WEIGHTS @ y.cdf(low) >= p, low, high)
    for _ in range(MOST_HALVINGS if y.discrete else HALVINGS):
        if y.discrete and not (high - low > 1).any():
            break
        middle = np.floor((low + high) / 2) if y.discrete else (low + high) / 2
        enough = WEIGHTS @ y.cdf(middle) >= p
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return high if y.discrete else (low + high) / 2
