"""Do the rows vary as much as the model says? For models that leave no spread to be estimated."""

import numpy as np
from scipy.special import chdtrc, ndtr

from bayeslab.arrays import Array
from bayeslab.checks import residuals, tallies
from bayeslab.checks.finding import Finding, Findings, Lesson
from bayeslab.checks.misses import Misses
from bayeslab.distributions.categories import Ordinal

ALARM, ALARM_IF_NARROW = 0.02, 0.005  # the chance of each alarm when all is well
WIDE, NARROW = 1.1, 0.8  # a dispersion between these does no harm
STRIKING = 1.4  # a dispersion that needs a word of explanation, if it passes
SPARSE = 0.5  # a row with this variance counts half, since rare counts have wild residuals
ROWS, VALUES = 300, 40  # how many of each are summed over, for the statistic's moments
REACH_DOWN, REACH_UP, SPARE_COUNTS = 6, 9, 5  # where the values lie: sds, sds, and counts more


def check(misses: Misses) -> Findings:
    if not applies(misses) or any(term.n_levels == misses.count for term in misses.groups):
        return {}  # an effect for each row takes up any spread
    dispersion = float(misses.frequency @ misses.raw**2 / misses.hat.df)
    above, below = _chances_for_counts(misses) if misses.discrete else _chances(misses)
    if misses.groups and misses.discrete:  # shrunken effects bias both tests, in different ways
        above, below = np.maximum((above, below), _chances(misses))
    subject = "Apart from the zeros, the" if misses.has_zero_part else "The"
    found = f"{subject} variance is {dispersion:.2f} times what the model expects"
    if above < ALARM and dispersion > WIDE:
        message = f"{found}, so its intervals are too narrow. {_remedy(misses)}."
        return {"overdispersion": Finding(False, dispersion, message)}
    if below < ALARM_IF_NARROW and dispersion < NARROW:
        message = (
            f"{found}, so its intervals are too wide. Look for rows that were copied, averaged or "
            f"left out, or for a limit on the response {Lesson.CHECKING}."
        )
        if family := misses.remedy("narrow"):
            message += f" Otherwise try family={family!r}."
        return {
            "overdispersion": Finding(
                True, dispersion, "The variance is too small, not too large."
            ),
            "underdispersion": Finding(False, dispersion, message),
        }
    if misses.regression is None and not misses.discrete:
        return {}  # most such functions estimate their spread, and so could not have failed
    if not 1 / STRIKING < dispersion < STRIKING:
        found += ", which is not enough evidence against it"
    return {"overdispersion": Finding(True, dispersion, f"{found}.")}


def applies(misses: Misses) -> bool:
    if misses.hat.df < 1:
        return False
    if not misses.discrete:
        return misses.regression is None or misses.likelihood.observed.se is not None
    low, high = misses.expected.support
    # With only two possible values, a mean settles the variance. A zero part takes one more.
    has_room = np.max(high - low) > 1 + misses.has_zero_part
    return bool(has_room) and not isinstance(misses.whole, Ordinal)


def _remedy(misses: Misses) -> str:
    if misses.regression is None:
        return f"Return a wider distribution, or look for a missing column {Lesson.CHECKING}"
    if not misses.discrete:
        return f"Let the true values differ: number the rows, and add (1 | row) {Lesson.GROUPS}"
    if family := misses.remedy("wide"):
        is_share = misses.regression.family.takes_trials
        lesson = Lesson.OUTLIERS_ZEROS_AND_SPREAD if is_share else Lesson.CHECKING
        return f"Try family={family!r}, or look for a missing predictor {lesson}"
    return f"Look for a missing predictor, or for outliers {Lesson.CHECKING}"


def _chances(misses: Misses) -> tuple[float, float]:
    """Of so large a χ², and of so small a one."""
    above = float(chdtrc(misses.hat.df, misses.frequency @ misses.values**2))
    return above, 1 - above


def _chances_for_counts(misses: Misses) -> tuple[float, float]:
    """The same by Farrington's (1996) version of χ², which holds for small counts too.

    Each row adds r² − 1 − γr, where the last term takes out what r itself says about r².
    """
    variance = misses.each(misses.expected.variance)
    weight, gamma = variance / (variance + SPARSE), misses.skewness
    total = misses.frequency @ (weight * _excess(misses.raw, gamma))

    rows, stands_for = tallies.representatives(misses.centre, misses.frequency, ROWS)
    r, probability = _possible_residuals(misses, rows)
    excess, left = _excess(r, gamma[rows]), (1 - misses.hat.leverage[rows]).clip(0)
    second, third = (np.sum(probability * excess**power, axis=0) for power in (2, 3))
    fitted_away = stands_for @ (weight[rows] * (1 - left) * np.minimum(second / 2, 1))
    sd = np.sqrt(stands_for @ (left * weight[rows] ** 2 * second))
    if not sd > 0:
        return 1.0, 1.0
    z, skew = (total + fitted_away) / sd, stands_for @ (left * weight[rows] ** 3 * third) / sd**3
    # The skew comes from the upper tail, and would make the lower one look shorter than it is.
    return _upper_tail(z, skew), 1 - _upper_tail(z, skew / 2)


def _excess(r: Array, gamma: Array) -> Array:
    return r**2 - 1 - gamma * r


def _possible_residuals(misses: Misses, rows: Array) -> tuple[Array, Array]:
    """The residuals that these rows could have had, and their probabilities: (values, rows)."""
    expected = misses.part(misses.likelihood[rows].distribution(misses.point[None]))
    mean, sd, (least, most) = expected.expectation, np.sqrt(expected.variance), expected.support
    low = np.maximum(np.floor(mean - REACH_DOWN * sd), least)
    high = np.minimum(mean + REACH_UP * sd + SPARE_COUNTS, most)
    y = low + np.ceil((high - low + 1) / VALUES) * np.arange(VALUES)[:, None]
    probability = np.nan_to_num(expected.density(y))
    r = np.where(probability > residuals.RAREST, residuals.pearson(expected, y), 0)
    return r, probability / np.maximum(probability.sum(axis=0), residuals.TINY)


def _upper_tail(z: float, skew: float) -> float:
    """Of a standardised sum, from the χ² that has the same skewness."""
    if not skew > 0:
        return float(ndtr(-z))
    df = 8 / skew**2
    return float(chdtrc(df, max(df + z * np.sqrt(2 * df), 0)))
