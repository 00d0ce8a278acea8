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
    from bayeslab.explore import Explorer as Explorer
    from bayeslab.messages import BayeslabWarning as BayeslabWarning
    from bayeslab.models.glm import GLM as GLM
    from bayeslab.models.linear_model import LinearModel as LinearModel
    from bayeslab.models.stepwise import stepwise as stepwise
    from bayeslab.priors import Gamma as Gamma
    from bayeslab.priors import InverseGamma as InverseGamma
    from bayeslab.priors import LogNormal as LogNormal
    from bayeslab.priors import Normal as Normal
    from bayeslab.priors import StudentT as StudentT
    from bayeslab.reading import read_table as read_table
    from bayeslab.results.comparison import compare as compare
    from bayeslab.results.fit import Fit as Fit
    from bayeslab.results.posterior import Posterior as Posterior

__version__ = "0.1.0"

# Each name is imported on first use, so that `import bayeslab` costs nothing.
_HOMES = {
    "BayeslabWarning": "messages",
    "Explorer": "explore",
    "Fit": "results.fit",
    "GLM": "models.glm",
    "Gamma": "priors",
    "InverseGamma": "priors",
    "LinearModel": "models.linear_model",
    "LogNormal": "priors",
    "Normal": "priors",
    "Posterior": "results.posterior",
    "StudentT": "priors",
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
