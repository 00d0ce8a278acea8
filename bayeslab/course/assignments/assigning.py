"""Set an assignment for a class, and make worked solutions."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from bayeslab.course.assignments.definition import Assignment, shipped
from bayeslab.course.assignments.drawing import Drawing, draw_each
from bayeslab.course.assignments.formats import load, replace_keeping, save
from bayeslab.course.assignments.notebooks import notebook
from bayeslab.course.assignments.roster import check_distinct, check_same_ids, read_roster
from bayeslab.course.assignments.store import Store, Student, digest
from bayeslab.course.files import write
from bayeslab.messages import listing, look_up, suggestion


def assign(
    which: str, roster: Path, course: Path, id_column: str | None = None, sheet: str | None = None
) -> list[str]:
    """Write a handout for each student, and say what was done. Nobody's data ever change."""
    store, assignment = _open(which, course)
    listed = read_roster(roster, id_column, sheet)
    names = {each.id: each.name for each in store.students.values()}
    check_distinct([*names, *listed])
    check_same_ids(names, listed)
    names |= {student: name or names.get(student, "") for student, name in listed.items()}
    revised = store.class_list.exists() and _check_revision(store, assignment)

    source, students, changed = digest(assignment.source), [], []
    undrawn = dict.fromkeys(each for each in names if _is_undrawn(store, each, source))
    seeds = [int(store.secret("data", student), 16) for student in undrawn]
    with closing(draw_each(assignment, seeds)) as drawings:
        for student, name in tqdm(names.items(), desc="Drawing data", unit="student", delay=1):
            drawing = next(drawings) if student in undrawn else None
            made, written = _hand_out(store, assignment, student, name, drawing)
            students.append(asdict(made))
            changed += [] if written else [store.stem(student)]
    replace_keeping(store.source, assignment.source.encode())
    new, kept = len(names) - len(store.students), len(names) - len(listed)
    save(store.class_list, students=students, outline=assignment.outline, source=source)

    lines = [f"Handouts: {len(names):,} ({new:,} new), in {store.handouts}"]
    if kept:
        lines.append(f"Kept from an earlier roster: {kept:,}.")
    if revised:
        lines.append(
            f"{store.source.name} has changed: wording and answers follow it, data do not."
        )
    if changed:
        lines.append(f"Left alone, having been edited: {listing(changed)}. Delete to start afresh.")
    return [*lines, f"Keep {store.private.parent} from students, and back it up: marking needs it."]


def solution(course: Path, student: str, name: str | None = None) -> Path:
    """Write the worked solution for one student's data."""
    store = Store.find(course, name)
    who = look_up(store.students, student, "student")
    record = store.record(student)
    text = notebook(store.assignment, who, record["tables"], record["key"])
    path = store.private / "solutions" / f"{store.stem(student)}-solution.ipynb"
    if path.exists() and path.read_bytes() != text.encode():
        raise ValueError(f"{path} exists and differs. Move or delete it to make it afresh.")
    write(path, text)
    return path


def _open(which: str, course: Path) -> tuple[Store, Assignment]:
    """A file is read afresh. A name means the course's own copy or, at first, the shipped one."""
    if which.lower().endswith(".py") and Path(which).is_file():
        return Store(course, Path(which).stem), Assignment(Path(which))
    known = shipped() | {path.stem: path for path in course.glob("private/*/*.py")}
    if which not in known:
        raise ValueError(
            f"{which!r} is neither a Python file nor an assignment. {suggestion(which, known)}"
        )
    return Store(course, which), Assignment(known[which])


def _check_revision(store: Store, new: Assignment) -> bool:
    """Whether the file has changed. It must still fit the handouts that students have."""
    old = load(store.class_list)
    if old["outline"] != new.outline:
        raise ValueError(
            f"The questions or tables of {new.name}.py no longer fit the handouts already made. "
            f"Rename the file to set it as a new assignment or, if no student has a handout yet, "
            f"delete {store.private} and {store.handouts}."
        )
    return old["source"] != digest(new.source)


def _is_undrawn(store: Store, student: str, source: str) -> bool:
    """A run that failed may have left data from a draft, for a student who was never listed."""
    path = store.record_path(student)
    return student not in store.students and not (path.exists() and load(path)["source"] == source)


def _hand_out(
    store: Store, assignment: Assignment, student: str, name: str, drawing: Drawing | None
) -> tuple[Student, bool]:
    """Bring a student's record and handout up to date. False if the handout was left alone."""
    path, source = store.record_path(student), digest(assignment.source)
    # Data are stored and never drawn again: NumPy's generators may change between versions.
    record = load(path) if path.exists() else {}
    if student in store.students and not record:
        raise ValueError(f"{path} is missing. Restore it from a backup: it holds a student's data.")
    if drawing:
        tables, key = drawing
        code = "handout-" + store.secret("code", student, tables)[:20]
        record |= {"tables": tables, "key": key, "code": code, "source": source}
    if record["source"] != source:
        record |= {"key": assignment.key(record["tables"]), "source": source}

    who = Student(student, name, record["code"])
    text = notebook(assignment, who, record["tables"])
    handout = store.handouts / f"{store.stem(student)}.ipynb"
    present = handout.read_text(encoding="utf-8", errors="replace") if handout.exists() else text
    untouched = present == text or digest(present) == record.get("handout")
    save(path, **record | ({"handout": digest(text)} if untouched else {}))
    if untouched:
        write(handout, text)
    return who, untouched
