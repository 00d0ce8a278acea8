"""Whether the likelihood rises for ever in some direction, so that no estimate is finite."""

import numpy as np

from bayeslab.arrays import Array
from bayeslab.model.least_squares import r_of_qr
from bayeslab.model.regression import Regression

ROUNDING = 1e-9
REAL_GAIN = 1e-5  # in a row's predictor, along a direction of unit size


def runaway_direction(likelihood: Regression) -> Array | None:
    """A change in the point by which some rows are fitted ever better and none worse, if any."""
    if likelihood.family.intercepts:
        return _among_categories(likelihood, likelihood.family.intercepts)
    for name, wishes in likelihood.family.best_at_infinity(likelihood.observed).items():
        if name in likelihood.predictors:
            linear, bears = likelihood.predictors[name].linear, ~np.isnan(wishes)
            whiten = _whitening(likelihood, name)
            direction = separating(linear.X[bears] @ whiten, wishes[bears])
            if direction is None:  # a group of zeros alone says nothing past a hurdle
                direction = next(iter(_unfelt(linear.X[bears] @ whiten).T), None)
            if direction is not None:
                return likelihood.parameters.join({linear.coefficients: whiten @ direction})[0]
    return None


def separating(X: Array, wishes: Array) -> Array | None:
    """A β for which no row's Xβ goes against its wish (−1 down, 0 stay, +1 up), and some follow it.

    Finding it is a linear programme (Konis, 2007).
    """
    from scipy.optimize import linprog

    free = _unfelt(X[wishes == 0])
    gains = (X * wishes[:, None])[wishes != 0] @ free
    if not gains.size:
        return None
    gains = np.unique(gains, axis=0)
    best = linprog(-gains.sum(axis=0), A_ub=-gains, b_ub=np.zeros(len(gains)), bounds=(-1, 1))
    if best.x is None or (gains @ best.x).max() < REAL_GAIN or (gains @ best.x).min() < -ROUNDING:
        return None
    return free @ best.x


def _among_categories(likelihood: Regression, cuts: str) -> Array | None:
    """Each row wishes its η to be further above the cut below it, and further below the next."""
    place, p = likelihood.family.places(likelihood.observed), likelihood.X.shape[1]
    whiten = _whitening(likelihood, "eta")
    each_cut = np.eye(likelihood.parameters.size - p)
    above, below = place > 0, place < len(each_cut)
    X = likelihood.X @ whiten
    gaps = np.block([[X[above], -each_cut[place[above] - 1]], [X[below], -each_cut[place[below]]]])
    direction = separating(gaps, np.repeat([1.0, -1.0], [above.sum(), below.sum()]))
    if direction is None:
        return None
    coefficients = likelihood.predictors["eta"].linear.coefficients
    moves = {coefficients: whiten @ direction[:p], cuts: direction[p:]}
    return likelihood.parameters.join(moves)[0]


def _whitening(likelihood: Regression, predictor: str) -> Array:
    return np.linalg.inv(likelihood.least_squares[predictor].R) * np.sqrt(len(likelihood))


def _unfelt(X: Array) -> Array:
    """The directions of β that leave these rows alone, one in each column."""
    from scipy.linalg import null_space

    return null_space(r_of_qr(X), rcond=ROUNDING)
