"""A model, complete: its structure, the rows that it is shown, and its priors."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.base import Design
from bayeslab.design.rows import Rows
from bayeslab.inference.target import Run
from bayeslab.limits import RunSize
from bayeslab.messages import listing
from bayeslab.model.estimate import Estimate, NoMaximum
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.posterior import Sampler
from bayeslab.model.prior import JointPrior
from bayeslab.specification import given_priors
from bayeslab.specification.structure import Priors, Structure

SAME = 1e-6  # how closely a variance must match the sigma that is given with it


@dataclass(frozen=True, eq=False)
class Evidence:
    """What some rows say. No prior comes into it, so it is worked out once for all priors."""

    structure: Structure
    design: Design
    likelihood: Likelihood

    @cached_property
    def dependence(self) -> str | None:
        return self.structure.dependence(self.likelihood)

    @cached_property
    def peak(self) -> Estimate | NoMaximum:
        if self.dependence:
            return NoMaximum(f"{self.dependence}. Leave a term out, or use model.sample().")
        try:
            return self.structure.solve(self.likelihood)
        except NoMaximum as error:
            return error.with_traceback(None)


@dataclass(frozen=True, eq=False, repr=False)
class Specification:
    formula: str  # or whatever else the model is known by
    evidence: Evidence
    chosen: Priors  # those that the user gave

    @property
    def structure(self) -> Structure:
        return self.evidence.structure

    @property
    def design(self) -> Design:
        return self.evidence.design

    @property
    def likelihood(self) -> Likelihood:
        return self.evidence.likelihood

    @property
    def peak(self) -> Estimate | NoMaximum:
        """The top of the likelihood, or why there is none."""
        return self.evidence.peak

    @property
    def terms(self) -> list[str]:
        """The names of the coefficients."""
        return list(self.structure.coefficients)

    @property
    def parameters(self) -> list[str]:
        """The coefficients, then the family's further parameters, then any of groups."""
        return [self._spelt(label) for label in self.structure.parameters.labels]

    @property
    def priors(self) -> dict[str, Any]:
        """Every parameter's prior, defaults included."""
        defaults = self.structure.defaults_beside(self.chosen)
        return {self._spelt(name): each for name, each in defaults.items()} | dict(self.chosen)

    @cached_property
    def joint_prior(self) -> JointPrior:
        return self.structure.joint_prior(self._all_priors)

    @np.errstate(all="ignore")  # samplers try wild values, and reject those that overflow
    def draw(self, rng: np.random.Generator, size: RunSize) -> Run:
        """Points from the posterior."""
        return self._sampler(rng, size)

    def draw_prior(self, rng: np.random.Generator, size: RunSize) -> Run:
        points = self.structure.sample_prior(self._all_priors, rng, size.draws)
        return Run(points.reshape(size.iterations, size.chains, -1), "independent draws")

    def on(self, rows: Rows) -> Likelihood:
        """The likelihood for other rows, which gives their predictions."""
        return self.likelihood if rows is self.design.own else self.structure.likelihood_of(rows)

    def taking(self, positions: Array) -> Self:
        """The model on some of its rows, with the coding and priors of them all."""
        evidence = Evidence(self.structure, self.design.take(positions), self.likelihood[positions])
        return self._changed(evidence=evidence)

    def printed(self, points: Array) -> dict[str, Array]:
        """Each parameter's values as users see them, with the variance beside sigma."""
        structure, values = self.structure, {}
        labels = structure.parameters.labels
        rows = np.array(np.moveaxis(points[..., : len(labels)], -1, 0), order="C")  # one for each
        # This is to_printed @ rows, but for the zeros in it: θ may be ∞, and ∞ × 0 is NaN.
        change = structure.to_printed - np.eye(len(structure.to_printed))
        moved, slopes = np.flatnonzero(change.any(axis=1)), np.flatnonzero(change.any(axis=0))
        flat = rows.reshape(len(labels), -1)
        flat[moved] += change[moved][:, slopes] @ flat[slopes]
        for j, label in enumerate(labels):
            values[label] = rows[j, ...]
            if label in structure.squares:
                with np.errstate(over="ignore"):
                    values[structure.squares[label]] = values[label] ** 2
        return values

    def point_of(self, values: Mapping[str, float]) -> Array:
        """The point that has these printed values. Any group effects are zero."""
        structure = self.structure
        given = {self.name_of(key): float(value) for key, value in dict(values).items()}
        for name, square in structure.squares.items():
            if square not in given:
                continue
            variance = given[square]
            if not variance > 0:
                raise ValueError(f"{square!r} must be above zero, not {variance}.")
            sigma = given.setdefault(name, variance**0.5)
            if abs(sigma**2 / variance - 1) > SAME:
                raise ValueError(f"{square!r} must be the square of {name!r}: give just one.")
        if missing := [label for label in structure.owners if label not in given]:
            raise ValueError(f"Give a value for {listing(map(self._spelt, missing))} too.")
        point = np.zeros(structure.parameters.size)
        point[: len(structure.owners)] = [given[label] for label in structure.owners]
        structure.parameters.check(point)
        finite = point[: len(structure.to_printed)].clip(-np.finfo(float).max, np.finfo(float).max)
        point[: len(finite)] = structure.from_printed @ finite
        return point

    def name_of(self, key: str) -> str:
        """The parameter that a user means, in whatever spelling the formula allows."""
        names = given_priors.parameters_called(self.structure, key)
        if len(names) > 1:
            raise ValueError(f"{key!r} has several parameters: name one of {listing(names)}.")
        return names[0]

    def description(self) -> list[str]:
        """The lines that head the displays of the model and of its results."""
        facts = [*self.structure.facts(), *self.design.facts()]
        return [", ".join(facts), *self.design.remarks(), *self.structure.remarks()]

    @cached_property
    def _sampler(self) -> Sampler:
        return self.structure.sampler(self.likelihood, self._all_priors)

    @property
    def _all_priors(self) -> Priors:
        if all(name in self.chosen for name in self.parameters):
            return self.chosen
        return self.structure.defaults_beside(self.chosen) | dict(self.chosen)

    def _spelt(self, label: str) -> str:
        """σ goes by the name of its square where that has the prior."""
        square = self.structure.squares.get(label)
        return square if square and square in self.chosen else label

    def _changed(self, **changes: Any) -> Self:
        """Like dataclasses.replace, which would call a subclass's own __init__."""
        model = object.__new__(type(self))
        now = {each.name: getattr(self, each.name) for each in fields(Specification)}
        Specification.__init__(model, **(now | changes))
        return model
