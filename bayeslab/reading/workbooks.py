"""The cells of a spreadsheet."""

import re
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from bayeslab.messages import listing, suggestion
from bayeslab.reading.columns import TOP_ROWS, Cell, Column, Rows
from bayeslab.reading.spelling import tidy

Merged = tuple[int, int, int]  # a cell's column, and its first and last line, each counted from 1


class ChoiceOfSheet(ValueError):
    """The file is sound, but it is not clear which sheet to read."""


class Sheet:
    separator = ""
    header: int | None = None

    def __init__(self, rows: Rows) -> None:
        self.width = max(map(len, rows.values()), default=0)
        self.rows = rows
        self.quoted: set[int] = set()

    def top(self, line: int) -> Rows:
        rows = islice(((n, row) for n, row in self.rows.items() if n >= line), TOP_ROWS)
        return {n: row + [""] * (self.width - len(row)) for n, row in rows}

    def below(self, line: int, text: bool) -> tuple[list[Column], np.ndarray, np.ndarray]:
        body = {each: row for each, row in self.rows.items() if each > line}
        columns = [Column.of(cells) for cells in zip_longest(*body.values(), fillvalue="")]
        return columns, np.array(list(body), dtype=int), np.full(len(body), self.width)


def unpacked_size(path: Path) -> int:
    with zipfile.ZipFile(path) as archive:
        return sum(part.file_size for part in archive.infolist())


def xlsx(path: Path, sheet: str | None, text: bool) -> Sheet:
    import openpyxl

    def rows_of(name: str) -> Rows:
        book[name].reset_dimensions()  # some programs record them wrongly, which would lose rows
        rows = _filled([_shown(cell, text) for cell in row] for row in book[name].iter_rows())
        _fill_down(rows, _merged(path, name))
        return rows

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it cannot keep
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        is_visible = {page.title: page.sheet_state == "visible" for page in book.worksheets}
        return _choose(path, sheet, is_visible, rows_of)


def other(path: Path, sheet: str | None) -> Sheet:
    """An xls or ods file."""
    import python_calamine as calamine

    is_xls = not zipfile.is_zipfile(path)

    def rows_of(name: str) -> Rows:
        page = book.get_sheet_by_name(name, load_merged_cells=is_xls)
        cells = page.to_python(skip_empty_area=False)
        rows = _filled((_cell(_whole(value)) for value in row) for row in cells)
        if is_xls:  # calamine does not read the merged cells of an ods file
            merged = page.merged_cell_ranges
            _fill_down(rows, [(left + 1, top + 1, end + 1) for (top, left), (end, _) in merged])
        return rows

    with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
        is_visible = {
            page.name: page.visible == calamine.SheetVisibleEnum.Visible
            for page in book.sheets_metadata
            if page.typ == calamine.SheetTypeEnum.WorkSheet
        }
        return _choose(path, sheet, is_visible, rows_of)


def _whole(value: object) -> object:
    """calamine gives 3 as 3.0."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _choose(
    path: Path, sheet: str | None, is_visible: dict[str, bool], rows_of: Callable[[str], Rows]
) -> Sheet:
    if sheet is not None and sheet not in is_visible:
        raise ChoiceOfSheet(f"There is no sheet {sheet!r}. {suggestion(sheet, is_visible)}")
    names = [sheet] if sheet is not None else [name for name in is_visible if is_visible[name]]
    filled = {name: rows for name in names if (rows := rows_of(name))}
    if len(filled) > 1:
        raise ChoiceOfSheet(
            f"{path.name} has the sheets {listing(filled, most=12)}. "
            f"Choose one, as in sheet={next(iter(filled))!r}."
        )
    return Sheet(next(iter(filled.values()), {}))


def _filled(rows: Iterable[Iterable[Cell]]) -> Rows:
    numbered = enumerate(map(list, rows), start=1)
    return {line: row for line, row in numbered if any(cell != "" for cell in row)}


def _cell(value: object) -> Cell:
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return "" if value is None else tidy([str(value).replace("\0", "")])[0]


def _shown(cell: Any, text: bool) -> Cell:
    value = _cell(cell.value)
    if text and isinstance(value, int) and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # an ID that is shown with leading zeros
    return value


def _merged(path: Path, sheet: str) -> list[Merged]:
    """An xlsx sheet's merged cells, which openpyxl leaves out when it only reads."""
    from openpyxl.utils import range_boundaries

    with zipfile.ZipFile(path) as archive:
        book, links = (
            ElementTree.fromstring(archive.read(part))
            for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        page = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    ranges = map(bytes.decode, re.findall(rb"mergeCell ref=[\"']([A-Z\d:]+)", page))  # as A2:A5
    return [(place, first, last) for place, first, _, last in map(range_boundaries, ranges)]


def _fill_down(rows: Rows, merged: list[Merged]) -> None:
    """Give a merged cell's value to each row that it stands beside."""
    lines = list(rows)
    for place, first, last in merged:
        for value in rows.get(first, [])[place - 1 : place]:
            for line in lines[bisect_right(lines, first) : bisect_right(lines, last)]:
                rows[line] += [""] * (place - len(rows[line]))
                rows[line][place - 1] = value
