"""Where one assignment's files are in a course folder, and what is kept of each student."""

import hashlib
import hmac
import json
import re
import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bayeslab.course.assignments.definition import Assignment
from bayeslab.course.assignments.formats import load, save
from bayeslab.messages import listing, look_up, warn

OWNER_ONLY = 0o700


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    code: str  # in the handout: ties a notebook to this course, student and data


class Store:
    """One assignment in a course folder."""

    def __init__(self, course: Path, name: str) -> None:
        self.course, self.name = course, name
        self.handouts = course / "handouts" / name
        self.results = course / "results" / name
        self.private = course / "private" / name
        self.source = self.private / f"{name}.py"
        self.class_list = self.private / "class.json"
        self.register = self.private / "submissions.json"

    @classmethod
    def find(cls, course: Path, name: str | None) -> "Store":
        """An assignment that has been set. It needs no name if it is the course's only one."""
        names = [path.parent.name for path in sorted(course.glob("private/*/class.json"))]
        if not names:
            raise ValueError(f"{course} is not a folder that `bayeslab assign` has written.")
        if name is None and len(names) > 1:
            raise ValueError(f"{course} holds {listing(names, most=12)}. Choose with --assignment.")
        store = look_up({x: cls(course, x) for x in names}, name or names[0], "assignment")
        store.protect()
        return store

    def protect(self) -> None:
        """Shut other users out of answers and marks, however the folders were made or copied."""
        for folder in (self.private.parent, self.results.parent):
            folder.mkdir(mode=OWNER_ONLY, parents=True, exist_ok=True)
            try:
                folder.chmod(OWNER_ONLY)
            except OSError as error:
                warn(f"Other users may be able to read {folder}: {error.strerror}.")

    @cached_property
    def assignment(self) -> Assignment:
        """The course's own copy, which a new release of bayeslab does not change."""
        return Assignment(self.source)

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What `assign` last stored of the class."""
        return load(self.class_list) if self.class_list.exists() else {}

    @cached_property
    def students(self) -> dict[str, Student]:
        return {each["id"]: Student(**each) for each in self.settings.get("students", [])}

    @cached_property
    def _source_digest(self) -> str:
        return digest(self.assignment.source)

    def secret(self, *parts: Any) -> str:
        """Hexadecimal digits that only the holder of the course key can work out."""
        return hmac.new(self._key, json.dumps([self.name, *parts]).encode(), "sha256").hexdigest()

    @cached_property
    def _key(self) -> bytes:
        path = self.private.parent / "key.json"
        if not path.exists():
            save(path, key=secrets.token_hex(32))
        return bytes.fromhex(load(path)["key"])

    def stem(self, student: str) -> str:
        """The name of a student's files, which is safe on every system whatever the ID."""
        safe = re.sub(r"[^A-Za-z0-9 _.@-]", "_", student)[:50]
        return f"{self.name}-{safe}" + (f"+{digest(student)[:8]}" if safe != student else "")

    def feedback(self, student: str) -> Path:
        return self.results / "feedback" / f"{self.stem(student)}.html"

    def record_path(self, student: str) -> Path:
        return self.private / "students" / f"{self.stem(student)}.json"

    def record(self, student: str) -> dict[str, Any]:
        """The student's `tables` and the `key` to them."""
        record = load(self.record_path(student))
        if record["source"] != self._source_digest:
            raise ValueError(
                f"The answers in {self.private} were not worked out from {self.source.name} as it "
                "is now. Run `bayeslab assign` again: nobody's data will change."
            )
        return record
