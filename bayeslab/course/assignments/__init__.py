"""Graded assignments: each student's own data, marked without running their code.

Handouts import `Answers` from here, so that name stays in every release.
"""

from bayeslab.course.assignments.recording import Answers

__all__ = ["Answers"]
