from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hard_defaults import CASES, coverage
from pytest import approx
from scipy import optimize, stats
from simulating import MODELS, regression, small

import bayeslab as bl
from bayeslab.messages import collected

pytestmark = pytest.mark.filterwarnings("error")


def test_the_defaults_are_as_documented():
    data = small()
    priors = bl.GLM("y ~ x", data, "poisson", exposure="A").priors
    assert priors["x"].hyperparameters == approx(
        {"df": 3, "mean": 0, "scale": 2.5 / data["x"].std()}
    )
    assert priors["intercept"].hyperparameters == approx(
        {"df": 3, "mean": np.log(85 / 23), "scale": 2.5}
    )
    model = bl.GLM("w ~ x", data)
    assert model.priors["x"].sd == approx(2.5 * data["w"].std() / data["x"].std())
    assert all(repr(prior) in repr(model) for prior in model.priors.values())
    at_means = model.sample_prior(10_000, seed=1).expected({"x": 4.5})
    assert [at_means.mean(), at_means.std()] == approx([3.8375, 2.5 * data["w"].std()], rel=0.03)
    centre = bl.GLM("k ~ x", data, "binomial", trials="N").priors["intercept"].mean
    assert centre == approx(np.log(38 / 42))


def test_a_given_prior_is_on_the_intercept_as_printed():
    model = bl.GLM("y ~ x", small(), "poisson", priors={"intercept": bl.Normal(1, 0.001)})
    assert model.sample(seed=1).draws["intercept"] == approx(1, abs=0.006)


def test_the_defaults_can_be_given_back():
    model = bl.GLM("y ~ x * g", small(), "poisson")
    again = bl.GLM("y ~ x * g", small(), "poisson", priors=model.priors)
    assert (model.sample(seed=1).points == again.sample(seed=1).points).all()


def assert_same_distribution(a, b):
    ends = np.quantile(a, [0.05, 0.5, 0.95], axis=0)
    shares = (b[:, None] < ends).mean(axis=0)
    assert np.abs(shares - [[0.05], [0.5], [0.95]]).max() < 0.04


@pytest.mark.parametrize("family, link", MODELS)
@pytest.mark.parametrize("terms", ["x0 * g", "x0 + I(x0^2)", "0 + g + x0"])
def test_units_and_origins_do_not_matter(family, link, terms):
    _, data, options = regression(family, link, rows=24)
    data = data.assign(g=list("ab") * 12, A=np.linspace(1, 2, 24))
    unit = 1e7 if family in ("gaussian", "gamma") else 1
    origin = 1e9 if link == "identity" else 0
    other = data.assign(x0=1e-5 * (data["x0"] + 2000), y=data["y"] * unit + origin)
    if link == "log":
        options["exposure"], other["A"] = "A", data["A"] * 1e4
    models = [bl.GLM(f"y ~ {terms}", table, **options) for table in (data, other)]
    for draw in (bl.GLM.sample_prior, bl.GLM.sample):
        a, b = (draw(model, 2000, seed=1).expected(scale="link") for model in models)
        assert_same_distribution(a, b - np.log(unit) if link == "log" else (b - origin) / unit)


@pytest.mark.parametrize("shape", [3, 30, 300])
def test_the_default_prior_lets_any_gamma_shape_through(shape):
    for seed in range(5):
        formula, data, options = regression("gamma", rows=50, seed=seed, extra=shape)
        model = bl.GLM(formula, data, **options)
        fit = model.fit()
        mu, best = fit.predict()["mean"], fit.estimates["shape"]

        def drop(s, y=data["y"], mu=mu, top=fit.log_likelihood):
            return top - stats.gamma.logpdf(y, s, scale=mu / s).sum() - 1.92

        low, high = optimize.brentq(drop, best / 9, best), optimize.brentq(drop, best, 9 * best)
        assert low < np.median(model.sample(seed=1).draws["shape"]) < high


def test_fewer_rows_keep_the_priors():
    model = bl.GLM("y ~ center(x) + g", small(), "poisson")
    assert model.with_rows(3).priors == model.priors
    assert approx(model.design.X[[0, 5]]) == model.with_rows([0, 5]).design.X
    assert (model.with_rows(0).sample(seed=1).points == model.sample_prior(seed=1).points).all()


@pytest.mark.parametrize("case", CASES)
def test_defaults_give_way_to_clear_data(case):
    assert coverage(case, repeats=30, iterations=250) >= 0.85


def test_before_and_after_agrees_with_r():
    data = pd.read_csv(Path(__file__).parents[1] / "cases" / "before_after.csv")
    for terms in ("before + after", "after + before"):
        after = bl.GLM(f"y ~ {terms}", data, "binomial").sample(seed=1).summary().loc["after"]
        assert after["mean"] == approx(0.447, abs=after["sd"] / 4)


def test_correlated_predictors_do_not_widen_the_prior_predictions():
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((2, 200))
    spreads = []
    for second in (b, a + b / 100):
        model = bl.GLM("y ~ a + b", {"a": a, "b": second, "y": rng.poisson(3, 200)}, "poisson")
        spreads.append(stats.iqr(model.sample_prior(seed=1).expected(scale="link")))
    assert spreads[1] == approx(spreads[0], rel=0.1)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize(
    "terms", ["C(g)", "C(g) * x", "C(g) + C(g):x", "C(g, contr.sum)", "C(g) * h"]
)
def test_a_factors_defaults_do_not_widen_with_its_levels(family, terms):
    rng, widest = np.random.default_rng(0), []
    data = {
        "x": rng.uniform(size=960),
        "y": rng.integers(0, 2, 960),
        "h": np.repeat(["a", "b"], 480),
    }
    for levels in (2, 48):
        model = bl.GLM(f"y ~ {terms}", data | {"g": np.arange(960) % levels}, family)
        draws = model.sample_prior(seed=1).draws
        # The central 95%. A sum of many t's has one t's sd, but a rounder middle: 1.3 its IQR.
        widths = [stats.iqr(draws[name], rng=(2.5, 97.5)) for name in model.terms[-levels + 1 :]]
        widest.append(np.median(widths))
    assert widest[1] < 1.2 * widest[0]


def test_separation_stays_finite():
    data = small(b=[0] * 4 + [1] * 4)
    means = [bl.GLM("b ~ x", data, "binomial").sample(seed=s).draws["x"].mean() for s in range(3)]
    assert min(means) > 1 and max(means) < 1.15 * min(means)


def test_a_default_that_sways_the_answer_says_so():
    x = np.linspace(0, 1, 4000)  # a curve far steeper than any default expects
    y = (x + np.random.default_rng(3).logistic(0, 0.0015, 4000) > 0.2).astype(int)
    model = bl.GLM("y ~ x", {"x": x, "y": y}, "binomial")
    with pytest.warns(bl.BayeslabWarning, match="A default prior sways.*priors=") as caught:
        posterior = model.sample(seed=1)
    assert "units" not in str(caught[0].message)
    estimate, se = model.fit().summary().loc["x", ["estimate", "se"]]
    assert abs(np.median(posterior.draws["x"]) - estimate) > se


def test_a_whole_term_takes_one_prior_and_a_key_is_spelt_as_in_the_formula():
    data, prior = small(g=list("abcabcab")), bl.Normal(0, 1.5)
    formula = "y ~ g * log(x+1) + I(x^2)"
    given = {"g[T.c]": bl.Normal(1, 1), "g": prior, "I(x^2)": prior, "log(x+1):g": prior}
    chosen = bl.GLM(formula, data, "poisson", priors=given).chosen_priors
    assert chosen.pop("g[T.c]") == bl.Normal(1, 1)
    names = ["g[T.b]", "I(x ** 2)", "g[T.b]:log(x + 1)", "g[T.c]:log(x + 1)"]
    assert chosen == dict.fromkeys(names, prior)
    with pytest.raises(ValueError, match="no parameter 'I\\(x\\^3\\)'. Did you mean"):
        bl.GLM(formula, data, "poisson", priors={"I(x^3)": prior})


@pytest.mark.parametrize(
    "prior, twin",
    [(bl.Exponential(2), stats.expon(scale=0.5)), (bl.Uniform(1, 2), stats.uniform(1, 1))],
)
def test_a_prior_on_sigma_against_quadrature(prior, twin):
    y, sigma = small()["w"], np.linspace(0.01, 12, 24_000)
    model = bl.GLM("w ~ 1", small(), priors={"intercept": bl.Normal(0, 1e3), "sigma": prior})
    mass = twin.pdf(sigma) * sigma**-7 * np.exp(-7 * y.var() / (2 * sigma**2))
    with collected():
        draws = model.sample(10_000, seed=1).draws
    assert draws["sigma"].mean() == approx(mass @ sigma / mass.sum(), rel=0.004)
    assert draws["variance"] == approx(draws["sigma"] ** 2)


def test_sigma_and_variance_are_one_parameter():
    model = bl.GLM("w ~ x", small())
    with pytest.raises(ValueError, match="not both"):
        model.with_priors({"sigma": bl.Exponential(1), "variance": bl.InverseGamma(1, 1)})
    with pytest.raises(ValueError, match="always above zero"):
        model.with_priors({"sigma": bl.Normal(0, 1)})
    other = model.with_priors({"sigma": bl.Exponential(1)}).with_priors(
        {"variance": bl.Gamma(2, 1)}
    )
    assert list(other.priors) == other.parameters == ["intercept", "x", "variance"]
    line = {"intercept": 0, "x": 1}
    truth = stats.norm.logpdf(small()["w"], small()["x"], 2).sum()
    for spread in ({"sigma": 2}, {"variance": 4}, {"sigma": 2, "variance": 4}):
        assert model.log_likelihood(line | spread) == approx(truth)
    with pytest.raises(ValueError, match="give just one"):
        model.log_likelihood(line | {"sigma": 2, "variance": 9})
    assert "sigma" in repr(model) and "sigma" in repr(model.fit())


def test_a_predictor_may_be_called_sigma():
    model = bl.GLM("w ~ sigma", small(sigma=small()["x"]))
    twin = bl.GLM("w ~ x", small())
    assert model.fit().estimates[["sigma", "variance"]].tolist() == approx(
        twin.fit().estimates[["x", "variance"]].tolist()
    )
    assert model.sample(seed=1).draws["sigma"] == approx(twin.sample(seed=1).draws["x"])


def test_prior_draws_show_no_caps():
    vague = bl.InverseGamma(0.001, 0.001)
    model = bl.GLM("y ~ x", small(), "negative_binomial", priors={"theta": vague})
    with pytest.warns(bl.BayeslabWarning, match="'theta' is so vague.*inf"):
        draws = model.sample_prior(seed=1).draws
    assert np.isfinite(draws["x"]).all()
    assert np.isinf(draws["theta"]).mean() == approx(1 - vague.cdf(1e308), abs=0.03)
    wide = bl.GLM("y ~ 1", small(), "poisson", priors={"intercept": bl.Normal(0, 100)})
    prior = wide.sample_prior(seed=1)
    mean, y = prior.expected()[:, 0], prior.simulate(seed=1)[:, 0]
    assert y[mean > 1e12] == approx(mean[mean > 1e12], rel=1e-5)


def test_many_levels_do_not_pin_the_baseline():
    data = {"tank": np.arange(48), "alive": [2] + [15] * 47}
    model = bl.GLM("alive ~ C(tank)", data, "binomial", trials=20)
    estimate, se = model.fit().summary().loc["intercept", ["estimate", "se"]]
    assert abs(model.sample(seed=1).draws["intercept"].mean() - estimate) < se


def test_a_lognormal_intercept_is_centred_whatever_the_exposures():
    rng = np.random.default_rng(0)
    area = np.exp(rng.normal(0, 3, 30))
    data = {"A": area, "y": area * np.exp(rng.normal(1, 0.2, 30))}
    prior = bl.GLM("y ~ 1", data, "lognormal", exposure="A").priors["intercept"]
    assert prior.mean == approx(np.log(data["y"] / area).mean())
