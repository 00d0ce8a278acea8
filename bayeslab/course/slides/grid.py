"""Choose the settings of an explorer's controls at which it is recorded."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayeslab.explore.controls import Choices

MOST_POSITIONS = 101
FEWEST = 3  # a slider's ends, and where it starts
ROOMY = 5  # the fewest positions for which a slider that the lesson did not name is worth moving
ALWAYS = 3  # this many featured controls move, whatever they cost
ASIDE = 9  # the most positions of a slider that is only in a demonstration
FAR = 0.1  # the share of a slider's length from which the way to a button's setting is recorded

Settings = dict[str, Any]


@dataclass
class Plan:
    """What must be recorded: the `featured` controls together, and each of the `demonstrations`.

    Sliders stop at the values `asked` of them, and on the straight way to the `summit`, which is
    where a button such as "Go to the maximum" leads. A ridge can then be climbed step by step.
    """

    controls: Mapping[str, Choices]
    featured: Sequence[str]
    demonstrations: Sequence[Collection[str]] = ()
    asked: Mapping[str, Sequence[float]] = field(default_factory=dict)
    summit: Mapping[str, Any] = field(default_factory=dict)

    @property
    def start(self) -> Settings:
        return {name: each.values[each.index] for name, each in self.controls.items()}

    def grid(self, frames: int) -> dict[str, list[Any]]:
        """The controls that move together and their values, in about `frames` combinations.

        Featured controls are taken in order while there is room, and what is left over makes the
        sliders finer.

        >>> from bayeslab.explore import logistic
        >>> Plan(logistic().choices(), ["beta2"]).grid(frames=5)
        {'beta2': [-4.0, 0.0, 1.0, 2.0, 4.0]}
        """
        controls = self.controls
        featured = [name for name in self.featured if name in controls]
        is_choice = featured != list(controls) or len(featured) <= ALWAYS
        fewest, always = (FEWEST, ALWAYS) if is_choice else (ROOMY, 1)
        sizes: dict[str, int] = {}
        for name in featured:
            size = len(self._positions(name, fewest))
            if size > 1 and (len(sizes) < always or math.prod(sizes.values()) * size <= frames):
                sizes[name] = size
        while roomy := [
            name
            for name, size in sizes.items()
            if size < min(len(controls[name].values), MOST_POSITIONS)
            and math.prod(sizes.values()) // size * (size + 1) <= frames
        ]:
            sizes[min(roomy, key=sizes.__getitem__)] += 1
        strides = max(1, min(sizes.values(), default=0) - FEWEST - 1)
        return {name: self._positions(name, size, strides) for name, size in sizes.items()}

    def settings(self, frames: int) -> list[Settings]:
        """About `frames` settings, or more if the plan needs them. The first is the start."""
        found: list[Settings] = []
        together = self.grid(frames)
        asides = [names for names in self.demonstrations if not set(names) <= set(together)]
        for names in asides:
            share = frames / 3 / len(asides)
            size = int(np.clip(share ** (1 / len(names)), FEWEST, ASIDE))
            found += self._combinations({name: self._positions(name, size) for name in names})
        return [self.start, *self._combinations(self.grid(frames - len(found))), *found]

    def _combinations(self, values: Mapping[str, list[Any]]) -> list[Settings]:
        points = itertools.product(*values.values())
        return [self.start | dict(zip(values, point, strict=True)) for point in points]

    def _positions(self, name: str, size: int, strides: int = 1) -> list[Any]:
        control, keep = self.controls[name], list(self.asked.get(name, ()))
        if control.kind == "slider" and name in self.summit:
            start, end = control.index, _nearest(control, self.summit[name])
            if abs(end - start) > FAR * len(control.values):
                way = np.linspace(start, end, strides, endpoint=False).round().astype(int)
                keep += [*(control.values[position] for position in way), self.summit[name]]
        return thin(control, size, keep)


def _nearest(control: Choices, value: Any) -> int:
    if value in control.values:
        return control.values.index(value)
    return int(np.abs(np.subtract(control.values, value)).argmin())


def thin(control: Choices, size: int, keep: Collection[Any] = ()) -> list[Any]:
    """`size` of a slider's values: its ends, its present one, all in `keep`, and round numbers."""
    if control.kind != "slider":
        return list(control.values)
    last = len(control.values) - 1
    values = dict(enumerate(control.values))
    exact = {_nearest(control, value): value for value in keep}
    kept = sorted({0, control.index, last, *exact})

    def awkwardness(position: int, ideal: float) -> tuple:
        digits = "".join(filter(str.isdigit, control.texts[position].split("e")[0])).strip("0")
        return len(digits), abs(position - ideal)

    # Each further position goes to the gap whose steps are the widest so far.
    gaps = dict.fromkeys(itertools.pairwise(kept), 1)
    for _ in range(min(size, last + 1) - len(kept)):
        gaps[max(gaps, key=lambda gap: (gap[1] - gap[0]) / gaps[gap])] += 1
    for (low, high), steps in gaps.items():
        inner = np.arange(low + 1, high)
        step = np.clip(np.round((inner - low) * steps / (high - low)), 1, steps - 1)
        for number in range(1, steps):
            ideal = low + number * (high - low) / steps
            kept.append(min(inner[step == number].tolist(), key=lambda p: awkwardness(p, ideal)))
    chosen = [values[p] for p in sorted(kept) if p not in exact or p in (0, control.index, last)]
    return in_order(control, [*chosen, *keep])


def in_order(control: Choices, values: Collection[Any]) -> list[Any]:
    """The different ones among some values of a control, from its first end to its last."""
    if all(isinstance(value, int | float) for value in control.values) and control.kind == "slider":
        different = {identity(value): value for value in reversed(list(values))}
        return sorted(different.values(), reverse=control.values[0] > control.values[-1])
    wanted = set(map(identity, values))
    return [value for value in control.values if identity(value) in wanted]


def identity(value: Any) -> str:
    """The same for two values of a control that differ only by floating-point error."""
    if isinstance(value, int | float):
        return f"{value:z.12g}"
    return repr(value) if isinstance(value, str | tuple) else f"object {id(value)}"
