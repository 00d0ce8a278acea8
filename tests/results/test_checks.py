import numpy as np
import pandas as pd
import pytest
from benchmarks import false_alarms
from scipy import sparse, stats
from scipy.interpolate import CubicSpline
from simulating import regression, small

import bayeslab as bl
from bayeslab.checks import clusters, curves
from bayeslab.checks.hat import Hat
from bayeslab.checks.misses import Misses

BERKELEY = pd.DataFrame(
    {
        "dept": list("AABBCCDDEEFF"),
        "g": list("mf" * 6),
        "y": [512, 89, 353, 17, 120, 202, 138, 131, 53, 94, 22, 24],
        "N": [825, 108, 560, 25, 325, 593, 417, 375, 191, 393, 373, 341],
    }
)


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


@pytest.mark.parametrize(
    "name, prior",
    [
        ("x", bl.Uniform(0, 1)),
        ("x", bl.HalfNormal(3)),
        ("x", bl.Exponential(0.3)),
        ("sigma", bl.Uniform(0, 0.3)),
        ("sigma", bl.Uniform(5, 50)),
    ],
)
def test_a_prior_whose_range_shuts_out_the_data_is_a_conflict(name, prior):
    x, noise = np.random.default_rng(0).standard_normal((2, 50))
    model = bl.GLM("y ~ x", {"x": x, "y": noise - 2 * x}, priors={name: prior})
    with pytest.warns(bl.BayeslabWarning, match=f"the prior for '{name}'"):
        model.sample(seed=1)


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


def test_too_little_spread_and_too_few_zeros():
    report = bl.GLM("y ~ 1", {"y": [1, 2, 1, 1, 2] * 100}, "poisson").fit().check()
    assert report.problems == ["underdispersion", "zeros"]
    assert report["overdispersion"].value == pytest.approx(0.24 * 500 / 1.4 / 499)
    assert "expects 123" in report["zeros"].message
    few = bl.GLM("y ~ 1", {"y": [0] + [1, 2, 1, 1, 2] * 100}, "poisson").fit().check()
    assert "hurdle_poisson" in few["zeros"].message


def test_berkeley_fails_in_any_order():
    for seed in range(5):
        data = BERKELEY.sample(frac=1, random_state=seed, ignore_index=True)
        found = bl.GLM("y ~ g + dept", data, "binomial", trials="N").fit().check()["overdispersion"]
        assert not found.ok and found.value == pytest.approx(18.82 / 5, abs=0.01)
        assert "beta_binomial" in found.message


@pytest.mark.parametrize(
    "name, formula, options",
    [
        ("seeds", "y ~ x + f", {"family": "binomial", "trials": "N"}),
        ("survey", "y ~ x", {"family": "poisson", "exposure": "A"}),
        ("flowers", "y ~ log(x)", {"family": "gamma"}),
    ],
)
def test_the_lessons_models_pass(name, formula, options):
    for report in reports(bl.GLM(formula, bl.load(name), **options)):
        assert report.problems == [] and "curve" in report


def assert_same(report, other):
    assert list(report.findings) == list(other.findings) and report.problems == other.problems
    for name, finding in report.findings.items():
        assert finding.value == pytest.approx(other[name].value, rel=2e-3, abs=1e-5), name


@pytest.mark.parametrize(
    "kind, groups", [*((k, "") for k in false_alarms.MODELS), ("poisson", "+ (1 | site)")]
)
def test_order_labels_and_frequency_change_nothing(kind, groups):
    rng, (options, respond) = np.random.default_rng(1), false_alarms.MODELS[kind]
    data = false_alarms.table(rng, 48, unused=3)
    data["y"] = respond(rng, (0.4 * data["u"] + data["site"] % 2).to_numpy(), data)
    counts, formula = rng.integers(1, 4, 48), f"y ~ u + v + f {groups}"
    written_out = data.loc[data.index.repeat(counts)].sample(frac=1, random_state=1)
    written_out.index = [f"row {i}" for i in range(len(written_out))]
    written_out["f"] = written_out["f"].map({"a": "z", "b": "b"})
    fits = [
        bl.GLM(formula, data, frequency=counts, **options).fit(),
        bl.GLM(formula, written_out, **options).fit(),
    ]
    assert_same(*(fit.check() for fit in fits))
    assert fits[0].deviance == pytest.approx(fits[1].deviance, rel=1e-4)
    assert fits[0].pearson_chi2 == pytest.approx(fits[1].pearson_chi2, rel=1e-4)


@pytest.mark.parametrize(
    "fault, check, kind, changes",
    false_alarms.FAULTS,
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_each_fault_is_found(fault, check, kind, changes):
    assert false_alarms.alarms(kind, 500, 3, **changes)[check] > 0.5


@pytest.mark.parametrize("kind", ["gaussian", "binomial", "poisson"])
def test_false_alarms_are_rare(kind):
    rates = false_alarms.alarms(kind, 40, 150, unused=4)
    assert rates.pop("any") < 0.15 and max(rates.values()) < 0.05


@pytest.mark.parametrize(
    "kind, fault, advice",
    [
        ("gaussian", "8 sites with sd 1", ["(1 | site)", "lesson 14"]),
        ("binary", "8 sites with sd 1", ["(1 | site)", "lesson 15"]),
        ("gaussian", "0.5 u² left out", ["ns(u, df=3)", "lesson 19"]),
        ("gaussian", "one level's sd is double", ["formulas={'sigma': '~ f'}", "lesson 17"]),
        ("gaussian", "t errors, ν = 3", ["family='student_t'", "lesson 17"]),
        ("gaussian", "slopes with sd 0.5", ["(1 + u | site)", "lesson 16"]),
        ("poisson", "30% extra zeros", ["family='zero_inflated_poisson'", "lesson 17"]),
        ("binomial", "beta-binomial, φ = 6", ["family='beta_binomial'", "lesson 17"]),
        ("hurdle_gamma", "zeros' log odds rise 1.5 an sd", ["formulas={'zero': '~ u'}"]),
    ],
)
def test_the_remedy_is_named(kind, fault, advice):
    _, check, _, changes = next(f for f in false_alarms.FAULTS if (f[0], f[2]) == (fault, kind))
    message = false_alarms.report(kind, np.random.default_rng(2), 400, **changes)[check].message
    assert all(words in message for words in advice), message


def test_the_remedies_mend_what_they_are_named_for():
    rng = np.random.default_rng(3)
    data = false_alarms.table(rng, 400)[["u", "f", "site"]]
    noise = rng.normal(size=400) * np.where(data["f"] == "a", 1, 3)
    data["y"] = noise + data["u"] ** 2 + 2 * np.sin(data["site"])
    assert {"clusters", "curve", "uneven spread"} <= set(
        bl.GLM("y ~ u + f", data).fit().check().problems
    )
    mended = bl.GLM("y ~ u + I(u**2) + f + C(site)", data, formulas={"sigma": "~ f"})
    assert mended.fit().check().problems == []
    data["y"] = rng.poisson(4, 400) * (rng.logistic(1.5 * data["u"]) < 0)
    mended = bl.GLM("y ~ u", data, "zero_inflated_poisson", formulas={"zero": "~ u"})
    assert mended.fit().check().problems == []


def test_the_gaussian_tests_are_the_textbook_f_tests():
    rng = np.random.default_rng(4)
    data = false_alarms.table(rng, 40).assign(y=rng.normal(size=40))
    misses = Misses(bl.GLM("y ~ 1", data).fit())
    found = clusters.clustering(misses, data["site"].to_numpy(), misses.weight, False)
    assert found.chance == pytest.approx(stats.f_oneway(*data["y"].to_numpy().reshape(8, 5)).pvalue)

    line = bl.GLM("y ~ u", data).fit()
    knots = np.quantile(data["u"], curves.KNOTS, method="inverted_cdf")

    basis, within = (
        CubicSpline(knots, np.eye(4), bc_type="natural"),
        data["u"].clip(*knots[[0, -1]]),
    )
    columns = basis(within) + basis(within, 1) * (data["u"] - within).to_numpy()[:, None]
    rss = np.linalg.lstsq(columns, data["y"])[1][0]
    assert line.check()["curve"].value == pytest.approx(1 - rss / line.deviance)


def test_known_standard_errors_give_cochrans_q():
    data = bl.load("schools")
    precision = data["sigma"] ** -2.0
    q = precision @ (data["y"] - np.average(data["y"], weights=precision)) ** 2
    assert bl.GLM("y ~ 1", data, se="sigma").fit().check()["overdispersion"].value == pytest.approx(
        q / 7
    )


def test_proportional_odds_is_the_score_test():
    """With two groups and three categories, the freer model fits every cell: Pearson's χ²."""
    data = pd.DataFrame({"g": list("aaabbb"), "y": [1, 2, 3] * 2, "n": [30, 10, 25, 12, 40, 20]})
    fit = bl.GLM("y ~ g", data, "ordinal", frequency="n").fit()
    gaps = fit.estimates[["cut[1]", "cut[2]"]].to_numpy() - [[0], [fit.estimates["g[T.b]"]]]
    expected = np.diff(stats.logistic.cdf(gaps), prepend=0, append=1) * [[65], [72]]
    chi2 = np.sum((data["n"] - expected.ravel()) ** 2 / expected.ravel())
    assert fit.check()["proportional odds"].value == pytest.approx(chi2, rel=1e-4)
    assert "proportional odds" in fit.check().problems


def test_the_hat_matrix_with_crossed_groups():
    rng = np.random.default_rng(5)
    X, a, b = rng.normal(size=(30, 2)), np.arange(30) % 6, rng.integers(0, 4, 30)
    slopes = np.einsum("rl,rk->rlk", np.eye(6)[a], rng.normal(size=(30, 2))).reshape(30, 12)
    A, penalty = np.hstack([X, slopes, np.eye(4)[b]]), np.diag([0] * 2 + [1] * 16)
    H = A @ np.linalg.solve(A.T @ A + penalty, A.T)
    hat = Hat(X, np.ones(30), (sparse.csr_array(np.eye(4)[b]), sparse.csr_array(slopes)))
    assert hat.leverage == pytest.approx(np.diag(H))
    assert hat.leftover(np.eye(30)) == pytest.approx(np.eye(30) - H)


def test_columns_that_are_no_grouping():
    rng = np.random.default_rng(6)
    age = rng.poisson(40, 300)
    data = pd.DataFrame({"y": (rng.logistic((age - 40) / 3) > 0) * 1, "age": age})
    data = data.assign(fate=data["y"].map({0: "died", 1: "lived"}), name=range(300), one="a")
    data = data.assign(size=rng.random(300), lists=[[1]] * 300, blank=np.nan)
    report = bl.GLM("y ~ 1", data, "binomial").fit().check()
    assert report["clusters"].message == "The residuals do not cluster by 'age'."


@pytest.mark.parametrize("change", [lambda x: x - 22, np.log, lambda x: 1 / x])
def test_a_predictor_in_other_units_is_a_curve_and_no_grouping(change):
    rats = bl.load("rats").assign(t=lambda rats: change(rats["x"]))
    problems = bl.GLM("y ~ t + (1 + t | rat)", rats).fit().check().problems
    assert problems[0] == "curve" and "clusters" not in problems


def test_years_can_cluster_beyond_their_trend():
    rng, year = np.random.default_rng(3), np.repeat(np.arange(10), 10)
    data = {"year": 2000 + year, "t": year, "noise": rng.normal(size=100)}
    curved = bl.GLM("y ~ t", data | {"y": year**2 / 4 + data["noise"]}).fit().check()
    assert "curve" in curved.problems and "clusters" not in curved.problems
    shaken = bl.GLM("y ~ t", data | {"y": 3 * (-1) ** year + data["noise"]}).fit().check()
    assert "(1 | year)" in shaken["clusters"].message


def test_few_plots_with_one_treatment_each_still_get_a_group_term():
    plot = np.repeat(list("abcd"), 10)
    y = np.repeat([0, 3, 5, 1], 10) + np.random.default_rng(7).normal(size=40)
    data = {"y": y, "my plot": plot, "treated": np.isin(plot, ["a", "b"]), "x": np.arange(40) % 5}
    assert "(1 | `my plot`)" in bl.GLM("y ~ treated", data).fit().check()["clusters"].message
    assert "Add `my plot` to" in bl.GLM("y ~ x", data).fit().check()["clusters"].message


@pytest.mark.parametrize("family", ["gaussian", "student_t"])
def test_the_units_change_nothing(family):
    rng = np.random.default_rng(9)
    data = false_alarms.table(rng, 60)
    data["y"] = data["u"] ** 2 + rng.standard_t(3, 60)
    usual = bl.GLM("y ~ u", data, family).fit().check()
    for unit in (1e-9, 1e9):
        changed = data.assign(y=data["y"] * unit, u=(data["u"] + 1000) / unit)
        assert_same(usual, bl.GLM("y ~ u", changed, family).fit().check())


def test_an_effect_for_each_row_raises_no_false_alarms():
    rng, se, problems = np.random.default_rng(10), np.linspace(0.3, 2, 30), 0
    data = pd.DataFrame({"study": range(30), "pair": np.arange(30) // 2, "se": se})
    for _ in range(30):
        data["y"] = rng.normal(rng.normal(size=30), se)
        problems += bool(bl.GLM("y ~ (1 | study)", data, se="se").fit().check().problems)
    assert problems <= 4


def test_many_small_groups_do_not_seem_to_have_extra_zeros():
    rng, g = np.random.default_rng(11), np.arange(3000) // 3
    y = rng.poisson(np.exp(rng.normal(-0.5, 1.2, 1000)[g]))
    assert bl.GLM("y ~ (1 | g)", {"y": y, "g": g}, "poisson").fit().check().problems == []


def line(x, a, b, sigma):
    return bl.Normal(a + b * x, sigma)


def rate(x, a, b):
    return bl.Poisson(np.exp(a + b * x))


WIDE = {"a": bl.Normal(0, 5), "b": bl.Normal(0, 1)}


@pytest.mark.parametrize(
    "function, more, family",
    [(line, {"sigma": bl.Exponential(0.1)}, "gaussian"), (rate, {}, "poisson")],
)
def test_a_model_of_ones_own_is_checked_as_the_glm_is(function, more, family):
    rng = np.random.default_rng(8)
    data = pd.DataFrame({"x": rng.normal(size=80), "g": np.arange(80) % 8})
    data["y"] = rng.poisson(np.exp(1 + data["x"] / 2 + data["g"] % 2))
    own = bl.Model(function, data, response="y", priors=WIDE | more).fit()
    glm = bl.GLM("y ~ x", data, family).fit()
    assert_same(own.check(), glm.check())
    for kind in ("deviance", "pearson", "response", "quantile"):
        assert own.residuals(kind).to_numpy() == pytest.approx(glm.residuals(kind), abs=1e-4)


def test_a_bare_log_likelihood_says_what_was_not_checked():
    def bare(y, x, a, b):
        return rate(x, a, b).log_density(y)

    posterior = bl.Model(bare, small()[["x", "y"]], response="y", priors=WIDE).sample(100, seed=1)
    assert list(posterior.check().findings) == ["prior conflict"]
    assert "The residuals were not checked" in repr(posterior.check())
    with pytest.raises(ValueError, match="return a distribution"):
        posterior.residuals()


@pytest.mark.filterwarnings("ignore::bayeslab.BayeslabWarning")
@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("rows", [2, 3, 8])
def test_a_posterior_is_never_told_to_sample(family, rows):
    model = bl.GLM("y ~ x + twice", small(twice=lambda d: 2 * d["x"])[:rows], family)
    report = model.sample(100, seed=1).check()
    assert report.problems and "sample()" not in repr(report)


@pytest.mark.filterwarnings("ignore::bayeslab.BayeslabWarning")
def test_a_default_prior_is_not_blamed_for_its_units(monkeypatch):
    swayed = bl.checks.conflict.Conflict("the prior for 'x' expects less", False, True, True)
    monkeypatch.setattr("bayeslab.checks.priors.conflicts", lambda _: [swayed])
    message = bl.GLM("y ~ x", small()).sample(100, seed=1).check()["prior conflict"].message
    assert "A default prior has swayed" in message and "units" not in message
