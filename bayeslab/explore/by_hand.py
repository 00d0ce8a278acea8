"""Fitting a model by hand: a slider for each parameter, and the log-likelihood to climb."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bayeslab.arrays import Array
from bayeslab.explore.artists import Band, Signpost, key, lost_curves
from bayeslab.explore.base import Explorer
from bayeslab.explore.models import as_model, chosen, owners, printed
from bayeslab.explore.picture import Move, MoveSome, Values
from bayeslab.explore.scene import MOST_DOTS, Bands, Curves, Dots, Scene, scene_of
from bayeslab.explore.sliders import Slider, decades_slider, round_slider, slider
from bayeslab.messages import listing
from bayeslab.model.parameters import Parameters
from bayeslab.model.regression import Regression
from bayeslab.plots.style import ACCENT, GUIDE, LIKELIHOOD

if TYPE_CHECKING:
    from bayeslab import LinearModel
    from bayeslab.models.base import BaseModel

MOST = 12  # sliders, unless more are asked for
ENDLESS = 1e8  # a slider's stand-in for an infinite θ
VISIBLE_GAP = 0.005  # in log-likelihood, which is shown to two decimals
REML = "The button sets fit()'s REML estimates, which lie a little below the very maximum."
OFF = 3  # standard errors: how far from the answer a slider starts, if it has no flat position


def coefficients(
    model: "BaseModel | LinearModel",
    show: str | Sequence[str] | None = None,
    x: str | None = None,
    by: str | None = None,
) -> Explorer:
    """Fit a model by hand. Parameters that are not in `show` stay at their estimates.

    >>> import bayeslab as bl
    >>> explorer = coefficients(bl.GLM("y ~ x", bl.load("survey"), "poisson", exposure="A"))
    >>> explorer.buttons["Go to the maximum"].click()
    >>> round(explorer.values["x"], 2), round(explorer.values["log_likelihood"], 1)
    (1.04, -323.2)
    """
    model = as_model(model)
    names = chosen(model, show)
    if show is None and len(names) > MOST:
        names = names[: MOST - 1] + names[-1:]
    return HandFit(model, {name: name for name in names}, x, by).explorer()


class HandExplorer(Explorer):
    """Its `sigma` can be set as a `variance`, as it can everywhere else."""

    squares: Mapping[str, str] = {}

    def _checked(self, changes: Values) -> Values:
        for name, square in self.squares.items():
            if name in self.controls and changes.get(square, 0) > 0:
                changes[name] = changes.pop(square) ** 0.5
        return super()._checked(changes)


class HandFit:
    """The numbers and the picture. `names` gives the parameter that each control sets."""

    bands = {"mean ± 1 sd": 0.16}  # with how dark each is; for families with further parameters

    def __init__(
        self, model: "BaseModel", names: dict[str, str], x: str | None = None, by: str | None = None
    ) -> None:
        self.model, self.names, self.scene = model, names, scene_of(model, x, by)
        self.fit = model.fit()
        self.best = self._named(self.fit.point)
        root = self.fit.estimate.delta_method(lambda points: printed(model, points))[1]
        self.se = dict(zip(model.parameters, np.linalg.norm(root, axis=1), strict=True))
        away = self._named(self._away())
        self.start = self.best | {name: away[name] for name in names.values()}
        held = [name for name in model.parameters if name not in names.values()]
        self.note = f"Held at their estimates: {listing(held)}." if held else ""
        if self.fit.log_likelihood - model.log_likelihood(self.best) > VISIBLE_GAP:
            self.note = f"{self.note} {REML}".strip()
        if isinstance(model.likelihood, Regression) and not model.likelihood.family.parameters:
            self.bands = {}

    def explorer(self) -> Explorer:
        best = {control: self.best[name] for control, name in self.names.items()}
        explorer = HandExplorer(
            self.compute,
            self.draw,
            self.controls(),
            readouts=self.readouts,
            buttons={"Go to the maximum": lambda values: best},
        )
        explorer.squares = self.model.structure.squares
        return explorer

    def _named(self, point: Array) -> dict[str, float]:
        values = np.nan_to_num(printed(self.model, point), posinf=ENDLESS).tolist()
        return dict(zip(self.model.parameters, values, strict=True))

    @np.errstate(all="ignore")
    def _away(self) -> Array:
        """Where the sliders start: a flat curve if there are slopes, or else off the answer."""
        likelihood, estimate = self.model.likelihood, self.fit.estimate
        if isinstance(likelihood, Regression):
            X = likelihood.X
            slopes = ~self.model.structure.centrings["eta"].intercepts  # type: ignore[attr-defined]
            held = ~np.isin(self.model.parameters[: len(slopes)], list(self.names.values()))
            beta = np.where(slopes & ~held, 0, estimate.point[: len(slopes)])
            beta[~slopes] = np.mean(X @ estimate.point[: len(slopes)])
            if (slopes & ~held).any():
                point = likelihood.with_coefficients(beta[None])[0]
                known = len(self.model.structure.to_printed)  # all but the spreads of groups
                return np.r_[point[:known], estimate.point[known:]]
        named = Parameters(tuple(each for each in likelihood.parameters if each.labels))
        free, root = estimate.delta_method(named.unconstrain)
        return named.constrain(free - OFF * np.nan_to_num(np.linalg.norm(root, axis=1)))

    def controls(self) -> dict[str, Slider]:
        return {control: self._slider(control, name) for control, name in self.names.items()}

    def _slider(self, control: str, name: str) -> Slider:
        label, start, best = self.label(control), self.start[name], self.best[name]
        possible = owners(self.model)[name].transform
        (low, high), limits = sorted([start, best]), (possible.low, possible.high)
        if np.isfinite(limits).all():
            margin = (possible.high - possible.low) / 100
            ends = min(low, possible.low + margin), max(high, possible.high - margin)
            made = slider(label, *ends, start, limits=limits)
        elif possible.low == 0 < low:
            made = decades_slider(label, low / 3, 3 * high, start, limits=limits)
        else:
            # An sd between groups that is estimated as zero has no standard error.
            room = np.nanmax([0.5 * (high - low), 5 * self.se[name]])
            room = room or np.nanmax(list(self.se.values()))
            ends = max(low - room, (possible.low + low) / 2), high + room
            made = round_slider(label, *ends, start, steps=200, limits=limits)
        made.value = made.stop(made.position(start))
        return made

    def label(self, control: str) -> str:
        return control

    @np.errstate(all="ignore")
    def compute(self, /, **settings: float) -> Values:
        parameters = self.best | {self.names[control]: each for control, each in settings.items()}
        try:
            point, note = self.model.point_of(parameters), self.note
            log_likelihood = self.model.log_likelihood(parameters)
        except ValueError as impossible:  # as when one cut is moved past another
            point, note = np.full(len(self.fit.point), np.nan), str(impossible)
            log_likelihood = -np.inf
        log_likelihood = -np.inf if np.isnan(log_likelihood) else log_likelihood  # by overflow
        numbers = {
            "log_likelihood": log_likelihood,
            "maximum": self.fit.log_likelihood,
            "gap": max(self.fit.log_likelihood - log_likelihood, 0.0),
            "note": note,
        }
        if self.scene is None:
            return numbers | {"by_row": self.model.likelihood.pointwise(point[None])[0]}
        curve = self.scene.curves(point[None])[0]
        numbers |= {"places": self.scene.x, "curve": curve, "bands": []}
        return numbers | (self.spread(self.scene, point, curve) if self.bands else {})

    def spread(self, scene: Scene, point: Array, curve: Array) -> Values:
        """The lower and upper edge of each band."""
        sd = scene.heights(
            lambda rows: np.sqrt(rows.distribution(point[None]).variance) * np.ones((1, len(rows)))
        )[0]
        return {"bands": [(curve - sd, curve + sd)]}

    def readouts(self, values: Values) -> dict[str, str]:
        return {
            "log-likelihood": _written(values["log_likelihood"]),
            "its maximum": _written(values["maximum"]),
            "still to climb": _written(values["gap"]),
        }

    def draw(self, figure: Figure) -> Move:
        ax, gauge = figure.subplots(1, 2, width_ratios=[24, 1])
        start = self.compute(**{control: self.start[name] for control, name in self.names.items()})
        if self.scene:
            move_fit = self._draw_curve(self.scene, figure, ax)
        else:
            move_fit = self._draw_rows(start["by_row"], figure, ax)
        move_gauge = _draw_gauge(gauge, start["gap"])
        return lambda values: move_fit(values) + move_gauge(values)

    def _draw_curve(self, scene: Scene, figure: Figure, ax: Axes) -> MoveSome:
        scene.stage(ax, "")
        Dots(scene, ax)
        colours = scene.colours(ACCENT)
        curve, sign = Curves(scene, ax, colours, 2.6), Signpost(ax)
        bands = [Bands(scene, ax, colours, alpha) for alpha in self.bands.values()]
        shade = GUIDE if scene.legend() else ACCENT
        depths = np.cumsum(list(self.bands.values())).tolist()  # each lies on those before it
        patches = [
            Patch(facecolor=shade, alpha=depth, label=name)
            for name, depth in zip(self.bands, depths, strict=True)
        ]
        if marks := [*scene.legend(), *patches]:
            key(figure, marks)

        def move(values: Values) -> list[Artist]:
            shown = [band.show(*edges) for band, edges in zip(bands, values["bands"], strict=True)]
            sign.say(lost_curves(ax, values["curve"], "the curve goes"))
            return [*shown, curve.show(values["curve"]), sign]

        return move

    def _draw_rows(self, start: Array, figure: Figure, ax: Axes) -> MoveSome:
        """For a model with no curve: each row's share of the log-likelihood."""
        best = self.model.likelihood.pointwise(self.fit.point[None])[0]
        order = np.argsort(best)[:: 1 + len(best) // MOST_DOTS]
        x, reach = np.arange(len(order)), np.ptp(best) or 1
        low = np.clip(np.nan_to_num(start).min(), best.min() - 3 * reach, best.min() - reach / 2)
        ax.set(xlabel="rows, from the worst fitted to the best", ylabel="log-likelihood of the row")
        ax.set(xticks=[], ylim=(low - reach / 10, best.max() + reach / 2))
        (top,) = ax.plot(x, best[order], color=LIKELIHOOD, lw=1.5, label="at the maximum")
        (dots,) = ax.plot([], [], "o", color=ACCENT, ms=4, mew=0, alpha=0.7, label="now")
        sign = Signpost(ax)
        key(figure, [dots, top])

        def move(values: Values) -> list[Artist]:
            dots.set_data(x, values["by_row"][order])
            return [dots, sign.say(lost_curves(ax, values["by_row"], "rows go"))]

        return move


def _draw_gauge(ax: Axes, first_gap: float) -> MoveSome:
    decades = int(np.clip(np.log10(1 + first_gap) + 2, 2, 9))
    gaps = np.append(0, 10 ** np.arange(decades + 1))
    ax.set_yticks(
        -np.log10(1 + gaps), [f"{g:,}" if g < 1e5 else f"1e{np.log10(g):.0f}" for g in gaps]
    )
    ax.set(xticks=[], xlim=(0, 1), ylim=(-decades - 0.1, 0), facecolor="#EEEEEE")
    ax.set_ylabel("log-likelihood still to climb")
    ax.yaxis.set(ticks_position="right", label_position="right")
    ax.spines[:].set_visible(False)
    level = Band(ax, LIKELIHOOD, 0.9)

    def move(values: Values) -> list[Artist]:
        level.between([0, 1], -decades - 1, -np.log10(1 + values["gap"]))
        return [level]

    return move


def _written(number: float) -> str:
    return f"{number:z,.2f}" if abs(number) < 1e7 else f"{number:.3g}"
