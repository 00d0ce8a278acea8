"""The picture of `priors`: curves before and after the data, over a row of densities."""

from collections.abc import Mapping

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import Locator, LogLocator, MaxNLocator

from bayeslab.arrays import Array
from bayeslab.explore.artists import Band, Signpost, key, label, lost_curves
from bayeslab.explore.picture import Move, MoveSome, Values
from bayeslab.explore.prior_sliders import Dial
from bayeslab.explore.scene import Bands, Curves, Dots, Scene
from bayeslab.plots.style import GUIDE, LIKELIHOOD, POSTERIOR, PRIOR

PANELS = 4
# The ticks in each decade of a log axis, by the length in natural logs from which they are used.
LOG_TICKS = {1.6: (1, 2, 5), 2.5: (1, 3), 4.7: (1,)}
FEW = 0.25  # if a smaller share of the prior's curves is in view, a signpost speaks for the rest


def height(scene: Scene | None) -> int:
    """In screen pixels. Three groups or more need a second row of legend."""
    if scene is None:
        return 230
    return 420 if len(scene.view.groups) < 3 else 440


def draw(scene: Scene | None, dials: Mapping[str, Dial], figure: Figure) -> Move:
    grid = figure.add_gridspec(2, height_ratios=[5, 3]) if scene else figure.add_gridspec()
    move_curves = _draw_curves(scene, grid[0]) if scene else lambda values: []
    count = min(len(dials), PANELS)
    row = grid[-1].subgridspec(1, count).subplots(squeeze=False)[0]
    panels = [Panel(ax, 84 // count) for ax in row]
    marks: list[Artist] = [panels[0].curves["prior"], panels[0].curves["posterior"]]
    if any(np.isfinite(each.estimate) for each in dials.values()):
        marks.append(panels[0].estimate)
    key(figure, marks + (scene.legend() if scene else []))

    def move(values: Values) -> list[Artist]:
        moving = move_curves(values)
        for panel, (name, densities) in zip(panels, values["densities"].items(), strict=True):
            moving += panel.show(dials[name], densities)
        return moving

    return move


def _draw_curves(scene: Scene, place: SubplotSpec) -> MoveSome:
    before, after = place.subgridspec(1, 2).subplots(sharey=True, squeeze=False)[0]
    scene.stage(before, "Before: curves from the prior")
    scene.stage(after, "After: median and 95% band").set_ylabel("")
    guesses = Curves(scene, before, (PRIOR, 0.55), 1.1)
    unseen, lost = Signpost(before, "#8A5F00"), Signpost(after, POSTERIOR)
    Dots(scene, before, faint=True)
    Dots(scene, after, faint=True)
    used = Dots(scene, after)
    colours = scene.colours(POSTERIOR)
    band, median = Bands(scene, after, colours, 0.28), Curves(scene, after, colours)

    def move(values: Values) -> list[Artist]:
        guesses.show(guessed := values["prior_curves"])
        if scene.in_view(before, guessed) < FEW:
            unseen.say("Most curves miss the picture", lost_curves(before, guessed, "and go"))
        else:
            unseen.say()
        lost.say(lost_curves(after, values["median"], "the median goes"))
        band.show(values["lower"], values["upper"])
        median.show(values["median"])
        return [guesses, unseen, band, *used.show(values["rows_used"]), median, lost]

    return move


class Panel:
    """One parameter's prior and posterior. A prior can be a million times wider than its
    posterior, so the lower of the two is stretched upwards until its shape can be seen."""

    def __init__(self, ax: Axes, characters: int) -> None:
        self.ax, self.characters = ax, characters  # how many fit across it
        self.dial: Dial | None = None
        ax.set(ylim=(0, 1.2), yticks=[])
        ax.spines["left"].set_visible(False)
        self.fills, self.curves, self.arrows = {}, {}, {}
        for name, colour in (("prior", PRIOR), ("posterior", POSTERIOR)):
            self.fills[name] = Band(ax, colour, 0.22)
            (self.curves[name],) = ax.plot([], [], color=colour, lw=1.8, label=name)
            (self.arrows[name],) = ax.plot([], [], color=colour, ms=8)  # to a curve out of view
        (self.estimate,) = ax.plot([], [], "--", color=LIKELIHOOD, lw=1.3)
        self.estimate.set_label("all data, no prior")
        (self.zero,) = ax.plot([], [], ":", color=GUIDE, lw=0.8)
        self.remark = ax.text(
            0, 0.99, "", va="top", size=9, color="#666666", transform=ax.transAxes
        )

    def show(self, dial: Dial, densities: dict[str, tuple[Array, Array]]) -> list[Artist]:
        if dial is not self.dial:
            self._label(dial)
        low, high = dial.window
        tallest, inset = max(height.max() for _, height in densities.values()), 0.04 * (high - low)
        for (name, (x, height)), level in zip(densities.items(), (0.45, 0.75), strict=True):
            across = np.r_[low, x[(low < x) & (x < high)], high]
            shape = np.interp(across, x, height, left=0, right=0) / height.max()
            up = shape * (0.3 + 0.7 * height.max() / tallest)
            self.curves[name].set_data(across, up)
            self.fills[name].between(across, 0, up)
            peak, arrow = x[height.argmax()], self.arrows[name]
            arrow.set_visible(shape.max() < 0.2)
            if arrow.get_visible():
                arrow.set_marker("<" if peak < low else ">")
                arrow.set_data([low + inset if peak < low else high - inset], [level])
        return [*self.fills.values(), *self.curves.values(), *self.arrows.values()]

    def _label(self, dial: Dial) -> None:
        self.dial = dial
        self.ax.set_title(label(dial.name, self.characters), size=9, loc="left", pad=2)
        remarks = {"centred": dial.centred, "log axis": dial.log}
        self.remark.set_text(", ".join(words for words, holds in remarks.items() if holds))
        self.ax.set_xticks(*_ticks(*dial.window, dial.log, self.characters))
        self.ax.set_xlim(dial.window)
        self.estimate.set_data([dial.estimate] * 2, [0, 1])
        self.zero.set_data([np.nan if dial.log else 0] * 2, [0, 1])


def _ticks(low: float, high: float, log: bool, characters: int) -> tuple[Array, list[str]]:
    """A few round values, each written with no more digits than tell them apart."""
    ends = np.exp(np.clip([low, high], -600, 600)) if log else np.array([low, high])
    locator: Locator = MaxNLocator(4 + characters // 28, steps=[1, 2, 5, 10])
    for span, in_a_decade in LOG_TICKS.items():
        if log and high - low > span:
            locator = LogLocator(subs=in_a_decade, numticks=5)
    values = np.asarray(locator.tick_values(*ends))
    values = values[(ends[0] <= values) & (values <= ends[1])]
    texts = [f"{value:z.12g}" for value in values]
    if max(map(len, texts), default=0) > 6:
        texts = [np.format_float_scientific(v, 11, trim="-", exp_digits=1) for v in values]
        texts = ["0" if text.startswith(("0e", "-0e")) else text for text in texts]
    every = 2 if len(texts) * (max(map(len, texts), default=0) + 2) > characters + 2 else 1
    texts = [text.replace("e+", "e").replace("-", "−") for text in texts]
    return (np.log(values) if log else values)[::every], texts[::every]
