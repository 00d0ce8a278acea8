"""Read what students handed in, as data: nothing in it is run, changed or unpacked to disk."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from tqdm import tqdm

from bayeslab.course.assignments.formats import ANSWERS, NewerFormat, check_format
from bayeslab.course.assignments.store import Store

LARGEST = 50_000_000  # bytes in one file
LARGEST_ANSWER = 200_000  # characters of JSON
MOST_IN_A_ZIP = 100  # files in a student's own zip
CODE = re.compile(rb"handout-[0-9a-f]{20}")

Opener = Callable[[], IO[Any]]


@dataclass
class Submission:
    """One file. Its status is "read", or says why it cannot be marked."""

    file: str
    status: str
    note: str = ""
    student: str = ""
    answers: dict[str, Any] = field(default_factory=dict)  # None for a question left blank
    time: float = 0  # of the last answer, by the student's clock
    others: set[str] = field(default_factory=set)  # IDs in whose handouts some were recorded


def read_submissions(places: Sequence[Path], store: Store) -> list[Submission]:
    """Every file in the folders and zips, read one at a time."""
    reader = _Reader(store)
    with ExitStack() as stack:
        files = [each for place in places for each in _files(place, stack)]
        if not files:
            raise ValueError(f"There are no files in {', '.join(map(str, places))}.")
        progress = tqdm(files, desc="Reading", unit="file", delay=1)
        return [each for name, opener in progress for each in reader.read(name, opener)]


def _files(place: Path, stack: ExitStack) -> list[tuple[str, Opener]]:
    if not place.exists():
        raise ValueError(f"There is no folder or zip file {place}.")
    if zipfile.is_zipfile(place):
        return _members(stack.enter_context(zipfile.ZipFile(place)), place.name)
    if place.suffix.lower() == ".zip" and place.is_file():
        raise ValueError(f"{place} is damaged, or is not a zip file. Download it again.")
    paths = sorted(place.rglob("*")) if place.is_dir() else [place]
    named = {(place.name / path.relative_to(place)).as_posix(): path for path in paths}
    return [
        (name, partial(path.open, "rb"))
        for name, path in named.items()
        if path.is_file() and not _is_litter(path.relative_to(place).as_posix())
    ]


def _members(archive: zipfile.ZipFile, name: str) -> list[tuple[str, Opener]]:
    return [
        (f"{name}/{member.filename}", partial(archive.open, member))
        for member in archive.infolist()
        if not member.is_dir() and not _is_litter(member.filename)
    ]


def _is_litter(name: str) -> bool:
    """Whether Jupyter or an operating system left this behind."""
    litter = {".ipynb_checkpoints", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".git"}
    return any(part in litter or part.startswith("._") for part in re.split(r"[/\\]", name))


class _Reader:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.codes = {each.code: each.id for each in store.students.values()}
        self.names = {name: each for each in store.students for name in (each, store.stem(each))}

    def read(self, name: str, opener: Opener, nested: bool = False) -> Iterator[Submission]:
        """The file or, if a student zipped their work, each file in it."""
        raw = b""
        try:
            with opener() as file:
                raw = file.read(LARGEST + 1)
            if len(raw) > LARGEST:
                note = f"The file is over {LARGEST // 10**6} MB."
                yield Submission(name, "oversized", note, self._owner(name, raw))
            elif not (name.lower().endswith(".zip") and raw.startswith(b"PK")):
                yield self._notebook(name, json.loads(raw))
            elif members := [] if nested else _zipped(name, raw):
                for member in members:
                    yield from self.read(*member, nested=True)
            else:
                note = (
                    f"This zip file is empty, is too deep in others or has over {MOST_IN_A_ZIP} "
                    "notebooks. It must be unpacked first."
                )
                yield Submission(name, "corrupt", note, self._owner(name, raw))
        except NewerFormat as error:
            yield Submission(name, "newer-format", str(error), self._owner(name, raw))
        except Exception:  # anything at all may be in a file, and none of it may stop the batch
            note = "The file is damaged, or is not a notebook."
            yield Submission(name, "corrupt", note, self._owner(name, raw))

    def _owner(self, name: str, raw: bytes) -> str:
        """Whose an unreadable file is, by a handout's code in it or else by its name."""
        code, path = CODE.search(raw), PurePosixPath(name)
        owner = self.codes.get(code[0].decode()) if code else None
        # Course systems put words of their own before a file's name.
        ending = "".join(path.stem.rpartition(f"{self.store.name}-")[1:])
        names = (self.names[x] for x in (path.stem, ending, path.parent.name) if x in self.names)
        return owner or next(names, "")

    def _notebook(self, name: str, notebook: Any) -> Submission:
        outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
        records = [x["data"][ANSWERS] for x in outputs if ANSWERS in x.get("data", {})]
        # Cells pasted into a new notebook lose its metadata, but their outputs still say whose.
        handout = notebook.get("metadata", {}).get("bayeslab") or (records and records[0])
        if not handout or "code" not in handout:
            note = "The notebook is not a handout, or is a copy that has lost its outputs."
            owner = self._owner(name, json.dumps(notebook).encode())
            return Submission(name, "wrong-assignment", note, owner)
        for each in (handout, *records):
            check_format(each, "The notebook")
        student, assignment = str(handout["student"])[:100], str(handout["assignment"])[:100]
        owner = student if student in self.store.students else ""
        if assignment != self.store.name:
            return Submission(name, "wrong-assignment", f"It is for {assignment!r}.", owner)
        if not owner:
            return Submission(name, "not-on-roster", f"It was made for the ID {student!r}.")
        if self.codes.get(handout["code"]) != student:
            note = "Its data are from another course folder, student or draft."
            return Submission(name, "wrong-assignment", note, owner)
        records = [record for record in records if record["assignment"] == assignment]
        if not records:
            note = "No answers are saved in it: run every cell, then save."
            return Submission(name, "output-cleared", note, owner)
        return self._answers(Submission(name, "read", student=owner), records)

    def _answers(self, submission: Submission, records: list[Any]) -> Submission:
        """Keep each question's last answer. One pasted in never displaces the student's own."""
        code = self.store.students[submission.student].code
        submission.others = {str(x["student"])[:100] for x in records} - {submission.student}
        entries = [
            (record["code"] == code, float(entry["time"]), question, entry)
            for record in records
            for question, entry in record["answers"].items()
        ]
        for _, time, question, entry in sorted(entries, key=lambda each: each[:2]):
            if len(json.dumps(entry)) > LARGEST_ANSWER:
                raise ValueError("no handout records so much")
            if question in self.store.assignment.forms:
                submission.answers[question] = entry["value"]
                submission.time = time if entry["value"] else submission.time
        return submission


def _zipped(name: str, raw: bytes) -> list[tuple[str, Opener]]:
    members = _members(zipfile.ZipFile(io.BytesIO(raw)), name)
    if len(members) > MOST_IN_A_ZIP:  # a whole project's folder
        members = [each for each in members if each[0].lower().endswith(".ipynb")]
    return members if len(members) <= MOST_IN_A_ZIP else []
