"""The data sets that come with the package, and what is known about each."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape

import pandas as pd

from bayeslab.bundled import bundled
from bayeslab.messages import look_up


@dataclass(frozen=True, repr=False)
class Dataset:
    """The description of one data set. `columns` gives each column's meaning and unit."""

    name: str
    title: str
    rows: int
    columns: dict[str, str]
    source: str
    terms: str

    def _heading(self) -> str:
        return f"{self.name}: {self.title} ({self.rows} rows)"

    def _credit(self) -> str:
        return f"Source: {self.source}. Terms: {self.terms}."

    def _details(self) -> str:
        columns = "".join(
            f"<li><code>{escape(column)}</code>: {escape(meaning)}</li>"
            for column, meaning in self.columns.items()
        )
        return f"<ul>{columns}</ul><p><small>{escape(self._credit())}</small></p>"

    def __repr__(self) -> str:
        columns = [f"  {column}: {meaning}" for column, meaning in self.columns.items()]
        return "\n".join([self._heading(), *columns, self._credit()])

    def _repr_html_(self) -> str:
        return f"<div><b>{escape(self._heading())}</b>{self._details()}</div>"


class Catalogue(Mapping[str, Dataset]):
    """The descriptions of the data sets, by name."""

    def __init__(self) -> None:
        text = (bundled("data") / "catalogue.toml").read_text(encoding="utf-8")
        self._entries = {name: Dataset(name, **each) for name, each in tomllib.loads(text).items()}

    def __getitem__(self, name: str) -> Dataset:
        try:
            return look_up(self._entries, name, "data set")
        except ValueError as error:
            raise KeyError(str(error)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.values()))

    def _repr_html_(self) -> str:
        """A line for each data set, which opens to show its columns, source and terms."""
        lines = "".join(
            f"<details><summary><code>{each.name}</code> {escape(each.title)} "
            f"({each.rows} rows)</summary>{each._details()}</details>"
            for each in self.values()
        )
        return f"<div>{lines}</div>"


def datasets() -> Catalogue:
    """The bundled data sets, by name, with their columns, units, sources and terms.

    >>> import bayeslab as bl
    >>> bl.datasets()["poisons"].columns["time"]
    'survival time, in units of 10 hours'
    """
    return Catalogue()


def load(name: str) -> pd.DataFrame:
    """A fresh copy of a bundled data set. `datasets()` describes them all.

    >>> import bayeslab as bl
    >>> list(bl.load("seeds").columns)
    ['N', 'y', 'x', 'f']
    """
    dataset = look_up(datasets(), name, "data set")
    return pd.read_csv(bundled("data") / f"{dataset.name}.csv", encoding="utf-8")
