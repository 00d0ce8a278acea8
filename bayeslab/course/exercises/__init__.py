"""Exercises that check an answer and name the mistake in it.

An exercise file is written with the decorators in `exercise`, and opened with `exercises`.
"""

from bayeslab.course.exercises import exercise
from bayeslab.course.exercises.feedback import Feedback
from bayeslab.course.exercises.sheet import Exercise, Exercises, exercises
from bayeslab.course.exercises.verification import verify

__all__ = ["Exercise", "Exercises", "Feedback", "exercise", "exercises", "verify"]
