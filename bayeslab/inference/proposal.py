"""A stand-in for a posterior that is easy to draw from: one Student-t at each of its peaks."""

from dataclasses import dataclass, replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.modes import Mode


@dataclass(frozen=True, eq=False)
class Proposal:
    shares: Array
    centres: list[Array]
    frames: list[Array]
    df: float

    @classmethod
    def at(cls, modes: list[Mode]) -> "Proposal":
        mass = np.exp([mode.log_mass - modes[0].log_mass for mode in modes])
        df = 6 + 3 * len(modes[0].position)  # heavy tails waste more draws in more dimensions
        return cls(_shares(mass), [m.position for m in modes], [m.frame for m in modes], df)

    def draw(self, rng: np.random.Generator, size: int) -> Array:
        z = rng.standard_normal((size, len(self.centres[0])))
        z *= np.sqrt(self.df / rng.chisquare(self.df, (size, 1)))
        if len(self.shares) == 1:
            return self.centres[0] + z @ self.frames[0].T
        which = rng.choice(len(self.shares), size, p=self.shares)
        for k, (centre, frame) in enumerate(zip(self.centres, self.frames, strict=True)):
            z[which == k] = centre + z[which == k] @ frame.T
        return z

    def _parts(self, positions: Array) -> Array:
        parts = []
        for share, centre, frame in zip(self.shares, self.centres, self.frames, strict=True):
            z = (positions - centre) @ np.linalg.inv(frame).T
            shape = -(self.df + len(centre)) / 2 * np.log1p(np.einsum("ij,ij->i", z, z) / self.df)
            parts.append(shape + np.log(share) - np.linalg.slogdet(frame)[1])
        return np.array(parts)

    def log_density(self, positions: Array) -> Array:
        """Up to a constant."""
        parts = self._parts(positions)
        return parts[0] if len(parts) == 1 else np.logaddexp.reduce(parts)

    def refitted(self, positions: Array, weights: Array) -> "Proposal":
        """Moved and stretched to match weighted positions."""
        parts = self._parts(positions)
        credit = np.exp(parts - np.logaddexp.reduce(parts)) * weights + 1e-300
        centres, frames = [], []
        for centre, frame, mine in zip(self.centres, self.frames, credit, strict=True):
            mine = mine / mine.sum()
            count = 1 / (mine @ mine)
            if count > 2 * len(centre):
                centre = mine @ positions
                z = (positions - centre) @ np.linalg.inv(frame).T
                frame = frame @ reshaping((z.T * mine) @ z, count)
            centres.append(centre)
            frames.append(frame)
        return replace(self, shares=_shares(credit.sum(axis=1)), centres=centres, frames=frames)


def _shares(mass: Array) -> Array:
    """In proportion to mass, but never so small that a peak goes unvisited."""
    return 0.8 * mass / mass.sum() + 0.2 / len(mass)


def reshaping(covariance: Array, count: float) -> Array:
    """A square root of a covariance from `count` whitened draws, less what chance explains.

    Chance alone spreads the log of its eigenvalues by about 2√(dimensions / count).
    """
    variances, axes = np.linalg.eigh(covariance)
    logs = np.log(np.maximum(variances, 1e-4))
    chance = 2 * np.sqrt(len(covariance) / count)
    logs -= np.clip(logs, -chance * (1 + chance), chance)
    return axes * np.exp(logs / 2) @ axes.T
