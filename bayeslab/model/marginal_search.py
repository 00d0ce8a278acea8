"""The peak of a likelihood whose group effects are integrated out, in two stages."""

from contextlib import suppress

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.inference import roots
from bayeslab.inference.modes import Mode, climb
from bayeslab.model.estimate import NoMaximum
from bayeslab.model.marginal import CLOSELY, EXACTLY, ROUGHLY, Marginal

NEARLY = 3e-3  # standard errors from the peak, at which one step of Newton's method will finish
MOST_STEPS = 200  # of BFGS
NO_PEAK = (
    "No finite estimate could be found. The groups may hold too little to tell their terms apart: "
    "simplify the group terms, or use model.sample(), whose priors keep the answer finite."
)


def approach(marginal: Marginal, position: Array) -> Mode:
    """Near the peak by BFGS, which needs no curvature; again whenever it takes more nodes."""
    from scipy.optimize import minimize

    def depth(z: Array, start: Array, root: Array) -> tuple[float, Array]:
        height, gradient = marginal(start + root @ z)
        return -height, -gradient @ root

    marginal.tolerance = CLOSELY
    root, marginal.nodes = _rough_root(marginal, position), marginal.enough_nodes(position)
    while True:
        options = {"gtol": NEARLY, "maxiter": MOST_STEPS}
        found = minimize(depth, 0 * position, (position, root), "BFGS", jac=True, options=options)
        position, nodes = position + root @ found.x, marginal.nodes
        with suppress(np.linalg.LinAlgError):
            root = root @ np.linalg.cholesky(found.hess_inv)
        marginal.nodes = marginal.enough_nodes(position)
        if marginal.nodes == nodes:
            return Mode(position, root, -found.fun, found.success)


def finish(marginal: Marginal, near: Mode) -> Mode:
    """By Newton's method, whose curvature gives the standard errors."""
    marginal.tolerance = EXACTLY
    return climb(_Target(marginal, near.root), near.position[None], 10 * NEARLY)[0]


def _rough_root(marginal: Marginal, position: Array) -> Array:
    """Each further parameter counts 1 for each row, and each sd 1 for each level."""
    pooled, columns = marginal.pooled, marginal.columns
    mode = marginal.conditional(position, ROUGHLY)
    if mode is None:
        raise NoMaximum(NO_PEAK)
    root = np.eye(len(position)) / np.sqrt(pooled.observed.count)
    for name, predictor in pooled.predictors.items():
        place = pooled.parameters.places[predictor.linear.coefficients]
        root[place, place] = np.linalg.inv(pooled.least_squares[name].R)
    located, X = marginal.located()
    corner = columns.factor(mode.Zs, np.abs(mode.weights), X).root[0]
    own = slice(len(corner) - len(located), None)
    root[np.ix_(located, located)] = roots.inverse(corner[own, own]).T
    theta = slice(marginal.n_free, None)
    root[theta, theta] = np.diag(marginal.unit / np.sqrt(columns.n_levels))
    return root


class _Target:
    """The marginal likelihood as `climb` wants it."""

    def __init__(self, marginal: Marginal, root: Array) -> None:
        self.marginal, self.root, self.size = marginal, root, len(root)
        self.cost = self.gradient_cost = 10 * len(marginal.pooled) * marginal.nodes
        self.logarithmic = np.zeros(self.size, dtype=bool)

    def __call__(self, positions: Array) -> Array:
        return np.array([self.marginal(each)[0] for each in positions])

    def gradient(self, positions: Array) -> Array:
        each = progress(list(positions), "Standard errors")
        return np.array([self.marginal(position)[1] for position in each])

    def rough_root(self, position: Array) -> Array:
        return self.root
