"""Whether a number is a statistic of some data, and how easily that could be luck."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayeslab.reading.columns import TOP_ROWS

# How often a number that is just data...
AT_THE_MEAN = 0.04  # is the mean or the SD, as a design's centre or a standardised value may be
AT_A_RANK = 0.3  # is the least, the greatest or the median
COMMON = 0.05  # a value that a column holds this often, as a rating does, shows nothing

RANKS: dict[str, Callable] = {
    "least": np.min,
    "greatest": np.max,
    "count": len,
    "median": np.median,
}
DECIMALS = 10.0 ** -np.arange(10)


class Match(NamedTuple):
    statistics: set[str]  # those that the number equals, if any
    luck: float = 1.0


def last_digit(x: np.ndarray | float) -> np.ndarray:
    """The place value of a number's last digit: 0.01 for 3.25, and 1 for 300."""
    scaled = np.divide.outer(x, DECIMALS)
    is_whole = np.abs(scaled - np.round(scaled)) <= 1e-14 * np.abs(scaled)
    is_whole[..., -1] = True
    return DECIMALS[is_whole.argmax(axis=-1)]


def agree(
    exact: np.ndarray | float, shown: np.ndarray | float, digit: np.ndarray | float
) -> np.ndarray:
    """Whether `shown` is `exact`, rounded to that digit."""
    return np.abs(exact - shown) <= 0.5001 * digit + 1e-12 * np.abs(shown)


def match(value: float, data: np.ndarray, with_ranks: bool) -> Match:
    """The statistics of the data that round to the value, and how often a datum would do so.

    >>> match(6.6, np.array([3.1, 3.5]), with_ranks=False).statistics
    {'sum'}
    """
    if not np.isfinite(total := data.sum()):
        data = data[np.isfinite(data)]
        total = data.sum()
    if not len(data) or np.isinf(value):
        return Match(set())
    n, near = len(data), data[-TOP_ROWS:]
    deviations = data - total / n
    variance = deviations @ deviations / max(n - 1, 1)
    statistics = {"mean": total / n, "variance": variance, "sd": math.sqrt(variance)}
    statistics |= {"se": math.sqrt(variance / n), "sd by n": math.sqrt(variance * (n - 1) / n)}
    if with_ranks:
        statistics |= {name: rank(data) for name, rank in RANKS.items()}

    digit = float(last_digit(value))
    found = {name for name, exact in statistics.items() if agree(exact, value, digit)}
    if not (found or agree(total, value, digit)):
        return Match(found)
    data_digit = float(last_digit(near).min())
    finest = min(digit, data_digit)
    # 7 is no sum of 3.1 and 3.5, but 704 may be one of 301.1 and 402.5.
    if agree(total, value, digit if abs(value) > 100 * digit else finest):
        found.add("sum")
    if not found or near.min() == near.max() == data.min() == data.max():
        return Match(found, AT_A_RANK if found and value != data[0] else 1.0)

    step = finest * math.gcd(*map(round, np.append(near, value) / finest))  # 10, for 20 and 50
    spread = max(statistics["sd"], step)
    repeats = (np.count_nonzero(data == value) - 1) / n
    peak = max(step, digit) / (math.pi * spread)
    is_moment = bool(found - set(RANKS))
    is_beyond = "sum" in found and not data.min() <= value <= data.max()
    if is_beyond or (is_moment and digit < data_digit):  # no row of data has such a value
        z = (value - statistics["mean"]) / spread
        return Match(found, peak / (1 + z**2))  # Cauchy's density, to allow for outliers
    if max(peak, repeats) > COMMON:
        return Match(found)
    return Match(found, AT_THE_MEAN if is_moment else AT_A_RANK)


def closing_rows(columns: list[np.ndarray], with_means: bool) -> np.ndarray:
    """The rows in which at least half the numbers are the sum, or the mean, of all those above."""
    fitting, others = np.zeros((2, len(columns[0])))
    for x in columns:
        is_there, digits = ~np.isnan(x), last_digit(x)
        sums = np.nancumsum(x) - x
        means = sums / (np.cumsum(is_there) - 1)
        fits = agree(sums, x, digits) | (with_means & agree(means, x, digits))
        fitting += fits & is_there
        others += ~fits & is_there
    return 1 + np.flatnonzero(((fitting > 0) & (fitting >= others))[1:])
