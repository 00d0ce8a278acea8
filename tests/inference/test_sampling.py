import numpy as np
import pytest
from pytest import approx
from scipy import stats
from simulating import MODELS, regression, small

import bayeslab as bl
from bayeslab.inference import sampling
from bayeslab.inference.target import Run


@pytest.mark.parametrize("family, link", MODELS)
def test_the_same_seed_gives_the_same_draws(family, link):
    formula, data, options = regression(family, link, rows=40)
    first, again, other = (bl.GLM(formula, data, **options).sample(seed=s) for s in (1, 1, 2))
    assert (first.points == again.points).all()
    assert (first.points != other.points).all()


@pytest.mark.parametrize("iterations, chains, burn_in", [(1, 1, None), (7, 3, 0), (2100, 1, 50)])
@pytest.mark.parametrize("prior", [bl.Normal(0, 1), bl.StudentT(3, 0, 1)])
def test_any_shape_of_run(iterations, chains, burn_in, prior):
    model = bl.GLM("b ~ x", small(), "binomial", priors={"x": prior})
    posterior = model.sample(iterations, chains, burn_in, seed=1)
    assert posterior.draws["x"].shape == (iterations, chains)
    assert "intercept" in repr(posterior)


def test_a_hundred_coefficients_against_exact_draws(monkeypatch):
    formula, data, _ = regression("gaussian", rows=300, predictors=100)
    data.iloc[:, :100] = data.iloc[:, :100].cumsum(axis=1) * np.logspace(-6, 6, 100) + 5
    truth = bl.GLM(formula, data).sample(5000, seed=1).summary()
    monkeypatch.setattr("bayeslab.model.posterior.as_normal_linear", lambda *_: None)
    posterior = bl.GLM(formula, data).sample(seed=1)
    found = posterior.summary()
    assert posterior.method == "Hamiltonian Monte Carlo"
    error = truth["sd"] * np.sqrt(1 / found["ess"] + 1 / truth["ess"])
    assert (abs(found["mean"] - truth["mean"]) < 4.5 * error).all()
    assert found["sd"].to_numpy() == approx(truth["sd"].to_numpy(), rel=0.08)


def test_a_hundred_poisson_groups_against_their_closed_form():
    # Under a flat prior on its log, each group's mean is Gamma(total count, rows).
    y = np.random.default_rng(0).poisson(3, (100, 2)) + [1, 0]
    data = {"y": y.ravel(), "g": np.repeat(np.arange(100), 2)}
    model = bl.GLM("y ~ 0 + C(g)", data, "poisson")
    model = model.with_priors(dict.fromkeys(model.terms, bl.Normal(0, 1000)))
    ranks = stats.gamma.cdf(np.exp(model.sample(seed=1).points), y.sum(axis=1), scale=1 / 2)
    assert np.abs(ranks.mean(axis=0) - 0.5).max() < 0.04
    assert [(ranks < 0.05).mean(), (ranks > 0.95).mean()] == approx([0.05, 0.05], abs=0.003)


def test_a_bad_run_is_never_returned_silently(monkeypatch):
    rng, model = np.random.default_rng(0), bl.GLM("y ~ x", small(), "poisson")
    apart = rng.standard_normal((1000, 4, 2)) + np.arange(4)[:, None]
    monkeypatch.setattr(sampling, "attempts", lambda *_: [Run(apart / 100, "stuck")])
    with pytest.raises(ValueError, match="did not settle: R-hat is 1.[45]"):
        model.sample()
    slow = rng.standard_normal((70, 4, 2)).repeat(15, axis=0)[:1000]
    monkeypatch.setattr(sampling, "attempts", lambda *_: [Run(slow / 100, "slow")])
    with pytest.warns(bl.BayeslabWarning, match="mixed slowly"):
        model.sample()
