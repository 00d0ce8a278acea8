"""What the checks start from: each row's miss, on a scale where it should have mean 0 and sd 1."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc, fdtrc

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.checks import residuals
from bayeslab.checks.hat import Hat, inverse_root
from bayeslab.design.design import FormulaDesign
from bayeslab.distributions.correlations import as_matrix
from bayeslab.distributions.counts import Binomial
from bayeslab.distributions.families import remedies
from bayeslab.distributions.zeros import Hurdle, WithZeros
from bayeslab.model.estimate import Estimate
from bayeslab.model.predictor import GroupEffects
from bayeslab.model.regression import Regression
from bayeslab.specification.fitted import Fitted

NUDGE = 1e-5  # on the scale of a link, or in standard errors, for derivatives by differences
ROUNDING = 1e-7  # a slope so small is rounding error
MOST_LEVELS = 30  # of a predictor whose levels are tested together
ZERO = "zero"  # the parameter with which a family looks after its zeros


class Misses:
    """Those of counts are Pearson residuals, and those of measurements quantile residuals.

    They are taken at the likelihood's peak if there is one, so that a poor prior is not blamed
    on the data. Where the family looks after the zeros, they are those of the other rows.
    """

    def __init__(self, result: Fitted) -> None:
        model = self.model = result.model
        self.result, self.design, self.likelihood = result, model.design, model.likelihood
        self.estimate = model.peak if isinstance(model.peak, Estimate) else None
        self.point = (self.estimate or result).point
        self.regression = self.likelihood if isinstance(self.likelihood, Regression) else None
        self.family = None if self.regression is None else self.regression.family
        self.groups = [] if self.regression is None else self.regression.predictors["eta"].groups
        self.groupings = self.design.groupings
        self.formulas = self.design.formulas if isinstance(self.design, FormulaDesign) else {}
        self.whole = self.likelihood.distribution(self.point[None])
        self.has_zero_part = isinstance(self.whole, WithZeros)
        self.expected = self.part(self.whole)
        self.discrete: bool = self.expected.discrete
        self.y, self.frequency = self._rows()
        self.count = self.frequency.sum()

    def part(self, y: Any) -> Any:
        """The distribution of what is being checked, given that of y."""
        if not self.has_zero_part:
            return y
        return Hurdle(0.0, y.base) if y.discrete else y.base

    def _rows(self) -> tuple[Array, Array]:
        y, frequency = self.likelihood.observed.y, self.likelihood.observed.frequency
        return y, frequency * (y > 0) if self.has_zero_part else frequency

    def each(self, values: Any) -> Array:
        """One finite number for each row, and zero for a row that is not being checked."""
        values = np.broadcast_to(values, (1, len(self.y)))[0]
        return np.where((self.frequency > 0) & np.isfinite(values), values, 0)

    @cached_property
    def raw(self) -> Array:
        return self._standardised(self.expected, self.y)

    @cached_property
    def values(self) -> Array:
        """With any trend taken out that the model's own parameters could have followed."""
        return self.hat.settled(self.raw)

    @cached_property
    def sum_of_squares(self) -> float:
        return self.hat.sum_of_squares(self.values)

    @cached_property
    def centre(self) -> Array:
        """The mean of each row, or its median if it has none."""
        mean = self.expected.expectation
        return self.each(mean if np.isfinite(mean).all() else self.expected.quantile(0.5))

    @cached_property
    def weight(self) -> Array:
        """How many sds a step of 1 in η moves each row: the root of its information."""
        if self.regression is not None:
            return self.slope(self.moved(NUDGE * self._unit)) / self._unit
        return self.each(np.sqrt(self.expected.variance) if self.discrete else 1.0)

    @cached_property
    def skewness(self) -> Array:
        """That of each count, from how its variance grows with its mean."""
        here, together, squares = self.expected, 0.0, 0.0
        for nudged in map(self.part, self._nudges_of_mean()):
            rise = nudged.expectation - here.expectation
            together += rise * (nudged.variance - here.variance)
            squares += rise**2
        return self.each(together / squares / np.sqrt(here.variance))

    @cached_property
    def hat(self) -> Hat:
        columns = np.column_stack([np.empty((len(self.y), 0)), *self._slopes()])
        return Hat(columns, self.frequency, tuple(map(self._effects, self.groups)))

    @cached_property
    def predictors(self) -> dict[str, Any]:
        return {name: self.design.values[name] for name in self.design.predictors}

    @cached_property
    def numeric_predictors(self) -> dict[str, Array]:
        return {k: v for k, v in self.predictors.items() if not isinstance(v, pd.Categorical)}

    def columns_in(self, name: str = "eta") -> set[str]:
        """Those that the formula for η uses, or that for a further parameter if it has one."""
        formula = self.formulas.get(name)
        return {column for each in formula.factors for column in each.columns} if formula else set()

    def columns_of_predictors(self) -> Iterator[tuple[str, Array]]:
        """Each predictor as a centred column, or as a column for each level if it has few."""
        for name, values in progress(list(self.predictors.items()), "Checking"):
            if not isinstance(values, pd.Categorical):
                yield name, (values - np.average(values, weights=self.frequency))[:, None]
            elif len(values.categories) <= MOST_LEVELS:
                yield name, np.eye(len(values.categories))[values.codes]

    def remedy(self, fault: str) -> str | None:
        """The name of the family that would mend a fault, if there is one."""
        names = remedies(self.family, fault, self.likelihood.observed) if self.family else []
        return next(iter(names), None)

    def chance_of(self, explained: float, df: float, trust_variance: bool) -> float:
        """Of explaining so much of the sum of squares with `df` columns that have no effect.

        By χ² if the misses can be trusted to have variance 1, and otherwise by F.
        """
        left = self.hat.df_with_groups - df
        if df <= 0 or (left < 1 and not trust_variance):
            return 1.0
        if trust_variance:
            return float(chdtrc(df, explained))
        variance = max(self.sum_of_squares - explained, 0) / left
        variance = max(variance, 1 if self.discrete else residuals.TINY)
        return float(fdtrc(df, left, explained / df / variance))

    def explained_by(self, columns: Array) -> tuple[float, int]:
        """The score test of adding these columns: the sum of squares that they take, and its df."""
        products = self.hat.inner(columns, self.hat.leftover(columns))
        root = inverse_root(products, self.frequency @ columns**2)
        return float(np.sum((self.hat.inner(columns, self.values) @ root) ** 2)), root.shape[1]

    # How the rows' distributions move with the parameters.

    def moved(self, step: Any, name: str = "eta") -> Any:
        """The distribution of y, were η, or a further parameter's free numbers, so much higher."""
        assert self.regression is not None
        value = self._arguments[name]
        if name == "eta":
            value = value + step
        else:
            scale = next(p.transform for p in self.regression.family.parameters if p.name == name)
            value = scale.constrain(scale.unconstrain(value) + step)
        arguments = self._arguments | {name: value}
        return self.regression.family.distribution(self.regression.observed, **arguments)

    def slope(self, nudged: Any) -> Array:
        """How fast a nudge moved each row's distribution, in sds."""
        slope = (self._at_centre - self._standardised(self.part(nudged), self.centre)) / NUDGE
        return slope if np.abs(slope).max() * np.sqrt(self.count) > ROUNDING else 0 * slope

    def _nudges_of_mean(self) -> Iterator[Any]:
        """The distribution of y after a nudge to η or, in a model with none, to each parameter."""
        if self.regression is not None:
            yield self.moved(NUDGE * self._unit)
            return
        parameters = self.likelihood.parameters
        if self.estimate:
            errors = np.linalg.norm(self.estimate.root, axis=1)
        else:
            errors = parameters.unconstrain(self.result.centred_points).std(axis=0)
        for free in parameters.unconstrain(self.point) + NUDGE * np.diag(errors):
            yield self.likelihood.distribution(parameters.constrain(free[None]))

    @cached_property
    def _arguments(self) -> dict[str, Array]:
        assert self.regression is not None
        return self.regression.arguments(self.point[None])

    @cached_property
    def _unit(self) -> float:
        """Of η: 1 for a log or a log odds, or else about an sd of y, if that can be stored."""
        if self.regression is None or not self.regression.family.in_units_of_y:
            return 1.0
        sd = (self.regression.information(self.point).sum() / self.count) ** -0.5
        return float(max(sd, ROUNDING * np.abs(self.centre).max()))

    @cached_property
    def _at_centre(self) -> Array:
        return self._standardised(self.expected, self.centre)

    def _standardised(self, expected: Any, y: Array) -> Array:
        return self.each((residuals.pearson if self.discrete else residuals.quantile)(expected, y))

    def _slopes(self) -> Iterator[Array]:
        if self.regression is None:
            yield from map(self.slope, self._nudges_of_mean())
            return
        yield self.weight[:, None] * self.regression.X
        if self.regression.family.intercepts:  # cuts, which together do an intercept's job
            yield self.weight

    def _effects(self, term: GroupEffects) -> Any:
        """A column for each effect of each level, scaled as if the effects were N(0, 1)."""
        values = self.likelihood.parameters.split(self.point[None])
        sds = values[term.sds][0]
        correlation = as_matrix(values[term.correlations][0]) if term.correlations else None
        root = np.diag(sds)
        if correlation is not None:
            sizes, directions = np.linalg.eigh(correlation)
            root = root @ directions * np.sqrt(sizes.clip(0))
        k, entries = len(sds), self.weight[:, None] * term.Z @ root
        places, starts = k * term.level[:, None] + np.arange(k), k * np.arange(len(entries) + 1)
        shape = (len(entries), k * term.n_levels)
        return sparse.csr_array((entries.ravel(), places.ravel(), starts), shape=shape)


class MissedZeros(Misses):
    """The misses of whether each row is zero."""

    def part(self, y: Any) -> Any:
        return Binomial(np.ones((1, 1)), y.mass(0))

    def _rows(self) -> tuple[Array, Array]:
        return 1.0 * (self.likelihood.observed.y == 0), self.likelihood.observed.frequency

    @cached_property
    def weight(self) -> Array:
        """How many sds a step of 1 in the zeros' own predictor moves each row."""
        if self.regression is None:
            return self.each(np.sqrt(self.expected.variance))
        return self.slope(self.moved(NUDGE, ZERO))

    @cached_property
    def hat(self) -> Hat:
        if self.regression is None:
            return Hat(np.column_stack(list(self._slopes())), self.frequency)
        own = self.regression.predictors.get(ZERO)
        return Hat(self.weight[:, None] * (own.linear.X if own else 1), self.frequency)
