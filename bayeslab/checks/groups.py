"""Checks of what a multilevel model assumes about its groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import stdtr

from bayeslab.arrays import Array
from bayeslab.checks.clusters import HARMLESS, clustering
from bayeslab.checks.finding import Finding, Findings, Lesson
from bayeslab.checks.hat import squares
from bayeslab.checks.misses import Misses
from bayeslab.design.groups import Grouping
from bayeslab.design.spelling import quoted
from bayeslab.model.predictor import GroupEffects

ALARM = 0.01  # the chance of each alarm when all is well, shared among the terms and predictors
FEWEST_LEVELS = 6  # for one of them to stand out, or for their averages to show a trend
ALL_FITTED = 1e-6  # a share of a level's variance
ROUNDING = 1e-9  # a share of a predictor's sum of squares

Terms = list[tuple[Grouping, GroupEffects]]


def check(misses: Misses, trust_variance: bool) -> Findings:
    if not misses.groups:
        return {}
    terms = list(zip(misses.groupings, misses.groups, strict=True))
    return {
        **_varying_slopes(misses, terms, trust_variance),
        **_group_averages(misses, terms),
        **_unusual_groups(misses, terms),
    }


def _within_groups(
    misses: Misses, terms: Terms
) -> Iterator[tuple[Grouping, Array, str, Array, Array]]:
    """A grouping and its rows' levels; then a predictor that varies within them, and its means."""
    for grouping, term in {each[0].name: each for each in terms}.values():
        rows = np.maximum(np.bincount(term.level, misses.frequency), 1)
        for name in misses.predictors:
            if name in misses.columns_in() and (x := _as_numbers(misses, name)) is not None:
                average = (np.bincount(term.level, misses.frequency * x) / rows)[term.level]
                if misses.frequency @ (x - average) ** 2 > ROUNDING * misses.frequency @ x**2:
                    yield grouping, term.level, name, x, average


def _as_numbers(misses: Misses, name: str) -> Array | None:
    x = misses.predictors[name]
    if isinstance(x, pd.Categorical):
        x = x.codes * 1.0 if len(x.categories) == 2 else None
    return None if x is None else x - np.average(x, weights=misses.frequency)


def _varying_slopes(misses: Misses, terms: Terms, trust_variance: bool) -> Findings:
    """Does a slope that the model shares among the groups differ between them?"""
    varies = {(g.name, name) for g, _ in terms for f in g.matrix.factors for name in f.columns}
    tests = {}
    for grouping, level, name, x, average in _within_groups(misses, terms):
        weight = misses.weight * (x - average)
        weight /= np.sqrt(misses.frequency @ weight**2 / (misses.frequency @ misses.weight**2))
        is_shared = (grouping.name, name) not in varies
        if is_shared and (found := clustering(misses, level, weight, trust_variance)):
            tests[grouping, name] = found
    if not tests:
        return {}
    (grouping, name), worst = min(tests.items(), key=lambda each: each[1].chance)
    if not (worst.chance < ALARM / len(tests) and worst.share > HARMLESS):
        return {"varying slopes": Finding(True, worst.share, "The groups can share their slopes.")}
    term = f"(1 + {quoted(name)} | {':'.join(map(quoted, grouping.term.by))})"
    message = (
        f"The effect of {name!r} differs between the levels of {grouping.name!r}, so its interval "
        f"is too narrow. Let it vary, as in {term} {Lesson.VARYING_SLOPES}."
    )
    return {"varying slopes": Finding(False, worst.share, message)}


def _group_averages(misses: Misses, terms: Terms) -> Findings:
    """Do the groups' effects go with their averages of a predictor? This is Mundlak's test."""
    tests = {}
    for grouping, level, name, x, average in _within_groups(misses, terms):
        differ = misses.frequency @ average**2 > ROUNDING * misses.frequency @ x**2
        if differ and len(grouping.levels) >= FEWEST_LEVELS:
            explained, df = misses.explained_by((misses.weight * average)[:, None])
            if df:
                tests[grouping.name, name] = Levels(misses, level).judge(explained)
    if not tests:
        return {}
    (group, name), (chance, t) = min(tests.items(), key=lambda each: each[1])
    if chance >= ALARM / len(tests):
        message = "Slopes are the same within groups as between them."
        return {"group averages": Finding(True, t, message)}
    message = (
        f"The slope of {name!r} within each {group!r} is not that between them, and the estimate "
        f"mixes the two. Add each group's average {name} as a predictor {Lesson.VARYING_SLOPES}."
    )
    return {"group averages": Finding(False, t, message)}


def _unusual_groups(misses: Misses, terms: Terms) -> Findings:
    """Is one level too far out for the normal distribution that the others suggest?"""
    tests = []
    for grouping, term in terms:
        if term.n_levels >= FEWEST_LEVELS and () in grouping.term.terms:
            levels = Levels(misses, term.level)
            worst = levels.each_explains.argmax()
            chance, t = levels.judge(levels.each_explains[worst])
            tests.append((chance * term.n_levels, t, grouping.name, grouping.levels[worst]))
    if not tests:
        return {}
    chance, t, name, level = min(tests, key=lambda each: each[0])
    if chance >= ALARM / len(tests):
        return {"unusual groups": Finding(True, t, "No group stands apart from the rest.")}
    label = ":".join(map(str, level)) if isinstance(level, tuple) else level
    message = (
        f"{name} {label} lies {t:.1f} sds from the other groups, which "
        "inflates their sd. Look for a mistake there, or for a predictor that explains it "
        f"{Lesson.GROUPS}."
    )
    return {"unusual groups": Finding(False, t, message)}


class Levels:
    """The total miss in each level. A fault among the levels inflates their sd and so hides
    itself, unless it is judged against what it leaves unexplained of these totals."""

    def __init__(self, misses: Misses, level: Array) -> None:
        weight, hat = misses.weight, misses.hat
        totals, own = (
            np.bincount(level, misses.frequency * weight * v) for v in (misses.values, weight)
        )
        *by_groups, by_coefficients = hat.along_stages(level, weight)
        variances = own - sum(squares(each, axis=1) for each in by_groups)
        seen = variances > 0
        sds = np.sqrt(np.where(seen, variances, np.inf))
        z, C = totals / sds, by_coefficients / sds[:, None]  # z has the covariance I − CCᵀ
        left = 1 - squares(C, axis=1)
        self.each_explains = np.where(left > ALL_FITTED, z**2 / left, 0)

        shares, directions = np.linalg.eigh(np.eye(C.shape[1]) - C.T @ C)
        free = shares > ALL_FITTED
        self.total = z @ z + np.sum((z @ C @ directions[:, free]) ** 2 / shares[free])
        self.df = int(seen.sum() - np.sum(~free))
        self.least_variance = np.mean(variances[seen] / own[seen])  # were the groups all alike

    def judge(self, explained: float) -> tuple[float, float]:
        """The chance that one column explains so much of the totals, and its t."""
        if self.df < 2:
            return 1.0, 0.0
        variance = max((self.total - explained) / (self.df - 1), self.least_variance)
        t = float(np.sqrt(explained / variance))
        return float(2 * stdtr(self.df - 1, -t)), t
