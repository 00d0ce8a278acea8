"""The prior of group effects: each level's are normal, with sds and correlations that have priors.

Samplers move θ, the free numbers behind those sds and correlations, and work with the effects of
*standard* columns, which stay far from collinear even if a slope's predictor is a year.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.correlations import (
    LKJ,
    Correlation,
    below_diagonal,
    cholesky_from_partial,
)
from bayeslab.distributions.transforms import Transform, onto
from bayeslab.inference.elimination import Pattern
from bayeslab.limits import at_most
from bayeslab.model.predictor import GroupEffects

MAX_CROSSED = 500  # effects, of factors that are crossed with the largest
MAX_COUPLINGS = 2_000_000  # its effects × (those, and the coefficients)
SDS = (1e-100, 1e100)  # an sd outside these acts as the nearer one, whose square can be held
NEARLY_PERFECT = 9  # likewise for the free number behind a correlation: its tanh is 0.99999997
WEAK_ETA, WEAK_SHARE = 1, 0.1  # a weak LKJ; and of a rough sd, what a weak prior must reach


@dataclass(frozen=True, eq=False)
class TermPrior:
    """For one group term. `centred` priors are about the standard columns' effects."""

    sds: Sequence[Distribution]
    correlations: LKJ | None
    to_printed: Array  # printed effects = this @ standard effects
    rough_sds: Array  # of standard effects, for a start

    @property
    def size(self) -> int:
        k = len(self.sds)
        return k * (k + 1) // 2 if self.correlations else k

    def start(self, shift: float) -> Array:
        root = self._from_standard * self.rough_sds * np.exp(shift)
        sds, theta = np.linalg.norm(root, axis=1), np.zeros(self.size)
        if self.correlations:
            below = (root @ root.T / np.outer(sds, sds))[below_diagonal(len(sds))]
            theta[len(sds) :] = Correlation().unconstrain(below * np.tanh(NEARLY_PERFECT))
        for j, (prior, transform) in enumerate(zip(self.sds, self._transforms, strict=True)):
            low, high = (0, np.inf) if self._borrows else prior.quantile(np.array([1e-3, 0.99]))
            theta[j] = transform.unconstrain(np.clip(sds[j], low, high))
        return theta

    def log_density(self, theta: Array) -> Array:
        """Of θ, and so with the transforms' Jacobians."""
        k, sds = len(self.sds), self._sds(theta)
        total = self.correlations.log_density_of_free(theta[:, k:]) if self.correlations else 0
        if self.correlations and self._borrows:  # the covariance has volume Π sdᵏ on either side
            standard, sds = sds, np.linalg.norm(self._root(sds, self._cholesky(theta)), axis=2)
            total += (k + 2 * self.correlations.eta - 2) * np.log(standard / sds).sum(axis=1)
        for j, (prior, transform) in enumerate(zip(self.sds, self._transforms, strict=True)):
            total += prior.log_density(sds[:, j]) + transform.log_jacobian(theta[:, j : j + 1])
        return np.asarray(total)

    def precision(self, theta: Array) -> tuple[Array, Array]:
        """Of one level's standard effects, (batch, k, k); and its log determinant + a constant."""
        sds = self._sds(theta).clip(*SDS)
        if not self.correlations:
            return np.eye(len(self.sds)) / sds[:, None] ** 2, -2 * np.log(sds).sum(axis=1)
        cholesky = self._cholesky(theta)
        whiten = (np.linalg.inv(cholesky) / sds[:, None]) @ self._from_standard
        log_root = np.log(sds * np.diagonal(cholesky, axis1=1, axis2=2)).sum(axis=1)
        return whiten.swapaxes(1, 2) @ whiten, -2 * log_root

    def spreads(self, theta: Array) -> Array:
        """The sds and correlations, as printed."""
        if not self.correlations:
            return self._sds(theta)
        return self._printed(self._sds(theta), self._cholesky(theta), self._is_standard)[0]

    def draw(self, rng: np.random.Generator, size: int, levels: int) -> tuple[Array, Array]:
        """Spreads and effects, as printed."""
        sds = np.column_stack([prior.draw(rng, size) for prior in self.sds])
        noise = rng.standard_normal((size, levels, len(self.sds)))
        if not self.correlations:
            return sds, (noise * sds[:, None]).reshape(size, -1)
        partial = self.correlations.draw_partial(rng, size, len(self.sds))
        spreads, root = self._printed(
            sds, cholesky_from_partial(partial), self.correlations.centred
        )
        return spreads, (noise @ root.swapaxes(1, 2)).reshape(size, -1)

    def _root(self, sds: Array, cholesky: Array) -> Array:
        """Of the covariance of printed effects, from that of standard ones."""
        return self.to_printed @ (sds[:, :, None] * cholesky)

    def _printed(self, sds: Array, cholesky: Array, standard: bool) -> tuple[Array, Array]:
        """Spreads, and a root of the covariance."""
        root = sds[:, :, None] * cholesky
        if standard:
            root = self._root(sds.clip(*SDS), cholesky)
            sds = np.linalg.norm(root, axis=2)
            cholesky = root / sds[:, :, None]
        below = (cholesky @ cholesky.swapaxes(1, 2))[:, *below_diagonal(len(self.sds))]
        return np.hstack([sds, below.clip(-1, 1)]), root

    def _sds(self, theta: Array) -> Array:
        return np.column_stack([t.constrain(theta[:, j]) for j, t in enumerate(self._transforms)])

    def _cholesky(self, theta: Array) -> Array:
        free = np.nan_to_num(theta[:, len(self.sds) :]).clip(-NEARLY_PERFECT, NEARLY_PERFECT)
        return cholesky_from_partial(np.tanh(free))

    @cached_property
    def _transforms(self) -> list[Transform]:
        return [onto(*prior.support) for prior in self.sds]

    @cached_property
    def _borrows(self) -> bool:
        """Whether θ is about standard effects though the priors are not, as they are so weak."""
        lkj, rough = self.correlations, np.linalg.norm(self.to_printed * self.rough_sds, axis=1)
        if lkj is None or lkj.centred or lkj.eta > WEAK_ETA:
            return False
        low, high = np.transpose([prior.quantile(np.array([0.1, 0.9])) for prior in self.sds])
        wide = (high > 2 * low) & (high > WEAK_SHARE * rough)
        return bool(wide.all()) and all(prior.positive for prior in self.sds)

    @property
    def _is_standard(self) -> bool:
        return self.correlations is not None and (self.correlations.centred or self._borrows)

    @property
    def _from_standard(self) -> Array:
        """To the effects that θ is about."""
        return np.eye(len(self.sds)) if self._is_standard else self.to_printed


class GroupPrior:
    """For all the group terms. Their effects lie side by side, as in a point."""

    def __init__(self, priors: Sequence[TermPrior], terms: Sequence[GroupEffects]) -> None:
        self.priors = priors
        pairs = list(zip(terms, priors, strict=True))
        self.terms = [replace(term, Z=term.Z @ prior.to_printed) for term, prior in pairs]
        self.pattern = Pattern(self.terms)
        ends = list(accumulate(prior.size for prior in priors))
        self.size, self._places = ends[-1], list(map(slice, [0, *ends], ends))
        self.log_sds = np.concatenate([np.arange(each.size) < len(each.sds) for each in priors])

    def couplings(self, coefficients: int) -> int:
        """How many numbers one elimination holds. Too many are refused."""
        crossed = len(self.pattern.crossed_places)
        remedy = "Leave out a group term or one of its slopes, or take fewer levels."
        at_most(MAX_CROSSED, crossed, "group effects crossed with the largest factor", remedy)
        count = (self.pattern.size - crossed) * (crossed + coefficients)
        at_most(
            MAX_COUPLINGS,
            count,
            "pairs of a group effect and a crossed one or a coefficient",
            remedy,
        )
        return count + (crossed + coefficients) ** 2

    def start(self, shift: float = 0) -> Array:
        """A rough θ, with `shift` added to the log of each sd."""
        return np.concatenate([prior.start(shift) for prior in self.priors])

    def given(self, theta: Array) -> tuple[list[Array], Array]:
        """Each term's precision; and the log density of θ with all effects at zero."""
        precisions, total = [], np.zeros(len(theta))
        for prior, term, place in zip(self.priors, self.terms, self._places, strict=True):
            precision, log_determinant = prior.precision(theta[:, place])
            precisions.append(precision)
            total += prior.log_density(theta[:, place]) + term.n_levels * log_determinant / 2
        return precisions, total

    def score(self, precisions: list[Array], effects: Array) -> Array:
        """The gradient of the effects' log density."""
        return -self._each_times(effects, precisions)

    def printed(self, theta: Array, effects: Array) -> Array:
        """The end of a point: sds and correlations, then effects."""
        pairs = zip(self.priors, self._places, strict=True)
        spreads = [prior.spreads(theta[:, place]) for prior, place in pairs]
        return np.hstack(
            [*spreads, self._each_times(effects, [p.to_printed.T for p in self.priors])]
        )

    def _each_times(self, effects: Array, matrices: list[Array]) -> Array:
        """Each level's effects, times its term's matrix."""
        result, starts = np.empty(effects.shape), self.pattern.starts
        for matrix, start, end in zip(matrices, starts, starts[1:], strict=False):
            own = effects[:, start:end].reshape(len(effects), -1, matrix.shape[-1])
            product = own * matrix if matrix.shape[-1] == 1 else own @ matrix
            result[:, start:end] = product.reshape(len(effects), -1)
        return result
