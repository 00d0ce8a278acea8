"""A file's cells, before anything is known of what they mean."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import chardet

from bayeslab.limits import at_most
from bayeslab.messages import listing, look_up, suggestion

Cell = str | int | float  # only a workbook has numbers
Rows = dict[int, list[Cell]]  # by line number, without the empty ones

MAX_BYTES = 100_000_000
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932"]
SEPARATORS = "\t;|,"  # a tie goes to the first, since commas also come in numbers and notes
SAVE_AGAIN = "Save it from your spreadsheet program as xlsx or as CSV UTF-8."


def read(path: Path, sheet: str | None, encoding: str | None, text: bool) -> tuple[Rows, str]:
    """The rows of a file, and its separator ("" for a workbook)."""
    if not path.exists():
        near = sorted(each.name for each in path.parent.glob("*.*") if each.name[0] != ".")
        hint = suggestion(path.name, near) if near else ""
        raise FileNotFoundError(
            f"There is no file {path.name!r} in {path.parent.resolve()}. {hint}"
        )
    _check_size(path.stat().st_size)
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        rows, separator = _workbook(path, sheet, text), ""
    elif sheet is not None:
        raise ValueError(f"{path.name} is not an xlsx workbook, so leave out sheet=.")
    else:
        rows, separator = _delimited(_decode(content, path, encoding))
    if not rows:
        raise ValueError(f"{path.name} is empty.")
    return rows, separator


def _check_size(size: int) -> None:
    at_most(MAX_BYTES, size, "bytes to read", "Read so large a file with pandas.")


def _decode(content: bytes, path: Path, encoding: str | None) -> str:
    encoding = encoding or str(
        chardet.detect(content, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    )
    try:
        return content.decode(encoding).lstrip("\ufeff").rstrip("\x1a")
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"{path.name} could not be read as text. {SAVE_AGAIN}") from error


def _delimited(text: str) -> tuple[Rows, str]:
    if stated := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.I):  # Excel's own first line
        separator, text = stated[1], text[stated.end() :]
    else:
        runs = {each: _longest_run(text, each) for each in SEPARATORS}
        separator = max(runs, key=runs.__getitem__) if any(runs.values()) else ","
    text = re.sub(rf'" +(?={re.escape(separator)}|[\r\n]|$)', '"', text)
    reader = _reader(text, separator, strict=True)
    rows: Rows = {}
    line = 1
    try:
        for row in reader:
            if any(stripped := [_strip(cell) for cell in row]):
                rows[line] = list(stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f'Line {line} has a quotation mark (") that does not close where its cell ends. '
            "Mend or remove it."
        ) from error
    return rows, separator


def _reader(text: str, separator: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _longest_run(text: str, separator: str) -> int:
    """The most lines in a row, near the top, that this separator splits."""
    rows = (row for row in _reader(text[:100_000], separator) if "".join(row).strip())
    runs = groupby(len(row) > 1 for row in islice(rows, 100))
    return max((len(list(run)) for is_split, run in runs if is_split), default=0)


def _strip(cell: str) -> str:
    if cell.isascii() and "=" not in cell:
        return cell.strip()
    if cell.startswith('="') and cell.endswith('"'):  # how exports keep Excel off leading zeros
        cell = cell[2:-1]
    return unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff")


def _workbook(path: Path, sheet: str | None, text: bool) -> Rows:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it cannot keep
        try:
            _check_size(sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
            raise ValueError(f"{path.name} is not a readable xlsx file. {SAVE_AGAIN}") from error
        pages = {page.title: page for page in book.worksheets}
        if sheet is not None:
            return _sheet(look_up(pages, sheet, "sheet"), text)
        visible = [name for name, page in pages.items() if page.sheet_state == "visible"]
        filled = {name: rows for name in visible if (rows := _sheet(pages[name], text))}
    if len(filled) > 1:
        raise ValueError(
            f"{path.name} has the sheets {listing(filled, most=12)}. "
            f"Choose one, as in sheet={next(iter(filled))!r}."
        )
    return next(iter(filled.values()), {})


def _sheet(page: Any, text: bool) -> Rows:
    page.reset_dimensions()  # some programs record them wrongly, which would lose rows
    rows = {n: [_cell(each, text) for each in row] for n, row in enumerate(page.iter_rows(), 1)}
    rows = {n: row for n, row in rows.items() if any(cell != "" for cell in row)}
    width = max(map(len, rows.values()), default=0)
    return {n: row + [""] * (width - len(row)) for n, row in rows.items()}


def _cell(cell: Any, text: bool) -> Cell:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) not in (int, float):
        return "" if value is None else _strip(str(value))
    if text and re.fullmatch("0+", cell.number_format):  # an ID that is shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    return value
