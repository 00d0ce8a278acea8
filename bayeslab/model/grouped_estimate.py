"""The estimate of a model with groups, whose intervals allow for how few they are."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import special

from bayeslab.arrays import Array
from bayeslab.inference import roots
from bayeslab.inference.elimination import Factor
from bayeslab.model.estimate import NUDGE, Estimate, shifted
from bayeslab.model.marginal import ConditionalMode, Marginal

UPPER = 0.975  # the quantile at which a widened interval is matched by fewer degrees of freedom
FEWEST_DF, MANY_DF = 0.5, 1e7
LINES = 256  # of the root of the effects' covariance, for each column of a factor
UNSEEN = 0.4  # standard errors of a variance: about its mean, given an estimate of zero
FOLLOWING = 0.01  # standard errors, for the derivatives of the effects


@dataclass(frozen=True, eq=False)
class FewGroups:
    """How the covariance of the coefficients depends on the sds, which were only estimated."""

    changes: Array  # in it, for one standard error of each of them
    shortfall: Array  # what maximum likelihood leaves out of it, beside REML
    most_df: float

    def of(self, slopes: Array, variance: Array) -> tuple[Array, Array]:
        """Satterthwaite's df for quantities with these slopes in the coefficients, and how much
        larger REML makes their standard errors."""
        fair = variance + np.maximum(((slopes @ self.shortfall) * slopes).sum(axis=1), 0)
        doubt = (((slopes @ self.changes) * slopes).sum(axis=2) ** 2).sum(axis=0)
        with np.errstate(all="ignore"):
            df = np.fmin(2 * fair**2 / doubt, self.most_df).clip(1)
            return df, np.sqrt(np.fmax(fair / variance, 1))


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupedEstimate(Estimate):
    """`root` is for the `position`. The effects follow that, and have errors of their own too.

    Its first columns move only the `located` numbers: the coefficients of η, and any cuts as one.
    """

    marginal: Marginal
    position: Array
    mode: ConditionalMode
    located: Array
    few_groups: Callable[[], FewGroups]  # worked out when first needed

    @property
    def width(self) -> int:
        return self.root.shape[1] + len(self._own_errors)

    def degrees_of_freedom(self, root: Array) -> Array:
        """Satterthwaite's; and fewer, to make up for sds that maximum likelihood understates."""
        df, widening = self._allowance(root)
        if (widening > 1).any():
            inverses, reach = _reach_of_t()
            wanted = np.interp(1 / df, inverses, reach) + np.log(widening)
            return 1 / np.interp(wanted, reach, inverses)
        return df

    @np.errstate(all="ignore")
    def delta_method(self, quantities: Callable[[Array], Array]) -> tuple[Array, Array]:
        up, down = (quantities(points) for points in self._nudged)
        return quantities(self.point[None])[0], (up - down).T / (2 * NUDGE)

    @np.errstate(all="ignore")
    def plausible_points(self, rng: np.random.Generator, size: int) -> Array:
        """Coefficients are t-distributed, and a variance is a multiple of 1/χ², cut off at zero."""
        columns, p = self.marginal.columns, len(self.located)
        noise = rng.standard_normal((size, self.root.shape[1]))
        changes = self._whiten @ self._few.changes @ self._whiten.T
        axes = np.linalg.eigh((changes @ changes).sum(axis=0))[1]
        df, widening = self._allowance(np.pad(axes.T, [(0, 0), (0, noise.shape[1] - p)]))
        stretch = widening * np.sqrt(_inverse_chi2(df, rng.standard_normal((size, 1))))
        noise[:, :p] = (noise[:, :p] * stretch) @ axes.T

        theta, factor = self._for_errors
        own = columns.effects(theta, factor.back(rng.standard_normal((size, len(self.mode.u)))))
        own += noise @ self._following
        positions = shifted(self.marginal.pooled.parameters, self.position, noise @ self.root.T)
        points = self._points(positions, own)
        slopes = (self._named_nudged[0] - self._named_nudged[1]) / (2 * NUDGE)
        for term, T in zip(columns.terms, columns.whitenings, strict=True):
            place, spare = self.parameters.places[term.sds], max(term.n_levels - 1, 1)
            sds, se = self.point[place], np.linalg.norm(slopes[:, place], axis=0)
            # What is χ² is the variance of the levels' own estimates: sd² and their noise. The
            # standard error shows how large that is, unless the sd is zero.
            of_one_level = (T**2).sum(axis=1) * term.n_levels / np.abs(self.mode.weights).sum()
            total = np.where(sds > 0, sds * se * np.sqrt(2 * spare), of_one_level)
            z = np.where(sds > 0, noise @ slopes[:, place] / se, rng.standard_normal((size, 1)))
            points[:, place] = np.sqrt((sds**2 + total * (_inverse_chi2(spare, z) - 1)).clip(0))
        return points

    @cached_property
    def effect_errors(self) -> tuple[Array, Array]:
        """The standard error of each effect, and its degrees of freedom."""
        columns, (theta, factor) = self.marginal.columns, self._for_errors
        own = columns.effects(theta, columns.thin_root(factor))
        root = np.vstack([self._following, np.linalg.norm(own, axis=0)]).T
        return np.linalg.norm(root, axis=1), self.degrees_of_freedom(root)

    @cached_property
    def _for_errors(self) -> tuple[Array, Factor]:
        """θ and the precision of u. An sd of about zero would make the effects seem certain, so
        it is raised to a size that the data could as well have come from."""
        columns, theta = self.marginal.columns, self.position[self.marginal.n_free :]
        weights = np.abs(self.mode.weights)
        least = columns.unit_theta * np.sqrt(UNSEEN * np.sqrt(2 * columns.n_levels) / weights.sum())
        if (np.abs(theta) >= least).all():
            return theta, self.mode.factor
        theta = np.where(np.abs(theta) < least, least, theta)
        return theta, columns.factor(columns.scaled(theta), weights)

    @cached_property
    def _few(self) -> FewGroups:
        with np.errstate(all="ignore"):
            return self.few_groups()

    @cached_property
    def _whiten(self) -> Array:
        return roots.inverse(self.root[self.located, : len(self.located)])

    def _allowance(self, root: Array) -> tuple[Array, Array]:
        return self._few.of(root[:, : len(self.located)] @ self._whiten, (root**2).sum(axis=1))

    @cached_property
    @np.errstate(all="ignore")
    def _following(self) -> Array:
        """How the best effects change along each column of the root."""

        def best(position: Array) -> Array:
            mode = self.marginal.conditional(position) or self.mode
            return self.marginal.columns.effects(position[self.marginal.n_free :], mode.u)

        nudges = FOLLOWING * self.root.T
        changes = [best(self.position + h) - best(self.position - h) for h in nudges]
        return np.array(changes) / (2 * FOLLOWING)

    @cached_property
    def _own_errors(self) -> Array:
        columns, (theta, factor) = self.marginal.columns, self._for_errors
        return columns.effects(theta, columns.thin_root(factor, LINES))

    @cached_property
    def _named_nudged(self) -> list[Array]:
        return [
            self._points(self.position + h * self.root.T, h * self._following)
            for h in (NUDGE, -NUDGE)
        ]

    @cached_property
    def _nudged(self) -> list[Array]:
        """The points a nudge up, and a nudge down, each column of the whole root."""
        own = np.pad(self._own_errors, [(0, 0), (len(self.point) - len(self.mode.u), 0)])
        pairs = zip(self._named_nudged, (NUDGE, -NUDGE), strict=True)
        return [np.vstack([named, self.point + h * own]) for named, h in pairs]

    def _points(self, positions: Array, changes_in_effects: Array) -> Array:
        points = self.parameters.join(named_values(self.marginal, positions), len(positions))
        effects = slice(-len(self.mode.u), None)
        np.add(self.point[effects], changes_in_effects, out=points[:, effects])
        return points


def named_values(marginal: Marginal, positions: Array) -> dict[str, Array]:
    """Of every parameter but the effects."""
    pooled, n = marginal.pooled, marginal.n_free
    values = pooled.parameters.split(pooled.parameters.constrain(positions[:, :n]))
    held = {name: np.asarray(value) for name, value in pooled.held.items()}
    return values | held | marginal.columns.spreads(positions[:, n:])


@cache
def _reach_of_t() -> tuple[Array, Array]:
    """A table of 1/df, and the log of the t distribution's upper quantile."""
    inverses = np.linspace(1 / MANY_DF, FEWEST_DF**-0.5, 400) ** 2
    return inverses, np.log(special.stdtrit(1 / inverses, UPPER))


def _inverse_chi2(df: Array | float, z: Array) -> Array:
    """df / χ², at the quantile at which a standard normal is z."""
    df, grid = np.minimum(df, MANY_DF), np.linspace(-5, 5, 201)
    tables = np.log(df / special.chdtri(df, special.ndtr(grid)[:, None]))
    z, tables = z + np.zeros_like(df), tables + np.zeros(z.shape[1])
    return np.exp([np.interp(a, grid, b) for a, b in zip(z.T, tables.T, strict=True)]).T
