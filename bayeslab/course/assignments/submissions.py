"""Read what students handed in, as data: nothing in it is run, changed or unpacked to disk."""

import hashlib
import html
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from tqdm import tqdm

from bayeslab.course.assignments.formats import (
    ANSWERS,
    ATTRIBUTE,
    FORMAT,
    NewerFormat,
    check_format,
)
from bayeslab.course.assignments.store import Store

LARGEST = 50_000_000  # bytes in one file
LARGEST_ANSWER = 200_000  # characters of JSON
MOST_IN_A_ZIP = 100  # files in a student's own zip
CODE = re.compile(rb"handout-[0-9a-f]{20}")
IN_HTML = re.compile(f'{ATTRIBUTE}="([^"]*)"')
RECORDING = re.compile(r"""^answers\.record\(\s*["'](\w+)""", re.MULTILINE)
LONGEST_ERROR = 300  # characters

Opener = Callable[[], IO[Any]]


@dataclass
class Submission:
    """One file. Its status is "read", or "carried", or says why it cannot be marked."""

    file: str
    status: str
    note: str = ""
    student: str = ""
    answers: dict[str, Any] = field(default_factory=dict)  # None for a question left blank
    time: float = 0  # of the last answer, by the student's clock
    others: list[str] = field(default_factory=list)  # IDs in whose handouts some were recorded
    errors: dict[str, str] = field(default_factory=dict)  # with which questions' cells stopped
    release: str = ""  # of bayeslab, that recorded the answers
    digest: str = ""  # of the file's bytes
    row: dict[str, str] = field(default_factory=dict)  # if carried: its row of grades.csv
    replaced: bool = False  # if carried: a notebook has taken its place
    withdrawn: bool = False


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
                found = Submission(name, "oversized", f"The file is over {LARGEST // 10**6} MB.")
            elif not (name.lower().endswith(".zip") and raw.startswith(b"PK")):
                found = self._notebook(name, json.loads(raw))
            elif members := [] if nested else _zipped(name, raw):
                for member in members:
                    yield from self.read(*member, nested=True)
                return
            else:
                note = (
                    f"This zip file is empty, is too deep in others or has over {MOST_IN_A_ZIP} "
                    "notebooks. It must be unpacked first."
                )
                found = Submission(name, "corrupt", note)
        except NewerFormat as error:
            found = Submission(name, "newer-format", str(error))
        except Exception:  # anything at all may be in a file, and none of it may stop the batch
            found = Submission(name, "corrupt", "The file is damaged, or is not a notebook.")
        if found.status in ("oversized", "corrupt", "newer-format"):
            found.student = self._owner(name, raw)
        yield replace(found, digest=hashlib.sha256(raw).hexdigest())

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
        records = [record for x in outputs if (record := _record(x.get("data", {})))]
        handout = notebook.get("metadata", {}).get("bayeslab") or self._handout(notebook, records)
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
        if not records and (raised := [x for x in outputs if x.get("output_type") == "error"]):
            note = f"No answers were recorded, since a cell stopped with {_error(raised[0])}"
            return Submission(name, "error", note, owner)
        if not records:
            note = "No answers are saved in it: run every cell, then save."
            return Submission(name, "output-cleared", note, owner)
        submission = Submission(name, "read", student=owner, errors=self._errors(notebook))
        return self._answers(submission, records)

    def _handout(self, notebook: Any, records: list[Any]) -> Any:
        """Whose it is, if Colab or pasting has lost the metadata: by its code, or its outputs."""
        sources = "".join("".join(cell.get("source", "")) for cell in notebook["cells"])
        code = CODE.search(sources.encode(errors="replace"))
        if code and (student := self.codes.get(code[0].decode())):
            handout = {"format": FORMAT, "assignment": self.store.name, "student": student}
            return handout | {"code": code[0].decode()}
        return records and records[0]

    def _errors(self, notebook: Any) -> dict[str, str]:
        return {
            question: _error(output)
            for cell in notebook["cells"]
            for output in cell.get("outputs", [])
            if output.get("output_type") == "error"
            for question in RECORDING.findall("".join(cell.get("source", "")))
            if question in self.store.assignment.forms
        }

    def _answers(self, submission: Submission, records: list[Any]) -> Submission:
        """Keep each question's last answer. One pasted in never displaces the student's own."""
        code = self.store.students[submission.student].code
        submission.others = sorted(
            {str(x["student"])[:100] for x in records} - {submission.student}
        )
        submission.release = str(records[-1].get("release", ""))[:20]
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


def _record(data: dict[str, Any]) -> Any:
    """The answers in an output, if any."""
    if isinstance(data.get(ANSWERS), dict):
        return data[ANSWERS]
    found = IN_HTML.search("".join(data.get("text/html", "")))
    return found and json.loads(html.unescape(found[1]))


def _error(output: dict[str, Any]) -> str:
    return f"{output.get('ename')}: {output.get('evalue')}"[:LONGEST_ERROR]


def _zipped(name: str, raw: bytes) -> list[tuple[str, Opener]]:
    members = _members(zipfile.ZipFile(io.BytesIO(raw)), name)
    if len(members) > MOST_IN_A_ZIP:  # a whole project's folder
        members = [each for each in members if each[0].lower().endswith(".ipynb")]
    return members if len(members) <= MOST_IN_A_ZIP else []
