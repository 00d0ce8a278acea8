"""Short runs of many walkers, and sums in single precision, against posteriors known exactly."""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from simulating import regression

import bayeslab as bl
from bayeslab.distributions.families import Family, family_named
from bayeslab.distributions.observations import Observations
from bayeslab.inference import crowd
from bayeslab.model import search, single_precision
from bayeslab.model.log_posterior import LogPosterior
from bayeslab.shortcuts.precision import single


@pytest.fixture
def crowds(monkeypatch):
    """Whether each crowd that was set off gave a run."""
    gave, draw = [], crowd.draw

    def watched(*arguments):
        gave.append((run := draw(*arguments)) is not None)
        return run

    monkeypatch.setattr(crowd, "draw", watched)
    return gave


def counts_by_level(totals, sd):
    """Each level's log mean has a posterior of its own, which a grid gives."""
    data = {"g": np.repeat(np.arange(len(totals)), 5), "y": np.kron(totals, [1, 0, 0, 0, 0])}
    model = bl.GLM("y ~ 0 + C(g)", data, "poisson", priors={"C(g)": bl.Normal(0, sd)})
    grid = np.linspace(-6 * sd - 5, 8, 40_001)[:, None]
    mass = special.softmax(totals * grid - 5 * np.exp(grid) - (grid / sd) ** 2 / 2, axis=0)
    cdf = mass.cumsum(axis=0) - mass / 2
    draws = model.sample(seed=1).chains.reshape(-1, len(totals))
    return np.array([np.interp(x, grid[:, 0], p) for x, p in zip(draws.T, cdf.T, strict=True)])


def assert_uniform(shares):
    """Each row should be uniform on 0 to 1, and so have 2.5% in each tail."""
    assert stats.kstest(shares.ravel(), "uniform").statistic < 0.006
    assert [np.mean(shares < 0.025), np.mean(shares > 0.975)] == approx([0.025] * 2, abs=0.0025)
    assert np.abs(shares.mean(axis=1) - 0.5).max() < 0.025


def test_a_crowd_draws_a_skewed_posterior_in_30_dimensions(crowds):
    assert_uniform(counts_by_level(np.arange(4, 34), sd=3))
    assert crowds == [True]


def test_a_crowd_gives_up_on_a_long_tail(crowds):
    assert_uniform(counts_by_level(np.append([0, 0, 0], np.arange(4, 31)), sd=100))
    assert crowds and not any(crowds)


def quicker(model):
    target = LogPosterior(model.likelihood, model.joint_prior)
    with np.errstate(all="ignore"):
        (peak,) = search.posterior_modes(target)
        return single_precision.quicker(target, peak), target, peak


@np.errstate(over="ignore")
@pytest.mark.parametrize("family", ["binomial", "poisson", "negative_binomial", "gamma"])
def test_single_precision_serves_ordinary_data(family):
    formula, data, options = regression(family, rows=2000, predictors=3)
    quick, full, peak = quicker(bl.GLM(formula, data, **options))
    at = peak.position + np.random.default_rng(0).standard_normal((500, full.size)) @ peak.root.T
    assert 0 < np.std(quick(at) - full(at)) < 0.001
    assert quick.gradient(at) @ peak.root == approx(full.gradient(at) @ peak.root, abs=0.001)


def test_huge_counts_are_summed_in_full():
    y = np.random.default_rng(0).poisson(1e7, 100)
    model = bl.GLM("y ~ 1", {"y": y}, "poisson")
    assert quicker(model)[0] is None
    draws = model.sample(seed=1).draws["intercept"]
    assert draws.std() == approx(y.sum() ** -0.5, rel=0.04)


def test_what_overflows_a_short_float_is_summed_in_full():
    formula, data, options = regression("negative_binomial", rows=50, predictors=1)
    quick, full, _ = quicker(bl.GLM(formula, data, **options))
    with np.errstate(all="ignore"):
        far = np.array([[100.0, 0, -6], [1, 0, 100]])
        assert np.isfinite(full(far)).all() and quick(far) == approx(full(far))
        assert quick.gradient(far) == approx(full.gradient(far))


def test_a_run_is_dropped_if_the_short_sums_fail_where_it_went(monkeypatch):
    def tilted(self, points):
        return model.likelihood(points) + 50 * points[:, 1]

    formula, data, options = regression("poisson", rows=100, predictors=1)
    model = bl.GLM(formula, data, **options)
    monkeypatch.setattr(single_precision.SinglePrecision, "__call__", tilted)
    monkeypatch.setattr(single_precision, "REACH", 0)  # so that the first comparison passes
    assert model.sample(seed=1).draws["x0"].mean() == approx(model.fit().estimates["x0"], abs=0.01)


def test_ratings_in_tenths_give_the_posterior_of_their_ranks():
    rng = np.random.default_rng(0)
    data = {"x": rng.normal(size=90), "rank": rng.integers(1, 4, 90)}
    ranks, tenths = (bl.GLM(f"{y} ~ x", data, "ordinal") for y in ("rank", "I(rank / 10)"))
    assert tenths.sample(seed=1).chains == approx(ranks.sample(seed=1).chains)


def test_a_gradient_by_differences_keeps_its_digits_in_single_precision():
    poisson, seen = family_named("poisson"), single(Observations.of([0, 3, 8]))
    eta = np.array([[0.3, 1.1, 2.2]], dtype=np.float32)
    assert Family.gradient(poisson, seen, eta)["eta"] == approx(seen.y - np.exp(eta), abs=1e-5)


@pytest.mark.parametrize(("rows", "predictors"), [(100, 2), (30, 8), (200, 16)])
def test_a_predictor_in_nanoseconds_gives_the_same_draws(rows, predictors):
    formula, data, options = regression("gamma", rows=rows, predictors=predictors)
    plain, fine = (
        bl.GLM(formula, data.assign(x0=data["x0"] * unit), **options).sample(250, seed=1).draws
        for unit in (1, 1e17)
    )
    assert fine["x0"] * 1e17 == approx(plain["x0"], abs=1e-3)
