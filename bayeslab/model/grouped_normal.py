"""A normal linear model with group effects, and normal priors on its coefficients.

Given θ (the group spreads and σ), the effects and coefficients x are exactly normal. So they can be
integrated out, θ drawn from what is left, and x then drawn directly:

    log p(θ | y) = log p(y, θ, x₀) + ½ bᵀQ⁻¹b − ½ log det Q

where Q is the precision of x, and b the gradient of the log posterior at any origin x₀.
"""

from collections.abc import Iterator

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks, progress
from bayeslab.distributions.transforms import onto
from bayeslab.inference import independence, mixture, roots
from bayeslab.inference.conditional import Conditional
from bayeslab.inference.differences import NUMBERS_AT_ONCE, ByDifferences
from bayeslab.inference.elimination import Factor
from bayeslab.inference.exact import NormalLinear
from bayeslab.inference.modes import Mode, climb, distinct
from bayeslab.inference.proposal import Proposal
from bayeslab.inference.sampling import LEAST_BURN_IN, MOST_THINNING
from bayeslab.inference.target import Run, Target
from bayeslab.model.group_prior import GroupPrior
from bayeslab.model.least_squares import regress
from bayeslab.model.prior import JointPrior
from bayeslab.model.regression import Regression

METHOD = "independence Metropolis for the spreads, and exact draws of the rest"
WORTHWHILE = 0.25  # the least efficiency of a proposal that is tried
THINNING = 1.3  # ÷ efficiency²: steps for which θ is remembered
ROUNDING = 1e-11  # σ² ÷ the RSS without groups, below which the marginal loses digits
EXACT = 1e-3  # an RSS so small, beside the σ² at which a climb has stalled, is a perfect fit
STARTS = (0, -3)  # added to each log sd, in case the posterior has a peak near zero as well


class GroupedNormal:
    """`plain` is the model without its groups, and `linear` that as the exact sampler takes it."""

    def __init__(
        self, plain: Regression, linear: NormalLinear, prior: JointPrior, groups: GroupPrior
    ) -> None:
        observed, X = plain.observed, plain.X
        self.groups, self.count = groups, observed.count
        self.cost = groups.couplings(X.shape[1] + 1)
        self.on_sigma = prior.priors[-1]
        self.transform = onto(*self.on_sigma.support)

        beta = regress(linear.R, linear.z)  # an origin near the data keeps the digits of the RSS
        self.plain, self.y = (
            plain,
            plain.family.as_normal(observed) - plain.predictors["eta"].offset,
        )
        residuals = self.y - X @ beta
        weighted = observed.frequency * residuals
        self.origin = np.append(np.zeros(groups.pattern.size), beta)
        self.products = groups.pattern.products(observed.frequency, X)
        self.rss = weighted @ residuals
        self.by_rows = np.append(groups.pattern.Z.T @ weighted, weighted @ X)

        whiten = roots.inverse(linear.prior_root)
        self.precision = whiten.T @ whiten
        by_prior = self.precision @ (linear.prior_mean - beta)
        self.by_prior = np.append(np.zeros(groups.pattern.size), by_prior)

    def attempts(
        self, rng: np.random.Generator, burn_in: int, iterations: int, chains: int
    ) -> Iterator[Run]:
        """Runs of points, for `first_good_run` to judge. If θ's shape is awkward there are none."""
        marginal = ByDifferences(self._log_marginal, self.groups.size + 1, self.cost)
        modes = distinct(climb(marginal, self._starts(), tolerance=0.1))
        if self._rounding_matters(modes[0].position):
            return
        theta_rng, x_rng = rng.spawn(2)
        skip = max(burn_in, LEAST_BURN_IN)
        for proposal, efficiency in _proposals(marginal, modes, theta_rng):
            thin = min(round(THINNING / efficiency**2), MOST_THINNING)
            draws = independence.draw(
                marginal, proposal, theta_rng, skip + iterations, chains, thin
            )
            if draws is None:
                continue
            theta = draws[skip:].reshape(-1, marginal.size)
            points = np.empty((len(theta), marginal.size + len(self.origin)))
            pieces = blocks(len(theta), self.cost, NUMBERS_AT_ONCE)
            for some in progress(pieces, "Sampling"):
                points[some] = self._points(theta[some], x_rng)
            yield Run(points.reshape(iterations, chains, -1), METHOD)

    def _rounding_matters(self, theta: Array) -> bool:
        """Whether σ is so small that the RSS without the groups cannot be cancelled accurately."""
        variance = self.transform.constrain(theta[-1]) ** 2
        if variance > ROUNDING * self.rss:
            return False
        effects, beta = np.split(self._given(theta[None])[0](0)[0], [self.groups.pattern.size])
        fitted = self.groups.pattern.Z @ effects + self.plain.X @ beta
        if np.sum((self.y - fitted) ** 2) < EXACT * variance:
            raise ValueError(
                "With its groups the model fits every row exactly, so sigma has no posterior. "
                "Check that the response is not constant within groups, or a copy of a predictor."
            )
        return True

    def _starts(self) -> Array:
        ends = self.on_sigma.quantile(np.array([1e-3, 0.999]))
        sigma = self.transform.unconstrain(np.clip(np.sqrt(self.rss / self.count), *ends))
        return np.array([np.append(self.groups.start(shift), sigma) for shift in STARTS])

    def _given(self, theta: Array) -> tuple[Conditional, Array]:
        """The distribution of x, and log p(y, θ, x₀)."""
        sigma = self.transform.constrain(theta[:, -1])
        precisions, height = self.groups.given(theta[:, :-1])
        height += self.on_sigma.log_density(sigma) + self.transform.log_jacobian(theta[:, -1:])
        height -= self.count * np.log(sigma) + self.rss / sigma**2 / 2
        variance = sigma[:, None, None] ** 2
        factor = Factor(
            self.products, [P * variance for P in precisions], self.precision * variance
        )
        scale = 1 / variance[:, 0]
        return Conditional.of(
            factor, scale, self.origin, scale * self.by_rows + self.by_prior
        ), height

    def _log_marginal(self, theta: Array) -> Array:
        normal, height = self._given(theta)
        return height + np.einsum("ij,ij->i", normal.mean, normal.mean) / 2 + normal.log_volume

    def _points(self, theta: Array, rng: np.random.Generator) -> Array:
        x = self._given(theta)[0](rng.standard_normal((len(theta), len(self.origin))))
        effects, beta = np.hsplit(x, [self.groups.pattern.size])
        sigma = self.transform.constrain(theta[:, -1:])
        return np.hstack([beta, sigma, self.groups.printed(theta[:, :-1], effects)])


def _proposals(
    marginal: Target, modes: list[Mode], rng: np.random.Generator
) -> Iterator[tuple[Proposal, float]]:
    """A t at each peak, and then a mixture that is grown to fit; with their efficiencies."""
    if not np.isfinite(modes[0].log_mass):
        return
    proposal, efficiency = independence.tune(marginal, Proposal.at(modes), rng)
    if efficiency > WORTHWHILE:
        yield proposal, efficiency
    proposal, efficiency = mixture.grow(marginal, proposal, rng)
    if efficiency > WORTHWHILE:
        yield proposal, efficiency
