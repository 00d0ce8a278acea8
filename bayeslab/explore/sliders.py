"""A slider that stops at round numbers, and yet holds any value that is typed or set."""

import math
from html import escape
from numbers import Real
from typing import Any

import ipywidgets as widgets
import numpy as np
import traitlets

from bayeslab.arrays import Array
from bayeslab.explore.stops import even_stops, log_stops, round_step, tidy
from bayeslab.plots.style import GUIDE, plain

Limits = tuple[float, float]
ANY, POSITIVE = (-math.inf, math.inf), (0, math.inf)
DIGITS = 7  # of a number that is shown in full; a longer one is shown rounded


class Slider(widgets.Box, widgets.ValueWidget):
    """A label, a box to type in, and a track whose positions stand for `stops`.

    The value is kept here and not in the track, since a browser moves a track's value to the
    nearest step. With `limits`, it can also lie beyond the stops, anywhere between the limits.

    >>> made = Slider("sd", np.array([0.5, 1, 2]), 1.96)
    >>> made.value, made.box.value, made.track.value
    (1.96, '1.96', 2)
    """

    value = traitlets.Any().tag(sync=True)
    description = traitlets.Unicode()
    complaint = traitlets.Unicode()  # why the last thing that was typed could not be used

    def __init__(
        self,
        label: str,
        stops: Array,
        value: float,
        colour: str = GUIDE,
        limits: Limits | None = None,
    ) -> None:
        self.stops, self.limits, self.whole = stops, limits, stops.dtype.kind == "i"
        self.min, self.max = self.stop(0), self.stop(-1)
        self.box = widgets.Text(continuous_update=False)
        self.box.description_allow_html = True  # as it always is in ipywidgets 7
        self.track = widgets.IntSlider(max=len(stops) - 1, readout=False)
        self.track.style.handle_color = colour
        super().__init__([self.box, self.track])
        self.add_class("bl-slider")
        self.description, self.value = label, value
        self.box.observe(self._typed, "value")
        self.track.observe(self._dragged, "value")

    def stop(self, position: int) -> float:
        """The value at a position of the track."""
        return int(self.stops[position]) if self.whole else tidy(self.stops[position])

    def position(self, value: float) -> int:
        """The position of the track that is nearest to a value."""
        return int(np.abs(self.stops - float(np.clip(value, self.min, self.max))).argmin())

    def text(self, value: float) -> str:
        """A value in full if it is short, or else with enough digits to tell the stops apart."""
        if self.whole:
            return str(value)
        if float(f"{value:.{DIGITS}g}") == value:
            return f"{value:z.{DIGITS}g}"
        at = max(self.position(value), 1)
        steps = abs(value) / (self.stops[at] - self.stops[at - 1])
        digits = int(np.clip(math.log10(1 + steps) + 2, 4, 15))
        return f"{float(f'{value:.{digits}g}'):.{max(digits, DIGITS)}g}"

    def checked(self, name: str, value: Any) -> float:
        """The value as an int or a float, or a ValueError if the slider cannot hold it."""
        return checked_number(name, value, (self.min, self.max), self.whole, self.limits)

    @traitlets.validate("value")
    def _valid(self, proposal: Any) -> float:
        return self.checked(self.description, proposal.value)

    @traitlets.observe("description")
    def _label(self, change: Any) -> None:
        # So that sd(intercept|hospital) breaks at its bar, and not in the middle of a word.
        text = plain(self.description).replace("|", "|\N{ZERO WIDTH SPACE}")
        self.box.description = escape(text, quote=False)

    @traitlets.observe("value")
    def _show(self, change: Any = None) -> None:
        if _read(self.box.value) != self.value:
            self.box.value = self.text(self.value)
        self.box.placeholder = self.text(self.value)  # which page.js can watch, unlike the value
        self.track.value = self.position(self.value)

    def _dragged(self, change: Any) -> None:
        if change.new != self.position(self.value):
            with self.hold_sync(), self.box.hold_sync():  # so that the picture is sent first
                self.value = self.stop(change.new)

    def _typed(self, change: Any) -> None:
        if change.new == self.text(self.value):  # as _show wrote it
            return
        try:
            value = self.checked(self.description, _read(change.new))
        except ValueError as error:
            self._show()
            self.complaint = str(error)
        else:
            self.complaint, self.value = "", value


def _read(text: str) -> float | str:
    """The number that was typed, or else the text."""
    try:
        return float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return text


def checked_number(
    name: str, value: Any, ends: Limits, whole: bool, limits: Limits | None = None
) -> float:
    """A number from one end to the other or, if there are limits, strictly between those."""
    low, high = ends
    if isinstance(value, Real) and math.isfinite(number := float(value)):
        inside = low <= number <= high or any(math.isclose(number, end) for end in ends)
        if limits and limits[0] < number < limits[1]:
            return number
        if inside and (number.is_integer() or not whole):
            return int(number) if whole else min(max(number, low), high)
    span = f" from {low:g} to {high:g}"
    if limits:
        bounds = zip(("above", "below"), limits, strict=True)
        span = " and".join(f" {side} {end:g}" for side, end in bounds if math.isfinite(end))
    given = f"{value:g}" if isinstance(value, float) else repr(value)
    kind = "whole number" if whole else "number"
    raise ValueError(f"{name} must be a {kind}{span}, not {given}.")


def slider(
    label: str,
    low: float,
    high: float,
    value: float,
    step: float | None = None,
    *,
    log: bool = False,
    colour: str = GUIDE,
    limits: Limits | None = None,
) -> Slider:
    """A labelled slider. A `step` that is an int gives whole numbers; with `log` it is in decades.

    A value beyond its ends can be typed or set only if it lies strictly between `limits`.

    >>> slider("rate", 0.1, 10, 1, log=True).value, slider("trials", 1, 20, 8, step=1).value
    (1.0, 8)
    """
    if not (low <= value <= high and low < high) or (log and low <= 0):
        raise ValueError(
            f"The slider {label!r} needs low ≤ value ≤ high, all above zero on a log scale, "
            f"but has low={low}, value={value} and high={high}."
        )
    if log:
        stops = log_stops(low, high, step or 0.05)
    elif step is None:
        stops = even_stops(low, high, round_step((high - low) / 100))
    else:
        stops = even_stops(low, high, step, origin=low)
        if isinstance(step, int):
            stops, value = np.unique(stops.astype(int)), int(value)
    return Slider(label, stops, value, colour, limits)


def round_slider(
    label: str, low: float, high: float, value: float, *, steps: int = 100, **options: Any
) -> Slider:
    """A slider that spans `low`, `high` and `value` in at least this many round steps.

    >>> made = round_slider("slope", -0.517, 2.468, 0)
    >>> made.min, made.stop(1), made.max
    (-0.52, -0.5, 2.48)
    """
    low, high = min(low, value), max(high, value)
    step = round_step((high - low) / steps)
    low, high = tidy(math.floor(low / step) * step), tidy(math.ceil(high / step) * step)
    return Slider(label, even_stops(low, high, step), value, **options)


def decades_slider(
    label: str, low: float, high: float, value: float, step: float = 0.05, **options: Any
) -> Slider:
    """A log slider that spans `low`, `high` and `value`, from one power of ten to another.

    >>> made = decades_slider("sd", 0.03, 4, 250)
    >>> made.min, made.max
    (0.01, 1000.0)
    """
    low = 10.0 ** math.floor(math.log10(min(low, value)))
    high = 10.0 ** math.ceil(math.log10(max(high, value, 2 * low)))
    return Slider(label, log_stops(low, high, step), value, **options)
