"""Making controls, and reading what they can be set to."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import ipywidgets as widgets
import numpy as np

from bayeslab.messages import listing
from bayeslab.plots.style import GUIDE, plain


def slider(
    label: str,
    low: float,
    high: float,
    value: float,
    step: float | None = None,
    *,
    log: bool = False,
    colour: str = GUIDE,
) -> widgets.ValueWidget:
    """A labelled slider. A `step` that is an int gives whole numbers; with `log` it is in decades.

    >>> slider("rate", 0.1, 10, 1, log=True).value, slider("trials", 1, 20, 8, step=1).value
    (1.0, 8)
    """
    if not (low <= value <= high and low < high) or (log and low <= 0):
        raise ValueError(
            f"The slider {label!r} needs low ≤ value ≤ high, all above zero on a log scale, "
            f"but has low={low}, value={value} and high={high}."
        )
    look = {"description": plain(label), "tooltip": label, "style": {"handle_color": colour}}
    if log:
        ends = {"min": math.log10(low), "max": math.log10(high), "step": step or 0.05}
        style = ".3r" if low >= 1e-4 and high <= 1e7 else ".3g"  # "r" writes 2010, not 2.01e+3
        return widgets.FloatLogSlider(value=value, readout_format=style, **ends, **look)
    if isinstance(step, int):
        return widgets.IntSlider(value=value, min=low, max=high, step=step, **look)
    step = step or round_step((high - low) / 100)
    largest = max(abs(low), abs(high))
    if step >= 1e-5 and largest < 1e7:
        style = f".{max(0, -math.floor(math.log10(step)))}f"
    else:
        style = f".{math.ceil(math.log10(largest / step))}g"
    ends = {"min": low, "max": high, "step": step}
    return widgets.FloatSlider(value=value, readout_format=style, **ends, **look)


def round_slider(
    label: str, low: float, high: float, value: float, *, steps: int = 100, colour: str = GUIDE
) -> widgets.ValueWidget:
    """A slider that spans `low`, `high` and `value` in at least this many round steps.

    >>> made = round_slider("slope", -0.517, 2.468, 0)
    >>> made.min, made.max, made.step
    (-0.52, 2.48, 0.02)
    """
    low, high = min(low, value), max(high, value)
    step = round_step((high - low) / steps)
    low, high = (
        round(outwards(end / step) * step, 1 - math.floor(math.log10(step)))
        for outwards, end in ((math.floor, low), (math.ceil, high))
    )
    return slider(label, min(low, value), max(high, value), value, step, colour=colour)


def decades_slider(
    label: str, low: float, high: float, value: float, step: float = 0.05, colour: str = GUIDE
) -> widgets.ValueWidget:
    """A log slider that spans `low`, `high` and `value`, from one power of ten to another.

    >>> ends(decades_slider("sd", 0.03, 4, 250))
    (0.01, 1000.0)
    """
    low = 10.0 ** math.floor(math.log10(min(low, value)))
    high = 10.0 ** math.ceil(math.log10(max(high, value, 2 * low)))
    return slider(label, min(low, value), max(high, value), value, step, log=True, colour=colour)


def round_step(rough: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is no more than `rough`.

    >>> round_step(0.034)
    0.02
    """
    power = 10.0 ** math.floor(math.log10(rough))
    return max(each for each in (1, 2, 5) if each * power <= rough * (1 + 1e-9)) * power


def ends(control: widgets.ValueWidget) -> tuple[float, float]:
    """The least and greatest value of a slider."""
    if isinstance(control, widgets.FloatLogSlider):
        return control.base**control.min, control.base**control.max
    return control.min, control.max


def check(name: str, control: widgets.ValueWidget, value: Any) -> None:
    """Refuse a value that the control cannot take; the widget would quietly change it."""
    if hasattr(control, "options"):
        if value not in control._options_values:
            valid = listing(control._options_values, most=12)
            raise ValueError(f"{name} cannot be {value!r}. The choices are {valid}.")
    elif hasattr(control, "min") and isinstance(control.value, Real):
        low, high = ends(control)
        whole = isinstance(control.value, int)
        inside = isinstance(value, Real) and (
            low <= float(value) <= high or math.isclose(value, low) or math.isclose(value, high)
        )
        if not inside or (whole and value != int(value)):
            kind = "whole number" if whole else "number"
            raise ValueError(f"{name} must be a {kind} from {low:g} to {high:g}, not {value!r}.")


class Notches:
    """A slider's steps. The browser moves a value that lies between two of them to the nearer,
    so the steps are stretched a little to pass through any value that is set from Python."""

    def __init__(self, control: widgets.FloatSlider | widgets.FloatLogSlider) -> None:
        self.control, self.step, self.style = control, control.step, control.readout_format
        control.observe(self.fit, "value")
        self.fit()

    def fit(self, change: object = None) -> None:
        control = self.control
        if control._property_lock:  # the browser's own move
            return
        log = isinstance(control, widgets.FloatLogSlider)
        position = math.log(control.value, control.base) if log else control.value
        steps = (position - control.min) / self.step
        if abs(steps - round(steps)) < 1e-6 or math.isclose(position, control.max):
            control.step, control.readout_format = self.step, self.style
        else:
            control.step = self.step * steps / max(1, round(steps))
            if self.style.endswith("f") and self.style[1:-1].isdigit():
                control.readout_format = f".{int(self.style[1:-1]) + 1}f"


def place(control: widgets.ValueWidget, value: Any) -> None:
    """Set a control. A browser must get any new step in the same message as the value, and ahead
    of it, or it rounds the value to the old step and sends that back."""
    with control.hold_sync():
        control.value = value
        control.send_state(sorted(control._states_to_send, key="value".__eq__))
        control._states_to_send.clear()


def written(value: Any) -> str:
    """A control's value as it is shown."""
    return f"{value + 0.0:.4g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Choices:
    """What a control can be set to: `values[index]` is its value now, shown as `texts[index]`."""

    label: str
    kind: str  # "slider" or "menu"
    values: list[Any]
    texts: list[str]
    index: int


def choices(control: widgets.ValueWidget) -> Choices:
    """A control's positions; of a slider's, at most 2,001, the present one among them."""
    label, now = control.description.replace(r"\$", "$"), control.value
    if hasattr(control, "options"):
        values, texts = list(control._options_values), list(control._options_labels)
        if not isinstance(control, widgets.SelectionSlider):
            return Choices(label, "menu", values, texts, control.index)
    elif isinstance(now, bool):
        return Choices(label, "menu", [False, True], ["no", "yes"], int(now))
    elif hasattr(control, "min") and isinstance(now, Real):
        count = round((control.max - control.min) / control.step) + 1
        steps = np.unique(np.linspace(0, count - 1, min(count, 2001)).round())
        grid = np.minimum(control.min + control.step * steps, control.max)
        if isinstance(control, widgets.FloatLogSlider):
            grid = control.base**grid
        else:
            grid[np.abs(grid) < 1e-9 * control.step] = 0
        values = [type(control.value)(each) for each in grid]
        values[int(np.abs(grid - now).argmin())] = now
        texts = [written(each) for each in values]
    else:
        return Choices(label, "menu", [now], [written(now)], 0)
    return Choices(label, "slider", values, texts, values.index(now))


class Button(widgets.Button):
    """A button whose errors are raised: `on_click` would swallow them."""

    def __init__(self, label: str, action: Callable[[], object]) -> None:
        super().__init__(description=label, tooltip=label)
        self._action = action

    def click(self) -> None:
        self._action()
