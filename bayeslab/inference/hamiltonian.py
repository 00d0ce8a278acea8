"""Hamiltonian Monte Carlo, with many walkers moved as one array.

A walker is a puck on the surface −log density. In a *flight* it gets a random push and slides for
some *leaps* (leapfrog steps); the Metropolis test then makes up for the error of taking steps.
"""

from collections.abc import Sequence

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.inference import roots
from bayeslab.inference.modes import Mode
from bayeslab.inference.proposal import Proposal, reshaping
from bayeslab.inference.target import Tail, Target

WALKERS = 32
FLIGHT = 2.1  # a third of a turn of a whitened normal: far enough to forget the start
MOST_LEAPS = 48  # in one flight
DIVERGENT = 1000  # an error in the energy that shows a flight to have gone wrong, as in Stan
CAREFUL_SHARE, CAREFUL_STEP = 0.05, 0.2  # a few short steps let walkers out of tight corners
JITTER = (0.8, 1.2)  # steps vary by such a factor, so that no flight keeps ending where it began
MOST_WINDOWS = 8  # of warm-up, each longer than the last
FIRST_WINDOW, WINDOW_GROWTH = 8, 6  # in iterations
SETTLED = 0.2  # a change in the log of every width small enough to end warm-up
OUTLYING = 4  # sds; draws are clipped here, so that a heavy tail does not set the scale


class Walkers:
    """Chains that share a root and a step size, both tuned during warm-up only.

    They start spread over all the peaks, so R-hat shows if they fail to move between them.
    """

    def __init__(
        self,
        target: Target,
        modes: list[Mode],
        proposal: Proposal,
        tails: Sequence[Tail],
        rng: np.random.Generator,
        count: int,
    ) -> None:
        self.target, self.proposal, self.tails = target, proposal, tails
        self.rng, self.count = rng, count
        self.near_normal = len(modes) == 1 and not tails
        self.reshape(modes[0].position, modes[0].root)
        self.step_size = target.size**-0.25  # about the best for a normal target
        self.positions = np.array([modes[i % len(modes)].position for i in range(count)])
        self.heights = target(self.positions)
        self.gradients = target.gradient(self.positions)
        self.divergences = 0

    def warm_up(self, least: int, acceptance: float) -> None:
        """Tune for `least` iterations or more, until the root has stopped changing."""
        for _ in progress(range(least), "Warming up"):
            self._tune(acceptance)
        for window in progress(range(MOST_WINDOWS), "Warming up"):
            length = FIRST_WINDOW + WINDOW_GROWTH * window
            seen = np.vstack([self._tune(acceptance) for _ in range(length)])
            centre = np.median(seen, axis=0)
            z = ((seen - centre) @ self._whiten).clip(-OUTLYING, OUTLYING)
            change = reshaping(z.T @ z / len(z), len(z) / 2)
            self.reshape(centre, self.root @ change)
            if np.abs(np.log(np.linalg.eigvalsh(change))).max() < SETTLED:
                break
        for _ in range(3 * window):  # the step size must catch up with the last root
            self._tune(acceptance)

    def draw(self, iterations: int, thin: int) -> tuple[Array, float]:
        """Positions (iterations, walkers, size), and the share of flights that diverged."""
        result = np.empty((iterations, *self.positions.shape))
        self.divergences = 0
        for i in progress(range(iterations), "Sampling"):
            for _ in range(thin):
                self._move()
            result[i] = self.positions
        return result, self.divergences / (iterations * thin * self.count)

    def reshape(self, centre: Array, root: Array) -> None:
        self.centre, self.root, self._whiten = centre, root, roots.inverse(root).T

    def whitened(self, positions: Array) -> Array:
        """In sds of the normal curve that stands in for the target."""
        return (positions - self.centre) @ self._whiten

    @property
    def leaps(self) -> int:
        return int(min(np.ceil(FLIGHT / self.step_size), MOST_LEAPS))

    @leaps.setter
    def leaps(self, count: int) -> None:
        self.step_size = np.nextafter(FLIGHT / count, np.inf)

    def _tune(self, acceptance: float) -> Array:
        self.step_size = min(self.step_size * np.exp(self._move() - acceptance), FLIGHT / 2)
        return self.positions

    def _move(self) -> float:
        acceptance = self.fly()
        if len(self.proposal.shares) > 1:
            self._jump_between_peaks()
        if self.tails:
            self._jump_along_tail()
            self._stretch_tails()
        return acceptance

    def fly(self) -> float:
        """One leapfrog flight for every walker. Returns the mean chance of acceptance."""
        step = min(self.step_size, FLIGHT / self.leaps) * self.rng.uniform(*JITTER, self.count)
        step[self.rng.random(self.count) < CAREFUL_SHARE] *= CAREFUL_STEP
        step = step[:, None]
        momentum = self.rng.standard_normal(self.positions.shape)
        kinetic_energy = (momentum**2).sum(axis=1) / 2
        z, gradients = self.whitened(self.positions), self.gradients
        # A flight in a normal curve is a rotation, so only the rest of the force need kick.
        pull, stay, turn = (1, np.cos(step), np.sin(step)) if self.near_normal else (0, 1, step)
        for leap in range(self.leaps):
            momentum += (step if leap else step / 2) * (gradients @ self.root + pull * z)
            z, momentum = stay * z + turn * momentum, stay * momentum - pull * turn * z
            positions = self.centre + z @ self.root.T
            gradients = self.target.gradient(positions)
        momentum += step / 2 * (gradients @ self.root + pull * z)
        energy_lost = kinetic_energy - (momentum**2).sum(axis=1) / 2
        log_ratio = self._decide(positions, energy_lost, gradients)
        self.divergences += int(np.sum(~(log_ratio > -DIVERGENT)))
        return float(np.fmax(np.exp(np.minimum(log_ratio, 0)), 0).mean())

    def _jump_between_peaks(self) -> None:
        positions, density = self.proposal.draw(self.rng, self.count), self.proposal.log_density
        self._decide(positions, density(self.positions) - density(positions))

    def _jump_along_tail(self) -> None:
        """Draw one heavy-tailed quantity afresh: flights cross such a tail slowly."""
        tail = self.tails[int(self.rng.integers(len(self.tails)))]
        along_ridge = self.root @ (tail.row @ self.root)  # the other quantities follow it
        direction = tail.direction if self.rng.random() < 0.5 else along_ridge
        old, new = self.positions @ tail.row, tail.shape.draw(self.rng, self.count)
        positions = self.positions + np.outer(new - old, direction / (tail.row @ direction))
        self._decide(positions, tail.shape.log_density(old) - tail.shape.log_density(new))

    def _stretch_tails(self) -> None:
        """Scale all of them together, as when data that are separated fix only their ratios."""
        log_factor = self.rng.normal(0, len(self.tails) ** -0.5, self.count)
        outward = sum(
            np.outer(self.positions @ tail.row - tail.centre, tail.direction) for tail in self.tails
        )
        positions = self.positions + np.expm1(log_factor)[:, None] * outward
        self._decide(positions, len(self.tails) * log_factor)

    def _decide(self, positions: Array, correction: Array, gradients: Array | None = None) -> Array:
        """The Metropolis–Hastings test. Returns the log of each walker's ratio."""
        heights = self.target(positions)
        log_ratio = heights - self.heights + correction
        accept = np.log(self.rng.random(self.count)) < log_ratio
        if accept.any():
            moved = positions[accept]
            self.gradients[accept] = (
                self.target.gradient(moved) if gradients is None else gradients[accept]
            )
            self.positions = np.where(accept[:, None], positions, self.positions)
            self.heights[accept] = heights[accept]
        return log_ratio


def as_chains(by_walker: Array, iterations: int, chains: int) -> Array:
    """(steps, walkers, size) → (iterations, chains, size), by laying walkers' runs end to end."""
    size = by_walker.shape[2]
    return by_walker.swapaxes(0, 1).reshape(chains, -1, size).swapaxes(0, 1)[:iterations]
