"""For each shortcut, the plain way to get the same answer, and a call that it is there for."""

import numpy as np
from arviz_stats.base import array_stats
from scipy import special
from simulating import regression

import bayeslab as bl
from bayeslab.model import single_precision
from bayeslab.shortcuts import (
    answers,
    arithmetic,
    columns,
    curvature,
    identity,
    precision,
    rows,
    sparse,
)


def quantiles(values, probabilities, whole=False):
    return np.quantile(values, probabilities, axis=0, method="nearest" if whole else "linear").T


def worst(draws):
    return array_stats.ess(draws.T.copy()).min(), array_stats.rhat(draws.T.copy()).max()


def model(family, n, predictors=3):
    formula, data, options = regression(family, rows=n, predictors=predictors)
    return lambda: bl.GLM(formula, data, **options)


def sampling(*size):
    make = model(*size)
    return lambda: make().sample(seed=1)


def fitting(*size):
    make = model(*size)
    return lambda: make().fit()


def after_sampling(verb, *size):
    return getattr(sampling(*size)(), verb)


def many_levels():
    g = np.arange(3000) % 300
    data = {"g": g, "y": np.random.default_rng(0).poisson(20, 3000)}
    return lambda: bl.GLM("y ~ C(g)", data, "poisson").sample(250, seed=1)


def crossed_groups():
    g, item = np.divmod(np.arange(4000), 20)
    rng = np.random.default_rng(0)
    eta = rng.normal(size=200)[g] + rng.normal(size=20)[item]
    data = {"g": g, "item": item, "y": rng.random(4000) < special.expit(eta)}
    return lambda: bl.GLM("y ~ (1 | g) + (1 | item)", data, "binomial").sample(seed=1)


def total_of_means(inverse_link, beta, X, weights):
    return inverse_link(beta @ X.T) @ weights


def an_effect(formula, verb):
    rng = np.random.default_rng(0)
    data = {"x": rng.normal(size=2000), "f": rng.choice(["a", "b"], 2000)}
    data |= {"z": rng.integers(5, size=2000), "y": rng.integers(2, size=2000)}
    result = getattr(bl.GLM(formula, data, "binomial"), verb)()
    return lambda: result.effect("f")


# name: (where it is defined, the plain way, how to make the call that it quickens)
SHORTCUTS = {
    "softplus": (arithmetic, lambda x: np.logaddexp(0, x), lambda: sampling("binomial", 1000)),
    "expm1": (arithmetic, lambda x, _: np.expm1(x), lambda: sampling("gamma", 1000)),
    "log1p": (arithmetic, lambda x, _: np.log1p(x), lambda: sampling("negative_binomial", 1000)),
    "standard_t": (
        arithmetic,
        lambda rng, df, size: rng.standard_t(df, size),
        lambda: bl.GLM(*regression("gaussian", rows=1000)[:2], "student_t").sample().simulate,
    ),
    "log_mean_exp": (
        arithmetic,
        lambda values: special.logsumexp(values, axis=0) - np.log(len(values)),
        lambda: after_sampling("waic", "poisson", 1000),
    ),
    "quantiles": (arithmetic, quantiles, lambda: after_sampling("predict", "poisson", 1000)),
    "times_transpose": (
        arithmetic,
        lambda a, b: a @ b.T,
        lambda: after_sampling("waic", "poisson", 1000),
    ),
    "by_distinct": (
        arithmetic,
        lambda f, y, p: f(y, p),
        lambda: sampling("negative_binomial", 1000),
    ),
    "main_effects": (columns, lambda *_: [], lambda: fitting("gaussian", 100)),
    "by_name": (columns, lambda *_: None, lambda: an_effect("y ~ x * f", "fit")),
    "distinct": (
        rows,
        lambda _, weights: (np.arange(len(weights)), weights),
        lambda: an_effect("y ~ z * f", "sample"),
    ),
    "total_of_means": (rows, total_of_means, lambda: an_effect("y ~ x * f", "sample")),
    "quicker": (single_precision, lambda *_: None, lambda: sampling("poisson", 1000)),
    "unless_identity": (identity, lambda matrix: matrix, lambda: sampling("poisson", 600, 150)),
    "agree": (precision, lambda *_: False, crossed_groups),
    "quickly": (answers, lambda f, x, rows: f(x), lambda: an_effect("y ~ x * f", "sample")),
    "WORTH_IT": (curvature, np.inf, lambda: fitting("binomial", 50_000, 20)),
    "MANY_COLUMNS": (sparse, np.inf, many_levels),
}
