"""Climbing to the peaks of a log density by Newton's method, from many starts at once."""

from dataclasses import dataclass

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.inference.roots import inverse, log_volume
from bayeslab.inference.target import HasShortcut, Target

# Lengths are in standard deviations of the normal curve that matches the density where we stand.
NUDGE = 1e-4  # for the differences of the gradient that give the curvature
WIDE_NUDGE = 1e-3  # and for the second differences of the height that can stand in for those
FLATTEST = 1e-4  # a lesser curvature is raised to this, so that a step is never endless
NEAR = 0.1  # so close to the top, a step may gain less than the height's rounding error
SAME_PEAK = 0.5  # climbers that end so close together have found one peak
ROUNDING = 0.01  # of a height, at worst
MOST_STEPS = 200
HALVINGS = 50  # of a step that does not go uphill, before the climber stops
MANY_ROWS = 1500  # a cost above which it saves nothing to take several climbers in one call
PATIENCE = 15  # steps, after which climbers that are still far below the best are called off
FAR_BELOW = 30  # in log density


@dataclass(frozen=True, eq=False)
class Mode:
    """A peak. Near it the density is roughly that of `position + root @ standard normal`."""

    position: Array
    root: Array
    height: float
    converged: bool

    @property
    def log_mass(self) -> float:
        """Laplace's approximation: height × width."""
        return self.height + log_volume(self.root)

    def distance(self, positions: Array) -> Array:
        """From the peak, in standard deviations."""
        try:
            return np.linalg.norm(inverse(self.root) @ (positions - self.position).T, axis=0)
        except np.linalg.LinAlgError:  # a ridge too thin for a float to measure across
            return np.full(positions.shape[:-1], np.inf)


def climb(
    target: Target, starts: Array, tolerance: float = 1e-4, to_beat: float = -np.inf
) -> list[Mode]:
    """Where each start ends up, once its next step would be shorter than `tolerance`.

    A climber that is levelling off below the height `to_beat` gives up.
    """
    positions, heights = starts.copy(), target(starts)
    roots = np.array([target.rough_root(starts[heights.argmax()])] * len(starts))
    climbing, converged = np.isfinite(heights), np.zeros(len(starts), dtype=bool)
    for count in progress(range(MOST_STEPS), "Climbing"):
        if count >= PATIENCE:
            climbing &= heights > heights.max() - FAR_BELOW
        who = np.flatnonzero(climbing)
        if not who.size:
            break
        roots[who], steps, lengths, peaked = _newton(target, positions[who], roots[who])
        arrived = peaked & (lengths < tolerance)
        positions[who[arrived]] += steps[arrived]
        converged[who[arrived]] = True
        # Near a peak, Newton's step gains about length² / 2. Four times that is allowed for.
        hopeless = (lengths < NEAR) & (heights[who] + 2 * lengths**2 < to_beat)
        go_on = ~arrived & ~hopeless & np.isfinite(lengths)
        climbing[who] = False  # until a step uphill is found
        who, steps, lengths = who[go_on], steps[go_on], lengths[go_on]

        # Halve each step until it goes uphill. A leap in a logarithm could pass over a peak.
        steps /= np.abs(steps[:, target.logarithmic]).max(axis=1, initial=1)[:, None]
        needed = heights[who] - ROUNDING * (lengths < NEAR)
        for _ in range(HALVINGS):
            if not who.size:
                break
            trials = positions[who] + steps
            found = target(trials)
            better = found > needed
            moved = who[better]
            positions[moved], heights[moved], climbing[moved] = trials[better], found[better], True
            who, steps, needed = who[~better], steps[~better] / 2, needed[~better]
    return [Mode(*each) for each in zip(positions, roots, heights, converged, strict=True)]


def _newton(target: Target, positions: Array, roots: Array) -> tuple[Array, Array, Array, Array]:
    """At each position: a better root, Newton's step, its length, and whether it aims at a peak.

    Differences are taken along the old root's columns, where all widths are about the same.
    """
    many_without_gradient = target.gradient_cost > 1 and len(positions) > 1
    measure = _from_heights if many_without_gradient else _from_gradients
    slope, curvature = measure(target, positions, roots)
    usable = np.isfinite(slope + curvature).all(axis=(1, 2))
    slope[~usable], curvature[~usable] = 0, 0
    bends, axes = np.linalg.eigh((curvature + curvature.swapaxes(1, 2)) / 2)
    widths = np.maximum(np.abs(bends), FLATTEST) ** -0.5  # by abs, every step goes uphill
    whiten = (axes * widths[:, None]) @ axes.swapaxes(1, 2)
    roots, step = roots @ whiten, slope @ whiten
    lengths = np.where(usable, np.sqrt((step**2).sum(axis=(1, 2))), np.inf)
    return roots, (step @ roots.swapaxes(1, 2))[:, 0], lengths, bends[:, 0] > FLATTEST


def _from_gradients(target: Target, positions: Array, roots: Array) -> tuple[Array, Array]:
    """The slope (positions, 1, size) and the curvature, which is minus the Hessian."""
    count, size = positions.shape
    nudges = NUDGE * np.eye(size + 1, size, -1) @ roots.swapaxes(1, 2)  # the first stays put
    nudged = positions[:, None] + nudges
    if isinstance(target, HasShortcut) and (count == 1 or target.cost > MANY_ROWS):
        gradients = np.array([target.gradient_near(each) for each in nudged]) @ roots
    else:
        gradients = target.gradient(nudged.reshape(-1, size)).reshape(nudged.shape) @ roots
    return gradients[:, :1], (gradients[:, :1] - gradients[:, 1:]) / NUDGE


def _from_heights(target: Target, positions: Array, roots: Array) -> tuple[Array, Array]:
    """The same in a third of the evaluations, where each gradient would be found by differences."""
    count, size = positions.shape
    ways, (j, k) = np.eye(size), np.triu_indices(size, 1)
    stencil = WIDE_NUDGE * np.vstack([np.zeros(size), ways, -ways, ways[j] + ways[k]])
    nudged = positions[:, None] + stencil @ roots.swapaxes(1, 2)
    heights = target(nudged.reshape(-1, size)).reshape(count, -1)
    up, down, both = np.split(heights[:, 1:] - heights[:, :1], [size, 2 * size], axis=1)
    curvature = -(up + down)[:, None] * ways
    curvature[:, j, k] = curvature[:, k, j] = up[:, j] + up[:, k] - both
    return (up - down)[:, None] / (2 * WIDE_NUDGE), curvature / WIDE_NUDGE**2


def distinct(modes: list[Mode]) -> list[Mode]:
    """Each peak once, the highest first. If no climber reached one, the highest climber."""
    ranked = sorted(modes, key=lambda mode: -mode.height)
    peaks: list[Mode] = []
    for mode in ranked:
        if mode.converged and all(peak.distance(mode.position) > SAME_PEAK for peak in peaks):
            peaks.append(mode)
    return [_first_to_reach(peak, modes) for peak in peaks] or ranked[:1]


def _first_to_reach(peak: Mode, modes: list[Mode]) -> Mode:
    """It stands for the peak. Which climber ends highest varies from one computer to another."""
    level = (mode for mode in modes if mode.converged and mode.height > peak.height - ROUNDING)
    return next(mode for mode in level if mode is peak or peak.distance(mode.position) < NEAR)
