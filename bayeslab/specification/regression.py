"""The structure of a regression: from a design's arrays to parameters, predictors and priors."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.design import FormulaDesign
from bayeslab.design.keys import columns_called, plainly
from bayeslab.design.rows import Rows
from bayeslab.distributions.families.base import Errors
from bayeslab.distributions.parameter import Parameter
from bayeslab.messages import listing, look_up
from bayeslab.model import maximum_likelihood
from bayeslab.model.estimate import Estimate, NoMaximum
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.parameters import Parameters
from bayeslab.model.predictor import Linear, Offset, Predictor, Term
from bayeslab.model.regression import Regression
from bayeslab.shortcuts.sparse import Sparse
from bayeslab.specification import default_priors
from bayeslab.specification.centring import Centring
from bayeslab.specification.dependence import dependence
from bayeslab.specification.standard_columns import StandardColumns
from bayeslab.specification.structure import Structure

MOVED = 1e-6  # a share of the largest move, in a direction in which estimates run away


class RegressionStructure(Structure):
    """A point has η's coefficients, those of any further formulas, then further parameters."""

    design: FormulaDesign
    likelihood: Regression

    def __init__(self, design: FormulaDesign) -> None:
        self.design, self.family = design, design.family
        self._check_formulas()
        self.centrings = {
            name: Centring.of(matrix, design.own.X[name], design.observed, matrix.hidden_intercept)
            for name, matrix in design.matrices.items()
        }
        self.betas = {name: self._beta(name) for name in design.matrices}
        self.parameters = Parameters(tuple(self._all_parameters()))
        self.likelihood = self.likelihood_of(design.own)
        self.has_deviance = self.likelihood.is_plain and self.family.errors is not Errors.OBSERVED
        self._check_names()

    def likelihood_of(self, rows: Rows) -> Regression:
        predictors = {name: Predictor(tuple(self._terms(name, rows))) for name in self.betas}
        return Regression(self.parameters, rows.observed, self.family, predictors)

    def _terms(self, name: str, rows: Rows) -> list[Term]:
        X, means = rows.X[name], self.centrings[name].means
        if rows.scale == "link" and self.design.matrices[name].hidden_intercept:
            # η alone is wanted, without the cuts that took up the means.
            means = np.zeros_like(means)
        linear = Linear(self.betas[name].name, X - means, Sparse.if_worthwhile(X, means))
        return [linear, Offset(rows.offsets[name])] if rows.offsets[name].any() else [linear]

    def _beta(self, predictor: str) -> Parameter:
        prefix = "" if predictor == "eta" else f"{predictor}~"
        labels = tuple(prefix + name for name in self.design.matrices[predictor].names)
        return Parameter(f"coefficients of {predictor}", shape=(len(labels),), element_names=labels)

    def _all_parameters(self) -> list[Parameter]:
        return [*self.betas.values(), *map(self._renamed_if_taken, self._without_formula)]

    @property
    def _without_formula(self) -> list[Parameter]:
        """The family's further parameters that are the same in every row."""
        return [each for each in self.family.parameters if each.name not in self.betas]

    def _renamed_if_taken(self, parameter: Parameter) -> Parameter:
        """Beside a predictor called sigma, the family's sigma is called √variance."""
        if parameter.square and parameter.name in self.coefficients:
            return replace(parameter, element_names=(f"√{parameter.square}",))
        return parameter

    @cached_property
    def coefficients(self) -> list[str]:
        return [label for beta in self.betas.values() for label in beta.labels]

    def facts(self) -> list[str]:
        return [repr(self.family)]

    def place(self, predictor: str) -> slice:
        """Where a predictor's coefficients lie in a point."""
        return self.parameters.places[self.betas[predictor].name]

    @cached_property
    def to_printed(self) -> Array:
        """Undoes the centring: a + b(x − x̄) has the intercept a − b x̄, and the same slope.

        An ordinal model has cut − η in place of an intercept, so each cut gains b x̄.
        """
        matrix = np.eye(len(self.coefficients) + sum(each.size for each in self._without_formula))
        for name, centring in self.centrings.items():
            place = self.place(name)
            matrix[place, place] -= np.outer(centring.intercepts, centring.means)
        if self.family.intercepts:
            cuts = self.parameters.places[self.family.intercepts]
            matrix[cuts, self.place("eta")] = self.centrings["eta"].means
        return matrix

    @cached_property
    def from_printed(self) -> Array:
        """The inverse, without rounding error: it takes off what `to_printed` adds."""
        identity = np.eye(len(self.to_printed))
        return identity - (self.to_printed - identity)

    @cached_property
    def standard_columns(self) -> dict[str, StandardColumns]:
        design, fits = self.design, self.likelihood.least_squares
        return {
            name: StandardColumns.of(
                fits[name].R, design.own.X[name], centring, design.matrices[name], design
            )
            for name, centring in self.centrings.items()
        }

    @cached_property
    def to_centred(self) -> Array:
        matrix = np.eye(len(self.to_printed))
        for name, columns in self.standard_columns.items():
            matrix[self.place(name), self.place(name)] = columns.to_subjects
        return matrix

    @cached_property
    def spread(self) -> float:
        has_intercept = bool(self.centrings["eta"].intercepts.any())
        return default_priors.spread_of_response(self.likelihood, has_intercept)

    @cached_property
    def default_priors(self) -> dict[str, Any]:
        columns, further = self.standard_columns, self.family.default_priors(self.spread)
        priors = default_priors.for_eta(
            self.likelihood, self.centrings["eta"], columns["eta"], self.spread
        )
        parameters = {each.name: each for each in self.family.parameters}
        for name in self.design.further:  # around the median of the prior that a constant has
            transform = parameters[name].transform
            centre = transform.unconstrain(further[name].quantile(0.5))
            centre -= self.design.observed.average(self.design.own.offsets[name])
            priors += default_priors.for_further(
                self.centrings[name], columns[name], float(centre), transform
            )
        for parameter in self._without_formula:
            priors += [further[parameter.name]] * parameter.size
        centred = (self.to_centred != self.to_printed).any(axis=1).tolist()
        return {
            label: replace(prior, centred=True) if is_centred else prior
            for label, prior, is_centred in zip(
                self.parameters.labels, priors, centred, strict=False
            )
        }

    def named(self, key: str) -> list[str]:
        """A key may be spelt as in the formula, and may be a whole term or vector."""
        if exact := super().named(key):
            return exact
        if key in self.parameters:
            parameter = next(each for each in self.parameters if each.name == key)
            return [key] if key in self.default_priors else list(parameter.labels)
        before, tilde, term = key.partition("~")
        predictor = before.strip()  # as in "sigma~x"
        if not (tilde and predictor in self.betas):
            predictor, term = "eta", key
        columns = columns_called(term, self.design.matrices[predictor], self.design.formula)
        same = [name for name in self.default_priors if plainly(name) == plainly(key)]
        return [self.betas[predictor].labels[j] for j in columns] or same

    def dependence(self, likelihood: Likelihood) -> str | None:
        assert isinstance(likelihood, Regression)
        design, count = self.design, likelihood.observed.count
        for name, centring in self.centrings.items():
            noise = centring.noise(self.likelihood.least_squares[name].R, count)
            R, labels = likelihood.least_squares[name].R, list(self.betas[name].labels)
            if words := dependence(R, noise, labels, count, design.matrices[name], design):
                return words
        return None

    def solve(self, likelihood: Likelihood) -> Estimate:
        assert isinstance(likelihood, Regression)
        try:
            return maximum_likelihood.solve(likelihood)
        except NoMaximum as error:
            if error.direction is None:
                raise
            raise NoMaximum(
                f"No finite estimate exists for {listing(self.running_away(error.direction))}: "
                "some rows are predicted perfectly, as when a group is all successes, all zeros, "
                "never zero or all in an end category (separation). "
                "Use model.sample(), whose priors keep the answer finite.",
                error.direction,
            ) from None

    def running_away(self, direction: Array) -> list[str]:
        """The slopes that move along a direction, or if none does, the intercepts that do."""
        lengths = [
            np.linalg.norm(each.R, axis=0) for each in self.likelihood.least_squares.values()
        ]
        moved = np.abs(direction[: len(self.coefficients)]) * np.concatenate(lengths)
        names = [self.coefficients[j] for j in np.flatnonzero(moved > MOVED * moved.max())]
        return [name for name in names if name.rpartition("~")[2] != "intercept"] or names

    def _check_formulas(self) -> None:
        scalars = {each.name: each for each in self.family.parameters if not each.shape}
        for name in self.design.further:
            if not scalars:
                raise ValueError(
                    f"This {self.family.name} model has no further parameter, such as {name!r}, "
                    "that a formula could be for. Leave out formulas=, or choose another family."
                )
            look_up(scalars, name, f"further parameter of the {self.family.name} family called")

    def _check_names(self) -> None:
        names = [*self.parameters.labels, *self.squares.values()]
        if len(set(names)) < len(names):
            clash = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"The column {clash!r} clashes with a parameter's name: rename it.")
