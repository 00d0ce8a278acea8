"""From a question to its key, and from a key and a recorded answer to feedback."""

from typing import Any

from bayeslab.course.exercises.feedback import Feedback
from bayeslab.course.exercises.kinds import Written
from bayeslab.course.exercises.model_kind import Model
from bayeslab.course.exercises.own_model_kind import OwnModel
from bayeslab.course.exercises.steps import Code, Question, Workings
from bayeslab.course.exercises.tolerance import RUNS

FIRST_SEED = 1001  # away from the seeds that students and tests use

Key = dict[str, list[Any]]  # plain data: the references that are "right" and the "mistakes"


def reference(question: Question, code: Code, workings: Workings) -> Any:
    """What answers are compared with, to see whether they came from this code."""
    random = workings.is_random(question, code) and not isinstance(question.kind, Model | OwnModel)
    seeds = range(FIRST_SEED, FIRST_SEED + (RUNS if random else 1))
    try:
        runs = [question.kind.record(workings.answer(question, code, seed)) for seed in seeds]
        return question.kind.reference(runs)
    except Exception as error:
        line = code.__code__.co_firstlineno
        raise ValueError(
            f"The code for {question.name!r} at line {line} gives no answer "
            f"({type(error).__name__}: {error})"
        ) from error


def make_key(question: Question, workings: Workings) -> Key:
    return {
        "right": [
            reference(question, c, workings) for c in [question.code, *question.alternatives]
        ],
        "mistakes": [reference(question, each.code, workings) for each in question.mistakes],
    }


def mark(question: Question, value: Any, key: Key) -> Feedback:
    """Judge a recorded answer."""
    kind = question.kind
    if isinstance(kind, Written):
        return Feedback("pending", "Words cannot be checked here: compare yours with `solution()`.")
    shares = [kind.share(value, right) for right in key["right"]]
    share = max(shares)
    listed = zip(question.mistakes, key["mistakes"], strict=False)
    made = [(mistake, wrong) for mistake, wrong in listed if kind.share(value, wrong) == 1]
    if share == 1:
        # A margin that allows for chance and rounding can take in a mistake as well.
        passed = [right for right, each in zip(key["right"], shares, strict=True) if each == 1]
        made = [(m, w) for m, w in made if all(kind.is_nearer(value, w, r) for r in passed)]
        if not made:
            return Feedback("right", question.explain, credit=1)
        share = 0
    if not made:
        return Feedback("wrong", kind.difference(value, key["right"][0]), share)
    mistake, nearest = made[0]
    for other, wrong in made[1:]:
        if kind.is_nearer(value, wrong, nearest):
            mistake, nearest = other, wrong
    return Feedback("wrong", mistake.message, max(share, mistake.credit), named=True)
