"""Draw many students' data and answers, on several cores if that pays for starting them."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache, partial
from multiprocessing import get_context
from pathlib import Path

from bayeslab.course.assignments.definition import Assignment, Tables
from bayeslab.course.exercises.marking import Key

MANY = 40  # students
Drawing = tuple[Tables, dict[str, Key]]
_read = lru_cache(1)(Assignment)


def draw_each(assignment: Assignment, seeds: Sequence[int]) -> Generator[Drawing, None, None]:
    """One drawing for each seed, in order."""
    cores = min(os.cpu_count() or 1, 4)
    if len(seeds) < MANY or cores == 1:
        yield from map(assignment.draw, seeds)
        return
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        yield from pool.map(partial(_draw, assignment.path), seeds)


def _draw(path: Path, seed: int) -> Drawing:
    return _read(path).draw(seed)
