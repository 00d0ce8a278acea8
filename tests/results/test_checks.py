import numpy as np
import pytest
from benchmarks.false_alarms import false_alarms
from simulating import regression, small

import bayeslab as bl


def reports(model):
    return [model.fit().check(), model.sample(seed=1).check()]


def test_overdispersion():
    for report in reports(bl.GLM("y ~ 1", bl.load("cloth"), "poisson", exposure="x")):
        assert report.problems == ["overdispersion"]
        assert report["overdispersion"].value == pytest.approx(2.2, abs=0.05)
        assert "negative_binomial" in repr(report) and "lesson 10" in repr(report)
    for report in reports(bl.GLM("y ~ 1", bl.load("cloth"), "negative_binomial", exposure="x")):
        assert report.problems == []
    cane = bl.GLM("r ~ block", bl.load("cane"), "binomial", trials="n").fit().check()
    assert cane["overdispersion"].value == pytest.approx(29.7, abs=0.05)


def test_too_many_zeros():
    formula, data, options = regression("poisson", rows=200)
    data.loc[:39, "y"] = 0
    for report in reports(bl.GLM(formula, data, **options)):
        assert "zeros" in report.problems
        assert report["zeros"].value == (data["y"] == 0).sum()


@pytest.mark.parametrize("family", ["gaussian", "poisson", "gamma"])
@pytest.mark.parametrize("column, value", [("y", 90), ("x0", 40)])
def test_a_slip_of_the_pen(family, column, value):
    formula, data, options = regression(family, rows=60, predictors=1, seed=3, extra=None)
    data.loc[17, column] = value
    for report in reports(bl.GLM(formula, data, **options)):
        assert "in row 17 " in report["influential rows"].message


@pytest.mark.parametrize("column, rows", [("x0", [3, 23]), ("y", [3, 11, 19, 27, 35])])
def test_codes_for_missing_values_do_not_hide_each_other(column, rows):
    formula, data, _ = regression("gaussian", rows=40, predictors=1)
    data["y"] += 3 * data["x0"]
    data.loc[rows, column] = -999
    assert "in rows 3" in bl.GLM(formula, data).fit().check()["influential rows"].message


def test_the_influence_is_what_refitting_finds():
    formula, data, _ = regression("gaussian", rows=30, predictors=1)
    data.loc[3, ["x0", "y"]] = 4, -9
    fit, without = bl.GLM(formula, data).fit(), bl.GLM(formula, data.drop(3)).fit()
    change = fit.predict()["mean"] - without.predict(data)["mean"]
    move = np.sqrt((change**2).sum() / without.dispersion)
    assert fit.check()["influential rows"].value == pytest.approx(move)


@pytest.mark.parametrize("name, prior", [("x", bl.Normal(0, 0.1)), ("shape", bl.Gamma(900, 1))])
def test_prior_conflict(name, prior):
    model = bl.GLM("y ~ x", bl.load("flowers"), "gamma", priors={name: prior})
    with pytest.warns(bl.BayeslabWarning, match=f"the prior for '{name}'"):
        report = model.sample(seed=1).check()
    assert report.problems == ["prior conflict"]


@pytest.mark.filterwarnings("error")
def test_a_vague_prior_on_the_variance_is_no_conflict():
    model = bl.GLM(
        "foodexp ~ income", bl.load("engel"), priors={"variance": bl.InverseGamma(1, 1e-6)}
    )
    assert "prior conflict" not in model.sample(seed=1).check().problems


def test_complete_separation_counts_its_rows():
    report = bl.GLM("b ~ x", small(b=[0] * 4 + [1] * 4), "binomial").sample(seed=1).check()
    assert report.problems == ["separation"]
    assert "'x'" in report["separation"].message and "lesson 9" in report["separation"].message


@pytest.mark.parametrize(
    "family", ["gaussian", "binomial", "poisson", "negative_binomial", "gamma"]
)
def test_false_alarms_are_rare(family):
    assert max(false_alarms(family, rows=40, repeats=200).values()) < 0.05
