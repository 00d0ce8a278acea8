"""The design matrix that formulaic would build: its columns' names, and from them its numbers."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import mul
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array


def main_effects(terms: Sequence[Sequence[str]], values: Mapping[str, Any]) -> list[list[str]]:
    """The names of each term's columns, if the intercept comes first and nothing is multiplied.

    >>> main_effects([[], ["f"]], {"f": pd.Categorical(["a", "b", "c"])})
    [['Intercept'], ['f[T.b]', 'f[T.c]']]
    """
    if not terms or terms[0] or any(len(term) != 1 for term in terms[1:]):
        return []
    return [["Intercept"]] + [
        [f"{name}[T.{level}]" for level in values[name].categories.tolist()[1:]]
        if type(values[name]) is pd.Categorical
        else [name]
        for (name,) in terms[1:]
    ]


def by_name(columns: Sequence[str], values: Mapping[str, Any], rows: int) -> Array | None:
    """Each column is a product of numbers and of dummies, as its name says: x:f[T.b].

    None where a factor has another coding or several columns, or a name could be read two ways.

    >>> values = {"x": np.array([2.0, 3.0]), "f": pd.Categorical(["a", "b"])}
    >>> by_name(["Intercept", "x:f[T.b]"], values, 2).tolist()
    [[1.0, 0.0], [1.0, 3.0]]
    """
    parts: list[tuple[str, Array, int | None]] = [("Intercept", np.ones(1), None)]
    for name, value in values.items():
        if type(value) is pd.Categorical and (value.codes >= 0).all():
            for code, level in enumerate(value.categories.tolist()):
                parts += [(f"{name}[{way}{level}]", value.codes, code) for way in ("T.", "")]
        elif type(value) is np.ndarray and value.ndim == 1:
            parts.append((name, value, None))
        else:
            return None
    known = {name: (array, code) for name, array, code in parts}
    if len(known) < len(parts) or any(":" in name for name in known):
        return None
    X = np.empty((len(columns), rows))
    for j, column in enumerate(columns):
        if any(name not in known for name in column.split(":")):
            return None
        factors = (known[name] for name in column.split(":"))
        X[j] = reduce(mul, (array if code is None else array == code for array, code in factors))
    return X.T
