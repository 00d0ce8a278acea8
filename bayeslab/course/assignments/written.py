"""The sheet on which the teacher marks written answers. Rows are only ever added to it."""

import io
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font

from bayeslab.course.assignments.formats import FORMAT
from bayeslab.course.assignments.store import digest
from bayeslab.course.exercises.feedback import Feedback
from bayeslab.course.exercises.steps import Question
from bayeslab.course.files import write
from bayeslab.messages import listing

WIDTHS = {"id": 14, "question": 14, "answer": 70, "mark": 7, "out_of": 7, "comment": 35}
WIDTHS |= {"model_answer": 60, "code": 22}
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class WrittenSheet:
    """A row is known by its code, which stands for the student, the question and the very words."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problems: list[str] = []
        try:
            self._book = openpyxl.load_workbook(path) if path.exists() else _new_book()
        except Exception as error:
            raise ValueError(
                f"{path} cannot be read. Save it again as xlsx, or restore it."
            ) from error
        first, *rows = [[_text(x) for x in row] for row in self._book.worksheets[0].values] or [[]]
        self._headings = [heading.lower() for heading in first]
        if lost := [name for name in ("mark", "code") if name not in self._headings]:
            raise ValueError(f"The first row of {path} must have the heading {listing(lost)}.")
        self._rows = defaultdict(list)
        for cells in rows:
            row = dict(zip(self._headings, cells, strict=True))
            self._rows[row["code"]].append(row)
        self._new: list[dict[str, Any]] = []

    def mark(self, student: str, question: Question, answer: str, model_answer: str) -> Feedback:
        """The teacher's mark for this answer. If it is not on the sheet yet, it is added."""
        code = f"w{FORMAT}-{digest(student, question.name, answer)}"
        if code not in self._rows:
            cells = [
                student,
                question.name,
                answer,
                None,
                question.points,
                None,
                model_answer,
                code,
            ]
            self._new.append(dict(zip(WIDTHS, cells, strict=True)))
        marks = {row["mark"]: row.get("comment", "") for row in self._rows[code] if row["mark"]}
        if not marks:
            return Feedback("pending")
        (mark, comment), *others = marks.items()
        credit = _number(mark) / question.points
        if others or not 0 <= credit <= 1:
            self.problems.append(
                f"In {self.path.name}, the mark for {student!r} on {question.name!r} is "
                f"{listing(marks)}, not one number from 0 to {question.points:g}."
            )
            return Feedback("pending")
        return Feedback("right" if credit == 1 else "wrong", comment, credit)

    def save(self) -> None:
        """Add any new answers below the old. If there are none, the file is not touched."""
        if not self._new:
            return
        sheet, top = self._book.worksheets[0], Alignment(wrap_text=True, vertical="top")
        in_order = sorted(self._new, key=lambda row: row["question"])
        for line, row in enumerate(in_order, start=sheet.max_row + 1):
            for column, heading in enumerate(self._headings, start=1):
                cell, value = sheet.cell(line, column), row.get(heading)
                cell.alignment = top
                if isinstance(value, str):
                    cell.value = NOT_XML.sub("", value)
                    cell.data_type, cell.quotePrefix = "s", True  # never a formula
                else:
                    cell.value = value
        contents = io.BytesIO()
        self._book.save(contents)
        write(self.path, contents.getvalue())


def _new_book() -> openpyxl.Workbook:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.append(list(WIDTHS))
    sheet.freeze_panes = "A2"
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = WIDTHS[cell.value]
    return book


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return float("nan")
