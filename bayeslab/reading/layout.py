"""Find the table in a grid of cells: its rows, and the name that belongs to each column."""

import re
from collections.abc import Callable

import numpy as np

from bayeslab.messages import listing, warn
from bayeslab.reading import headers
from bayeslab.reading.columns import TOP_ROWS, Column, Grid, Table
from bayeslab.reading.spelling import NO_NUMBER, Form, is_number

YEARS = range(1800, 2101)
REMARK = re.compile(r"[#*†] |[*†]\w|※|```|[^\W\d][\w ]*[:：](?: |$)")


def find_table(grid: Grid, header: int | None, text: bool) -> Table:
    top = grid.top(header or 1)
    if not top and header is None:
        raise ValueError("The file is empty.")
    line = header or headers.find(top, grid.header)
    if line not in top:
        raise ValueError(f"Line {line} is empty. Give header= the line with the column names.")
    written = top[line]
    if grid.separator == " " and written[0] == "#":
        written = written[1:]
    names = headers.names(written)
    end = headers.last_line(top, line, header is not None, text)
    columns, lines, widths = grid.below(end, text)
    columns += [Column.of([""] * len(lines)) for _ in names[len(columns) :]]

    table = Table({str(i): each for i, each in enumerate(columns)}, lines, widths, grid.separator)
    del columns
    table.drop(np.flatnonzero(_is_empty(table) | _repeats(table, list(map(str, written)))))
    if not len(table.lines):
        raise ValueError(f"There are no rows of data below the column names on line {line}.")
    _drop_notes(table, len(names), text)

    is_from_r = line in grid.quoted and (names[0] == "" or table.lines[0] in grid.quoted)
    if _has_row_names(table, len(names), is_from_r):
        names = ["", *names]
    _check_widths(table, names)
    _name_columns(table, names, line, is_from_r)
    return table


def _is_empty(table: Table) -> np.ndarray:
    is_empty = np.ones(len(table.lines), dtype=bool)
    for column in table.columns.values():
        is_empty &= column.has(Form.EMPTY)
    return is_empty


def _repeats(table: Table, header: list[str]) -> np.ndarray:
    """Which rows are the header again, as when files are joined."""
    pairs = zip(header, table.columns.values(), strict=False)
    named = [(name, column) for name, column in pairs if name and not is_number(name)]
    if not (named and all(column.is_text for _, column in named)):
        return np.zeros(len(table.lines), dtype=bool)
    return np.all([column.cells == name for name, column in named], axis=0)


def _drop_notes(table: Table, width: int, text: bool) -> None:
    """Leave out remarks under the table, which would pass for data."""
    first = next(each for each in table.columns.values() if not each.has(Form.EMPTY).all())
    if not first.is_text:
        return
    last = np.arange(max(len(table.lines) - TOP_ROWS, 0), len(table.lines))
    counts = sum(~each.has(Form.EMPTY)[last] for each in table.columns.values())
    is_data = (counts > 1) | (width == 1)  # surely enough for a note to be judged against them
    notes: list[int] = []
    for row in last[:0:-1].tolist():
        labels = list(filter(None, first.cells[last[is_data & (last < row)]]))
        if not (first.cells[row] and labels and _is_note(table, row, labels, text)):
            break
        notes.insert(0, row)
    if notes:
        warn(
            f"The end of the table (line {listing(table.lines[notes].tolist())}) was left out, "
            f"since {listing(table.filled(row)[0][:60] for row in notes)} looks like a note."
        )
        table.drop(notes)


def _is_note(table: Table, row: int, labels: list[str], text: bool) -> bool:
    """`labels` are the first cells of the rows above. A lone ID or name is data."""
    label, *others = table.filled(row)
    is_apart, has_numbers = table.is_set_apart(row), any(map(is_number, others))
    if REMARK.match(label) or label == "#":
        is_full = has_numbers and len(others) + 1 == len(table.filled(0))
        return not _most(REMARK.match, labels) and (is_apart or not is_full)
    if is_number(label) or NO_NUMBER.fullmatch(label) or has_numbers or (others and not is_apart):
        return False
    words = len(label.split())
    if _most(is_number, labels):  # among numbers even one word is odd, unless they are IDs
        is_lone_word = not (others or text or re.search(r"\d", label))
        return words > 2 or (is_lone_word and len(table.columns) > 1)
    longest = max(len(each.split()) for each in labels)
    return not others and words > max(longest + (0 if is_apart else 2), 2)


def _most(test: Callable[[str], object], labels: list[str]) -> bool:
    return 2 * sum(bool(test(each)) for each in labels) > len(labels)


def _has_row_names(table: Table, named: int, is_from_r: bool) -> bool:
    """Whether each row starts with a name that has no heading, as R's write.table writes it."""
    first, *others = table.columns.values()
    if len(others) < named or np.any(table.widths != named + 1) or others[-1].has(Form.EMPTY).all():
        return False
    if len(set(first.cells.tolist())) < len(table.lines):
        return False
    if is_from_r or table.separator == " ":
        return True
    if table.separator == ",":  # where the extra cell may be the end of 1,5
        return _are_row_numbers(first, False) and any("." in "".join(c.shapes) for c in others)
    if not _are_row_numbers(first, False):
        warn(
            "Each row has one cell more than there are column names, so the first was taken as "
            "the row's name, as in R. Check that no column name was left out."
        )
    return True


def _are_row_numbers(column: Column, is_from_r: bool) -> bool:
    """Whether the cells count the rows. R's may have gaps, but so do doses and years."""
    if not all(re.fullmatch("0+", shape) for shape in column.shapes):
        return False
    numbers = column.numbers(".")
    if numbers[0] <= 1 and np.all(np.diff(numbers) == 1):
        return True
    least, most = int(numbers.min()), int(numbers.max())
    is_dense = most - least < 2 * len(numbers) - 1 and len(np.unique(numbers)) == len(numbers)
    return is_from_r and least > 0 and is_dense and not (least in YEARS and most in YEARS)


def _check_widths(table: Table, names: list[str]) -> None:
    """Make sure that each name stands above its own cells."""
    beyond = [~each.has(Form.EMPTY) for each in list(table.columns.values())[len(names) :]]
    if beyond and (long := table.lines[np.any(beyond, axis=0)].tolist()):
        raise ValueError(
            f"There are {len(names)} column names, but more cells on line {listing(long)}. Look "
            "for a missing name, or a separator inside a cell (such as 1,5 with no quotes). If "
            "the names are on another line, give its number with header=."
        )
    named = max(place for place, name in enumerate(names, start=1) if name)
    if short := table.lines[table.widths < named].tolist():
        problem = f"There are {named} column names, but fewer cells on line {listing(short)}."
        if table.separator == " ":
            raise ValueError(f"{problem} With spaces between columns, write NA in an empty cell.")
        warn(
            f"{problem} The last columns were taken as missing there: check that no other cell "
            "was left out."
        )


def _name_columns(table: Table, names: list[str], line: int, is_from_r: bool) -> None:
    named: dict[str, Column] = {}
    for place, (name, column) in enumerate(zip(names, table.columns.values(), strict=False), 1):
        if name in named:
            raise ValueError(
                f"Two columns on line {line} are called {name!r}. Rename one. If the header has "
                "two rows, join them into one, or choose between them with header=."
            )
        is_empty = column.has(Form.EMPTY).all()
        is_unnamed = name in ("", "Unnamed: 0")
        if not (is_unnamed and (is_empty or (not named and _are_row_numbers(column, is_from_r)))):
            named[name or f"column_{place}"] = column
    table.columns = named
