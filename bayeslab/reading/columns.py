"""A table's columns, before it is decided what each holds."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pandas as pd

from bayeslab.reading import spelling
from bayeslab.reading.spelling import UNDER, Form

Cell = str | int | float  # only a workbook has numbers
Rows = dict[int, list[Cell]]  # by line number, without the empty ones
TOP_ROWS = 100  # the separator and the header are looked for in these


@dataclass
class Column:
    """Cells, and the shape of each: that of row i is `shapes[codes[i]]`.

    The cells are text, or floats if pandas could read them all, taking any mark as a decimal mark.
    """

    cells: np.ndarray
    shapes: list[str]
    codes: np.ndarray
    _numbers: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, cells: Sequence[Cell] | np.ndarray) -> Self:
        places, distinct = pd.factorize(np.asarray(cells, dtype=object))
        texts = spelling.tidy(list(map(str, distinct)))
        shapes = np.array(spelling.shapes(texts), dtype=object)
        shapes[[isinstance(cell, float) for cell in distinct]] = spelling.STORED
        codes, shapes = pd.factorize(shapes)
        return cls(np.array(texts, dtype=object)[places], list(shapes), codes[places])

    def take(self, rows: np.ndarray) -> "Column":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.shapes)) > 0
        shapes = [shape for shape, is_used in zip(self.shapes, used, strict=True) if is_used]
        return Column(self.cells[rows], shapes, (np.cumsum(used) - 1).astype(codes.dtype)[codes])

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == object

    @cached_property
    def forms(self) -> np.ndarray:
        """The form of each shape."""
        return np.array([spelling.form(shape) for shape in self.shapes], dtype=np.uint8)

    @cached_property
    def _row_forms(self) -> np.ndarray:
        return self.forms.take(self.codes)

    def has(self, form: Form, rows: int | slice = slice(None)) -> np.ndarray:
        return (self._row_forms[rows] & form.value) > 0

    def where(self, test: Callable[[str], object]) -> np.ndarray:
        """Which rows have a shape that passes the test."""
        return np.array([bool(test(shape)) for shape in self.shapes], dtype=bool).take(self.codes)

    def written(self) -> list[str]:
        """The shapes, but for those of missing values."""
        return [self.shapes[i] for i in np.flatnonzero((self.forms & Form.NO_VALUE.value) == 0)]

    def marks(self) -> str:
        """The decimal marks under which every cell is a number or missing."""
        return "".join(m for m in ".," if np.all(self.forms & (UNDER[m] | Form.NO_VALUE).value))

    def is_mostly_numbers(self) -> bool:
        numbers = np.count_nonzero(self.has(Form.NUMBER))
        words = np.count_nonzero(~self.has(Form.NUMBER | Form.NO_VALUE))
        return bool(numbers > 0 and numbers >= words)

    @cached_property
    def without_unit(self) -> tuple["Column", str]:
        """The numbers and their unit, if they all have the same one, as 12% and 15% do."""
        with_digits = (shape for shape in self.shapes if "0" in shape)
        unit = spelling.unit_of(next(with_digits, ""))
        if not unit or any(spelling.unit_of(shape) != unit for shape in with_digits):
            return self, ""
        has_unit, cells = self.where(lambda shape: "0" in shape), self.cells.copy()
        cells[has_unit] = spelling.plain("\0".join(cells[has_unit])).replace(unit, "").split("\0")
        return Column.of(cells), unit

    def numbers(self, mark: str) -> np.ndarray:
        """Each cell's number under this decimal mark, and NaN if it has none."""
        if not self.is_text:
            if not any(spelling.OTHER[mark] in shape and "0" in shape for shape in self.shapes):
                return self.cells
            return np.where(self.has(Form.DOUBTFUL), np.round(1000 * self.cells), self.cells)
        if mark not in self._numbers:
            self._numbers[mark] = self._parse(mark)
        return self._numbers[mark]

    def _parse(self, mark: str) -> np.ndarray:
        numbers = np.full(len(self.cells), np.nan)
        is_stored = self.where(lambda shape: shape == spelling.STORED)
        numbers[is_stored] = self.cells[is_stored].astype(float)
        is_written = self.has(UNDER[mark]) & ~is_stored
        standard = str.maketrans(dict.fromkeys(".,'’ ") | {mark: "."})
        written = spelling.plain("\n".join(self.cells[is_written])).translate(standard)
        numbers[is_written] = np.array(written.split(), dtype=float)
        return numbers

    def text(self) -> list[str]:
        return self.cells.tolist()

    def show(self, row: int) -> str:
        """One cell as it was written, or nearly."""
        cell, shape = self.cells[row], self.shapes[self.codes[row]]
        if self.is_text or np.isnan(cell):
            return str(cell) if self.is_text else shape
        fixed = re.fullmatch(r"[-+]?0*([.,])(0+)", shape)
        return f"{cell:.{len(fixed[2])}f}".replace(".", fixed[1]) if fixed else f"{cell:.15g}"


@dataclass
class Table:
    columns: dict[str, Column]
    lines: np.ndarray  # the line of the file on which each row starts
    widths: np.ndarray  # how many cells each row had there
    separator: str  # "" if there is none: a workbook, or one column

    def drop(self, rows: Sequence[int] | np.ndarray) -> None:
        if len(rows):
            keep = np.ones(len(self.lines), dtype=bool)
            keep[rows] = False
            self.lines, self.widths = self.lines[keep], self.widths[keep]
            for name, column in self.columns.items():
                self.columns[name] = column.take(keep)

    def filled(self, row: int) -> list[str]:
        """The cells of a row that hold something, or else one empty cell."""
        return [cell for column in self.columns.values() if (cell := column.show(row))] or [""]

    def is_set_apart(self, row: int) -> bool:
        """Whether an empty line comes before this row, though not before most."""
        gaps = np.diff(self.lines[max(row - 3, 0) : row + 1])
        return len(gaps) > 0 and gaps[-1] > gaps[:-1].max(initial=1)


class Grid(Protocol):
    """The cells of a text file or of a sheet."""

    separator: str
    header: int | None  # its line, if finding the separator has shown it
    quoted: set[int]  # the lines, among the top ones, that start with a quotation mark

    def top(self, line: int) -> Rows:
        """The first rows from this line on."""

    def below(self, line: int, text: bool) -> tuple[list[Column], np.ndarray, np.ndarray]:
        """The columns of the rows below a line, and each row's line and number of cells."""
