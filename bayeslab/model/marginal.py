"""The likelihood of any family with its group effects integrated out, and its gradient.

A position has the free numbers of the model without its groups, and then θ (see group_columns).
Derivatives in η beyond the first are differences of the family's gradient.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks, tick
from bayeslab.inference.elimination import Factor, Nesting
from bayeslab.model.group_columns import GroupColumns
from bayeslab.model.regression import Regression

NUDGE = 1e-3  # of η, in its unit
SAFE = 0.3  # a step of η so short is taken without a look at the height
# How far η may be from the mode: for Laplace's curvature, for its slope, and for quadrature.
EXACTLY, CLOSELY, ROUGHLY = 1e-9, 1e-6, 1e-4
MOST_STEPS, HALVINGS = 100, 40
PIECE = 60_000  # numbers worked out at a time
NODES = (9, 15, 25, 45, 81, 151)
SAME_HEIGHT = 2e-5  # times √levels, so that estimates move by a like share of a standard error


@dataclass(frozen=True, eq=False)
class ConditionalMode:
    """The most probable effects at one position, and the shape of the likelihood around them."""

    further: dict[str, Array]  # the family's arguments
    fixed: Array  # η without the effects
    Zs: list[Array]  # with their Λ
    u: Array
    eta: Array
    gradients: dict[str, Array]  # the family's, with η nudged down, left and nudged up
    weights: Array  # minus the second derivative in each row's η, times its frequency
    factor: Factor  # of the precision of u


class Marginal:
    """One node is Laplace's approximation. More, for a single effect, are adaptive quadrature.

    `unit` is a change in η that matters to a row: 1, or for an identity link about σ.
    """

    def __init__(self, pooled: Regression, columns: GroupColumns, unit: float) -> None:
        self.pooled, self.columns, self.unit, self.nodes = pooled, columns, unit, 1
        self.family, self.observed = pooled.family, pooled.observed
        self.n_free, self.tolerance = pooled.parameters.size, EXACTLY
        self._u = np.zeros(columns.pattern.size)  # each search starts where the last one ended
        self._last: dict[tuple[bytes, int, float], tuple[float, Array]] = {}

    def conditional(self, position: Array, tolerance: float = EXACTLY) -> ConditionalMode | None:
        """By Newton's method. None if the likelihood cannot be worked out there."""
        columns, frequency, nudge = self.columns, self.observed.frequency, NUDGE * self.unit
        further = self.pooled.arguments(self._point(position))
        fixed, Zs = further.pop("eta")[0], columns.scaled(position[self.n_free :])

        def height(u: Array) -> float:
            eta = fixed + columns.times(Zs, u)
            each = self.family.log_density(self.observed, eta[None], **further)[0]
            return float(each @ frequency - u @ u / 2)

        tick()
        u, before = self._u, np.inf
        for count in range(MOST_STEPS):
            eta = fixed + columns.times(Zs, u)
            three = eta + np.array([[-nudge], [0], [nudge]])
            gradients = self.family.gradient(self.observed, three, **further)
            below, slope, above = gradients["eta"]
            weights = frequency * (below - above) / (2 * nudge)
            factor = columns.factor(Zs, weights)
            if not (peaked := np.isfinite(factor.log_determinant[0])):  # some rows bend upward
                factor = columns.factor(Zs, np.abs(weights))
            step = factor.solve((columns.totals(Zs, frequency * slope) - u)[None])[0]
            length = np.abs(columns.times(Zs, step)).max(initial=0) / self.unit
            if length < tolerance or before <= length < ROUGHLY:  # or all that is left is rounding
                self._u = u + step
                return ConditionalMode(
                    further, fixed, Zs, u + step, eta, gradients, weights, factor
                )
            if not length < SAFE or not peaked or length > before:
                here = height(u)
                if count == 0 and u.any() and not here > height(0 * u):
                    u = 0 * u
                    continue
                if not np.isfinite(length):
                    break
                for _ in range(HALVINGS):
                    if height(u + step) >= here:
                        break
                    step = step / 2
                else:
                    break
            u, before = u + step, length
        return None

    def __call__(self, position: Array) -> tuple[float, Array]:
        """The log-likelihood, and its gradient."""
        key = position.tobytes(), self.nodes, self.tolerance
        if key not in self._last:  # searches ask for a height and a gradient separately
            self._last = {key: self._evaluate(position)}
        return self._last[key]

    def _evaluate(self, position: Array) -> tuple[float, Array]:
        mode = self.conditional(position, self.tolerance if self.nodes == 1 else ROUGHLY)
        if mode is None:
            return -np.inf, np.zeros(len(position))
        method = self._laplace if self.nodes == 1 else self._quadrature
        height, by_row, by_theta = method(mode)
        gradient = np.append(self._chain_rule(position, by_row), by_theta)
        if not (np.isfinite(height) and np.isfinite(gradient).all()):
            return -np.inf, np.zeros(len(position))
        return height, gradient

    def located(self) -> tuple[Array, Array]:
        """The places of the numbers that move η, and their columns. The first cut moves all."""
        X = self.pooled.X
        places = np.arange(X.shape[1])
        if cuts := self.family.intercepts:
            first = self.pooled.parameters.places[cuts].start
            return np.append(places, first), np.column_stack([X, -np.ones(len(X))])
        return places, X

    def enough_nodes(self, position: Array) -> int:
        """So many that more would change nothing; or 1, where quadrature cannot be used."""
        mode = self.conditional(position, ROUGHLY) if len(self.columns.unit_theta) == 1 else None
        if mode is None:
            return self.nodes
        choices = [nodes for nodes in NODES if nodes >= self.nodes]
        height = self._by_level(mode, choices[0])[0]
        for nodes, more in zip(choices, choices[1:], strict=False):
            before, height = height, self._by_level(mode, more)[0]
            if abs(height - before) < SAME_HEIGHT * np.sqrt(len(mode.u)):
                return nodes
        return NODES[-1]

    def _laplace(self, mode: ConditionalMode) -> tuple[float, dict[str, Array], Array]:
        """log p(y | u) − u²/2 − ½ log det H, at the mode u. Both u and H move with the position."""
        columns, frequency, nudge = self.columns, self.observed.frequency, NUDGE * self.unit
        eta = mode.fixed + columns.times(mode.Zs, mode.u)
        each = self.family.log_density(self.observed, eta[None], **mode.further)[0]
        height = each @ frequency - mode.u @ mode.u / 2 - mode.factor.log_determinant[0] / 2

        # Each row's covariance with its own effects, and the variance of its η.
        with_own = columns.covariances(mode.Zs, mode.factor)
        variance = sum((Z * own).sum(axis=1) for Z, own in zip(mode.Zs, with_own, strict=True))

        below, slope, above = mode.gradients["eta"]
        skew = frequency * variance * (below - 2 * slope + above) / (2 * nudge**2)
        shift = mode.factor.solve(columns.totals(mode.Zs, skew)[None])[0]  # from mode to mean
        first, second = columns.times(mode.Zs, shift) / (2 * nudge), variance / (2 * nudge**2)
        by_row = _weighted(
            mode.gradients, np.array([second - first, 1 - 2 * second, second + first])
        )

        by_root, pull, push = [], frequency * by_row["eta"][0], frequency * slope
        vectors = columns.by_term(mode.u), columns.by_term(shift), with_own
        for term, Z, u, v, own in zip(columns.terms, columns.Zs, *vectors, strict=True):
            by_column = pull * u[term.level].T + push * v[term.level].T - mode.weights * own.T
            by_root.append((by_column @ Z).T)
        return float(height), by_row, columns.theta(by_root)

    def _quadrature(self, mode: ConditionalMode) -> tuple[float, dict[str, Array], Array]:
        """The gradient is that of the joint log density, averaged over the nodes."""
        height, u, shares = self._by_level(mode, self.nodes)
        level, by_theta = self.columns.terms[0].level, 0.0
        by_row: dict[str, Array] = {}
        for some in blocks(self.nodes, len(level), PIECE):
            own, share = u[some].take(level, axis=1), shares[some].take(level, axis=1)
            eta = mode.fixed + own * mode.Zs[0][:, 0]
            gradients = self.family.gradient(self.observed, eta, **mode.further)
            gradients["along"] = gradients["eta"] * own
            for name, part in _weighted(gradients, share).items():
                by_row[name] = by_row.get(name, 0) + part
        by_theta = (by_row["along"] * self.observed.frequency) @ self.columns.Zs[0]
        return height, by_row, np.ravel(by_theta)

    def _by_level(self, mode: ConditionalMode, nodes: int) -> tuple[float, Array, Array]:
        """The log-likelihood; and each level's nodes, with their shares of its integral."""
        level, (x, log_weights) = self.columns.terms[0].level, _gauss_hermite(nodes)
        width = mode.factor.links[0, 0] ** -0.5
        u = mode.u + x * width
        logs = log_weights + np.log(width) + (x**2 - u**2) / 2
        for some in blocks(nodes, len(level), PIECE):
            eta = mode.fixed + u[some].take(level, axis=1) * mode.Zs[0][:, 0]
            each = self.family.log_density(self.observed, eta, **mode.further)
            logs[some] += self._levels.up(np.fmax(each, -np.inf) * self.observed.frequency)
        top = logs.max(axis=0)
        shares = np.exp(logs - top)
        totals = shares.sum(axis=0)
        return float(np.sum(top + np.log(totals))), u, shares / totals

    @cached_property
    def _levels(self) -> Nesting:
        return Nesting(self.columns.terms[0].level, self.columns.terms[0].n_levels)

    def _point(self, position: Array) -> Array:
        return self.pooled.parameters.constrain(position[None, : self.n_free])

    def _chain_rule(self, position: Array, by_row: dict[str, Array]) -> Array:
        parameters = self.pooled.parameters
        by_name, free = self.pooled.pull_back(self._point(position), by_row), position[None]
        parts = [
            p.transform.pull_back(
                free[:, parameters.places[p.name]], by_name[p.name].reshape(1, -1)
            )
            for p in parameters
        ]
        return np.hstack(parts)[0]


def _weighted(gradients: dict[str, Array], weights: Array) -> dict[str, Array]:
    """Sums over the nodes, where one that has no weight may have overflowed."""
    totals = {}
    for name, each in gradients.items():
        totals[name] = np.einsum("nr,nr...->r...", weights, each)[None]
        if not np.isfinite(totals[name]).all():
            totals[name] = np.einsum("nr,nr...->r...", weights, np.nan_to_num(each))[None]
    return totals


@cache
def _gauss_hermite(count: int) -> tuple[Array, Array]:
    """Columns of nodes and log weights, for an average over the standard normal."""
    x, weights = np.polynomial.hermite_e.hermegauss(count)
    return x[:, None], np.log(weights / weights.sum())[:, None]
