"""A stand-in for a posterior that is easy to draw from: a mixture of Student-t distributions."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import lgamma

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference import roots
from bayeslab.inference.modes import Mode

EVEN_SHARE = 0.2  # of the draws, spread evenly over the parts so that none goes unvisited
SMALLEST_VARIANCE = 1e-4  # how far one refit may shrink a direction


@dataclass(frozen=True, eq=False)
class Part:
    """A multivariate t: centre + root @ z, where z is normal with a random scale."""

    centre: Array
    root: Array
    df: float

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        z = rng.standard_normal((len(self.centre), size))
        z *= np.sqrt(self.df / rng.chisquare(self.df, size))
        return (self.root @ z + self.centre[:, None]).T

    def whitened(self, positions: Array) -> Array:
        """The z of each position, one in each column."""
        return self._inverse @ (positions - self.centre).T

    def log_density(self, positions: Array) -> Array:
        z, power = self.whitened(positions), (self.df + len(self.centre)) / 2
        return self._log_height - power * np.log1p(np.einsum("ji,ji->i", z, z) / self.df)

    @cached_property
    def _inverse(self) -> Array:
        return roots.inverse(self.root)

    @cached_property
    def _log_height(self) -> float:
        df, size = self.df, len(self.centre)
        standard = lgamma((df + size) / 2) - lgamma(df / 2) - size / 2 * np.log(df * np.pi)
        return standard - roots.log_volume(self.root)


@dataclass(frozen=True, eq=False)
class Proposal:
    parts: list[Part]
    shares: Array

    @classmethod
    def at(cls, modes: list[Mode]) -> "Proposal":
        """A part at each peak."""
        mass = np.exp([mode.log_mass - modes[0].log_mass for mode in modes])
        df = 6 + 3 * len(modes[0].position)  # heavy tails waste more draws in more dimensions
        return cls([Part(mode.position, mode.root, df) for mode in modes], evened(mass))

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        if len(self.parts) == 1:
            return self.parts[0].draw(rng, size)
        counts = rng.multinomial(size, self.shares)
        drawn = [part.draw(rng, count) for part, count in zip(self.parts, counts, strict=True)]
        return np.vstack(drawn)[rng.permutation(size)]

    def log_density(self, positions: Array) -> Array:
        if len(self.parts) == 1:
            return self.parts[0].log_density(positions)
        by_part = self._by_part(positions)
        top = by_part.max(axis=0)
        return top + np.log(np.exp(by_part - top).sum(axis=0))

    def credit(self, positions: Array) -> Array:
        """The probability that each part drew each position: (parts, positions)."""
        by_part = self._by_part(positions)
        odds = np.exp(by_part - by_part.max(axis=0))
        return odds / odds.sum(axis=0)

    def refitted(self, positions: Array, weights: Array, df: float) -> "Proposal":
        """Moved and stretched to match weighted positions."""
        credit, parts = self.credit(positions) * weights + np.finfo(float).tiny, []
        for part, own in zip(self.parts, credit, strict=True):
            own = own / own.sum()
            effective_count = 1 / (own @ own)
            if effective_count > 2 * len(part.centre):  # enough to learn a covariance from
                part = replace(part, centre=own @ positions)
                z = part.whitened(positions)
                part = replace(part, root=part.root @ reshaping((z * own) @ z.T, effective_count))
            parts.append(replace(part, df=df))
        return Proposal(parts, evened(credit.sum(axis=1)))

    def recentred(self, positions: Array, weights: Array) -> "Proposal":
        """One part moved from the peak to the mean, by how far the weights move its own draws."""
        if len(self.parts) > 1:
            return self
        shift = (weights - 1) @ positions / len(weights)
        return replace(self, parts=[replace(self.parts[0], centre=self.parts[0].centre + shift)])

    def _by_part(self, positions: Array) -> Array:
        logs = np.array([part.log_density(positions) for part in self.parts])
        return logs + np.log(self.shares)[:, None]


def evened(mass: Array) -> Array:
    return (1 - EVEN_SHARE) * mass / mass.sum() + EVEN_SHARE / len(mass)


def reshaping(covariance: Array, count: float) -> Array:
    """A square root of a covariance from `count` whitened draws, less what chance explains.

    Chance alone spreads the log of its eigenvalues by about 2√(dimensions / count).
    """
    variances, axes = np.linalg.eigh(covariance)
    logs = np.log(np.maximum(variances, SMALLEST_VARIANCE))
    chance = 2 * np.sqrt(len(covariance) / count)
    logs -= np.clip(logs, -chance * (1 + chance), chance)
    return axes * np.exp(logs / 2) @ axes.T
