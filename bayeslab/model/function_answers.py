"""What a student's function returns: a distribution of y, or each row's log-likelihood."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution, Number
from bayeslab.distributions.categories import Ordinal
from bayeslab.distributions.zeros import WithZeros

Answer = Distribution | Array


class WrongAnswer(ValueError):
    """The function returned something that is neither of those."""


def numbers_of(y: Distribution) -> dict[str, Number]:
    """Its parameters, each one number or an array that broadcasts to (points, rows).

    >>> import bayeslab as bl
    >>> from bayeslab.distributions.zeros import Hurdle
    >>> numbers_of(Hurdle(0.2, bl.Poisson(3)))
    {'zero': 0.2, 'mean': 3.0}
    """
    if isinstance(y, WithZeros):
        return {"zero": y.zero, **numbers_of(y.base)}
    if isinstance(y, Ordinal):
        return {"eta": y.eta} | {f"cut {k + 1}": y.cuts[..., k] for k in range(y.cuts.shape[-1])}
    return y.hyperparameters


def with_numbers(y: Distribution, numbers: Mapping[str, Number]) -> Distribution:
    """The same kind of distribution, with these in place of its `numbers_of`."""
    if isinstance(y, WithZeros):
        return y.changed(zero=numbers["zero"], base=with_numbers(y.base, numbers))
    if isinstance(y, Ordinal):
        eta, *cuts = numbers.values()
        return y.changed(eta=eta, cuts=np.stack(np.broadcast_arrays(*cuts), axis=-1))
    return y.changed(**{name: numbers[name] for name in y.hyperparameters})


def each_array(answer: Answer, change: Callable[[Number], Number]) -> Answer:
    if not isinstance(answer, Distribution):
        return change(answer)
    return with_numbers(answer, {name: change(each) for name, each in numbers_of(answer).items()})


def for_some_rows(answer: Answer, rows: Array) -> Answer:
    return each_array(answer, lambda x: x if np.shape(x)[-1:] in ((), (1,)) else x[..., rows])


def log_densities(answer: Answer, y: Array) -> Array:
    """NaN wherever a distribution has been given an impossible parameter."""
    if not isinstance(answer, Distribution):
        return answer
    logs = answer.log_density(y)
    for value in _never_negative(answer):
        if np.min(value) < 0:
            logs = np.where(value < 0, np.nan, logs)
    return logs


def _never_negative(y: Distribution) -> list[Number]:
    if isinstance(y, WithZeros):
        return [y.zero, *_never_negative(y.base)]
    if isinstance(y, Ordinal):
        return [np.diff(y.cuts).min(axis=-1, initial=0)]
    return [value for name, value in y.hyperparameters.items() if name not in y.signed]


def checked(answer: Any, shape: tuple[int, ...], function: str) -> Answer:
    """The answer, if its arrays broadcast to `shape`, whose last axis is the rows."""
    if isinstance(answer, Distribution):
        for name, value in numbers_of(answer).items():
            if not _fits(np.shape(value), shape):
                raise WrongAnswer(
                    f"The {name} that {function}() gives its {type(answer).__name__} has shape "
                    f"{np.shape(value)}. It must be one number, or one for each of the "
                    f"{shape[-1]:,} rows."
                )
        return answer
    array = _as_numbers(answer)
    if array.shape[-1:] != shape[-1:] or not _fits(array.shape, shape):
        found = f"an array of shape {array.shape}" if array.shape else "a single number"
        raise WrongAnswer(
            f"{function}() returns {found}, but a log-likelihood is needed for each of the "
            f"{shape[-1]:,} rows. Do not add them up."
        )
    return array


def joined(answers: Sequence[Any], shape: tuple[int, ...], axis: int) -> Answer:
    """Answers that each broadcast to `shape`, side by side along a new axis."""

    def stacked(arrays: list[Any]) -> Array:
        if not shape:
            return _as_numbers(arrays).reshape(len(arrays))
        return np.stack([np.broadcast_to(_as_numbers(each), shape) for each in arrays], axis)

    if not any(isinstance(each, Distribution) for each in answers):
        return stacked(list(answers))
    if len(set(map(_kind, answers))) > 1:
        raise WrongAnswer(
            "A model's function must return the same kind of distribution every time. To mix "
            "kinds, return each one's .log_density(y) instead."
        )
    numbers = list(map(numbers_of, answers))
    return with_numbers(answers[0], {k: stacked([each[k] for each in numbers]) for k in numbers[0]})


def _kind(answer: Any) -> tuple[Any, ...]:
    """All that must be the same in answers that are to be joined."""
    if isinstance(answer, WithZeros):
        return type(answer), type(answer.base)
    if isinstance(answer, Ordinal):
        return Ordinal, str(answer.link), *answer.values
    return (type(answer),)


def _as_numbers(answer: Any) -> Array:
    array = np.asarray(answer if not isinstance(answer, tuple) else None)
    if array.dtype.kind not in "fiu":
        found = "nothing: is a return missing?" if answer is None else f"a {type(answer).__name__}."
        raise WrongAnswer(
            "A model's function must return a distribution, such as bl.Normal(mean, sd), or an "
            f"array of each row's log-likelihood. This one returns {found}"
        )
    return array.astype(float, copy=False)


def _fits(shape: tuple[int, ...], into: tuple[int, ...]) -> bool:
    ends = zip(shape[::-1], into[::-1], strict=False)
    return len(shape) <= len(into) and all(own in (1, full) for own, full in ends)
