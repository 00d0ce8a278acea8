"""Words for group terms that cannot mean what was meant, and for fits that end on an edge."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.design import FormulaDesign
from bayeslab.design.groups import Grouping
from bayeslab.design.rows import Membership
from bayeslab.distributions.correlations import as_matrix
from bayeslab.limits import at_most
from bayeslab.messages import counted, listing, warn
from bayeslab.model.least_squares import regress
from bayeslab.model.predictor import GroupEffects, Values
from bayeslab.model.regression import Regression
from bayeslab.randomness import generator
from bayeslab.specification.group_priors import FAR_FROM_ZERO

MOST_COLUMNS = 12  # of one group term
FEW_LEVELS = 4
ROUNDING = 1e-7
SAMPLE = "model.sample() gives the whole range of plausible values."


def refuse_mistakes(design: FormulaDesign) -> None:
    """Raise an error for a group term from which nothing could be learnt."""
    terms = list(zip(design.groupings, design.own.memberships, strict=True))
    for grouping, members in terms:
        remedy = f"Let fewer effects vary, or write (1 | {grouping.name}:f) for a factor f."
        at_most(MOST_COLUMNS, members.Z.shape[1], f"effects in {grouping.term.source}", remedy)
        _check_levels(grouping, design)
        _check_against_coefficients(grouping, design)
        _check_slopes(grouping, members, design)
        _check_origin(grouping, members, design)
    for (a, in_a), (b, in_b) in combinations(terms, 2):
        shared = [name for name in a.matrix.names if name in b.matrix.names]
        if shared and a.n_levels == b.n_levels and is_nested(in_a.level, in_b.level):
            same = "" if a.name == b.name else f"{a.name} and {b.name} make the same groups, so "
            keep = f"Keep one of them, or start the second with 0, as in (0 + x | {a.name})."
            raise ValueError(
                f"{same}{a.term.source} and {b.term.source} both let {listing(shared)} vary, and "
                f"the two sds cannot be told apart. {'Keep one of them.' if same else keep}"
            )


def _check_levels(grouping: Grouping, design: FormulaDesign) -> None:
    name, source, family = grouping.name, grouping.term.source, design.family
    if grouping.n_levels == 1:
        raise ValueError(
            f"{name!r} has just one level, {grouping.level_names[0]!r}, so nothing can be learnt "
            f"about how its levels differ. Leave out {source}."
        )
    if grouping.n_levels < design.observed.count or "intercept" not in grouping.matrix.names:
        return
    if family.spread and design.observed.se is None:
        remedy = f"Leave out {source}"
        limit = next(each.limit for each in family.parameters if each.name == family.spread)
        if family.takes_se:
            remedy += "; or if each row's standard error is known, give it as se="
        elif limit and family.discrete:
            remedy += f", or keep it and use family={limit.family!r}"
        exactly = family.as_normal(design.observed) is not None  # two normals add up to one
        words = (
            f"Every row has its own level of {name!r}, so the sd between its levels "
            f"{'cannot' if exactly else 'can hardly'} be told from {family.spread}: both say how "
            f"much the rows scatter. {remedy}."
        )
        if exactly:
            raise ValueError(words)
        warn(f"{words} As written, sampling is slow.")
    if family.takes_trials and design.trials.max() == 1:
        raise ValueError(
            f"Every row has its own level of {name!r} and a single trial, so nothing can be learnt "
            f"about the sd between its levels. Leave out {source}."
        )


def _check_against_coefficients(grouping: Grouping, design: FormulaDesign) -> None:
    """`C(g) + (1 | g)`, or `x:C(g) + (0 + x | g)`."""
    matrix, by = design.matrices["eta"], set(grouping.term.by)
    for term in matrix.terms:
        factors = [f for f in term if f.name in matrix.has_levels and (f.is_column or f.grouping)]
        inner = [f for f in factors if set(f.columns) <= by]
        rest = set(term) - set(inner)
        if {c for f in inner for c in f.columns} == by and rest in map(set, grouping.term.terms):
            source = ":".join(factor.source for factor in term)
            raise ValueError(
                f"{grouping.name!r} is in the formula twice: {source} gives each level its own "
                f"coefficient (no pooling), which leaves nothing for {grouping.term.source} "
                "(partial pooling). Keep one of the two."
            )


def _check_slopes(grouping: Grouping, members: Membership, design: FormulaDesign) -> None:
    first = np.unique(members.level, return_index=True)[1]
    fixed = (members.Z[first][members.level] == members.Z).all(axis=0)
    names = np.array(grouping.matrix.names)
    if not (slopes := names[fixed & (names != "intercept")].tolist()):
        return
    by = grouping.name
    words = (
        f"{listing(slopes)} is constant within each level of {by!r}, so no {by} has a slope of its "
        f"own in it. Keep it among the coefficients, and take it out of {grouping.term.source}."
    )
    if _intercept_varies(by, design) or (len(slopes) > 1 and grouping.term.correlated):
        raise ValueError(words)
    warn(f"{words} As written, it makes the sd between levels depend on it.")


def _check_origin(grouping: Grouping, members: Membership, design: FormulaDesign) -> None:
    """`(1 + year || g)` has slopes that are independent of the intercepts in the year 0."""
    names, by, Z = grouping.matrix.names, grouping.name, members.Z
    if not _intercept_varies(by, design) or (grouping.term.correlated and "intercept" in names):
        return
    for name, column in zip(names, Z.T, strict=True):
        if column.all() and 0 < FAR_FROM_ZERO * column.std() < abs(column.mean()):
            warn(
                f"{grouping.term.source} makes the slopes independent of the intercepts at "
                f"{name} = 0, which is far from the data, and that can shrink sd({name}|{by}) "
                f"badly. Subtract about {column.mean():.4g} from {name!r} first, or let them be "
                f"correlated: (1 + {name} | {by})."
            )


def _intercept_varies(by: str, design: FormulaDesign) -> bool:
    return any(each.name == by and "intercept" in each.matrix.names for each in design.groupings)


def is_nested(inner: Array, outer: Array) -> bool:
    """Whether each inner level lies within one outer level."""
    parent = np.zeros(inner.max(initial=0) + 1, dtype=int)
    parent[inner] = outer
    return bool((parent[inner] == outer).all())


def remarks(design: FormulaDesign) -> list[str]:
    """How the factors stand to each other, and which have very few levels."""
    pairs = zip(design.groupings, design.own.memberships, strict=True)
    factors = {grouping.name: (grouping, members.level) for grouping, members in pairs}
    finest_first = sorted(factors.values(), key=lambda each: -each[0].n_levels)
    nested, crossed = [], []
    for (a, in_a), (b, in_b) in combinations(finest_first, 2):
        if not is_nested(in_a, in_b):
            crossed.append((a, b))
        elif not set(b.term.by) <= set(a.term.by):
            nested.append(f"{a.name} is nested in {b.name}")
    lines = [f"{'; '.join(nested)}."] if nested else []
    if crossed:
        a, b = crossed[0]
        others = ", as are other factors" if len(crossed) > 1 else ""
        lines.append(
            f"{a.name} ({a.n_levels:,} levels) and {b.name} ({b.n_levels:,}) are crossed{others}: "
            f"{b.name} {b.level_names[0]} is the same one in every {a.name}. If each {a.name} has "
            f"its own, write (1 | {a.name}/{b.name}); if each {b.name} has, "
            f"(1 | {b.name}/{a.name})."
        )
    for grouping, _ in factors.values():
        if grouping.n_levels <= FEW_LEVELS:
            lines.append(
                f"With only {grouping.n_levels} levels of {grouping.name}, the data say little "
                "about its sd: in a posterior, it rests on its prior."
            )
    return lines


def dependence(likelihood: Regression, groupings: Sequence[Grouping]) -> str | None:
    """Words for a group term whose sds these rows cannot show."""
    X, observed = likelihood.X, likelihood.observed
    if likelihood.family.intercepts:
        X = np.column_stack([X, np.ones(len(X))])
    for term, grouping in zip(likelihood.predictors["eta"].groups, groupings, strict=True):
        levels, source = np.count_nonzero(np.bincount(term.level)), grouping.term.source
        if levels < 2:
            return f"These rows have just one level of {grouping.name!r}, so its sd is unknown"
        if levels <= X.shape[1]:
            effects = generator(0, "effects").standard_normal(term.n_levels)
            each = term.Z * effects[term.level, None]
            left = np.linalg.norm(each - X @ regress(X, each), axis=0)
            if (left <= ROUNDING * np.linalg.norm(each, axis=0)).any():
                return (
                    f"The coefficients already tell the {levels} levels of {grouping.name!r} "
                    f"apart, so nothing is left to show the sd of {source}"
                )
        is_normal = likelihood.family.as_normal(observed) is not None
        if is_normal and term.correlations and levels * term.Z.shape[1] >= observed.count:
            return (
                f"{source} has {counted(levels * term.Z.shape[1], 'effect')} for "
                f"{counted(observed.count, 'row')}, so its sds cannot be told from sigma"
            )
        if is_normal and levels >= observed.count and (np.ptp(term.Z, axis=0) == 0).any():
            return f"Each row has its own {grouping.name}, so its sd cannot be told from sigma"
    return None


def separation(likelihood: Regression, groupings: Sequence[Grouping]) -> str | None:
    """Words for a factor whose levels are each all failures or all successes."""
    wishes = likelihood.family.best_at_infinity(likelihood.observed)["eta"]
    if not (np.abs(wishes) == 1).all() or np.ptp(wishes) == 0:
        return None
    for term, grouping in zip(likelihood.predictors["eta"].groups, groupings, strict=True):
        if "intercept" in grouping.matrix.names and is_nested(term.level, wishes.astype(int)):
            return (
                f"No finite estimate exists for the sd of {grouping.name!r}: within each of its "
                "levels, every row has the same outcome. Use one row for each level without the "
                "group term, or model.sample(), whose priors keep the answer finite."
            )
    return None


def edges(term: GroupEffects, grouping: Grouping, values: Values) -> list[str]:
    """Notes on an estimated sd of zero, or a correlation of ±1."""
    sds, by = values[term.sds][0], grouping.name
    notes = []
    if zero := [
        f"sd({n}|{by})" for n, sd in zip(grouping.matrix.names, sds, strict=True) if not sd
    ]:
        notes.append(
            f"The estimate of {' and '.join(zero)} is zero: the levels differ no more than chance "
            f"would make them, which does not show that they are all alike. {SAMPLE}"
        )
    if term.correlations:
        matrix = as_matrix(values[term.correlations][0])
        if np.linalg.eigvalsh(matrix)[0] < ROUNDING:
            what = f"The estimated correlation within {by} is {matrix[1, 0]:+.0f}"
            what = what if len(sds) == 2 else f"Some effects of {by} seem perfectly correlated"
            notes.append(f"{what}, which usually means too little data to estimate it. {SAMPLE}")
    return notes
