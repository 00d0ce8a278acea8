"""The sheet on which the teacher marks written answers. No row or mark is ever taken from it."""

import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font

from bayeslab.course.assignments.formats import FORMAT, as_number
from bayeslab.course.assignments.store import digest
from bayeslab.course.exercises.feedback import Feedback
from bayeslab.course.exercises.steps import Question
from bayeslab.course.files import write
from bayeslab.messages import listing

WIDTHS = {"id": 14, "question": 14, "answer": 70, "mark": 7, "out_of": 7, "comment": 35}
WIDTHS |= {"model_answer": 60, "code": 22, "state": 12}
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
GREY = "FF808080"
WRAPPED = Alignment(wrap_text=True, vertical="top")

Row = dict[str, str]  # by heading


@dataclass(frozen=True)
class Words:
    """One student's answer to one written question."""

    student: str
    question: Question
    text: str

    @cached_property
    def code(self) -> str:
        return _code(self.student, self.question.name, self.text)

    @cached_property
    def shown(self) -> tuple[str, ...]:
        return _shown({"id": self.student, "question": self.question.name, "answer": self.text})


class WrittenSheet:
    """A row is known by its code, which stands for the student, the question and the very words."""

    def __init__(self, path: Path, answers: Iterable[Words]) -> None:
        self.path = path
        self.problems: list[str] = []
        try:
            self._book = openpyxl.load_workbook(path) if path.exists() else _new_book()
        except Exception as error:
            raise ValueError(
                f"{path} cannot be read. Save it again as xlsx, or restore it."
            ) from error
        self._sheet, self._changed = self._book.worksheets[0], False
        first, *rows = [[_text(x) for x in row] for row in self._sheet.values] or [[]]
        self._headings = [heading.lower() for heading in first]
        needed = ["mark"] if "code" in self._headings else ["id", "question", "answer", "mark"]
        if lost := [name for name in needed if name not in self._headings]:
            raise ValueError(f"The first row of {path} must have the heading {listing(lost)}.")
        self._rows = {
            line: dict(zip(self._headings, cells, strict=True))
            for line, cells in enumerate(rows, start=2)
            if any(cells)
        }
        self._known = {words.code: words for words in answers}
        self._lines = self._match()
        self._new: list[tuple[Words, str]] = []

    def _match(self) -> dict[str, list[int]]:
        """The lines of each code. A row whose parts disagree stops the marking."""
        by_text = defaultdict(list)
        for code, words in self._known.items():
            by_text[words.shown].append(code)
        texts = {words.shown[2] for words in self._known.values()}
        lines, torn = defaultdict(list), []
        for line, row in self._rows.items():
            code, shown = row.get("code", ""), _shown(row)
            own = _code(*(row.get(name, "") for name in ("id", "question", "answer")))
            if not code:
                code = own if own in self._known else next(iter(by_text[shown]), "")
            elif code in self._known:
                # The teacher may blank an ID or annotate an answer, but not swap in another's.
                seen = (*shown[:2], shown[2] if shown[2] in texts else "")
                pairs = zip(seen, self._known[code].shown, strict=True)
                if any(cell and cell != right for cell, right in pairs):
                    torn.append(line)
            elif code != own and by_text[shown]:
                torn.append(line)
            lines[code].append(line)
        if torn:
            raise ValueError(
                f"In {self.path}, the `code` of row {listing(torn)} is that of another answer, "
                "as if only some columns had been sorted. No marks were changed. Undo the sort or, "
                "if each mark and comment is beside the right answer, delete the `code` column."
            )
        return lines

    def mark(self, words: Words, model_answer: str) -> Feedback:
        """The teacher's mark for this answer. If it is not on the sheet yet, it is added."""
        if words.code not in self._lines:
            self._lines[words.code] = []
            self._new.append((words, model_answer))
        rows = [row for line in self._lines[words.code] if (row := self._rows[line])["mark"]]
        if not rows:
            return Feedback("pending")
        question = words.question
        scales = [as_number(row.get("out_of") or str(question.points)) for row in rows]
        credit, *others = {
            as_number(row["mark"]) / (scale or math.nan)
            for row, scale in zip(rows, scales, strict=True)
        }
        if others or not 0 <= credit <= 1:
            self._tell(
                f"the mark for {words.student!r} on {question.name!r} is "
                f"{listing(row['mark'] for row in rows)}, not one number from 0 to {scales[0]:g}."
            )
            return Feedback("pending")
        if not math.isclose(scales[0], question.points):
            self._tell(
                f"marks for {question.name!r} that are out of {scales[0]:g} were scaled to its "
                f"{question.points:g} points. To take one as it stands, change its `out_of`."
            )
        return Feedback("right" if credit == 1 else "wrong", rows[0].get("comment", ""), credit)

    def _tell(self, problem: str) -> None:
        if (text := f"In {self.path.name}, {problem}") not in self.problems:
            self.problems.append(text)

    def save(self, counting: Iterable[Words]) -> None:
        """Add new answers below the old, and label those that do not count, if any have changed."""
        line = max(self._rows, default=1)
        for words, model_answer in sorted(self._new, key=lambda each: each[0].question.name):
            line += 1
            self._rows[line], self._lines[words.code] = {}, [line]
            cells = {"id": words.student, "question": words.question.name, "answer": words.text}
            for name, value in (cells | {"comment": None, "model_answer": model_answer}).items():
                if name in self._headings:
                    self._set(line, name, value)
        codes = {words.code for words in counting}
        students = {self._known[code].shown[0] for code in codes}
        for code, lines in self._lines.items():
            for line in lines:
                if code in self._known:
                    self._refresh(line, self._known[code])
                if code in self._known or (_shown(self._rows[line])[0] in students and code):
                    self._label(line, "" if code in codes else "superseded")
        if self._changed:
            contents = io.BytesIO()
            self._book.save(contents)
            write(self.path, contents.getvalue())

    def _refresh(self, line: int, words: Words) -> None:
        """Give a row its code and, until it is marked, the points that its question has now."""
        row, points = self._rows[line], words.question.points
        if not row.get("code"):
            self._set(line, "code", words.code)
        if not row.get("out_of") or (not row["mark"] and as_number(row["out_of"]) != points):
            self._set(line, "out_of", points)

    def _label(self, line: int, state: str) -> None:
        if self._rows[line].get("state", "") != state:
            self._set(line, "state", state or None)
            for cell in self._sheet[line]:
                font = copy(cell.font)
                font.color, font.italic = GREY if state else None, bool(state)
                cell.font = font

    def _set(self, line: int, heading: str, value: Any) -> None:
        if heading not in self._headings:
            self._headings.append(heading)
            _head(self._sheet, len(self._headings), heading)
        cell = self._sheet.cell(line, self._headings.index(heading) + 1)
        cell.alignment = WRAPPED
        if isinstance(value, str):
            cell.value = NOT_XML.sub("", value)
            cell.data_type, cell.quotePrefix = "s", True  # never a formula
        else:
            cell.value = value
        self._changed = True


def _new_book() -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    book.worksheets[0].freeze_panes = "A2"
    for column, heading in enumerate(WIDTHS, start=1):
        _head(book.worksheets[0], column, heading)
    return book


def _head(sheet: Any, column: int, heading: str) -> None:
    cell = sheet.cell(1, column, heading)
    cell.font = Font(bold=True)
    sheet.column_dimensions[cell.column_letter].width = WIDTHS[heading]


def _code(student: str, question: str, text: str) -> str:
    return f"w{FORMAT}-{digest(student, question, text)}"


def _shown(row: Row) -> tuple[str, ...]:
    """Whose words these are, with nothing that a spreadsheet might change."""
    student, question, text = (
        "".join(NOT_XML.sub("", row.get(name, "")).split()) for name in ("id", "question", "answer")
    )
    return student.lstrip("0") or student[:1], question, text


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()
