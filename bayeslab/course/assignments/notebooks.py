"""A student's handout, and the worked solution to it."""

import ast
import json
import pprint
from collections.abc import Iterator
from typing import Any

from bayeslab.course.assignments.definition import Assignment, Tables, heading
from bayeslab.course.assignments.formats import FORMAT
from bayeslab.course.assignments.store import Student
from bayeslab.course.colab import install_cell
from bayeslab.course.exercises.answers import Kind
from bayeslab.course.exercises.kinds import Choice, Numbers, Written
from bayeslab.course.exercises.marking import Key
from bayeslab.course.exercises.source import blank_code, cell_code
from bayeslab.course.exercises.steps import Drawn, Question, Step

Cell = dict[str, Any]

FOLDED = {"jupyter": {"source_hidden": True}, "editable": False, "deletable": False}
CARRY_ON = {"tags": ["raises-exception"]}  # an error in one answer does not stop Run All
INSTRUCTIONS = """\
The data in this notebook were drawn for you alone, so your numbers will differ from a classmate's.

- Put your answer in place of each `...` and run the cell. Add cells of your own as you like.
- A folded cell below imports `bl`, `np`, `pd`, `plt` and SciPy's `stats` for you.
- **Recorded** means that an answer has the right form, not that it is right.
- Give the number that Python computed, without rounding. Where draws are random, any seed will do.
- What is marked is the *saved output* of this notebook, so do not clear it."""
SET_UP = """\
# Run this cell before you begin. There is no need to open or change it.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import bayeslab as bl
from bayeslab.course.assignments import Answers
"""
ENDING = """\
## Before you hand in

Choose **Kernel ▸ Restart Kernel and Run All Cells**, and read what the cell below says. \
If it says nothing, an error stopped the run and later answers are not recorded: mend that first. \
Then **save** the notebook and hand in this `.ipynb` file."""
COLAB_ENDING = """\
## Before you hand in

Choose **Runtime ▸ Restart session and run all**, and read what the cell below says. \
If it says nothing, an error stopped the run and later answers are not recorded: mend that first. \
Then choose **File ▸ Download ▸ Download .ipynb**, and hand in that file, not a link to it."""


def notebook(
    assignment: Assignment,
    student: Student,
    tables: Tables,
    key: dict[str, Key] | None = None,
    colab: str = "",
) -> str:
    """The text of a handout or, given the key, of a worked solution.

    `colab` is the address from which a notebook for Colab installs bayeslab.
    """
    handout = {"format": FORMAT, "assignment": assignment.name}
    handout |= {"student": student.id, "code": student.code}
    who = " · ".join(_literally(text) for text in (student.id, student.name) if text)
    title = f"# {assignment.title}" + (": worked solution" if key else "")
    opening = [title, f"**{who}** · {_points(assignment.points)}", assignment.introduction.strip()]
    set_up = f"{SET_UP}\nanswers = Answers(\n{_literal(handout)},\n{_literal(assignment.forms)},\n)"
    cells = [_text(*opening, INSTRUCTIONS)]
    cells += [_folded(install_cell(colab), colab)] if colab else []
    cells.append(_folded(set_up, colab))
    if key and (preamble := _preamble(assignment)):
        cells.append(_code(preamble))
    for step in assignment.steps.values():
        if isinstance(step, Drawn):
            cells += [_text(step.text)] if step.text else []
            made = f"{step.name} = pd.DataFrame(\n{_literal(tables[step.name])}\n)"
            cells.append(_folded(f"# Run this cell to make `{step.name}`.\n{made}", colab))
            cells.append(_code(f"{step.name}.head()"))
        elif isinstance(step, Question):
            cells += _question(assignment, step, key)
        elif key and step in _needed(assignment, assignment.questions):
            cells.append(_code(cell_code(step)))
    cells += [_text(COLAB_ENDING if colab else ENDING), _code("answers.summary()")]

    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    contents = {
        "cells": [{"id": f"cell-{i}", **cell} for i, cell in enumerate(cells)],
        "metadata": {"bayeslab": handout, "kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(contents, indent=1, ensure_ascii=False) + "\n"


def _question(assignment: Assignment, question: Question, key: dict[str, Key] | None) -> list[Cell]:
    title, text = heading(question)
    number = assignment.questions.index(question) + 1
    name, kind = question.name, question.kind
    code = cell_code(question) if key else _blank(question)
    cells = [
        _text(f"### {number}. {title} ({_points(question.points)})", text),
        _code(f'{code}\n\nanswers.record("{name}", {name})', CARRY_ON),
    ]
    if key:
        expected = kind.show_reference(key[name]["right"][0])
        cells.append(_text(f"**Answer:** {_literally(expected)}", question.explain))
    return cells


def _blank(question: Question) -> str:
    if isinstance(question.kind, Written):
        return f'{question.name} = r"""\n...\n"""'  # raw, so that \beta stays \beta
    return blank_code(question) + _reminder(question.kind)


def _reminder(kind: Kind) -> str:
    if isinstance(kind, Choice):
        options = ", ".join(json.dumps(option, ensure_ascii=False) for option in kind.options)
        return f"  # {'a list of any' if kind.several else 'one'} of {options}"
    return f"  # ({', '.join(kind.names)})" if isinstance(kind, Numbers) and kind.names else ""


def _needed(assignment: Assignment, steps: Any) -> Iterator[Step]:
    """The steps on which these rest."""
    for step in steps:
        earlier = [assignment.steps[x] for x in step.needs(step.code) if x in assignment.steps]
        yield from [*earlier, *_needed(assignment, earlier)]


def _preamble(assignment: Assignment) -> str:
    """The file's own imports, constants and helper functions, which its solutions may use."""
    parts = []
    for node in ast.parse(assignment.source).body:
        decorators = [ast.unparse(each) for each in getattr(node, "decorator_list", [])]
        # A step has its own name, and a mistake is decorated with its question's.
        names = {getattr(node, "name", ""), *(each.split(".")[0] for each in decorators)}
        if not isinstance(node, ast.Expr) and names.isdisjoint(assignment.steps):
            parts += [f"@{each}" for each in decorators]
            parts.append(ast.get_source_segment(assignment.source, node) or "")
    known = [*SET_UP.split("\n"), "from bayeslab.course.exercises import exercise"]
    return "\n".join(part for part in parts if part not in known)


def _points(points: float) -> str:
    return "1 point" if points == 1 else f"{points:g} points"


def _literal(value: Any) -> str:
    return pprint.pformat(value, width=100, compact=True, sort_dicts=False)


def _literally(text: str) -> str:
    """Text that Markdown, HTML and MathJax all leave alone."""
    safe = "".join(f"&#{ord(x)};" if x in "\\`*_[]<>&~#|" else x for x in text)
    return safe.replace("$", "<span>&#36;</span>")


def _text(*paragraphs: str) -> Cell:
    source = "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _folded(source: str, colab: str) -> Cell:
    """A cell that shows only its opening comment. Colab has its own way to say so."""
    if colab:
        return _code(source.replace("# ", "# @title ", 1), FOLDED | {"cellView": "form"})
    return _code(source, FOLDED)


def _code(source: str, metadata: Cell | None = None) -> Cell:
    cell = {"cell_type": "code", "metadata": metadata or {}, "source": source}
    return cell | {"execution_count": None, "outputs": []}
