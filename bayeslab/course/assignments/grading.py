"""From a class's submissions to its marks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from bayeslab.course.assignments.copying import Classmates
from bayeslab.course.assignments.reports import Mark, Result, Results
from bayeslab.course.assignments.store import Store, Student
from bayeslab.course.assignments.submissions import Submission, read_submissions
from bayeslab.course.assignments.written import WrittenSheet
from bayeslab.course.exercises.feedback import Feedback
from bayeslab.course.exercises.kinds import Written
from bayeslab.course.exercises.marking import Key, mark
from bayeslab.course.exercises.steps import Question
from bayeslab.messages import listing


def grade(course: Path, places: Sequence[Path], name: str | None = None) -> list[str]:
    """Mark the submissions in these folders or zips, write the results and say what happened."""
    store = Store.find(course, name)
    if any(store.results.resolve().is_relative_to(place.resolve()) for place in places):
        raise ValueError("Give a folder that holds the submissions alone, and not the course.")
    sheet = WrittenSheet(store.results / "written.xlsx")
    keys = ((student, store.record(student)["key"]) for student in store.students)
    classmates = Classmates(store.assignment.questions, keys)
    submissions = read_submissions(places, store)
    handed_in = defaultdict(list)
    for submission in submissions:
        handed_in[submission.student].append(submission)

    results = Results(store)
    for student in tqdm(store.students.values(), desc="Marking", unit="student", delay=1):
        results.add(_result(student, handed_in[student.id], store, sheet, classmates))
    sheet.save()
    results.finish(submissions, sheet.problems)

    statuses = Counter(row["status"] for row in results.rows)
    lines = ["Students: " + ", ".join(f"{n:,} {status}" for status, n in statuses.most_common())]
    if strays := Counter(each.status for each in handed_in[""]):
        counts = ", ".join(f"{n:,} {status}" for status, n in strays.most_common())
        lines.append(f"Files that belong to nobody on the roster: {counts} (see files.csv)")
    if results.pending:
        lines.append(f"Written answers to mark: {results.pending:,}, in {sheet.path}")
    return [
        *lines,
        *sheet.problems,
        f"Wrote grades.csv, report.html and feedback to {store.results}",
    ]


def _result(
    student: Student,
    files: list[Submission],
    store: Store,
    sheet: WrittenSheet,
    classmates: Classmates,
) -> Result:
    if not files:
        return Result(student, "missing", explanation="No notebook was found.")
    chosen = max(files, key=lambda each: (each.status == "read", each.time))
    if chosen.status != "read":
        return Result(student, chosen.status, [f"{chosen.file}: {chosen.note}"], chosen.note)

    key = store.record(student.id)["key"]
    marks = [
        _mark(student, question, chosen.answers.get(question.name), key[question.name], sheet)
        for question in store.assignment.questions
    ]
    result = Result(student, "graded", marks=marks)
    chosen.status = "marked"
    if result.pending:
        result.status = "pending"
    if unrun := [name for name in store.assignment.forms if name not in chosen.answers]:
        result.notes.append(f"No output is saved for {listing(unrun)}.")
    if unreadable := [each.question.name for each in marks if each.feedback.status == "form"]:
        result.notes.append(f"The saved output for {listing(unreadable)} has been altered.")
    # A file that cannot be read may be a later version, so the teacher hears of those too.
    others = [each for each in files if each is not chosen]
    if others:
        result.notes.append(f"Marked {chosen.file!r}, not {listing(x.file for x in others)}.")
    for other in others:
        if other.status in ("read", "output-cleared"):
            result.status = other.status = "duplicate"
            other.note = f"{chosen.file!r} was marked, as no file has later answers."
    unexplained = {
        each.question.name: each.value
        for each in marks
        if each.feedback.status == "wrong" and not each.feedback.named
    }
    if found := classmates.source(student.id, unexplained):
        result.status = "flagged"
        result.notes.append(f"The answers to {listing(found[1])} fit the data of {found[0]!r}.")
    if chosen.others:
        result.status = "flagged"
        result.notes.append(
            f"It holds output from the handout of {listing(sorted(chosen.others))}."
        )
    return result


def _mark(student: Student, question: Question, saved: Any, key: Key, sheet: WrittenSheet) -> Mark:
    expected = key["right"][0]
    if saved is None:
        return Mark(question, None, expected, Feedback("blank"))
    try:
        value = question.kind.read(saved)
    except (ValueError, TypeError, OverflowError):
        return Mark(question, None, expected, Feedback("form", "The saved answer is unreadable."))
    if isinstance(question.kind, Written):
        return Mark(question, value, expected, sheet.mark(student.id, question, value, expected))
    return Mark(question, value, expected, mark(question, value, key))
