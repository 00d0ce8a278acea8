"""Three variables joined by arrows, and the slope of y on x without and with the third."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from bayeslab.arrays import Array
from bayeslab.explore.artists import Signpost, key, label
from bayeslab.explore.base import Explorer
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.sliders import slider
from bayeslab.messages import listing
from bayeslab.plots.style import ACCENT, DATA, GROUPS, GUIDE, LIKELIHOOD, MARKERS

# Each graph's arrows, from cause to effect, with their starting strengths. All the arrows into a
# variable are listed before any that leave it.
GRAPHS = {
    "confounder": {"z_to_x": -1.0, "z_to_y": 1.5, "x_to_y": 0.5},
    "mediator": {"x_to_z": 0.8, "z_to_y": 0.5, "x_to_y": 0.1},
    "collider": {"x_to_y": 0.0, "x_to_z": -1.5, "y_to_z": 1.0},
}
PLACES = {"x": (0.0, 0.0), "y": (1.0, 0.0), "z": (0.5, 1.0)}
ROWS, X_REACH, Y_REACH = 240, 5, 7
THIRDS = {"low": GROUPS[1], "middle": GUIDE, "high": GROUPS[0]}

# Each variable's own noise, made exactly uncorrelated with sd 1: no slope owes anything to luck.
_noise = np.random.default_rng(13).normal(size=(ROWS, 3))
NOISE = np.sqrt(ROWS) * np.linalg.qr(_noise - _noise.mean(axis=0))[0].T


def adjustment(graph: str = "confounder", names: Sequence[str] = ("x", "y", "z")) -> Explorer:
    """Simulate from a causal graph, and see whether adjusting for z finds the effect of x on y.

    graph: z is a "confounder", a "mediator" or a "collider".
    names: what to call x, y and z.

    >>> values = adjustment("collider").set(x_to_y=0, x_to_z=1, y_to_z=1).values
    >>> values["effect"], round(values["slope_adjusted"], 2)
    (0.0, -0.5)
    """
    if graph not in GRAPHS:
        raise ValueError(f"There is no graph called {graph!r}. Choose from {listing(GRAPHS)}.")
    if isinstance(names, str) or len(names) != len(PLACES):
        raise ValueError('Give three names, for x, y and z: names=("dose", "health", "age").')
    called = dict(zip(PLACES, map(str, names), strict=True))
    controls = {
        arrow: slider(f"{called[arrow[0]]} → {called[arrow[-1]]}", -1.5, 1.5, strength, 0.1)
        for arrow, strength in GRAPHS[graph].items()
    }
    return Explorer(
        partial(_compute, graph),
        partial(_draw, graph, called),
        controls,
        readouts=partial(_readouts, called),
        buttons={"Randomise": lambda values: {"z_to_x": 0}} if graph == "confounder" else {},
    )


def _simulate(arrows: dict[str, float], noise: Array) -> dict[str, Array]:
    """Each variable is its own noise, plus each of its causes times that arrow's strength."""
    data = dict(zip(PLACES, noise, strict=True))
    for arrow, strength in arrows.items():
        cause, effect = arrow.split("_to_")
        data[effect] = data[effect] + strength * data[cause]
    return data


def _compute(graph: str, **strengths: float) -> Values:
    arrows = {arrow: strengths[arrow] for arrow in GRAPHS[graph]}
    data = _simulate(arrows, NOISE)
    nudged = _simulate(arrows, np.array([1.0, 0, 0]))  # one more unit of x, and nothing else
    values: Values = {**data, "effect": float(nudged["y"])}
    for model, predictors in (("alone", "x"), ("adjusted", "xz")):
        X = np.column_stack([data[each] for each in predictors])  # all have mean 0: no intercept
        beta = np.linalg.lstsq(X, data["y"], rcond=None)[0]
        values[f"slope_{model}"] = float(beta[0])
        values[f"sigma_{model}"] = float(np.std(data["y"] - X @ beta))
    return values


def _readouts(called: dict[str, str], values: Values) -> dict[str, str]:
    return {
        "true total effect": f"{values['effect']:z.2f}",
        f"slope, {called['z']} ignored": f"{values['slope_alone']:z.2f}",
        f"slope, {called['z']} held fixed": f"{values['slope_adjusted']:z.2f}",
        "sd of the misses": f"{values['sigma_alone']:.2f} → {values['sigma_adjusted']:.2f}",
    }


def _draw(graph: str, called: dict[str, str], figure: Figure) -> Move:
    x_name, y_name, z_name = (label(name, 12) for name in called.values())
    left, *panels = figure.subplots(1, 3, width_ratios=[5, 4, 4])
    move_arrows = _draw_graph(left, graph, called)
    for ax, title in zip(panels, ("ignored", "held fixed"), strict=True):
        ax.set(title=f"{z_name} {title}", xlabel=x_name, xticks=[-4, 0, 4])
        ax.set(xlim=(-X_REACH, X_REACH), ylim=(-Y_REACH, Y_REACH))
    alone, adjusted = panels
    alone.set_ylabel(y_name)
    adjusted.tick_params(labelleft=False)
    (dots,) = alone.plot([], [], "o", color=DATA, ms=3, alpha=0.3, mew=0)
    small: Values = {"ms": 3.5, "mew": 0, "alpha": 0.7}
    thirds = [
        adjusted.plot([], [], marker, color=colour, label=f"{third} {z_name}", **small)[0]
        for (third, colour), marker in zip(THIRDS.items(), MARKERS, strict=False)
    ]
    fits = [ax.plot([], [], color=LIKELIHOOD, lw=2.6, label="fitted")[0] for ax in panels]
    truths = [ax.plot([], [], "--", color=ACCENT, label="true total effect")[0] for ax in panels]
    sign = Signpost(alone)
    key(figure, [truths[0], fits[0], *thirds])
    across, stretch = np.array([-X_REACH, X_REACH]), np.array([-2.2, 2.2, np.nan])

    def move(values: Values) -> list[Artist]:
        x, y = values["x"], values["y"]
        dots.set_data(x, y)
        rows = np.argsort(values["z"]).reshape(len(THIRDS), -1)
        for third, each in zip(thirds, rows, strict=True):
            third.set_data(x[each], y[each])
        fits[0].set_data(across, values["slope_alone"] * across)
        fits[1].set_data(  # the fitted plane, cut at each third's mean z
            np.add.outer(x[rows].mean(axis=1), stretch).ravel(),
            np.add.outer(y[rows].mean(axis=1), values["slope_adjusted"] * stretch).ravel(),
        )
        for truth in truths:
            truth.set_data(across, values["effect"] * across)
        lost = np.sum((abs(x) > X_REACH) | (abs(y) > Y_REACH))
        sign.say(f"{lost} out of view" if lost else "")
        return [*move_arrows(values), dots, *thirds, *fits, *truths, sign]

    return move


def _draw_graph(ax: Axes, graph: str, called: dict[str, str]) -> Callable[[Values], list[Artist]]:
    """An arrow is as thick as it is strong, and only a faint trace at zero."""
    ax.set(title=f"A {graph}", xlim=(-0.3, 1.3), ylim=(-0.3, 1.25))
    ax.set_axis_off()
    box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": GUIDE}
    nodes = {
        each: ax.text(*PLACES[each], label(name, 10), ha="center", va="center", bbox=box)
        for each, name in called.items()
    }
    drawn = {}
    for arrow in GRAPHS[graph]:
        cause, effect = arrow.split("_to_")
        start, end = nodes[cause].get_bbox_patch(), nodes[effect].get_bbox_patch()
        ends = PLACES[cause], PLACES[effect]
        patch = FancyArrowPatch(*ends, patchA=start, patchB=end, shrinkA=4, shrinkB=4)
        patch.set(arrowstyle="-|>", mutation_scale=13, color=DATA, joinstyle="miter", zorder=4)
        across, up = np.mean(ends, axis=0)
        across, up = (across, -0.16) if arrow == "x_to_y" else (2 * across - 0.5, up + 0.04)
        drawn[arrow] = ax.add_artist(patch), ax.text(across, up, "", ha="center", va="center")

    def move(values: Values) -> list[Artist]:
        for arrow, (patch, number) in drawn.items():
            strength = values[arrow]
            patch.set(linewidth=0.6 + 2 * abs(strength), alpha=1 if strength else 0.12)
            number.set_text(f"{strength:zg}".replace("-", "−"))
        # The boxes are drawn first, since an arrow is cut where it meets them.
        return [*nodes.values(), *(artist for pair in drawn.values() for artist in pair)]

    return move
