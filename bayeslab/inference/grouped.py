"""Markov chains for grouped models, without a funnel.

A normal stands in for x given θ, and the walkers move in θ and ε, where x = m(θ) + Q(θ)^(−½) ε.
The posterior of ε is close to N(0, I) whatever θ is. In each sweep:

1. With ε held, θ moves by independence Metropolis, from a Student-t fitted in warm-up.
2. With θ held, ε moves by Hamiltonian Monte Carlo, which turns exactly as it would for N(0, I),
   and is kicked by the rest of the gradient.

Where a coefficient may have a long tail, as with separated data, jumps along it come in between.
Every move is tested against the true posterior, so a poor stand-in costs only speed.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks, progress
from bayeslab.inference.conditional import GroupedTarget, StandIn, height, unexplained
from bayeslab.inference.diagnostics import worst
from bayeslab.inference.differences import NUMBERS_AT_ONCE
from bayeslab.inference.following import Following
from bayeslab.inference.grouped_start import NO_PEAK, start
from bayeslab.inference.hamiltonian import CAREFUL_SHARE, CAREFUL_STEP, DIVERGENT
from bayeslab.inference.skewed import Skewed
from bayeslab.inference.target import Run, Tail

METHOD = "Hamiltonian Monte Carlo within Gibbs"
SLOWER_AND_SURER = [(1, 0.87), (3, 0.92), (10, 0.97)]  # thinning, and acceptance to tune for
FEWEST_WALKERS, MOST_WALKERS = 16, 128
NUMBERS_IN_STEP = 32_000  # so many walkers × cost make NumPy's overhead small
SHORTEST_WALK = 16  # sweeps for which a walker is kept, so that its warm-up is worth while
# Many short walks that mix slowly can all miss one tail, and so agree. The quickest run is kept
# only if each walk is worth so many independent draws, or the whole run this share of its draws.
LONG_WALK, QUICK_MIXING = 10, 0.3
STAY, MOST_TRIES = 0.15, 8  # θ gets offers enough to stay put in only this share of sweeps
# An angle. A quarter turn would forget ε; a little more makes up for the flights that are refused.
FLIGHT, MOST_LEAPS = 1.15 * np.pi / 2, 24
LONGEST_STEP = 1.3 * FLIGHT  # so that one poor sweep need not add a leap
STRETCH = 0.7  # the sd of the log of a factor by which all effects are scaled at once
WINDOW, FEWEST_WINDOWS, MOST_WINDOWS = 4, 3, 40  # sweeps between refits, and how many refits
SETTLED = 0.3  # a shift of θ's centre, in sds, or in the log of a width, that ends warm-up
STRAY = 8  # interquartile ranges below the other walkers' weights
WILD = 10  # a start so far below the peak, in log weight for each hundred effects, is moved there


def attempts(
    target: GroupedTarget, rng: np.random.Generator, burn_in: int, iterations: int, chains: int
) -> Iterator[Run]:
    """Runs of points, for `first_good_run` to judge."""
    wanted = min(NUMBERS_IN_STEP / target.cost, MOST_WALKERS, iterations * chains / SHORTEST_WALK)
    each = ceil(max(wanted, FEWEST_WALKERS) / chains)  # walkers to a chain, laid end to end
    walkers, steps = Walkers(target, rng, each * chains), ceil(iterations / each)
    for thin, acceptance in SLOWER_AND_SURER:
        walkers.warm_up(burn_in, thin, acceptance)
        draws, divergent = np.empty((each, steps, chains, target.size)), 0.0
        for step in progress(range(steps), "Sampling"):
            for _ in range(thin):
                divergent += np.mean(~(walkers.sweep() > -DIVERGENT))
            draws[:, step] = target.points(walkers.theta, walkers.x).reshape(each, chains, -1)
        draws = draws.reshape(-1, chains, target.size)[:iterations]
        needed = min(LONG_WALK * walkers.count, QUICK_MIXING * iterations * chains)
        if thin > 1 or worst(draws[..., : -target.n_effects])[0] > needed:
            yield Run(draws, METHOD, divergent / (steps * thin))
        walkers.target = target  # with all its digits


class Walkers:
    """They share a stand-in, a proposal and a step, all tuned during warm-up only."""

    heights: Array

    def __init__(self, target: GroupedTarget, rng: np.random.Generator, count: int) -> None:
        self.target, self.rng, self.count = target, rng, count
        mode, self.stand_in, x = start(target)
        self.proposal = Skewed.at(mode)
        self.tries = 2
        self.tails: list[Tail] = []
        self.taken: list[float] = []  # the share of each round of offers that was accepted
        self.step, self.stride = FLIGHT / 2, 0.0
        self.theta = mode.position + rng.standard_normal((count, len(mode.root))) @ mode.root.T
        self.epsilon = rng.standard_normal((count, x.shape[1]))
        at_peak = self._heights(mode.position[None], 0 * x)
        wild = ~(self._weights() > at_peak - WILD * (1 + x.size / 100))  # as where exp(η) is huge
        self.theta[wild], self.epsilon[wild] = mode.position, 0
        self.x = self.stand_in(self.theta)[1](self.epsilon)
        self._settle()
        self.target = target.quicker(self.theta, self.x)

    @property
    def leaps(self) -> int:
        return min(ceil(FLIGHT / self.step), MOST_LEAPS)

    def warm_up(self, least: int, thin: int, acceptance: float) -> None:
        """For `least` sweeps or more, until θ's distribution has stopped changing."""
        sweeps = WINDOW * thin * ceil(2 * FEWEST_WALKERS / self.count)
        fewest = max(FEWEST_WINDOWS, ceil(least / sweeps))
        self.stride = len(self.theta.T) ** -0.5 if thin > 1 else 0.0
        seen: list[Array] = []
        for window in progress(range(fewest + MOST_WINDOWS), "Warming up"):
            for _ in range(sweeps):
                self._tune(acceptance)
                seen.append(self.theta)
            old = self.proposal
            self.proposal = old.refitted(np.vstack(seen[len(seen) // 2 :]))
            self._use(self.target.stand_in(self.theta, self.x))
            if window + 1 >= fewest and old.distance(self.proposal) < SETTLED:
                break
        centre, sds = self.proposal.centre, self.proposal.sds
        self._use(Following.fitted(self.stand_in, centre, sds, self.theta, self.epsilon))
        self.taken = []
        for _ in range(sweeps):  # the walkers must forget the last refit
            self._tune(acceptance)
        refused = np.clip(1 - np.mean(self.taken), STAY, 1 - STAY / MOST_TRIES)
        self.tries = min(ceil(np.log(STAY) / np.log(refused)), MOST_TRIES)

    def sweep(self) -> Array:
        """All the moves. Returns the log of each flight's Metropolis ratio."""
        proposal = self.proposal
        offers, chances = proposal.draw(self.rng, self.tries * self.count)
        heights = self._heights(offers, np.tile(self.epsilon, (self.tries, 1)))
        own = proposal.log_density(self.theta)
        for some in blocks(len(offers), 1, self.count):
            moved = self._offer(offers[some], heights[some], own - chances[some])
            self.taken.append(moved.mean())
            own = np.where(moved, chances[some], own)
        if self.stride:  # a random walk reaches the corners that the proposal misses
            noise = self.rng.standard_normal(self.theta.shape) @ proposal.t.root.T
            near = self.theta + self.stride * self.rng.lognormal(size=(self.count, 1)) * noise
            self._offer(near, self._heights(near, self.epsilon), 0)
        if self.tails:
            self._jump_along_tail()
        if self.tails or self.stride:
            self._stretch()
        return self._fly()

    def _jump_along_tail(self) -> None:
        """Draw one heavy-tailed quantity afresh: flights seldom reach far into such a tail."""
        tail = self.tails[self.rng.integers(len(self.tails))]
        given, normal = self.stand_in(self.theta)
        x, direction = normal(self.epsilon), tail.direction
        if self.rng.random() < 0.5:  # the other quantities follow it
            direction = normal(normal.pull_back(tail.row[None])) - normal(0)
        old, new = x @ tail.row, tail.shape.draw(self.rng, self.count)
        x = x + ((new - old) / (direction @ tail.row))[:, None] * direction
        correction = tail.shape.log_density(old) - tail.shape.log_density(new)
        moved = self._offer(self.theta, given(x) + normal.log_volume, correction)
        self.epsilon = np.where(moved[:, None], normal.epsilon(x), self.epsilon)

    def _stretch(self) -> None:
        """Scale the effects and their sds, or one or all coefficients, or both.

        Where data are separated they fix only the ratios of these, and flights creep along them.
        """
        normal, rng, target = self.stand_in(self.theta)[1], self.rng, self.target
        x, log_factor = normal(self.epsilon), rng.normal(0, STRETCH, (self.count, 1))
        effects, every, one = rng.random((3, self.count, 1)) < 0.5
        place = np.arange(x.shape[1]) - target.n_effects
        picked = rng.integers(max(place[-1] + 1, 1), size=(self.count, 1))
        scaled = np.where(place < 0, effects, every | (one & (place == picked)))
        theta = self.theta + log_factor * effects * target.log_sds
        x = x * np.exp(log_factor * scaled)
        given, new = self.stand_in(theta)
        jacobian = (log_factor * scaled).sum(axis=1) + normal.log_volume - new.log_volume
        moved = self._offer(theta, given(x) + new.log_volume, jacobian)
        self.epsilon = np.where(moved[:, None], new.epsilon(x), self.epsilon)

    def _offer(self, theta: Array, heights: Array, correction: Array | float) -> Array:
        accept = np.log(self.rng.random(self.count)) < heights - self.heights + correction
        self.theta = np.where(accept[:, None], theta, self.theta)
        self.heights = np.where(accept, heights, self.heights)
        return accept

    def _fly(self) -> Array:
        given, normal = self.stand_in(self.theta)
        turn = FLIGHT / self.leaps * self.rng.uniform(0.9, 1.1, (self.count, 1))
        turn[self.rng.random(self.count) < CAREFUL_SHARE] *= CAREFUL_STEP
        # With momentum as the imaginary part, a turn is a multiplication.
        before = self.epsilon + 1j * self.rng.standard_normal(self.epsilon.shape)
        state, half_turn = before.copy(), np.exp(-0.5j * turn)
        for _ in range(self.leaps):
            state *= half_turn
            rest = unexplained(given, normal, state.real)
            state.imag += 2 * np.sin(turn / 2) * rest  # exact, were the rest constant
            state *= half_turn
        heights = given(normal(state.real)) + normal.log_volume
        log_ratio = heights - self.heights + (before.imag**2 - state.imag**2).sum(axis=1) / 2
        accept = np.log(self.rng.random(self.count)) < log_ratio
        self.epsilon = np.where(accept[:, None], state.real, self.epsilon)
        self.heights = np.where(accept, heights, self.heights)
        self.x = normal(self.epsilon)
        return log_ratio

    def _tune(self, acceptance: float) -> None:
        found = np.fmax(np.exp(np.minimum(self.sweep(), 0)), 0).mean()
        self.step = np.clip(self.step * np.exp(found - acceptance), 1 / MOST_LEAPS, LONGEST_STEP)

    def _use(self, stand_in: StandIn) -> None:
        """Each walker keeps its x, and so has a new ε."""
        self.stand_in, self.epsilon = stand_in, stand_in(self.theta)[1].epsilon(self.x)
        self.tails = self.target.tails(stand_in(self.proposal.centre[None])[1])
        self._settle()

    def _heights(self, theta: Array, epsilon: Array) -> Array:
        at_once = max(NUMBERS_AT_ONCE // self.target.cost, self.count)
        pieces = blocks(len(theta), 1, at_once)
        return np.concatenate([height(self.stand_in, theta[i], epsilon[i]) for i in pieces])

    def _weights(self) -> Array:
        """The log of the posterior ÷ the stand-in, from heights that are taken afresh."""
        self.heights = self._heights(self.theta, self.epsilon)
        return self.heights + (self.epsilon**2).sum(axis=1) / 2

    def _settle(self) -> None:
        """Put any walker that has strayed in another's place."""
        if not (finite := np.isfinite(weights := self._weights())).any():
            raise ValueError(NO_PEAK)
        low, high = np.quantile(weights[finite], [0.25, 0.75])
        sound, who = finite & (weights >= low - STRAY * max(high - low, 1)), np.arange(self.count)
        who[~sound] = self.rng.choice(who[sound], np.count_nonzero(~sound))
        self.theta, self.epsilon, self.x = self.theta[who], self.epsilon[who], self.x[who]
        self.heights = self.heights[who]
