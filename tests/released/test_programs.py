"""A program that follows the docs or the lessons of 0.1.0 keeps working."""

import json

import matplotlib.pyplot as plt
import pytest
from assignments.classroom import errors, kernel
from kernels import afresh
from nbformat.v4 import new_code_cell, new_notebook
from released.snapshot import names, unpack

import bayeslab as bl
from bayeslab.course.exercises.kinds import Written
from bayeslab.course.exercises.steps import Question, Workings, read_steps


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def execute():
    with kernel() as function:
        yield function


FOR_CONTRIBUTORS = {"architecture"}  # it shows the library's insides


@pytest.mark.parametrize("page", sorted({*names("docs", ".json")} - FOR_CONTRIBUTORS))
def test_the_docs_code_runs(page, released, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "__main__"}
    for block in json.loads((released / f"docs/{page}.json").read_bytes()):
        exec(compile(block, page, "exec"), variables)
    plt.close("all")


@pytest.mark.parametrize("lesson", names("lessons", ".json"))
def test_the_lessons_run(lesson, released, execute):
    start = afresh(released / "lessons")
    cells = [start, *json.loads((released / f"lessons/{lesson}.json").read_bytes())]
    assert errors(execute(new_notebook(cells=list(map(new_code_cell, cells))))) == []


@pytest.mark.parametrize("file", names("lessons/exercises", ".py"))
def test_a_right_answer_in_an_old_copy_of_a_lesson_is_still_right(file, released):
    """A lesson that has been worked on is never updated, but it is checked by today's exercises."""
    steps, _ = read_steps(released / f"lessons/exercises/{file}.py")
    workings, today = Workings(steps), bl.exercises(file.removeprefix("lesson"))
    for question in [step for step in steps.values() if isinstance(step, Question)]:
        for code in [question.code, *question.alternatives]:
            feedback = today[question.name].check(workings.answer(question, code, seed=1))
            assert feedback or isinstance(question.kind, Written), (question.name, feedback)
        for mistake in question.mistakes:  # a teacher's copy of the file runs these too
            question.kind.record(workings.answer(question, mistake.code, seed=1))
