"""What an exercise file defines, and how its code is run."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.course.exercises.answers import Kind
from bayeslab.course.exercises.kinds import Function
from bayeslab.messages import suggestion

Code = Callable[..., Any]
_signature = lru_cache(1024)(inspect.signature)  # asked for at every step of every seed


@dataclass(eq=False)
class Step:
    """A named value that later code asks for by taking an argument of that name."""

    code: Code

    @property
    def name(self) -> str:
        return self.code.__name__

    @cached_property
    def text(self) -> str:
        """The docstring: in an assignment, what the student reads."""
        return inspect.getdoc(self.code) or ""

    @property
    def is_function(self) -> bool:
        return False

    def needs(self, code: Code) -> list[str]:
        """The steps that the code asks for. A function's own arguments come before a `*`."""
        arguments = _signature(code).parameters.values()
        return [a.name for a in arguments if not self.is_function or a.kind is a.KEYWORD_ONLY]


class Drawn(Step):
    """A table drawn afresh for each student of an assignment."""


class Condition(Step):
    """What must be true of a student's tables. They are drawn again until it is."""


@dataclass(frozen=True)
class Mistake:
    code: Code
    message: str
    credit: float


@dataclass(eq=False)
class Question(Step):
    """A step that the student works out, with the other answers that students give."""

    kind: Kind
    hint: str = ""
    explain: str = ""
    points: float = 1
    alternatives: list[Code] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def is_function(self) -> bool:
        return isinstance(self.kind, Function)

    def mistake(self, message: str, answer: Any = None, *, credit: float = 0) -> Code:
        """Decorate code that makes a likely mistake, or give the wrong `answer` itself."""
        if not isinstance(message, str) or not 0 <= credit < 1:
            raise ValueError(
                f"Write @{self.name}.mistake('what went wrong'), with any credit from 0 to under 1."
            )

        def add(code: Code) -> None:
            self.mistakes.append(Mistake(code, message, credit))

        if answer is not None:
            add(lambda: answer)
        return add

    def also_right(self, code: Code) -> None:
        """Decorate another right method, whose answer differs from the solution's."""
        self.alternatives.append(code)


def read_steps(path: Path) -> tuple[dict[str, Step], dict[str, Any]]:
    """Run an exercise file. Gives its steps, in order, and all of its global names."""
    names: dict[str, Any] = {"__name__": path.stem, "__file__": str(path)}
    exec(compile(path.read_bytes(), str(path), "exec"), names)
    steps = {step.name: step for step in names.values() if isinstance(step, Step)}
    if not any(isinstance(step, Question) for step in steps.values()):
        raise ValueError(f"{path.name} defines no exercises. See docs/exercises.md for the form.")
    earlier = ["seed"]
    for step in steps.values():
        if step.name in ("seed", "rng"):
            raise ValueError(f"In {path.name}, rename {step.name!r}: the name is reserved.")
        known = [*earlier, "rng"] if isinstance(step, Drawn) else earlier
        _check_needs(step, step.code, known, path)
        earlier.append(step.name)
    for step in steps.values():
        if isinstance(step, Question):
            for code in step.alternatives + [mistake.code for mistake in step.mistakes]:
                _check_needs(step, code, earlier, path)
    return steps, names


def _check_needs(step: Step, code: Code, known: list[str], path: Path) -> None:
    for name in step.needs(code):
        if name not in known:
            raise ValueError(
                f"In {path.name}, {step.name!r} takes the argument {name!r}, "
                f"which is not an earlier step. {suggestion(name, known)}"
            )


class Workings:
    """Runs the steps on one set of data, each once (or once for each seed, if it is random)."""

    def __init__(self, steps: Mapping[str, Step], data: Mapping[str, Any] | None = None) -> None:
        self.steps = steps
        self._values: dict[tuple[str, int], Any] = {(k, 0): v for k, v in (data or {}).items()}

    def is_random(self, step: Step, code: Code) -> bool:
        """Whether the code takes `seed`, or a step that does."""
        return not isinstance(step, Drawn) and any(
            name == "seed" or self.is_random(self.steps[name], self.steps[name].code)
            for name in step.needs(code)
        )

    def value(self, name: str, seed: int) -> Any:
        if name == "seed":
            return seed
        step = self.steps[name]
        key = (name, seed if self.is_random(step, step.code) else 0)
        if key not in self._values:
            self._values[key] = self._run(step, step.code, seed)
        value = self._values[key]
        changeable = isinstance(value, pd.DataFrame | pd.Series | np.ndarray | list | dict)
        return value.copy() if changeable else value

    def answer(self, step: Step, code: Code, seed: int) -> Any:
        """What a student would have after running this solution, alternative or mistake."""
        return self.value(step.name, seed) if code is step.code else self._run(step, code, seed)

    def _run(self, step: Step, code: Code, seed: int) -> Any:
        if isinstance(step, Drawn):
            raise ValueError(f"{step.name!r} is drawn for each student: use `bayeslab assign`.")
        inputs = {name: self.value(name, seed) for name in step.needs(code)}
        if step.is_function:
            return partial(code, **inputs)
        with warnings.catch_warnings(action="ignore"):  # mistakes are meant to be bad
            return code(**inputs)
