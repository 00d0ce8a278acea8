"""Runs in the notebook's kernel: describe a cell's exercises so that a page can check them.

The page decides nothing about tolerances, and words no verdict. It gets a list of rules, each
with the numbers that it accepts and what `check` said of them. Of the "known" answers that fit it
takes the nearest, and failing those the first rule that fits.
"""

import ast
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from IPython import get_ipython

from bayeslab.arrays import Array
from bayeslab.course.exercises import Exercise
from bayeslab.course.exercises.kinds import NEAR_MISS, Choice, Numbers
from bayeslab.course.exercises.tolerance import near

MOST_OPTIONS = 10  # of which several may be chosen: every set of them gets its verdict
ANY = 1e300  # a margin that takes in every number; JSON has no infinity
FAR_OFF = -1.2345e200  # an answer that is no known mistake

Reference = dict[str, Any]  # a "centre" and a "margin" for each number


def set_by(source: str) -> dict[str, Any] | None:
    """The unanswered exercises that a cell checks, and the "rest" of its code; or None."""
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # IPython's magics
        return None
    checks = {each: found for each in statements if (found := _unanswered(each))}
    if not checks:
        return None
    questions = [describe(exercise) for exercise in checks.values()]
    on_page = all(question["rules"] for question in questions)
    blanks = [each for each in statements if on_page and _is_blank(each)]
    dropped = {n for s in [*checks, *blanks] for n in range(s.lineno, (s.end_lineno or 0) + 1)}
    lines = [line for n, line in enumerate(source.split("\n"), start=1) if n not in dropped]
    rest = "\n".join(lines).strip()
    return {"questions": questions, "rest": rest, "ends_with_check": statements[-1] in checks}


def _unanswered(statement: ast.stmt) -> Exercise | None:
    """The exercise in a statement such as `ex.odds.check(odds)`, if its answer is blank."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(owner, "check"), answers)) if not any(
            isinstance(node, ast.Call) for part in [owner, *answers] for node in ast.walk(part)
        ):
            shell = get_ipython()
            try:
                exercise, *values = (shell.ev(ast.unparse(part)) for part in [owner, *answers])
            except (NameError, AttributeError, LookupError):  # the cell was meant to raise
                return None
            if isinstance(exercise, Exercise) and exercise.check(*values).status == "blank":
                return exercise
    return None


def _is_blank(statement: ast.stmt) -> bool:
    """Whether this is such as `odds = ...`."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr):
        return False
    return isinstance(statement.value, ast.Constant) and statement.value.value in (..., None)


def describe(exercise: Exercise) -> dict[str, Any]:
    """An exercise as plain data. It has no "rules" if only Python can check it."""
    kind = exercise.question.kind
    found: dict[str, Any] = {
        "name": exercise.name,
        "hint": exercise.hint()._repr_html_() if exercise.question.hint else "",
        "solution": exercise.solution()._repr_markdown_(),
        "rules": [],
    }
    if isinstance(kind, Numbers):
        rules = list(_number_rules(exercise, kind))
        return found | {"names": list(kind.names), "size": kind.size, "rules": rules}
    if isinstance(kind, Choice) and not (kind.several and len(kind.options) > MOST_OPTIONS):
        rules = list(_choice_rules(exercise, kind))
        return found | {"options": list(kind.options), "several": kind.several, "rules": rules}
    return found


def _choice_rules(exercise: Exercise, kind: Choice) -> Iterator[dict[str, Any]]:
    for count in range(1, len(kind.options) + 1 if kind.several else 2):
        for chosen in itertools.combinations(kind.options, count):
            yield {"chosen": list(chosen), "verdict": exercise.check(list(chosen))._repr_html_()}


def _number_rules(exercise: Exercise, kind: Numbers) -> Iterator[dict[str, Any]]:
    def rule(reference: Reference, example: Any, rounded: bool = kind.tolerance != 0) -> dict:
        verdict = exercise.check([float(each) for each in example])._repr_html_()
        return {"accepts": accepted(reference, rounded), "verdict": verdict}

    for reference in [*exercise.key["right"], *exercise.key["mistakes"]]:
        if np.isfinite(reference["centre"]).all():
            yield rule(reference, reference["centre"]) | {"known": reference}

    # The slips that `check` knows in every exercise, in the order in which it looks for them.
    right = exercise.key["right"][0]
    centre, margin = np.array(right["centre"]), np.array(right["margin"])

    def slip(centre: Array, margin: Array, examples: list[Array], **how: bool) -> Iterator[dict]:
        """The rule of a slip, worded as for an example of it that is no known answer."""
        for example in examples:
            if not (feedback := exercise.check(example.tolist())) and not feedback.named:
                moved = {"centre": centre.tolist(), "margin": margin.tolist()}
                yield rule(right | moved, example, **how)
                return

    yield from slip(centre[::-1], margin[::-1], [centre[::-1]])
    yield from slip(100 * centre, 100 * margin, [100 * centre])
    for count in range(len(kind.names) - 1, 0, -1):
        for good in itertools.combinations(range(kind.size), count):
            is_good = np.isin(range(kind.size), good)
            example = np.where(is_good, centre, FAR_OFF)
            yield from slip(centre, np.where(is_good, margin, ANY), [example])
    misses = [centre * (1 + NEAR_MISS * part) for part in (0.99, -0.99, 0.6, -0.6)]
    yield from slip(centre, NEAR_MISS * np.abs(centre), misses, rounded=False)
    yield from slip(0 * centre, 0 * centre + ANY, [0 * centre + FAR_OFF])


def accepted(reference: Reference, rounded: bool) -> list[list[list[float]]]:
    """For each number, the ranges that `near` accepts: its margin, and roundings just outside it.

    >>> accepted({"centre": [7.046], "margin": [0.0]}, rounded=True)
    [[[7.046, 7.046], [7.0, 7.0], [7.05, 7.05]]]
    """
    found = []
    for centre, margin in zip(reference["centre"], reference["margin"], strict=True):
        low, high = centre - margin, centre + margin
        first = -math.floor(math.log10(abs(centre) or 1))  # the decimals that keep one figure
        roundings = {
            round(end + nudge * 10.0**-decimals, decimals)
            for decimals in range(first, first + 10)
            for end in (low, high)
            for nudge in (-1, 0, 1)
        }
        one = reference | {"centre": [centre], "margin": [margin]}
        outside = (each for each in sorted(roundings) if not low <= each <= high)
        found.append([[low, high], *([x, x] for x in outside if near([x], one, rounded).all())])
    return found
