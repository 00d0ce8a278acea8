"""An assignment file: its questions, the data that it draws and the key to those data."""

import inspect
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.bundled import bundled
from bayeslab.course.assignments.recording import to_form
from bayeslab.course.exercises.marking import Key, make_key
from bayeslab.course.exercises.steps import Condition, Drawn, Question, Workings, read_steps
from bayeslab.messages import listing

Tables = dict[str, dict[str, list[Any]]]  # plain data: each table's columns
ATTEMPTS = 50
# Names that a handout or grades.csv uses for something else.
RESERVED = {"answers", "bl", "np", "pd", "plt", "stats"}
RESERVED |= {"id", "name", "automatic", "total", "out_of", "status", "notes"}


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("lessons").glob("assignments/*.py"))}


def check_name(path: Path) -> None:
    if not re.fullmatch(r"\w[\w -]*", path.stem):
        raise ValueError(f"Rename {path.name} with letters, digits, spaces, - and _ alone.")


class IllPosed(ValueError):
    """These data do not give every question a clear answer."""


class Assignment:
    """The contents of an assignment file."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.stem
        self.source = path.read_text(encoding="utf-8-sig")
        try:
            self.steps, names = read_steps(path)
        except Exception as error:
            raise ValueError(f"{path} cannot be used. {type(error).__name__}: {error}") from error
        self.questions = [step for step in self.steps.values() if isinstance(step, Question)]
        self.drawn = [step for step in self.steps.values() if isinstance(step, Drawn)]
        self.points = sum(question.points for question in self.questions)
        title, _, self.introduction = inspect.cleandoc(names.get("__doc__") or "").partition("\n")
        self.title = title.rstrip(".") or self.name

        check_name(path)
        if taken := sorted(RESERVED & set(self.steps)):
            raise ValueError(f"In {path.name}, rename {listing(taken)}: the name is reserved.")
        if silent := [question.name for question in self.questions if not question.text]:
            raise ValueError(
                f"In {path.name}, write the question as a docstring: {listing(silent)}."
            )
        try:
            forms = {question.name: to_form(question.kind) for question in self.questions}
            self.forms = json.loads(json.dumps(forms, allow_nan=False))
        except (TypeError, ValueError):
            raise ValueError(
                f"In {path.name}, try functions only `at` finite numbers, text, lists and arrays."
            ) from None

    @property
    def outline(self) -> dict[str, Any]:
        """What cannot change once students have their handouts."""
        return {"forms": self.forms, "tables": [step.name for step in self.drawn]}

    def draw(self, seed: int) -> tuple[Tables, dict[str, Key]]:
        """Data that give every question a clear answer, and the key to them."""
        rng = np.random.default_rng(seed)
        for _ in range(ATTEMPTS if self.drawn else 1):
            tables = self._tables(rng)
            try:
                return tables, self._well_posed_key(tables)
            except IllPosed as error:
                reason = error
        raise ValueError(f"No data could be drawn that suit {self.name}.py. The last try: {reason}")

    def key(self, tables: Tables) -> dict[str, Key]:
        return self._key(self.workings(tables))

    def workings(self, tables: Tables) -> Workings:
        """The steps, on tables made just as the handout makes them."""
        return Workings(self.steps, {name: pd.DataFrame(table) for name, table in tables.items()})

    def _key(self, workings: Workings) -> dict[str, Key]:
        return {question.name: make_key(question, workings) for question in self.questions}

    def _tables(self, rng: np.random.Generator) -> Tables:
        tables: Tables = {}
        for step in self.drawn:
            try:
                earlier = self.workings(tables)
                inputs = [rng if x == "rng" else earlier.value(x, 0) for x in step.needs(step.code)]
                frame = pd.DataFrame(step.code(*inputs))
                columns = frame.astype(object).where(frame.notna(), None).to_dict("list")
                tables[step.name] = json.loads(json.dumps(columns, allow_nan=False))
            except Exception as error:
                raise ValueError(
                    f"In {self.name}.py, {step.name!r} does not give a table of numbers and text "
                    f"({type(error).__name__}: {error})"
                ) from error
        return tables

    def _well_posed_key(self, tables: Tables) -> dict[str, Key]:
        workings = self.workings(tables)
        try:
            for step in self.steps.values():
                if isinstance(step, Condition) and not workings.value(step.name, 0):
                    raise IllPosed(f"the condition {step.name!r} is not met.")
            key = self._key(workings)
        except Exception as error:  # such as a fit with no finite estimate
            raise IllPosed(error) from error
        for question in self.questions:
            rights, wrongs = key[question.name]["right"], key[question.name]["mistakes"]
            for i, (mistake, wrong) in enumerate(zip(question.mistakes, wrongs, strict=True)):
                if any(question.kind.could_pass(wrong, other) for other in rights + wrongs[:i]):
                    raise IllPosed(
                        f"in {question.name!r}, the mistake {mistake.message!r} passes "
                        "for the right answer, or for another mistake."
                    )
        return key


def heading(question: Question) -> tuple[str, str]:
    """A question's title and its text. The title is the docstring's first line, if more follows."""
    first, _, rest = question.text.partition("\n\n")
    if rest and "\n" not in first:
        return first.rstrip("."), rest
    return question.name, question.text
