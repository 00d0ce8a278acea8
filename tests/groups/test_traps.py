"""Group terms that invite mistakes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import bayeslab as bl
from bayeslab.messages import BayeslabWarning

DATA = pd.read_csv(Path(__file__).parent / "simulated.csv")


@pytest.mark.parametrize(
    "labels",
    [
        DATA["g"] / 2,
        pd.Timestamp("2020-01-01") + pd.to_timedelta(DATA["g"], "D"),
        DATA["g"] > 9,
        DATA["g"].astype("category"),
    ],
)
def test_any_labels_are_levels(labels):
    data = DATA.assign(id=labels, text="a" + labels.astype(str))
    fit, as_text = (bl.GLM(f"y ~ x + (1 | {name})", data).fit() for name in ("id", "text"))
    assert fit.predict(data[7:9]).to_numpy() == approx(as_text.predict()[7:9].to_numpy())


def test_plots_numbered_within_sites_are_said_to_be_crossed():
    shown = repr(bl.GLM("y ~ (1 | site) + (1 | plot)", DATA).fit())
    assert "site (5 levels) and plot (4) are crossed" in shown and "site/plot" in shown
    assert "crossed" not in repr(bl.GLM("y ~ (1 | site/plot)", DATA))
    assert "g is nested in site" in repr(bl.GLM("y ~ (1 | site) + (1 | g)", DATA))


def test_few_levels_run_with_a_remark():
    assert "rests on its prior" in repr(bl.GLM("y ~ x + (1 | treated)", DATA).fit())
    assert "rests on its prior" not in repr(bl.GLM("y ~ x + (1 | site)", DATA).fit())


def test_estimates_on_an_edge_get_a_plain_note():
    schools = bl.GLM("y ~ 1 + (1 | school)", bl.load("schools"), se="sigma").fit()
    assert schools.estimates["sd(intercept|school)"] == 0
    assert "sd(intercept|school) is zero" in repr(schools) and "sample()" in repr(schools)
    assert (schools.groups()["upper"] > 5).all()  # and the schools are not shown to be alike
    rats = bl.GLM("y ~ x + (x | rat)", bl.load("rats"), "gamma").fit()
    assert "correlation within rat is -1" in repr(rats) and "singular" not in repr(rats)
    for fit in (schools, rats):
        tables = (
            fit.groups(),
            fit.variance_shares(),
            fit.predict(groups="average", kind="observation"),
        )
        assert all(np.isfinite(table).all(axis=None) for table in tables)


@pytest.mark.parametrize(
    ("formula", "family", "words"),
    [
        ("y ~ (1 | one)", "gaussian", "'one' has just one level"),
        ("y ~ (1 | row)", "gaussian", "own level of 'row'.*se="),
        ("yes ~ (1 | row)", "binomial", "single trial"),
        (
            "y ~ treated + (treated | g)",
            "gaussian",
            "'treated' is constant within each level of 'g'",
        ),
        ("y ~ (1 | g) + (0 + treated | g)", "gaussian", "'treated' is constant within"),
        ("y ~ C(g) + (1 | g)", "gaussian", "'g' is in the formula twice"),
        ("y ~ f + (x | f)", "gaussian", "'f' is in the formula twice"),
        ("y ~ x:f + (0 + x | f)", "gaussian", "'f' is in the formula twice"),
        ("y ~ (1 | g) + (x | g)", "gaussian", r"both let 'intercept' vary.*\(0 \+ x \| g\)"),
        ("y ~ (1 | g) + (1 | site:plot)", "gaussian", "make the same groups"),
        ("y ~ C(g) + (1 | site)", "gaussian", "already tell the 5 levels of 'site' apart"),
        ("y ~ (x | pair)", "gaussian", "240 effects for 240 rows"),
        ("y ~ (C(g) | item)", "gaussian", "limit is 12"),
        ("site ~ x + (1 | g)", "gaussian", "sigma cannot be estimated"),
        ("treated ~ x + (1 | g)", "binomial", "every row has the same outcome"),
        ("high ~ x + (1 | g)", "binomial", "No finite estimate exists for 'x'"),
    ],
)
def test_what_cannot_be_learnt_is_named(formula, family, words):
    data = DATA.assign(one=1, pair=DATA.index // 2, high=DATA["x"] > 2)
    with pytest.raises(ValueError, match=words):
        bl.GLM(formula, data, family).fit()


def test_a_slope_alone_that_is_constant_within_groups_is_doubted():
    with pytest.warns(BayeslabWarning, match="'site' is constant within"):
        bl.GLM("y ~ (0 + site | g)", DATA)


@pytest.mark.parametrize(
    ("formula", "family", "words"),
    [
        ("count ~ (1 | row)", "negative_binomial", "told from theta.*family='poisson'"),
        (
            "zeros ~ (1 | row)",
            "hurdle_negative_binomial",
            "told from theta.*family='hurdle_poisson'",
        ),
        ("size ~ (1 | row)", "gamma", r"told from shape.*Leave out \(1 \| row\)\."),
        ("y ~ (1 | row)", "student_t", "told from sigma"),
    ],
)
def test_an_effect_for_every_row_beside_a_spread_is_doubted(formula, family, words):
    with pytest.warns(BayeslabWarning, match=f"can hardly be {words}"):
        bl.GLM(formula, DATA, family)


def test_a_printed_correlation_a_little_outside_the_data_is_doubted():
    data = DATA.assign(age=DATA["x"] / DATA["x"].std() + 8)
    model = bl.GLM("y ~ age + (age | g)", data, priors={"cor(g)": bl.LKJ(2)})
    with pytest.warns(BayeslabWarning, match="can shrink the sd of the slopes.*centred=True"):
        model.sample(250, seed=1)


@pytest.mark.parametrize("term", ["(year || g)", "(1 | g) + (0 + year | g)"])
def test_independence_far_from_the_data_is_doubted(term):
    with pytest.warns(BayeslabWarning, match=r"at year = 0.*Subtract about 20\d\d from"):
        bl.GLM(f"y ~ year + {term}", DATA.assign(year=DATA["x"] + 2010))


def test_a_factors_uncorrelated_effects_are_so():
    fit = bl.GLM("y ~ f + (f || g)", DATA).fit()
    dummies = DATA.assign(b=1.0 * (DATA["f"] == "b"), c=1.0 * (DATA["f"] == "c"))
    spelt_out = bl.GLM("y ~ f + (1 | g) + (0 + b | g) + (0 + c | g)", dummies).fit()
    assert fit.estimates.tolist() == approx(spelt_out.estimates.tolist(), abs=1e-4)
    assert fit.groups().to_numpy() == approx(spelt_out.groups().to_numpy(), abs=1e-3, nan_ok=True)


def test_two_terms_of_one_factor_keep_their_own_correlations():
    model = bl.GLM("y ~ (x | g) + (0 + w + A | g)", DATA)
    assert model.fit().estimates.filter(like="cor(").index.tolist() == [
        "cor(intercept,x|g)",
        "cor(w,A|g)",
    ]


def test_two_huge_crossed_factors_are_refused():
    rng = np.random.default_rng(1)
    data = {
        "y": rng.normal(size=20_000),
        "a": np.arange(20_000) // 4,
        "b": np.arange(20_000) % 4001,
    }
    with pytest.raises(ValueError, match=r"4,001 effects crossed.*limit"):
        bl.GLM("y ~ (1 | a) + (1 | b)", data).fit()


@pytest.mark.parametrize("unit", [1e-20, 1e17, 1e18, 1e19, 1e20])
def test_a_predictor_in_tiny_or_huge_units_gives_the_same_posterior(unit):
    x, z, w, y = np.random.default_rng(0).normal(size=(4, 160))
    data = {"z": z, "w": w, "y": y, "g": np.arange(160) % 16}
    plain, other = (
        bl.GLM("y ~ x + z + w + (1 | g)", data | {"x": x * each}).sample(250, seed=1).draws
        for each in (1, unit)
    )
    assert other["x"] * unit == pytest.approx(plain["x"], abs=1e-4)


def test_a_new_levels_effects_do_not_hang_on_the_draws_last_digits():
    posterior = bl.GLM("y ~ (1 | g)", DATA).sample(250, seed=1)
    nudged = replace(posterior.run, draws=posterior.run.draws * (1 + 1e-15))
    first, second = (
        each.expected({"g": "new"}, groups="new")
        for each in (posterior, bl.Posterior(posterior.model, nudged))
    )
    assert second == pytest.approx(first)
