"""Do the misses bend along a predictor? A score test of adding a spline in each."""

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.checks import tallies
from bayeslab.checks.finding import Finding, Findings, Lesson
from bayeslab.checks.misses import Misses
from bayeslab.design.spelling import quoted
from bayeslab.messages import listing

ALARM = 0.015  # the chance of an alarm when all is well, shared among the predictors
KNOTS = [0.05, 0.35, 0.65, 0.95]  # as quantiles of the predictor
HARMLESS = 0.002  # a curve that explains so small a share of the misses is not worth a term


def check(misses: Misses, trust_variance: bool) -> Findings:
    """Its value is the largest share of the misses' sum of squares that a curve explains."""
    tests = {}
    for name, x in progress(list(misses.numeric_predictors.items()), "Checking"):
        if (curves := spline(x, misses.frequency)) is not None:
            tests[name] = misses.explained_by(misses.weight[:, None] * curves)
    tests = {name: (explained, df) for name, (explained, df) in tests.items() if df}
    if not tests:
        return {}
    shares = {name: explained / misses.sum_of_squares for name, (explained, _) in tests.items()}
    bent = [
        name
        for name in sorted(tests, key=lambda name: -shares[name])
        if misses.chance_of(*tests[name], trust_variance) < ALARM / len(tests)
        and shares[name] > HARMLESS
    ]
    if not bent:
        message = f"The residuals show no curve along {listing(tests, most=3)}."
        return {"curve": Finding(True, max(shares.values()), message)}
    worst, others = bent[0], f" So do those along {listing(bent[1:], most=3)}." if bent[1:] else ""
    message = (
        f"The residuals along {worst!r} follow a curve: see plot_residuals({worst!r}).{others} "
        f"{_remedy(misses, worst)} {Lesson.CURVES}."
    )
    return {"curve": Finding(False, shares[worst], message)}


def spline(x: Array, frequency: Array) -> Array | None:
    """Columns for a line and a natural cubic spline in x. None if x has only two values."""
    knots = np.unique(tallies.quantiles(x, frequency, KNOTS))
    if len(knots) < 3:
        inner = (x > x.min()) & (x < x.max()) & (frequency > 0)
        if not inner.any():
            return None
        knots = np.array([x.min(), *tallies.quantiles(x[inner], frequency[inner], [0.5]), x.max()])
    x, knots = ((each - knots[0]) / np.ptp(knots) for each in (x, knots))
    beyond = np.maximum(x - knots[:, None], 0)
    cubes = beyond * beyond * beyond
    bends = (cubes[:-1] - cubes[-1]) / (1 - knots[:-1, None])
    return np.vstack([x, bends[:-1] - bends[-1]]).T


def _remedy(misses: Misses, name: str) -> str:
    if misses.regression is None:
        return "Give the function another shape"
    x, values = quoted(name), misses.numeric_predictors[name]
    if len(np.unique(values)) <= len(KNOTS):
        return f"Give each value its own level, with C({x})"
    if name not in misses.columns_in():
        return f"The formula for the mean lacks it: add {x} or ns({x}, df=3) there"
    factors = misses.formulas["eta"].factors
    if any(name in each.columns and not each.is_column for each in factors):
        return f"Try a freer curve, such as ns({x}, df=5)"
    return f"Try I({x}**2) as well, or ns({x}, df=3) in its place"
