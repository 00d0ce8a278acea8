"""Record an explorer at every point of a grid of its controls, by its own code."""

import io
import itertools
import math
import time
from typing import Any

from PIL import Image

from bayeslab.course.slides.pictures import data_url
from bayeslab.explore import Explorer
from bayeslab.explore.controls import Choices

# What all the explorers of one deck may use between them.
FRAMES, BYTES, SECONDS = 480, 7_500_000, 40
MOST_POSITIONS = 101


def record(explorer: Explorer, share: float) -> dict[str, Any]:
    """The controls and frames of an explorer that may use this `share` of a deck's allowance.

    Frames are in the order of `itertools.product` over the controls that are not fixed.

    >>> from bayeslab.explore import logistic
    >>> recorded = record(logistic().feature("beta2"), share=0.01)
    >>> [len(each["texts"]) for each in recorded["controls"]], len(recorded["frames"])
    ([1, 4], 4)
    """
    cost = _cost(explorer)
    moving = grid(explorer, int(share / cost))
    controls = []
    for name, choices in explorer.choices().items():
        shown = moving.get(name)
        texts, index = (shown.texts, shown.index) if shown else ([choices.texts[choices.index]], 0)
        controls.append({"label": choices.label, "kind": choices.kind, "texts": texts, "at": index})
    points = itertools.product(*(choices.values for choices in moving.values()))
    frames = [_frame(explorer, dict(zip(moving, point, strict=True))) for point in points]
    return {"controls": controls, "frames": frames, "spent": cost * len(frames)}


def grid(explorer: Explorer, frames: int) -> dict[str, Choices]:
    """The controls that stay alive and their positions, with about `frames` combinations at most.

    Controls are taken in order of importance while each slider can still have five positions,
    or three if the lesson named it. What is left over makes the sliders finer.
    """
    fewest = 5 if explorer.featured == tuple(explorer.controls) else 3
    coarsest, finest = explorer.choices(fewest), explorer.choices(MOST_POSITIONS)
    sizes: dict[str, int] = {}
    for name in explorer.featured:
        size = len(coarsest[name].values) if name in coarsest else 1
        if size > 1 and (not sizes or math.prod(sizes.values()) * size <= frames):
            sizes[name] = size
    while roomy := [
        name
        for name, size in sizes.items()
        if size < len(finest[name].values)
        and math.prod(sizes.values()) / size * (size + 1) <= frames
    ]:
        sizes[min(roomy, key=sizes.__getitem__)] += 1
    return {name: explorer.choices(sizes[name])[name] for name in finest if name in sizes}


def _cost(explorer: Explorer) -> float:
    """The share of a deck's allowance that a frame takes, going by the size and cost of a few."""
    choices = grid(explorer, 25)
    trials = [{}, *({name: c.values[end] for name, c in choices.items()} for end in (0, -1))]
    start = time.process_time()
    size = sum(len(_frame(explorer, settings)["image"]) for settings in trials) / len(trials)
    seconds = max((time.process_time() - start) / len(trials), 1e-6)
    return max(1 / FRAMES, size / BYTES, seconds / SECONDS)


def _frame(explorer: Explorer, settings: dict[str, Any]) -> dict[str, Any]:
    try:
        frame = explorer.frame(settings)
    except Exception as error:
        raise ValueError(f"The explorer fails at {settings}: {error}") from error
    image = frame.image.quantize(128, Image.Quantize.FASTOCTREE)
    # The palette holds averages, which would turn the white background faintly grey.
    image.putpalette([255 if level > 252 else level for level in image.getpalette() or []])
    file = io.BytesIO()
    image.save(file, "PNG")
    picture = data_url("image/png", file.getvalue())
    return {"image": picture, "readouts": list(frame.readouts.items()), "note": frame.note}
