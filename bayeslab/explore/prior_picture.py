"""The picture of `priors`: curves before and after the data, over a row of densities."""

from collections.abc import Mapping

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from bayeslab.arrays import Array
from bayeslab.explore.artists import Band, key, label
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.prior_sliders import Parameter
from bayeslab.explore.scene import Bands, Curves, Dots, Scene
from bayeslab.plots.style import GUIDE, LIKELIHOOD, POSTERIOR, PRIOR

PANELS = 4
UNSEEN = "The prior's curves pass far\noutside this picture"


def draw(scene: Scene, parameters: Mapping[str, Parameter], figure: Figure) -> Move:
    top, bottom = figure.add_gridspec(2, height_ratios=[5, 2])
    before, after = top.subgridspec(1, 2).subplots(sharey=True)
    scene.stage(before, "Before the data: curves from the prior")
    scene.stage(after, "After: median and 95% band").set_ylabel("")
    guesses = Curves(scene, before, (PRIOR, 0.55), 1.1)
    unseen = before.text(0.5, 0.93, UNSEEN, ha="center", va="top", transform=before.transAxes)
    unseen.set(color="#8A5F00", bbox={"facecolor": "white", "lw": 0, "alpha": 0.8})
    Dots(scene, before, faint=True)
    Dots(scene, after, faint=True)
    used = Dots(scene, after)
    colours = scene.colours(POSTERIOR)
    band, median = Bands(scene, after, colours, 0.28), Curves(scene, after, colours)

    count = min(len(parameters), PANELS)
    panels = [Panel(ax) for ax in bottom.subgridspec(1, count).subplots(squeeze=False)[0]]
    marks: list[Artist] = [panels[0].curves["prior"], panels[0].curves["posterior"]]
    if any(np.isfinite(each.estimate) for each in parameters.values()):
        marks.append(panels[0].estimate)
    key(figure, [*marks, *scene.legend()])

    def move(values: Values) -> list[Artist]:
        guesses.show(values["prior_curves"])
        unseen.set_visible(scene.in_view(before, values["prior_curves"]) < 0.1)
        band.show(values["lower"], values["upper"])
        median.show(values["median"])
        moving = [guesses, unseen, band, *used.show(values["rows_used"]), median]
        for panel, (name, densities) in zip(panels, values["densities"].items(), strict=True):
            moving += panel.show(parameters[name], densities)
        return moving

    return move


class Panel:
    """One parameter's prior and posterior. Both are drawn to the same height, since a prior can
    be a million times wider than its posterior."""

    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        self.parameter: Parameter | None = None
        ax.set(ylim=(0, 1.06), yticks=[])
        ax.spines["left"].set_visible(False)
        self.fills = {"prior": Band(ax, PRIOR, 0.14), "posterior": Band(ax, POSTERIOR, 0.3)}
        self.curves: dict[str, Line2D] = {
            name: ax.plot([], [], color=colour, lw=1.8, label=name)[0]
            for name, colour in (("prior", PRIOR), ("posterior", POSTERIOR))
        }
        (self.estimate,) = ax.plot(
            [], [], "--", color=LIKELIHOOD, lw=1.4, label="all data, no prior"
        )
        (self.zero,) = ax.plot([], [], ":", color=GUIDE, lw=0.8)
        (self.arrow,) = ax.plot([], [], color=POSTERIOR, ms=8)  # points to a posterior out of view

    def show(self, parameter: Parameter, densities: dict[str, tuple[Array, Array]]) -> list[Artist]:
        if parameter is not self.parameter:
            self._label(parameter)
        low, high = parameter.window
        for name, (x, height) in densities.items():
            # One place beyond each edge is kept, so that the curve runs right up to it.
            first, last = np.searchsorted(x, [low, high])
            some = slice(max(first - 1, 0), last + 1)
            across, up = x[some].clip(low * 9 - high * 8, high * 9 - low * 8), height[some]
            up = up / (height.max() or 1)
            self.curves[name].set_data(across, np.where(up > 0.003, up, np.nan))
            self.fills[name].between(across, 0, up)
        x, height = densities["posterior"]
        peak, inset = x[height.argmax()], 0.04 * (high - low)
        self.arrow.set(marker="<" if peak < low else ">", visible=not low <= peak <= high)
        self.arrow.set_data([np.clip(peak, low + inset, high - inset)], [0.5])
        return [*self.fills.values(), *self.curves.values(), self.arrow]

    def _label(self, parameter: Parameter) -> None:
        self.parameter, positive = parameter, parameter.prior.positive
        self.ax.set_title(label(parameter.title + " (log axis)" * positive, 24), size=9, loc="left")
        self.ax.set_xticks(*_ticks(*parameter.window, positive))
        self.ax.set_xlim(parameter.window)
        self.estimate.set_data([parameter.estimate] * 2, [0, 1])
        self.zero.set_data([np.nan if positive else 0] * 2, [0, 1])


def _ticks(low: float, high: float, log: bool) -> tuple[Array, list[str]]:
    """A few round values, each written with no more digits than tell them apart."""
    ends = np.exp(np.clip([low, high], -600, 600)) if log else np.array([low, high])
    if log and high - low > 1.6:
        locator = LogLocator(subs=(1,) if high - low > 4.7 else (1, 3), numticks=5)
        values = np.asarray(locator.tick_values(*ends))
    else:
        values = np.asarray(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(*ends))
    values = values[(ends[0] <= values) & (values <= ends[1])]
    texts = [f"{value:z.12g}" for value in values]
    if max(map(len, texts), default=0) > 6:
        texts = [np.format_float_scientific(v, 11, trim="-", exp_digits=1) for v in values]
        texts = ["0" if text.startswith(("0e", "-0e")) else text for text in texts]
    every = 2 if len(texts) * max(map(len, texts), default=0) > 21 else 1
    texts = [text.replace("e+", "e").replace("-", "−") for text in texts]
    return (np.log(values) if log else values)[::every], texts[::every]
