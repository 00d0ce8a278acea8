"""New rows are coded as the model's own were, whether or not formulaic builds them."""

import numpy as np
import pandas as pd
import pytest

import bayeslab as bl
from bayeslab.shortcuts.columns import by_name

rng = np.random.default_rng(0)
DATA = pd.DataFrame(rng.normal(size=(60, 3)), columns=["y", "x", "Intercept"])
DATA = DATA.assign(f=rng.choice(list("abc"), 60), t=rng.random(60) < 0.5)
DATA = DATA.assign(odd=rng.choice(["u", "T.u", "v"], 60), colon=rng.choice(["a:b", "a"], 60))


@pytest.mark.parametrize(
    "right",
    [
        "x * f * t",
        "0 + f:t",
        "f + f:log(x + 9)",
        "0 + odd",
        "x * colon",
        "Intercept * f",
        "C(f, Sum)",
    ],
)
def test_the_same_rows_get_the_same_matrix(right):
    design = bl.GLM(f"y ~ {right}", DATA).design
    np.testing.assert_allclose(design.rows(DATA).X["eta"], design.X, rtol=1e-14)


def test_a_name_that_could_be_read_two_ways_is_left_to_formulaic():
    assert by_name(["odd[T.u]"], {"odd": pd.Categorical(["u", "T.u"])}, 2) is None


@pytest.mark.parametrize(
    "family, parameter, matters",
    [
        ("gaussian", "sigma", False),
        ("hurdle_gamma", "shape", False),
        ("zero_inflated_negative_binomial", "theta", False),
        ("lognormal", "sigma", True),
        ("hurdle_negative_binomial", "theta", True),
        ("zero_inflated_poisson", "zero", True),
    ],
)
def test_a_further_formulas_column_is_needed_only_where_it_moves_the_answer(
    family, parameter, matters
):
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"x": rng.normal(size=200), "f": rng.choice(["a", "b"], 200)})
    data["y"] = rng.negative_binomial(3, 0.3, 200) + 1
    if family.startswith(("zero", "hurdle")):
        data["y"] *= rng.random(200) < 0.7
    fit = bl.GLM("y ~ x", data, family, formulas={parameter: "~ f"}).fit()
    for scale in ["link"] if matters else ["link", "response"]:
        np.testing.assert_allclose(
            fit.predict({"x": 1}, scale), fit.predict({"x": 1, "f": "b"}, scale)
        )
    for kind in ["observation", "mean"] if matters else ["observation"]:
        with pytest.raises(ValueError, match="lack the predictor 'f'"):
            fit.predict({"x": 1}, kind=kind)
    with pytest.raises(ValueError, match="lack the predictor 'x'"):
        fit.predict({"f": "a"})
