"""From a class's submissions to its marks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from bayeslab import __version__
from bayeslab.course.assignments.copying import Classmates
from bayeslab.course.assignments.formats import as_number
from bayeslab.course.assignments.gradebooks import send_marks
from bayeslab.course.assignments.keys import keys_of, releases
from bayeslab.course.assignments.marks import Paper, choose, mark_paper, words_in
from bayeslab.course.assignments.register import Register
from bayeslab.course.assignments.reports import Result, Results
from bayeslab.course.assignments.store import Store, Student
from bayeslab.course.assignments.submissions import Submission, read_submissions
from bayeslab.course.assignments.written import WrittenSheet
from bayeslab.messages import listing


def grade(
    course: Path,
    places: Sequence[Path] = (),
    name: str | None = None,
    withdraw: Sequence[str] = (),
    restore: Sequence[str] = (),
) -> list[str]:
    """Add the submissions in these folders or zips, mark all so far and say what happened."""
    store = Store.find(course, name)
    register = _register(store, places, withdraw, restore)
    questions = store.assignment.questions
    words = (each for file in register.files for each in words_in(file, questions))
    sheet = WrittenSheet(store.results / "written.xlsx", words)
    students = tqdm(store.students, desc="Working out answers", unit="student", delay=1)
    classmates = Classmates(questions, ((x, key) for x in students for key in keys_of(store, x)))
    register.save()
    handed_in = defaultdict(list)
    for file in register.files:
        if not file.withdrawn:
            handed_in[file.student].append(file)

    results = Results(store)
    for student in tqdm(store.students.values(), desc="Marking", unit="student", delay=1):
        results.add(_result(student, handed_in[student.id], store, sheet, classmates))
    sheet.save(each for file in results.marked for each in words_in(file, questions))
    register.files = [file for file in register.files if not file.replaced]
    register.save()
    results.finish(register.files, sheet.problems)
    return [
        *_summary(results, handed_in[""], sheet),
        f"Wrote grades.csv, report.html and feedback to {store.results}",
        *send_marks(store, results.rows, results.marked),
    ]


def _register(
    store: Store, places: Sequence[Path], withdraw: Sequence[str], restore: Sequence[str]
) -> Register:
    if any(store.results.resolve().is_relative_to(place.resolve()) for place in places):
        raise ValueError("Give a folder that holds the submissions alone, and not the course.")
    register = Register(store)
    if places:
        register.add(read_submissions(places, store))
    if not register.files:
        raise ValueError("Nothing has been handed in yet. Give a folder or zip of submissions.")
    for file in withdraw:
        register.withdraw(file)
    for file in restore:
        register.withdraw(file, False)
    return register


def _summary(results: Results, strays: list[Submission], sheet: WrittenSheet) -> list[str]:
    def counted(statuses: list[str]) -> str:
        return ", ".join(f"{n:,} {status}" for status, n in Counter(statuses).most_common())

    lines = [f"Students: {counted([row['status'] for row in results.rows])}"]
    if conflicts := [row["id"] for row in results.rows if row["status"] == "conflict"]:
        lines.append(
            f"Needs your attention: differing notebooks for {listing(conflicts)}. The higher mark "
            "stands until you take one back with --withdraw FILE. See report.html."
        )
    if strays:
        counts = counted([each.status for each in strays])
        lines.append(f"Files that belong to nobody on the roster: {counts} (see files.csv)")
    if results.pending:
        lines.append(f"Written answers to mark: {results.pending:,}, in {sheet.path}")
    return [*lines, *sheet.problems]


def _result(
    student: Student,
    files: list[Submission],
    store: Store,
    sheet: WrittenSheet,
    classmates: Classmates,
) -> Result:
    carried = next((file for file in files if file.row), None)
    files = [file for file in files if file is not carried]
    if readable := [file for file in files if file.status == "read"]:
        keys, questions = keys_of(store, student.id), store.assignment.questions
        papers = [mark_paper(file, questions, keys, sheet) for file in readable]
        result = _marked(student, papers, files, classmates)
        result.notes += _unknown_release(result, store)
    elif files:
        result = Result(student, files[-1].status, [f"{x.file}: {x.note}" for x in files])
        result.explanation = files[-1].note
    else:
        result = Result(student, "missing", explanation="No notebook was found.")
    return _carry_over(result, carried, store) if carried else result


def _marked(
    student: Student, papers: list[Paper], files: list[Submission], classmates: Classmates
) -> Result:
    chosen = choose(papers)
    result = Result(student, "graded", _remarks(chosen), marks=chosen.marks, file=chosen.file)
    if result.pending:
        result.status = "pending"
    # A file that cannot be read may be a later version, so the teacher hears of those too.
    if others := [file for file in files if file is not chosen.file]:
        result.notes.append(f"Marked {chosen.file.file!r}, not {listing(x.file for x in others)}.")
    for other in others:
        if other.status in ("read", "output-cleared"):
            result.status = result.passed_over[other.file] = "duplicate"
    if flags := _flags(chosen, classmates):
        result.status = "flagged"
        result.notes += flags
    if rivals := [paper for paper in papers if not paper.is_draft_of(chosen)]:
        result.status = "conflict"
        result.explanation = "Several notebooks were handed in for you. This one earned the most."
        result.passed_over |= {paper.file.file: "conflict" for paper in rivals}
        by_time = sorted([chosen, *rivals], key=lambda paper: paper.file.time)
        scores = [f"{x.file.file!r} earns {sum(y.points for y in x.marks):g}" for x in by_time]
        result.notes.append(f"Their answers differ. So far, oldest first: {', '.join(scores)}.")
    return result


def _remarks(paper: Paper) -> list[str]:
    """What the teacher should know of answers that could not be marked as usual."""
    notes, file = [], paper.file
    if failed := [each.question.name for each in paper.marks if each.error]:
        notes.append(f"An error stopped the cell for {listing(failed)}.")
    names = [each.question.name for each in paper.marks]
    if unrun := [name for name in names if name not in file.answers and name not in failed]:
        notes.append(f"No output is saved for {listing(unrun)}.")
    if unreadable := [x.question.name for x in paper.marks if x.feedback.status == "form"]:
        notes.append(f"The saved output for {listing(unreadable)} has been altered.")
    return notes


def _unknown_release(result: Result, store: Store) -> list[str]:
    """Numbers that are wrong by every key here may be right under the student's own release."""
    if not (result.file and any(each.is_unexplained for each in result.marks)):
        return []
    release = result.file.release
    if release == __version__ or release in releases(store.record(result.student.id)):
        return []
    theirs = release or "0.1.0"
    return [f"It was answered with bayeslab {theirs}, and you have {__version__}."]


def _flags(paper: Paper, classmates: Classmates) -> list[str]:
    flags = []
    unexplained = {x.question.name: x.value for x in paper.marks if x.is_unexplained}
    if found := classmates.source(paper.file.student, unexplained):
        flags.append(f"The answers to {listing(found[1])} fit the data of {found[0]!r}.")
    if paper.file.others:
        flags.append(f"It holds output from the handout of {listing(paper.file.others)}.")
    return flags


def _carry_over(result: Result, carried: Submission, store: Store) -> Result:
    """Marks whose notebook is not in the register stand, until a notebook earns as much."""
    numbers = {name: as_number(text) for name, text in carried.row.items()}
    earned = sum(x for name in store.assignment.forms if (x := numbers.get(name, 0)) > 0)
    if result.marks and round(sum(each.most for each in result.marks) - earned, 2) >= 0:
        carried.replaced = round(result.points - earned, 2) >= 0
        return result
    names = [*store.assignment.forms, "automatic", "total"]
    row = {x: numbers[x] if numbers[x] >= 0 else carried.row[x] for x in names if x in numbers}
    note = f"These are the earlier marks of {carried.file!r}: give it again to mark it afresh."
    notes = [*filter(None, [carried.row.get("notes")]), note]
    kept = Result(result.student, carried.row.get("status", "graded"), notes, file=carried, row=row)
    if result.file:
        kept.status = kept.passed_over[result.file.file] = "conflict"
        kept.notes.append(f"{result.file.file!r} differs, and earns {result.points:g}.")
    else:
        kept.notes += result.notes
    return kept
