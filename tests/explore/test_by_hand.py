"""Models fitted by hand, against SciPy's densities and the published estimates."""

import numpy as np
import pandas as pd
import pytest
from exploring import to_both_ends
from scipy import special, stats

import bayeslab as bl

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::bayeslab.BayeslabWarning")


def at_the_maximum(explorer):
    explorer.buttons["Go to the maximum"].click()
    assert explorer.values["gap"] == pytest.approx(0, abs=1e-4)
    return explorer.values


def test_the_seeds():
    data = bl.load("seeds")
    explorer = bl.explore.logistic(bl.GLM("y ~ x + f", data, family="binomial", trials="N"))
    assert np.ptp(explorer.values["curve"]) == 0
    for values in to_both_ends(explorer):
        a, b, c = values["intercept"], values["x"], values["f[T.T]"]
        eta = a + b * data.x + c * (data.f == "T")
        each = np.log(special.comb(8, data.y)) + data.y * eta - 8 * np.logaddexp(0, eta)
        assert values["log_likelihood"] == pytest.approx(each.sum())
        assert values["gap"] == pytest.approx(-133.1056 - each.sum(), abs=0.01)
        curves = 8 * special.expit(a + b * values["places"] + np.array([[0], [c]]))
        assert values["curve"] == pytest.approx(curves)
    best = at_the_maximum(explorer)
    found = [best["intercept"], best["x"], best["f[T.T]"]]
    assert found == pytest.approx([-19.53607, 1.95241, 2.02151], abs=0.001)


def test_counts_with_an_exposure_and_no_overdispersion():
    data = bl.load("survey")
    explorer = bl.explore.coefficients(bl.GLM("y ~ x", data, "negative_binomial", exposure="A"))
    for values in to_both_ends(explorer):
        a, b, theta = values["intercept"], values["x"], values["theta"]
        each = stats.nbinom.logpmf(data.y, theta, theta / (theta + data.A * np.exp(a + b * data.x)))
        assert values["log_likelihood"] == pytest.approx(each.sum(), rel=1e-5)
        assert values["curve"] == pytest.approx(np.exp(a + b * values["places"]))
    assert at_the_maximum(explorer)["log_likelihood"] == pytest.approx(-323.1703, abs=0.01)


def test_a_linear_model_on_a_wild_scale():
    x, y = 1.7e12 + 1e8 * np.arange(8), 1e-9 * np.array([1.2, 1.1, 2.3, 1.9, 3.8, 3.1, 7.4, 9.9])
    vague = {"mean": 0, "variance": 1}
    priors = {"intercept": vague, "self": vague, "variance": {"shape": 1, "scale": 1}}
    explorer = bl.explore.coefficients(bl.LinearModel({"self": x, "y": y}, "y", priors))
    for values in to_both_ends(explorer):
        mean, sd = values["intercept"] + values["self"] * x, np.sqrt(values["variance"])
        assert values["log_likelihood"] == pytest.approx(stats.norm.logpdf(y, mean, sd).sum())
        assert values["bands"][0][1] - values["curve"] == pytest.approx(sd, rel=1e-6, abs=0)
    slope = stats.linregress(x, y).slope
    assert at_the_maximum(explorer)["self"] == pytest.approx(slope, rel=1e-6, abs=0)


def test_parameters_without_a_slider_stay_at_their_estimates():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 16))).add_prefix("x")
    model = bl.GLM("x0 ~ .", data)
    for show, count in ((None, 12), (["x3"], 1), ("intercept", 1)):
        explorer = bl.explore.coefficients(model, show)
        assert len(explorer.controls) == count and "'x" in explorer.values["note"]
        assert explorer.values["gap"] > 0
        at_the_maximum(explorer)


def test_gamma_regression():
    data, explorer = bl.load("flowers"), bl.explore.gamma_regression()
    for values in to_both_ends(explorer):

        def law(x, v=values):
            return stats.gamma(v["shape"], scale=np.exp(v["beta1"]) * x ** v["beta2"] / v["shape"])

        assert values["log_likelihood"] == pytest.approx(law(data.x).logpdf(data.y).sum())
        for percent, band in zip((90, 50), values["bands"], strict=True):
            assert np.allclose(band, law(values["places"]).interval(percent / 100), atol=0)
            inside = data.y.between(*law(data.x).interval(percent / 100))
            assert values[f"inside_{percent}"] == inside.mean()
    best = at_the_maximum(explorer)
    found = [best["beta1"], best["beta2"], best["shape"]]
    assert found == pytest.approx([-1.04032, 0.68325, 3.05494], abs=0.002)


def test_the_wrong_kind_of_model():
    model = bl.GLM("y ~ x", bl.load("flowers"))
    for explore in (bl.explore.logistic, bl.explore.gamma_regression):
        with pytest.raises(ValueError, match="use bl.explore.coefficients"):
            explore(model)
    with pytest.raises(ValueError, match="No finite estimate"):
        bl.explore.logistic(bl.GLM("b ~ x", {"x": [1, 2, 3, 4], "b": [0, 0, 1, 1]}, "binomial"))
