"""Record an explorer at many settings of its controls, by its own code.

The background is stored once, and each frame holds only the pixels that differ from it.
"""

import io
import json
import random
import time
from typing import Any

import numpy as np
from PIL import Image

from bayeslab.course.slides import script
from bayeslab.course.slides.grid import Plan, Settings, identity, in_order
from bayeslab.course.slides.pictures import data_url
from bayeslab.explore import Explorer
from bayeslab.explore.base import Frame
from bayeslab.explore.controls import Choices, written
from bayeslab.messages import listing

BYTES, SECONDS = 7_500_000, 36  # the allowance that all the explorers of one deck share
MARGIN = 0.1  # the share by which an explorer may overspend
TRIALS = 3  # frames that find the background, and as many again that find what a frame costs
COLOURS = 127  # and one more that is clear
PRESSES = 6  # how many times running a button such as "One step" can be pressed


def record(explorer: Explorer, share: float, text: str = "") -> dict[str, Any]:
    """The controls and frames of an explorer that may spend this `share` of a deck's allowance.

    Whatever the Markdown `text` asks for is recorded, or else named among the "faults". A frame is
    "at" a position of each control, and each button leads from it to another frame, or to None.

    >>> from bayeslab.explore import logistic
    >>> recorded = record(logistic().feature("beta2"), 0, "Set `beta2` to 2.")
    >>> [each["texts"] for each in recorded["controls"]], len(recorded["frames"])
    ([['0'], ['-4', '1', '2', '4']], 4)
    """
    opening = _frame(explorer, {})
    labels = {name: control.label for name, control in explorer.choices().items()}
    wanted = script.read(text, labels, opening.readouts)
    plan, faults = _plan(explorer, opening, wanted)
    film = _Film(explorer, plan)
    film.shoot(plan.settings(film.affordable(share)))
    if share and film.size() > share + MARGIN:
        fewer = int(len(film.frames) * share / film.size())
        film = _Film(explorer, plan)  # again, more coarsely: the trials were smaller than the rest
        film.shoot(plan.settings(fewer))
    for readout, goal in wanted.goals.items():
        if film.least(readout) >= goal:
            faults.append(f"its sliders cannot bring {readout!r} below {goal:g}")
    film.press_buttons()
    if faults:
        faults.append(f"its controls are {listing(labels.values(), most=12)}")
    return film.written() | {"faults": faults}


def _plan(explorer: Explorer, opening: Frame, wanted: script.Script) -> tuple[Plan, list[str]]:
    """What to record for a script, and what in it cannot be done."""
    controls = explorer.choices()
    faults = [f"there is no control {name!r}" for name in wanted.unknown]
    buttons = [*explorer.actions, "Reset"]
    faults += [f"there is no button {name!r}" for name in wanted.buttons if name not in buttons]
    asked: dict[str, list[float]] = {}
    for name, values in (item for each in wanted.demonstrations for item in each.items()):
        for value in values:
            if (possible := _as_value(controls[name], value)) is None:
                faults.append(f"{controls[name].label!r} cannot be {value:g}")
            else:
                asked.setdefault(name, []).append(possible)
    for name, factor in wanted.factors:
        if isinstance(now := opening.values[name], int | float):
            scaled = _as_value(controls[name], factor * now)
            asked.setdefault(name, []).extend([] if scaled is None else [scaled])
    leaps = (action(opening.values) for action in explorer.actions.values())
    summit = max(leaps, key=len, default={})
    return Plan(controls, explorer.featured, wanted.demonstrations, asked, summit), faults


def _as_value(control: Choices, number: float) -> Any:
    """A number from the text as a value of the control, or None if it can have no such value."""
    numbers = [value for value in control.values if isinstance(value, int | float)]
    for value in numbers:
        if identity(value) == identity(number):
            return value
    is_continuous = control.kind == "slider" and any(isinstance(each, float) for each in numbers)
    return number if is_continuous and min(numbers) < number < max(numbers) else None


class _Film:
    """The frames of one explorer, each under the identity of its settings."""

    def __init__(self, explorer: Explorer, plan: Plan) -> None:
        self.explorer, self.plan = explorer, plan
        self.frames: dict[tuple, dict[str, Any]] = {}
        self.settings: dict[tuple, Settings] = {}
        self.leads: dict[tuple, list[Settings]] = {}  # where each button leads from each frame
        self.began = time.process_time()
        self.trials = random.Random(1).choices(plan.settings(100), k=2 * TRIALS)
        pictures = [np.asarray(_frame(explorer, each).image) for each in self.trials[:TRIALS]]
        self.background = np.sort(pictures, axis=0)[TRIALS // 2]

    def affordable(self, share: float) -> int:
        """How many frames fit into a share of the allowance."""
        if not share:
            return 0
        began = time.process_time()
        made = [
            _stored(_frame(self.explorer, each), self.background) for each in self.trials[TRIALS:]
        ]
        cost = max(len(json.dumps(made)) / BYTES, (time.process_time() - began) / SECONDS)
        return int(TRIALS * share / cost)

    def shoot(self, points: list[Settings]) -> None:
        for point in points:
            if (key := self._key(point)) not in self.frames:
                frame = _frame(self.explorer, point)
                self.frames[key], self.settings[key] = _stored(frame, self.background), point
                actions = self.explorer.actions.values()
                self.leads[key] = [point | dict(action(frame.values)) for action in actions]

    def press_buttons(self) -> None:
        """Press each several times: from the start, and from each value that the text asks for."""
        start, asked = self.plan.start, self.plan.asked
        origins = [start, *(start | {name: value} for name in asked for value in asked[name])]
        for button in range(len(self.explorer.actions)):
            for point in origins:
                for _ in range(PRESSES):
                    self.shoot([point])
                    point = self.leads[self._key(point)][button]
                self.shoot([point])

    def size(self) -> float:
        """The share of the allowance of bytes that the frames take."""
        return sum(len(frame["image"]) for frame in self.frames.values()) / BYTES

    def least(self, readout: str) -> float:
        texts = (dict(frame["readouts"]).get(readout, "") for frame in self.frames.values())
        return min((each for text in texts for each in script.numbers(text)[:1]), default=np.inf)

    def written(self) -> dict[str, Any]:
        """As plain data. The first frame is the one at which the explorer starts."""
        controls, positions = [], []
        for name, control in self.plan.controls.items():
            values = in_order(control, [point[name] for point in self.settings.values()])
            known = dict(zip(map(identity, control.values), control.texts, strict=True))
            texts = [known.get(identity(value)) or written(value) for value in values]
            controls.append({"label": control.label, "kind": control.kind, "texts": texts})
            positions.append({identity(value): place for place, value in enumerate(values)})
        numbers = {key: number for number, key in enumerate(self.frames)}
        for key, frame in self.frames.items():
            frame["at"] = [places[each] for places, each in zip(positions, key, strict=True)]
            frame["buttons"] = [numbers.get(self._key(point)) for point in self.leads[key]]
        return {
            "controls": controls,
            "buttons": list(self.explorer.actions),
            "background": _png(Image.fromarray(self.background)),
            "frames": list(self.frames.values()),
            "spent": max(self.size(), (time.process_time() - self.began) / SECONDS),
        }

    def _key(self, point: Settings) -> tuple:
        return tuple(identity(point[name]) for name in self.plan.controls)


def _frame(explorer: Explorer, settings: dict[str, Any]) -> Frame:
    try:
        return explorer.frame(settings)
    except Exception as error:
        raise ValueError(f"The explorer fails at {settings}: {error}") from error


def _stored(frame: Frame, background: np.ndarray) -> dict[str, Any]:
    same = np.asarray(frame.image) == background
    picture = _png(frame.image, clear=same[..., 0] & same[..., 1] & same[..., 2])
    words = {"note": frame.note, "description": frame.description}
    return {"image": picture, "readouts": list(frame.readouts.items()), **words}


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
