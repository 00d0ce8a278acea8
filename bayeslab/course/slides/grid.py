"""Choose the positions of an explorer's controls at which it is recorded."""

import math
from dataclasses import replace

import numpy as np

from bayeslab.explore import Explorer
from bayeslab.explore.controls import Choices

MOST_POSITIONS = 101


def grid(explorer: Explorer, frames: int) -> dict[str, Choices]:
    """The controls that stay alive and their positions, with about `frames` combinations at most.

    Controls are taken in order of importance while each slider can still have five positions,
    or three if the lesson named it. The first is always taken, and so are three that are named.
    What is left over makes the sliders finer.

    >>> from bayeslab.explore import logistic
    >>> grid(logistic().feature("beta2"), frames=9)["beta2"].texts
    ['-4', '-3', '-2', '-1', '0', '1', '2', '3', '4']
    """
    fewest, always = (5, 1) if explorer.featured == tuple(explorer.controls) else (3, 3)
    controls = explorer.choices()
    sizes: dict[str, int] = {}
    for name in explorer.featured:
        size = len(thin(controls[name], fewest).values) if name in controls else 1
        if size > 1 and (len(sizes) < always or math.prod(sizes.values()) * size <= frames):
            sizes[name] = size
    while roomy := [
        name
        for name, size in sizes.items()
        if size < min(len(controls[name].values), MOST_POSITIONS)
        and math.prod(sizes.values()) // size * (size + 1) <= frames
    ]:
        sizes[min(roomy, key=sizes.__getitem__)] += 1
    return {name: thin(controls[name], sizes[name]) for name in controls if name in sizes}


def thin(choices: Choices, size: int) -> Choices:
    """A slider with `size` positions, at least 3: its ends, its present one, and round numbers."""
    count = len(choices.values)
    if choices.kind != "slider" or count <= size:
        return choices

    def roundest(stretch: np.ndarray) -> int:
        def awkwardness(position: int) -> tuple:
            digits = "".join(filter(str.isdigit, choices.texts[position].split("e")[0])).strip("0")
            return len(digits), digits != "1", abs(position - stretch.mean())

        return choices.index if choices.index in stretch else min(stretch, key=awkwardness)

    inner = np.arange(1, count - 1)
    nearest = np.clip(np.round(inner * (size - 1) / (count - 1)), 1, size - 2)
    keep = [0, *(int(roundest(inner[nearest == n])) for n in np.unique(nearest)), count - 1]
    values, texts = [choices.values[i] for i in keep], [choices.texts[i] for i in keep]
    return replace(choices, values=values, texts=texts, index=keep.index(choices.index))
