"""Turn a column of cells into numbers, dates or text."""

import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.messages import listing, warn
from bayeslab.reading.cells import Cell

Columns = dict[str, list[Cell]]

MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "NULL"}
# These could be the names of levels, so they are missing only among numbers or dates.
NO_NUMBER = re.compile(r"|[-–—.?]+|n[./]?a\.?|nan|null|none|missing|<na>|#.+[!?]|#n/a", re.I)
NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[-+]?\d+)?|[-+]?inf",
        re.I,
    )
    for mark, other in (".,", ",.")
}
WITH_UNIT = re.compile(r"[-<>~$€£¥ ]*\d[\d.,]*(?: ?[%$€£¥*]| [^\W\d]{1,3})?")
TIME = r"(?:[ T]\d\d?:\d\d.*)?"
YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{TIME}")
YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:\d\d|\d{{4}}){TIME}")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
MONTH_NAMED = re.compile(rf"(?:\d\d?[- ]{MONTH}|{MONTH} \d\d?,?)[- ](?:\d\d|\d{{4}}){TIME}", re.I)


def _plain(cell: str) -> str:
    """Full-width digits, fixed spaces and typeset minus signs as their plain forms."""
    return cell if cell.isascii() else re.sub("[−–]", "-", unicodedata.normalize("NFKC", cell))


def is_number(cell: Cell) -> bool:
    return not isinstance(cell, str) or any(
        each.fullmatch(_plain(cell)) for each in NUMBER.values()
    )


def convert(
    columns: Columns, lines: list[int], separator: str, decimal: str | None
) -> dict[str, Any]:
    """Each column as what it holds. One that could have either decimal mark follows the others."""
    texts = {name: _texts(column) for name, column in columns.items()}
    marks = {
        name: [
            mark
            for mark in decimal or ".,"
            if all(map(NUMBER[mark].fullmatch, map(_plain, texts[name])))
        ]
        for name in columns
    }
    certain = {each[0] for each in marks.values() if len(each) == 1}
    converted = {}
    for name, column in columns.items():
        if len(marks[name]) == 2:
            marks[name] = [_choose_mark(name, texts[name], certain, separator)]
        if marks[name]:
            converted[name] = _numbers(column, texts[name], marks[name][0])
        elif (dates := _dates(name, column, texts[name])) is not None:
            converted[name] = dates
        else:
            _warn_of_near_numbers(name, column, lines, decimal)
            converted[name] = pd.Series([np.nan if c in MISSING else str(c) for c in column])
    return converted


def _texts(column: list[Cell]) -> list[str]:
    """The different texts of a column, but for those that stand for a missing value."""
    cells = (each for each in dict.fromkeys(column) if isinstance(each, str))
    return [each for each in cells if each[-1:].isdigit() or not NO_NUMBER.fullmatch(each)]


def _choose_mark(name: str, texts: list[str], certain: set[str], separator: str) -> str:
    """Whether 1,234 or 1.234 is about one or about a thousand."""
    example = min((each for each in map(_plain, texts) if "." in each or "," in each), default="")
    usual = "," if separator == ";" else "."
    if len(certain) == 1 and not (separator == "," and "." in example):
        return next(iter(certain))
    if not example or usual in example and (separator == "," or not certain):
        return usual
    raise ValueError(
        f"In column {name!r}, {example} could have a decimal mark or a thousands mark. "
        'Say which mark this file uses for decimals: decimal="." or decimal=",".'
    )


def _numbers(column: list[Cell], texts: list[str], mark: str) -> pd.Series:
    standard = str.maketrans(dict.fromkeys(".,'’ ") | {mark: "."})
    digits = _plain("\n".join(texts)).translate(standard).splitlines()  # one pass is far quicker
    numbers = {
        text: int(each) if len(each) < 19 and each.lstrip("+-").isdigit() else float(each)
        for text, each in zip(texts, digits, strict=True)
    }
    return pd.Series([numbers.get(c, np.nan) if isinstance(c, str) else c for c in column])


def _dates(name: str, column: list[Cell], texts: list[str]) -> pd.Series | None:
    """The column as dates if that is what it holds, and it is clear which part is the day."""
    day_first = False
    if not all(YEAR_FIRST.fullmatch(each) or MONTH_NAMED.fullmatch(each) for each in texts):
        parts = [found for each in texts if (found := YEAR_LAST.fullmatch(each))]
        if len(parts) < len(texts):
            return None
        day_first, month_first = (any(int(each[i]) > 12 for each in parts) for i in (1, 3))
        if day_first == month_first:
            warn(
                f"Column {name!r} was kept as text, since it is unclear whether dates such as "
                f"{min(texts)} have the day or the month first. Write them as 2024-12-31, or "
                "use pandas.to_datetime with dayfirst=True or False."
            )
            return None
    written = [None if NO_NUMBER.fullmatch(str(cell)) else str(cell) for cell in column]
    try:
        return pd.to_datetime(pd.Series(written), format="mixed", dayfirst=day_first)
    except ValueError as error:
        warn(f"Column {name!r} was kept as text, since not all of its dates are valid: {error}")
        return None


def _warn_of_near_numbers(
    name: str, column: list[Cell], lines: list[int], decimal: str | None
) -> None:
    """As text, a column of numbers with one slip would be fitted as dozens of groups."""
    counts = {c: n for c, n in Counter(map(str, column)).items() if not NO_NUMBER.fullmatch(c)}
    near = sum(n for each, n in counts.items() if is_number(each) or WITH_UNIT.fullmatch(each))
    if 2 * near <= sum(counts.values()):
        return
    cells = {n: each for n, each in zip(lines, map(str, column), strict=True) if each in counts}
    odd = min(
        (
            {n: each for n, each in cells.items() if not NUMBER[mark].fullmatch(_plain(each))}
            for mark in decimal or ".,"
        ),
        key=len,
    )
    warn(
        f"Column {name!r} was kept as text because of {listing(odd.values(), most=3)} on line "
        f"{listing(odd, most=3)}. If it holds numbers, write them all alike and with no units, "
        "and leave missing ones empty."
    )
