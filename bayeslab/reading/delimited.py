"""The cells of a text file.

pandas first reads the rows' different shapes, which show the columns that are plainly numbers,
and then the rows: those columns as numbers and the others as text.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.limits import at_most
from bayeslab.reading import separators, spelling
from bayeslab.reading.columns import TOP_ROWS, Column, Rows

MAX_LINES = 10_000_000
MAX_CELLS = 60_000_000
TOO_LARGE = "Read so large a file with pandas."
LONGEST_LOOK = 100_000  # characters of a line in which to look for the separator
QUOTE, NEWLINE, SPACE, TAB = b'"\n \t'
NO_SEPARATOR = "\x1f"
MASK = "\x01"  # for each digit, since pandas would read the shapes 00 and 000 as one number
MASK_DIGITS = bytes.maketrans(b"0123456789", MASK.encode() * 10)
# Whole numbers of over 15 digits do not fit a float, and 1E3 may be a code.
PLAIN = {
    mark: re.compile(rf" *[-+]?(?:0{{1,15}}|0*[{mark}]0+|0+(?:[{mark}]0*)?[eE][-+]0+) *")
    for mark in ".,"
}
# Before 3.1, pandas drops the last digits of long numbers unless it is asked not to.
IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
EXACTLY: dict[str, Any] = {} if IS_EXACT else {"float_precision": "round_trip"}


class Delimited:
    def __init__(self, text: str) -> None:
        content = text.replace("\0", "").replace(MASK, "").encode()
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if stated := re.match(rb'"?sep=([\t -~])"?(?=\n)', content, re.I):  # Excel's own first line
            self.separator, self.header = stated[1].decode(), None
            content = content[stated.end() :]
        else:
            self.separator, self.header = separators.find(_first_lines(content))
        self._delimiter = self.separator or NO_SEPARATOR
        if not content.endswith(b"\n"):
            content += b"\n"
        if self.separator == " ":
            content = _single_spaces(content)
        self.quoted = {line for line, each in _first_lines(content).items() if each[0] == '"'}
        if b'"' in content and not _is_well_quoted(content, ord(self._delimiter)):
            content = _quoted_again(content, self._delimiter)
        self._content = content

    def top(self, line: int) -> Rows:
        with _rows(self._content, self._delimiter) as rows:
            tidied = ((n, spelling.tidy(row)) for n, row in rows if n >= line)
            return {n: [*row] for n, row in islice((x for x in tidied if any(x[1])), TOP_ROWS)}

    def below(self, line: int, text: bool) -> tuple[list[Column], np.ndarray, np.ndarray]:
        lines, widths = _outline(self._content, self._delimiter)
        skipped = int(np.searchsorted(lines, line, side="right"))
        if skipped == len(lines):
            return [], lines[:0], widths[:0]
        above = io.BytesIO(self._content)
        body = self._content[sum(map(len, islice(above, int(lines[skipped]) - 1))) :]
        lines, widths = lines[skipped:], widths[skipped:]
        width = int(widths.max())
        at_most(MAX_CELLS, len(lines) * width, "cells", TOO_LARGE)
        body = _padded(body, self._delimiter, width - widths)

        shapes, codes = self._shapes(body, len(lines), width)
        numeric, mark = (set(), ".") if text else self._plain_numbers(shapes)
        cells = self._parse(
            body,
            width,
            dtype={i: float if i in numeric else object for i in range(width)},
            na_values={i: [each for each in shapes[i] if "0" not in each] for i in numeric},
            decimal=mark,
            **EXACTLY,
        )
        columns = []
        for i, written in enumerate(shapes):
            column, tidied = cells[i].to_numpy(), spelling.tidy(written)
            is_ready = i in numeric or tidied == written
            columns.append(
                Column(column, spelling.shapes(tidied), codes[i]) if is_ready else Column.of(column)
            )
        return columns, lines, widths

    def _shapes(
        self, body: bytes, rows: int, width: int
    ) -> tuple[list[list[str]], list[np.ndarray]]:
        """The different shapes in each column, and which of them each row has."""
        masked = body.translate(MASK_DIGITS).split(b"\n")[:-1]
        if len(masked) > rows:  # some cells have several lines
            ends = _row_ends(body).tolist()
            masked = [body[a + 1 : b].translate(MASK_DIGITS) for a, b in pairwise([-1, *ends])]
        places, distinct = pd.factorize(np.fromiter(masked, dtype=object, count=rows))
        del masked
        table = self._parse(b"\n".join([*distinct, b""]), width, dtype=object, na_filter=False)
        shapes, codes = [], []
        for column in table.to_numpy().T:
            which, own = pd.factorize(column)
            shapes.append([shape.replace(MASK, "0") for shape in own])
            codes.append(which.astype(np.min_scalar_type(-len(own))).take(places))
        return shapes, codes

    def _parse(self, body: bytes, width: int, **options: Any) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(body),
            sep=self._delimiter,
            names=range(width),
            keep_default_na=False,
            skip_blank_lines=False,
            **options,
        )

    def _plain_numbers(self, shapes: list[list[str]]) -> tuple[set[int], str]:
        """The most columns that pandas can read as numbers, and the decimal mark for them."""
        found = {
            mark: {i for i, each in enumerate(shapes) if _is_plain(each, mark)}
            for mark in ".,".replace(self.separator, "")
        }
        mark = max(found, key=lambda each: len(found[each]))
        return found[mark], mark


def _is_plain(shapes: list[str], mark: str) -> bool:
    return all(
        PLAIN[mark].fullmatch(each) if "0" in each else spelling.NO_NUMBER.fullmatch(each.strip())
        for each in shapes
    ) and any("0" in each for each in shapes)


def _first_lines(content: bytes) -> dict[int, str]:
    numbered = enumerate(io.BytesIO(content), start=1)
    filled = ((n, line) for n, line in numbered if line.strip())
    # A very long cell must not hide the separators after it.
    return {
        n: re.sub(r'(?<![^\t;|,"])[^\t;|,"]{1000,}', "x", line.decode())[:LONGEST_LOOK].rstrip("\n")
        for n, line in islice(filled, TOP_ROWS)
    }


def _in_quotes(characters: np.ndarray) -> np.ndarray:
    lengths = np.diff(np.flatnonzero(characters == QUOTE), prepend=0, append=len(characters))
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)


def _row_ends(content: bytes) -> np.ndarray:
    characters = np.frombuffer(content, np.uint8)
    return np.flatnonzero((characters == NEWLINE) & ~_in_quotes(characters))


def _single_spaces(content: bytes) -> bytes:
    """The text with one space between cells, however they were lined up."""
    if b"\\" in content:
        content = content.replace(b'\\"', b'""')
    characters = np.frombuffer(content, np.uint8).copy()
    is_gap = ((characters == SPACE) | (characters == TAB)) & ~_in_quotes(characters)
    characters[is_gap] = SPACE
    characters = characters[~(is_gap & np.roll(is_gap, 1))]
    is_newline = characters == NEWLINE
    is_margin = (characters == SPACE) & (np.roll(is_newline, 1) | np.roll(is_newline, -1))
    return characters[~is_margin].tobytes()


def _is_well_quoted(content: bytes, delimiter: int) -> bool:
    """Whether quotation marks stand only round whole cells, or doubled within them."""
    characters = np.frombuffer(content, np.uint8)
    quotes = np.flatnonzero(characters == QUOTE)
    outside = characters[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]
    return len(quotes) % 2 == 0 and bool(np.isin(outside, [delimiter, NEWLINE, QUOTE]).all())


def _quoted_again(content: bytes, delimiter: str) -> bytes:
    """The same cells, well quoted: for 5" in a cell, a space beside a quote, or R's \\"."""
    end = re.escape(delimiter.encode()) + b"\n"
    content = re.sub(rb'\\"(?![%b])' % end, b'""', content)
    content = re.sub(rb'" +(?=[%b])' % end, b'"', content)
    written = io.StringIO()
    with _rows(content, delimiter) as rows:
        writer = csv.writer(written, delimiter=delimiter, lineterminator="\n")
        writer.writerows(row for _, row in rows)
    return written.getvalue().encode()


@contextmanager
def _rows(content: bytes, delimiter: str) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """Each row, with the line on which it starts."""
    lines = map(bytes.decode, io.BytesIO(content))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
    line = 1

    def numbered() -> Iterator[tuple[int, list[str]]]:
        nonlocal line
        for row in reader:
            yield line, row
            line = reader.line_num + 1

    longest_cell = csv.field_size_limit(len(content) + 1)
    try:
        yield numbered()
    except csv.Error as error:
        raise ValueError(
            f'Line {line} has a quotation mark (") that does not close where its cell ends. '
            "Mend or remove it."
        ) from error
    finally:
        csv.field_size_limit(longest_cell)


def _outline(content: bytes, delimiter: str) -> tuple[np.ndarray, np.ndarray]:
    """The line on which each row starts and its number of cells, which pandas does not tell."""
    others = bytes(set(range(256)) - {ord(delimiter), QUOTE, NEWLINE})
    marks = np.frombuffer(content.translate(None, others), np.uint8)
    is_newline = marks == NEWLINE
    at_most(MAX_LINES, int(np.count_nonzero(is_newline)), "lines", TOO_LARGE)
    if b'"' not in content:  # each line is a row
        widths = np.diff(np.flatnonzero(is_newline), prepend=-1)
        return np.arange(1, len(widths) + 1, dtype=np.int32), widths.astype(np.int32)
    ends_cell = ~_in_quotes(marks) & (marks != QUOTE)
    row_ends = np.flatnonzero(is_newline[ends_cell])
    last_lines = np.flatnonzero(ends_cell.take(np.flatnonzero(is_newline))) + 1
    lines = np.append(0, last_lines[:-1]) + 1
    return lines.astype(np.int32), np.diff(row_ends, prepend=-1).astype(np.int32)


def _padded(body: bytes, delimiter: str, lacking: np.ndarray) -> bytes:
    """Rows of equal width. pandas can overflow its buffer when it pads short rows itself."""
    if not lacking.any():
        return body
    places = np.repeat(_row_ends(body), lacking)
    return np.insert(np.frombuffer(body, np.uint8), places, ord(delimiter)).tobytes()
