"""A model's priors on sliders. Every move samples the posterior again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import numpy as np

from bayeslab.arrays import Array
from bayeslab.explore import marginals, prior_picture
from bayeslab.explore.base import Explorer
from bayeslab.explore.models import as_model, chosen, owners, printed, subjects
from bayeslab.explore.patience import Sampler, reweighted
from bayeslab.explore.picture import Values
from bayeslab.explore.prior_picture import PANELS
from bayeslab.explore.prior_sliders import Dial, adjustable
from bayeslab.explore.scene import scene_of, shuffled
from bayeslab.explore.sliders import Slider, slider
from bayeslab.limits import whole_number
from bayeslab.messages import collected
from bayeslab.plots.style import LIKELIHOOD

if TYPE_CHECKING:
    from bayeslab import LinearModel, Posterior
    from bayeslab.models.base import BaseModel

ABOUT = "Curves from the prior and the posterior, over each parameter's two densities"


def priors(
    model: "BaseModel | LinearModel",
    show: str | Sequence[str] | None = None,
    x: str | None = None,
    by: str | None = None,
    seed: int = 1,
) -> "PriorExplorer":
    """Move a model's priors, and the number of rows it sees, and watch its posterior follow.

    `show` names the parameters that get sliders. `x` is the predictor that goes across, and `by`
    the one that gets a curve for each level.

    >>> import bayeslab as bl
    >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
    >>> explorer = priors(model).set(x_mean=1, x_sd=0.01)
    >>> round(explorer.values["means"]["x"], 1), explorer.priors["x"]
    (1.0, Normal(mean=1, sd=0.01))
    """
    return PriorExplorer(model, show, x, by, seed)


class PriorExplorer(Explorer):
    """What `priors` returns: an Explorer that can hand back what was chosen."""

    def __init__(
        self,
        model: "BaseModel | LinearModel",
        show: str | Sequence[str] | None,
        x: str | None,
        by: str | None,
        seed: int,
    ) -> None:
        self._model = as_model(model)
        self._seed = whole_number("seed", seed, least=0)
        self._scene = scene_of(self._model, x, by)
        self._dictionaries: dict[str, Any] = {}  # the priors as a LinearModel has them
        if model is not self._model:
            self._dictionaries = {name: dict(each) for name, each in model.priors.items()}
        dials = [self._dial(name) for name in chosen(self._model, show)]
        self._sampler = Sampler(self._model, self._seed)
        self._dials = self._framed(dials)

        rows = len(self._model.design.y)
        controls: dict[str, Any] = {
            "rows": slider("rows of data", 0, rows, rows, 1, colour=LIKELIHOOD)
        }
        controls["rows"].add_class("bl-whole-row")
        by_key = {dial.key: dial for dial in reversed(self._dials.values())}
        sliders = {key: dial.controls() for key, dial in by_key.items()}
        for number, dial in enumerate(self._dials.values()):
            if number == PANELS - 1 and len(self._dials) > PANELS:
                controls["parameter"] = _menu(list(self._dials.values()), sliders)
            controls |= sliders[dial.key]
            next(iter(sliders[dial.key].values())).add_class("bl-new-row")
        draw = partial(prior_picture.draw, self._scene, self._dials)
        height = prior_picture.height(self._scene)
        super().__init__(
            self._sample, draw, controls, readouts=self._summaries, height=height, about=ABOUT
        )
        first = next((d.key for d in self._dials.values() if d.key != "intercept"), "intercept")
        self.feature(list(sliders[first])[-1], "rows")

    @property
    def priors(self) -> dict[str, Any]:
        """All the priors as they now are, for `GLM(..., priors=)` or a LinearModel's `priors`."""
        if not self._dictionaries:
            return dict(self.model.priors)
        now = {name: dial.hyperparameters(self.settings) for name, dial in self._dials.items()}
        return {name: dict(each) for name, each in (self._dictionaries | now).items()}

    @property
    def model(self) -> "BaseModel":
        """The model with those priors, and all its rows."""
        return self._model_at(self.settings)

    @property
    def posterior(self) -> "Posterior":
        """The posterior on show: from those priors, and as many rows as the slider says."""
        if "exact" in self.values:  # a sketch is on show
            self._refresh()
        return self.values["posterior"]

    def _model_at(self, settings: Values) -> "BaseModel":
        now = {dial.key: (dial.prior, dial.prior_at(settings)) for dial in self._dials.values()}
        return self._model.with_priors({k: new for k, (old, new) in now.items() if new is not old})

    def _dial(self, name: str) -> Dial:
        """A group's correlations share one prior, and so do cuts that were given the same one."""
        model = self._model
        owner, all_priors = owners(model)[name], model.priors
        key = name if name in all_priors else owner.name
        prior = all_priors[key]
        moved = adjustable(prior, is_default=key not in model.chosen)
        start = self._dictionaries.get(name, moved.hyperparameters)
        dial = Dial(name, owner, key, prior, moved, start)
        if dial.ordered and len({all_priors[label] for label in owner.labels}) == 1:
            return replace(dial, key=owner.name)
        return dial

    def _framed(self, dials: list[Dial]) -> dict[str, Dial]:
        model = self._model
        draws = _by_name(model, self._sampler.first.centred_points)
        with collected():
            try:
                estimates = _by_name(model, model.fit().point)
            except ValueError:  # a posterior can exist where an estimate does not
                estimates = dict.fromkeys(draws, np.array(np.nan))
        return {d.name: d.framing(draws[d.name], float(estimates[d.name])) for d in dials}

    def _case(self, settings: Values) -> tuple["BaseModel", Array]:
        """The model with the chosen priors and rows, and the positions of those rows."""
        model = self._model_at(settings)
        used = np.sort(shuffled(model)[: settings["rows"]])
        return (model.with_rows(used) if len(used) < len(model.design.y) else model), used

    def _sample(self, /, **settings: Any) -> Values:
        model, used = self._case(settings)
        with collected() as warnings:
            values = self._described(settings, model, self._sampler(model))
        return values | {"rows_used": used, "note": " ".join(dict.fromkeys(warnings))}

    @np.errstate(all="ignore")
    def _sketch(self, settings: Values) -> Values | None:
        """The last sampled posterior, reweighted for what has changed since."""
        exact = self.values.get("exact", self.values)
        if self._sampler.is_quick or not settings["rows"]:
            return None
        (model, used), old = self._case(settings), exact["posterior"]
        gain: Array | float = 0
        if len(changed := np.setxor1d(used, exact["rows_used"])):
            sign = np.sign(settings["rows"] - exact["rows"])
            gain = sign * self._model.likelihood[changed](old.centred_points)
        if (posterior := reweighted(old, model, gain)) is None:
            return None
        with collected():
            values = self._described(settings, model, posterior)
        return settings | values | {"rows_used": used, "note": exact["note"], "exact": exact}

    @np.errstate(all="ignore")  # the wildest priors overflow
    def _described(self, settings: Values, model: "BaseModel", posterior: "Posterior") -> Values:
        if self._dictionaries:  # a LinearModel has a variance, and no sigma
            posterior = replace(posterior, shown=tuple(model.parameters))
        names = list(self._dials)[:PANELS]
        names[-1] = settings.get("parameter", names[-1])
        draws = _by_name(model, posterior.centred_points)
        densities, summaries = {}, {}
        for name in names:
            prior = self._dials[name].prior_at(settings)
            densities[name], summaries[name] = self._marginal(name, prior, posterior, draws[name])
        columns = printed(model, posterior.centred_points)
        means = dict(zip(model.parameters, columns.mean(axis=0).tolist(), strict=True))
        sds = dict(zip(model.parameters, columns.std(axis=0, ddof=1).tolist(), strict=True))
        for name, (mean, sd) in summaries.items():
            if not np.isfinite(sd):
                sds[name] = sd
            if not np.isfinite(mean):
                means[name] = mean
        return self._curves(model, posterior) | {
            "posterior": posterior,
            "means": means,
            "sds": sds,
            "summaries": summaries,
            "densities": densities,
        }

    def _curves(self, model: "BaseModel", posterior: "Posterior") -> Values:
        if (scene := self._scene) is None:
            return {}
        guesses = model.sample_prior(scene.room, 1, seed=self._seed).centred_points
        lower, median, upper = scene.quantiles(posterior.centred_points, [0.025, 0.5, 0.975])
        band = {"lower": lower, "median": median, "upper": upper}
        return band | {"x": scene.x, "prior_curves": scene.curves(guesses)}

    def _marginal(
        self, name: str, prior: Any, posterior: "Posterior", draws: Array
    ) -> tuple[dict[str, marginals.Curve], tuple[float, float]]:
        """The curves of one parameter's prior and posterior, and the posterior's mean and sd."""
        dial, model = self._dials[name], posterior.model
        prior = dial.marginal(prior)
        if dial.ordered:
            unseen = model.sample_prior(seed=self._seed).centred_points  # type: ignore[attr-defined]
            before = marginals.smoothed_curve(dial, prior, _by_name(model, unseen)[name])
        else:
            before = marginals.exact_curve(dial, prior)
        if posterior.is_prior and not dial.ordered:
            exact = float(prior.expectation), float(np.sqrt(prior.variance))
            return {"prior": before, "posterior": before}, exact
        along = partial(marginals.likelihood_along, model, posterior.point, name)
        after = marginals.smoothed_curve(dial, prior, draws)
        return {"prior": before, "posterior": after}, marginals.moments(draws, prior, along)

    def _summaries(self, values: Values) -> dict[str, str]:
        return {
            f"mean ± sd of {self._dials[name].title(name)}": marginals.plus_minus(*summary)
            for name, summary in values["summaries"].items()
        }


def _by_name(model: Any, points: Array) -> dict[str, Array]:
    return dict(zip(model.parameters, subjects(model, points).T, strict=True))


def _menu(dials: list[Dial], sliders: dict[str, dict[str, Slider]]) -> widgets.Dropdown:
    """A choice of parameter for the last panel. Only the sliders of the panels are on show."""
    keys = {dial.name: dial.key for dial in dials[PANELS - 1 :]}
    menu = widgets.Dropdown(options=list(keys), description="last panel shows")
    menu.add_class("bl-whole-row")

    def reveal(change: object = None) -> None:
        shown = {keys[menu.value], *(dial.key for dial in dials[: PANELS - 1])}
        for key, own in sliders.items():
            for control in own.values():
                control.layout.display = None if key in shown else "none"

    menu.observe(reveal, "value")
    reveal()
    return menu
