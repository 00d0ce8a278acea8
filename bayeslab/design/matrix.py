"""The design matrix: formulaic turns the values of the factors into columns."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from formulaic.parser import types

from bayeslab.arrays import Array
from bayeslab.design.expression import Expression
from bayeslab.design.formula import Term, powers
from bayeslab.limits import MAX_CELLS, MAX_COEFFICIENTS, at_most
from bayeslab.messages import listing
from bayeslab.shortcuts.columns import by_name, main_effects


class Matrix:
    """Builds X. The first call learns the coding, and later calls reuse it.

    `truths` are the True/False columns. With `hidden_intercept`, factors are coded as beside an
    intercept, but its column is left out, since the family has its own.
    """

    def __init__(
        self, terms: Sequence[Term], truths: Collection[str] = (), hidden_intercept: bool = False
    ) -> None:
        self.terms = [(), *filter(None, terms)] if hidden_intercept else list(terms)
        self.factors = list(dict.fromkeys(factor for term in terms for factor in term))
        self.names: list[str] = []
        self.term_of: list[int] = []  # for each column, its place in `terms`
        self.has_levels: set[str] = set()  # the factors that are groups
        self.hidden_intercept = hidden_intercept
        self._first_column = 1 if hidden_intercept else 0
        self._truths = [f for f in self.factors if f.is_truth or f.name in truths]
        self._as_levels: list[str] | None = None  # those of them that are coded as groups
        self._state: dict[str, Any] = {}  # what transforms have learnt
        self._spec: Any = None  # formulaic's record of the coding
        self._coded: list[list[str]] = []  # and its names for each term's columns

    def __call__(self, columns: Mapping[str, Any], index: pd.Index) -> Array:
        values = self.learn(columns, index)
        if self._as_levels is None:
            self._check(values, len(index))
            self._as_levels = self._truths_that_are_groups(values, len(index))
            self.has_levels = {n for n, v in values.items() if isinstance(v, pd.Categorical)}
            self.has_levels.update(self._as_levels)
        return self._build(_with_levels(values, self._as_levels), len(index))

    def learn(self, columns: Mapping[str, Any], index: pd.Index) -> dict[str, Any]:
        """Each factor's values. Transforms such as center(x) remember the first rows they see."""
        return {f.name: f.evaluate(columns, index, self._state) for f in self.factors}

    def codings(self, columns: Mapping[str, Any], index: pd.Index) -> Array:
        """X with every numeric factor set to 1, which leaves each column's coding of its groups."""
        values = _with_levels(self.learn(columns, index), self._as_levels or [])
        ones = {name: _ones_like(v) for name, v in values.items() if name not in self.has_levels}
        return self._build(values | ones, len(index))

    def lower_order(self) -> list[list[int]]:
        """For each column, those of the terms that are a part of its own: x and f for x:f."""
        all_powers = [powers(term) for term in self.terms]
        parts = [
            [j for j, t in enumerate(self.term_of) if Counter() < all_powers[t] < whole]
            if whole.total() > 1
            else []
            for whole in all_powers
        ]
        for_column = [parts[t] for t in self.term_of]
        for t, term in enumerate(self.terms):
            if len(term) == 1 and term[0].is_raw_polynomial:
                own = self.columns_of(t)
                for k, j in enumerate(own):
                    for_column[j] = own[:k]
        return for_column

    def columns_of(self, t: int) -> list[int]:
        return [j for j, each in enumerate(self.term_of) if each == t]

    def _build(self, values: Mapping[str, Any], rows: int) -> Array:
        products = [[factor.name for factor in term] for term in self.terms]
        names = self._coded or main_effects(products, values)
        X: Any = by_name(list(chain(*names)), values, rows) if names else None
        if X is None:
            X = _by_formulaic(self._spec or _specification(products), values, rows)
            self._spec, names = X.model_spec, [each.columns for each in X.model_spec.structure]
        self._coded = names
        if not self.names:
            for t in range(self._first_column, len(self.terms)):
                own = list(map(self._plain_name, names[t])) if products[t] else ["intercept"]
                self.names += own
                self.term_of += [t] * len(own)
        return np.asarray(X, dtype=float)[:, self._first_column :]

    def _plain_name(self, name: str) -> str:
        """Against False, a True/False column is called by its own name."""
        for factor in self._as_levels or []:
            name = name.replace(f"{factor}[T.True]", factor)
        return name

    def _truths_that_are_groups(self, values: Mapping[str, Any], rows: int) -> list[str]:
        """True and False are groups, as in R. Mostly that is the same model as 1 and 0 give.

        It differs where a term has no lower term to stand for False, as in `x:wet` without `x`.
        """
        present = [set(term) for term in self.terms]

        def stands_alone(factor: Expression) -> bool:
            return any(factor in term and term - {factor} not in present for term in present)

        names = [factor.name for factor in self._truths if stands_alone(factor)]
        if not names:
            return []
        spec = _specification([[factor.name for factor in term] for term in self.terms])
        as_groups, as_numbers = (
            _by_formulaic(spec, _with_levels(values, n), rows) for n in (names, [])
        )
        return names if as_groups.shape != as_numbers.shape else []

    def _check(self, values: Mapping[str, Any], rows: int) -> None:
        if len(values) < len(self.factors) or "1" in values or "intercept" in values:
            name = next((n for n in ("1", "intercept") if n in values), "like a term")
            raise ValueError(f"A column is named {name!r}, which clashes with a term: rename it.")
        widths = {name: _width(name, value) for name, value in values.items()}
        size = sum(prod(widths[factor.name] for factor in term) for term in self.terms)
        widest, remedy = max(widths, key=widths.__getitem__, default=""), "Use fewer terms"
        if widths.get(widest, 0) > 1:
            remedy += f", or leave out {widest!r}"
        at_most(MAX_COEFFICIENTS, size, "coefficients", f"{remedy}.")
        at_most(MAX_CELLS, size * rows, "rows × coefficients", f"{remedy}, or use fewer rows.")


def _specification(products: list[list[str]]) -> Any:
    constant = [types.Factor("1", eval_method="literal")]
    factors = [[types.Factor(name, eval_method="lookup") for name in names] for names in products]
    terms: Any = [types.Term(product or constant) for product in factors]
    return ModelSpec(terms, output="numpy", na_action="ignore")  # type: ignore[arg-type]


def _by_formulaic(spec: Any, values: Mapping[str, Any], rows: int) -> Any:
    context = {k: pd.Series(v) if type(v) is pd.Categorical else v for k, v in values.items()}
    return spec.get_model_matrix(pd.DataFrame(index=range(rows)), context=context)


def _with_levels(values: Mapping[str, Any], truths: list[str]) -> dict[str, Any]:
    result = dict(values)
    for name in truths:
        if not np.isin(values[name], [0, 1]).all():
            raise ValueError(f"{name!r} must be True or False, as it was in the model's data.")
        result[name] = pd.Categorical.from_codes(values[name].astype(int), ["False", "True"])
    return result


def _ones_like(value: Any) -> Any:
    """Of a factor with one column or several, named as they were."""
    ones = value.copy()
    for key in list(ones) if isinstance(ones, dict) else [slice(None)]:
        ones[key] = np.ones_like(ones[key])
    return ones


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
