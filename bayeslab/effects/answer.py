"""A table of estimates with their intervals, which says in words what was asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.display import Card, number
from bayeslab.effects.predictions import bounded_wald, tails
from bayeslab.shortcuts.arithmetic import quantiles
from bayeslab.specification.fitted import Estimated, Fitted

MOST_ROWS = 60  # that a display lists
CHANCES = ("P(> 0)", "P(> 1)")  # the columns that are shares of the draws
PLACES = 3  # of a probability: draws cannot tell more
ROUNDING = 1e-12
SMALLEST_P = 1e-4  # that a display spells out


@dataclass(frozen=True)
class Words:
    title: str = ""
    lines: Sequence[str] = ()
    notes: Sequence[str] = ()


class Answer(pd.DataFrame):
    """A DataFrame with `words` for its display and, from a posterior, `draws`.

    Anything worked out from it is a plain DataFrame, as the words might no longer be true.

    >>> import bayeslab as bl
    >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
    >>> model.sample(seed=1).effect("f").draws.shape
    (4000, 1)
    """

    _metadata = ["words", "source", "_draws", "_decimals"]  # noqa: RUF012
    words = Words()
    source: Array | None = None  # the point of the fit or posterior that gave it
    _draws: Array | None = None
    _decimals: Any = None  # as given to `round`

    @property
    def draws(self) -> pd.DataFrame:
        """A row for each draw, and a column for each row of the answer."""
        if self._draws is None:
            raise AttributeError("A fit has no draws. Ask model.sample() the same question.")
        return pd.DataFrame(self._draws, columns=self.index, copy=True)

    def saying(self, words: Words, source: Array | None, draws: Array | None) -> "Answer":
        self.words, self.source, self._draws = words, source, draws
        return self

    def round(self, decimals: Any = 0, *args: Any, **kwargs: Any) -> "Answer":
        """Rounded, and shown so, with the same words. A probability is not shown as 0 or 1."""
        rounded = Answer(super().round(decimals, *args, **kwargs))
        rounded._decimals = decimals
        return rounded.saying(self.words, self.source, self._draws)

    def cells(self) -> pd.DataFrame:
        """The numbers as they are shown."""
        shown, by_column = {}, isinstance(self._decimals, dict | pd.Series)
        for name, column in self.items():
            places = self._decimals.get(name) if by_column else self._decimals
            if name in CHANCES:
                shown[name] = column.apply(
                    chance, places=PLACES if places is None else min(places, PLACES)
                )
            elif places is None or column.dtype.kind != "f":
                shown[name] = column.map(number)
            else:
                shown[name] = column.map(f"{{:z,.{max(places, 0)}f}}".format)
        return pd.DataFrame(shown, self.index)

    def __repr__(self) -> str:
        table = self.cells().to_string(max_rows=MOST_ROWS)
        return "\n".join([self.words.title, *self.words.lines, table, *self.words.notes])

    def _repr_html_(self) -> str:
        head, foot = Card(self.words.title, self.words.lines), Card("", notes=self.words.notes)
        table = self.cells().to_html(max_rows=MOST_ROWS, border=0)
        table = table.replace("<table", '<table style="margin:.4em 0"', 1)
        return f'<div class="tex2jax_ignore mathjax_ignore">{head.html()}{table}{foot.html()}</div>'


def chance(p: float, places: int = PLACES) -> str:
    """A share of the draws, which never claims certainty.

    >>> chance(1.0), chance(0.25)
    ('>0.999', '0.250')
    """
    if places < 1:
        return f"{p:.0f}"
    least = 10.0**-places
    sign = ">" if p > 1 - least + ROUNDING else "<" if p < least - ROUNDING else ""
    return f"{sign}{np.clip(p, least, 1 - least):.{places}f}"


def p_value(p: float) -> str:
    """As it is shown: blank where there is none.

    >>> p_value(0.03), p_value(1e-9), p_value(np.nan)
    ('0.0300', '<0.0001', '')
    """
    if np.isnan(p):
        return ""
    return f"{p:.4f}" if p >= SMALLEST_P else f"<{SMALLEST_P:.4f}"


def from_draws(draws: Array, level: float) -> dict[str, Array]:
    lower, upper = quantiles(draws, tails(level)).T
    with np.errstate(all="ignore"):  # wide priors can overflow
        return {"mean": draws.mean(axis=0), "lower": lower, "upper": upper}


@np.errstate(all="ignore")
def by_delta_method(
    fit: Estimated, quantities: Callable[[Array], Array], level: float, low: Any, high: Any
) -> dict[str, Array]:
    """The interval is made on a scale without bounds, so that it stays within them."""
    mean, root = fit.estimate.delta_method(quantities)
    se, df = np.linalg.norm(root, axis=1), fit.estimate.degrees_of_freedom(root)
    lower, upper = bounded_wald(mean, se, df, tails(level), low, high).T
    return {"mean": mean, "lower": lower, "upper": upper, "se": se}


def interval_in_words(fitted: Fitted, level: float) -> str:
    share = f"{100 * level:g}%"
    if isinstance(fitted, Estimated):
        return f"Maximum-likelihood estimate, with a {share} confidence interval."
    if fitted.is_prior:
        return f"From the priors alone, before any data, with a central {share} interval."
    return f"Posterior mean, with a central {share} credible interval."
