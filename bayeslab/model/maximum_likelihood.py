"""Maximum likelihood, by the same Newton's method that starts the samplers."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.families import FAMILIES
from bayeslab.distributions.families.base import Errors, Peaks
from bayeslab.inference.modes import ROUNDING, Mode, climb, distinct
from bayeslab.model import search
from bayeslab.model.estimate import Estimate, NoMaximum, PearsonEstimate
from bayeslab.model.least_squares import r_of_qr
from bayeslab.model.log_posterior import LogPosterior
from bayeslab.model.regression import Regression
from bayeslab.model.runaway import refuse_empty_category, refuse_runaway

BETTER = 1e-6  # a gain in log-likelihood that is more than rounding error
UNEXPLAINED = 0.25  # of Σy²; a curve that follows one arm of a U leaves about half
A_SPIKE_FITS_BETTER = (
    "This is the best curve that the data can pin down. A spike, which meets a few responses and "
    "is all but zero elsewhere, has a smaller deviance: check the largest responses for slips, or "
    "try family='gamma'."
)


@np.errstate(all="ignore")
def solve(likelihood: Regression) -> Estimate:
    """The estimate, with its covariance as R gives it, or NoMaximum. Columns are independent."""
    if likelihood.fits_exactly:
        raise NoMaximum(
            f"The model fits every row exactly, so the {likelihood.family.spread} cannot be "
            "estimated. Use more rows or fewer terms, and check that no predictor is a copy of "
            "the response."
        )
    if likelihood.is_normal_linear:
        return _least_squares(likelihood)
    refuse_empty_category(likelihood)
    estimate = _highest(likelihood, thorough=True)
    return replace(estimate, notes=estimate.notes + notes_on_limits(likelihood, estimate.point))


def notes_on_limits(likelihood: Regression, point: Array) -> tuple[str, ...]:
    """For the parameters that lie at a limit, and the simpler family that this amounts to."""
    notes, family = [], likelihood.family
    for parameter in likelihood.parameters:
        place = likelihood.parameters.places[parameter.name]
        if parameter.limit and point[place] == parameter.limit.value:
            notes.append(parameter.limit.note)
            limit = next(each.limit for each in family.parameters if each.name == parameter.name)
            family = FAMILIES[limit.family] if limit else family
    if not notes:
        return ()
    return (" ".join([*notes, f"The simpler family={family.name!r} fits as well."]),)


def _highest(likelihood: Regression, thorough: bool) -> Estimate:
    """The best of the peaks and the limits. If not `thorough`, one start will do."""
    target, points = LogPosterior(likelihood), likelihood.rough_point()[None]

    # The best estimate may lie at a limit, such as θ = ∞, which no climb can reach.
    limit = _best_limit(likelihood, thorough=False)
    to_beat = limit.log_likelihood + BETTER if limit else -np.inf
    if limit:
        near_limit = likelihood.with_coefficients(limit.point[None, : likelihood.X.shape[1]])
        points = np.vstack([points, near_limit])

    starts = target.positions(points)
    if thorough and likelihood.peaks is Peaks.MANY:
        curves = search.best_curves(target)
        if len(curves) and likelihood.is_plain:
            return _best_curve(likelihood, target, starts, curves)
        hasty = likelihood.is_plain and not likelihood.family.has_plateau
        modes = _all_peaks(target, np.vstack([starts, curves]), to_beat, hasty)
    else:
        modes = climb(target, starts, to_beat=to_beat)

    spikes = likelihood.family.spikes
    if spikes and spikes.parameter in likelihood.parameters and _up_a_spike(modes, to_beat):
        # Only true peaks count. Look for one from the best fit at which no spike can form.
        safe = _holding(likelihood, spikes.parameter, spikes.safe, thorough)
        modes += climb(target, target.positions(safe.point[None]))
        modes = [mode for mode in modes if mode.converged]
        if safe.log_likelihood > max([to_beat, *(mode.height for mode in modes)]):
            return replace(safe, notes=(spikes.note,))
        if limit and not modes:
            return limit

    best = max(modes, key=_merit)
    if limit and best.height <= to_beat:
        again = thorough and likelihood.peaks is Peaks.MANY  # a limit may have several too
        return (_best_limit(likelihood, thorough=True) if again else None) or limit
    return _accepted(likelihood, target, best)


def _merit(mode: Mode) -> float:
    return mode.height + BETTER * mode.converged


def _accepted(likelihood: Regression, target: LogPosterior, mode: Mode) -> Estimate:
    """The estimate where a climb has ended, or NoMaximum if that is no true peak."""
    estimate = _at_peak(likelihood, target.points(mode.position), mode)
    refuse_runaway(likelihood, estimate, mode.converged)
    return estimate


def _best_curve(
    likelihood: Regression, target: LogPosterior, starts: Array, curves: Array
) -> Estimate:
    """The highest true peak, where y is normal around exp(η). `curves` are near the best ones."""
    modes = climb(target, curves)
    if len(curves) == 1 and _is_close(likelihood, target.points(modes[0].position)):
        with suppress(NoMaximum):
            return _accepted(likelihood, target, modes[0])
    modes += _all_peaks(target, starts, -np.inf, hasty=False)
    highest = max(modes, key=_merit)
    for peak in distinct(modes):
        with suppress(NoMaximum):
            notes = (A_SPIKE_FITS_BETTER,) if highest.height > peak.height + ROUNDING else ()
            return replace(_accepted(likelihood, target, peak), notes=notes)
    return _accepted(likelihood, target, highest)


def _is_close(likelihood: Regression, point: Array) -> bool:
    """Whether so little is left unexplained that no other pattern is likely to lie in the data."""
    observed, residuals = likelihood.observed, likelihood.residuals(point, "response")
    return bool(observed.average(residuals**2) < UNEXPLAINED * observed.average(observed.y**2))


def _up_a_spike(modes: list[Mode], to_beat: float) -> bool:
    """Whether a climber has passed every true peak, and was still rising when it stopped."""
    highest_peak = max([to_beat, *(mode.height for mode in modes if mode.converged)])
    return any(mode.height > highest_peak + BETTER for mode in modes)


def _all_peaks(target: LogPosterior, starts: Array, to_beat: float, hasty: bool) -> list[Mode]:
    """Climb from many starts. If `hasty`, stop when the most promising all end at one peak."""
    scattered = search.likelihood_starts(target)[1:]
    if not hasty or len(scattered) < 2:
        return climb(target, np.vstack([starts, scattered]), to_beat=to_beat)
    first, others = scattered[0], scattered[1:]  # the first may follow the majority of the rows
    ranked = others[np.argsort(-target(others))]
    modes = climb(target, np.vstack([starts, first, ranked[0]]), to_beat=to_beat)
    if len(ranked) == 1 or (all(mode.converged for mode in modes) and len(distinct(modes)) == 1):
        return modes
    return modes + climb(target, ranked[1:], to_beat=to_beat)


def _least_squares(likelihood: Regression) -> Estimate:
    fit, n = likelihood.least_squares["eta"], likelihood.observed.count
    p = len(fit.z)
    dispersion = fit.rss / (n - p)
    root = np.diag(np.full(p + 1, (2 * (n - p)) ** -0.5))  # the last is for log σ
    root[:p, :p] = np.linalg.inv(fit.R) * np.sqrt(dispersion)
    point = np.append(fit.coefficients, np.sqrt(fit.rss / n))
    height = float(likelihood(point[None])[0])
    parameters, family = likelihood.parameters, likelihood.family
    return PearsonEstimate(
        parameters, point, root, height, n - p, family=family, dispersion=dispersion
    )


def _at_peak(likelihood: Regression, point: Array, mode: Mode) -> Estimate:
    """The covariance is the inverse of the information, of the kind that the family asks for."""
    parameters, family, height = likelihood.parameters, likelihood.family, float(mode.height)
    if likelihood.errors is Errors.OBSERVED:
        return Estimate(parameters, point, mode.root, height)
    p = likelihood.X.shape[1]
    root = np.diag(np.linalg.norm(mode.root, axis=1))
    if likelihood.errors is Errors.EXPECTED:
        root[:p, :p] = _root_of_coefficients(likelihood, point)
        return Estimate(parameters, point, root, height)
    df = likelihood.observed.count - p
    dispersion = likelihood.residuals(point, "pearson") ** 2 @ likelihood.observed.frequency / df
    values = parameters.split(point[None]) | family.at_dispersion(dispersion)
    root[:p, :p] = _root_of_coefficients(likelihood, parameters.join(values)[0])
    return PearsonEstimate(
        parameters, point, root, height, df, family=family, dispersion=dispersion
    )


def _root_of_coefficients(likelihood: Regression, point: Array) -> Array | float:
    R = r_of_qr(likelihood.X, weights=likelihood.information(point))
    return np.linalg.inv(R) if np.diag(R).all() else np.inf


def _best_limit(likelihood: Regression, thorough: bool) -> Estimate | None:
    limits = []
    for parameter in likelihood.parameters:
        try:
            if parameter.limit:
                limits.append(_holding(likelihood, parameter.name, parameter.limit.value, thorough))
        except NoMaximum as error:
            if error.direction is not None:  # separation is the fuller model's too
                raise
    return max(limits, key=lambda each: each.log_likelihood, default=None)


def _holding(likelihood: Regression, name: str, value: float, thorough: bool) -> Estimate:
    """The estimate with one parameter fixed, which is then put back in its place."""
    simpler = _highest(likelihood.holding(name, value), thorough)
    place = likelihood.parameters.places[name].start
    return replace(
        simpler,
        parameters=likelihood.parameters,
        point=np.insert(simpler.point, place, value),
        root=np.insert(simpler.root, place, 0, axis=0),
    )
