"""How things are stored: each with the version of its format, and never half written."""

import csv
import io
import itertools
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bayeslab.course.files import write

FORMAT = 1
ANSWERS = "application/vnd.bayeslab.answers+json"  # the kind of output that holds answers
ATTRIBUTE = "data-bayeslab-answers"  # holds them again in its HTML, for editors that save only that


class NewerFormat(ValueError):
    """Something was stored by a later release."""


def check_format(stored: dict[str, Any], what: str) -> None:
    if stored["format"] > FORMAT:
        raise NewerFormat(f"{what} was made by a later release of bayeslab. Please upgrade.")


def load(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored, str(path))
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Restore it from a backup.") from error
    return stored


def save(path: Path, **contents: Any) -> None:
    write(path, json.dumps({**contents, "format": FORMAT}))


def replace_keeping(path: Path, contents: bytes) -> None:
    """Keep a file that differs in `earlier/`: it may hold the teacher's edits, or more marks."""
    if path.exists() and (old := path.read_bytes()) != contents:
        names = (path.parent / f"earlier/{path.stem}-{n}{path.suffix}" for n in itertools.count(1))
        write(next(name for name in names if not name.exists() or name.read_bytes() == old), old)
    write(path, contents)


def as_csv(columns: list[str], rows: Iterable[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    lines = [columns, *([row.get(name, "") for name in columns] for row in rows)]
    csv.writer(text).writerows(map(as_cell, line) for line in lines)
    return text.getvalue().encode("utf-8-sig", errors="replace")  # the mark tells Excel of UTF-8


def as_cell(value: str | float) -> str:
    """A cell that no spreadsheet takes for a formula.

    >>> as_cell("=1+1"), as_cell("007"), as_cell(2.0), as_cell("-")
    ("'=1+1", '007', '2', '-')
    """
    if not isinstance(value, str):
        return f"{value:g}"
    is_formula = value != "-" and value.lstrip().startswith(("=", "+", "-", "@"))
    return "'" + value if is_formula else value


def as_number(cell: str) -> float:
    """A mark as somebody typed it.

    >>> as_number("1,5"), as_number("good")
    (1.5, nan)
    """
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan
