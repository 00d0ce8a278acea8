"""Record an explorer at every point of a grid of its controls, by its own code.

The background is stored once, and each frame holds only the pixels that differ from it.
"""

import io
import itertools
import json
import random
import time
from typing import Any

import numpy as np
from PIL import Image

from bayeslab.course.slides.grid import grid
from bayeslab.course.slides.pictures import data_url
from bayeslab.explore import Explorer
from bayeslab.explore.base import Frame

BYTES, SECONDS = 7_000_000, 30  # the allowance that all the explorers of one deck share
MARGIN = 0.15  # the share by which an explorer may overspend
TRIALS = 3  # frames that find the background, and as many again that find what a frame costs
COLOURS = 127  # and one more that is clear


def record(explorer: Explorer, share: float) -> dict[str, Any]:
    """The controls and frames of an explorer that may spend this `share` of a deck's allowance.

    Frames are in the order of `itertools.product` over the controls that are not fixed.

    >>> from bayeslab.explore import logistic
    >>> recorded = record(logistic().feature("beta2"), share=0)
    >>> [each["texts"] for each in recorded["controls"]], len(recorded["frames"])
    ([['0'], ['-4', '1', '4']], 3)
    """
    coarse, choose = grid(explorer, 100), random.Random(1).choice
    trials = [{name: choose(c.values) for name, c in coarse.items()} for _ in range(2 * TRIALS)]
    pictures = [np.asarray(_frame(explorer, point).image) for point in trials[:TRIALS]]
    background = np.median(pictures, axis=0).astype(np.uint8)

    def draw(points: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], float]:
        start = time.process_time()
        frames = [_stored(_frame(explorer, point), background) for point in points]
        return frames, max(len(json.dumps(frames)) / BYTES, (time.process_time() - start) / SECONDS)

    frames, spent = draw(trials[TRIALS:])
    for _ in range(2):  # again, more coarsely, if the trials were much smaller than the rest
        moving = grid(explorer, int(len(frames) * share / spent))
        points = itertools.product(*(choices.values for choices in moving.values()))
        frames, spent = draw([dict(zip(moving, point, strict=True)) for point in points])
        if len(json.dumps(frames)) / BYTES < share + MARGIN:
            break
    controls = []
    for name, choices in explorer.choices().items():
        shown = moving.get(name)
        texts, index = (shown.texts, shown.index) if shown else ([choices.texts[choices.index]], 0)
        controls.append({"label": choices.label, "kind": choices.kind, "texts": texts, "at": index})
    still = _png(Image.fromarray(background))
    return {"controls": controls, "background": still, "frames": frames, "spent": spent}


def _frame(explorer: Explorer, settings: dict[str, Any]) -> Frame:
    try:
        return explorer.frame(settings)
    except Exception as error:
        raise ValueError(f"The explorer fails at {settings}: {error}") from error


def _stored(frame: Frame, background: np.ndarray) -> dict[str, Any]:
    same = np.asarray(frame.image) == background
    picture = _png(frame.image, clear=same[..., 0] & same[..., 1] & same[..., 2])
    return {"image": picture, "readouts": list(frame.readouts.items()), "note": frame.note}


def _png(image: Image.Image, clear: np.ndarray | None = None) -> str:
    image = image.quantize(COLOURS, Image.Quantize.FASTOCTREE)
    # The palette holds averages, which would turn the white background faintly grey.
    palette = [255 if level > 252 else level for level in image.getpalette() or []]
    image.putpalette((palette + [0] * 3 * (COLOURS + 1))[: 3 * (COLOURS + 1)])
    if clear is not None:
        image.paste(COLOURS, mask=Image.fromarray(clear))
    file = io.BytesIO()
    image.save(file, "PNG", transparency=COLOURS)
    return data_url("image/png", file.getvalue())
