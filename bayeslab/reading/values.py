"""Decide what each column holds: numbers, dates or text."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from bayeslab.messages import listing, warn
from bayeslab.reading import dates, spelling
from bayeslab.reading.columns import Column, Table
from bayeslab.reading.spelling import UNDER, Form

WHOLE = re.compile(r"[-+]?[0., '’]{1,24}")
LONGEST_EXACT = 15  # digits of a whole number that a float holds
CODE = re.compile("0+E0+|00+e0+")  # programs write 1e+03 or 1.0E3
NEAR_NUMBER = re.compile(r"[-<>~$€£¥ ]*\d[\d.,]*(?: ?[%$€£¥*]| [^\W\d]{1,3})?")


def convert(table: Table, decimal: str | None) -> dict[str, np.ndarray | pd.Series]:
    bare = {name: column.without_unit for name, column in table.columns.items()}
    marks = {name: _marks(column) for name, (column, _) in bare.items()}
    certain = {each for each in marks.values() if len(each) == 1}
    converted: dict[str, np.ndarray | pd.Series] = {}
    for name, (column, unit) in bare.items():
        written = table.columns.pop(name)
        if marks[name] and not _are_codes(name, column):
            mark = marks[name]
            if len(mark) > 1:
                mark = decimal or _choose_mark(name, column, certain, table.separator)
            converted[name] = _numbers(column, mark)
            if unit:
                warn(f"Column {name!r} was read as numbers, without its unit {unit!r}.")
        elif not marks[name] and dates.are_dates(written):
            days = dates.convert(name, written)
            converted[name] = _text(written) if days is None else days
        else:
            if not marks[name]:
                _warn_of_near_numbers(name, written, table.lines)
            converted[name] = _text(written)
    return converted


def usual_mark(table: Table) -> str:
    """The decimal mark that the file's numbers, or else its separator, suggest."""
    forms = Counter(form for each in table.columns.values() for form in set(each.forms.tolist()))
    lead = forms[Form.COMMA] - forms[Form.POINT]
    return "," if lead > 0 or (lead == 0 and table.separator == ";") else "."


def rough(column: Column, usual: str) -> np.ndarray:
    """The numbers of a column that may have words too, with no question asked."""
    marks = [mark for mark in ".," if UNDER[mark].value in column.forms]
    return column.numbers(marks[0] if len(marks) == 1 else usual)


def _marks(column: Column) -> str:
    """The decimal marks under which the column is numbers."""
    marks, doubtful = column.marks(), column.has(Form.DOUBTFUL)
    if len(marks) == 2 and doubtful.any():
        for mark in marks:  # no one writes 0.123 for a hundred and twenty-three
            if mark in _marks_in(column) and np.any(np.abs(column.numbers(mark)[doubtful]) < 1):
                return mark
    return marks


def _marks_in(column: Column) -> str:
    return "".join(mark for mark in ".," if mark in "".join(column.written()))


def _choose_mark(name: str, column: Column, certain: set[str], separator: str) -> str:
    """Whether 1,234 or 1.234 is about one or about a thousand, given the file's other marks."""
    doubtful, mark = column.has(Form.DOUBTFUL), _marks_in(column)
    if not doubtful.any():
        return "."
    example = column.show(int(doubtful.argmax()))
    doubt = f"In column {name!r}, {example} could have a decimal mark or a thousands mark."
    remedy = 'Say which mark this column uses for decimals: decimal="." or decimal=",".'
    if len(mark) > 1 or spelling.STORED in column.shapes:
        raise ValueError(f"{doubt} {remedy}")
    if certain == {mark}:
        return mark
    if separator == "," and certain == {"."}:
        return "."  # as Excel saves "1,234" beside 0.5

    has_whole = bool(np.any(column.has(Form.NUMBER) & ~doubtful))
    is_usual = separator + mark in (",.", ";,")
    is_likely = mark == "." and separator != ";" and not has_whole
    if certain or not (is_usual or is_likely):
        raise ValueError(f"{doubt} {remedy}")
    # A program that writes 12.500 for twelve and a half also writes 980.000.
    has_end_zeros = np.any(np.round(1000 * column.numbers(mark)[doubtful]) % 10 == 0)
    if not is_usual or (has_whole and (has_end_zeros or separator == ";")):
        warn(f"{doubt} It was read as a decimal mark. {remedy}")
    return mark


def _are_codes(name: str, column: Column) -> bool:
    """Whether the column has such cells as 1E3 and 10E2, and nothing that only a number has."""
    shapes = column.written()
    if not any(map(CODE.fullmatch, shapes)) or any(re.search("[-+.,]", each) for each in shapes):
        return False
    example = column.cells[column.where(CODE.fullmatch)][0]
    warn(
        f"Column {name!r} was kept as text, since {example} looks like a code. If it holds "
        "numbers, use pandas.to_numeric."
    )
    return True


def _numbers(column: Column, mark: str) -> np.ndarray:
    shapes = column.shapes
    is_whole = all(WHOLE.fullmatch(each) and "0" in each for each in shapes)
    if not is_whole or any(mark in each for each in shapes):
        return column.numbers(mark)
    digits = max(each.count("0") for each in shapes)
    if digits <= LONGEST_EXACT:
        return column.numbers(mark).astype(np.int64)
    exact = [int(re.sub(r"[^-\d]", "", spelling.plain(cell))) for cell in column.cells]
    return np.array(exact, dtype=np.int64 if max(map(abs, exact)) < 2**63 else float)


def _text(column: Column) -> pd.Series:
    is_missing = column.where(spelling.MISSING.__contains__)
    cells = np.where(is_missing, np.nan, column.cells) if is_missing.any() else column.cells
    return pd.Series(cells, dtype=str)


def _warn_of_near_numbers(name: str, column: Column, lines: np.ndarray) -> None:
    """As text, a column of numbers with one slip would be fitted as dozens of groups."""
    is_written = ~column.has(Form.NO_VALUE)
    is_near = column.has(Form.NUMBER) | column.where(
        lambda shape: NEAR_NUMBER.fullmatch(shape) or spelling.unit_of(shape)
    )
    if 2 * np.count_nonzero(is_near) <= np.count_nonzero(is_written):
        return
    odd = min((is_written & ~column.has(form) for form in UNDER.values()), key=np.count_nonzero)
    warn(
        f"Column {name!r} was kept as text because of {listing(column.cells[odd], most=3)} on line "
        f"{listing(lines[odd].tolist(), most=3)}. If it holds numbers, write them all alike and "
        "with no units, and leave missing ones empty."
    )
