"""How well each row, or each group, is predicted by a posterior that has not seen it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import log_expit, logsumexp

from bayeslab import limits
from bayeslab.arrays import Array
from bayeslab.blocks import progress
from bayeslab.criteria.criterion import HIGH_K, Criterion
from bayeslab.criteria.importance import left_out
from bayeslab.criteria.units import Units
from bayeslab.randomness import Seed, generator
from bayeslab.shortcuts.arithmetic import log_mean_exp
from bayeslab.specification.fitted import Sampled

REFITS, FOLDS, MAX_FOLDS = 20, 10, 1000
FEWEST_DRAWS = 100
SHARED_DRAWS = 2  # that two posteriors must have in common, for a bridge between them to hold
HALVINGS = 50


def loo(posterior: Sampled, by: str | None = None, refits: int = REFITS) -> Criterion:
    """By reweighting the draws; or, for the worst `refits` units where that fails, by refitting."""
    refits = limits.whole_number("refits", refits, least=0)
    if len(posterior.centred_points) < FEWEST_DRAWS:
        raise ValueError(f"loo() needs at least {FEWEST_DRAWS} draws: raise n_iterations.")
    units = Units(posterior, by)
    fit, score, k = np.empty((3, len(units)))
    for some, log_density in units.log_densities(units.points, "LOO"):
        fit[some], score[some], k[some] = left_out(log_density)

    high = (k > HIGH_K) & (units.frequency > 0)
    worst = np.flatnonzero(high)[np.argsort(-k[high], kind="stable")[:refits]]
    refitted, sound = np.zeros((2, len(units)), dtype=bool)
    rng = generator(0, "loo")
    for unit in progress(worst.tolist(), "Refitting"):
        try:
            points = units.draw_without(np.arange(len(units)) == unit, rng)
        except ValueError:  # without it the chains do not settle, so its warning stands
            continue
        (_, seen), *_ = units.log_densities(units.points, "LOO", np.array([unit]))
        (_, unseen), *_ = units.log_densities(points, "LOO", np.array([unit]), seen=False)
        score[unit], sound[unit] = _bridged(seen[:, 0], unseen[:, 0])
        refitted[unit] = True

    notes = [f"Each {by} is left out whole, and predicted as a new one."] if by else []
    if refitted.any():
        where, it = units.words(refitted), "each" if refitted.sum() > 1 else "it"
        notes.append(f"Pareto k was high {where}, so the model was refitted without {it}.")
    return replace(
        units.criterion("LOO", fit, score, notes),
        pareto_k=pd.Series(k, units.index, name="pareto_k"),
        refitted=tuple(units.index[refitted]),
        doubt=_doubt(units, high & ~sound, refitted, int(high.sum()) if high.sum() > refits else 0),
    )


def _bridged(seen: Array, unseen: Array) -> tuple[float, bool]:
    """A unit's log predictive density c, by bridge sampling; and whether that can be trusted.

    Its log densities come from the posteriors with and without it. The mean density over the
    second alone would rest on one or two draws if the unit is an outlier. c is where draws of the
    two are equally often mistaken for the other's (Bennett, 1976).
    """
    both = np.append(seen, unseen[np.isfinite(unseen)])
    low, high = both.min() - np.log(len(both)), both.max()
    for _ in range(HALVINGS):
        c = (low + high) / 2
        shared = logsumexp(log_expit(c - seen))
        low, high = (low, c) if shared > logsumexp(log_expit(unseen - c)) else (c, high)
    return c, shared > np.log(SHARED_DRAWS)


def _doubt(units: Units, unsure: Array, refitted: Array, needed: int) -> str | None:
    if not unsure.any():
        return None
    cause = f"Pareto k is above {HIGH_K} {units.words(unsure)}"
    if refitted[unsure].all():
        cause += (
            ", which the rest predict too badly for even a refit to give more than a rough score"
        )
    else:
        cause += f", so the posterior depends heavily on single {units.noun}s"
    more = f" Use kfold(), or loo(refits={needed}) to refit them all." if needed else ""
    return f"{cause}. Look at them, and consider a family with more spread (lesson 10).{more}"


def kfold(posterior: Sampled, k: int = FOLDS, by: str | None = None, seed: Seed = 0) -> Criterion:
    """The units are dealt at random into k folds, and each fold is predicted from the others."""
    k, units = limits.whole_number("k", k, least=2), Units(posterior, by)
    limits.at_most(MAX_FOLDS, k, "folds", "Use loo(), which leaves out one at a time.")
    left, count = units.frequency.astype(int), int(units.frequency.sum())
    if count < 2:
        raise ValueError("kfold() needs at least two rows.")
    k, (deal, rng) = min(k, count), generator(seed, "kfold").spawn(2)
    fit, total = np.zeros((2, len(units)))
    for some, log_density in units.log_densities(units.points, "K-fold"):
        fit[some] = log_mean_exp(log_density)
    for fold in progress(range(k), "Refitting"):
        copies = deal.multivariate_hypergeometric(left, left.sum() // (k - fold))
        points, left = units.draw_without(copies, rng), left - copies
        for some, logs in units.log_densities(points, "K-fold", np.flatnonzero(copies), seen=False):
            total[some] += copies[some] * log_mean_exp(logs)
    notes = [f"The {units.counted(count)} were dealt into {k} folds."]
    return units.criterion("K-fold", fit, total / np.maximum(units.frequency, 1), notes)
