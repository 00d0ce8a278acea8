"""What each level's own rows say about its effects, with no help from the other levels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import tick
from bayeslab.inference.elimination import Nesting
from bayeslab.model.predictor import GroupEffects
from bayeslab.model.regression import Regression
from bayeslab.model.whitening import whitening

MOST_STEPS = 20  # of Fisher scoring
ARRIVED = 1e-4  # a step of η so short, in its unit
LONGEST = 2  # step of a log or a log odds
RUNNING = 0.03  # a last step so long shows that there is no end to them
DEPENDENT = 1e-10  # a level's least eigenvalue ÷ its largest, below which it shows nothing


@np.errstate(all="ignore")
def unpooled(
    likelihood: Regression, point: Array, own: Sequence[GroupEffects], inner: Sequence[GroupEffects]
) -> Array:
    """Each level's effects from its own rows alone, given the rest of a point: (levels, k).

    `own` are the terms of one factor, and `inner` those of factors nested in it, which are left
    out. An effect is NaN where the rows cannot show it, and infinite where they are all zeros.
    """
    family, observed = likelihood.family, likelihood.observed
    values = likelihood.parameters.split(point[None])
    further = likelihood.arguments(point[None])
    fixed = further.pop("eta") - sum(term(values) for term in [*own, *inner])
    joined = replace(own[0], Z=np.hstack([term.Z for term in own]), correlations="any")
    T = whitening(joined, observed.frequency)
    Z, level, up = joined.Z @ T, joined.level, Nesting(joined.level, joined.n_levels).up
    pairs = Z.T[:, None] * Z.T * observed.frequency
    has_bearing = ~np.isnan(family.best_at_infinity(observed)["eta"])
    sizes = np.linalg.eigvalsh(up(pairs * has_bearing).T)
    shown = sizes[:, 0] > DEPENDENT * sizes[:, -1]

    effects = np.hstack([values[term.effects][0] for term in own]) @ np.linalg.inv(T).T
    unit = 1.0
    if family.in_units_of_y:
        unit = family.information(observed, fixed, **further).mean() ** -0.5
    for _ in range(MOST_STEPS):
        tick()
        eta = fixed + (Z * effects[level]).sum(axis=1)
        slopes = up(Z.T * family.gradient(observed, eta, **further)["eta"] * observed.frequency).T
        information = up(pairs * family.information(observed, eta, **further)).T
        covariance = np.linalg.pinv(np.nan_to_num(information), hermitian=True)
        step = np.einsum("lkj,lj->lk", covariance, slopes)
        lengths = np.linalg.norm(step, axis=1, keepdims=True) / unit
        effects += step if family.in_units_of_y else step / np.maximum(lengths / LONGEST, 1)
        if not (lengths[shown] > ARRIVED).any():
            break
    endless = (lengths > RUNNING) & (not family.in_units_of_y)
    effects = np.where(endless, np.sign(step @ T.T) * np.inf, effects @ T.T)
    return np.where(shown[:, None], effects, np.nan)
