"""One piece of a formula, such as `log(x)`, and how it is worked out from the columns."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from formulaic.utils.stateful_transforms import stateful_eval

from bayeslab.design import functions
from bayeslab.design.table import in_rows, no_column
from bayeslab.limits import MAX_COEFFICIENTS, at_most
from bayeslab.messages import suggestion

TEXT = r"""(?P<text>"[^"]*"|'[^']*')"""
TOKEN = re.compile(
    rf"""`(?P<quoted>[^`]+)`|\bQ\(["'](?P<patsy>.+?)["']\)|{TEXT}|\.?\d[\w.]*"""
    r"|(?P<name>[^\W\d][\w.]*)(?=\s*(?P<after>\(|=(?!=)|))|[\^{}]"
)
ALIAS = re.compile(rf"{TEXT}|\b_(?P<number>\d+)\b")
SPELLINGS = {"^": "**", "{": "I(", "}": ")", "as.factor": "factor"}


def quoted(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"


def aliased(text: str, columns: Sequence[str]) -> str:
    """The text with column number 3 written `_3`, so that any name is safe to parse."""
    numbers = {normalize("NFC", name): i for i, name in enumerate(columns)}

    def replace(token: re.Match[str]) -> str:
        name = token["quoted"] or token["patsy"] or token["name"]
        if not name or token["after"] == "=" or token[0] in SPELLINGS:
            return SPELLINGS.get(token[0], token[0])
        if token["after"] == "(":
            return _function(name)
        if name in numbers:
            return f"_{numbers[name]}"
        if name in ("True", "False", "TRUE", "FALSE", "None", "pi", "np.pi", "numpy.pi"):
            return name
        if name.partition(".")[0] in functions.CONTRASTS:
            return name
        raise no_column(name, columns)

    return TOKEN.sub(replace, normalize("NFC", text))


def _function(name: str) -> str:
    owner, _, short = name.rpartition(".")
    known = functions.NUMPY if owner in ("np", "numpy") else functions.FUNCTIONS
    if owner == "contr" or name == "cbind" or (owner in ("", "np", "numpy") and short in known):
        return name
    if short in functions.SUMMARIES:
        raise ValueError(
            f"{name}() would be worked out afresh on new rows, and give wrong predictions. Write "
            "center(x) or scale(x), which remember the data, or put the number in the formula."
        )
    common = ["log", "exp", "sqrt", "I", "C", "center", "scale", "poly", "offset", "bs"]
    raise ValueError(f"A formula cannot use {name}(). {suggestion(short, common)}")


def called(node: ast.AST) -> str:
    """The name of the function that a node calls, if it is a call."""
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


class _CountTruths(ast.NodeTransformer):
    """Make comparisons 0 or 1: NumPy would take True + True to be True."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        return ast.BinOp(self.generic_visit(node), ast.Mult(), ast.Constant(1))  # type: ignore


@dataclass(frozen=True)
class Expression:
    code: str  # with aliases
    all_columns: tuple[str, ...]

    @cached_property
    def tree(self) -> ast.expr:
        return ast.parse(self.code, mode="eval").body

    @cached_property
    def columns(self) -> list[str]:
        numbers = [found["number"] for found in ALIAS.finditer(self.code)]
        return list(dict.fromkeys(self.all_columns[int(n)] for n in numbers if n))

    @cached_property
    def is_column(self) -> bool:
        return bool(re.fullmatch(r"_\d+", self.code))

    @cached_property
    def source(self) -> str:
        """As a formula would spell it."""
        names = self.all_columns
        return ALIAS.sub(lambda m: m["text"] or quoted(names[int(m["number"])]), self.code)

    @property
    def name(self) -> str:
        return self.columns[0] if self.is_column else self.source

    @cached_property
    def grouping(self) -> str | None:
        """The column, if this is C(column)."""
        if self.is_column or called(self.tree) not in functions.CATEGORICAL:
            return None
        inner = self.part(self.tree.args[0]) if self.tree.args else self  # type: ignore
        return inner.name if inner.is_column else None

    def part(self, node: ast.expr) -> "Expression":
        return Expression(ast.unparse(node), self.all_columns)

    def evaluate(self, values: Mapping[str, Any], index: pd.Index, state: dict[str, Any]) -> Any:
        """Its value in each row. Transforms keep what they learn in `state`."""
        if self.is_column:
            return values[self.name]
        names = {f"_{self.all_columns.index(name)}": values[name] for name in self.columns}
        try:
            with np.errstate(all="ignore"):
                scope = functions.FUNCTIONS | functions.CONSTANTS | names
                result = stateful_eval(self._runnable, scope, None, state, None)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            text = [name for name in self.columns if isinstance(values[name], pd.Categorical)]
            cause = f"{text[0]!r} is text." if text and isinstance(error, TypeError) else error
            raise ValueError(f"{self.name} cannot be worked out: {cause}") from None
        if isinstance(result, pd.Categorical):
            return result
        if isinstance(result, dict):  # a spline, with a column for each key
            numbers = np.column_stack(list(result.values()))
        else:
            numbers = np.asarray(result) if np.ndim(result) else np.full(len(index), result)
        if numbers.dtype.kind not in "fiub":
            raise ValueError(f"{self.name} gives text, not numbers. For groups, put it in C().")
        bad = ~np.isfinite(numbers).reshape(len(index), -1).all(axis=1)
        if bad.any():
            raise ValueError(
                f"{self.name} is not a finite number {in_rows(index, bad)}, as happens with the "
                "log of zero or less, or a division by zero. Change the term, or drop those rows."
            )
        return result if called(self.tree) in functions.WIDE else numbers.astype(float)

    @cached_property
    def _runnable(self) -> str:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Subscript | ast.MatMult):
                raise ValueError(f"{self.name} mixes rows. Make it a column of the data instead.")
            if isinstance(node, ast.Call) and called(node) in functions.WIDE:
                sizes = node.args[1:2] + [
                    k.value for k in node.keywords if k.arg in ("df", "degree")
                ]
                for size in sizes:
                    if isinstance(size, ast.Constant) and isinstance(size.value, int):
                        at_most(MAX_COEFFICIENTS, size.value, "coefficients", "Ask for fewer.")
        return ast.unparse(_CountTruths().visit(ast.parse(self.code, mode="eval")))
