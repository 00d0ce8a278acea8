"""Read a table as people save it: file → cells → layout → values."""

import os
from pathlib import Path

import pandas as pd

from bayeslab.limits import whole_number
from bayeslab.reading import cells, layout, values


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    text: bool = False,
    header: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file, as Excel, R or a person saved it.

    `sheet` names a workbook's sheet. `text=True` keeps every cell as text, and empty ones as "".
    The rest are worked out, and an error asks for one if the file leaves it in doubt: `header` is
    the line with the column names, counted from 1; `decimal` is "." or ","; and `encoding` is a
    name such as "cp1250".

    >>> import tempfile, bayeslab as bl
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = Path(folder, "plants.csv")
    ...     _ = file.write_bytes(b"My plants\\n\\nheight;seeds\\n1,5;3\\n2,25;8\\n")
    ...     bl.read_table(file)
       height  seeds
    0    1.50      3
    1    2.25      8
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    if header is not None:
        whole_number("header", header)
    rows, separator = cells.read(Path(path).expanduser(), sheet, encoding, text)
    lines, columns = layout.find_table(rows, header)
    if text:
        return pd.DataFrame({name: list(map(str, column)) for name, column in columns.items()})
    return pd.DataFrame(values.convert(columns, lines, separator, decimal))
