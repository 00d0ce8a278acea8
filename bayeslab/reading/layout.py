"""Find the table among a file's cells: its header, its rows and its columns."""

import re
from collections import Counter
from itertools import zip_longest
from statistics import median_high

from bayeslab.messages import listing, warn
from bayeslab.reading.cells import Cell, Rows
from bayeslab.reading.values import Columns, is_number

SUMMARY = re.compile(r"((grand|sub) ?-?)?totals?|sum|mean|average|合計|平均", re.I)


def find_table(rows: Rows, header: int | None) -> tuple[list[int], Columns]:
    """The line number of each row of data, and the cells of each column by its name."""
    if header is None:
        header = _header_line(rows)
    elif header not in rows:
        raise ValueError(f"Line {header} is empty. Give header= the line with the column names.")
    names = rows[header]
    body = {line: row for line, row in rows.items() if line > header and row != names}
    _drop_footer(body, names)
    if not body:
        raise ValueError(f"There are no rows of data below the column names on line {header}.")
    labels = _line_up([" ".join(str(name).split()) for name in names], body)

    columns: Columns = {}
    cells = zip_longest(*body.values(), fillvalue="")
    for place, (name, found) in enumerate(zip_longest(labels, cells, fillvalue=""), start=1):
        column: list[Cell] = list(found or [""] * len(body))
        if name in columns:
            raise ValueError(f"Two columns on line {header} are called {name!r}. Rename one.")
        unnamed = name in ("", "Unnamed: 0")
        if unnamed and (not _filled(column) or not columns and _are_row_numbers(column)):
            continue
        columns[name or f"column_{place}"] = column
    return list(body), columns


def _filled(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell != ""]


def _are_row_numbers(cells: list[Cell]) -> bool:
    return all(str(cell).isdigit() for cell in cells) and len(set(cells)) == len(cells)


def _has_number(cells: list[Cell]) -> bool:
    return any(map(is_number, cells))


def _is_remark(cells: list[Cell]) -> bool:
    first, *others = map(str, _filled(cells))
    return first.startswith("# ") or first.endswith(":") and not "".join(others).endswith(":")


def _header_line(rows: Rows) -> int:
    """The first line that is not a title, a comment or a "Date: ..." above the table."""
    counts = {line: len(_filled(row)) for line, row in rows.items()}
    usual = median_high([count for count in counts.values() if count > 1] or [1])
    lines = list(rows)
    for line, below in zip(lines, lines[1:], strict=False):
        row, under, is_apart = rows[line], rows[below], below > line + 1
        has_row_numbers = row[0] == "" and len(row) == 2 and str(under[0]).isdigit()
        is_narrow = counts[line] <= usual / 2
        is_note = _is_remark(row) or is_apart and (_has_number(row) or counts[line] < counts[below])
        is_above_header = is_note and (_is_remark(under) or not _has_number(under))
        if has_row_numbers or not (is_narrow or is_above_header):
            break
    else:
        line = lines[0]
    names = _filled(rows[line])
    if 2 * sum(map(is_number, names)) >= len(names):
        raise ValueError(
            f"Line {line} should name the columns, but holds {listing(names)}. Add a line of "
            "names above the data or, if the file has one, give its line number with header=."
        )
    return line


def _drop_footer(body: Rows, names: list[Cell]) -> None:
    """Leave out totals, and notes under the table, which would pass for data."""
    if len(_filled(names)) < 2:
        return
    left_out = {}
    lines = list(body)
    last = [body[line] for line in lines[-200:]]
    labels = Counter(_filled(row)[0] for row in last)
    has_numbers_first = 2 * sum(is_number(row[0]) for row in last) > len(last)
    for above, line in reversed(list(zip(lines, lines[1:], strict=False))):
        first, *others = _filled(body[line])
        says_total = labels[first] == 1 and SUMMARY.fullmatch(str(first).rstrip(":"))
        is_total = says_total and all(map(is_number, others))  # and not a person called Sum
        is_sentence = len(str(first).split()) > 2 or ":" in str(first) and line > above + 1
        is_note = not others and not is_number(first) and (has_numbers_first or is_sentence)
        if not (is_total or is_note):
            break
        left_out[line] = first
        del body[line]
    if left_out:
        warn(
            f"The end of the table (line {listing(sorted(left_out))}) was left out, since "
            f"{listing(reversed(left_out.values()))} looks like a total or a note, not data."
        )


def _line_up(names: list[str], body: Rows) -> list[str]:
    """The names, once it is sure that each stands above its own cells."""
    long = [line for line, row in body.items() if _filled(row[len(names) :])]
    if (
        len(long) == len(body)
        and {len(row) for row in body.values()} == {len(names) + 1}
        and [row[0] for row in body.values()] == [str(n + 1) for n in range(len(body))]
    ):
        return ["", *names]  # R's write.table gives its row numbers no heading at all
    if long:
        raise ValueError(
            f"There are {len(names)} column names, but more cells on line {listing(long)}. Look "
            "for a missing name, or a separator inside a cell (such as 1,5 with no quotes)."
        )
    named = max(place for place, name in enumerate(names, start=1) if name)
    if short := [line for line, row in body.items() if len(row) < named]:
        warn(
            f"There are {named} column names, but fewer cells on line {listing(short)}. The "
            "last columns were taken as missing there: check that no other cell was left out."
        )
    return names
