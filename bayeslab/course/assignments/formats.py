"""How things are stored: each with the version of its format, and never half written."""

import itertools
import json
from pathlib import Path
from typing import Any

from bayeslab.course.files import write

FORMAT = 1
ANSWERS = "application/vnd.bayeslab.answers+json"  # the kind of output that holds answers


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
        write(next(name for name in names if not name.exists()), old)
    write(path, contents)
