"""Work out from a text's first lines what stands between its cells."""

import csv
import re
from itertools import groupby
from statistics import mode

from bayeslab.reading.spelling import MISSING, is_number, shape, unit_of

SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also come in numbers and notes
QUOTED = r'"(?:[^"\\]|\\.|"")*"'
WORD = re.compile(rf"{QUOTED}(?!\S)|[^ \t]+")
QUOTED_WORDS = re.compile(rf"{QUOTED}(?: +(?:{QUOTED}|[-+.,\w]+))+")


def find(lines: dict[int, str]) -> tuple[str, int | None]:
    """The separator, " " for any spaces or "" for none, and the header's line if that shows it."""
    texts = list(lines.values())
    runs = {each: _longest([n > 1 for n in _widths(texts, each)]) for each in SEPARATORS}
    separator = max(runs, key=lambda each: len(runs[each]))
    split = runs[separator]
    if (header := _spaced_header(texts, separator, len(split))) is not None:
        return " ", list(lines)[header]
    if not split or (separator == "," and _is_one_column(texts, split)):
        return "", None
    return separator, None


def _widths(lines: list[str], separator: str) -> list[int]:
    """How many cells there are in the row of which each line is a part."""
    widths: list[int] = []
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for row in reader:
        widths += [len(row)] * (reader.line_num - len(widths))
    return widths


def _longest(flags: list[bool]) -> range:
    """The longest unbroken run of true flags."""
    runs = [list(run) for flag, run in groupby(range(len(flags)), flags.__getitem__) if flag]
    run = max(runs, key=len, default=[])
    return range(run[0], run[-1] + 1) if run else range(0)


def _is_one_column(lines: list[str], split: range) -> bool:
    """Whether the commas are all in numbers, under a single name."""
    if _is_number(lines[0]) or not all(_is_number(lines[i]) for i in split):
        return False
    first = next(i for i, line in enumerate(lines) if _is_number(line))
    return all(_is_number(line) for line in lines[first - 1 :] if "," in line)


def _is_number(line: str) -> bool:
    return is_number(line.strip()) or bool(unit_of(shape(line.strip())))


def _spaced_header(lines: list[str], separator: str, rival: int) -> int | None:
    """Which line names the columns, if spaces part them as R's read.table expects.

    `rival` is the number of lines that the other separator splits.
    """
    rows = [WORD.findall(line.removeprefix("# ")) for line in lines]
    body = _longest([any(is_number(word) or word in MISSING for word in row) for row in rows])
    quoted = _longest([bool(QUOTED_WORDS.fullmatch(line.strip())) for line in lines])
    if len(quoted) > len(body) + 1 or (quoted and not body):  # as R writes text
        has_one_name = quoted.start > 0 and re.fullmatch(QUOTED, lines[quoted.start - 1])
        body = quoted if has_one_name else quoted[1:]
    uncommented = sum(not line.startswith("#") for line in lines)
    if not body or len(body) + 1 < max(rival, uncommented / 3):
        return None
    width = mode(len(rows[i]) for i in reversed(body))
    # A title such as "Survey 2024" has a number too, and so may the names.
    body = range(next(i for i in body if len(rows[i]) == width), body.stop)
    header = body.start - 1
    if header < 0 or len(rows[header]) not in (width, width - 1):
        header, body = body.start, body[1:]
    if width < 2 or not body:
        return None

    widths = _widths(lines, separator)[header : body.stop]
    if widths[0] > 1:  # then the other separator wins, unless tabs only pad the columns
        is_padded = separator == "\t" and len(set(widths)) > 1
        is_regular = all(len(row) == width for row in rows[header : body.stop])
        return header if is_padded and is_regular else None
    if len(rows[header]) == 1 and not rows[header][0].startswith('"'):
        return None  # one column, of such cells as 12 150 or Plot 1
    return header
