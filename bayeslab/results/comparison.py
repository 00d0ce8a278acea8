"""Ranking models of the same data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.arrays import Array
from bayeslab.blocks import progress, working
from bayeslab.criteria import cross_validation, information
from bayeslab.criteria.criterion import Criterion, standard_error
from bayeslab.design.base import Design
from bayeslab.design.design import FormulaDesign
from bayeslab.distributions.zeros import WithZeros
from bayeslab.effects.variables import groups_of
from bayeslab.messages import listing, look_up
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.own import OwnLikelihood
from bayeslab.model.regression import Regression
from bayeslab.results.fit import Fit
from bayeslab.results.posterior import Posterior
from bayeslab.specification.specification import Specification

CRITERIA: dict[str, Callable[..., Criterion]] = {
    "loo": cross_validation.loo,
    "kfold": cross_validation.kfold,
    "waic": information.waic,
    "dic": information.dic,
}


@working("Comparing")
def compare(
    results: Mapping[str, Any] | Sequence[Any], criterion: str | None = None, by: str | None = None
) -> pd.DataFrame:
    """Fits ranked by AIC, or posteriors by "loo" (the default), "kfold", "waic" or "dic".

    The best comes first, and `difference` is the gap to it. For posteriors that comes with its
    standard error. With `by`, "loo" and "kfold" leave out that column's groups whole.

    >>> import bayeslab as bl
    >>> seeds = bl.load("seeds")
    >>> fits = {terms: bl.GLM(f"y ~ {terms}", seeds, family="binomial", trials="N").fit()
    ...         for terms in ["x", "x + f"]}
    >>> bl.compare(fits).index.tolist()
    ['x + f', 'x']
    """
    named = _named(results)
    fits = isinstance(next(iter(named.values())), Fit)
    choices = ["aic"] if fits else list(CRITERIA)
    criterion = criterion.lower() if criterion else choices[0]
    look_up(dict.fromkeys(choices), criterion, f"criterion for {'fits' if fits else 'posteriors'}")
    if by is not None and criterion not in ("loo", "kfold"):
        raise ValueError("by= leaves groups out, so it needs posteriors and 'loo' or 'kfold'.")
    first, *others = named
    orders = {first: np.arange(len(named[first].model.design.y))}
    orders |= {name: _matching_rows(named, first, name) for name in others}
    _check_scales(named, orders)
    columns = _of_fits(list(named.values())) if fits else _scores(named, orders, criterion, by)
    score = np.array(columns.pop(criterion))
    columns = {criterion: score, "difference": score - np.nanmin(score), **columns}
    return pd.DataFrame(columns, list(named)).take(np.argsort(score, kind="stable"))


def _of_fits(fits: list[Fit]) -> dict[str, Any]:
    return {
        "aic": [fit.aic for fit in fits],
        "n_parameters": [fit.n_parameters for fit in fits],
        "log_likelihood": [fit.log_likelihood for fit in fits],
        "deviance": [fit.deviance for fit in fits],
    }


def _scores(
    named: Mapping[str, Posterior], orders: Mapping[str, Array], criterion: str, by: str | None
) -> dict[str, Any]:
    scores, pointwise = [], []
    for name, posterior in progress(list(named.items()), "Comparing"):
        posterior.needs_data(criterion)
        if (orders[name] != np.arange(len(orders[name]))).any():  # so that all deal the same folds
            posterior = replace(posterior, model=posterior.model.taking(orders[name]))
        scores.append(CRITERIA[criterion](posterior, **{"by": by} if by else {}).warned(name))
        pointwise.append(scores[-1].pointwise.to_numpy())
        if by and not scores[-1].pointwise.index.equals(scores[0].pointwise.index):
            raise ValueError(f"The tables of {listing(named)} have different groups in {by!r}.")
    best, frequency = min(pointwise, key=np.sum), scores[0].frequency
    table = {
        criterion: [score.estimate for score in scores],
        "se_difference": [standard_error(each - best, frequency) for each in pointwise],
        "n_parameters": [score.n_parameters for score in scores],
    }
    if criterion == "loo":
        table["max_pareto_k"] = [np.max(np.asarray(score.pareto_k)) for score in scores]
    return table


def _named(results: Any) -> dict[str, Any]:
    if not isinstance(results, Mapping | list | tuple) or not results:
        raise TypeError("Give compare a dict of fits or of posteriors: {'x': a, 'x + f': b}.")
    values = list(results.values() if isinstance(results, Mapping) else results)
    if not any(all(isinstance(each, kind) for each in values) for kind in (Fit, Posterior)):
        raise TypeError(
            "Compare either fits, from model.fit(), or posteriors, from model.sample()."
        )
    if isinstance(results, Mapping):
        return dict(results)
    for names in zip(*(_names(each.model) for each in values), strict=True):
        if len(set(names)) == len(values):
            return dict(zip(names, values, strict=True))
    raise ValueError("Some of these have the same formula and family, so name them in a dict.")


def _names(model: Specification) -> list[str]:
    """Longer and longer ones: the first that tells all the models apart is used."""
    if not isinstance(model.likelihood, Regression):
        return [model.formula] * 4
    family, further = model.likelihood.family, list(model.likelihood.predictors)[1:]
    with_formulas = [f"a formula for {name}" for name in further]
    details = [family.name], [family.name, *with_formulas], [repr(family), *with_formulas]
    return [model.formula, *(f"{model.formula} ({', '.join(each)})" for each in details)]


def _matching_rows(named: Mapping[str, Any], first: str, other: str) -> Array:
    """Where the first model's rows are among the other's; an error if their data differ."""
    a: Design = named[first].model.design
    b: Design = named[other].model.design
    both = f"{first!r} and {other!r} cannot be compared"
    order = np.arange(len(b.y))
    labelled = a.index.is_unique and b.index.is_unique
    if len(a.y) != len(b.y):
        same_rows = False
    elif labelled and a.index.isin(b.index).all():
        order, same_rows = b.index.get_indexer(a.index), True
    else:  # the labels say nothing, so both must have kept the same places of their tables
        whole = len(a.y) == len(a.source) and len(b.y) == len(b.source)
        same_rows = whole or (a.index.equals(b.index) and np.array_equal(a.kept, b.kept))
    if not same_rows:
        columns = dict.fromkeys([*a.columns, *b.columns, *groups_of(a), *groups_of(b)])
        used = [name for name in columns if name in a.source]
        odd = a.index.symmetric_difference(b.index, sort=False).tolist()
        example = f" (only one has {listing(odd, 3)})" if odd else ""
        raise ValueError(
            f"{both}: they use different rows{example}. "
            f"Fit both to the same rows, such as data.dropna(subset={used})."
        )
    both_have_trials = a.trials.max() > 1 and b.trials.max() > 1
    other_trials = both_have_trials and (a.trials != b.trials[order]).any()
    other_frequencies = (a.observed.frequency != b.observed.frequency[order]).any()
    if other_trials or other_frequencies or not _same_responses(a, b, order):
        raise ValueError(
            f"{both}: their responses or trials differ. Fit both to the same response in the "
            "same rows; in place of log(y), try a log link."
        )
    return order


def _same_responses(a: Design, b: Design, order: Array) -> bool:
    if np.isnan(a.y).all() or np.isnan(b.y).all():  # a bare log-likelihood need not name one
        return True
    if (one := _categories(a)) is not None and (other := _categories(b)) is not None:
        return bool((one == other[order]).all())  # in whatever order they are ranked
    return np.allclose(a.y, b.y[order], rtol=1e-12, atol=0)


def _categories(design: Design) -> Array | None:
    """Each row's, in an ordinal model."""
    if not (isinstance(design, FormulaDesign) and design.categories):
        return None
    return np.array(design.categories, dtype=object)[design.family.places(design.observed)]


def _check_scales(named: Mapping[str, Any], orders: Mapping[str, Array]) -> None:
    """A row's likelihood must be a probability in all the models, or a density in all."""
    found = {name: _probabilities(each.model.likelihood) for name, each in named.items()}
    known = {name: mask[orders[name]] for name, mask in found.items() if mask is not None}
    for (first, a), (other, b) in pairwise(known.items()):
        if (a != b).any():
            what = "counts or categories" if a.all() or b.all() else "the zeros"
            raise ValueError(
                f"{first!r} and {other!r} cannot be compared: one gives probabilities of {what} "
                "and the other densities, which are on different scales. Compare families of "
                "one kind."
            )


def _probabilities(likelihood: Likelihood) -> Array | None:
    """The rows whose likelihood is a probability. None if the model does not say."""
    if isinstance(likelihood, Regression):
        return likelihood.family.is_probability(likelihood.observed)
    assert isinstance(likelihood, OwnLikelihood)
    if (y := likelihood.example) is None:
        return None
    return y.discrete | (isinstance(y, WithZeros) & (likelihood.observed.y == 0))
