"""Priors on the sds and correlations of group effects: the defaults, and what each is about.

Where a slope's predictor is far from zero, as years are, the intercepts at zero spread hugely and
follow the slopes almost perfectly. So defaults are `centred`: they are about the effects of the
same standard columns as the coefficients' defaults are. A term's priors must all be about the
same effects, so one that is given as printed turns the term's other defaults to printed ones.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.design import FormulaDesign
from bayeslab.distributions.correlations import LKJ
from bayeslab.distributions.halves import HalfStudentT
from bayeslab.distributions.parameter import Parameter
from bayeslab.messages import listing, warn
from bayeslab.model.group_prior import TermPrior
from bayeslab.model.least_squares import LeastSquares
from bayeslab.specification.centring import Centring
from bayeslab.specification.default_priors import DF, WIDTH
from bayeslab.specification.standard_columns import StandardColumns
from bayeslab.specification.structure import Priors

ROUGH_SHARE = 0.3  # of a default prior's scale: where a search for an sd starts
FAR_FROM_ZERO = 3  # about so many sds from a predictor's mean, zero is outside the data
HOPELESSLY_FAR = 30  # and from here, only slopes that hardly vary could satisfy a printed prior


@dataclass(frozen=True, eq=False)
class GroupSpreads:
    """The sds and correlations of one group term, as priors see them."""

    sds: Parameter
    correlations: Parameter | None
    to_printed: Array  # printed effects = this @ standard effects
    scales: Array  # of the standard effects' default priors

    @classmethod
    def of(
        cls,
        design: FormulaDesign,
        term: int,
        sds: Parameter,
        correlations: Parameter | None,
        spread: float,
    ) -> "GroupSpreads":
        """`spread` is the response's sd, which no group's effects can much exceed."""
        observed, family = design.observed, design.family
        Z, matrix = design.own.memberships[term].Z, design.groupings[term].matrix
        unit = spread if family.in_units_of_y or family.as_normal(observed) is not None else WIDTH
        if observed.se is not None and family.in_units_of_y:  # estimates may agree by chance
            unit = max(unit, float(observed.average(observed.se)))
        if correlations is None:  # independence holds only for the columns as they are written
            length = np.sqrt(observed.average(Z.T**2) / observed.average(Z.T != 0))
            return cls(sds, None, np.eye(len(length)), unit / np.where(length > 0, length, 1))
        centring = Centring.of(matrix, Z, observed, anyway=False)
        R = LeastSquares.of(centring(Z), np.ones(len(Z)), observed.frequency).R
        columns = StandardColumns.of(R, Z, centring, matrix, design)
        uncentre = np.eye(len(R)) - np.outer(centring.intercepts, centring.means)
        steps = np.where(centring.intercepts, 1, columns.steps)
        return cls(sds, correlations, uncentre @ np.linalg.inv(columns.to_subjects), unit / steps)

    @cached_property
    def moved(self) -> list[str]:
        """The parameters that centring changes."""
        changed = (self.to_printed != np.eye(len(self.scales))).any(axis=1)
        names = [label for label, c in zip(self.sds.labels, changed, strict=True) if c]
        return [*names, self.correlations.name] if names and self.correlations else []

    def defaults(self, chosen: Priors) -> dict[str, Any]:
        centred = self._is_centred(chosen)
        scales = self.scales if centred else self._printed_scales
        priors: dict[str, Any] = {
            label: HalfStudentT(DF, scale)
            for label, scale in zip(self.sds.labels, scales, strict=True)
        }
        if self.correlations:
            priors[self.correlations.name] = LKJ(1)
        return priors | {name: replace(priors[name], centred=centred) for name in self.moved}

    def term_prior(self, priors: Priors) -> TermPrior:
        as_printed = any(not priors[name].centred for name in self.moved)
        if as_printed and self._is_further_from_zero_than(FAR_FROM_ZERO):
            warn(self._words_on_origin)
        sds = [priors[label] for label in self.sds.labels]
        lkj = priors[self.correlations.name] if self.correlations else None
        return TermPrior(sds, lkj, self.to_printed, ROUGH_SHARE * self.scales)

    @property
    def _printed_scales(self) -> Array:
        return np.linalg.norm(self.to_printed * self.scales, axis=1)

    def _is_further_from_zero_than(self, sds: float) -> bool:
        return bool((self._printed_scales > sds * self.scales).any())

    @property
    def _words_on_origin(self) -> str:
        return (
            f"The priors for {listing(self.moved)} are about the groups' lines where their "
            "predictors are 0. That is so far from the data that they can shrink the sd of the "
            "slopes. Give them centred=True, as in bl.LKJ(2, centred=True), to make them about "
            "the predictors' means; or subtract the means from the predictors."
        )

    def _is_centred(self, chosen: Priors) -> bool:
        given = {name: chosen[name].centred for name in self.moved if name in chosen}
        if not all(given.values()) and self._is_further_from_zero_than(HOPELESSLY_FAR):
            raise ValueError(self._words_on_origin)
        if len(set(given.values())) > 1:
            raise ValueError(
                f"The priors for {listing(given)} describe one set of effects, so give "
                "centred=True to all of them or to none."
            )
        return all(given.values())
