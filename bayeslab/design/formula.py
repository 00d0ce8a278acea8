"""A formula, parsed and checked for spellings that do not mean what they seem to."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from math import comb

import formulaic
from formulaic.errors import FormulaicError

from bayeslab.design.expression import Expression, called
from bayeslab.design.spelling import ALIAS, TEXT, aliased, quoted
from bayeslab.limits import MAX_COEFFICIENTS, at_most

Term = tuple[Expression, ...]  # a product of factors; the intercept has none


@dataclass(frozen=True)
class Formula:
    response: Expression
    terms: tuple[Term, ...]
    offsets: tuple[Expression, ...]

    @property
    def factors(self) -> list[Expression]:
        return list(dict.fromkeys(factor for term in self.terms for factor in term))

    def with_terms(self, terms: Iterable[Term]) -> str:
        """The text of a formula with these terms instead."""
        parts = [spelling(term) for term in terms if term] + [o.source for o in self.offsets]
        parts = (parts or ["1"]) if () in self.terms else ["0", *parts]
        return f"{self.response.source} ~ {' + '.join(parts)}"


def spelling(term: Term) -> str:
    return ":".join(factor.source for factor in term)


@lru_cache(maxsize=64)
def parse(
    text: str, columns: tuple[str, ...], not_in_dot: tuple[str, ...] = (), dot: str | None = None
) -> Formula:
    """A dot stands for `dot`, or every column but the response's, the offsets' and `not_in_dot`."""
    try:
        return _parse(text, columns, not_in_dot, dot)
    except (ValueError, SyntaxError, FormulaicError) as error:
        bare = re.sub(r"`[^`]*`", "", text)
        for name in sorted(columns, key=len, reverse=True):
            awkward = quoted(name) != name and name.strip() not in ("", "0", "1")
            if awkward and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", bare):
                raise ValueError(
                    f"In a formula, put the column {name!r} between backticks: `{name}`."
                ) from None
        if isinstance(error, ValueError):
            raise
        raise ValueError(
            f"The formula {text!r} cannot be read. It should look like 'y ~ x + f', with the "
            "response on the left of one ~ and each bracket closed."
        ) from None


def _parse(
    text: str, columns: tuple[str, ...], not_in_dot: tuple[str, ...], dot: str | None
) -> Formula:
    at_most(100_000, len(text), "characters in the formula", "Use fewer predictors.")
    left, _, right = " ".join(aliased(text, columns).splitlines()).partition("~")
    response = Expression(ast.unparse(ast.parse(left.strip(), mode="eval")), columns)
    in_offsets = Expression(" ".join(re.findall(r"offset\([^)]*", right)), columns).columns
    taken = {*response.columns, *in_offsets, *not_in_dot}
    others = " + ".join(f"_{i}" for i, name in enumerate(columns) if name not in taken) or "1"
    others = others if dot is None else aliased(dot, columns)
    right = re.sub(rf"{TEXT}|(?<![\w.])\.(?![\w.])", lambda m: m["text"] or f"({others})", right)
    at_most(MAX_COEFFICIENTS, len(set(ALIAS.findall(right))), "predictors", "Use fewer.")

    if re.fullmatch(r"\s*_\d+(\s*\+\s*_\d+)*\s*", right):  # a plain sum needs no parser
        products = [(), *((code,) for code in dict.fromkeys(re.findall(r"_\d+", right)))]
    else:
        colons_as_at = re.sub(rf"{TEXT}|:", lambda m: m["text"] or "@", right)
        count = _count_terms(ast.parse(colons_as_at.strip(), mode="eval").body, response)
        at_most(MAX_COEFFICIENTS, count, "terms", "Use fewer interactions.")
        products = _products(right)
    terms = [tuple(Expression(code, columns) for code in product) for product in products]
    offsets = [term for term in terms if any(f.code.startswith("offset(") for f in term)]
    terms = [term for term in terms if term not in offsets]
    if any(len(term) > 1 for term in offsets):
        raise ValueError("offset() cannot be part of an interaction: add it with + instead.")
    if (response,) in terms:
        raise ValueError(f"{response.name!r} is the response, so take it off the right of the ~.")
    if not terms:
        raise ValueError("The formula has no terms. For a constant alone, write 'y ~ 1'.")
    return Formula(response, tuple(terms), tuple(term[0] for term in offsets))


def _products(code: str) -> list[tuple[str, ...]]:
    """formulaic's expansion of the right side into terms."""
    terms = formulaic.Formula(code)
    return [tuple(f.expr for f in term.factors if f.expr != "1") for term in terms]  # type: ignore


def _count_terms(node: ast.expr, whole: Expression) -> int:
    """At most how many terms a node makes. Arithmetic outside I() is refused on the way."""

    def expansion(node: ast.expr) -> set[frozenset[str]]:
        return set(map(frozenset, _products(ast.unparse(node).replace("@", ":"))))

    def count(node: ast.expr) -> int:
        return _count_terms(node, whole)

    def is_constant(node: ast.expr) -> bool:
        return ast.unparse(node) in ("0", "1", "-1", "+1")

    total = 0
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):  # a loop: sums are long
        total, node = total + count(node.right), node.left
    advice = "to do arithmetic"
    match node:
        case ast.Name() | ast.Call() if called(node) != "cbind":
            return total + 1
        case ast.Constant() | ast.UnaryOp() if is_constant(node):
            return total
        case ast.BinOp(left, ast.Sub(), right):
            size = max(count(left), count(right))
            if is_constant(right) or size > MAX_COEFFICIENTS or expansion(right) <= expansion(left):
                return total + size
        case ast.BinOp(left, ast.Mult() | ast.MatMult() as operator, right):
            a, b = (0 if isinstance(side, ast.Constant) else count(side) for side in (left, right))
            if a and b and (a > 1 or ast.dump(left) != ast.dump(right)):
                return total + a * b + (a + b) * isinstance(operator, ast.Mult)
        case ast.BinOp(left, ast.Pow(), ast.Constant(int(power))) if count(left) > 1:
            size = count(left)
            return total + sum(comb(size, k) for k in range(1, min(power, size) + 1))
        case ast.BinOp(op=ast.Div()):
            advice = "to divide, or a + a:b for b nested in a"
        case ast.BinOp(op=ast.BitOr()):
            raise ValueError(
                "Group-level terms such as (1 | g) are not available. Write + C(g) to give each "
                "group its own intercept."
            )
    source = whole.part(node).source.replace(" @ ", " * ")
    raise ValueError(f"In a formula, {source} is not arithmetic. Write I({source}) {advice}.")


def powers(term: Term) -> Counter[str]:
    """A term as a product of powers, so that x counts as a part of I(x ** 2) as of x:f."""

    def of(node: ast.expr) -> Counter[str]:
        match node:
            case ast.Call(ast.Name("I"), [inner]):
                return of(inner)
            case ast.BinOp(left, ast.Mult(), right):
                return of(left) + of(right)
            case ast.BinOp(left, ast.Pow(), ast.Constant(int(power))):
                return Counter({name: n * power for name, n in of(left).items()})
        return Counter([ast.unparse(node)])

    return sum((Counter([f.code]) if f.is_column else of(f.tree) for f in term), Counter())
