"""A Metropolis chain that walks over the contours of a real posterior."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle

from bayeslab.arrays import Array
from bayeslab.explore.artists import key
from bayeslab.explore.base import Explorer
from bayeslab.explore.models import as_model, powers, printed, subjects
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.sliders import Slider, slider
from bayeslab.explore.stops import log_stops
from bayeslab.messages import listing
from bayeslab.plots.style import ACCENT, DATA, GUIDE, POSTERIOR, plain

if TYPE_CHECKING:
    from bayeslab import LinearModel
    from bayeslab.models.base import BaseModel

STEPS = 500
LEVELS = [0.005, 0.1587, 0.8413, 0.995]  # the ends of 99%, and of a normal's mean ± sd
STEP_SIZES = log_stops(0.01, 100, step=0.1)
DIGIT_WIDTH = 5.2  # points, in a tick's label
SPANS = (10, 50, 200, STEPS)  # the traces show the first of these that holds every step so far


def sampler(model: "BaseModel | LinearModel | None" = None, seed: int = 1) -> Explorer:
    """Follow a Metropolis chain on the posterior of a model that has two parameters.

    Each proposal is a normal step, with an sd of `step_size` times the posterior's.

    >>> sampler().set(steps=500, step_size=0.1).values["acceptance_rate"] > 0.8
    True
    """
    if model is None:
        from bayeslab import GLM, load

        model = GLM("y ~ center(x)", load("seeds"), family="binomial", trials="N")
    model = as_model(model)
    if model.structure.parameters.size != 2:
        raise ValueError(
            "A chain can be drawn only for a model with two parameters, such as a binomial or "
            f"Poisson y ~ x. This one has {listing(model.parameters)}"
            f"{' and an effect for each group' if len(model.parameters) == 2 else ''}."
        )
    walk = Walk(model, seed)
    controls = {
        "steps": slider("steps taken", 0, STEPS, 30, 1),
        "step_size": Slider("step size (in sds)", STEP_SIZES, 1),
    }
    buttons = {"One step": lambda values: {"steps": min(values["steps"] + 1, STEPS)}}
    return Explorer(
        walk.compute,
        partial(_draw, walk),
        controls,
        readouts=_readouts,
        buttons=buttons,
        play="steps",
        about="A chain's path over the contours of a posterior, and a trace of each parameter",
    )


@dataclass(frozen=True)
class Chain:
    """Step i proposed `proposals[i]`, `ratios[i]` times as probable as `points[i]`."""

    points: Array
    proposals: Array
    ratios: Array


class Walk:
    """A posterior, and the random numbers that every chain on it shares."""

    def __init__(self, model: "BaseModel", seed: int) -> None:
        self.model, self.draws = model, printed(model, model.sample(seed=seed).centred_points)
        self.priors = model.priors
        low, below, above, high = np.quantile(self.draws, LEVELS, axis=0)
        self.sd = (above - below) / 2
        self.window = np.column_stack([low - 2.4 * self.sd, high + 2.4 * self.sd])
        first, second = (self.priors[name].support for name in model.parameters)
        left = max(low[0] - self.sd[0], (first[0] + low[0]) / 2)  # but not beyond the possible
        self.start = np.array([left, min(high[1] + self.sd[1], (second[1] + high[1]) / 2)])
        self.grid = np.array(np.meshgrid(*(np.linspace(a, b, 90) for a, b in self.window)))
        self.levels = np.quantile(self.log_posterior(self.draws), [0.01, 0.1, 0.5])
        heights = self.log_posterior(self.grid.reshape(2, -1).T).clip(self.levels[0] - 20)
        self.heights = heights.reshape(self.grid.shape[1:])
        rng = np.random.default_rng(seed)
        self.noise, self.uniform = rng.standard_normal((STEPS, 2)), rng.random(STEPS)
        # Chains run side by side cost little more than one, so the slider never has to wait.
        self._chains = dict(zip(STEP_SIZES.tolist(), self.run(STEP_SIZES), strict=True))

    @np.errstate(all="ignore")
    def log_posterior(self, points: Array) -> Array:
        """log likelihood + log prior at each point; −∞ where the point is impossible."""
        model, total = self.model, np.zeros(len(points))
        points = points ** (1 / powers(model)) @ model.structure.from_printed.T
        for name, subject in zip(model.parameters, subjects(model, points).T, strict=True):
            total += self.priors[name].log_density(subject)
        possible = np.isfinite(total) & np.isfinite(points).all(axis=1)
        total[~possible] = -np.inf
        if possible.any():
            total[possible] += model.likelihood(points[possible])
        return np.where(total < np.inf, total, -np.inf)

    @np.errstate(over="ignore")
    def run(self, step_sizes: Array) -> list[Chain]:
        """Metropolis's algorithm, once for each step size."""
        here = np.tile(self.start, (len(step_sizes), 1))
        height = self.log_posterior(here)
        points, proposals, ratios = [here], [], []
        for noise, uniform in zip(self.noise, self.uniform, strict=True):
            proposal = here + np.outer(step_sizes, self.sd * noise)
            proposed_height = self.log_posterior(proposal)
            ratio = np.exp(proposed_height - height)
            accept = uniform < ratio
            here = np.where(accept[:, None], proposal, here)
            height = np.where(accept, proposed_height, height)
            points.append(here)
            proposals.append(proposal)
            ratios.append(ratio)
        by_chain = (np.stack(each, axis=1) for each in (points, proposals, ratios))
        return [Chain(*each) for each in zip(*by_chain, strict=True)]

    def compute(self, steps: int, step_size: float) -> Values:
        if step_size not in self._chains:
            (self._chains[step_size],) = self.run(np.array([step_size]))
        chain = self._chains[step_size]
        ratios, uniforms = chain.ratios[:steps], self.uniform[:steps]
        accepted = uniforms < ratios
        return {
            "chain": chain.points[: steps + 1].copy(),
            "proposals": chain.proposals[:steps].copy(),
            "ratios": ratios.copy(),
            "uniforms": uniforms.copy(),
            "accepted": accepted,
            "acceptance_rate": float(accepted.mean()) if steps else np.nan,
        }


def _readouts(values: Values) -> dict[str, str]:
    labels = ["accepted so far", "height ratio", "random number", "so the chain"]
    if not values["steps"]:
        return dict.fromkeys(labels, "–")
    rate = values["acceptance_rate"]
    share = f"{rate:.1%}" if 0 < rate < 0.1 else f"{rate:.0%}"  # two moves in 500 are not 0%
    texts = [
        f"{values['accepted'].sum()} of {values['steps']} = {share}",
        _written(values["ratios"][-1]),
        f"{values['uniforms'][-1]:.3f}",
        "moved" if values["accepted"][-1] else "stayed",
    ]
    return dict(zip(labels, texts, strict=True))


def _written(ratio: float) -> str:
    if ratio < 0.001:
        return "under 0.001"
    return f"{ratio:.3f}" if ratio < 1000 else "over 1000"


def _draw(walk: Walk, figure: Figure) -> Move:
    panels = figure.subplot_mosaic("AB;AC", width_ratios=[6, 5])
    ax, names = panels["A"], [plain(name) for name in walk.model.parameters]
    ax.set(xlim=walk.window[0], ylim=walk.window[1], xlabel=names[0], ylabel=names[1])
    ax.set_title("50%, 90% and 99% of the posterior")
    shades = [(POSTERIOR, alpha) for alpha in (0.12, 0.26, 0.45)]
    ax.contourf(*walk.grid, walk.heights, [*walk.levels, np.inf], colors=shades)
    (path,) = ax.plot([], [], ".-", color=DATA, lw=0.6, ms=3.5, label="chain")
    (rejected,) = ax.plot([], [], "x", color=GUIDE, ms=3.5, mew=0.7, label="rejected", zorder=1.5)
    (last,) = ax.plot([], [], "-o", color=ACCENT, lw=1.6, ms=5, mfc="white", label="last proposal")
    (now,) = ax.plot([], [], "o", color=ACCENT, mec="white", ms=9, label="now")
    last.set(markevery=[1], clip_on=False)
    (far,) = ax.plot([], [], "+", color=GUIDE, ms=4.5, mew=0.7, label="rejected further out")
    key(figure, [path, rejected, far, last, now])

    traces = []
    for trace, name, window, draws in zip("BC", names, walk.window, walk.draws.T, strict=True):
        panels[trace].set(xlim=(0, 1), xticks=[0, 1], ylim=window, ylabel=name)
        panels[trace].axhspan(*np.quantile(draws, [0.05, 0.95]), color=POSTERIOR, alpha=0.2, lw=0)
        traces += panels[trace].plot([], [], ".-", color=DATA, lw=0.8)
    panels["B"].set(title="Traces, over the central 90%", xticklabels=[])
    panels["C"].set(xlabel="step", xticklabels=["0", "       "])  # room for `last_step`
    under_axis = panels["C"].get_xaxis_text1_transform(10.5)[0]  # the middle of the ticks' labels
    # A tick's label cannot move, and a marker in its shape is far quicker to draw than text.
    (last_step,) = panels["C"].plot(1, 0, color="#555555", lw=0, mew=0, clip_on=False)
    last_step.set(transform=under_axis, in_layout=False)
    numerals = {span: MarkerStyle(rf"$\mathdefault{{{span}}}$") for span in SPANS}

    def move(values: Values) -> list[Artist]:
        chain, proposals = values["chain"], values["proposals"]
        path.set_data(*chain[np.append(True, values["accepted"])].T)
        refused, shown = ~values["accepted"], _brought_in(proposals, walk.window)
        outside = (shown != proposals).any(axis=1)
        rejected.set_data(*shown[refused & ~outside].T)
        far.set_data(*shown[refused & outside].T)
        ends = np.vstack([chain[-2], proposals[-1]]) if len(proposals) else chain[[0, 0]]
        *ends, here = _brought_in(np.vstack([ends, chain[-1]]), walk.window)
        last.set_data(*np.transpose(ends))
        now.set_data(*here[:, None])
        is_far = outside[-1:].any()  # then it is a thick +, like the others further out
        last.set(marker="P" if is_far else "o", markersize=9 if is_far else 5)
        span = next(each for each in SPANS if each >= values["steps"])
        last_step.set(marker=numerals[span], markersize=DIGIT_WIDTH * len(str(span)))
        for trace, parameter in zip(traces, chain.T, strict=True):
            trace.set_data(np.arange(len(chain)) / span, parameter)
            trace.set_markersize(5 if span <= SPANS[1] else 0)
        return [rejected, far, path, last, now, *traces, last_step]

    return move


def _brought_in(points: Array, window: Array) -> Array:
    """Points beyond the window, moved towards its middle until they lie just inside its edge."""
    middle, reach = window.mean(axis=1), np.diff(window).ravel() / 2
    distance = np.abs((points - middle) / reach).max(axis=1, keepdims=True)  # 1 at the edge
    return np.where(distance > 1, middle + 0.97 * (points - middle) / distance.clip(1), points)
