"""The group terms of a model in lme4's form: they add ZΛu to η, where u is standard normal.

Each term's Z is whitened, and its Λ is a lower triangular root of the covariance of a level's
effects. θ lists the entries of every Λ. They may have either sign, so an sd of zero or a
correlation of ±1 is an ordinary value of θ, and no edge that a search must know about.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import accumulate, pairwise, product

import numpy as np

from bayeslab import limits
from bayeslab.arrays import Array
from bayeslab.distributions.correlations import below_diagonal
from bayeslab.inference.elimination import Factor, Pattern, Products
from bayeslab.model.predictor import GroupEffects
from bayeslab.model.whitening import whitening
from bayeslab.randomness import generator

MOST_CROSSED = 2_000  # effects outside the largest factor and those that hold it
MOST_BORDER = 20_000_000  # those and the coefficients, times the other effects


class GroupColumns:
    """A vector of effects has each term's in turn, level by level."""

    def __init__(self, terms: Sequence[GroupEffects], frequency: Array, coefficients: int) -> None:
        self.terms, self.pattern = terms, Pattern(terms)
        crossed = len(self.pattern.crossed_places)
        remedy = "Leave out a crossed group term or its slopes, or use fewer levels or terms."
        limits.at_most(MOST_CROSSED, crossed, "effects crossed with the largest factor", remedy)
        border = (crossed + coefficients) * (self.pattern.size - crossed)
        limits.at_most(MOST_BORDER, border, "pairs of a level with another term's effect", remedy)

        self.whitenings = [whitening(term, frequency) for term in terms]
        self.Zs = [term.Z @ T for term, T in zip(terms, self.whitenings, strict=True)]
        self.identities = [np.eye(len(T))[None] for T in self.whitenings]
        self.entries = [  # of each Λ, those that are in θ
            np.nonzero(np.tri(len(T)) if term.correlations else np.eye(len(T)))
            for term, T in zip(terms, self.whitenings, strict=True)
        ]
        ends = accumulate((len(rows) for rows, _ in self.entries), initial=0)
        self.places = [slice(*pair) for pair in pairwise(ends)]  # in θ
        self.unit_theta = self.theta([identity[0] for identity in self.identities])
        self.n_levels = self.theta([np.full(2 * term.Z.shape[1:], term.n_levels) for term in terms])

    def roots(self, theta: Array) -> list[Array]:
        """Each term's Λ: (..., k, k)."""
        roots = [np.zeros((*theta.shape[:-1], *T.shape)) for T in self.whitenings]
        for root, (rows, columns), place in zip(roots, self.entries, self.places, strict=True):
            root[..., rows, columns] = theta[..., place]
        return roots

    def theta(self, roots: Sequence[Array]) -> Array:
        return np.concatenate([each[at] for each, at in zip(roots, self.entries, strict=True)])

    def theta_of(self, values: dict[str, Array]) -> Array:
        """From one point's sds and correlations."""
        pairs = zip(self.terms, self.whitenings, strict=True)
        roots = [np.linalg.solve(T, term.root(values)[0]) for term, T in pairs]
        return self.theta([np.linalg.qr(root.T).R.T for root in roots])

    def spreads(self, theta: Array) -> dict[str, Array]:
        """The sds and correlations, by name. An effect with no spread is correlated with none."""
        values = {}
        for term, T, root in zip(self.terms, self.whitenings, self.roots(theta), strict=True):
            values[term.sds] = sds = np.linalg.norm(T @ root, axis=-1)
            if term.correlations:
                unit = T @ root / np.where(sds > 0, sds, 1)[..., None]
                matrix = (unit @ unit.swapaxes(-1, -2)).clip(-1, 1)
                values[term.correlations] = matrix[..., *below_diagonal(len(T))]
        return values

    def by_term(self, u: Array) -> list[Array]:
        """A vector's parts: (..., levels, k)."""
        places = zip(self.terms, pairwise(self.pattern.starts), strict=True)
        return [
            u[..., a:b].reshape(*u.shape[:-1], t.n_levels, t.Z.shape[1]) for t, (a, b) in places
        ]

    def effects(self, theta: Array, u: Array) -> Array:
        """In the users' own units: TΛu."""
        parts = zip(self.by_term(u), self.whitenings, self.roots(theta), strict=True)
        effects = [part @ (T @ root).T for part, T, root in parts]
        return np.concatenate([each.reshape(*u.shape[:-1], -1) for each in effects], axis=-1)

    def scaled(self, theta: Array) -> list[Array]:
        """Each term's ZΛ."""
        return [Z @ root for Z, root in zip(self.Zs, self.roots(theta), strict=True)]

    def times(self, Zs: Sequence[Array], u: Array) -> Array:
        """Zu: (..., rows)."""
        parts = zip(self.terms, Zs, self.by_term(u), strict=True)
        each = (
            part[..., k].take(term.level, axis=-1) * Z[:, k]
            for term, Z, part in parts
            for k in range(Z.shape[1])
        )
        return _total(each)

    def totals(self, Zs: Sequence[Array], by_row: Array) -> Array:
        """Zᵀ times a number for each row."""
        parts = [
            np.column_stack([np.bincount(term.level, z * by_row, term.n_levels) for z in Z.T])
            for term, Z in zip(self.terms, Zs, strict=True)
        ]
        return np.concatenate([part.ravel() for part in parts])

    def factor(self, Zs: Sequence[Array], weights: Array, X: Array | None = None) -> Factor:
        """Of I + ZᵀWZ, the precision of u; or of that of u and the coefficients of X."""
        return Factor(self.pattern.products(weights, X, Zs), self.identities)

    def factors(self, products: Products, theta: Array) -> Factor:
        """The same for many θ at once, from the products of the columns without their Λ."""
        stages, roots = self.pattern.stages, self.roots(theta)
        together = np.zeros((len(theta), len(stages), len(stages)))  # the Λ of the nested terms
        for i, j in products.links:
            if stages[i].term == stages[j].term:
                together[:, j, i] = roots[stages[i].term][:, stages[j].column, stages[i].column]

        def with_crossed(part: Array) -> Array:
            """The Λ of the crossed terms, applied along the second axis."""
            part, start = part + np.zeros((len(theta), 1, 1)), 0
            for t in self.pattern.crossed:
                end = start + self.terms[t].n_levels * roots[t].shape[1]
                own, start = slice(start, end), end
                cube = part[:, own].reshape(len(theta), self.terms[t].n_levels, -1, part.shape[2])
                cube = roots[t].swapaxes(1, 2)[:, None] @ cube
                part[:, own] = cube.reshape(len(theta), -1, part.shape[2])
            return part

        # Column i of ZΛ is made of the columns of Z from i to the end of its term.
        made_of = self._made_of
        links = {
            (i, j): _total(
                (together[:, a, i] * together[:, b, j])[:, None]
                * products.links[min(a, b), max(a, b)]
                for a in made_of[i]
                for b in made_of[j]
            )
            for i, j in products.links
        }
        borders = [
            with_crossed(_total(together[:, a, i, None, None] * products.borders[a] for a in parts))
            for i, parts in enumerate(made_of)
        ]
        corner = with_crossed(with_crossed(products.corner).swapaxes(1, 2))
        return Factor(Products(self.pattern, links, borders, corner), self.identities)

    @cached_property
    def _made_of(self) -> list[list[int]]:
        stages = list(enumerate(self.pattern.stages))
        return [
            [
                j
                for j, later in stages[i:]
                if j == i or (later.term == stage.term and self.terms[stage.term].correlations)
            ]
            for i, stage in stages
        ]

    def covariances(self, Zs: Sequence[Array], factor: Factor) -> list[Array]:
        """For each term, (rows, k): the covariance of a row's Zu with its own level's u."""
        roots, found = self.by_term(self.thin_root(factor)), [np.zeros(Z.shape) for Z in Zs]
        for (s, t), (cell, parent) in self._pairs.items():
            if parent is None:  # every level of one with every level of the other
                table = np.tensordot(roots[s], roots[t], (0, 0)).swapaxes(1, 2)
            else:
                table = np.einsum("cla,clb->lab", roots[s], roots[t].take(parent, axis=1))
            own = table.reshape(-1, *table.shape[-2:]).take(cell, axis=0)
            found[s] += np.einsum("rab,rb->ra", own, Zs[t])
            if s != t:
                found[t] += np.einsum("rab,ra->rb", own, Zs[s])
        return found

    @cached_property
    def _pairs(self) -> dict[tuple[int, int], tuple[Array, Array | None]]:
        """For two terms, each row's cell; and if the first is nested in the second, its parents."""
        stages = self.pattern.stages
        pairs: dict[tuple[int, int], tuple[Array, Array | None]] = {}
        parents = {
            (stages[i].term, stages[j].term): each.parent
            for (i, j), each in self.pattern.nestings.items()
        }
        parents |= {(t, t): np.arange(term.n_levels) for t, term in enumerate(self.terms)}
        for (s, a), (t, b) in product(enumerate(self.terms), repeat=2):
            if (s, t) in parents:
                pairs[s, t] = a.level, parents[s, t]
            elif s < t and (t, s) not in parents:
                pairs[s, t] = a.level * b.n_levels + b.level, None
        return pairs

    def thin_root(self, factor: Factor, most: int = 1) -> Array:
        """A G, (few, size), for which GᵀG is the factor's inverse wherever one row needs it.

        A whole root would have a line for each effect. But no row has two levels of one factor,
        so these can share `most` lines, with signs at random so that sums of many come out fair.
        """
        stages, size = self.pattern.stages, self.pattern.size - len(self.pattern.crossed_places)
        counts = [min(self.terms[stage.term].n_levels, most) for stage in stages]
        noise = np.zeros((sum(counts) + len(factor.rest), size + len(factor.rest)))
        signs = generator(0, "signs").choice([-1, 1], noise.shape[1]) if most > 1 else None
        for stage, start, count in zip(stages, accumulate([0, *counts]), counts, strict=False):
            places = np.arange(stage.place.start, stage.place.stop, stage.place.step)
            lines = start + np.arange(len(places)) % count
            noise[lines, places] = 1 if signs is None else signs[places]
        noise[sum(counts) + np.arange(len(factor.rest)), factor.rest] = 1
        return factor.back(noise)


def _total(arrays: Iterable[Array]) -> Array:
    return reduce(np.add, arrays)
