"""Test a file of exercises, as its author should before students meet it."""

import warnings
from collections.abc import Iterator
from typing import Any

from bayeslab.course.exercises.kinds import Written
from bayeslab.course.exercises.sheet import Exercise, Exercises
from bayeslab.course.exercises.source import cell_code
from bayeslab.course.exercises.steps import Code


def verify(exercises: Exercises, seeds: int = 100) -> list[str]:
    """The faults in a file of exercises: none, if all is well.

    The solution, as `solution()` shows it, and each other right method must pass with every seed.
    Each listed mistake must fail, with its own message.
    """
    return [fault for each in exercises for fault in _faults(each, exercises._names, seeds)]


def _faults(exercise: Exercise, names: dict[str, Any], seeds: int) -> Iterator[str]:
    question, workings = exercise.question, exercise._workings
    shown = _run_as_shown(exercise, names)
    if isinstance(question.kind, Written):
        return
    if not (feedback := exercise.check(shown)):
        yield f"{question.name}: the solution, run as it is shown, gets: {feedback}"
    cases: list[tuple[Code, str | None]] = [(question.code, None)]
    cases += [(code, None) for code in question.alternatives]
    cases += [(mistake.code, mistake.message) for mistake in question.mistakes]
    for code, message in cases:
        for seed in range(seeds if workings.is_random(question, code) else 1):
            feedback = exercise.check(workings.answer(question, code, seed))
            is_as_meant = bool(feedback) if message is None else feedback.message == message
            if not is_as_meant:
                what = "a right answer" if message is None else f"the mistake {message!r}"
                yield f"{question.name}: with seed {seed}, {what} gets: {feedback}"
                break


def _run_as_shown(exercise: Exercise, names: dict[str, Any]) -> Any:
    """Run the shown code with only what a notebook would hold: imports and the steps it takes."""
    question = exercise.question
    cell = {name: value for name, value in names.items() if name not in exercise._workings.steps}
    for name in question.needs(question.code):
        cell[name] = exercise._workings.value(name, seed=1)
    with warnings.catch_warnings(action="ignore"):
        exec(cell_code(question), cell)
    return cell[question.name]
