"""Answers and checks where features meet: own models, groups and further formulas."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.special import expit

import bayeslab as bl
from bayeslab.effects import question


def test_own_model_never_gives_counts_for_a_rate():
    def survivors(x, N, a, b):
        return bl.Binomial(N, expit(a + b * (x - 10)))

    seeds = bl.load("seeds")
    model = bl.Model(survivors, seeds, "y", {"a": bl.Normal(0, 3), "b": bl.Normal(0, 3)})
    fit, posterior = model.fit(), model.sample(200, seed=1)
    for ask in [fit.predict, fit.means, posterior.expected, lambda **k: fit.effect("x", **k)]:
        with pytest.raises(ValueError, match="Set that column to 1"):
            ask(scale="rate")
    truth = bl.GLM("y ~ x", seeds, "binomial", trials="N").fit().effect("x", scale="rate")
    assert_allclose(fit.effect("x", at={"N": 1})["mean"], truth["mean"], rtol=1e-4)


def test_r_squared_is_not_certain_when_an_sd_is_zero():
    rows = {"y": [1, 3, 2, 0, 4, 2, 2, 1, 3, 4, 1, 1.5], "g": np.repeat(list("abcd"), 3)}
    answer = bl.GLM("y ~ 1 + (1 | g)", rows).fit().r_squared().iloc[0]
    assert answer["mean"] == answer["lower"] == 0
    assert 0.1 < answer["upper"] < 1
    assert (bl.GLM("y ~ 1", rows).fit().r_squared().iloc[0] == 0).all()


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    return pd.DataFrame(rng.normal(size=(300, 3)), columns=list("xze")).assign(
        g=np.arange(300) % 10
    )


def findings(formula, table, y):
    return bl.GLM(formula, table.assign(y=y), formulas={"sigma": "~ z"}).fit().check().findings


def test_remedies_keep_a_further_formula(table):
    x, z, e = table.x, table.z, table.e
    spread = findings("y ~ x", table, e * np.exp(0.6 * x + 0.5 * z))["uneven spread"]
    assert "Add x to the formula for sigma" in spread.message
    assert "mean lacks it" in findings("y ~ x", table, e + z)["curve"].message


def test_a_predictor_of_sigma_has_no_slope_to_vary(table):
    y = table.e + (table.g - 4.5) * (table.z + 1) / 3
    assert "'z'" not in findings("y ~ x + (1 | g)", table, y)["varying slopes"].message


def test_grouped_ratings_say_which_group_and_which_draw(table):
    rating = np.digitize(table.x + table.e + table.g / 5, [0, 1, 2])
    fit = bl.GLM("y ~ x + (1 | g)", table.assign(y=rating), "ordinal").fit()
    assert "averaged over every g" in repr(fit.probabilities({"x": 0}, groups="average"))
    assert fit.plot_residuals(ax=Figure().subplots()).get_xlabel().endswith("one plausible draw")


def own(function, table, y):
    priors = {"a": bl.Normal(0, 2), "s": bl.LogNormal(0, 2)}
    return bl.Model(function, table.assign(y=y), "y", priors).fit()


def test_a_slope_never_skips_a_step_in_a_function(table):
    fit = own(lambda x, a, s: bl.Normal(a * x - (x > 0.5), s), table, table.x + table.e)
    with pytest.raises(ValueError, match=r"jumps at x = 0\.5"):
        fit.effect("x")
    assert_allclose(fit.effect("x", at={"x": 1})["mean"], fit.estimates["a"])
    corner = own(lambda x, a, s: bl.Normal(a * abs(x), s), table, abs(table.x) + table.e)
    assert_allclose(corner.effect("x")["mean"], corner.estimates["a"] * np.sign(table.x).mean())


@pytest.mark.parametrize("t", [bl.Cauchy, partial(bl.StudentT, 0.8)])
def test_a_t_with_no_mean_predicts_its_centre(table, t):
    fit = own(lambda x, a, s: t(a * x, s), table, table.x + table.e / table.z)
    assert_allclose(fit.predict({"x": 2})["mean"], 2 * fit.estimates["a"])
    assert_allclose(fit.effect("x")["mean"], fit.estimates["a"])


def test_fits_with_no_deviance_can_be_compared_and_plotted(table):
    def shares(x, a, s):
        return bl.Beta(s * expit(a * x), s * expit(-a * x))

    y = expit(table.x + table.e)
    fits = {
        "own": own(shares, table, y),
        "bare": own(lambda y, x, a, s: shares(x, a, s).log_density(y), table, y),
        "glm": bl.GLM("y ~ 0 + x", table.assign(y=y), "beta").fit(),
    }
    assert_allclose(bl.compare(fits)["aic"], fits["glm"].aic, rtol=1e-6)
    assert fits["own"].plot_residuals(ax=Figure().subplots()).get_ylabel() == "quantile residual"


def test_memory_does_not_grow_with_levels_times_rows(monkeypatch):
    rng = np.random.default_rng(0)
    data = {"g": np.arange(2000) % 40, "x": rng.normal(size=2000), "y": rng.poisson(3, 2000)}
    fit = bl.GLM("y ~ x + C(g)", data, "poisson").fit()
    kept = fit.effect("g", kind="ratio"), fit.means("g")
    monkeypatch.setattr(question, "MOST_KEPT", 0)
    tracemalloc.start()
    remade = fit.effect("g", kind="ratio"), fit.means("g")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * fit.model.design.X.nbytes  # and not 40 times
    assert all(a.equals(b) for a, b in zip(kept, remade, strict=True))


@pytest.mark.parametrize("step", [1, 1e-7])
def test_many_rows_keep_the_digits_that_matter(step):
    """Single precision is enough for a large step, and must be dropped for a tiny one."""
    wells = bl.load("wells")
    posterior = bl.GLM("switched ~ arsenic", wells, "binomial").sample(400, seed=1)
    after = posterior.expected(wells.assign(arsenic=wells["arsenic"] + step))
    by_hand = (after - posterior.expected()).mean(axis=1)
    found = posterior.effect("arsenic", step=step).draws.to_numpy()[:, 0]
    assert np.abs(found - by_hand).max() < 1e-3 * by_hand.std()
