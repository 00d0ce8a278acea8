"""Open a file, whatever its format."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import chardet
import pandas as pd

from bayeslab.limits import at_most
from bayeslab.messages import listing, suggestion, warn
from bayeslab.reading import workbooks
from bayeslab.reading.columns import Grid
from bayeslab.reading.delimited import TOO_LARGE, Delimited

T = TypeVar("T")

MAX_BYTES = 100_000_000
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932"]
UNSURE = 0.1  # chardet's confidence; its mistakes in tests/benchmarks/reading.py all lie below this
SAVE_AGAIN = "Save it from your spreadsheet program as xlsx or as CSV UTF-8."
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
FROM_R = "an R file. Save it in R with write.csv, or read it with the package pyreadr"
READ_ELSEWHERE = {
    ".rds": FROM_R,
    ".rdata": FROM_R,
    ".rda": FROM_R,
    ".sas7bdat": "a SAS file. Read it with pandas.read_sas",
    ".xpt": "a SAS file. Read it with pandas.read_sas",
    ".parquet": "a Parquet file. Read it with pandas.read_parquet",
    ".feather": "a Feather file. Read it with pandas.read_feather",
    ".json": "a JSON file. Read it with pandas.read_json",
    ".numbers": "an Apple Numbers file. Export it as xlsx or CSV",
    ".zip": "an archive. Unpack it first",
    ".gz": "an archive. Unpack it first",
}


def read(path: Path, sheet: str | None, encoding: str | None, text: bool) -> Grid | pd.DataFrame:
    """A file's cells, or its table if the format says what each column holds."""
    if not path.exists():
        near = sorted(each.name for each in path.parent.glob("*.*") if each.name[0] != ".")
        hint = suggestion(path.name, near) if near else ""
        raise FileNotFoundError(
            f"There is no file {path.name!r} in {path.parent.resolve()}. {hint}"
        )
    _check_size(path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in READ_ELSEWHERE:
        raise ValueError(f"{path.name} is {READ_ELSEWHERE[suffix]}.")
    with path.open("rb") as file:
        start = file.read(4)

    grid: Grid
    if start == OLD_EXCEL:
        grid = _open(path, "xls", "python-calamine", lambda: workbooks.other(path, sheet))
    elif start == ZIP:
        _check_size(_open(path, "xlsx", "openpyxl", lambda: workbooks.unpacked_size(path)))
        if suffix == ".ods":
            grid = _open(path, "ods", "python-calamine", lambda: workbooks.other(path, sheet))
        else:
            grid = _open(path, "xlsx", "openpyxl", lambda: workbooks.xlsx(path, sheet, text))
    elif sheet is not None:
        raise ValueError(f"{path.name} is not a workbook, so leave out sheet=.")
    elif suffix == ".dta":
        return _open(path, "Stata", "pandas", lambda: pd.read_stata(path, preserve_dtypes=False))
    elif suffix in (".sav", ".zsav"):
        return _open(path, "SPSS", "pyreadstat", lambda: pd.read_spss(path))
    else:
        grid = Delimited(_decode(path, encoding))
    return grid


def _check_size(size: int) -> None:
    at_most(MAX_BYTES, size, "bytes to read", TOO_LARGE)


def _open(path: Path, kind: str, package: str, reader: Callable[[], T]) -> T:
    try:
        return reader()
    except ImportError as error:
        raise ValueError(
            f"{path.name} is in {kind} format, which needs the package {package}. Install it "
            f"with `pip install {package}`, or save the file as xlsx or as CSV."
        ) from error
    except (workbooks.ChoiceOfSheet, OSError):
        raise
    except Exception as error:  # each library has its own, for a damaged or locked file
        raise ValueError(
            f"{path.name} is not a readable {kind} file. Save it again, with no password, "
            "as xlsx or as CSV UTF-8."
        ) from error


def _decode(path: Path, encoding: str | None) -> str:
    content = path.read_bytes()
    guess = (
        {"encoding": encoding, "confidence": 1.0}
        if encoding
        else chardet.detect(
            content, include_encodings=ENCODINGS, no_match_encoding="cp932", max_bytes=MAX_BYTES
        )
    )
    advice = 'name its encoding, as in encoding="cp932" (Japanese) or "cp1252" (Western Windows)'
    try:
        text = content.decode(str(guess["encoding"])).lstrip("\ufeff").rstrip("\x1a")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path.name} could not be read as text. {SAVE_AGAIN} Or {advice}."
        ) from error
    if text and guess["confidence"] <= UNSURE:  # type: ignore[operator]
        words = re.findall(r"[A-Za-z]{0,12}(?:[^\0-\x7f][A-Za-z]*){1,12}", text[:100_000])
        warn(
            f"{path.name} is not in UTF-8, so its encoding was guessed. If words such as "
            f"{listing(dict.fromkeys(words), most=3) or 'those with accents'} look wrong, {advice}."
        )
    return text
