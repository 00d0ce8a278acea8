"""Made-up data from each family, drawn with SciPy and so independent of our own families."""

import numpy as np
import pandas as pd
from scipy import special, stats

MODELS = [
    ("gaussian", "identity"),
    ("gaussian", "log"),
    ("binomial", "logit"),
    ("binomial", "probit"),
    ("binomial", "cloglog"),
    ("poisson", "log"),
    ("negative_binomial", "log"),
    ("gamma", "log"),
]
EXTRA = {"gaussian": "variance", "negative_binomial": "theta", "gamma": "shape"}
INVERSE = {
    "identity": lambda z: z,
    "log": np.exp,
    "logit": special.expit,
    "probit": special.ndtr,
    "cloglog": lambda z: -np.expm1(-np.exp(z)),
}
SMALL = {
    "x": [1, 2, 3, 4, 5, 6, 7, 8],
    "y": [2, 3, 9, 4, 15, 8, 30, 14],
    "A": [1, 2, 4, 1, 5, 2, 6, 2],
    "k": [1, 2, 4, 3, 6, 5, 8, 9],
    "N": [10] * 8,
    "b": [0, 0, 1, 0, 1, 0, 1, 1],
    "g": list("abababab"),
    "w": [1.2, 1.1, 2.3, 1.9, 3.8, 3.1, 7.4, 9.9],
}


def small(**changes):
    return pd.DataFrame(SMALL).assign(**changes)


def scipy_form(family, link, eta, extra, trials):
    """A SciPy distribution and its arguments."""
    mu = INVERSE[link](eta)
    if family == "gaussian":
        return stats.norm, (mu, np.sqrt(extra))
    if family == "binomial":
        return stats.binom, (trials, mu)
    if family == "poisson":
        return stats.poisson, (mu,)
    if family == "gamma":
        return stats.gamma, (extra, 0, mu / extra)
    return stats.nbinom, (extra, extra / (extra + mu))


def log_density(y, family, link, eta, extra=None, trials=1):
    distribution, arguments = scipy_form(family, link, eta, extra, trials)
    method = getattr(distribution, "logpmf", None) or distribution.logpdf
    return method(y, *arguments)


def responses(rng, family, link, eta, extra=None, trials=1):
    distribution, arguments = scipy_form(family, link, eta, extra, trials)
    return distribution.rvs(*arguments, random_state=rng)


def regression(family, link=None, rows=100, predictors=2, seed=0, trials=1, extra=None):
    """A formula, its table, and the other arguments of GLM."""
    rng = np.random.default_rng(seed)
    link = link or dict(reversed(MODELS))[family]
    X = rng.standard_normal((rows, predictors))
    eta = X @ rng.normal(0, 0.7 / np.sqrt(predictors), predictors) + (family != "binomial")
    extra = extra or (1 if family == "gaussian" else 3)
    data = pd.DataFrame(X, columns=[f"x{j}" for j in range(predictors)])
    formula = f"y ~ {' + '.join(data.columns)}"
    data = data.assign(y=responses(rng, family, link, eta, extra, trials))
    options = {"family": family, "link": link} | ({"trials": trials} if trials > 1 else {})
    return formula, data, options
