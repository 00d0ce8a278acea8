"""How far the answer moves when the priors count for more, or for less.

Raising a prior to the power 2 makes it count double. The draws need only be reweighted by
prior^(power − 1) to stand for that other posterior (Kallioinen and others, 2024).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, softmax

from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.checks.finding import Lesson
from bayeslab.display import Card, Displayed
from bayeslab.distributions.correlations import transformed
from bayeslab.messages import listing
from bayeslab.specification.fitted import Sampled
from bayeslab.specification.multilevel import MultilevelStructure

WEAKER, STRONGER = 0.5, 2.0  # the powers
FEWEST_DRAWS = 400
LEAST_WORTH = 0.1  # the share of the draws that reweighted ones must still be worth
SHARES = ndtr([-1, 0, 1])  # the median, and what would be an sd either side of it
SLIGHT, LARGE = 0.1, 0.25  # shifts, in posterior sds
STRETCHED = 1.2  # a ratio of the interval's widths, under weaker and under stronger priors
LEGEND = (
    "weaker, stronger: the median if the priors counted half, or double. shift: the larger move, "
    "in posterior sds. width: how many times wider the interval is with the weaker."
)
ROUGH = "The priors matter so much that these figures are rough: sample again with other priors."


@dataclass(frozen=True, repr=False, eq=False)
class Sensitivity(Displayed):
    """`table` has a row for each parameter, and `sensitive` names those that lean on the priors."""

    table: pd.DataFrame
    is_rough: bool

    @property
    def sensitive(self) -> list[str]:
        leans = (self.table["shift"] > LARGE) | (self.table["width"] > STRETCHED)
        return self.table.index[leans].tolist()

    def _card(self) -> Card:
        verdict = "The data decide: every answer would be much the same with other such priors."
        if names := self.sensitive:
            verdict = (
                f"The priors help to decide {listing(names)}. Say why you chose them, and report "
                f"the answer under others too {Lesson.PRIORS}."
            )
        table = self.table.assign(
            shift=self.table["shift"].map("{:.2f}".format),
            width=self.table["width"].map("{:.2f}".format),
        )
        notes = [ROUGH, LEGEND] if self.is_rough else [LEGEND]
        return Card("Sensitivity to the priors", [verdict], table, notes)


@np.errstate(all="ignore")
def sensitivity(posterior: Sampled) -> Sensitivity:
    if len(posterior.centred_points) < FEWEST_DRAWS:
        raise ValueError(f"sensitivity() needs at least {FEWEST_DRAWS} draws: raise n_iterations.")
    printed, names = posterior.model.printed(posterior.centred_points), posterior.model.parameters
    draws, log_prior = np.array([printed[name] for name in names]), _log_prior(posterior)
    median, sd = _median_and_sd(draws, np.ones(len(log_prior)))
    medians, sds, is_rough = [], [], False
    for power in (WEAKER, STRONGER):
        weights, way = _weights(log_prior, power)
        moved, moved_sd = _median_and_sd(draws, weights)
        medians.append(median + (moved - median) / way)
        sds.append(sd * (moved_sd / sd) ** (1 / way))
        is_rough |= way < 1
    shift, width = np.abs(np.array(medians) - median).max(axis=0) / sd, sds[0] / sds[1]
    table = pd.DataFrame({"median": median, "weaker": medians[0], "stronger": medians[1]}, names)
    table = table.assign(shift=shift, width=width, finding=list(map(_in_words, shift, width)))
    return Sensitivity(table, is_rough)


def _log_prior(posterior: Sampled) -> Array:
    """Of each draw. How group effects vary around zero is part of the model, and is left alone."""
    model, points = posterior.model, posterior.centred_points
    prior, values = model.joint_prior, model.structure.parameters.split(points)
    total = prior.log_density(prior.subjects(points))
    structure = model.structure
    for term in structure.group_spreads if isinstance(structure, MultilevelStructure) else ():
        sds = values[term.sds.name]
        if term.correlations:
            lkj, correlations = model.priors[term.correlations.name], values[term.correlations.name]
            if lkj.centred:
                sds, correlations = transformed(sds, correlations, np.linalg.inv(term.to_printed))
            total += lkj.log_density(correlations)
        for label, sd in zip(term.sds.labels, sds.T, strict=True):
            total += model.priors[label].log_density(sd)
    return np.nan_to_num(total, nan=np.nanmedian(total))


def _weights(log_prior: Array, power: float) -> tuple[Array, float]:
    """Those that go as much of the way to this power as the draws can bear, and that share."""
    way = 1.0
    while True:
        weights = softmax(way * (power - 1) * log_prior)
        if not 1 / (weights @ weights) < LEAST_WORTH * len(weights):
            return weights, way
        way /= 2


def _median_and_sd(draws: Array, weights: Array) -> tuple[Array, Array]:
    """From quantiles, since a parameter such as θ may have no mean."""
    rows = progress(list(draws), "Reweighting")
    each = [np.quantile(row, SHARES, weights=weights, method="inverted_cdf") for row in rows]
    low, median, high = np.transpose(each)
    return median, (high - low) / 2


def _in_words(shift: float, width: float) -> str:
    if shift > LARGE:
        return "moves with the priors"
    if width > STRETCHED:
        return "the priors set its interval"
    return "moves a little" if shift > SLIGHT else "hardly moves"
