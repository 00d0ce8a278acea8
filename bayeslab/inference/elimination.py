"""Factorising Q = MᵀWM + P, where M has a column for each group effect and each coefficient.

Two levels of one factor share no row, so all the levels' effects can be eliminated at once: that
is a *stage*. A factor in which those levels are nested comes next. What is left, crossed factors
and coefficients, is the small dense *rest*:

        ┌ pivot  link   border ┐   pivots: one number for each level of a stage
    Q = │        pivot  border │   links:  from each level to the later one that holds it
        └               corner ┘   borders: from each level to all of the rest

A vector has each term's effects, level by level, and then the coefficients. Every array has a
first axis for a batch of matrices, or of length 1 for what they share.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Protocol

import numpy as np
from scipy import sparse

from bayeslab.arrays import Array
from bayeslab.inference import roots


class GroupTerm(Protocol):
    """Row i has the effects of `level[i]`, times `Z[i]`. A level need have no rows."""

    @property
    def level(self) -> Array: ...

    @property
    def Z(self) -> Array: ...

    @property
    def n_levels(self) -> int: ...


class Nesting:
    """Each inner level lies in one outer level, its parent."""

    def __init__(self, parent: Array, n_outer: int) -> None:
        n = len(parent)
        self.parent, self.same = parent, n == n_outer and (parent == np.arange(n)).all()
        self._members = sparse.csc_array((np.ones(n), parent, np.arange(n + 1)), (n_outer, n))

    def up(self, values: Array) -> Array:
        """Totals for each outer level, along the last axis."""
        if self.same:
            return values
        totals = self._members @ values.reshape(-1, values.shape[-1]).T
        return totals.T.reshape(*values.shape[:-1], len(totals))

    def down(self, values: Array) -> Array:
        """Each inner level gets its parent's value."""
        return values if self.same else values.take(self.parent, axis=-1)


@dataclass(frozen=True)
class Stage:
    term: int
    column: int  # of its Z
    place: slice  # in a vector


@dataclass(frozen=True, eq=False)
class Products:
    """MᵀWM, in parts."""

    pattern: "Pattern"
    links: dict[tuple[int, int], Array]  # between stages i ≤ j: (1, levels of i); i = j is a pivot
    borders: list[Array]  # (1, rest, levels)
    corner: Array  # (1, rest, rest)


class Pattern:
    """The order of elimination, which depends only on who belongs where."""

    def __init__(self, terms: Sequence[GroupTerm]) -> None:
        self.terms = terms
        widths = [term.Z.shape[1] for term in terms]
        sizes = [term.n_levels * k for term, k in zip(terms, widths, strict=True)]
        self.starts = [0, *accumulate(sizes)]
        self.size = self.starts[-1]  # the number of effects

        chain, parents = _longest_chain(terms)
        self.crossed = [t for t in range(len(terms)) if t not in chain]
        self.stages = [
            Stage(t, c, slice(self.starts[t] + c, self.starts[t + 1], widths[t]))
            for t in chain
            for c in range(widths[t])
        ]
        nestings = {pair: Nesting(parents[pair], terms[pair[1]].n_levels) for pair in parents}
        self.nestings = {
            (i, j): nestings[inner.term, outer.term]
            for i, inner in enumerate(self.stages)
            for j, outer in enumerate(self.stages)
            if i < j
        }
        places = [np.arange(self.starts[t], self.starts[t + 1]) for t in self.crossed]
        self.crossed_places = np.concatenate([np.zeros(0, dtype=int), *places])

    @cached_property
    def Z(self) -> sparse.csr_array:
        """The effects' columns of M."""
        places = [
            start + term.level[:, None] * term.Z.shape[1] + np.arange(term.Z.shape[1])
            for term, start in zip(self.terms, self.starts, strict=False)
        ]
        values = np.hstack([term.Z for term in self.terms])
        ends = np.arange(len(values) + 1) * values.shape[1]
        return sparse.csr_array(
            (values.ravel(), np.hstack(places).ravel(), ends), (len(values), self.size)
        )

    def products(
        self, weights: Array, X: Array | None = None, Zs: Sequence[Array] | None = None
    ) -> Products:
        """For these weights of the rows. `Zs` stand in for the terms' own columns."""
        terms, n = self.terms, len(weights)
        X = np.zeros((n, 0)) if X is None else X
        Zs = [term.Z for term in terms] if Zs is None else Zs

        def with_rest(t: int, z: Array) -> Array:
            """One column of a term, level by level, against all of the rest: (rest, levels)."""
            level, count = terms[t].level, terms[t].n_levels
            parts: list[Array] = [np.zeros(0)]
            for other in self.crossed:
                cell, cells = terms[other].level * count + level, terms[other].n_levels * count
                tables = [np.bincount(cell, z * each, cells) for each in Zs[other].T]
                parts.append(np.stack([each.reshape(-1, count) for each in tables], axis=1))
            parts += [np.bincount(level, z * each, count) for each in X.T]
            return np.vstack([each.reshape(-1, count) for each in parts])

        links, borders = {}, []
        for i, stage in enumerate(self.stages):
            term, z = terms[stage.term], weights * Zs[stage.term][:, stage.column]
            for j, later in list(enumerate(self.stages))[i:]:
                both = z * Zs[later.term][:, later.column]
                links[i, j] = np.bincount(term.level, both, term.n_levels).astype(float)[None]
            borders.append(with_rest(stage.term, z)[None])

        m = len(self.crossed_places)  # the rest is these, and then the coefficients
        corner, start = np.zeros((m + X.shape[1], m + X.shape[1])), 0
        for t in self.crossed:
            columns = np.stack([with_rest(t, weights * z) for z in Zs[t].T], axis=2)
            end = start + columns[0].size
            corner[:, start:end], start = columns.reshape(len(corner), -1), end
        corner[:m, m:], corner[m:, m:] = corner[m:, :m].T, (X.T * weights) @ X
        return Products(self, links, borders, corner[None])


def _longest_chain(terms: Sequence[GroupTerm]) -> tuple[list[int], dict[tuple[int, int], Array]]:
    """Terms that nest, from the finest out, with the most effects; and each pair's parents."""
    order = sorted(range(len(terms)), key=lambda t: -terms[t].n_levels)
    parents: dict[tuple[int, int], Array] = {}
    chains: dict[int, list[int]] = {}

    def effects(chain: list[int]) -> int:
        return sum(terms[t].n_levels * terms[t].Z.shape[1] for t in chain)

    for position, outer in enumerate(order):
        parents[outer, outer], below = np.arange(terms[outer].n_levels), []
        for inner in order[:position]:
            same = terms[inner].n_levels == terms[outer].n_levels
            parent = np.arange(terms[inner].n_levels) * same  # any will do for one with no rows
            parent[terms[inner].level] = terms[outer].level
            if (parent[terms[inner].level] == terms[outer].level).all():
                parents[inner, outer] = parent
                below.append(chains[inner])
        chains[outer] = [*max(below, key=effects, default=[]), outer]
    chain = max(chains.values(), key=effects)
    return chain, {pair: each for pair, each in parents.items() if set(pair) <= set(chain)}


class Factor:
    """Q = RᵀR. Where Q is not positive definite, as rounding can make it, all results are NaN.

    P is made of `precisions`, (batch, k, k) for every level of each term, and `of_coefficients`.
    After elimination `links[i, i]` are stage i's pivots and `links[i, j]` ÷ pivots, `borders[i]` ÷
    pivots its multipliers; `root @ root.T` is what has become of the corner.
    """

    def __init__(
        self, products: Products, precisions: Sequence[Array], of_coefficients: Array | None = None
    ) -> None:
        self.pattern = pattern = products.pattern
        self.links, self.borders = links, borders = dict(products.links), list(products.borders)
        stages, nestings = pattern.stages, pattern.nestings
        for i, j in links:
            if stages[i].term == stages[j].term:
                prior = precisions[stages[i].term][:, stages[i].column, stages[j].column]
                links[i, j] = links[i, j] + prior[:, None]

        corner, start = np.repeat(products.corner, len(precisions[0]), axis=0), 0
        for t in pattern.crossed:
            end = start + pattern.starts[t + 1] - pattern.starts[t]
            own, start = np.arange(start, end).reshape(pattern.terms[t].n_levels, -1), end
            corner[:, own[:, :, None], own[:, None]] += precisions[t][:, None]
        if of_coefficients is not None:
            corner[:, start:, start:] += of_coefficients
        coefficients = pattern.size + np.arange(corner.shape[1] - start)
        self.rest = np.append(pattern.crossed_places, coefficients)  # its places in a vector

        for i in range(len(stages)):
            scaled = borders[i] / links[i, i][:, None]
            corner -= scaled @ borders[i].swapaxes(1, 2)
            for j in range(i + 1, len(stages)):
                up, multiplier = nestings[i, j].up, links[i, j] / links[i, i]
                borders[j] = borders[j] - up(scaled * links[i, j][:, None])
                for later in range(j, len(stages)):
                    links[j, later] = links[j, later] - up(multiplier * links[i, later])
        self.root = _cholesky(corner)
        self._pivot_roots = [np.sqrt(links[i, i]) for i in range(len(stages))]

    @property
    def log_determinant(self) -> Array:
        """Of Q."""
        diagonal = np.concatenate([*self._pivot_roots, self.root.diagonal(0, 1, 2)], axis=1)
        return 2 * np.log(diagonal).sum(axis=1)

    def forward(self, b: Array) -> Array:
        """R⁻ᵀb, for vectors (batch, size). Its square is bᵀQ⁻¹b."""
        stages, nestings = self.pattern.stages, self.pattern.nestings
        result = np.empty((max(len(b), len(self.root)), b.shape[1]))
        left, rest = [b[:, stage.place] for stage in stages], b[:, self.rest]
        for i, stage in enumerate(stages):
            result[:, stage.place] = left[i] / self._pivot_roots[i]
            share = left[i] / self.links[i, i]
            rest = rest - _times(self.borders[i], share)
            for j in range(i + 1, len(stages)):
                left[j] = left[j] - nestings[i, j].up(share * self.links[i, j])
        result[:, self.rest] = _times(self._inverse_root, rest)
        return result

    def back(self, e: Array) -> Array:
        """R⁻¹e, which has precision Q if e is standard normal."""
        x = np.empty((max(len(e), len(self.root)), e.shape[1]))
        x[:, self.rest] = rest = _times(self._inverse_root.swapaxes(1, 2), e[:, self.rest])
        for i, stage in reversed(list(enumerate(self.pattern.stages))):
            root = self._pivot_roots[i]
            x[:, stage.place] = (e[:, stage.place] - self._later(i, x, rest) / root) / root
        return x

    def times(self, x: Array) -> Array:
        """Rx, which undoes `back`."""
        e, rest = np.empty(x.shape), x[:, self.rest]
        e[:, self.rest] = _times(self.root.swapaxes(1, 2), rest)
        for i, (stage, root) in enumerate(zip(self.pattern.stages, self._pivot_roots, strict=True)):
            e[:, stage.place] = root * x[:, stage.place] + self._later(i, x, rest) / root
        return e

    def _later(self, i: int, x: Array, rest: Array) -> Array:
        """What is eliminated after stage i adds this to its rows of the triangular system."""
        stages, nestings = self.pattern.stages, self.pattern.nestings
        total = _times(self.borders[i].swapaxes(1, 2), rest)
        for j in range(i + 1, len(stages)):
            total += self.links[i, j] * nestings[i, j].down(x[:, stages[j].place])
        return total

    def solve(self, b: Array) -> Array:
        """Q⁻¹b. A batch of one matrix takes any number of vectors."""
        return self.back(self.forward(b))

    @cached_property
    def _inverse_root(self) -> Array:
        return roots.inverse(self.root)


def _times(matrices: Array, vectors: Array) -> Array:
    if len(matrices) == 1:
        return vectors @ matrices[0].T
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _cholesky(matrices: Array) -> Array:
    with suppress(np.linalg.LinAlgError):
        return np.linalg.cholesky(matrices)
    if len(matrices) == 1:
        return np.full(matrices.shape, np.nan)
    return np.concatenate([_cholesky(half) for half in np.array_split(matrices, 2)])
