"""The probability of each of an ordinal response's categories, with its interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.design import FormulaDesign
from bayeslab.distributions.categories import Ordinal
from bayeslab.effects.predictions import band_of
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.own import OwnLikelihood
from bayeslab.specification.fitted import Fitted
from bayeslab.specification.specification import Specification


def categories_of(model: Specification) -> tuple[Sequence[float], Sequence[Any]]:
    """The number that stands for each, and its name."""
    design, rows = model.design, model.likelihood
    if isinstance(design, FormulaDesign) and design.categories:
        return design.family.values, design.categories
    if isinstance(rows, OwnLikelihood) and isinstance(rows.example, Ordinal):
        values = rows.example.values.tolist()
        return values, [int(value) if value.is_integer() else value for value in values]
    raise ValueError(
        "Only a model with family='ordinal', or a function that returns an Ordinal, has "
        "categories. For the chance of a success, use predict(scale='rate')."
    )


def band_of_category(fitted: Fitted, rows: Likelihood, y: float, probabilities: Array) -> Array:
    """For each row, the probability of y and its quantiles. A fit's are made on the log odds."""

    def chance(part: Likelihood, points: Array) -> Array:
        return np.broadcast_to(part.distribution(points).density(y), (len(points), len(part)))

    return band_of(chance, fitted, rows, probabilities, (0, 1))
