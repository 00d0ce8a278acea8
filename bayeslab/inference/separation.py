"""Whether the likelihood rises for ever in some direction, so that no estimate is finite."""

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.likelihood import Likelihood, triangle_of


def escape(likelihood: Likelihood) -> Array | None:
    """A direction in which some rows are fitted ever better and none worse, if there is one.

    Finding it is a linear programme (Konis, 2007). X must have independent columns.
    """
    from scipy.linalg import null_space
    from scipy.optimize import linprog

    edge = likelihood.family.edge(likelihood.y, likelihood.trials)
    whiten = np.linalg.inv(likelihood.triangle[:-1, :-1]) * np.sqrt(len(edge))
    Z = likelihood.X @ whiten
    inside = triangle_of(Z[edge == 0])
    free = null_space(inside, rcond=1e-9)  # directions that leave the other rows alone
    gains = np.unique((Z * edge[:, None])[edge != 0] @ free, axis=0)
    if not gains.size:
        return None
    best = linprog(-gains.sum(axis=0), A_ub=-gains, b_ub=np.zeros(len(gains)), bounds=(-1, 1))
    if best.x is None or (gains @ best.x).max() < 1e-5 or (gains @ best.x).min() < -1e-9:
        return None
    return whiten @ free @ best.x
