"""Everything handed in so far. A run of `grade` adds to it, and only the teacher takes away."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bayeslab.course.assignments.formats import as_cell, load, save
from bayeslab.course.assignments.store import Store
from bayeslab.course.assignments.submissions import Submission
from bayeslab.messages import listing, suggestion


class Register:
    """The answers in each file, under a name that no other file has."""

    def __init__(self, store: Store) -> None:
        self.path = store.register
        if self.path.exists():
            self.files = [Submission(**each) for each in load(self.path)["files"]]
        else:
            self.files = _from_results(store)

    def add(self, arrivals: Sequence[Submission]) -> None:
        """A file that was read before keeps its first name, and stays withdrawn if it was."""
        known = {each.digest for each in self.files if each.status == "read"}
        withdrawn = {(each.digest, each.student) for each in self.files if each.withdrawn}
        new = [each for each in arrivals if each.digest not in known]
        self.files = _not_outdated(self.files, new)
        taken = {each.file for each in self.files}
        for each in new:
            numbered = (f"{each.file} [{n}]" for n in itertools.count(2))
            name = next(x for x in itertools.chain([each.file], numbered) if x not in taken)
            taken.add(name)
            is_out = (each.digest, each.student) in withdrawn
            self.files.append(replace(each, file=name, withdrawn=is_out))

    def withdraw(self, name: str, withdrawn: bool = True) -> None:
        """Take back a file and its exact copies, or restore them. Its folders may be left out."""
        found = [x for x in self.files if name in (x.file, as_cell(x.file))]
        found = found or [
            x for x in self.files if x.file.endswith(f"/{name}") or name.endswith(f"/{x.file}")
        ]
        if not found:
            names = [each.file for each in self.files]
            raise ValueError(f"files.csv has no file {name!r}. {suggestion(name, names)}")
        if len(found) > 1:
            raise ValueError(f"{name!r} could be {listing(x.file for x in found)}. Say which.")
        for each in self.files:
            if (each.digest, each.student) == (found[0].digest, found[0].student):
                each.withdrawn = withdrawn

    def save(self) -> None:
        save(self.path, files=list(map(vars, self.files)))


def _not_outdated(files: list[Submission], new: list[Submission]) -> list[Submission]:
    """Answers always stay. Any other entry gives way to a fresh reading of its file."""
    names = {x.file for x in new}
    readings = {(x.digest, student) for x in new for student in (x.student, "")}
    notebooks = {(x.file, x.student) for x in new if x.status == "read"}

    def stays(old: Submission) -> bool:
        if old.status == "carried":
            return (old.file, old.student) not in notebooks
        return old.status == "read" or not (
            old.file in names or (old.digest, old.student) in readings
        )

    return list(filter(stays, files))


def _from_results(store: Store) -> list[Submission]:
    """Marks that are in grades.csv alone, as 0.1.0 left them. They stand in for the notebooks."""
    if not (store.results / "grades.csv").exists():
        return []
    ids = {_loosely(as_cell(student)): student for student in store.students}
    files = {
        _loosely(row.get("student", "")): row["file"].removeprefix("'")
        for row in _rows(store, "files.csv")
        if row.get("status") == "marked"
    }
    return [
        Submission(files.get(who, f"grades.csv/{ids[who]}"), "carried", student=ids[who], row=row)
        for row in _rows(store, "grades.csv")
        if (who := _loosely(row.get("id", ""))) in ids and row.get("automatic")
    ]


def _rows(store: Store, name: str) -> list[dict[Any, str]]:
    from bayeslab.reading import read_table

    path = store.results / name
    return read_table(path, text=True).to_dict("records") if path.exists() else []


def _loosely(student: str) -> str:
    return student.lstrip("0")  # a spreadsheet may have saved the file
