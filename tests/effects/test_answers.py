"""`effect`, `means` and `r_squared` against predictions made by hand, and against closed forms."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.special import expit

import bayeslab as bl

N = 150
rng = np.random.default_rng(0)
D = pd.DataFrame({"x": rng.uniform(1, 5, N), "g": rng.choice(list("abc"), N)})
D = D.assign(N=rng.integers(2, 20, N), A=rng.uniform(1, 3, N), site=np.arange(N) % 10)
ETA = 0.5 * (D.x - 3) + 0.4 * (D.g == "b") + rng.normal(0, 0.5, 10)[D.site]
KEPT = rng.random(N) > 0.3
D = D.assign(
    real=5 + ETA + rng.normal(size=N),
    amount=rng.gamma(3, np.exp(ETA)),
    share=rng.beta(5 * expit(ETA), 5 * expit(-ETA)),
    count=KEPT * rng.poisson(D.A * np.exp(ETA + 1)),
    hits=KEPT * rng.binomial(D.N, expit(ETA)),
    rating=np.digitize(ETA + rng.logistic(size=N), [-1, 0, 2]),
    cured=np.where(rng.random(N) < expit(ETA), "yes", "no"),
)
MODELS = {
    "gaussian": ("real", {"formulas": {"sigma": "~ x"}}),
    "student_t": ("real", {}),
    "lognormal": ("amount", {"formulas": {"sigma": "~ g"}}),
    "beta": ("share", {}),
    "beta_binomial": ("hits", {"trials": "N"}),
    "zero_inflated_binomial": ("hits", {"trials": "N"}),
    "negative_binomial": ("count", {"exposure": "A"}),
    "hurdle_poisson": ("count", {"exposure": "A", "formulas": {"zero": "~ x"}}),
}


def by_hand(posterior, rows=D, groups="own", scale="response", **changes):
    return posterior.expected(rows.assign(**changes), scale, groups=groups).mean(axis=1)


def fit_by_hand(fit, rows=D, **changes):
    return fit.predict(rows.assign(**changes))["mean"].mean()


def slope_by_hand(fit, h=1e-6, **more):
    return (fit_by_hand(fit, x=D.x + h, **more) - fit_by_hand(fit, x=D.x - h, **more)) / (2 * h)


@pytest.mark.parametrize("family", MODELS)
def test_every_family_matches_predictions_by_hand(family):
    y, options = MODELS[family]
    model = bl.GLM(f"{y} ~ x * g + log(x)", D, family, **options)
    posterior, fit = model.sample(60, seed=1), model.fit()
    a, b, c = (by_hand(posterior, g=level) for level in "abc")
    assert_allclose(posterior.means("g").draws.T, [a, b, c])
    assert_allclose(posterior.effect("g").draws.T, [b - a, c - a])
    assert_allclose(posterior.effect("g", ("c", "a"), kind="ratio").draws.T, [a / c])
    assert posterior.effect("g")["P(> 0)"].iloc[0] == np.mean(b > a)
    assert_allclose(posterior.effect("g", level=0.5).iloc[0, 1:3], np.quantile(b - a, [0.25, 0.75]))
    only_b = D[D.g == "b"]
    step = by_hand(posterior, only_b, x=only_b.x + 0.5) - by_hand(posterior, only_b)
    assert_allclose(posterior.effect("x", step=0.5, by="g").draws["x: +0.5", "b"], step)
    assert fit.effect("x")["mean"].item() == pytest.approx(slope_by_hand(fit), rel=1e-5)


def test_the_mean_at_one_row_is_its_prediction():
    for y, family, options in [("hits", "binomial", {"trials": "N"}), ("amount", "gamma", {})]:
        fit = bl.GLM(f"{y} ~ x", D, family, **options).fit()
        answer = fit.means("x", [2], at={"N": 7} if options else None)
        assert_allclose(answer.iloc[:, :3], fit.predict({"x": 2, "N": 7}), rtol=1e-6)


@pytest.mark.parametrize("groups", ["own", "typical", "average"])
def test_groups(groups):
    posterior = bl.GLM("cured ~ x + g + (1 | site)", D, "binomial").sample(60, seed=1)
    low, high = (by_hand(posterior, groups=groups, x=x) for x in (2, 4))
    answer = posterior.effect("x", (2, 4), groups=groups)
    assert_allclose(answer.draws.T, [high - low], rtol=1e-6)
    assert "site." in answer.words.lines[-1]
    assert_allclose(posterior.means("site").draws[3], by_hand(posterior, site=3))


def test_a_new_group_has_the_average_effect_and_a_wider_interval():
    fit = bl.GLM("y ~ x + (x | rat)", bl.load("rats")).fit()
    new, average = (fit.effect("x", groups=groups).iloc[0] for groups in ("new", "average"))
    assert new["mean"] == pytest.approx(average["mean"])
    assert new["se"] == pytest.approx(np.hypot(average["se"], fit.estimates["sd(x|rat)"]), rel=0.1)


def test_ratings_answer_for_each_category():
    for formula, groups in [("rating ~ x + g", "own"), ("rating ~ x + (1 | site)", "average")]:
        fit = bl.GLM(formula, D, "ordinal").fit()
        chances = fit.probabilities(D.assign(x=2), groups=groups)["mean"].unstack().mean()
        assert_allclose(fit.means("x", 2, groups=groups)["mean"], chances, rtol=1e-6)
        assert fit.effect("x", groups=groups)["mean"].sum() == pytest.approx(0, abs=1e-9)
    assert fit.effect("x", scale="link")["mean"].item() == pytest.approx(fit.estimates["x"])
    new, own = (fit.probabilities({"x": 2, "site": s}, groups="new") for s in (99, 1))
    assert (new.upper - new.lower).sum() > (own.upper - own.lower).sum()


def test_frequency_is_repeating_the_rows():
    times = np.arange(N) % 4
    models = (
        bl.GLM("count ~ x * g", D, "poisson", frequency=times),
        bl.GLM("count ~ x * g", D.loc[D.index.repeat(times)], "poisson"),
    )
    for ask in (lambda f: f.effect("x", by="g"), lambda f: f.means("x"), lambda f: f.r_squared()):
        pd.testing.assert_frame_equal(*(ask(model.fit()) for model in models), rtol=1e-5)


def test_a_model_of_ones_own():
    def line(x, g, a, b, c, sigma):
        return bl.Normal(a + b * np.log(x) + c * (g == "b"), sigma)

    priors = {"a": bl.Normal(5, 5), "b": bl.Normal(0, 5), "c": bl.Normal(0, 5)}
    posterior = bl.Model(line, D, "real", priors | {"sigma": bl.HalfNormal(2)}).sample(60, seed=1)
    draws = posterior.to_frame()
    assert_allclose(posterior.effect("x").draws.iloc[:, 0], draws.b * np.mean(1 / D.x), rtol=1e-6)
    assert_allclose(posterior.effect("g").draws.iloc[:, 0], draws.c)
    assert "line(x, g)" in posterior.report(posterior.r_squared())


@pytest.mark.parametrize(
    ("term", "derivative"),
    [("log(z)", lambda z: 1 / z), ("log(z + 1)", lambda z: 1 / (z + 1)), ("z", np.ones_like)],
)
def test_slopes_over_many_orders_of_magnitude(term, derivative):
    data = D.assign(z=np.geomspace(1e-3, 1e9, N), y=D.real + 1e7)
    fit = bl.GLM(f"y ~ {term}", data).fit()
    truth = fit.summary().loc[term, ["estimate", "se"]] * derivative(data.z).mean()
    assert_allclose(fit.effect("z")[["mean", "se"]].iloc[0], truth, rtol=1e-4)


@pytest.mark.parametrize("term", ["bs(x, df=5)", "ns(x, df=3)", "poly(x, 3)", "x + pmax(x, 3)"])
def test_a_curves_slope_holds_to_the_ends_of_its_range(term):
    fit = bl.GLM(f"amount ~ {term}", D, "gamma").fit()
    inside = D.x.clip(D.x.min() + 1e-6, D.x.max() - 1e-6)
    truth = (fit_by_hand(fit, x=inside + 5e-7) - fit_by_hand(fit, x=inside - 5e-7)) / 1e-6
    assert fit.effect("x")["mean"].item() == pytest.approx(truth, rel=1e-4)
    assert np.isfinite(fit.plot_effect("x", ax=Figure().subplots()).lines[0].get_ydata()).all()


def test_a_predictor_that_is_also_the_exposure():
    fit = bl.GLM("count ~ log(A) + x", D, "poisson", exposure="A").fit()
    power = fit.estimates["log(A)"]
    total, rate = (fit.effect("A", (1, 2), kind="ratio", scale=s) for s in ("response", "rate"))
    assert total["mean"].item() == pytest.approx(2 ** (power + 1))
    assert rate["mean"].item() == pytest.approx(2**power)
    assert "both as a predictor and in the exposure" in repr(total)
    assert "both" not in repr(rate)


def test_kinds_of_column():
    data = D.assign(truth=D.g == "b", one=(D.g == "b") * 1, dose=D.site % 3 * 10)
    data["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(N), "D")

    def effect(right, name, *values, **options):
        return bl.GLM(f"cured ~ {right}", data, "binomial").fit().effect(name, *values, **options)

    shares = (D.cured == "yes").groupby(data.truth).mean()
    assert effect("truth", "truth")["mean"].to_dict() == {
        "truth: True vs False": pytest.approx(shares[True] - shares[False])
    }
    assert effect("one", "one").index.tolist() == ["one: 1 vs 0"]
    assert effect("C(dose)", "dose").index.tolist() == ["dose: 10 vs 0", "dose: 20 vs 0"]
    assert effect("relevel(g, 'c')", "g").index.tolist() == ["g: a vs c", "g: b vs c"]
    slope = effect("day", "day", scale="link")
    month = effect("day", "day", ("2024-01-01", "2024-01-31"), scale="link")
    assert month["mean"]["day: 2024-01-31 vs 2024-01-01"] == pytest.approx(
        30 * slope["mean"].item()
    )
    assert "per day" in repr(slope)


@pytest.mark.parametrize("response", ["log(amount)", "np.log10(amount)"])
def test_a_model_of_log_y_answers_in_units_of_y(response):
    fit, same = bl.GLM(f"{response} ~ x", D).fit(), bl.GLM("amount ~ x", D, "lognormal").fit()
    assert_allclose(fit.effect("x", scale="original"), same.effect("x"), rtol=1e-5)
    assert_allclose(fit.means("x", scale="original"), same.means("x"), rtol=1e-5)
    assert "lognormal" in repr(fit.effect("x"))
    with pytest.raises(ValueError, match="ratio of logs"):
        fit.effect("x", kind="ratio")


def test_the_display_says_what_was_asked():
    posterior = bl.GLM("cured ~ x + g", D, "binomial").sample(60, seed=1)
    answer = posterior.effect("g", at={"x": 9})
    for words in ("cured = yes", "150 rows", "x set to 9", "outside the range", "95% credible"):
        assert words in repr(answer.round(2))
        assert words in pickle.loads(pickle.dumps(answer))._repr_html_()
    assert "outside" not in repr(posterior.effect("g", at={"x": 3}))
    rounded = posterior.effect("x").round(2)
    rounded["P(> 0)"] = 1.0
    assert rounded.cells().iloc[0].tolist() == [*map("{:.2f}".format, rounded.iloc[0, :3]), ">0.99"]
    assert type(answer * 100) is type(answer.iloc[:1]) is pd.DataFrame
    counts = bl.GLM("hits ~ x", D, "binomial", trials="N").fit()
    assert "hits, the successes out of N" in repr(counts.effect("x"))
    assert "a trial counts toward hits" in repr(counts.means("x", scale="rate"))
    odd = bl.GLM("real ~ g", D.replace({"g": {"b": "<b>"}})).fit()
    assert "&lt;b&gt;" in odd.effect("g")._repr_html_().split("<table")[1]


@pytest.mark.parametrize(
    ("formula", "options", "question", "message"),
    [
        ("real ~ x", {}, {"name": "g"}, "not in the model"),
        ("real ~ x", {}, {"name": "X"}, "Did you mean 'x'"),
        ("real ~ x", {}, {"name": "real"}, "is the response"),
        ("real ~ x", {}, {"name": "x", "by": "g"}, "not in the model"),
        ("real ~ x", {}, {"name": "x", "at": {"g": "a"}}, "not in the model"),
        ("real ~ x", {}, {"name": "x", "values": 3}, "two values"),
        ("real ~ x", {}, {"name": "x", "values": (3, 3)}, "once"),
        ("real ~ x", {}, {"name": "x", "values": (3, np.nan)}, "must be numbers"),
        ("real ~ x", {}, {"name": "x", "values": range(10_000)}, "limit"),
        ("real ~ x", {}, {"name": "x", "values": (1, 2), "at": {"x": 1}}, "being varied"),
        ("real ~ x", {}, {"name": "x", "scale": "original"}, "log"),
        ("real ~ x", {}, {"name": "x", "level": 95}, "0.95"),
        ("real ~ x + g", {}, {"name": "g", "by": "x"}, "too many values"),
        ("real ~ g", {}, {"name": "g", "values": ("a", "B")}, "Did you mean 'b'"),
        ("I(real - 9) ~ x", {}, {"name": "x", "kind": "ratio"}, "above zero"),
        ("real ~ x + I(x > 3)", {}, {"name": "x"}, "jumps"),
        ("real ~ ifelse(site > 3, site, 0)", {}, {"name": "site"}, "jumps at site = 3"),
        ("real ~ sqrt(site)", {}, {"name": "site"}, "steep at site = 0"),
        ("real ~ x + (1 | site)", {}, {"name": "site"}, "groups"),
        ("real ~ x", {"formulas": {"sigma": "~ g"}}, {"name": "g"}, "cannot depend"),
        ("count ~ x", {"family": "poisson", "exposure": "A"}, {"name": "A"}, "exposure"),
        ("real ~ x", {"frequency": "N"}, {"name": "N"}, "frequency"),
        ("real ~ N", {"frequency": "N"}, {"name": "N"}, "step=1"),
        ("hits ~ N", {"family": "binomial", "trials": "N"}, {"name": "N"}, "step=1"),
    ],
)
def test_a_question_with_no_answer_is_refused(formula, options, question, message):
    with pytest.raises(ValueError, match=message):
        bl.GLM(formula, D, **options).fit().effect(**question)


def test_r_squared_is_the_classical_one_for_a_linear_model():
    model = bl.GLM("real ~ x + g", D)
    fit, posterior = model.fit().r_squared(), model.sample(seed=1).r_squared()
    assert fit["mean"].item() == pytest.approx(model.fit().to_statsmodels().rsquared)
    assert_allclose(posterior, fit.iloc[:, :3], atol=0.02)
    assert bl.GLM("real ~ 1", D).fit().r_squared().iloc[0].tolist() == [0, 0, 0, 0]


def test_the_interval_of_r_squared_covers_the_truth():
    rng, x, hits = np.random.default_rng(1), np.linspace(-1, 1, 80), 0
    truth = np.var(4 * x) / (np.var(4 * x) + 1)
    for _ in range(100):
        fit = bl.GLM("y ~ x", {"x": x, "y": 4 * x + rng.normal(size=80)}).fit()
        answer = fit.r_squared(0.9).iloc[0]
        hits += answer.lower < truth < answer.upper
    assert 80 <= hits <= 97


def test_memory_does_not_grow_with_draws_times_rows():
    posterior = bl.GLM("switched ~ dist + arsenic", bl.load("wells"), "binomial").sample(seed=1)
    tracemalloc.start()
    posterior.effect("dist")
    posterior.r_squared()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.05 * 8 * 4000 * 3020


def test_a_plot_draws_the_answers():
    posterior = bl.GLM("cured ~ x * g", D, "binomial").sample(60, seed=1)

    def plot(*args, **options):
        return posterior.plot_effect(*args, **options, ax=Figure().subplots())

    ax = plot("g", values=("a", "b"))
    x, y = ax.lines[0].get_data()
    assert_allclose(y, posterior.effect("g", ("a", "b"), at={"x": x})["mean"])
    assert (ax.get_xlabel(), x[0], x[-1]) == ("x", D.x.min(), D.x.max())
    assert "cured = yes" in " ".join(ax.get_ylabel().split())
    assert len(plot("g", by="x").get_legend().texts) == 2
    assert_allclose(plot("x", by="g").lines[0].get_ydata(), posterior.effect("x", by="g")["mean"])
    assert len(plot("x", "x", at={"g": ["a", "c"]}).get_legend().texts) == 2


@pytest.mark.parametrize(
    ("y", "options"),
    [
        ("hits", {"family": "binomial", "trials": "N"}),
        ("count", {"family": "poisson", "exposure": "A"}),
    ],
)
def test_a_plain_links_quick_path_keeps_trials_and_exposure(y, options):
    posterior = bl.GLM(f"{y} ~ x * g", D, **options).sample(100, seed=1)
    for scale in ("response", "rate"):
        low, high = (by_hand(posterior, scale=scale, x=x) for x in (2, 4))
        assert_allclose(posterior.effect("x", (2, 4), scale=scale).draws.T, [high - low])
    low, high = (by_hand(posterior, x=D.x + h) for h in (-1e-6, 1e-6))
    assert_allclose(posterior.effect("x").draws.T, [(high - low) / 2e-6], rtol=1e-6)
