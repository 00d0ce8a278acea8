"""A distribution, with its mean, its variance and the probability of an interval."""

from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bayeslab.arrays import Array
from bayeslab.distributions.base import Distribution
from bayeslab.explore.artists import Band, Signpost, key, lost_peak
from bayeslab.explore.base import Explorer
from bayeslab.explore.catalogue import CATALOGUE, Exhibit
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.sliders import slider
from bayeslab.messages import look_up
from bayeslab.plots.style import ACCENT, DATA, GUIDE

NOTICEABLE = 0.02  # the probability out of the picture that is worth a signpost
EDGE = 1e-12  # how near to the end of its support a density is worked out


def distribution(name: str = "normal") -> Explorer:
    """Explore a family's or a prior's distribution: "binomial", "student_t", "half_normal"...

    >>> round(distribution("poisson").set(mean=2, lower=0, upper=0).values["area"], 4)  # e⁻²
    0.1353
    """
    exhibit = look_up(CATALOGUE, "normal" if name == "gaussian" else name, "distribution")
    controls = {each: slider(*settings) for each, settings in exhibit.sliders.items()}
    low, high = exhibit.window
    step = 1 if exhibit.discrete else min(0.05, (high - low) / 100)
    for end, label, value in zip(("lower", "upper"), ("from", "to"), exhibit.interval, strict=True):
        controls[end] = slider(f"shade {label}", low, high, value, step, colour=ACCENT)
    about = f"The {name.replace('_', ' ')} distribution, with an interval shaded"
    compute, draw = partial(_compute, exhibit), partial(_draw, exhibit)
    return Explorer(compute, draw, controls, readouts=partial(_readouts, exhibit), about=about)


def gamma() -> Explorer:
    """Explore the gamma distribution: its mean is shape / rate, its variance shape / rate².

    >>> gamma().set(shape=4, rate=2).values["variance"]
    1.0
    """
    return distribution("gamma")


@np.errstate(all="ignore")
def _compute(exhibit: Exhibit, /, lower: float, upper: float, **parameters: float) -> Values:
    law, (lower, upper) = exhibit.make(**parameters), sorted((lower, upper))
    if exhibit.discrete:  # both ends count, and each bar is 1 wide
        y = np.arange(exhibit.window[0], exhibit.window[1] + 1)
        before, middle = lower - 1, (lower + upper) // 2
    else:
        y = np.union1d(np.linspace(*exhibit.window, 401), [lower, upper])
        before, middle = lower, (lower + upper) / 2
    height, width = float(_heights(law, np.array([middle]))[0]), upper - before
    amounts = not law.discrete and law.support[0] == 0
    spike = float(law.cdf(0)) if amounts else 0.0  # a hurdle's exact zeros
    area = float(law.cdf(upper) - law.cdf(before)) + (spike if lower == 0 else 0)
    return {
        "y": y,
        "density": _heights(law, y),
        "spike": spike,
        "mean": float(law.expectation),
        "variance": float(law.variance),
        "interval": (lower, upper),
        "below": float(law.cdf(y[0] - (1 if exhibit.discrete else EDGE))),
        "beyond": float(1 - law.cdf(y[-1])),
        "area": area,
        "height": height,
        "width": width,
        "rectangle": height * width if width else 0.0,
    }


def _heights(law: Distribution, y: Array) -> Array:
    """The density. At an end of its support it is the limit from within, which may be infinite."""
    if law.discrete:
        return law.density(y)
    low, high = law.support
    inwards = EDGE * (np.where(y == low, 1, 0) - np.where(y == high, 1, 0))
    near, further = law.density(y + inwards), law.density(y + 10 * inwards)
    return np.where(near > further * (1 + 1e-6), np.inf, near)


def _readouts(exhibit: Exhibit, values: Values) -> dict[str, str]:
    lower, upper = values["interval"]
    product = f"{values['height']:.3f} × {values['width']:.3g} = {values['rectangle']:.3f}"
    shown = {
        "mean": _moment(values["mean"]),
        "variance": _moment(values["variance"]),
        f"P({lower:.6g} ≤ y ≤ {upper:.6g})": f"{values['area']:.3f}",
    }
    return shown if exhibit.discrete else shown | {"height × width": product}


def _moment(value: float) -> str:
    if not np.isfinite(value):
        return "has none" if np.isnan(value) else "infinite"
    places = 4 if 1e-9 < abs(value) < 0.1 else 2
    return f"{value:z.{places}f}"


def _draw(exhibit: Exhibit, figure: Figure) -> Move:
    margin = 0.5 if exhibit.discrete else 0
    ax = figure.add_subplot(xlabel="y", ylabel="probability" if exhibit.discrete else "density")
    ax.set(
        xlim=(exhibit.window[0] - 1.5 * margin, exhibit.window[1] + margin), ylim=(0, exhibit.top)
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=exhibit.window[1] > 1, steps=[1, 2, 5, 10]))
    rest, shaded = Band(ax, GUIDE, 0.18), Band(ax, ACCENT, 0.6, "exact probability")
    bars = PolyCollection([], linewidths=0)
    ax.add_collection(bars, autolim=False)
    (curve,) = ax.plot([], [], color=DATA)
    (spike,) = ax.plot([0, 0], [0, 0], "-o", color=DATA, lw=4, markevery=[1], clip_on=False)
    spike.set(visible=False, solid_capstyle="butt")
    (box,) = ax.plot([], [], color=DATA, lw=1.2, ls="--", label="height × width")
    (mean,) = ax.plot([], [], "^", color=DATA, ms=8, mec="white", label="mean", zorder=4)
    left, top, right = (Signpost(ax, align=side) for side in ("left", "center", "right"))
    key(figure, [shaded, mean] if exhibit.discrete else [shaded, box, mean])

    def move(values: Values) -> list[Artist]:
        y, density = values["y"], np.minimum(values["density"], 10 * exhibit.top)
        lower, upper = values["interval"]
        inside = (lower <= y) & (y <= upper)
        mean.set_data([values["mean"]], [0.022 * exhibit.top])
        below, beyond = values["below"], values["beyond"]
        signs = [
            left.say(
                f"← {below:.0%} lies below {y[0]:g}" if below > NOTICEABLE else "",
                f"← {values['spike']:.0%} is exactly 0" if values["spike"] else "",
            ),
            top.say(lost_peak(ax, y, values["density"], "it")),
            right.say(f"{beyond:.0%} lies above {y[-1]:g} →" if beyond > NOTICEABLE else ""),
        ]
        if exhibit.discrete:
            corners = [y[:, None] + [-0.44, -0.44, 0.44, 0.44], density[:, None] * [0, 1, 1, 0]]
            bars.set_verts(list(np.stack(corners, axis=-1)))
            bars.set_facecolor([(ACCENT, 0.6) if each else (GUIDE, 0.5) for each in inside])
            return [bars, mean, *signs]
        height = min(values["height"], 10 * exhibit.top)
        box.set_data(np.repeat([lower, upper], 2), [0, height, height, 0])
        curve.set_data(y, density)
        rest.between(y, 0, density)
        shaded.between(y[inside], 0, density[inside])
        spike.set_ydata([0, values["spike"]])
        spike.set_visible(values["spike"] > 0)
        return [rest, shaded, spike, curve, box, mean, *signs]

    return move
