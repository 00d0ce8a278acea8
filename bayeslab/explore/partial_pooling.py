"""The sd between groups on a slider, from complete pooling to none."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayeslab.arrays import Array
from bayeslab.explore.artists import Signpost, key, label
from bayeslab.explore.base import Explorer
from bayeslab.explore.models import as_model, chosen, owners
from bayeslab.explore.picture import Move, Values
from bayeslab.explore.sliders import POSITIVE, Slider
from bayeslab.explore.stops import log_stops, round_step
from bayeslab.messages import listing
from bayeslab.model.pooling import Pooled, Pooling
from bayeslab.model.regression import Regression
from bayeslab.plots import smoothing
from bayeslab.plots.style import ACCENT, DATA, GUIDE, LIKELIHOOD, POSTERIOR, PRIOR

if TYPE_CHECKING:
    from bayeslab import GLM

MOST_DRAWN, MOST_NAMED = 150, 30  # levels
REACH = 50  # times a level's own standard error: an sd that leaves under 0.1% of pooling


def pooling(model: "GLM", show: str | None = None, seed: int = 1) -> Explorer:
    """Move the sd between groups, and watch their estimates part from one another.

    `show` names the sd, such as "sd(x|rat)". By default it is the model's first.

    >>> import bayeslab as bl
    >>> schools = {"y": [28, 8, -3, 7], "s": [15, 10, 16, 11], "school": list("ABCD")}
    >>> explorer = pooling(bl.GLM("y ~ 1 + (1 | school)", schools, se="s"))
    >>> explorer.set(sd=0).values["estimates"].round(1).tolist()
    [9.4, 9.4, 9.4, 9.4]
    """
    levels = Levels(as_model(model), show, seed)  # type: ignore[arg-type]
    control = Slider(levels.name, levels.stops, levels.median, ACCENT, POSITIVE)
    targets = {"Complete pooling": 0, "Posterior median": levels.median, "No pooling": control.max}
    return Explorer(
        levels.compute,
        levels.draw,
        {"sd": control},
        readouts=levels.readouts,
        buttons={words: partial(_sd_at, sd) for words, sd in targets.items()},
        height=340,
    )


def _sd_at(sd: float, values: Values) -> Values:
    return {"sd": sd}


class Levels:
    """The estimates for the levels of one group term, as numbers and as a picture."""

    def __init__(self, model: "GLM", show: str | None, seed: int) -> None:
        likelihood = model.likelihood
        if not (isinstance(likelihood, Regression) and model.design.groupings):
            raise ValueError("This model has no groups to pool. Add a term such as (1 | plot).")
        terms = likelihood.predictors["eta"].groups
        sds = {
            name: (t, owner.labels.index(name))
            for t, term in enumerate(terms)
            for name, owner in owners(model).items()
            if owner.name == term.sds
        }
        self.name = next(iter(sds)) if show is None else chosen(model, [show])[0]
        if self.name not in sds:
            raise ValueError(f"show= must name an sd between groups: one of {listing(sds)}.")
        t, self.column = sds[self.name]
        self.model, self.likelihood, self.term = model, likelihood, terms[t]
        self.grouping = model.design.groupings[t]
        self.effect = self.grouping.matrix.names[self.column]

        posterior = model.sample(seed=seed)
        self.draws = np.sort(posterior.draws[self.name], axis=None)
        self.pooling = Pooling(likelihood, self.term, posterior.centred_points)
        self.median = float(f"{np.median(self.draws):.2g}")
        weights = likelihood.information(self.pooling.point) * self.term.Z[:, self.column] ** 2
        self.information = np.bincount(self.term.level, weights, self.term.n_levels)
        errors = self.information[self.information > 0] ** -0.5
        low, high = np.quantile(np.append(errors, self.median), [0.1, 0.9])
        ends = round_step(min(low, self.median) / 10), round_step(REACH * max(high, self.median))
        self.stops = np.append(0, log_stops(*ends, step=0.05))
        self.complete, self.none = (self.estimates(self.pooled(sd)) for sd in self.stops[[0, -1]])

    def pooled(self, sd: float) -> Pooled:
        """Any other sds of the same term keep their ratio to this one."""
        return self.pooling.at(sd / self.pooling.sds[self.column])

    def estimates(self, pooled: Pooled) -> Array:
        """Each level's slope; or its expected response, with the predictors at their means."""
        if self.effect != "intercept":
            fixed = dict(zip(self.model.terms, pooled.beta, strict=False)).get(self.effect, 0)
            return fixed + pooled.effects[:, self.column]
        average, family = self.likelihood.observed.average, self.likelihood.family
        eta = average(self.likelihood.X.T) @ pooled.beta + pooled.effects @ average(self.term.Z.T)
        return family.link.inverse(eta) if family.mean_is_inverse_link else eta

    @property
    def quantity(self) -> str:
        """What `estimates` are of."""
        design, family = self.model.design, self.likelihood.family
        if self.effect != "intercept":
            return f"coefficient of {self.effect}"
        if not family.mean_is_inverse_link:
            return f"linear predictor for {design.response}"
        has_size = family.takes_trials or design.offset.any()
        return f"{design.response} per {design.unit_of_rate}" if has_size else design.response

    def compute(self, sd: float) -> Values:
        pooled = self.pooled(sd)
        return {
            "levels": self.grouping.level_names,
            "estimates": self.estimates(pooled),
            "complete_pooling": self.complete,
            "no_pooling": self.none,
            "own_say": pooled.own_say,
            "below": float(np.searchsorted(self.draws, sd) / len(self.draws)),
        }

    def readouts(self, values: Values) -> dict[str, str]:
        say, estimates = values["own_say"], values["estimates"]
        return {
            "weight on a level's own data": f"{say.min():z.0%} to {say.max():z.0%}",
            "the estimates run from": f"{estimates.min():.3g} to {estimates.max():.3g}",
            "P(the sd is lower)": f"{values['below']:.2f}",
        }

    def draw(self, figure: Figure) -> Move:
        ax, side = figure.subplots(1, 2, width_ratios=[5, 2])
        order = np.argsort(self.information, kind="stable")
        order = order[np.linspace(0, len(order) - 1, min(len(order), MOST_DRAWN)).astype(int)]
        x, size = np.arange(len(order)), float(np.interp(len(order), [15, MOST_DRAWN], [7, 3]))
        self._stage(ax, order)
        common = ax.axhline(self.complete[0], color=GUIDE, ls="--", lw=1.2)
        common.set_label("complete pooling")
        (alone,) = ax.plot(x, self.none[order], "o", color=LIKELIHOOD, mfc="none", ms=size + 1.5)
        alone.set_label("no pooling")
        (pulls,) = ax.plot([], [], color=GUIDE, lw=0.7)
        (dots,) = ax.plot([], [], "o", color=ACCENT, ms=size, mew=0, label="with this sd")
        prior, posterior = self._draw_posterior(side)
        mark, sign = side.axvline(0, color=ACCENT, lw=2), Signpost(side, DATA, "right")
        widest = side.get_xlim()[1]
        key(figure, [common, alone, dots, prior, posterior])

        def move(values: Values) -> list[Artist]:
            now, sd = values["estimates"][order], values["sd"]
            dots.set_data(x, now)
            ends = np.column_stack([self.none[order], now, np.full(len(x), np.nan)])
            pulls.set_data(x.repeat(3), ends.ravel())
            mark.set_xdata([sd, sd])
            return [pulls, dots, mark, sign.say(f"sd = {sd:g} →" if sd > widest else "")]

        return move

    def _stage(self, ax: Axes, order: Array) -> None:
        total, by = self.term.n_levels, label(self.grouping.name, 20)
        which = by if len(order) == total else f"{len(order)} of the {total:,} levels of {by}"
        ax.set(title="Each level's estimate", xlabel=f"{which}, from least data to most")
        ax.set(xlim=(-0.8, len(order) - 0.2), xticks=[], ylabel=label(self.quantity, 36))
        if len(order) <= MOST_NAMED:
            names = [label(self.grouping.level_names[level], 11) for level in order]
            crowded = len(names) * (max(map(len, names)) + 1) > 60
            ax.set_xticks(range(len(names)), names, rotation=90 if crowded else 0)
        heights = np.append(self.none[order], self.complete[0])
        margin = 0.07 * (np.ptp(heights) or 1)
        ax.set_ylim(heights.min() - margin, heights.max() + margin)

    def _draw_posterior(self, ax: Axes) -> tuple[Artist, Artist]:
        edges = np.linspace(0, 1.3 * np.quantile(self.draws, 0.99), 41)
        heights = np.histogram(self.draws, edges)[0] / (len(self.draws) * edges[1])
        posterior = ax.stairs(heights, edges, fill=True, color=POSTERIOR, alpha=0.5)
        posterior.set_label("posterior")
        x = np.linspace(0, edges[-1], 200)[1:]
        before = self.model.priors[self.name].density(x)
        if self.model.priors[self.name].centred:  # that prior is about another sd, at the means
            draws = self.model.sample_prior(seed=0).draws[self.name].ravel()
            before = np.interp(np.log(x), *smoothing.density(np.log(draws))) / x
        (prior,) = ax.plot(x, before, color=PRIOR, label="prior")
        ax.set(xlim=(-0.02 * x[-1], x[-1]), ylim=(0, 1.2 * heights.max()), yticks=[])
        ax.set(title="Their sd", xlabel=label(self.name, 24))
        ax.locator_params("x", nbins=4)
        ax.spines["left"].set_visible(False)
        return prior, posterior
