"""Find the column names among a file's first rows."""

import re
from statistics import median_high

from bayeslab.messages import listing, warn
from bayeslab.reading import spelling
from bayeslab.reading.columns import Cell, Rows
from bayeslab.reading.spelling import NO_NUMBER, is_number

ONE_UNIT = rf"{spelling.UNIT}|[cmk]?m\^?[23]|counts?|units?|percent|K"
# In brackets, a known unit, a ratio, or a survey's question.
UNIT = re.compile(rf"[(\[].+[)\]]|(?:{ONE_UNIT})(?:[/ ].{{1,12}})?|\w{{1,4}}/\w{{1,4}}|.+ .+\?")
QUALTRICS = re.compile(r'\{"ImportId"|\{\'ImportId')


def filled(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell != ""]


def find(rows: Rows, known: int | None) -> int:
    """The first line that is not a title, a comment or a "Date: ..." above the table."""
    line = known if known is not None and known in rows else _first_of_table(rows)
    names = filled(rows[line])
    if 2 * sum(map(is_number, names)) >= len(names):
        raise ValueError(
            f"Line {line} should name the columns, but holds {listing(names)}. Add a line of "
            "names above the data or, if the file has one, give its line number with header=."
        )
    return line


def names(row: list[Cell]) -> list[str]:
    first, *others = [" ".join(str(name).split()) for name in row]
    return [re.sub(r"^# ?(?=\w\S*$)", "", first), *others]  # the # that numpy.savetxt writes


def last_line(rows: Rows, header: int, is_given: bool, text: bool) -> int:
    """Where the header ends: a survey's questions or a row of units may lie under the names."""
    below = [line for line in rows if line > header]
    for line in below[:2]:
        if QUALTRICS.match(str(filled(rows[line])[0])):
            return line
    if text or len(below) < 2:
        return header
    line, row, data = below[0], rows[below[0]], [rows[each] for each in below[1:]]
    if all(re.fullmatch("[-–—=:]+", str(cell)) for cell in filled(row)) and len(filled(row)) > 1:
        return line  # a rule, or dashes for no units
    words = _words_above_numbers(row, data)
    is_units = any(UNIT.fullmatch(spelling.plain(word)) for word in words)
    if not (is_units or len(set(words)) > 1) or row == rows[header]:
        return header
    pairs = zip(rows[header][1:], row[1:], strict=False)
    has_gaps = any(name == "" and cell != "" for name, cell in pairs)
    if not is_given and (has_gaps or not is_units):
        raise ValueError(
            f"Lines {header} and {line} both look like column names. Join them into one line, or "
            f"choose between them: header={header} or header={line}."
        )
    warn(f"Line {line} was left out, since it looks like units or labels: {listing(words)}.")
    return line


def _words_above_numbers(row: list[Cell], data: list[list[Cell]]) -> list[str]:
    """The row's words in columns of numbers, unless something in it is like the data."""
    words = []
    for place, cell in enumerate(row):
        if NO_NUMBER.fullmatch(str(cell)):
            continue
        column = [each[place] for each in data if place < len(each)]
        if is_number(cell) or cell in column or re.match(r"[<>~]? ?\d(?!/)", str(cell)):
            return []
        column = [each for each in column if not NO_NUMBER.fullmatch(str(each))]
        if 2 * sum(map(is_number, column)) > len(column):
            words.append(str(cell))
    return words


def _has_number(cells: list[Cell]) -> bool:
    return any(map(is_number, cells))


def _has_digit(cells: list[Cell]) -> bool:
    return any(re.search(r"\d", str(cell)) for cell in cells)


def _is_remark(cells: list[Cell]) -> bool:
    first, *others = map(str, filled(cells))
    return first.startswith("# ") or (first.endswith(":") and not "".join(others).endswith(":"))


def _is_commented_header(row: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether a line such as "# id,site" has data under it, and no other line of names."""
    under, *data = below
    if not str(row[0]).startswith("#") or len(row) != len(under) or _is_remark(under):
        return False
    if any(map(_has_digit, data)):
        return _has_digit(under) and not _words_above_numbers(under, data)
    recurs = any(cell == each for other in data for cell, each in zip(under, other, strict=False))
    return recurs or " " not in "".join(names(row))


def _first_of_table(rows: Rows) -> int:
    counts = {line: len(filled(row)) for line, row in rows.items()}
    usual = median_high([count for count in counts.values() if count > 1] or [1])
    lines = list(rows)
    for place, (line, below) in enumerate(zip(lines, lines[1:], strict=False)):
        row, under, is_apart = rows[line], rows[below], below > line + 1
        rest = [rows[each] for each in lines[place + 1 :]]
        is_only_name = row[:-1] in ([], [""]) and usual == 2  # beside R's unnamed row numbers
        if (is_only_name and all(map(_has_number, rest[:3]))) or _is_commented_header(row, rest):
            return line
        is_narrow = counts[line] <= usual / 2
        is_odd = _has_number(row) or counts[line] < counts[below]
        heads_one_column = usual == 1 and any(map(_has_number, rest))
        is_note = _is_remark(row) or (is_apart and (is_odd or heads_one_column))
        is_above_header = is_note and (_is_remark(under) or not _has_number(under))
        if not (is_narrow or is_above_header):
            return line
    return lines[0]
