"""What a control can be set to, whether it is one of our sliders or any other widget."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import ipywidgets as widgets
import numpy as np

from bayeslab.arrays import Array
from bayeslab.explore.sliders import Slider, checked_number
from bayeslab.explore.stops import tidy
from bayeslab.messages import listing

MOST_CHOICES = 2001  # of a slider's positions


def checked(name: str, control: widgets.ValueWidget, value: Any) -> Any:
    """The value, unless the control cannot take it: the widget would quietly change it."""
    if isinstance(control, Slider):
        return control.checked(name, value)
    if hasattr(control, "options"):
        if value not in (values := _options(control)[1]):
            valid = listing(values, most=12)
            raise ValueError(f"{name} cannot be {value!r}. The choices are {valid}.")
    elif _is_bounded(control):
        low, high = _at(control, np.array([control.min, control.max]))
        return checked_number(name, value, (low, high), whole=isinstance(control.value, int))
    return value


def written(value: Any) -> str:
    """A control's value as it is shown."""
    return f"{value:z.4g}" if isinstance(value, float) else str(value)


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
    label, now = control.description, control.value
    if hasattr(control, "options"):
        texts, values = _options(control)
        kind = "slider" if isinstance(control, widgets.SelectionSlider) else "menu"
        return Choices(label, kind, values, texts, control.index)
    if isinstance(now, bool):
        return Choices(label, "menu", [False, True], ["no", "yes"], int(now))
    if not _is_bounded(control):
        return Choices(label, "menu", [now], [written(now)], 0)
    if isinstance(control, Slider):
        stops, write = control.stops[_spread(len(control.stops))], control.text
    else:
        steps = _spread(round((control.max - control.min) / control.step) + 1)
        places = np.minimum(control.min + control.step * steps, control.max)
        places = np.where(np.abs(places) < 1e-9 * control.step, 0, places)
        stops, write = _at(control, places), written
    values = [type(now)(tidy(each)) for each in stops]
    index = int(np.abs(stops - np.clip(now, stops[0], stops[-1])).argmin())
    values[index] = now
    return Choices(label, "slider", values, [write(each) for each in values], index)


def _spread(count: int) -> Array:
    """Positions from the first of `count` to the last."""
    return np.linspace(0, count - 1, min(count, MOST_CHOICES)).round().astype(int)


def _is_bounded(control: widgets.ValueWidget) -> bool:
    return hasattr(control, "min") and isinstance(control.value, Real)


def _at(control: widgets.ValueWidget, places: Array) -> Array:
    """The values at places between a widget's `min` and `max`, which may be exponents."""
    return control.base**places if isinstance(control, widgets.FloatLogSlider) else places


def _options(menu: widgets.ValueWidget) -> tuple[list[str], list[Any]]:
    """Labels and values. ipywidgets takes them as a mapping, as pairs, or as values alone."""
    pairs = list(menu.options.items() if isinstance(menu.options, Mapping) else menu.options)
    if not all(isinstance(each, list | tuple) and len(each) == 2 for each in pairs):
        pairs = [(each, each) for each in pairs]
    return [str(label) for label, _ in pairs], [value for _, value in pairs]


class Button(widgets.Button):
    """A button whose errors are raised: `on_click` would swallow them."""

    def __init__(self, label: str, action: Callable[[], object]) -> None:
        super().__init__(description=label, tooltip=label)
        self._action = action

    def click(self) -> None:
        self._action()
