"""Trying out a student's function: how it can be called, and whether its answers make sense."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution, ImpossibleParameter
from bayeslab.model.function import Columns, Function
from bayeslab.model.function_answers import WrongAnswer, log_densities, numbers_of, with_numbers

SAME = 1e-9  # relative: two ways of calling a function may round differently
SUMMARIES = {"mean", "median", "std", "var", "sum", "cumsum", "diff", "len"}  # of whole columns


@dataclass(frozen=True, eq=False)
class Trial:
    """A function with its data, and points from the prior at which to try it."""

    columns: Columns
    y: Array
    points: Array

    def quickest_way(self, function: Function) -> Function:
        """The most that can be done in one call, with the same numbers as single calls give."""
        plain = self._as_written(function)
        truth = self._logs(plain)
        if not _same(truth, self._logs(plain)):
            raise ValueError(
                f"{function.name}() gives different answers for the same values. A model says how "
                "likely the data are: it must not draw random numbers."
            )
        quick = replace(plain, one_point=False)
        usable = ~np.isnan(truth).any(axis=1)
        try:
            agrees = _same(self._logs(quick)[usable], truth[usable])
        except Exception:  # whatever the cause, it does not broadcast
            agrees = False
        return quick if agrees else plain

    @np.errstate(all="ignore")
    def first_answer(self, function: Function) -> Distribution | Array:
        with _blamed(function, self.points[0]):
            return function(self.points[:1], self.columns, len(self.y))

    def mixes_rows(self, function: Function) -> bool:
        """Whether a row's answer depends on the other rows, as it does through x.mean()."""
        whole, n = self._logs(function), len(self.y)
        for rows in (np.arange(n)[::-1], np.arange(n)[: n // 2 + 1], [0], [n - 1]):
            part = Trial({k: v[rows] for k, v in self.columns.items()}, self.y[rows], self.points)
            try:
                if not _same(part._logs(function), whole[:, rows]):
                    return True
            except Exception:  # it needs all the rows
                return True
        return False

    def refuse_nonsense(self, function: Function) -> Array:
        """An error for the first point that gives an impossible answer; or else the log densities.

        Mere overflow, far out in a wide prior, is no mistake.
        """
        logs = self._logs(function)
        single = replace(function, one_point=True)
        for point in self.points[np.isnan(logs).any(axis=1)]:
            try:
                with (
                    _blamed(function, point),
                    np.errstate(all="ignore", over="raise", under="raise"),
                ):
                    _refuse(single(point[None], self.columns, len(self.y)), self)
            except (FloatingPointError, OverflowError):
                continue
        return logs

    def _as_written(self, function: Function) -> Function:
        """One point at a time, with whole columns; or a row at a time, if it needs that."""
        by_column = replace(function, one_point=True)
        try:
            self.first_answer(by_column)
        except ValueError as error:
            code = getattr(function.code, "__code__", None)
            own = isinstance(error.__cause__, ValueError | TypeError | IndexError)
            if not own or not self.columns or SUMMARIES & set(getattr(code, "co_names", ())):
                raise
            by_row = replace(by_column, one_row=True)
            try:
                self.first_answer(by_row)
            except ValueError as second:
                raise (error if second.__cause__ else second) from error.__cause__
            return by_row
        return by_column

    def _logs(self, function: Function) -> Array:
        return pointwise(function, self.points, self.columns, self.y)


@np.errstate(all="ignore")
def pointwise(function: Function, points: Array, columns: Columns, y: Array) -> Array:
    """Each row's log-likelihood at each point, or NaN at a point that the function refuses."""
    try:
        logs = log_densities(function(points, columns, len(y)), y)
        return np.broadcast_to(logs, (len(points), len(y)))
    except (ValueError, ArithmeticError) as error:  # a sampler tries wild values
        if not function.one_point or isinstance(error, WrongAnswer):
            raise
    if len(points) == 1:
        return np.full((1, len(y)), np.nan)
    return np.vstack([pointwise(function, half, columns, y) for half in np.array_split(points, 2)])


def _same(a: Array, b: Array) -> bool:
    return bool(np.allclose(a, b, rtol=SAME, atol=SAME, equal_nan=True))


def _refuse(answer: Distribution | Array, trial: Trial) -> None:
    if isinstance(answer, Distribution):
        numbers = numbers_of(answer)
        largest = {name: float(np.max(values)) for name, values in numbers.items()}
        for name, values in numbers.items():
            for extreme in (np.min(values), np.max(values)):  # checked as single numbers are
                if extreme != 0:
                    with_numbers(answer, largest | {name: float(extreme)})
    bad = np.isnan(np.broadcast_to(log_densities(answer, trial.y), (1, len(trial.y))))[0]
    if bad.any():
        row = [f"{name} = {column[bad.argmax()]}" for name, column in trial.columns.items()]
        raise ImpossibleParameter(
            f"The log-likelihood is NaN, first in the row where {', '.join(row)}, as after the log "
            "or square root of a negative number."
        )


@contextmanager
def _blamed(function: Function, point: Array) -> Iterator[None]:
    """Say which values, and which line of the function, an error came of."""
    values = ", ".join(f"{n}={v:.4g}" for n, v in zip(function.parameters, point, strict=True))
    call = f"{function.name}({values})"
    try:
        yield
    except (WrongAnswer, FloatingPointError, OverflowError):
        raise
    except ImpossibleParameter as error:
        raise ValueError(
            f"{call} makes no sense, though the priors allow those values. {error} Give priors "
            "that keep it in range, such as bl.HalfNormal for an sd, or change the function."
        ) from None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.line for frame in frames if frame.name == function.name and frame.line]
        where = f" at `{lines[-1]}`" if lines else ""
        raise ValueError(f"{call} stopped{where} with {type(error).__name__}: {error}") from error
