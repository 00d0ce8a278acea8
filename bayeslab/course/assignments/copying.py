"""Notice answers that are wrong for a student's data but right for a classmate's."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from bayeslab.course.exercises.kinds import Numbers
from bayeslab.course.exercises.marking import Key
from bayeslab.course.exercises.steps import Question

CHANCE = 1e-4  # flag a fit that would happen by luck, with any classmate, less often than this


class Classmates:
    """The whole class's right numbers: for each question, an array with a row for each key."""

    def __init__(self, questions: list[Question], keys: Iterable[tuple[str, dict[str, Key]]]):
        names = [question.name for question in questions if isinstance(question.kind, Numbers)]
        self.students: list[str] = []
        rows: dict[str, list[Any]] = {name: [] for name in names}
        latest: dict[str, Key] = {}
        for student, key in keys:
            # A student's later rows are earlier releases' keys, which hold only what differs.
            latest = latest | key if student in self.students[-1:] else key
            self.students.append(student)
            for name in names:
                rows[name].append([latest[name]["right"][0][x] for x in ("centre", "margin")])
        self.right = {name: np.array(each).transpose(1, 0, 2) for name, each in rows.items()}
        self.spread = {
            name: np.ptp(np.quantile(centre, [0.25, 0.75], axis=0), axis=0)
            for name, (centre, _) in self.right.items()
        }

    def source(self, student: str, wrong: dict[str, Any]) -> tuple[str, list[str]] | None:
        """The classmate whose data these wrong answers fit too well, and the questions that do."""
        luck = {
            name: self._luck(name, value) for name, value in wrong.items() if name in self.right
        }
        if not luck:
            return None
        together = _combined(list(luck.values()))
        together[np.equal(self.students, student)] = 1
        best = int(together.argmin())
        if together[best] * len(self.students) > CHANCE:
            return None
        return self.students[best], [name for name, chance in luck.items() if chance[best] < 1]

    def _luck(self, name: str, value: list[float]) -> Any:
        """For each classmate, roughly the chance of coming this near to their answer by luck."""
        centre, margin = self.right[name]
        last_digit = np.array([_last_digit(x) for x in value])
        with np.errstate(all="ignore"):
            gap = np.abs(centre - value)
            fits = (gap <= margin + last_digit / 2).all(axis=1)
            chance = np.fmin(np.maximum(2 * gap, last_digit) / self.spread[name], 1)
        # One question's numbers rise and fall together, so they count as one.
        return np.where(fits, np.maximum(chance.min(axis=1), 1e-12), 1)


def _combined(chances: list[Any]) -> Any:
    """Fisher's method: how often so many uniform numbers have so small a product.

    This is SciPy's combine_pvalues, whose import would add a tenth to the time of marking.

    >>> round(float(_combined([0.1, 0.2, 0.05])), 4)  # χ² = 13.82 on 6 degrees of freedom
    0.0318
    """
    x = -np.log(chances).sum(axis=0)
    return np.exp(-x) * sum(x**k / math.factorial(k) for k in range(len(chances)))


def _last_digit(number: float) -> float:
    """What the last digit typed is worth.

    >>> _last_digit(7.05), _last_digit(270.0)
    (0.01, 10.0)
    """
    return 10.0 ** int(Decimal(repr(number)).normalize().as_tuple().exponent)
