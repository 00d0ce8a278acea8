"""The response and its trials, checked against what the family can describe."""

import ast
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.design.columns import as_numbers, used_levels
from bayeslab.design.expression import Expression, called
from bayeslab.design.table import in_rows
from bayeslab.families import Family
from bayeslab.messages import listing

SUCCESS = ("yes", "true", "alive", "y", "t", "success", "present", "survived")
FAILURE = ("no", "false", "dead", "n", "f", "failure", "absent", "died")


def split(response: Expression, family: Family) -> tuple[Expression, Expression | None]:
    """The response, and the trials if it was written as successes and failures."""
    tree = response.tree
    if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add):
        parts = [tree.left, tree.right]
    elif isinstance(tree, ast.Call) and called(tree) == "cbind":
        parts = tree.args
    else:
        return response, None
    if len(parts) != 2 or not family.has_trials:
        raise ValueError(
            f"{response.name} means successes and failures, which needs two parts and "
            "family='binomial'. For a sum, write I(a + b)."
        )
    successes, failures = parts
    if isinstance(failures, ast.Call) and called(failures) == "I":
        failures = failures.args[0]
    match failures:
        case ast.BinOp(total, ast.Sub(), taken) if ast.dump(taken) == ast.dump(successes):
            return response.part(successes), response.part(total)  # new rows need only N
    return response.part(successes), response.part(ast.BinOp(successes, ast.Add(), failures))


def numbers(
    response: Expression, values: Any, index: pd.Index, family: Family
) -> tuple[Array, str | None]:
    """The response as floats, and the level counted as a success if it was text."""
    if not isinstance(values, pd.Categorical):
        return values, None
    name, levels, as_factor = response.name, used_levels(values), bool(response.grouping)
    spelt = None if family.has_trials and as_factor else as_numbers(values)
    if spelt is not None and np.isfinite(spelt).all():
        return spelt, "True" if levels[-1] is True else None
    folded = [str(level).casefold() for level in values.categories]
    words = list(dict.fromkeys(str(level).casefold() for level in levels))
    if not family.has_trials:
        text = np.isnan(pd.to_numeric(folded, errors="coerce"))[values.codes]
        remedy = "use family='binomial'" if len(words) == 2 else "correct them"
        raise ValueError(
            f"The response {name!r} must be numbers for the {family.name} family, but has "
            f"{in_rows(index, text, values)}: {remedy}."
        )
    if len(words) > 2 or (len(words) == 1 and words[0] not in SUCCESS + FAILURE):
        raise ValueError(
            f"The response {name!r} must have two levels, but has {listing(levels)}. Correct "
            f"them, or name the success, as in I({name} == {levels[-1]!r})."
        )
    denials = [*FAILURE, *(no + word for word in words for no in ("not ", "non", "non-", "un"))]
    success = max(reversed(words), key=lambda word: (word in SUCCESS) - (word in denials))
    if success in FAILURE and len(words) == 1:
        return np.zeros(len(values)), SUCCESS[FAILURE.index(success)]
    y = (np.array(folded) == success)[values.codes] * 1.0
    return y, str(values[y.argmax()])


def whole(values: Array) -> Array:
    """Counts rid of rounding error, as left by proportion × trials."""
    return np.where(np.abs(values - np.round(values)) < 1e-9, np.round(values), values)


def check(
    name: str, y: Array, trials: Array, given_trials: bool, index: pd.Index, family: Family
) -> None:
    """Refuse impossible responses, with the likeliest remedy."""
    bad = ~family.supports(y, trials)
    if not bad.any():
        return
    need, remedy = family.support, "Correct or drop those rows, or choose another family."
    fractions = (y != np.round(y)).any() and y.min() >= 0
    if family.has_trials and not given_trials:
        need = "0 or 1 when no trials are given"
        remedy = "If these count successes, give the number of tries, as in trials='N'."
        if set(y) == {1, 2}:
            remedy = f"Recode it as 0 and 1, or write I({name} == 2); for counts, give trials=."
    if family.has_trials and fractions:
        remedy = "A proportion hides how many were tried: give the count of successes, and trials=."
    elif family.discrete and fractions:
        remedy = "For a rate, give the count and exposure=; for a measurement, try family='gamma'."
    raise ValueError(
        f"For the {family.name} family, {name!r} must be {need}, but has "
        f"{in_rows(index, bad, y)}. {remedy}"
    )
