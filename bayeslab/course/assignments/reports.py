"""What marking leaves behind: the gradebook, a page for each student and the class report."""

import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from bayeslab.course.assignments.definition import heading
from bayeslab.course.assignments.formats import as_csv, replace_keeping
from bayeslab.course.assignments.marks import Mark
from bayeslab.course.assignments.store import Store, Student
from bayeslab.course.assignments.submissions import Submission
from bayeslab.course.exercises.feedback import as_html
from bayeslab.course.exercises.kinds import Choice, Written
from bayeslab.course.exercises.steps import Question
from bayeslab.course.files import write
from bayeslab.course.slides import markup
from bayeslab.course.slides.font import maths_font, needs_maths_font
from bayeslab.course.slides.pictures import data_url
from bayeslab.plots import style

PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(
        [Path(__file__).parent / "templates", Path(markup.__file__).parent / "assets"]
    ),
    autoescape=True,
    trim_blocks=True,
    auto_reload=False,
)
PAGES.globals.update(style=style, heading=heading)
PAGES.filters.update(code=lambda text: Markup(as_html(text)), points=lambda x: f"{round(x, 2):g}")
PAGES.tests.update(written=lambda question: isinstance(question.kind, Written))
PAGES.tests.update(choice=lambda question: isinstance(question.kind, Choice))


@dataclass
class Result:
    student: Student
    status: str
    notes: list[str] = field(default_factory=list)  # for the teacher alone
    explanation: str = ""  # for the student
    marks: list[Mark] = field(default_factory=list)
    file: Submission | None = None  # that was marked
    passed_over: dict[str, str] = field(default_factory=dict)  # other files' statuses, by name
    row: dict[str, Any] = field(default_factory=dict)  # marks carried over, in place of `marks`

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
        self.marked: list[Submission] = []
        self._fates: dict[str, dict[str, str]] = {}  # of the files that could be read
        text = markup.Markup(store.private)
        self._questions = {
            question.name: Markup("".join(map(str, text.markdown(heading(question)[1]))))
            for question in self.assignment.questions
        }
        texts = "".join(self._questions.values())
        self._font = ""  # it would be nine tenths of each student's page
        if needs_maths_font(texts):
            self._font = Markup(data_url("font/woff", maths_font(texts)))

    def add(self, result: Result) -> None:
        if not result.row:  # marks carried over keep their page
            page = PAGES.get_template("feedback.html.j2").render(
                assignment=self.assignment,
                result=result,
                questions=self._questions,
                font=self._font,
            )
            write(self.store.feedback(result.student.id), page)
        if result.file:
            self.marked.append(result.file)
            self._fates[result.file.file] = {"status": "marked"}
            for name, status in result.passed_over.items():
                self._fates[name] = {"status": status, "note": f"{result.file.file!r} was marked."}
        self.mistakes.update(
            (x.question, x.feedback.message) for x in result.marks if x.feedback.named
        )
        self.pending += len(result.pending)
        row: dict[str, Any] = {"id": result.student.id, "name": result.student.name} | result.row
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
        replace_keeping(folder / "grades.csv", as_csv([*columns, "status", "notes"], self.rows))
        files = [
            vars(x) | ({"status": "withdrawn"} if x.withdrawn else self._fates.get(x.file, {}))
            for x in submissions
        ]
        write(folder / "files.csv", as_csv(["file", "student", "status", "note"], files))

        marked = [row for row in self.rows if "automatic" in row]
        questions = [q for q in self.assignment.questions if not isinstance(q.kind, Written)]
        column, out_of = "total", self.assignment.points
        if any(row.get("total", "") == "" for row in marked):
            column, out_of = "automatic", sum(question.points for question in questions)
        scores = [row[column] for row in marked]
        earned = {
            question: [x for row in marked if not isinstance(x := row.get(question.name, ""), str)]
            for question in self.assignment.questions
        }
        page = PAGES.get_template("report.html.j2").render(
            results=self,
            scores=scores,
            out_of=out_of,
            quartiles=np.quantile(scores, [0.25, 0.5, 0.75]) if scores else None,
            histogram=_histogram(scores, out_of),
            earned=earned,
            strays=[each for each in submissions if not (each.student or each.withdrawn)],
            problems=problems,
            assignment=self.assignment,
        )
        write(folder / "report.html", page)


def _histogram(scores: list[float], out_of: float) -> dict[int, int]:
    """How many scores lie nearest to each of some evenly spaced numbers.

    >>> _histogram([0, 1.5, 2, 2.25], out_of=3)
    {0: 1, 1: 0, 2: 3, 3: 0}
    """
    width = max(1, math.ceil(out_of / 25))
    counts = Counter(int(score / width + 0.5) for score in scores)
    return {i * width: counts[i] for i in range(math.ceil(out_of / width) + 1)}
