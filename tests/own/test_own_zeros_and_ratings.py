"""Functions that return zero-inflated, hurdle and ordinal distributions, against the families."""

import math

import numpy as np
import pytest
from pytest import approx

import bayeslab as bl

rng = np.random.default_rng(0)
X = rng.normal(size=120)
ABOVE_ZERO = rng.random(120) < 0.7
COUNTS = ABOVE_ZERO * rng.poisson(np.exp(1 + X / 2))
AMOUNTS = ABOVE_ZERO * rng.gamma(2, np.exp(X / 2))
RATINGS = 1 + np.searchsorted([-1, 1], rng.logistic(X))
PRIORS = {"a": bl.Normal(0, 2), "b": bl.Normal(0, 2), "c": bl.Beta(1, 1), "d": bl.Exponential(1)}


def inflated(x, a, b, c):
    return bl.ZeroInflated(c, bl.Poisson(np.exp(a + b * x)))


def hurdle(x, a, b, c):
    return bl.Hurdle(c, bl.Poisson(np.exp(a + b * x)))


def amounts(x, a, b, c, d):
    return bl.Hurdle(c, bl.Gamma(d, d * np.exp(-a - b * x)))


def ratings(x, a, b, d):
    return bl.Ordinal(b * x, [a, a + d])


def model_of(function, y):
    priors = {k: v for k, v in PRIORS.items() if k in function.__code__.co_varnames}
    return bl.Model(function, {"x": X, "y": y}, "y", priors)


@pytest.mark.parametrize(
    "function, y, family",
    [
        (inflated, COUNTS, "zero_inflated_poisson"),
        (hurdle, COUNTS, "hurdle_poisson"),
        (amounts, AMOUNTS, "hurdle_gamma"),
        (ratings, RATINGS, "ordinal"),
    ],
)
def test_by_hand_it_is_the_family(function, y, family):
    model, glm = model_of(function, y), bl.GLM("y ~ x", {"x": X, "y": y}, family).fit()
    fit, posterior = model.fit(), model.sample(500, seed=1)
    assert bl.compare({"own": fit, "glm": glm})["difference"].max() < 1e-5
    expected = glm.predict({"x": [-1, 1]}).to_numpy()
    assert fit.predict({"x": [-1, 1]}).to_numpy() == approx(expected, rel=0.01)
    assert posterior.simulate({"x": [-1, 1]}, 1).mean(axis=0) == approx(expected[:, 0], rel=0.1)
    assert fit.residuals("quantile").to_numpy() == approx(glm.residuals("quantile"), abs=1e-3)
    assert posterior.check().problems == glm.check().problems == []
    assert posterior.effect("x")["P(> 0)"].item() == 1


def test_ratings_have_a_calibration_plot():
    legend = model_of(ratings, RATINGS).fit().plot_calibration().get_legend_handles_labels()[1]
    assert {"y ≤ 1", "y ≤ 2"} <= set(legend)


def test_one_value_at_a_time_gives_the_same():
    def slow_zeros(x, a, b, c):
        return inflated(x, math.fsum([a]), b, c)

    def slow_ratings(x, a, b, d):
        return ratings(x, math.fsum([a]), b, d)

    for slow, quick, y in [(slow_zeros, inflated, COUNTS), (slow_ratings, ratings, RATINGS)]:
        with pytest.warns(bl.BayeslabWarning, match="one value at a time"):
            model = model_of(slow, y)
        values = dict.fromkeys(model.parameters, 0.4)
        assert model.log_likelihood(values) == approx(model_of(quick, y).log_likelihood(values))


@pytest.mark.parametrize(
    "function, y, message",
    [
        (lambda x, a, b: inflated(x, a, 0, b / 9 + 0.5 + x * 0), COUNTS, "lies from 0 to 1"),
        (lambda x, a, b: bl.Hurdle(0.5, bl.Poisson(a + b * x)), COUNTS, "mean of a Poisson"),
        (lambda x, a, b: bl.Ordinal(x, [a, b]), RATINGS, "rising order"),
        (ratings, RATINGS - 1, "'y' has 0.*never give"),
    ],
)
def test_slips(function, y, message):
    with pytest.raises(ValueError, match=message):
        model_of(function, y)
