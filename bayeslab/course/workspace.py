"""A student's own folder of lessons."""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bayeslab.bundled import bundled
from bayeslab.course.files import write

RECORD = ".bayeslab-workspace.json"  # what was copied, so that changes to it can be told
FORMAT = 1
WITHHELD = {"exercises", "assignments", "__pycache__"}  # the first two hold solutions


@dataclass
class Changes:
    """What `update` did, as lists of file names."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)  # untouched copies of an older version
    kept: list[str] = field(default_factory=list)  # the student's work, on an older version


def lessons(folder: Path | None = None) -> list[Path]:
    """The lessons in a folder, or else the bundled ones, in order."""
    return sorted((folder or bundled("lessons")).glob("[0-9][0-9]_*.ipynb"))


def enclosing(place: Path) -> Path | None:
    """The student's folder of lessons that this place is in, if there is one."""
    return next((each for each in (place, *place.parents) if (each / RECORD).is_file()), None)


def update(folder: Path, adapt: Callable[[bytes], bytes] | None = None) -> Changes:
    """Copy in the lessons that are missing or untouched. A changed file is never written to.

    `adapt` turns each notebook's contents into those of its copy.
    """
    source = bundled("lessons")
    if folder.resolve().is_relative_to(source.resolve()):
        raise ValueError(
            f"{folder} holds bayeslab's originals. Give a folder of your own, such as my-lessons."
        )
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Give the name of a folder, such as my-lessons.")
    record, changes = _read_record(folder), Changes()
    folder.mkdir(parents=True, exist_ok=True)
    for name in _names(source):
        target, content = folder / name, (source / name).read_bytes()
        if adapt and name.endswith(".ipynb"):
            content = adapt(content)
        new = {"bytes": _digest(content), "version": _version(name, content)}
        old = record.get(name, {})
        theirs = _digest(target.read_bytes()) if target.is_file() else ""
        is_missing = not os.path.lexists(target)
        if theirs == new["bytes"]:
            record[name] = new
        elif is_missing or theirs == old.get("bytes"):
            write(target, content)
            record[name] = new
            (changes.added if is_missing else changes.updated).append(name)
        elif old.get("version") != new["version"]:
            changes.kept.append(name)
    write(folder / RECORD, json.dumps({"format": FORMAT, "files": record}, indent=1).encode())
    return changes


def _names(source: Path) -> list[str]:
    paths = [path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file()]
    return [
        path.as_posix()
        for path in paths
        if not any(part in WITHHELD or part.startswith(".") for part in path.parts)
    ]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _version(name: str, content: bytes) -> str:
    """A notebook is new when its text or code is, not when its pictures were drawn again."""
    if name.endswith(".ipynb"):
        sources = ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
        content = json.dumps(sources).encode()
    return _digest(content)


def _read_record(folder: Path) -> dict[str, dict[str, str]]:
    """With no readable record, every file that differs from ours counts as the student's."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if record["format"] <= FORMAT:
            return {name: dict(entry) for name, entry in record["files"].items()}
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return {}
    raise ValueError(f"{folder} was made by a later bayeslab. Upgrade, or give another folder.")
