"""A GLM as a few numbers, which stay the same however it is written.

They are averages over the rows, so the rows' order does not matter, nor whether repeated rows are
written out or counted. Descriptions are stored in keys and submissions: a part may be added, but
the numbers of one that exists must never change.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

import bayeslab as bl
from bayeslab.arrays import Array
from bayeslab.design.rows import Membership

DEPENDENT = 1e-11  # a direction this short, beside the longest, is rounding error
UNNAMED = ("variance", "shape", "theta")  # stored descriptions do not say whose these priors are


def description(model: "bl.GLM") -> dict[str, Any]:
    rows = model.design.own
    seen = rows.observed
    table = _Table(_response(model), seen.frequency)
    X = rows.X["eta"]
    if model.family.intercepts:  # such as an ordinal model's cuts
        X = np.column_stack([np.ones(len(X)), X])
    return table.predictor(X, rows.offset) | {
        "formula": model.formula,
        "family": model.family.name,
        "link": model.link.name,
        "rows": seen.count,
        "response": [table.mean(table.y), table.sd],
        "trials": table.column(seen.trials),
        "se": [] if seen.se is None else table.column(seen.se),
        "groups": _groups(model, table),
        "formulas": _further_formulas(model, table),
        "priors": _chosen_priors(model, table),
    }


def _response(model: "bl.GLM") -> Array:
    """Categories count by their ranks, from 1: the model is the same whatever they are called."""
    y = model.design.y
    if not model.family.has_categories:
        return y
    return np.searchsorted(np.unique(model.structure.design.y), y) + 1.0


@dataclass(frozen=True)
class _Table:
    """Describes columns by how they go with the response."""

    y: Array
    frequency: Array

    def mean(self, values: Array) -> float:
        return float(np.average(values, weights=self.frequency))

    @property
    def sd(self) -> float:
        return self.mean((self.y - self.mean(self.y)) ** 2) ** 0.5

    @property
    def z(self) -> Array:
        return self.y / (self.sd or 1)

    def column(self, x: Array) -> list[float]:
        return [self.mean(x), self.mean(x * self.z)]

    def basis(self, X: Array) -> Array:
        """Columns with the span of X, orthonormal once each row is repeated by its frequency."""
        from scipy.linalg import orth  # which marking does not wait for

        root = np.sqrt(self.frequency)[:, None]
        lengths = np.maximum(np.linalg.norm(root * X, axis=0), np.finfo(float).tiny)
        return orth(root * X / lengths, rcond=DEPENDENT) / root

    def predictor(self, X: Array, offset: Array) -> dict[str, Any]:
        """Columns that span one space leave the same unexplained, and give the same leverages."""
        basis, n = self.basis(X), self.frequency
        z_left, offset_left = (v - basis @ (basis.T @ (n * v)) for v in (self.z, offset))
        leverage = (basis**2).sum(axis=1)
        return {
            "terms": basis.shape[1],
            "predictors": [
                self.mean(z_left**2),
                *map(float, n * leverage @ np.c_[leverage, self.z]),
            ],
            "offset": [self.mean(offset_left**2), self.mean(offset_left * z_left)],
        }

    def group(self, members: Membership) -> list[float]:
        """Which rows share a level, whatever it is called, and the span of what varies."""
        basis, n = self.basis(members.Z), self.frequency
        sizes = np.bincount(members.level, n)
        totals = [np.bincount(members.level, n * self.z * each) for each in basis.T]
        shared = [self.mean(sizes[members.level]), float(np.sum(np.square(totals)))]
        return [basis.shape[1], int(np.count_nonzero(sizes)), *shared]


def _groups(model: "bl.GLM", table: _Table) -> list[Any]:
    """`(1 + x || g)` is `(1 | g) + (0 + x | g)`."""
    blocks = []
    for term, members in zip(
        model.design.formula.groups, model.design.own.memberships, strict=True
    ):
        parts = [members.Z] if term.correlated else np.hsplit(members.Z, members.Z.shape[1])
        blocks += [table.group(Membership(members.level, Z)) for Z in parts]
    return sorted(blocks, key=_in_order)


def _further_formulas(model: "bl.GLM", table: _Table) -> list[Any]:
    """`~ 1` is the same as no formula."""
    rows = model.design.own
    return [
        [name, *table.predictor(X, rows.offsets[name]).values()]
        for name, X in sorted(rows.X.items())
        if name != "eta" and (np.ptp(X, axis=0).any() or np.ptp(rows.offsets[name]))
    ]


def _chosen_priors(model: "bl.GLM", table: _Table) -> list[Any]:
    """The priors that are not defaults, each with the column or parameter that it belongs to."""
    rows, z = model.design.own, table.z
    columns = dict(zip(model.terms, np.hstack(list(rows.X.values())).T, strict=True))
    chosen = []
    for name, prior in model.chosen_priors.items():
        x = columns.get(name, np.zeros_like(z))
        about = [table.mean(x), table.mean(x * x), table.mean(x * z)]
        owner = "" if name in UNNAMED else name
        if name in columns:
            owner = next((each for each in rows.X if name.startswith(f"{each}~")), "")
        if name.removeprefix(f"{owner}~") == "intercept" or name.startswith("cut["):
            # Its meaning depends on where the predictors have their zero.
            about[0] = sum(abs(table.mean(each)) for each in rows.X.get(owner, rows.X["eta"]).T)
        numbers = [*about, *prior.hyperparameters.values(), getattr(prior, "centred", False)]
        chosen.append([f"{owner} {type(prior).__name__}".strip(), [float(v) for v in numbers]])
    return sorted(chosen, key=lambda each: (each[0], _in_order(each[1])))


def _in_order(numbers: list[float]) -> list[str]:
    """A key for sorting that rounding error does not upset."""
    return [f"{each:.5e}" for each in np.round(numbers, 8)]
