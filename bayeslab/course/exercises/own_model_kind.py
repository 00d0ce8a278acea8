"""A model of the student's own as an answer, known by what it computes at set points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

import bayeslab as bl
from bayeslab.course.exercises.answers import Kind, WrongForm, describe, figures
from bayeslab.course.exercises.model_kind import PARTS, same, stage
from bayeslab.messages import listing


@dataclass(frozen=True)
class OwnModel(Kind):
    """A `bl.Model`, or its fit or posterior. Each point gives every parameter a value.

    Priors count unless the solution is a fit. A posterior is needed only if the solution is one.
    """

    points: Sequence[Mapping[str, float]] = ()

    def convert(self, answer: Any) -> dict[str, Any]:
        model = answer.model if isinstance(answer, bl.Fit | bl.Posterior) else answer
        if not isinstance(model, bl.Model | bl.GLM):
            remedy = " Give your function to `bl.Model`." if callable(answer) else ""
            raise WrongForm(
                "The answer should be a model (a `bl.Model`, its fit or its posterior), "
                f"but yours is {'a function' if remedy else describe(answer)}.{remedy}"
            )
        names = list(self.points[0])
        if set(model.parameters) != set(names):
            raise WrongForm(
                f"The model's parameters should be {listing(names, most=len(names))}, "
                f"but yours has {listing(model.parameters)}."
            )
        return stage(answer) | {
            "formula": model.formula,
            "priors": [
                [_plain(model.priors[name].log_density(point[name])) for point in self.points]
                for name in names
            ],
            "log_likelihood": [_log_likelihood(model, point) for point in self.points],
        }

    def read(self, recorded: Any) -> Any:
        sizes = {"priors": len(self.points[0]), "log_likelihood": len(self.points)}
        if not isinstance(recorded, dict) or not {*sizes, "formula", "sampled"} <= set(recorded):
            raise WrongForm("The record is not that of a model.")
        if any(np.shape(recorded[part])[:1] != (size,) for part, size in sizes.items()):
            raise WrongForm("The model was recorded at other points.")
        return recorded

    def reference(self, runs: Sequence[Any]) -> Any:
        if all(each is None for each in runs[0]["log_likelihood"]):
            raise ValueError("the model has no finite log-likelihood at any of the set points")
        return runs[0]

    def share(self, value: Any, reference: Any) -> float:
        return float(not self.difference(value, reference))

    def difference(self, value: Any, reference: Any) -> str:
        # Priors come first, since one that rules out a point leaves it no likelihood.
        priors = zip(self.points[0], value["priors"], reference["priors"], strict=True)
        if not reference["fitted"] and (wrong := [name for name, a, b in priors if not same(a, b)]):
            return f"Look again at the prior for {listing(wrong)}."
        totals = zip(self.points, value["log_likelihood"], reference["log_likelihood"], strict=True)
        for point, given, right in totals:
            if not same(given, right):
                where = ", ".join(f"{name}={x:g}" for name, x in point.items())
                return (
                    f"At `{where}`, your model's log-likelihood is {_shown(given)}, "
                    f"but it should be {_shown(right)}. Look again at the function and the rows."
                )
        return PARTS["sampled"] if reference["sampled"] and not value["sampled"] else ""

    def show(self, value: Any) -> str:
        return f"{value['formula']} (log-likelihood {_shown(value['log_likelihood'][0])})"


def _log_likelihood(model: Any, point: Mapping[str, float]) -> float | None:
    try:
        with np.errstate(all="ignore"):
            return _plain(model.log_likelihood(point))
    except Exception:  # the student's own code runs here, and it may refuse the point
        return None


def _plain(number: Any) -> float | None:
    """JSON has no infinity."""
    return float(number) if np.isfinite(number) else None


def _shown(number: Any) -> str:
    return figures(number) if isinstance(number, int | float) else "not a finite number"
