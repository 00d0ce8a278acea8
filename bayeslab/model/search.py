"""Finding all the peaks of a posterior or a likelihood, since a sampler can miss one unawares."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.special import chdtri

from bayeslab.arrays import Array
from bayeslab.distributions.families.base import Peaks
from bayeslab.distributions.unbounded import Normal
from bayeslab.inference import tempering
from bayeslab.inference.modes import Mode, climb, distinct
from bayeslab.model.exponential_curves import Curves
from bayeslab.model.log_posterior import LOG_RANGE, LogPosterior
from bayeslab.model.regression import Regression
from bayeslab.randomness import generator

ROUGHLY = 0.05  # standard deviations: near enough to a peak for a sampler to start from
# A prior has no say in the posterior's shape if the posterior is this much narrower: even a
# Student-t then bends the log density upward by under 2% of what the data bend it down.
NO_SAY = 0.3
FAR_OUT = (0.025, 0.975)  # the quantiles of a prior beyond which it and the data disagree
WORK = 100_000  # starts × parameters × rows that a search can afford
FEWEST_STARTS, MOST_STARTS = 8, 32
SAMPLED_ROWS = 300  # for a first, cheap search: the scout's
ROWS_FOR_EACH = 15  # parameter, with which a likelihood is near to its final shape
FEW_PEAKS = 3  # of those that the scout finds, are climbed again with all the rows
MANY_DIMENSIONS = 60  # where climbs are dear, and only the priors' own peak is tried as well
NEGLIGIBLE = 12  # a peak's log mass so far below the largest's
PROBES = ((0.25, 0.01), (0.75, 0.99))  # quantiles of a prior at which a plateau is looked for
PLATEAU_DEPTH = 30  # how far below the peak's a plateau's log-likelihood can matter
APART = 8  # standard deviations from the peak, for a probe to be off its slopes
SDS_TO_PLATEAU = 1.5  # a plateau is given a width that puts the peak so many sds away
NEGLIGIBLE_PLATEAU = 8  # its log mass so far below the peak's
ROOMY = 4  # dimensions; in fewer, a wide proposal lands on any ridge often enough
ALONG_A_RIDGE = (3, 6, 11, 20)  # sds from the peak
ON_A_RIDGE = 0.7  # sds: the last step of a climb is this short, and is still taken
LONG_TAIL = 0.7  # the log density has fallen by under this share of a normal curve's fall
NEGLIGIBLE_RIDGE = 9  # its log mass so far below the peak's
WALKERS = 400  # set loose from all over the prior, to check that no peak was missed
FEW_DIMENSIONS = 10  # in more, so few walkers would find nothing
FEW_ROWS = 300  # with more, peaks are near to normal curves
UNLIKELY = 1e-3  # a walker so far out from every peak is a stray
STRAY_SHARE = 0.04  # and so many strays show that something has been missed
PIN = 100  # how much narrower a prior is made, to hold its subject still


def posterior_modes(target: LogPosterior) -> list[Mode]:
    """The peaks that hold any real share of a posterior, the largest first."""
    assert target.prior is not None
    likelihood, start = target.likelihood, target.likelihood.rough_point()
    if likelihood.fits_exactly and likelihood.observed.count < target.size:
        return [_without_spare_rows(target, start)]
    modes = climb(target, target.positions(start[None]), ROUGHLY)
    if _may_have_more_peaks(target, modes[0]):
        scout = _with_fewer_rows(target, target.points(modes[0].position))
        starts = np.vstack([modes[0].position, _dispersed_starts(scout, modes[0])])
        starts = np.vstack([_promising(starts, scout, target)[1:], best_curves(target)])
        modes = distinct(modes + (climb(target, starts, ROUGHLY) if len(starts) else []))
    modes = _by_mass(modes)
    if _needs_walkers(target, modes):
        modes = _by_mass(_checked_by_walkers(target, modes))
    modes = _by_mass([*modes, *_plateaus(target, modes[0])])
    least = modes[0].log_mass - NEGLIGIBLE
    return modes[:1] + [mode for mode in modes[1:] if mode.log_mass > least]


def likelihood_starts(target: LogPosterior) -> Array:
    """Positions from which climbs will find the highest peak of a likelihood."""
    likelihood = target.likelihood
    rough = likelihood.rough_point()
    if likelihood.peaks is not Peaks.MANY:
        return target.positions(rough[None])
    scout = _with_fewer_rows(target, rough)
    scattered = scout.likelihood.scattered_points(generator(0, "starts"), _number_of_starts(scout))
    return _promising(target.positions(np.vstack([rough, scattered])), scout, target)


def best_curves(target: LogPosterior) -> Array:
    """If y is normal around exp(η), the positions of its best few fits by least squares."""
    whole = target.likelihood
    if not isinstance(whole, Regression) or whole.family.curve_weights(whole.observed) is None:
        return np.empty((0, target.size))
    rough = whole.rough_point()
    scout = _with_fewer_rows(target, rough).likelihood
    assert isinstance(scout, Regression)
    count = FEW_PEAKS if target.size > MANY_DIMENSIONS else FEWEST_STARTS
    scattered = scout.scattered_coefficients(generator(0, "curves"), count)
    curves = Curves(scout)
    beta = curves.best(curves.starts(np.vstack([rough[: whole.X.shape[1]], scattered])))
    if scout is not whole:
        beta = Curves(whole).best(beta)
    return target.positions(whole.with_coefficients(beta))


def has_say(target: LogPosterior, mode: Mode) -> Array:
    """Which priors are not much wider than the posterior."""
    widths = np.linalg.norm(target.subject_slopes(mode.position) @ mode.root, axis=1)
    return widths > NO_SAY * target.prior_widths()


def _may_have_more_peaks(target: LogPosterior, mode: Mode) -> bool:
    prior, peaks = target.prior, target.likelihood.peaks
    assert prior is not None
    if peaks is Peaks.MANY or not mode.converged:
        return True
    if peaks is Peaks.CONCAVE:  # a sum of concave functions has one peak
        concave = np.array([each.log_concave for each in prior.priors])
        return bool((has_say(target, mode) & ~concave).any())
    subjects = prior.subjects(target.points(mode.position))
    low, high = prior.quantiles(*FAR_OUT)
    return bool((has_say(target, mode) | (subjects < low) | (subjects > high)).any())


def _with_fewer_rows(target: LogPosterior, point: Array) -> LogPosterior:
    """Of many rows, a sample shows where the peaks are. Those that fit worst are all kept."""
    likelihood, size = target.likelihood, max(SAMPLED_ROWS, ROWS_FOR_EACH * target.size)
    if len(likelihood) < 2 * size:
        return target
    worst_first = np.argsort(likelihood.pointwise(point[None])[0], kind="stable")
    worst, others = np.split(worst_first, [size // 10])
    stride = len(others) // size
    rows = np.append(worst, others[stride // 2 :: stride])
    fewer = likelihood[rows]
    stands_for = np.where(np.arange(len(rows)) < len(worst), 1, stride)
    observed = replace(fewer.observed, frequency=fewer.observed.frequency * stands_for)
    return LogPosterior(replace(fewer, observed=observed), target.prior)


def _promising(starts: Array, scout: LogPosterior, target: LogPosterior) -> Array:
    """The first start, and then the best few places other than its peak that the scout reaches."""
    if scout is target:
        return starts
    first, *others = climb(scout, starts, ROUGHLY)
    places = np.array([first.position, *(mode.position for mode in distinct(others))])
    places = places[np.argsort(-target(places))]
    return np.vstack([starts[:1], places[first.distance(places) > 1][:FEW_PEAKS]])


def _needs_walkers(target: LogPosterior, modes: list[Mode]) -> bool:
    """Not for a smooth likelihood with one peak and many rows, which is near to a normal curve."""
    if target.likelihood.peaks is not Peaks.MANY or target.size > FEW_DIMENSIONS:
        return False
    if target.gradient_cost > 1:  # a function of the user's own, which may have any shape
        return True
    rows = target.cost
    enough_rows = rows > FEW_ROWS or (len(modes) == 1 and rows >= ROWS_FOR_EACH * target.size)
    return not (modes[0].converged and enough_rows)


def _number_of_starts(target: LogPosterior) -> int:
    return int(np.clip(WORK / (target.size * target.cost), FEWEST_STARTS, MOST_STARTS))


def _dispersed_starts(target: LogPosterior, first: Mode) -> Array:
    """A peak is where some subjects follow their priors and the rest follow the data.

    So each start takes a random choice of subjects from the priors, and the others from a fit
    to a few rows. Some starts take one subject, or all but one, to its prior's median.
    """
    likelihood, prior, rng = target.likelihood, target.prior, generator(0, "starts")
    assert prior is not None
    count, size = _number_of_starts(target), target.size
    median = prior.quantiles(0.5)
    if size > MANY_DIMENSIONS and likelihood.peaks is not Peaks.MANY:
        return target.positions(likelihood.with_spread_refitted(prior.points(median)))
    from_data = prior.subjects(likelihood.scattered_points(rng, count))
    at_median = rng.random((count, 1)) < 0.5
    from_prior = np.where(at_median, median, prior.subjects(prior.draw(rng, count)))
    chance = np.linspace(-0.5, 1, count)[:, None]  # so the first third follow the data alone
    follows_prior = rng.random((count, size)) < chance
    mixed = np.where(follows_prior, from_prior, from_data)

    here = prior.subjects(target.points(first.position))
    strain = np.abs(target.free_subjects(here) - target.free_subjects(median[0]))
    most_strained = np.argsort(-strain / target.prior_widths())[: count // 4]
    one = np.eye(size, dtype=bool)[most_strained]  # each row marks one subject
    at_data = prior.subjects(likelihood.rough_point())
    singly = [np.where(one, median, here), np.where(one, at_data, median), median]

    points = prior.points(np.vstack([mixed, *singly]))
    refitted = [likelihood.with_spread_refitted(some) for some in (points[1::2], points[count::2])]
    return target.positions(np.vstack([points[::2], *refitted]))


def _checked_by_walkers(target: LogPosterior, modes: list[Mode]) -> list[Mode]:
    """Add wherever walkers from all over the prior end up, if the peaks do not account for it."""
    prior, rng = target.prior, generator(0, "walkers")
    assert prior is not None
    peaks = [mode for mode in modes if mode.converged]
    starts = target.positions(prior.draw(rng, WALKERS))
    walkers = tempering.settle(target, target.log_prior, starts, rng)
    if walkers is None:
        return modes

    def strays() -> Array:
        reach = np.sqrt(chdtri(target.size, UNLIKELY))
        far = np.ones(WALKERS, dtype=bool)
        for peak in peaks:
            far &= peak.distance(walkers) > reach
        return walkers[far]

    if len(lost := strays()) > STRAY_SHARE * WALKERS:
        some = lost[:: max(len(lost) // FEWEST_STARTS, 1)]
        peaks = [m for m in distinct(peaks + climb(target, some, ROUGHLY)) if m.converged]
    if len(lost := strays()) <= STRAY_SHARE * WALKERS:
        return peaks
    known = np.logaddexp.reduce([mode.log_mass for mode in peaks]) if peaks else 0.0
    odds = len(lost) / max(WALKERS - len(lost), 1)
    # If most are strays, the peaks are a poor guide, as to a staircase. They are kept all the same.
    cloud = walkers if odds > 1 else lost
    return peaks + tempering.as_modes(cloud, known + np.log(odds)) or modes


def _by_mass(modes: list[Mode]) -> list[Mode]:
    return sorted(modes, key=lambda mode: -mode.log_mass)


def _without_spare_rows(target: LogPosterior, point: Array) -> Mode:
    """With no rows to spare, the peak is a needle at a perfect fit, far from all the mass.

    The data then say little of the spread, which comes last, so it is held at its prior's median.
    """
    assert target.prior is not None
    median = target.prior.quantiles(0.5)[0, -1]
    point = np.append(point[:-1], np.clip(median, np.exp(-LOG_RANGE), np.exp(LOG_RANGE)))
    return _held(target, point, target.size - 1, width=1.0)


def _plateaus(target: LogPosterior, peak: Mode) -> Iterator[Mode]:
    """Where the likelihood levels off, a wide prior can hold much of the mass, with no peak."""
    likelihood, prior = target.likelihood, target.prior
    assert prior is not None
    if not likelihood.plateaus:
        return
    top = target.points(peak.position)
    here, floor = prior.subjects(top), likelihood(top[None])[0] - PLATEAU_DEPTH
    widths = np.linalg.norm(target.subject_slopes(peak.position) @ peak.root, axis=1)
    sides = [prior.quantiles(*levels) for levels in PROBES]
    for j, probes in product(likelihood.plateaus, sides):
        far = np.where(np.arange(target.size) == j, probes, here)
        if prior.priors[j].positive:
            far[:, j] = far[:, j].clip(np.exp(-LOG_RANGE), np.exp(LOG_RANGE))
        gaps = np.abs(target.free_subjects(far) - target.free_subjects(here))[:, j]
        if not (apart := gaps > APART * widths[j]).any():
            continue
        points = likelihood.with_spread_refitted(prior.points(far[apart]))
        for point, gap, height in zip(points, gaps[apart], likelihood(points), strict=True):
            if height > floor:
                plateau = _held(target, point, j, width=gap / SDS_TO_PLATEAU)
                if plateau.log_mass > peak.log_mass - NEGLIGIBLE_PLATEAU:
                    yield plateau
                    break


def along_ridges(target: LogPosterior, modes: list[Mode]) -> Iterator[Mode]:
    """Where a subject has a long, thin tail that curves away from the peak, places along it.

    Pilot runs would seldom land there. The subject is held further and further out, and the
    others follow it.
    """
    peak = next((mode for mode in modes if mode.converged), None)  # and not a cloud of walkers
    if not (peak and ROOMY <= target.size <= FEW_DIMENSIONS):
        return
    for j, side in product(range(target.size), (-1, 1)):
        row, last, gone = target.subject_slopes(peak.position)[j], peak, 0
        sd = np.linalg.norm(row @ peak.root)
        for sds in ALONG_A_RIDGE:
            along, gap = row @ last.root, (sds - gone) * sd
            start = last.position + side * gap * last.root @ along / (along @ along)
            last, gone = _held(target, target.points(start), j, gap / 2, ON_A_RIDGE), sds
            if not last.log_mass > peak.log_mass - NEGLIGIBLE_RIDGE:
                break
            if peak.height - last.height < LONG_TAIL * sds**2 / 2:
                yield replace(last, converged=False)


def _held(
    target: LogPosterior, point: Array, j: int, width: float, tolerance: float = ROUGHLY
) -> Mode:
    """The peak with the j-th subject held where it is, then widened to `width` in that subject."""
    prior, start = target.prior, target.positions(point[None])
    assert prior is not None
    pinned = _Pinned(target, start[0], j, width / PIN)
    (mode,) = climb(pinned, start, tolerance)
    along = pinned.row @ mode.root
    root = mode.root + (PIN - 1) * np.outer(mode.root @ along, along) / (along @ along)
    return Mode(mode.position, root, target(mode.position[None])[0], mode.converged)


class _Pinned:
    """A target times a narrow normal curve in one subject."""

    def __init__(self, target: LogPosterior, position: Array, j: int, width: float) -> None:
        self.target, self.row = target, target.subject_slopes(position)[j]
        self.size, self.cost, self.logarithmic = target.size, target.cost, target.logarithmic
        self.gradient_cost = target.gradient_cost
        self.pin, self.rough_root = Normal(self.row @ position, width), target.rough_root

    def __call__(self, positions: Array) -> Array:
        return self.target(positions) + self.pin.log_density(positions @ self.row)

    def gradient(self, positions: Array) -> Array:
        pull = np.outer(self.pin.score(positions @ self.row), self.row)
        return self.target.gradient(positions) + pull
