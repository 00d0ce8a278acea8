"""Finding the peaks of a log density, and their widths."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from bayeslab.arrays import Array
from bayeslab.inference.log_posterior import JointPrior, LogPosterior
from bayeslab.priors import LogNormal, Normal


@dataclass(frozen=True, eq=False)
class Mode:
    """A peak. Near it the density is roughly that of `position + frame @ standard normal`."""

    position: Array
    frame: Array
    height: float
    converged: bool

    @property
    def log_mass(self) -> float:
        return self.height + np.linalg.slogdet(self.frame)[1]


def climb(
    target: LogPosterior, position: Array, tolerance: float = 1e-4, ceiling: float = np.inf
) -> Mode:
    """Newton's method, until the next step would be under `tolerance` standard deviations.

    The Hessian comes from differences of the gradient, taken in the last step's frame, where
    every direction has about the same width. It gives up if the last coordinate passes `ceiling`.
    """
    frame, height = target.rough_frame(position), target(position[None])[0]
    nudges = 1e-4 * np.eye(target.size + 1, target.size, -1)  # the first row stays put
    length = np.inf
    for _ in range(200):
        if length < 1 and not target.prior:  # the last Hessian may serve for the last step
            step = target.gradient(position[None])[0] @ frame
            if step @ step / length < 1e-7:
                return Mode(position + frame @ step, frame, height, True)
        gradients = target.gradient(position + nudges @ frame.T) @ frame
        hessian = (gradients[0] - gradients[1:]) / 1e-4
        if not np.isfinite(hessian).all() or position[-1] > ceiling:
            break
        curvature, axes = np.linalg.eigh((hessian + hessian.T) / 2)
        curvature = np.maximum(np.abs(curvature), 1e-4)  # so that every step goes uphill
        whiten = axes / np.sqrt(curvature) @ axes.T
        frame, step = frame @ whiten, whiten @ gradients[0]
        length = float(np.linalg.norm(step))
        if length < tolerance and curvature.min() > 1e-4:
            return Mode(position + frame @ step, frame, height, True)
        step /= np.abs(frame[target.logged] @ step).max(initial=1)  # a leap could pass over a peak
        for shrink in 0.5 ** np.arange(50):
            trial = position + shrink * frame @ step
            trial_height = target(trial[None])[0]
            # So near the top, a gain is smaller than the rounding error of the height.
            if trial_height > height or (length < 0.01 and trial_height > height - 0.01):
                position, height = trial, trial_height
                break
        else:
            break
    return Mode(position, frame, height, False)


def find_modes(target: LogPosterior) -> list[Mode]:
    """The peaks of a posterior that hold any real share of it, largest first.

    A second peak appears where prior and data disagree: one near each. So the search starts from
    the data, and again from every prior that the first peak is far from.
    """
    likelihood, prior = target.likelihood, target.prior
    assert prior is not None
    if likelihood.family.free_dispersion and len(likelihood.y) < target.size:
        return [_saturated(target, prior)]
    start = likelihood.with_rough_extra(likelihood.least_squares)
    modes = [climb(target, target.position(start), tolerance=0.01)]
    values = prior.matrix @ target.points(modes[0].position)
    low, middle, high = prior.quantiles(0.025, 0.5, 0.975)
    far = ((values < low) | (values > high)) & np.isfinite(middle)
    moves = [] if modes[0].converged else [np.isfinite(middle)]
    if far.any() and (likelihood.family.extra or prior.heavy_tailed.size):
        moves += [far, *np.eye(target.size, dtype=bool)[far][:8]][: 1 if far.sum() == 1 else None]
    for move in moves:
        start = np.linalg.solve(prior.matrix, np.where(move, middle, values))
        if likelihood.family.free_dispersion and not move[-1]:
            start = likelihood.with_rough_extra(start[:-1])
        if not np.isfinite(target(target.position(start)[None])[0]):
            continue
        mode = climb(target, target.position(start), tolerance=0.01)
        gaps = [np.linalg.solve(m.frame, mode.position - m.position) for m in modes]
        if mode.converged and min(np.linalg.norm(gap) for gap in gaps) > 0.5:
            modes.append(mode)
    modes = sorted([m for m in modes if m.converged] or modes, key=lambda m: -m.log_mass)
    modes = sorted([*modes, *_shelves(target, prior, modes[0])], key=lambda m: -m.log_mass)
    return [mode for mode in modes if mode is modes[0] or mode.log_mass > modes[0].log_mass - 12]


def _saturated(target: LogPosterior, prior: JointPrior) -> Mode:
    """With no rows to spare, the peak is a needle at a perfect fit, far from all the mass.

    The data then say little of the extra parameter, so it is held at its prior's median.
    """
    median = float(np.clip(prior.quantiles(0.5)[0, -1], 1e-100, 1e100))
    return _held(target, prior, np.append(target.likelihood.least_squares, median), -1, 1.0)


def _shelves(target: LogPosterior, prior: JointPrior, peak: Mode) -> Iterator[Mode]:
    """Where the likelihood levels off, a wide prior can hold much of the mass, with no peak."""
    likelihood, values = target.likelihood, prior.matrix @ target.points(peak.position)
    if not (shelves := likelihood.family.shelves(target.size)):
        return
    floor = likelihood(target.points(peak.position)[None])[0] - 30
    for j, probes in product(shelves, prior.quantiles(0.25, 0.01, 0.75, 0.99).reshape(2, 2, -1)):
        for far in probes[:, j].clip(1e-100 if prior.positive[j] else None, 1e100):
            gap = abs(np.log(far / values[j]) if prior.positive[j] else far - values[j])
            point = np.linalg.solve(
                prior.matrix, np.where(np.arange(target.size) == j, far, values)
            )
            if likelihood.family.free_dispersion:
                point = likelihood.with_rough_extra(point[:-1])
            apart = gap > 8 * np.linalg.norm(target.to_prior[j] @ peak.frame)
            if apart and likelihood(point[None])[0] > floor:
                shelf = _held(target, prior, point, j, gap / 1.5)
                if shelf.log_mass > peak.log_mass - 8:
                    yield shelf
                    break


def _held(target: LogPosterior, prior: JointPrior, point: Array, j: int, width: float) -> Mode:
    """The peak with the j-th prior's quantity held where it is, then widened to `width`."""
    value, priors = prior.matrix[j] @ point, list(prior.priors)
    kind, centre = (LogNormal, np.log(value)) if prior.positive[j] else (Normal, value)
    priors[j] = kind(centre, width / 100)
    held = LogPosterior(target.likelihood, JointPrior(priors, prior.matrix))
    mode = climb(held, target.position(point), tolerance=0.01)
    along = target.to_prior[j] @ mode.frame
    frame = mode.frame + 99 * np.outer(mode.frame @ along, along) / (along @ along)
    return Mode(mode.position, frame, target(mode.position[None])[0], mode.converged)
