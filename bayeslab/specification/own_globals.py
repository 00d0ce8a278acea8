"""What a student's function reads from its notebook, and a later cell could therefore change."""

import dis
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from numbers import Number
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.distributions.base import Distribution
from bayeslab.model.function import Function

Names = tuple[str, ...]  # of any helper functions on the way, and then of the value
Snapshot = dict[Names, Any]


class Guard:
    """Called, it raises if something that the function reads has changed.

    `before` was taken before some calls. What they changed themselves, such as a tally, is let be.
    """

    def __init__(self, function: Function, before: Snapshot) -> None:
        self.function, now = function, snapshot(function.code)
        self.watched = {names: copy for names, copy in before.items() if now.get(names) == copy}

    def __call__(self) -> None:
        now = snapshot(self.function.code)
        for names, copy in self.watched.items():
            if now.get(names) != copy:
                *helpers, name = names or [self.function.name]
                through = f" through {helpers[-1]}()" if helpers else ""
                raise RuntimeError(
                    f"{self.function.name}(){through} uses {name!r}, which has changed since the "
                    "model was made. Put it back, or make the model again."
                )


def snapshot(function: Callable[..., Any]) -> Snapshot:
    """Copies of the values that it reads, itself or through the notebook's other functions.

    >>> notebook = {}
    >>> exec("centre = 2; shift = lambda x: x - centre; line = lambda x: shift(x)", notebook)
    >>> snapshot(notebook["line"])["shift", "centre"]
    ['2']
    """
    reader = _Reader((function.func if isinstance(function, partial) else function).__module__)
    reader.read(function, (), ())
    return reader.found


class _Reader:
    """Libraries are taken to stay as they are, so only the notebook's own things are opened."""

    def __init__(self, notebook: str) -> None:
        self.notebook = notebook
        self.found: Snapshot = {}
        self.open: set[int] = set()  # a function may call itself, and a list hold itself

    def read(self, value: Any, names: Names, words: Names) -> None:
        """`words` are the attributes and strings in the code that reads it."""
        if isinstance(value, Number | str | np.generic | None):
            self._note(names, repr(value))
        elif isinstance(value, np.ndarray | pd.Series | pd.Index):
            array = np.asarray(value)
            self._note(names, repr(array.tolist()) if array.dtype == object else array.tobytes())
        elif isinstance(value, pd.DataFrame):  # a column that it does not name may come and go
            for column in [name for name in value if name in words] or value:
                self.read(value[column], names, words)
        elif id(value) not in self.open:
            self.open.add(id(value))
            for part in self._parts(value):
                self.read(part, names, words)
            if isinstance(value, FunctionType) and value.__module__ == self.notebook:
                code = _Code.of(value.__code__)
                self._note(names, code)
                for name, each in _variables(value, code):
                    self.read(each, (*names, name), code.words)
            self.open.remove(id(value))

    def _note(self, names: Names, copy: Any) -> None:
        self.found.setdefault(names, []).append(copy)

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, Mapping):
            return [*value, *value.values()]
        if isinstance(value, list | tuple | set):
            return list(value)
        if isinstance(value, Distribution):
            return [type(value).__name__, value.hyperparameters]
        if isinstance(value, partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, np.vectorize):
            return [value.pyfunc]
        if isinstance(value, FunctionType):
            return [value.__defaults__, value.__kwdefaults__, inspect.unwrap(value)]
        if isinstance(value, type):
            return _attributes(value) if value.__module__ == self.notebook else []
        is_own = type(value).__module__ in (self.notebook, "types")  # as is a SimpleNamespace
        return [type(value), *_attributes(value)] if is_own else []


def _attributes(value: Any) -> list[Any]:
    own = getattr(value, "__dict__", {})
    return [each for name, each in own.items() if name == "__call__" or not name.startswith("__")]


@dataclass(frozen=True)
class _Code:
    """A function's code, with that of any functions inside it, and without its line numbers."""

    steps: tuple[str, ...]
    global_names: Names
    words: Names

    @staticmethod
    @lru_cache(maxsize=256)
    def of(code: CodeType) -> "_Code":
        steps = list(_instructions(code))
        return _Code(
            tuple(f"{step.opname} {step.argval!r}" for step in steps),
            tuple(dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL")),
            tuple(step.argval for step in steps if isinstance(step.argval, str)),
        )


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for step in dis.get_instructions(code):
        yield from _instructions(step.argval) if isinstance(step.argval, CodeType) else [step]


def _variables(function: FunctionType, code: _Code) -> Iterator[tuple[str, Any]]:
    """Those of the notebook, and of any function that this one was defined in."""
    for name in code.global_names:
        yield name, function.__globals__.get(name)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has not been given a value yet
            yield name, cell.cell_contents
