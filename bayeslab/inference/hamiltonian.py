"""Hamiltonian Monte Carlo, with many walkers moved as one array."""

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.blocks import progress
from bayeslab.inference.log_posterior import LogPosterior
from bayeslab.inference.modes import Mode
from bayeslab.inference.proposal import Proposal, reshaping

WALKERS = 32
FLIGHT = 2.1  # a third of a turn of a whitened normal: far enough to forget the start


class Walkers:
    """Chains that share a frame and a step size, both tuned during warm-up only."""

    def __init__(
        self,
        target: LogPosterior,
        modes: list[Mode],
        proposal: Proposal,
        rng: np.random.Generator,
        count: int,
    ) -> None:
        self.target, self.proposal, self.rng, self.count = target, proposal, rng, count
        self.frame = modes[0].frame
        self.step_size = 0.6 * target.size**-0.25
        self.positions = np.array([modes[i % len(modes)].position for i in range(count)])
        self.heights = target(self.positions)
        self.gradients = target.gradient(self.positions)

    def warm_up(self, least: int) -> None:
        """Tune for `least` iterations or more, until the frame has stopped changing."""
        for _ in range(max(least, 4)):
            self._tune()
        for window in range(8):
            seen = np.vstack([self._tune() for _ in range(8 + 6 * window)])
            z = (seen - np.median(seen, axis=0)) @ np.linalg.inv(self.frame).T
            z = z.clip(-4, 4)  # a heavy tail must not set the scale
            change = reshaping(z.T @ z / len(z), len(z) / 2)
            self.frame = self.frame @ change
            if np.abs(np.log(np.linalg.eigvalsh(change))).max() < 0.2:
                break
        for _ in range(3 * window):
            self._tune()

    def draw(self, iterations: int, thin: int) -> Array:
        """Positions (iterations, walkers, parameters)."""
        result = np.empty((iterations, *self.positions.shape))
        work = iterations * thin * self.count * (len(self.target.likelihood.y) + 300) * self._leaps
        for i in progress(range(iterations), "Sampling", work):
            for _ in range(thin):
                self._move()
            result[i] = self.positions
        return result

    @property
    def _leaps(self) -> int:
        return int(min(np.ceil(FLIGHT / self.step_size), 48))

    def _tune(self) -> Array:
        self.step_size = min(self.step_size * np.exp(self._move() - 0.85), 1.0)
        return self.positions

    def _move(self) -> float:
        acceptance = self._fly()
        if len(self.proposal.shares) > 1:
            self._jump_between_peaks()
        if self.target.prior and self.target.prior.heavy_tailed.size:
            self._jump_along_tail()
        return acceptance

    def _fly(self) -> float:
        """One leapfrog flight for every walker. Returns the mean chance of acceptance."""
        step = min(self.step_size, FLIGHT / self._leaps) * self.rng.uniform(0.8, 1.2, self.count)
        step[self.rng.random(self.count) < 0.05] /= 5  # lets a walker out of a tight corner
        step = step[:, None]
        momentum = self.rng.standard_normal(self.positions.shape)
        energy = (momentum**2).sum(axis=1) / 2
        positions, gradients = self.positions, self.gradients
        for leap in range(self._leaps):
            momentum += (step if leap else step / 2) * (gradients @ self.frame)
            positions = positions + (step * momentum) @ self.frame.T
            gradients = self.target.gradient(positions)
        momentum += step / 2 * (gradients @ self.frame)
        return self._decide(positions, energy - (momentum**2).sum(axis=1) / 2, gradients)

    def _jump_between_peaks(self) -> None:
        positions, density = self.proposal.draw(self.rng, self.count), self.proposal.log_density
        self._decide(positions, density(self.positions) - density(positions))

    def _jump_along_tail(self) -> None:
        """Redraw one heavy-tailed quantity from its prior: flights cross such a tail slowly."""
        assert self.target.prior is not None
        j = self.rng.choice(self.target.prior.heavy_tailed)
        prior, row = self.target.prior.priors[j], self.target.to_prior[j]
        if self.rng.random() < 0.5:  # the other quantities stay as they are
            direction = np.linalg.inv(self.target.to_prior)[:, j]
        else:  # or follow along the posterior's ridge
            direction = self.frame @ (row @ self.frame)
        old, new = self.positions @ row, prior.draw(self.rng, self.count)
        positions = self.positions + np.outer(new - old, direction / (row @ direction))
        self._decide(positions, prior.log_density(old) - prior.log_density(new))

    def _decide(self, positions: Array, correction: Array, gradients: Array | None = None) -> float:
        """The Metropolis–Hastings test."""
        heights = self.target(positions)
        chance = np.exp(np.minimum(heights - self.heights + correction, 0))
        accept = self.rng.random(self.count) < chance
        if gradients is None:
            gradients = self.target.gradient(positions)
        self.positions = np.where(accept[:, None], positions, self.positions)
        self.gradients = np.where(accept[:, None], gradients, self.gradients)
        self.heights = np.where(accept, heights, self.heights)
        return float(np.fmax(chance, 0).mean())
