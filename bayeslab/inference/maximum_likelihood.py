"""Maximum likelihood, for a design whose columns are independent."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.families import HUGE, Poisson
from bayeslab.inference.likelihood import Likelihood
from bayeslab.inference.log_posterior import LogPosterior
from bayeslab.inference.modes import climb
from bayeslab.inference.separation import escape


class NoMaximum(ValueError):
    """The likelihood has no peak. `direction`, if known, is where the coefficients run off."""

    def __init__(self, message: str, direction: Array | None = None) -> None:
        super().__init__(message)
        self.direction = direction


@dataclass(frozen=True, eq=False)
class Estimate:
    """The best point, and a square root of the covariance of its position."""

    point: Array
    frame: Array
    df: float = np.inf  # of the t distribution for intervals

    def of(self, matrix: Array) -> tuple[Array, Array]:
        """The value and standard error of each combination of coefficients in `matrix`."""
        p = matrix.shape[1]
        spread = matrix @ self.frame[:p]
        return matrix @ self.point[:p], np.sqrt(np.einsum("ij,ij->i", spread, spread))


@np.errstate(all="ignore")
def locate(likelihood: Likelihood) -> Estimate:
    """Find the peak, or raise NoMaximum."""
    family, (n, p) = likelihood.family, likelihood.X.shape
    R = likelihood.triangle
    if family.free_dispersion and (n <= p or abs(R[p, p]) <= 1e-14 * np.linalg.norm(R[:, p])):
        raise NoMaximum(
            f"The model fits every row exactly, so the {family.extra} cannot be estimated. Use "
            "more rows or fewer terms, and check that no predictor is a copy of the response."
        )
    if family.linear:
        frame = np.diag(np.full(p + 1, np.sqrt(2 / (n - p))))
        frame[:p, :p] = np.linalg.inv(R[:p, :p]) * abs(R[p, p]) / np.sqrt(n - p)
        return Estimate(np.append(likelihood.least_squares, R[p, p] ** 2 / n), frame, n - p)
    if family.discrete and family.extra:
        return _with_overdispersion(likelihood)

    target = LogPosterior(likelihood)
    start = target.position(likelihood.with_rough_extra(likelihood.least_squares))
    mode = climb(target, start)
    # A peak far wider than expected may be no peak at all.
    if (
        not mode.converged
        or np.abs(np.linalg.solve(target.rough_frame(start), mode.frame)).max() > 30
    ):
        direction = escape(likelihood)
        adrift = not family.discrete and np.abs(likelihood.X @ mode.frame[:p]).max() > 100
        if direction is not None or adrift or not mode.converged:
            raise NoMaximum(
                "No finite estimate could be found: check that the family and link suit the "
                "response, or use model.sample(), whose priors keep the answer finite.",
                direction,
            )
    df = n - p if family.free_dispersion else np.inf
    return Estimate(target.points(mode.position), mode.frame, df)


def _with_overdispersion(likelihood: Likelihood) -> Estimate:
    """The better of the Poisson limit, where θ is infinite, and any peak at a finite θ."""
    poisson = locate(replace(likelihood, family=Poisson(likelihood.family.link)))
    best = Estimate(np.append(poisson.point, np.inf), np.pad(poisson.frame, (0, 1)))
    height = likelihood(best.point[None])[0] + 1e-6
    target, mu = LogPosterior(likelihood), np.exp(likelihood.eta(poisson.point))
    excess = ((likelihood.y - mu) ** 2 - likelihood.y).sum()
    theta = (mu**2).sum() / excess if excess > 0 else 1.0  # by moments, where they give one
    mode = climb(target, np.append(poisson.point, np.log(theta)))
    if mode.height > height and mode.position[-1] < np.log(1e6 * (1 + mu.max())):
        return Estimate(target.points(mode.position), mode.frame)
    return best


def solve(likelihood: Likelihood, located: Estimate) -> Estimate:
    """statsmodels' estimate, and the root of R's covariance: from the expected information.

    Left alone, its iterations can overshoot or stop short, and it clips extreme values. So it
    starts from the located peak, with orthogonal columns and a response near 1.
    """
    family, p = likelihood.family, likelihood.X.shape[1]
    if family.linear:
        return located
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    beta, extra = likelihood.split(located.point)
    whiten = np.linalg.inv(likelihood.triangle[:-1, :-1])
    y, eta, weights = likelihood.y / likelihood.trials, likelihood.eta(beta), likelihood.trials
    if family.free_dispersion:  # each response is measured in units of its own mean
        weights = family.weight(eta, likelihood.trials, extra)
        y, eta = y / np.exp(eta), np.zeros(len(y))
    link = getattr(families.links, type(family.link).__name__)()
    alpha = {"alpha": 1 / min(extra[0], HUGE)} if family.discrete and family.extra else {}
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # it mistakes a saturated model for separation
        theirs = getattr(families, type(family).__name__)(link, **alpha)
        model = GLM(y, likelihood.X @ whiten, theirs, eta, var_weights=weights, hasconst=False)
        scale = None if family.free_dispersion else 1.0
        result = model.fit(np.zeros(p), maxiter=1, scale=scale)
    frame, points = located.frame.copy(), np.array([located.point, located.point])
    frame[:p] = 0
    frame[:p, :p] = whiten @ np.linalg.cholesky(result.cov_params())
    frame[p:] = np.linalg.norm(frame[p:]) * np.eye(len(frame))[p:]
    points[0, :p] += whiten @ result.params
    return Estimate(points[likelihood(points).argmax()], frame, located.df)
