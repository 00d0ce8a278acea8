"""A model of your own: a few lines of plain Python."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from bayeslab import limits
from bayeslab.blocks import working
from bayeslab.design.own import OwnDesign
from bayeslab.design.table import as_frame
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.parameter import Parameter
from bayeslab.messages import listing, suggestion, warn
from bayeslab.model.function import Function
from bayeslab.models.base import BaseModel
from bayeslab.specification import given_priors
from bayeslab.specification.own import OwnStructure
from bayeslab.specification.specification import Evidence


class Model(BaseModel):
    """A model written as a function, for one value of each parameter.

    function: each argument is a column of `data`, or a parameter with a prior. It returns the
              distribution of the response, or an array of each row's log-likelihood.
    response: the name of the column that the model is of.
    priors:   one for every parameter. A prior's support is its parameter's range.

    >>> import bayeslab as bl
    >>> def uptake(time, top, rate, sigma):
    ...     return bl.Normal(top * (1 - np.exp(-rate * time)), sigma)
    >>> priors = {"top": bl.Normal(4, 2), "rate": bl.Exponential(1), "sigma": bl.Exponential(1)}
    >>> model = bl.Model(uptake, bl.load("calcium"), response="cal", priors=priors)
    >>> model.fit().estimates.round(2).to_dict()
    {'top': 4.31, 'rate': 0.21, 'sigma': 0.53}
    """

    @working("Trying the function")
    def __init__(
        self,
        function: Callable[..., Any],
        data: Any,
        response: str | None = None,
        priors: Mapping[str, Distribution] | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError("A Model takes a function first. For a formula, use bl.GLM.")
        if not isinstance(priors, Mapping) or not priors:
            raise TypeError("Give each parameter a prior, as in priors={'a': bl.Normal(0, 1)}.")
        limits.at_most(limits.MAX_OWN_PARAMETERS, len(priors), "parameters", "Try a bl.GLM.")
        name = Function(function, ()).name
        columns, parameters = _sort_arguments(function, name, as_frame(data).columns, priors)
        for key, prior in priors.items():
            given_priors.check(key, Parameter(key), prior)
        design = OwnDesign(data, columns, response)
        with np.errstate(all="ignore"):
            structure = OwnStructure(design, Function(function, parameters), priors)
        call = f"{name}({', '.join(design.predictors)})"
        ordered = {key: priors[key] for key in parameters}
        super().__init__(f"{response} ~ {call}" if response else call, structure, ordered)
        if structure.function.one_point or structure.function.one_row:
            warn(
                f"{name}() has to be called one {'row' if structure.function.one_row else 'value'} "
                "at a time. The answers are right, but slow to come. For speed, write np.where(c, "
                "a, b) for an if and np.exp for math.exp, and take no .mean() or .sum() of "
                "anything that holds a parameter."
            )

    def with_priors(self, priors: Mapping[str, Any]) -> Self:
        """The same model, with these priors in place of those it had. They may change a range.

        >>> import bayeslab as bl
        >>> priors = {"mean": bl.Uniform(0, 5)}
        >>> model = bl.Model(lambda mean: bl.Poisson(mean), {"y": [7, 9]}, "y", priors)
        >>> round(float(model.with_priors({"mean": bl.Uniform(0, 50)}).fit().estimates["mean"]))
        8
        """
        if not isinstance(priors, Mapping):
            raise TypeError("priors must be a dict, such as {'a': bl.Normal(0, 1)}.")
        for key, prior in priors.items():
            given_priors.check(self.name_of(key), Parameter(key), prior)
        chosen, old = {**self.chosen, **priors}, self.structure
        if all(prior.support == self.chosen[key].support for key, prior in priors.items()):
            return self._changed(chosen=chosen)
        assert isinstance(old, OwnStructure)
        with np.errstate(all="ignore"):
            plain = replace(old.function, one_point=False, one_row=False)
            structure = OwnStructure(old.design, plain, chosen)
        rows = np.searchsorted(old.design.kept, self.design.kept)
        evidence = Evidence(structure, self.design, structure.likelihood[rows])
        return self._changed(chosen=chosen, evidence=evidence)


def _sort_arguments(
    function: Callable[..., Any], name: str, columns: Any, priors: Mapping[str, Any]
) -> tuple[list[str], tuple[str, ...]]:
    """Those that are columns, and those that are parameters. One with a default may be neither."""
    arguments = inspect.signature(function).parameters
    for key, argument in arguments.items():
        if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            raise ValueError(f"Give each argument of {name}() a plain name, unlike {argument}.")
        if key in columns and key in priors:
            raise ValueError(
                f"{key!r}, an argument of {name}(), is both a column of the data and a parameter "
                "with a prior. Rename one of them."
            )
        if key not in columns and key not in priors and argument.default is argument.empty:
            raise ValueError(
                f"{key!r}, an argument of {name}(), is neither a column of the data nor a "
                "parameter with a prior. Give it a prior, or mend its name. "
                f"{suggestion(key, [*columns, *priors])}"
            )
    if unused := [key for key in priors if key not in arguments]:
        raise ValueError(
            f"There is a prior for {listing(unused)}, but {name}() has no such argument. Add it "
            "there, or take the prior out."
        )
    return [key for key in arguments if key in columns], tuple(k for k in arguments if k in priors)
