"""Every lesson's exercises: right answers pass with 100 seeds, and each mistake is named."""

import pytest

import bayeslab as bl
from bayeslab.bundled import bundled
from bayeslab.course.exercises import verify

FILES = sorted((bundled("lessons") / "exercises").glob("lesson*.py"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_right_answers_pass_and_mistakes_are_named(path):
    exercises = bl.exercises(path.stem.removeprefix("lesson"))
    assert verify(exercises, seeds=100) == []
    assert len(exercises) >= 5
    for exercise in exercises:
        assert exercise.check(...).status == "blank"
        assert exercise._question.hint, f"{exercise.name} has no hint"
        assert exercise._question.mistakes, f"{exercise.name} knows no mistake"
