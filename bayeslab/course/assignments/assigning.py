"""Set an assignment for a class, and make worked solutions."""

import shlex
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm

from bayeslab import __version__
from bayeslab.course.assignments.definition import Assignment, check_name, shipped
from bayeslab.course.assignments.drawing import Drawing, draw_each
from bayeslab.course.assignments.formats import load, replace_keeping, save
from bayeslab.course.assignments.gradebooks import send_handouts
from bayeslab.course.assignments.keys import corrected, keys_of
from bayeslab.course.assignments.notebooks import notebook
from bayeslab.course.assignments.roster import check_distinct, check_same_ids, read_roster
from bayeslab.course.assignments.store import Store, Student, digest
from bayeslab.course.colab import install_cell
from bayeslab.course.files import write
from bayeslab.messages import listing, look_up, suggestion


def assign(
    which: str,
    roster: Path,
    course: Path,
    id_column: str | None = None,
    sheet: str | None = None,
    colab: str | None = None,
) -> list[str]:
    """Write a handout for each student, and say what was done. Nobody's data ever change."""
    store, assignment = _open(which, course)
    colab = store.settings.get("colab", "") if colab is None else colab
    if colab:
        install_cell(colab)  # a bad address is refused before anything is written
    accounts = store.settings.get("accounts", {})
    listed = read_roster(roster, id_column, sheet, accounts)
    names = {each.id: each.name for each in store.students.values()}
    check_distinct([*names, *listed.names])
    check_same_ids(names, listed.names)
    names |= {student: name or names.get(student, "") for student, name in listed.names.items()}
    revised = store.class_list.exists() and _check_revision(store, assignment)

    store.protect()
    source, students, changed = digest(assignment.source), [], []
    old = _as_it_was(store) if revised else None
    undrawn = dict.fromkeys(each for each in names if _is_undrawn(store, each, source))
    seeds = [int(store.secret("data", student), 16) for student in undrawn]
    with closing(draw_each(assignment, seeds)) as drawings:
        for student, name in tqdm(names.items(), desc="Drawing data", unit="student", delay=1):
            record = _record(store, student, source, next(drawings) if student in undrawn else None)
            if record["source"] != source:
                record = corrected(record, old, assignment)
            who = Student(student, name, record["code"])
            text = notebook(assignment, who, record["tables"], colab=colab)
            students.append(asdict(who))
            if not _hand_out(store, student, record, text):
                changed.append(store.stem(student))
    if not store.students:  # marks left in results/ by a deleted draft are not this class's
        save(store.register, files=[])
    replace_keeping(store.source, assignment.source.encode())
    new, kept = len(names) - len(store.students), len(names) - len(listed.names)
    system, accounts = listed.system or store.settings.get("system", ""), accounts | listed.accounts
    settings = {"colab": colab, "system": system, "accounts": accounts}
    save(store.class_list, students=students, outline=assignment.outline, source=source, **settings)

    lines = [f"Handouts: {len(names):,} ({new:,} new), in {store.handouts}"]
    if kept:
        lines.append(f"Kept from an earlier roster: {kept:,}.")
    if listed.stand_ins:
        lines.append(f"With no ID in the roster, and so known as: {listing(listed.stand_ins)}.")
    if revised:
        lines.append(
            f"{store.source.name} has changed: wording and answers follow it, data do not."
        )
    if changed:
        lines.append(f"Left alone, having been edited: {listing(changed)}. Delete to start afresh.")
    lines += send_handouts(store, system, accounts)
    return [*lines, f"Keep {store.private.parent} from students, and back it up: marking needs it."]


def draft(name: str, path: Path) -> list[str]:
    """Copy a shipped assignment to a file that only its owner can read, and say what comes next."""
    source = look_up(shipped(), name, "assignment")
    path = path if path.suffix == ".py" else path.with_name(f"{path.name}.py")
    check_name(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(mode=0o600, exist_ok=False)
    except FileExistsError:
        raise ValueError(f"{path} exists. Give another name.") from None
    path.write_bytes(source.read_bytes())
    return [
        f"Wrote {path}. Change its story, tables and questions: until you do, the public "
        f"solutions of {name!r} answer it.",
        f"Then: bayeslab assign {shlex.quote(str(path))} --roster roster.csv -o course",
    ]


def solution(course: Path, student: str, name: str | None = None) -> Path:
    """Write the worked solution for one student's data."""
    store = Store.find(course, name)
    who = look_up(store.students, student, "student")
    tables, key = store.record(student)["tables"], keys_of(store, student)[0]
    text = notebook(store.assignment, who, tables, key, store.settings.get("colab", ""))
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
    old = store.settings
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


def _as_it_was(store: Store) -> Assignment | None:
    """The course's copy, unless it is the very file that has been corrected."""
    text = store.source.read_text(encoding="utf-8-sig") if store.source.exists() else ""
    with suppress(ValueError):  # the correction may be to a file that no longer runs
        return store.assignment if digest(text) == store.settings["source"] else None
    return None


def _record(store: Store, student: str, source: str, drawing: Drawing | None) -> dict[str, Any]:
    # Data are stored and never drawn again: NumPy's generators may change between versions.
    path = store.record_path(student)
    record = load(path) if path.exists() else {}
    if student in store.students and not record:
        raise ValueError(f"{path} is missing. Restore it from a backup: it holds a student's data.")
    if drawing:
        tables, key = drawing
        code = "handout-" + store.secret("code", student, tables)[:20]
        record |= {"tables": tables, "code": code, "source": source}
        record |= {"key": key, "earlier": [], "releases": [__version__]}
    return record


def _hand_out(store: Store, student: str, record: dict[str, Any], text: str) -> bool:
    """Store a student's record and handout. False if the handout was left alone."""
    handout = store.handouts / f"{store.stem(student)}.ipynb"
    present = handout.read_text(encoding="utf-8", errors="replace") if handout.exists() else text
    untouched = present == text or digest(present) == record.get("handout")
    if untouched:  # first, or after an interruption the old handout would pass for an edited one
        write(handout, text)
        record = record | {"handout": digest(text)}
    save(store.record_path(student), **record)
    return untouched
