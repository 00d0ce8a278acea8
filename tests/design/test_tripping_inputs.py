"""Inputs on which statsmodels, formulaic or baypy give a wrong number, with R's right ones."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from simulating import small

import bayeslab as bl

pytestmark = pytest.mark.filterwarnings("error")
x, b = small()["x"], small()["b"]


def slope(formula, data, family="poisson", **options):
    return bl.GLM(formula, data, family, **options).fit().estimates.iloc[1]


@pytest.mark.parametrize(
    "no, yes", [(False, True), ("no", "yes"), ("FALSE", "True"), ("Dead", "Alive"), ("f", "m")]
)
@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_two_level_responses(no, yes, dtype):
    data = small(b=pd.Series([(no, yes)[i] for i in b], dtype=dtype))
    fit = bl.GLM("b ~ x", data, "binomial").fit()
    assert fit.estimates["x"] == approx(0.594084, abs=1e-6)
    for shown in (fit, fit.model, fit.model.sample(seed=1)):
        assert f"A success is b = {yes}." in repr(shown)


def test_a_response_in_mixed_case_or_reordered():
    text = ["no", "No", "YES", "no ", "yes", "NO", "Yes", " yes"]
    assert slope("b ~ x", small(b=text), "binomial") == approx(0.594084, abs=1e-6)
    reordered = pd.Categorical(b.map({0: "no", 1: "yes"}), ["yes", "maybe", "no"])
    assert slope("b ~ x", small(b=reordered), "binomial") == approx(0.594084, abs=1e-6)


@pytest.mark.parametrize(
    "formula, changes, options, message",
    [
        ("b ~ x", {"b": b + 1}, {}, r"'b' must be 0 or 1.*rows 2, 4, 6 and 1 more.*I\(b == 2\)"),
        ("k ~ x", {}, {}, r"'k'.*rows 1, 2, 3.*trials='N'"),
        ("k ~ x", {"N": 8}, {"trials": "N"}, "'k'.*has 9 in row 7. Correct"),
        ("cbind(k, N - k) ~ x", {"N": 8}, {}, "'k'.*has 9 in row 7"),
        ("cbind(k, m) ~ x", {"m": [1] * 7 + [-2]}, {}, "has 9 in row 7"),
        ("p ~ x", {"p": small()["k"] / 10}, {}, "count of successes, and trials="),
        ("k / N ~ x", {}, {"trials": "N"}, "count of successes"),
        ("k ~ x", {"N": [10] * 7 + [9.5]}, {"trials": "N"}, "whole numbers.*9.5 in row 7"),
        ("g ~ x", {"g": list("abcabcab")}, {}, "two levels, but has 'a', 'b' and 'c'"),
        ("g ~ x", {}, {"trials": "N"}, "one outcome a row"),
    ],
)
def test_impossible_binomial_responses(formula, changes, options, message):
    with pytest.raises(ValueError, match=message):
        bl.GLM(formula, small(**changes), "binomial", **options)


@pytest.mark.parametrize("trials", ["N", 10, np.full(8, 10), small()["N"], [10] * 8])
def test_counts_and_trials(trials):
    fit = bl.GLM("k ~ x", small(), "binomial", trials=trials).fit()
    assert fit.summary().loc["x"].iloc[:2].tolist() == approx([0.526125, 0.128548], abs=1e-6)
    assert fit.aic == approx(26.235, abs=1e-3)


def test_a_prediction_keeps_its_exposure():
    model = bl.GLM("y ~ x", small(), "poisson", exposure="A")
    fit, posterior = model.fit(), model.sample(seed=1)
    assert fit.predict()["mean"][6] == approx(30.7426, abs=1e-4)
    assert fit.predict(small().iloc[6])["mean"].item() == approx(30.7426, abs=1e-4)
    assert fit.predict({"x": 7}, scale="rate")["mean"].item() == approx(30.7426 / 6, abs=1e-4)
    assert posterior.predict({"x": 7, "A": 6})["mean"].item() == approx(30.7426, rel=0.02)
    for predict in (fit.predict, posterior.predict, posterior.simulate):
        with pytest.raises(ValueError, match="lack the exposure 'A'"):
            predict({"x": 7})


def test_a_series_is_aligned_by_its_index():
    offset, shuffled = np.log(small()["A"]), small().sort_values("y")
    assert slope("y ~ x", shuffled, offset=offset) == approx(0.211413, abs=1e-6)
    assert slope("y ~ x", shuffled, exposure=small()["A"]) == approx(0.211413, abs=1e-6)
    with pytest.raises(ValueError, match="cannot be matched"):
        bl.GLM("y ~ x", small().set_axis(list("abcdefgh")), "poisson", offset=offset)
    with pytest.raises(ValueError, match="lack the offset 'offset'"):
        bl.GLM("y ~ x", shuffled, "poisson", offset=offset).fit().predict(small())


@pytest.mark.parametrize("index", [range(8), [0] * 8])
def test_models_that_drop_different_rows(index):
    data = small(u=x.where(x != 1), v=x.where(x != 2)).set_axis(index)
    with pytest.warns(bl.BayeslabWarning, match="Dropped 1 of 8 rows.*'[uv]' in row"):
        fits = {name: bl.GLM(f"b ~ {name}", data, "binomial").fit() for name in "uv"}
    with pytest.raises(ValueError, match=r"different rows.*dropna\(subset=\['b', 'u', 'v'\]\)"):
        bl.compare(fits)


@pytest.mark.parametrize(
    "family, y",
    [
        ("binomial", [0, 1, 1, 1, 0, 1, 1, 1]),
        ("poisson", [2, 0, 9, 0, 15, 0, 30, 0]),
        ("negative_binomial", [2, 0, 9, 0, 15, 0, 30, 0]),
    ],
)
def test_separation(family, y):
    model = bl.GLM("y ~ g", small(y=y), family)
    with pytest.raises(ValueError, match=r"No finite estimate exists for 'g\[T.b\]'.*sample"):
        model.fit()
    assert "separation" in model.sample(seed=1).check().problems


def test_a_saturated_model_is_not_separated():
    data = {"k": [3, 7], "g": ["a", "b"]}
    assert slope("k ~ g", data, "binomial", trials=10) == approx(1.6946, abs=1e-4)


def test_gamma_predictions_use_the_log_link():
    predicted = bl.GLM("w ~ x", small(), "gamma").fit().predict({"x": 10})
    assert predicted["mean"].item() == approx(16.2025, abs=1e-4)


@pytest.mark.parametrize(
    "family, value",
    [("gamma", 0), ("poisson", -1), ("poisson", 2.5), ("negative_binomial", 2.5)],
)
def test_a_response_outside_the_support(family, value):
    with pytest.raises(ValueError, match=f"'y' must be.*has {value} in row 3"):
        bl.GLM("y ~ x", small(y=[2, 3, 9, value, 15, 8, 30, 14]), family)


def test_theta_is_estimated():
    fit = bl.GLM("y ~ x", small(), "negative_binomial").fit()
    assert fit.estimates["theta"] == approx(6.7234, abs=1e-4)
    assert fit.summary().loc["x"].iloc[:2].tolist() == approx([0.301792, 0.083786], abs=1e-6)
    assert fit.aic == approx(51.024, abs=1e-3)


def test_no_overdispersion_gives_the_poisson_limit():
    fit = bl.GLM("y ~ x", small(), "negative_binomial", exposure="A").fit()
    poisson = bl.GLM("y ~ x", small(), "poisson", exposure="A").fit()
    assert fit.summary().to_numpy() == approx(poisson.summary().to_numpy())
    assert fit.log_likelihood == approx(poisson.log_likelihood)
    assert "Poisson limit" in repr(fit)
    assert fit.predict(kind="observation").to_numpy() == approx(
        poisson.predict(kind="observation").to_numpy(), abs=1
    )


def test_gaussian_fits_use_t_and_count_the_variance():
    fit = bl.GLM("w ~ x", small()).fit()
    assert fit.summary()["p_value"]["x"] == approx(0.00321, abs=1e-5)
    assert fit.aic == approx(33.678, abs=1e-3)


@pytest.mark.parametrize(
    "z, message",
    [
        (x, "'z' can be worked out exactly from 'x'"),
        (0.1 * x + 1e6, "'z' can be worked out exactly from 'x'"),
        ((0.1 * x).astype("float32"), "'z' can be worked out exactly from 'x'"),
        (0.1, "'z' is constant"),
        (0, "'z' is constant"),
    ],
)
def test_dependent_columns(z, message):
    model = bl.GLM("y ~ x + z", small(z=z), "poisson")
    with pytest.raises(ValueError, match=message):
        model.fit()
    with pytest.warns(bl.BayeslabWarning, match=message):
        posterior = model.sample(seed=1)
    alone = bl.GLM("y ~ x", small(), "poisson").fit()
    assert posterior.predict()["mean"].to_numpy() == approx(alone.predict()["mean"], rel=0.05)


@pytest.mark.parametrize(
    "origin, unit", [(1_700_000_000_000, 86_400_000), (0, 10**18), (10**12, 1), (0, 1e-15)]
)
def test_any_scale_of_predictor(origin, unit):
    assert slope("y ~ x", small(x=origin + x * unit)) * unit == approx(0.27444, abs=1e-5)


def test_whole_numbers_too_large_to_tell_apart():
    with pytest.raises(ValueError, match="Subtract the smallest"):
        bl.GLM("y ~ x", small(x=2**62 + x), "poisson")


@pytest.mark.parametrize(
    "name",
    ["body size", "C", "I", "log", "mean", "variance", "np", "Sepal.Length", "größe", "体長", "_0"]
    + ["class", "a:b", "$x$", "<b>", "2020", "it's", "Intercept", "pi", "{x}", "x^2", "a~b", " x"],
)
def test_awkward_names(name):
    fit = bl.GLM(f"y ~ `{name}`", small().rename(columns={"x": name}), "poisson").fit()
    assert fit.estimates[name] == approx(0.27444, abs=1e-5)
    assert fit.predict({name: 8})["mean"].item() == approx(22.9551, abs=1e-4)
    data = small().rename(columns={"x": name})
    assert slope(f"y ~ log(exp(`{name}`))", data) == approx(0.27444, abs=1e-5)


def test_names_without_backticks():
    for name in ("Sepal.Length", "größe", "体長", "C", "class"):
        data = small().rename(columns={"x": name})
        assert bl.GLM(f"y ~ {name} + C(g)", data).terms == ["intercept", name, "C(g)[T.b]"]
    for name in ("body size", "mass (g)", "x-ray", "2020"):
        with pytest.raises(ValueError, match="between backticks"):
            bl.GLM(f"y ~ {name}", small().rename(columns={"x": name}))


@pytest.mark.parametrize("name", ["intercept", "variance"])
def test_names_that_clash(name):
    with pytest.raises(ValueError, match=f"'{name}'.* clashes"):
        bl.GLM(f"w ~ {name}", small(**{name: x}))


@pytest.mark.parametrize("term", ["g", "C(g)", "factor(g)", "C(b)"])
def test_unseen_levels_and_absent_predictors(term):
    fit = bl.GLM(f"y ~ x + {term}", small(), "poisson").fit()
    with pytest.raises(ValueError, match="no level ('c' of 'g'|2 of 'b')"):
        fit.predict({"x": 1, "g": "c", "b": 2})
    with pytest.raises(ValueError, match="lack the predictor 'x'"):
        fit.predict({"g": "a", "b": 1})


@pytest.mark.parametrize("term", ["g", "C(g)", "C(g, levels=['z', 'a', 'b'])"])
def test_an_unused_level_is_dropped(term):
    data = small(g=pd.Categorical(small()["g"], ["z", "a", "b"]))
    assert slope(f"y ~ {term}", data) == approx(-0.658056, abs=1e-6)


def test_squares():
    for term in ("I(x^2)", "I(x**2)", "I(x * x)", "{x**2}", "np.square(x)"):
        assert slope(f"y ~ {term}", small()) == approx(0.024878, abs=1e-6)
    for terms in ("x + x**2", "x + x^2", "x * x", "x + x:x", "log(x)**2"):
        with pytest.raises(ValueError, match=r"Write I\(.*x.* \*"):
            bl.GLM(f"y ~ {terms}", small())


def test_transforms_remember_the_data():
    for term in ("I(x - x.mean())", "I(x - mean(x))", "I(x / np.std(x))"):
        with pytest.raises(ValueError, match=r"center\(x\)"):
            bl.GLM(f"y ~ {term}", small(), "poisson")
    for term in ("center(x)", "scale(x)", "I(2 * center(x))", "poly(x, 1)", "bs(x, degree=1)"):
        predicted = bl.GLM(f"y ~ {term}", small(), "poisson").fit().predict({"x": 8})
        assert predicted["mean"].item() == approx(22.9551, abs=1e-4)


@pytest.mark.parametrize(
    "dtype", ["Int64", "Float32", "int64[pyarrow]", "double[pyarrow]", object, "string", "Sparse"]
)
def test_nullable_numbers_and_a_repeated_index(dtype):
    data = small(x=x.astype(dtype)).set_axis([0, 0, 1, 1, 2, 2, 3, 3])
    assert slope("y ~ x", data) == approx(0.27444, abs=1e-5)
    data["x"] = x.where(x != 3).astype("Int64" if dtype != "Sparse" else float).astype(dtype).array
    with pytest.warns(bl.BayeslabWarning, match="Dropped 1 of 8") as caught:
        assert slope("y ~ x", data) == approx(0.308712, abs=1e-6)
    assert len(caught) == 1


def test_a_name_is_a_column_and_not_a_variable():
    sise = np.arange(8)  # noqa: F841
    with pytest.raises(ValueError, match="no column 'sise'. Did you mean 'size'"):
        bl.GLM("y ~ log(sise)", small(size=x))


def linear(data, variance=1e6):
    vague = {"mean": 0, "variance": variance}
    priors = {"intercept": vague, "x": vague, "variance": {"shape": 1, "scale": 1e-6}}
    return bl.LinearModel(data, "w", priors)


def test_setting_the_data_forgets_the_draws():
    lm = linear(small())
    lm.sample(seed=1)
    lm.data = small(w=x)
    assert lm.posteriors is None


def test_a_vague_prior_that_is_not():
    with pytest.warns(bl.BayeslabWarning, match="Prior and data conflict.*'x'"):
        posterior = linear(small(w=small()["w"] * 16_000)).sample(seed=1)
    assert posterior.draws["x"].mean() < 2000
    assert "prior conflict" in posterior.check().problems


def test_a_seed_leaves_numpy_alone():
    before = np.random.get_state()  # noqa: NPY002
    linear(small()).sample(seed=7).simulate(seed=7)
    bl.GLM("y ~ `x`", small(), "poisson").sample(seed=7).check()
    np.testing.assert_equal(np.random.get_state(), before)  # noqa: NPY002


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
def test_separation_is_found_exactly_when_it_exists(link):
    rng = np.random.default_rng(0)
    for _ in range(60):
        x = np.sort(rng.standard_t(2, 8))
        y = 1 * (x + rng.normal(0, 0.7, 8) > 0)
        model = bl.GLM("y ~ x", {"x": x, "y": y}, "binomial", link=link)
        if np.abs(np.diff(y)).sum() <= 1:  # some point parts the 0s from the 1s
            with pytest.raises(ValueError, match="separation"):
                model.fit()
        else:
            assert model.fit().summary()["se"].max() < 1000


def test_a_peak_in_theta_is_found_beside_the_poisson_limit():
    data = {
        "u": [-2.29, 2.48, -0.95, 2.18, -1.72, 3.28, 1.84, -0.27],
        "y": [2, 0, 442, 0, 0, 0, 0, 2],
    }
    data["v"] = [1.13, 6.77, -2.49, -1.09, -0.52, -0.43, 1.75, -0.96]
    fits = [bl.GLM("y ~ u + v", data, family).fit() for family in ("negative_binomial", "poisson")]
    assert fits[0].log_likelihood > fits[1].log_likelihood + 1
