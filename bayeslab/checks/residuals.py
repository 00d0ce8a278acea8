"""How far each row lies from what a fitted model expects."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.counts import Binomial, NegativeBinomial, Poisson
from bayeslab.distributions.positive import Exponential, Gamma, LogNormal
from bayeslab.distributions.unbounded import Cauchy, Normal, StudentT
from bayeslab.messages import look_up
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.regression import Regression
from bayeslab.randomness import Seed, generator
from bayeslab.specification.fitted import Estimated, Fitted

KINDS = dict.fromkeys(["deviance", "pearson", "response", "quantile"])
RAREST = 1e-15  # a tail's probability is lost in rounding below this
TINY = 1e-300


@np.errstate(all="ignore")
def of(fitted: Fitted, kind: str, seed: Seed = 0) -> pd.Series:
    look_up(KINDS, kind, "residual")
    values = of_rows(fitted.model.likelihood, point_for(fitted, kind, seed), kind, seed)
    return pd.Series(values, fitted.model.design.index, name=f"{kind} residual")


def point_for(fitted: Fitted, kind: str, seed: Seed) -> Array:
    """The best point; but for quantile residuals with group effects, one plausible point.

    Each group's best effect lies so near its few rows that their residuals would be too small.
    """
    likelihood = fitted.model.likelihood
    has_groups = isinstance(likelihood, Regression) and likelihood.predictors["eta"].groups
    if kind != "quantile" or not has_groups:
        return fitted.point
    rng = generator(seed, "group effects")
    if isinstance(fitted, Estimated):
        return fitted.estimate.plausible_points(rng, 1)[0]
    return fitted.centred_points[rng.integers(len(fitted.centred_points))]


def has_deviance(likelihood: Likelihood, point: Array) -> bool:
    """A function of one's own may return a distribution without one, or no distribution."""
    if isinstance(likelihood, Regression):
        return True
    is_bare = likelihood.discrete is None
    return not is_bare and isinstance(likelihood.distribution(point[None]), _WITH_DEVIANCE)


def of_rows(likelihood: Likelihood, point: Array, kind: str, seed: Seed = 0) -> Array:
    if kind == "quantile":
        luck = generator(seed, "residuals").random(len(likelihood))
        return quantile(likelihood.distribution(point[None]), likelihood.observed.y, luck)[0]
    if isinstance(likelihood, Regression):
        return likelihood.residuals(point, kind)
    return _of_own_model(likelihood.distribution(point[None]), likelihood.observed.y, kind)[0]


def pearson(expected: Any, y: Array) -> Array:
    """How many sds each y lies from its mean."""
    return (y - expected.expectation) / np.sqrt(np.maximum(expected.variance, TINY))


def quantile(expected: Any, y: Array, luck: Array | float = 0.5) -> Array:
    """The value that lies as far into a standard normal as y does into its own distribution.

    A count covers a stretch of its distribution, and `luck` picks a place along that.

    >>> quantile(Binomial(1, 0.5), np.array([0, 1])).round(2).tolist()
    [-0.67, 0.67]
    """
    if isinstance(expected, Normal):  # the same, but exact however far out y is
        return pearson(expected, y)
    below, up_to = stretch(expected, y)
    return ndtri(np.clip(below + luck * (up_to - below), RAREST, 1 - RAREST))


def stretch(expected: Any, y: Array) -> tuple[Array, Array]:
    """The probabilities of less than y, and of y or less."""
    up_to = expected.cdf(y)
    return np.maximum(up_to - expected.mass(y), 0), up_to


def _of_own_model(expected: Distribution, y: Array, kind: str) -> Array:
    """As a GLM's are: in y's units if the rows are normal with one sd, and otherwise in sds."""
    y = y[None]
    if kind == "response" or (isinstance(expected, Normal) and np.ptp(expected.sd) == 0):
        return y - expected.expectation
    if kind == "pearson":
        return pearson(expected, y)
    lost = _centred_on(expected, y).log_density(y) - expected.log_density(y)
    centre = expected.quantile(0.5) if isinstance(expected, _BY_MEDIAN) else expected.expectation
    return np.sign(y - centre) * np.sqrt(np.maximum(2 * lost, 0))


_BY_MEDIAN = LogNormal | StudentT | Cauchy
_WITH_DEVIANCE = _BY_MEDIAN | Normal | Poisson | NegativeBinomial | Binomial | Gamma | Exponential


def _centred_on(expected: Distribution, y: Array) -> Distribution:
    """The distribution moved to where it fits y best, which the deviance is measured from."""
    match expected:
        case Normal() | StudentT() | Poisson() | NegativeBinomial():
            return replace(expected, mean=y)
        case Cauchy():
            return replace(expected, location=y)
        case Binomial():
            return replace(expected, probability=y / expected.trials)
        case LogNormal():
            return replace(expected, mean=np.log(y))
        case Gamma() | Exponential():
            return replace(expected, rate=expected.shape / y)
    raise ValueError(
        f"In a model of your own, the {type(expected).__name__} has no deviance. Use "
        "residuals(kind='quantile'), and compare models by their log_likelihood or aic."
    )
