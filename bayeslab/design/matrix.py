"""The design matrix: formulaic turns the values of the factors into columns."""

from collections import Counter
from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from formulaic.parser.types import Factor, Term

from bayeslab.arrays import Array
from bayeslab.design.formula import Formula, powers
from bayeslab.limits import MAX_CELLS, MAX_COEFFICIENTS, at_most
from bayeslab.messages import listing


class Matrix:
    """Builds X. The first call learns the coding, and later calls reuse it."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.names: list[str] = []
        self.term_of: list[int] = []  # for each column, its place in `formula.terms`
        self._state: dict[str, Any] = {}
        self._spec: Any = None

    def __call__(self, columns: Mapping[str, Any], index: pd.Index) -> Array:
        terms = self.formula.terms
        values = {f.name: f.evaluate(columns, index, self._state) for f in self.formula.factors}
        if first := not self.names:
            self._check(values, len(index))
        numbers = all(type(v) is np.ndarray and v.ndim == 1 for v in values.values())
        if numbers and all(len(term) < 2 for term in terms):  # nothing to code or to multiply
            names = [term[0].name if term else "intercept" for term in terms]
            if first:
                self.names, self.term_of = names, list(range(len(terms)))
            return np.array([values.get(name, np.ones(len(index))) for name in names]).T
        if first:
            constant = [Factor("1", eval_method="literal")]
            products = [[Factor(f.name, eval_method="lookup") for f in term] for term in terms]
            products = [Term(product or constant) for product in products]  # type: ignore
            self._spec = ModelSpec(products, output="numpy", na_action="ignore")  # type: ignore
        values = {k: pd.Series(v) if type(v) is pd.Categorical else v for k, v in values.items()}
        X = self._spec.get_model_matrix(pd.DataFrame(index=range(len(index))), context=values)
        if first:
            self._spec = X.model_spec
            for i, (term, made) in enumerate(zip(terms, self._spec.structure, strict=True)):
                self.names += made.columns if term else ["intercept"]
                self.term_of += [i] * len(made.columns)
        return np.asarray(X, dtype=float)

    def _check(self, values: Mapping[str, Any], rows: int) -> None:
        if len(values) < len(self.formula.factors) or "1" in values or "intercept" in values:
            name = next((n for n in ("1", "intercept") if n in values), "like a term")
            raise ValueError(f"A column is named {name!r}, which clashes with a term: rename it.")
        widths = {name: _width(name, value) for name, value in values.items()}
        size = sum(prod(widths[factor.name] for factor in term) for term in self.formula.terms)
        widest = max(widths, key=widths.__getitem__, default="")
        remedy = "Use fewer terms" + f", or leave out {widest!r}" * (widths.get(widest, 0) > 1)
        at_most(MAX_COEFFICIENTS, size, "coefficients", f"{remedy}.")
        at_most(MAX_CELLS, size * rows, "rows × coefficients", f"{remedy}, or use fewer rows.")

    def lower_order(self) -> list[list[int]]:
        """For each column, those of the terms that are a part of its own: x and f for x:f."""
        terms, term_of = self.formula.terms, np.array(self.term_of)
        all_powers = [powers(term) for term in terms]
        parts = [
            [j for j, t in enumerate(self.term_of) if Counter() < all_powers[t] < whole]
            if whole.total() > 1
            else []
            for whole in all_powers
        ]
        for_column = [parts[t] for t in self.term_of]
        for t, term in enumerate(terms):
            if len(term) == 1 and "raw=T" in term[0].code:  # poly(x, 3, raw=True)
                own = np.flatnonzero(term_of == t).tolist()
                for k, j in enumerate(own):
                    for_column[j] = own[:k]
        return for_column


def _width(name: str, value: Any) -> int:
    """About how many columns a factor makes."""
    if not isinstance(value, pd.Categorical):
        return len(value) if isinstance(value, dict) else prod(value.shape[1:])
    levels = value.categories.tolist()
    if len(levels) < 2:
        raise ValueError(f"{name!r} is constant, {listing(levels)} in every row: leave it out.")
    if hidden := [level for level in levels if str(level).startswith("__")]:
        raise ValueError(f"A level of {name!r} cannot start with __: rename {listing(hidden)}.")
    return len(levels) - 1
