"""Bayesian regression and generalised linear models, for learning and teaching.

>>> import bayeslab as bl
>>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
>>> round(model.fit().aic, 1)
272.2
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayeslab import explore as explore
    from bayeslab.catalogue import datasets as datasets
    from bayeslab.catalogue import load as load
    from bayeslab.course.exercises import exercises as exercises
    from bayeslab.distributions.beta_binomial import BetaBinomial as BetaBinomial
    from bayeslab.distributions.bounded import Beta as Beta
    from bayeslab.distributions.bounded import Uniform as Uniform
    from bayeslab.distributions.categories import Ordinal as Ordinal
    from bayeslab.distributions.correlations import LKJ as LKJ
    from bayeslab.distributions.counts import Binomial as Binomial
    from bayeslab.distributions.counts import NegativeBinomial as NegativeBinomial
    from bayeslab.distributions.counts import Poisson as Poisson
    from bayeslab.distributions.halves import HalfCauchy as HalfCauchy
    from bayeslab.distributions.halves import HalfNormal as HalfNormal
    from bayeslab.distributions.halves import HalfStudentT as HalfStudentT
    from bayeslab.distributions.positive import Exponential as Exponential
    from bayeslab.distributions.positive import Gamma as Gamma
    from bayeslab.distributions.positive import InverseGamma as InverseGamma
    from bayeslab.distributions.positive import LogNormal as LogNormal
    from bayeslab.distributions.unbounded import Cauchy as Cauchy
    from bayeslab.distributions.unbounded import Normal as Normal
    from bayeslab.distributions.unbounded import StudentT as StudentT
    from bayeslab.distributions.zeros import Hurdle as Hurdle
    from bayeslab.distributions.zeros import ZeroInflated as ZeroInflated
    from bayeslab.explore import Explorer as Explorer
    from bayeslab.messages import BayeslabWarning as BayeslabWarning
    from bayeslab.models.glm import GLM as GLM
    from bayeslab.models.linear_model import LinearModel as LinearModel
    from bayeslab.models.own import Model as Model
    from bayeslab.models.stepwise import stepwise as stepwise
    from bayeslab.reading import read_table as read_table
    from bayeslab.results.comparison import compare as compare
    from bayeslab.results.fit import Fit as Fit
    from bayeslab.results.posterior import Posterior as Posterior

__version__ = "0.2.0"

# Each name is imported on first use, so that `import bayeslab` costs nothing.
_HOMES = {
    "BayeslabWarning": "messages",
    "Beta": "distributions.bounded",
    "BetaBinomial": "distributions.beta_binomial",
    "Binomial": "distributions.counts",
    "Cauchy": "distributions.unbounded",
    "Explorer": "explore",
    "Exponential": "distributions.positive",
    "Fit": "results.fit",
    "GLM": "models.glm",
    "Gamma": "distributions.positive",
    "HalfCauchy": "distributions.halves",
    "HalfNormal": "distributions.halves",
    "HalfStudentT": "distributions.halves",
    "Hurdle": "distributions.zeros",
    "InverseGamma": "distributions.positive",
    "LKJ": "distributions.correlations",
    "LinearModel": "models.linear_model",
    "LogNormal": "distributions.positive",
    "Model": "models.own",
    "NegativeBinomial": "distributions.counts",
    "Normal": "distributions.unbounded",
    "Ordinal": "distributions.categories",
    "Poisson": "distributions.counts",
    "Posterior": "results.posterior",
    "StudentT": "distributions.unbounded",
    "Uniform": "distributions.bounded",
    "ZeroInflated": "distributions.zeros",
    "compare": "results.comparison",
    "datasets": "catalogue",
    "exercises": "course.exercises",
    "explore": "explore",
    "load": "catalogue",
    "read_table": "reading",
    "stepwise": "models.stepwise",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        from bayeslab.messages import suggestion

        raise AttributeError(f"bayeslab has no {name!r}. {suggestion(name, _HOMES)}")
    module = import_module(f"bayeslab.{_HOMES[name]}")
    globals()[name] = module if name == "explore" else getattr(module, name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
