"""Grouped posteriors against quadrature, calibration and long runs of nutpie; and their priors."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from calibrating_groups import uniformity
from grouped_cases import answers, model_of, nested
from pytest import approx
from scipy import stats

import bayeslab as bl
from bayeslab.inference import grouped
from bayeslab.limits import RunSize
from bayeslab.model import group_prior
from bayeslab.model.grouped_likelihood import InSinglePrecision

pytestmark = pytest.mark.filterwarnings("error::bayeslab.BayeslabWarning")
NUTPIE = json.loads(Path(__file__).with_name("nutpie_runs.json").read_text())
LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])  # of the stored quantiles


def surprise(draws, quantiles, levels, their_ess=np.inf):
    """The largest gap between a level and the share of draws below its quantile, in sds."""
    below = draws.T.ravel()[:, None] < quantiles
    batches = below.reshape(40, -1, len(levels)).mean(axis=1)
    variance = levels * (1 - levels)
    noise = np.maximum(batches.var(axis=0, ddof=1) / 40, variance / draws.size)
    return np.max(np.abs(below.mean(axis=0) - levels) / np.sqrt(noise + variance / their_ess))


@pytest.mark.parametrize("surer", [False, True])
def test_the_eight_schools_down_into_the_neck_of_the_funnel(surer, monkeypatch):
    if surer:  # the moves that only slower runs make
        monkeypatch.setattr(grouped, "SLOWER_AND_SURER", [(2, 0.9)])
    data = bl.load("schools")
    priors = {"intercept": bl.StudentT(3, 0, 10), "sd(intercept|school)": bl.HalfCauchy(5)}
    posterior = bl.GLM("y ~ (1 | school)", data, se="sigma", priors=priors).sample(10_000, seed=1)
    means, sds = np.linspace(-60, 70, 651)[:, None], np.geomspace(1e-6, 500, 800)
    density = stats.t.pdf(means, 3, 0, 10) * stats.halfcauchy.pdf(sds, 0, 5) * sds
    for y, se in zip(data["y"], data["sigma"], strict=True):
        density *= stats.norm.pdf(y, means, np.hypot(se, sds))
    density /= density.sum()
    levels = np.array([0.0005, 0.002, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999])
    for name, grid, axis in [("sd(intercept|school)", sds, 0), ("intercept", means[:, 0], 1)]:
        mass = density.sum(axis=axis)
        quantiles = np.interp(levels, mass.cumsum() - mass / 2, grid)
        assert surprise(posterior.draws[name], quantiles, levels) < 4
    first_school = (density * (28 - means) * sds**2 / (sds**2 + 15**2)).sum()
    assert posterior.centred_points[:, 2].mean() == approx(first_school, abs=0.1)


@pytest.mark.parametrize("name", NUTPIE)
def test_long_runs_of_nutpie(name):
    model = model_of(name)
    posterior = model.sample(seed=1)
    draws, places = posterior.draws, model.structure.parameters.places
    for grouping, term in zip(
        model.design.groupings, model.likelihood.predictors["eta"].groups, strict=True
    ):
        draws[f"first {grouping.name}"] = posterior.run.draws[..., places[term.effects].start]
    for label, theirs in NUTPIE[name].items():
        assert surprise(draws[label], theirs["quantiles"], LEVELS, theirs["ess"]) < 4, label


@pytest.mark.parametrize(
    "design, family",
    [
        ("intercepts", "binomial"),
        ("slopes", "gaussian"),
        ("nested", "poisson"),
        ("crossed", "gamma"),
    ],
)
def test_ranks_are_uniform(design, family):
    assert uniformity(design, family, repeats=30) > 0.005


def same_posterior(a, b, names=None):
    for name in names or a:
        assert surprise(a[name], np.quantile(b[name], LEVELS), LEVELS, b[name].size / 4) < 4, name


def test_both_samplers_agree_on_a_normal_model():
    model = bl.GLM("y ~ x + (x | rat)", bl.load("rats").query("rat < 7"))
    exact = model.with_priors({"x": bl.Normal(6, 0.2), "variance": bl.InverseGamma(2, 50)})
    general = exact.with_priors({"x": bl.StudentT(1e6, 6, 0.2)}).sample(seed=1)
    assert general.method == grouped.METHOD != exact.sample(seed=1).method
    same_posterior(general.draws, exact.sample(seed=1).draws)


def test_printed_priors_mean_the_same_whichever_effects_are_moved(monkeypatch):
    data = bl.load("rats").query("rat < 5")
    priors = {"cor(rat)": bl.LKJ(0.8), "sd(intercept|rat)": bl.HalfNormal(20)}
    standard = bl.GLM("y ~ x + (x | rat)", data, priors=priors).sample(3000, seed=1).draws
    monkeypatch.setattr(group_prior, "WEAK_ETA", 0)
    printed = bl.GLM("y ~ x + (x | rat)", data, priors=priors).sample(3000, seed=1).draws
    assert (standard["x"] != printed["x"]).any()
    same_posterior(standard, printed)


@pytest.mark.parametrize("seed", [1, 4])
def test_separated_data_reach_far_into_the_priors_tail(seed):
    data = answers(6, 5).assign(y=lambda rows: 1 * (rows["x"] > 0))
    priors = {"intercept": bl.Normal(0, 1e-3), "sd(intercept|person)": bl.HalfNormal(1e-3)}
    model = bl.GLM("y ~ x + (1 | person)", data, "binomial", priors=priors)
    model = model.with_priors({"x": bl.StudentT(3, 0, 2)})
    draws = model.draw(np.random.default_rng(seed), RunSize())
    grid = np.geomspace(0.1, 1e4, 2000)
    mass = stats.t.pdf(grid, 3, 0, 2) * grid
    mass *= stats.logistic.cdf(np.outer(grid, data["x"].abs())).prod(axis=1)
    quantiles = np.interp(LEVELS, mass.cumsum() / mass.sum(), grid)
    assert surprise(draws.draws[..., 1], quantiles, LEVELS) < 4


@pytest.mark.parametrize("seed", range(3))
def test_a_treatment_with_only_zeros_reaches_far_into_its_priors_tail(seed):
    data = answers(10, 6).assign(x=lambda rows: 1 * (rows["item"] < 2))
    data["y"] = 3 * (1 - data["x"])
    priors = {"intercept": bl.Normal(1, 1e-3), "sd(intercept|person)": bl.HalfNormal(1e-3)}
    model = bl.GLM("y ~ x + (1 | person)", data, "poisson", priors=priors)
    model = model.with_priors({"x": bl.StudentT(3, 0, 2)})
    draws = model.draw(np.random.default_rng(seed), RunSize())
    grid = -np.geomspace(1e4, 0.1, 4000)
    mass = stats.t.pdf(grid, 3, 0, 2) * -grid * np.exp(-20 * np.exp(1 + grid))
    levels = np.array([0.02, 0.1, 0.5, 0.9])
    quantiles = np.interp(levels, (mass.cumsum() - mass / 2) / mass.sum(), grid)
    assert surprise(draws.draws[..., 1], quantiles, levels) < 4


@pytest.mark.parametrize("size, has_digits_to_spare", [(1, True), (1e6, False)])
def test_single_precision_is_used_only_where_it_is_enough(size, has_digits_to_spare, monkeypatch):
    data = nested(60, 10, 5).assign(y=lambda rows: (rows["y"] + 1) * size)
    kinds, warm_up = [], grouped.Walkers.warm_up

    def spy(walkers, *settings):
        kinds.append(type(walkers.target.likelihood))
        warm_up(walkers, *settings)

    monkeypatch.setattr(grouped.Walkers, "warm_up", spy)
    monkeypatch.setattr("bayeslab.model.grouped_target.MANY_ROWS", 60)
    bl.GLM("y ~ x + (1 | row)", data, "poisson").sample(250, seed=1)
    assert (kinds[0] is InSinglePrecision) == has_digits_to_spare


def test_a_prior_of_limited_range_cuts_the_posterior():
    model = bl.GLM("y ~ x + (1 | plot)", nested(60, 10, 5), "poisson")
    whole = model.with_priors({"x": bl.Normal(0, 100)}).sample(3000, seed=1).draws
    edge = float(np.median(whole["x"]))
    cut = model.with_priors({"x": bl.Uniform(edge, 5)}).sample(seed=1).draws
    same_posterior(cut, {name: each[whole["x"] > edge] for name, each in whole.items()})


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_frequencies_give_what_repeated_rows_give(family):
    data = answers(8, 4).assign(n=np.arange(32) % 3 + 1)
    short = bl.GLM("y ~ x + (x | person)", data, family, frequency="n")
    long = bl.GLM("y ~ x + (x | person)", data.loc[data.index.repeat(data["n"])], family)
    assert repr(short.priors) == repr(long.priors)
    same_posterior(short.sample(seed=1).draws, long.sample(seed=2).draws)


def test_a_level_with_no_rows_has_the_populations_spread():
    model = bl.GLM("y ~ x + (1 | row) + (1 | plot)", nested(60, 10, 5), "poisson").with_rows(54)
    points = model.sample(seed=1).centred_points
    sd = points[:, model.parameters.index("sd(intercept|plot)")]
    assert stats.kstest(points[::4, -1] / sd[::4], "norm").pvalue > 0.001


FAMILIES = ["student_t", "lognormal", "beta", "beta_binomial", "hurdle_gamma", "hurdle_poisson"]


@pytest.mark.parametrize("family", [*FAMILIES, "zero_inflated_negative_binomial"])
def test_with_no_room_for_group_effects_any_family_is_its_plain_model(family):
    data = nested(60, 10, 5)
    y = {"lognormal": data["y"] + 0.5, "beta": (data["y"] + 1) / 50}.get(family, data["y"])
    options = {"trials": 50} if family == "beta_binomial" else {}
    options |= {"formulas": {"zero": "~ x"}} if family == "hurdle_poisson" else {}
    plain = bl.GLM("y ~ x", data.assign(y=y), family, **options)
    options["priors"] = {"sd(intercept|plot)": bl.HalfNormal(1e-5)}
    model = bl.GLM("y ~ x + (1 | plot)", data.assign(y=y), family, **options)
    draws = [
        each.printed(each.draw(np.random.default_rng(1), RunSize()).draws)
        for each in (plain, model)
    ]
    same_posterior(*draws)


def test_default_priors_follow_units_and_origins():
    rats = bl.load("rats")
    days = bl.GLM("y ~ x + (x | rat)", rats).sample(seed=1).draws
    other = rats.assign(x=2000 + rats["x"] / 365, y=rats["y"] / 1000)
    model = bl.GLM("y ~ x + (x | rat)", other)
    years = model.sample(seed=2).draws
    for name, factor in [("x", 0.365), ("sd(x|rat)", 0.365), ("sigma", 0.001)]:
        same_posterior(years, {name: days[name] * factor}, [name])
    centred = [name for name, prior in model.priors.items() if prior.centred]
    assert centred == ["intercept", "sd(intercept|rat)", "cor(rat)"]


def test_a_given_prior_is_about_what_is_printed():
    model = bl.GLM("y ~ x + (x | rat)", bl.load("rats"))
    given = model.with_priors({"sd(intercept|rat)": bl.Exponential(0.1), "cor(rat)": bl.LKJ(3)})
    draws = given.sample_prior(seed=1).draws
    assert stats.kstest(draws["sd(intercept|rat)"].ravel(), "expon", (0, 10)).pvalue > 0.001
    assert stats.kstest(draws["cor(intercept,x|rat)"].ravel(), "beta", (3, 3, -1, 2)).pvalue > 0.001
    tight = model.with_priors({"cor(rat)": bl.LKJ(500)})
    assert not tight.priors["sd(intercept|rat)"].centred
    assert tight.sample(seed=1).draws["cor(intercept,x|rat)"].mean() == approx(0, abs=0.02)
    with pytest.raises(ValueError, match="centred=True to all"):
        given.with_priors({"cor(rat)": bl.LKJ(3, centred=True)}).sample()


@pytest.mark.parametrize(
    "name, prior", [("cor(rat)", bl.LKJ(2)), ("sd(intercept|rat)", bl.Exponential(0.1))]
)
def test_a_prior_about_the_year_zero_is_refused_and_its_remedy_is_right(name, prior):
    rats = bl.load("rats").query("rat < 7")
    years, about_zero = (
        bl.GLM("y ~ x + (x | rat)", rats.assign(x=(rats["x"] - 22) / 7 + mean))
        for mean in (2010, 0)
    )
    with pytest.raises(ValueError, match="predictors are 0.*centred=True"):
        years.with_priors({name: prior}).sample()
    mended = years.with_priors({name: replace(prior, centred=True)}).sample(seed=1).draws
    same_posterior(
        mended, about_zero.with_priors({name: prior}).sample(seed=2).draws, ["sd(x|rat)"]
    )


def test_prior_draws_of_effects_have_their_sds_and_correlation():
    prior = bl.GLM("y ~ x + (x | rat)", bl.load("rats")).sample_prior(seed=1)
    _, _, _, sd_a, sd_b, r, a, b = prior.centred_points[:, :8].T
    for z in (a / sd_a, (b / sd_b - r * a / sd_a) / np.sqrt(1 - r**2)):
        assert stats.kstest(z, "norm").pvalue > 0.001


def test_the_same_seed_gives_the_same_draws():
    model = model_of("surgical")
    first, second = (model.sample(30, 3, seed=1).chains for _ in range(2))
    assert first.shape == (30, 3, 2) and (first == second).all()


def test_what_is_too_large_or_too_vague_is_refused():
    rows = np.arange(5000)
    data = pd.DataFrame({"y": np.sin(rows), "a": rows % 701, "b": rows % 601})
    with pytest.raises(ValueError, match="crossed with the largest factor, and the limit is 500"):
        bl.GLM("y ~ (1 | a) + (1 | b)", data).sample()
    with pytest.raises(ValueError, match="fits every row exactly"):
        bl.GLM("y ~ (1 | g)", {"g": rows[:60] % 6, "y": np.sin(rows[:60] % 6)}).sample(seed=1)
    vague = {"sd(intercept|school)": bl.Gamma(0.001, 0.001)}
    with pytest.raises(ValueError, match="so vague"):
        bl.GLM("y ~ (1 | school)", bl.load("schools"), se="sigma", priors=vague).sample(seed=1)
