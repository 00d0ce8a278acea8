"""Recognise rows of totals, subtotals, means and the like by their arithmetic.

A real row can equal a sum or a mean by luck. So each suspect gets a rough *chance*: how likely a
row of data is to match so well, times how likely it is to look so unlike the rows above it. A row
is left out only if that is tiny, and a doubtful one is kept and pointed out.
"""

import math
import re
from functools import lru_cache

import numpy as np

from bayeslab.messages import listing, warn
from bayeslab.reading import arithmetic, values
from bayeslab.reading.arithmetic import AT_THE_MEAN
from bayeslab.reading.columns import TOP_ROWS, Column, Table
from bayeslab.reading.spelling import Form, is_number

SURE, DOUBTFUL = 1e-3, 1e-2  # the chances below which a row is left out, and pointed out
MOST_ROWS = 8  # of summaries, one under another
GROUP_SIZES = 50, 2000  # a subtotal is looked for within the first, then within the second

# How often a row of data...
NO_NUMBER = 0.2  # lacks a number, though the rows above have one
GAP = 0.05  # lacks a label, though the rows above have one; or comes after an empty line
ODD_LABEL = 0.02  # has a label unlike the others, or a word in a column of numbers
TELLING_WORD = 5e-4  # is called Total or the like
FAMILIAR = math.inf  # never a summary: it has one of the data's own labels
MISFIT = 30  # against a summary: a column that fits no statistic, as a ratio of totals would not

TOTAL = re.compile(r"(?:grand|sub)?[ -]?totals?:?|合計", re.I)
WORDS = re.compile(r"\b(?:(?:sub)?totals?|sum|mean|average|avg)\b|計$|平均", re.I)


def leave_out(table: Table, decimal: str | None, text: bool) -> None:
    """Drop the table's summary rows, with a warning."""
    starts: dict[int, str] = {}
    with np.errstate(all="ignore"):
        for find in (Judge.subtotals, Judge.footer, Judge.total_on_top):
            if rows := find(Judge(table, decimal, text)):
                starts |= _starts(table, rows)
                table.drop(rows)
    if starts:
        warn(f"{_describe(starts)} was left out as a total, a mean or another summary, not data.")


def _starts(table: Table, rows: list[int]) -> dict[int, str]:
    return {int(table.lines[row]): table.filled(row)[0] for row in rows}


def _describe(starts: dict[int, str]) -> str:
    lines = sorted(starts)
    return f"The row on line {listing(lines)} (starting {listing(map(starts.get, lines))})"


class Judge:
    """Finds each kind of summary row. Its `_chance`s are those that a row of data looks so."""

    def __init__(self, table: Table, decimal: str | None, text: bool) -> None:
        mark = decimal or values.usual_mark(table)
        columns = [column.without_unit[0] for column in table.columns.values()]
        self.table, self.count = table, len(table.lines)
        self.numbers = [values.rough(each, mark) for each in columns if each.is_mostly_numbers()]
        self.labels = [each for each in columns if each.is_text]
        self.needs_word = text  # in a list of people, numbers are IDs, whose sums mean nothing

    def footer(self) -> list[int]:
        """The last rows, as far as they are summaries of those before."""
        end = self.count
        while True:
            start, chance = self._last_block(end)
            if chance >= SURE:
                break
            end = start
        if chance < DOUBTFUL:
            warn(
                f"{_describe(_starts(self.table, [*range(start, end)]))} was kept as data, but it "
                "could be a total or a mean of the rows above. If it is, delete it."
            )
        return [*range(end, self.count)]

    def _last_block(self, end: int) -> tuple[int, float]:
        """The start and the chance of the shortest sure block of summaries, or the likeliest."""
        chances = {end: 1.0}
        for start in range(end - 1, max(end - MOST_ROWS - 1, 0), -1):
            if self._oddness(start, slice(0, start)) == FAMILIAR:
                break
            chances[start] = self._chance_of_block(range(start, end), slice(0, start))
            if chances[start] < SURE:
                break
        return min(chances.items(), key=lambda each: each[1])

    def _chance_of_block(self, block: range, data: slice) -> float:
        labels = [*filter(None, map(self._label, block))]
        if len(set(labels)) < len(labels):  # these rows are the last of the table's groups
            return 1.0
        chance = 1.0
        for row in block:
            oddness = self._oddness(row, data)
            own = self._chance(row, data, oddness)
            if own < (1 if oddness < 1 else AT_THE_MEAN):
                chance *= own
            elif chance >= SURE or oddness == FAMILIAR:
                return 1.0
            elif oddness >= 1:  # an odd row under a sure one is some other statistic; is this?
                return DOUBTFUL / 2
        return chance

    def total_on_top(self) -> list[int]:
        rest = slice(1, self.count)
        adds_up = all(not x[0] < x[rest].max(initial=0) for x in self.numbers)
        if self.count < 4 or not adds_up:
            return []
        return [0] if self._chance(0, rest, self._oddness(0, rest)) < SURE else []

    def subtotals(self) -> list[int]:
        """Rows that each sum up the group above them, from the top of the table to its end."""
        found: list[int] = []
        start = groups = 0
        while self.numbers and (row := self._next_subtotal(start)):
            group, start = slice(start, row), row + 1
            while start < self.count and self._is_further_summary(start, group):
                start += 1
            found += range(row, start)
            groups += 1
        is_throughout = groups > 1 and self.count - start <= max(MOST_ROWS, self.count / groups)
        return found if is_throughout else []

    def _next_subtotal(self, start: int) -> int | None:
        for size in GROUP_SIZES:
            columns = [x[start : start + size] for x in self.numbers]
            for length in arithmetic.closing_rows(columns, bool(self.labels))[:20].tolist():
                row = start + length
                oddness = self._oddness(row, slice(start, row), is_subtotal=True)
                # Among many rows some match by luck, so more is asked of an ordinary-looking one.
                is_marked = oddness < 1 and row > 1
                limit = GAP if is_marked else SURE / length
                if self._chance(row, slice(start, row), oddness) < limit:
                    return row
        return None

    def _is_further_summary(self, row: int, group: slice) -> bool:
        """Whether the row is such as an SD under a mean, and not the start of the next group."""
        is_repeated = row + 1 < self.count and self._label(row) == self._label(row + 1) != ""
        oddness = self._oddness(row, group)
        return not is_repeated and oddness < 1 and self._chance(row, group, oddness) < DOUBTFUL

    def _chance(self, row: int, data: slice, oddness: float) -> float:
        """How likely a row of data is to look as much like a summary of `data` as this one does."""
        is_named = oddness <= TELLING_WORD
        if oddness == FAMILIAR or (self.needs_word and not is_named):
            return 1.0
        columns = [x for x in self.numbers if not np.isnan(x[row])]
        label, *others = self.table.filled(row)
        is_total = is_named and TOTAL.fullmatch(label) and all(map(is_number, others))
        is_largest = is_total and all(x[row] >= np.nanmax(x[data], initial=0) for x in columns)
        if is_total and (is_largest or self.needs_word):
            return 0.0  # it need not add up: rows may have been edited since

        luck = self._luck(row, data, columns, oddness)
        if luck is None:
            return DOUBTFUL / 2 if is_total else 1.0
        if luck == 1 and not is_named:
            return 0.5 if oddness < 1 else 1.0  # a summary only in the company of others
        lacks_number = any(np.isnan(x[row]) and not np.isnan(x[data]).any() for x in self.numbers)
        return luck * min(oddness, NO_NUMBER if lacks_number and luck < AT_THE_MEAN else 1)

    def _luck(
        self, row: int, data: slice, columns: list[np.ndarray], oddness: float
    ) -> float | None:
        """How likely the row's numbers are to match statistics of the data; None if too few do."""
        matches = []
        for x in columns:
            matches.append(arithmetic.match(x[row], x[data], with_ranks=oddness < 1))
            if 2 * sum(not each.statistics for each in matches) > len(columns):
                return None
        telling = [each for each in matches if each.luck < 1]
        # A rating or a count nearly always equals some statistic, so it must be the row's own.
        own = {"sum", "count"}.union(*(each.statistics for each in telling))
        misfits = sum(
            not (each.statistics & own if telling else each.statistics) for each in matches
        )
        needed = max(misfits, 1 if oddness <= TELLING_WORD else 2)
        if not matches or (misfits and len(telling) < needed):
            return None
        return math.prod(each.luck for each in telling) * MISFIT**misfits

    def _label(self, row: int) -> str:
        words = (each for each in self.labels if not each.has(Form.NUMBER | Form.NO_VALUE, row))
        return " ".join(each.cells[row] for each in words)

    def _oddness(self, row: int, data: slice, is_subtotal: bool = False) -> float:
        """How often a row of data has labels as unlike those above as this one has."""
        near = slice(max(data.start, data.stop - TOP_ROWS), data.stop)
        signs = [_oddness_of_cell(column, row, near) for column in self.labels]
        oddness = min([*signs, GAP if self.table.is_set_apart(row) else 1.0])
        # A subtotal may repeat the name of its group, and leave another label out.
        is_plainly_odd = oddness < (1 if is_subtotal else GAP)
        return FAMILIAR if FAMILIAR in signs and not is_plainly_odd else oddness


def _oddness_of_cell(column: Column, row: int, near: slice) -> float:
    cell, above = column.cells[row], column.cells[near].tolist()
    if column.has(Form.NUMBER | Form.NO_VALUE, row):
        are_labels = not column.has(Form.NUMBER | Form.NO_VALUE, near).any()
        return GAP if are_labels and column.has(Form.NO_VALUE, row) else 1.0
    if cell in above:
        return FAMILIAR
    if WORDS.search(cell) and not any(map(WORDS.search, above)):
        return TELLING_WORD
    patterns = set(map(_pattern, above))
    if _pattern(cell) in patterns:
        is_code = "0" in _pattern(cell) or len(cell) == 1
        if is_code and len(patterns) == 1:
            return FAMILIAR
        return ODD_LABEL if not is_code and 2 * len(set(above)) <= len(above) else 1.0
    is_uniform = (len(patterns) == 1 and len(above) > 2) or 2 * len(set(above)) <= len(above)
    return ODD_LABEL if is_uniform or all(map(is_number, above)) else 1.0


@lru_cache(4 * TOP_ROWS)
def _pattern(label: str) -> str:
    """What P07 and Q12 have in common, and Ann and Bartholomew."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]{2,}", "w", re.sub(r"\b[^\W\d]\b", "a", label)))
