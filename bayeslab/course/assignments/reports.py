"""What marking leaves behind: the gradebook, a page for each student and the class report."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from bayeslab.course.assignments.definition import heading
from bayeslab.course.assignments.formats import replace_keeping
from bayeslab.course.assignments.store import Store, Student
from bayeslab.course.assignments.submissions import Submission
from bayeslab.course.exercises.feedback import Feedback, as_html
from bayeslab.course.exercises.kinds import Written
from bayeslab.course.exercises.steps import Question
from bayeslab.course.files import write
from bayeslab.plots import style

PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    auto_reload=False,
)
PAGES.globals.update(style=style, heading=heading)
PAGES.filters.update(code=lambda text: Markup(as_html(text)), points=lambda x: f"{round(x, 2):g}")
PAGES.tests.update(written=lambda question: isinstance(question.kind, Written))


@dataclass
class Mark:
    question: Question
    value: Any
    expected: Any
    feedback: Feedback

    @property
    def pending(self) -> bool:
        return self.feedback.status == "pending"

    @property
    def points(self) -> float:
        return round(self.feedback.credit * self.question.points, 2)


@dataclass
class Result:
    student: Student
    status: str
    notes: list[str] = field(default_factory=list)  # for the teacher alone
    explanation: str = ""  # for the student, when there are no marks
    marks: list[Mark] = field(default_factory=list)

    @property
    def pending(self) -> list[Mark]:
        return [each for each in self.marks if each.pending]

    @property
    def points(self) -> float:
        return round(sum(each.points for each in self.marks), 2)


class Results:
    """Writes each student's page at once, and keeps only a row and some counts."""

    def __init__(self, store: Store) -> None:
        self.store, self.assignment = store, store.assignment
        self.rows: list[dict[str, Any]] = []
        self.mistakes: Counter[tuple[Question, str]] = Counter()
        self.pending = 0

    def add(self, result: Result) -> None:
        template = PAGES.get_template("feedback.html.j2")
        page = template.render(assignment=self.assignment, result=result)
        write(self.store.results / "feedback" / f"{self.store.stem(result.student.id)}.html", page)
        self.mistakes.update(
            (x.question, x.feedback.message) for x in result.marks if x.feedback.named
        )
        self.pending += len(result.pending)
        row: dict[str, Any] = {"id": result.student.id, "name": result.student.name}
        row |= {x.question.name: "pending" if x.pending else x.points for x in result.marks}
        if result.marks:
            automatic = [x for x in result.marks if not isinstance(x.question.kind, Written)]
            row["automatic"] = round(sum(x.points for x in automatic), 2)
            row["total"] = "" if result.pending else result.points
        row |= {"out_of": self.assignment.points, "status": result.status}
        self.rows.append(row | {"notes": " ".join(result.notes)})

    def finish(self, submissions: list[Submission], problems: list[str]) -> None:
        folder = self.store.results
        columns = ["id", "name", *self.assignment.forms, "automatic", "total", "out_of"]
        replace_keeping(folder / "grades.csv", _csv([*columns, "status", "notes"], self.rows))
        files = _csv(["file", "student", "status", "note"], map(vars, submissions))
        write(folder / "files.csv", files)

        marked = [row for row in self.rows if "automatic" in row]
        questions = [q for q in self.assignment.questions if not isinstance(q.kind, Written)]
        column, out_of = "total", self.assignment.points
        if self.pending:
            column, out_of = "automatic", sum(question.points for question in questions)
        scores = [row[column] for row in marked]
        earned = {
            question: [row[question.name] for row in marked if row[question.name] != "pending"]
            for question in self.assignment.questions
        }
        page = PAGES.get_template("report.html.j2").render(
            results=self,
            scores=scores,
            out_of=out_of,
            quartiles=np.quantile(scores, [0.25, 0.5, 0.75]) if scores else None,
            histogram=_histogram(scores, out_of),
            earned=earned,
            strays=[each for each in submissions if not each.student],
            problems=problems,
            assignment=self.assignment,
        )
        write(folder / "report.html", page)


def _csv(columns: list[str], rows: Iterable[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    lines = ([_cell(row.get(name, "")) for name in columns] for row in rows)
    csv.writer(text).writerows([columns, *lines])
    return text.getvalue().encode("utf-8-sig", errors="replace")  # the mark tells Excel of UTF-8


def _cell(value: str | float) -> str:
    """A cell that no spreadsheet takes for a formula.

    >>> _cell("=1+1"), _cell("007"), _cell(2.0)
    ("'=1+1", '007', '2')
    """
    if not isinstance(value, str):
        return f"{value:g}"
    return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value


def _histogram(scores: list[float], out_of: float) -> dict[int, int]:
    """How many scores lie nearest to each of some evenly spaced numbers.

    >>> _histogram([0, 1.5, 2, 2.25], out_of=3)
    {0: 1, 1: 0, 2: 3, 3: 0}
    """
    width = max(1, math.ceil(out_of / 25))
    counts = Counter(int(score / width + 0.5) for score in scores)
    return {i * width: counts[i] for i in range(math.ceil(out_of / width) + 1)}
