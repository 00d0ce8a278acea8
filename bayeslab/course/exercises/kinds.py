"""The kinds of answer: numbers, a function, a choice and written text."""

import copy
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.course.exercises.answers import (
    Blank,
    Kind,
    WrongForm,
    as_floats,
    describe,
    figures,
    is_blank,
)
from bayeslab.course.exercises.tolerance import RELATIVE, margins, near, nearer, overlap
from bayeslab.messages import counted, listing

LONGEST_TEXT = 10_000  # characters; a spreadsheet's cell holds about three times as many
NEAR_MISS = 0.05  # the most that rounding to two figures can lose


@dataclass(frozen=True)
class Numbers(Kind):
    """One number, or several in a set order."""

    size: int = 1
    names: Sequence[str] = ()
    tolerance: float | None = None

    def convert(self, answer: Any) -> list[float]:
        wanted = "one number" if self.size == 1 else f"{self.size} numbers"
        if self.names:
            wanted += f" ({', '.join(self.names)})"
            labelled = isinstance(answer, Mapping | pd.Series | pd.DataFrame)
            if labelled and all(name in answer for name in self.names):
                answer = [answer[name] for name in self.names]
        values = as_floats(answer, wanted)
        if len(values) != self.size:
            raise WrongForm(f"The answer should be {wanted}, but yours has {len(values):,}.")
        if not np.isfinite(values).all():
            raise WrongForm(
                f"Your answer is {figures(values)}. Look for a division by zero, "
                "the log of zero or of a negative number, or a missing value."
            )
        return values.tolist()

    def reference(self, runs: Sequence[Any]) -> Any:
        return margins(runs, self.tolerance)

    def share(self, value: Any, reference: Any) -> float:
        right = near(value, reference, rounded=self.tolerance != 0).tolist()
        return sum(right) / len(right) if self.names else float(all(right))

    def is_nearer(self, value: Any, wrong: Any, right: Any) -> bool:
        return nearer(value, wrong, right)

    def could_pass(self, wrong: Any, right: Any) -> bool:
        return overlap(wrong, right)

    def difference(self, value: Any, reference: Any) -> str:
        right = near(value, reference, rounded=self.tolerance != 0)
        if near(value[::-1], reference).all() and self.size > 1:
            return "The numbers are right, but in the opposite order."
        if near(np.divide(value, 100), reference).all():
            return "That looks like a percentage. Give it as a fraction of 1."
        if right.any() and self.names:
            wrong = [name for name, good in zip(self.names, right, strict=True) if not good]
            return f"Part of it is right. Look again at {listing(wrong)}."
        if self.tolerance != 0 and np.allclose(value, reference["centre"], rtol=NEAR_MISS, atol=0):
            return "Check each step of your method and, if you rounded, keep more digits."
        return ""

    def show(self, value: Any) -> str:
        return figures(value)

    def show_reference(self, reference: Any) -> str:
        return figures(reference["centre"])


@dataclass(frozen=True)
class Function(Kind):
    """A function, known by its values at set points. Each point is a sequence of arguments."""

    at: Sequence[Sequence[Any]] = ()
    tolerance: float = RELATIVE

    def convert(self, answer: Any) -> list[list[Any]]:
        if not callable(answer):
            raise WrongForm(
                f"The answer should be a function, but yours is {describe(answer)}. "
                "Give the function's name alone, without brackets."
            )
        # JSON has no infinity, which is a fair value for a log density.
        return [
            [x if np.isfinite(x) else str(x) for x in _call(answer, point)] for point in self.at
        ]

    def read(self, recorded: Any) -> list[list[float]]:
        if not isinstance(recorded, list) or len(recorded) != len(self.at):
            raise WrongForm("The function was recorded at other points.")
        return [[float(x) for x in values] for values in recorded]

    def reference(self, runs: Sequence[Any]) -> Any:
        if np.isnan(np.concatenate(self.read(runs[0]))).any():
            raise ValueError("the function gives nan at one of the set points")
        return [margins(values, self.tolerance) for values in zip(*runs, strict=True)]

    def share(self, value: Any, reference: Any) -> float:
        return float(not self.difference(value, reference))

    def could_pass(self, wrong: Any, right: Any) -> bool:
        return all(map(overlap, wrong, right))

    def difference(self, value: Any, reference: Any) -> str:
        for point, given, right in zip(self.at, value, reference, strict=True):
            if not near(given, right, rounded=False).all():
                return (
                    f"Called with {_arguments(point)}, your function gives {figures(given)}, "
                    f"but it should give {figures(right['centre'])}."
                )
        return ""

    def show(self, value: Any) -> str:
        return "a function with values " + figures([x for values in value for x in values])

    def show_reference(self, reference: Any) -> str:
        return self.show([each["centre"] for each in reference])


def _arguments(point: Sequence[Any]) -> str:
    with np.printoptions(threshold=6, precision=4):
        return "`(" + ", ".join(getattr(x, "__name__", None) or str(x) for x in point) + ")`"


def _call(function: Any, point: Sequence[Any]) -> list[float]:
    """What a student's function returns for copies of the arguments."""
    try:
        inspect.signature(function).bind(*point)
    except TypeError:
        count = counted(len(point), "argument")
        raise WrongForm(f"Your function should take {count}, as in {_arguments(point)}.") from None
    except ValueError:
        pass  # some built-in functions do not tell their arguments
    try:
        with np.errstate(all="ignore"):
            result = function(*copy.deepcopy(point))
    except Exception as error:
        if "ellipsis" in str(error) or isinstance(error, NotImplementedError):
            raise Blank from None
        raise WrongForm(
            f"Called with {_arguments(point)}, your function stopped with "
            f"`{type(error).__name__}: {str(error)[:200]}`. Call it yourself to see where."
        ) from None
    if is_blank(result):
        raise Blank("Your function needs a `return` line." if result is None else "")
    if isinstance(result, bool) or getattr(result, "dtype", None) == np.bool_:
        result = result * 1.0
    try:
        return as_floats(result, "numbers").tolist()
    except WrongForm:
        raise WrongForm(
            f"Your function should return numbers, but its result is {describe(result)}."
        ) from None


@dataclass(frozen=True)
class Choice(Kind):
    """One of the options, or with `several` any set of them. Case and spaces do not matter."""

    options: Sequence[str] = ()
    several: bool = False

    def convert(self, answer: Any) -> list[str]:
        def key(option: Any) -> str:
            return "".join(str(option).casefold().split())

        known = {key(option): option for option in self.options}
        if isinstance(answer, str) and self.several and key(answer) not in known:
            answer = answer.split(",")
        if isinstance(answer, np.ndarray | pd.Index | pd.Series):
            answer = np.ravel(answer).tolist()
        many = isinstance(answer, list | tuple | set)
        chosen = {key(each) for each in (answer if many else [answer])}
        if not chosen:
            raise Blank
        if not chosen <= set(known) or (len(chosen) > 1 and not self.several):
            how = "a list of one or more" if self.several else "one"
            raise WrongForm(f"The answer should be {how} of {listing(self.options, most=12)}.")
        return [option for name, option in known.items() if name in chosen]

    def could_pass(self, wrong: Any, right: Any) -> bool:
        return False  # an option that is a mistake for one student's data is right for another's

    def difference(self, value: Any, reference: Any) -> str:
        return "What you chose is right, but there is more." if set(value) < set(reference) else ""

    def show(self, value: Any) -> str:
        return ", ".join(value)


@dataclass(frozen=True)
class Written(Kind):
    """A few sentences, which a person marks."""

    def convert(self, answer: Any) -> str:
        if not isinstance(answer, str):
            raise WrongForm(
                f"The answer should be text in quotation marks, but yours is {describe(answer)}."
            )
        if len(answer) > LONGEST_TEXT:
            raise WrongForm(f"Please shorten your answer to {LONGEST_TEXT:,} characters.")
        return inspect.cleandoc(answer).strip().encode(errors="replace").decode()
