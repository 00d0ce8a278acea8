"""The assignments that come with the package."""

import nbformat
import pytest
from assignments.classroom import errors, kernel, rows, run, seeded

from bayeslab.course.assignments.definition import Assignment, shipped
from bayeslab.course.exercises.kinds import Choice, Written
from bayeslab.course.exercises.marking import mark

NAMES = ["linear", "logistic", "offsets", "workflow"]


@pytest.fixture(scope="module")
def execute():
    with kernel() as function:
        yield function


@pytest.mark.parametrize("name", NAMES)
def test_the_worked_solution_earns_full_marks_and_the_handout_runs(name, tmp_path, execute):
    course, roster = seeded(tmp_path / "course"), tmp_path / "roster.csv"
    roster.write_text("id\nStudent 01\n", encoding="utf-8")
    assert run("assign", name, "--roster", roster, "-o", course) == 0
    assert run("solution", course, "Student 01") == 0
    for place, points in [("handouts", 0), ("private", Assignment(shipped()[name]).points - 3)]:
        [path] = (course / place).rglob("*.ipynb")
        notebook = execute(nbformat.read(path, as_version=4))
        assert not errors(notebook)
        nbformat.write(notebook, tmp_path / "work.ipynb")
        assert run("grade", course, tmp_path / "work.ipynb") == 0
        grades = rows(course / "results" / name / "grades.csv", "id")
        assert float(grades["Student 01"]["automatic"]) == points


@pytest.mark.parametrize("name", NAMES)
def test_any_seed_is_right_and_each_mistake_is_named(name):
    assignment = Assignment(shipped()[name])
    tables, key = assignment.draw(seed=1)
    workings = assignment.workings(tables)
    for question in assignment.questions:
        if isinstance(question.kind, Written):
            continue
        assert question.mistakes
        cases = [(code, None) for code in [question.code, *question.alternatives]]
        for code, message in cases + [(each.code, each.message) for each in question.mistakes]:
            for seed in range(20 if workings.is_random(question, code) else 1):
                value = question.kind.record(workings.answer(question, code, seed))
                feedback = mark(question, value, key[question.name])
                if message is None:
                    assert feedback, (question.name, seed)
                elif not (feedback and isinstance(question.kind, Choice)):  # right for these data
                    assert feedback.message == message, (question.name, seed)


def test_tolerances_set_by_hand_allow_any_seed():
    assignment = Assignment(shipped()["workflow"])
    tables, key = assignment.draw(seed=2)
    workings = assignment.workings(tables)
    for seed in range(2, 22):
        first, second = (
            workings.value(x, 0).sample(seed=seed) for x in ("poisson", "negative_binomial")
        )
        zeros = (first.simulate(seed=seed) == 0).sum(axis=1).mean()
        for name, answer in [("simulated_zeros", zeros), ("loo", second.loo().estimate)]:
            assert mark(assignment.steps[name], [answer], key[name]), (name, seed)
        too_sure = first.ratios().loc["mown", ["lower", "upper"]].tolist()
        assert mark(assignment.steps["mowing_ratio"], too_sure, key["mowing_ratio"]).named
