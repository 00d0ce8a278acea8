"""A proposal for the logs of spreads, which have a long tail if the data allow a spread of zero.

It is a Student-t for z = (exp(λ(θ − centre)) − 1) / λ: Box and Cox's power of each spread, with the
λ that takes away its skew. For an sd that may be zero, that is about its square root.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import exprel, inv_boxcox

from bayeslab.arrays import Array
from bayeslab.inference.modes import Mode
from bayeslab.inference.proposal import Part, reshaping

POWERS = (-0.15, 0.5)  # within these, both tails stay heavier than a posterior's
DF = 8  # and one more for each dimension, as heavy tails waste more draws there


@dataclass(frozen=True, eq=False)
class Skewed:
    centre: Array
    power: Array
    t: Part

    @classmethod
    def at(cls, mode: Mode) -> "Skewed":
        zeros = np.zeros(len(mode.position))
        return cls(mode.position, zeros, Part(zeros, mode.root, DF + len(zeros)))

    @property
    def sds(self) -> Array:
        """Of θ, roughly."""
        return np.linalg.norm(self.t.root, axis=1)

    def draw(self, rng: np.random.Generator, size: int) -> tuple[Array, Array]:
        """Positions, and their log densities. A z that no θ has gets +∞, and so is never taken."""
        theta = self.centre + np.log(inv_boxcox(self.t.draw(rng, size), self.power))
        possible = np.isfinite(theta).all(axis=1)
        theta[~possible] = self.centre
        return theta, np.where(possible, self.log_density(theta), np.inf)

    def log_density(self, theta: Array) -> Array:
        away = theta - self.centre
        return self.t.log_density(away * exprel(self.power * away)) + away @ self.power

    def refitted(self, theta: Array) -> "Skewed":
        centre = theta.mean(axis=0)
        away = theta - centre
        second, third = (away**2).mean(axis=0), (away**3).mean(axis=0)
        power = np.nan_to_num(-third / second**2 / 3).clip(*POWERS)
        z = away * exprel(power * away)
        white = np.linalg.solve(self.t.root, (z - z.mean(axis=0)).T)
        root = self.t.root @ reshaping(white @ white.T / len(z), len(z))
        return Skewed(centre, power, Part(z.mean(axis=0), root, self.t.df))

    def distance(self, other: "Skewed") -> float:
        """The largest shift of the centre, in sds, or change in the log of a width."""
        shift = np.linalg.solve(self.t.root, other.centre - self.centre)
        widths = np.linalg.svd(np.linalg.solve(self.t.root, other.t.root), compute_uv=False)
        return np.abs(np.append(shift, np.log(widths))).max()
