"""Maximum likelihood, for a design whose columns are independent.

The peak is found by the same Newton's method that starts the samplers.
"""

from dataclasses import dataclass, replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.families import Poisson
from bayeslab.inference.likelihood import Likelihood, triangle_of
from bayeslab.inference.log_posterior import LogPosterior
from bayeslab.inference.modes import Mode, climb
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
def solve(likelihood: Likelihood) -> Estimate:
    """The estimate with its covariance as R gives it, or NoMaximum."""
    family, (n, p), R = likelihood.family, likelihood.X.shape, likelihood.triangle
    if family.free_dispersion and (n <= p or abs(R[p, p]) <= 1e-14 * np.linalg.norm(R[:, p])):
        raise NoMaximum(
            f"The model fits every row exactly, so the {family.extra} cannot be estimated. Use "
            "more rows or fewer terms, and check that no predictor is a copy of the response."
        )
    if family.linear:  # least squares has done it all
        frame = np.diag(np.full(p + 1, np.sqrt(2 / (n - p))))
        frame[:p, :p] = np.linalg.inv(R[:p, :p]) * abs(R[p, p]) / np.sqrt(n - p)
        return Estimate(np.append(likelihood.least_squares, R[p, p] ** 2 / n), frame, n - p)

    if family.discrete and family.extra:
        return _with_theta(likelihood)

    target = LogPosterior(likelihood)
    mode = climb(target, target.position(likelihood.with_rough_extra(likelihood.least_squares)))
    estimate = _estimate(likelihood, mode)
    # Where the likelihood rises for ever, the climb ends on a plain, with some η all but unknown.
    vaguest = estimate.of(likelihood.X)[1].max()
    if not (mode.converged and vaguest < 30):
        direction = escape(likelihood)
        settled = mode.converged and vaguest < (np.inf if family.discrete else 100)
        if direction is not None or not settled:
            raise NoMaximum(
                "No finite estimate could be found: check that the family and link suit the "
                "response, or use model.sample(), whose priors keep the answer finite.",
                direction,
            )
    return estimate


def _estimate(likelihood: Likelihood, mode: Mode) -> Estimate:
    """Its covariance is the inverse of the expected information, at Pearson's dispersion."""
    family, (n, p) = likelihood.family, likelihood.X.shape
    point = np.append(mode.position[:p], np.exp(mode.position[p:]))
    beta, extra = likelihood.split(point)
    if family.free_dispersion:
        extra = family.extra_for(np.sum(likelihood.residuals(point, "pearson") ** 2) / (n - p))
    weight = family.weight(likelihood.eta(beta), likelihood.trials, extra)
    R = triangle_of(np.sqrt(weight)[:, None] * likelihood.X)
    frame = np.diag(np.linalg.norm(mode.frame, axis=1))
    frame[:p, :p] = np.linalg.inv(R) if np.diag(R).all() else np.inf
    return Estimate(point, frame, n - p if family.free_dispersion else np.inf)


def _with_theta(likelihood: Likelihood) -> Estimate:
    """The better of the Poisson limit, where θ is infinite, and any peak at a finite θ."""
    poisson = solve(replace(likelihood, family=Poisson(likelihood.family.link)))
    limit = Estimate(np.append(poisson.point, np.inf), np.pad(poisson.frame, (0, 1)))
    mu = np.exp(likelihood.eta(poisson.point))
    excess = ((likelihood.y - mu) ** 2 - likelihood.y).sum()
    # The moments suggest a θ if the limit is no peak. If it is one, few rows can hide another.
    starts = [np.append(likelihood.least_squares, 0)] if excess > 0 or len(mu) < 1000 else []
    if excess > 0:
        starts.append(np.append(poisson.point, np.log((mu**2).sum() / excess)))
    floor, best = likelihood(limit.point[None])[0] + 1e-6, -np.inf
    ceiling = np.log(1e6 * (1 + mu.max()))
    for start in starts:
        mode = climb(LogPosterior(likelihood), start, ceiling=ceiling)
        if mode.position[-1] < ceiling:
            if mode.converged and mode.height > floor:
                return _estimate(likelihood, mode)
            best = max(best, mode.height)
    if best > floor:
        raise NoMaximum("No estimate of theta could be found. Use model.sample() instead.")
    return limit
