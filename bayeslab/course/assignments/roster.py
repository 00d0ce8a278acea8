"""Read a class list as people and course systems save it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from bayeslab.course.assignments.gradebooks import COLUMNS, Account, recognise
from bayeslab.messages import listing, look_up
from bayeslab.reading import read_table

# Headings, best first, without case, spaces or punctuation.
IDS = ["id", "studentid", "idnumber", "studentnumber", "studentno", "sid", "sisuserid"]
IDS += ["orgdefinedid", "userid", "username", "login", "email", "emailaddress"]
NAMES = [["name"], ["fullname"], ["studentname"], ["student"]]
NAMES += [
    [first, last]
    for first in ("firstname", "givenname", "forename")
    for last in ("lastname", "familyname", "surname")
]
LONGEST_ID = 100


@dataclass
class Roster:
    names: dict[str, str] = field(default_factory=dict)  # by ID; a name may be empty
    system: str = ""  # the kind of export, if it came from a course system
    accounts: dict[str, Account] = field(default_factory=dict)  # by ID
    stand_ins: list[str] = field(default_factory=list)  # IDs given to students who had none


def read_roster(
    path: Path,
    id_column: str | None = None,
    sheet: str | None = None,
    earlier: Mapping[str, Account] | None = None,
) -> Roster:
    """The class. A student whose account is among the `earlier` ones keeps the ID that they had."""
    table = read_table(path, sheet=sheet, text=True).map(lambda cell: " ".join(cell.split()))
    headings = {_bare(str(column)): column for column in table}
    roster = Roster(system=recognise(headings))
    columns = {name: column for name, column in headings.items() if any(table[column])}
    if id_column is None:
        ids = [*IDS, "identifier"] if roster.system == "worksheet" else IDS
        chosen = next((columns[name] for name in ids if name in columns), None)
        if chosen is None:
            raise ValueError(
                f"No column of {path.name} holds IDs: its headings are {listing(table, most=12)}. "
                "Put the heading 'id' above the IDs, or name their column with --id-column."
            )
    else:
        chosen = look_up(columns, _bare(id_column), f"column in {path.name} called")
    parts = next(([columns[x] for x in each] for each in NAMES if set(each) <= set(columns)), [])
    known = {login: x for x, account in (earlier or {}).items() for login in _logins(account)}

    for _, row in table.iterrows():
        student, name = row[chosen], " ".join(row[parts]).strip()
        account = {x: row.get(headings.get(_bare(x)), "") for x in COLUMNS.get(roster.system, [])}
        if (not student and _is_filler(row)) or _is_test_student(name, account):
            continue
        logins = _logins(account)
        student = next((known[login] for login in logins if login in known), student)
        if not student and logins:
            roster.stand_ins.append(student := logins[0])
        _check_id(student, row, path)
        if roster.names.setdefault(student, name) != name:
            raise ValueError(
                f"In {path.name}, {roster.names[student]!r} and {name!r} share the ID {student!r}."
            )
        if account:
            roster.accounts[student] = account
    return roster


def check_distinct(students: Iterable[str]) -> None:
    """Refuse IDs that are probably one student's, spelt in two ways."""
    seen: dict[str, str] = {}
    for student in students:
        if (other := seen.setdefault(student.casefold().lstrip("0"), student)) != student:
            raise ValueError(
                f"The IDs {other!r} and {student!r} differ only in case or leading zeros, which "
                "spreadsheets drop. Spell each ID in one way, as in any earlier roster."
            )


def check_same_ids(earlier: dict[str, str], listed: dict[str, str]) -> None:
    """Refuse a roster that gives the same class other IDs: each would get a second handout."""
    absent = {name: student for student, name in earlier.items() if name and student not in listed}
    again = [student for student in listed if student not in earlier and listed[student] in absent]
    if len(again) > max(1, len(listed) / 2):
        name = listed[again[0]]
        raise ValueError(
            f"Most of these students already have handouts under other IDs: {name!r} was "
            f"{absent[name]!r}, and is now {again[0]!r}. Name the earlier IDs with --id-column."
        )


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _is_filler(row: pd.Series) -> bool:
    """Whether the row is empty, or one of those that Canvas puts under the headings."""
    cells = set(row) - {""}
    return "Points Possible" in cells or all(
        x.startswith(("Manual Posting", "Muted")) for x in cells
    )


def _is_test_student(name: str, account: Account) -> bool:
    """Canvas's Student View adds one. Its name depends on the language, and its login is a hash."""
    is_hash = re.fullmatch(r"[0-9a-f]{40}", account.get("SIS Login ID", ""))
    is_named = name in ("Student, Test", "Test Student")
    return account.get("SIS User ID") == "" and bool(is_named or is_hash)


def _logins(account: Account) -> list[str]:
    """What a course system always knows a student by, even one with no ID."""
    canvas = account.get("ID") and f"canvas-{account['ID']}"
    logins = [canvas, account.get("Email address", "").casefold(), account.get("Identifier")]
    return [login for login in logins if login]


def _check_id(student: str, row: pd.Series, path: Path) -> None:
    if not student:
        cells = listing([cell for cell in row if cell], most=3)
        raise ValueError(f"In {path.name}, the row with {cells} has no ID. Add one or delete it.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", student, flags=re.IGNORECASE):
        raise ValueError(
            f"In {path.name}, a spreadsheet has rounded an ID to {student}. Export the list again."
        )
    if len(student) > LONGEST_ID:
        raise ValueError(
            f"In {path.name}, the ID {student[:20]!r}… is over {LONGEST_ID} characters."
        )
