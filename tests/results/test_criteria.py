import numpy as np
import pytest
from pytest import approx
from scipy.special import logsumexp
from simulating import EXTRA, MODELS, log_density, regression, small

import bayeslab as bl


def pointwise(model, points, rows=slice(None)):
    """Log densities (draws, rows) by SciPy."""
    design, family = model.design, model.family.name
    eta, extra = points[:, : len(model.terms)] @ design.X[rows].T, points[:, -1:]
    return log_density(design.y[rows], family, model.link.name, eta, extra, design.trials[rows])


def model_of(family, link, rows=25):
    trials = 6 if family == "binomial" else 1
    formula, data, options = regression(family, link, rows, predictors=1, seed=1, trials=trials)
    return bl.GLM(formula, data, **options)


@pytest.mark.parametrize("family, link", MODELS)
def test_dic_and_waic_by_their_definitions(family, link):
    model = model_of(family, link)
    posterior = model.sample(seed=1)
    logs = pointwise(model, posterior.points)
    middle = posterior.points.mean(axis=0)
    middle[-1] = np.median(posterior.draws.get("theta", middle[-1]))
    at_mean = -2 * pointwise(model, middle[None]).sum()
    p = -2 * logs.sum(axis=1).mean() - at_mean
    assert [posterior.dic().estimate, posterior.dic().n_parameters] == approx([at_mean + 2 * p, p])
    p, fit = logs.var(axis=0, ddof=1).sum(), logsumexp(logs, axis=0, b=1 / 4000).sum()
    assert [posterior.waic().estimate, posterior.waic().n_parameters] == approx([2 * (p - fit), p])


@pytest.mark.filterwarnings("ignore:LOO is unreliable")
@pytest.mark.parametrize("family", ["binomial", "poisson", *EXTRA])
def test_loo_agrees_with_refitting(family):
    model, refits = model_of(family, None), []
    for i in range(25):
        points = model.with_rows(np.arange(25) != i).sample(seed=i).points
        refits.append(-2 * logsumexp(pointwise(model, points, [i]), b=1 / 4000))
    loo = model.sample(4000, seed=1).loo()
    trusted, refits = loo.pareto_k < 0.7, np.array(refits)  # of the other rows, loo() warns
    assert trusted.sum() >= 23
    assert loo.pointwise[trusted].sum() == approx(refits[trusted].sum(), abs=0.3)
    assert loo.pointwise[trusted].tolist() == approx(refits[trusted], abs=0.2)


def test_dic_does_not_depend_on_the_number_of_chains():
    formula, data, _ = regression("gaussian", rows=500)
    for chains in (1, 4, 16):
        dic = bl.GLM(formula, data).sample(16_000 // chains, chains, seed=1).dic()
        assert dic.n_parameters == approx(4, abs=0.12)


def test_dic_when_theta_has_no_mean():
    y, priors = [1, 9, 3, 12, 5, 2, 8, 10, 4, 6, 2, 7], {"theta": bl.InverseGamma(0.4, 0.3)}
    posterior = bl.GLM("y ~ 1", {"y": y}, "negative_binomial", priors=priors).sample(seed=1)
    assert 1 < posterior.dic().n_parameters < 2.5


def test_loo_warns_of_a_row_that_it_cannot_leave_out():
    posterior = bl.GLM("y ~ x", small(y=[2, 3, 9, 4, 15, 8, 30, 300]), "poisson").sample(seed=1)
    with pytest.warns(bl.BayeslabWarning, match="Pareto k is above 0.7"):
        assert posterior.loo().pareto_k[7] > 0.7


def seeds(terms, data=None, family="binomial"):
    data = bl.load("seeds") if data is None else data
    return bl.GLM(f"y ~ {terms}", data, family, trials="N" if family == "binomial" else None)


@pytest.mark.parametrize("criterion", ["loo", "waic", "dic"])
def test_comparing_posteriors(criterion):
    a, b = seeds("x").sample(seed=1), seeds("x + f").sample(seed=1)
    table = bl.compare({"x": a, "x + f": b}, criterion)
    gaps = getattr(a, criterion)().pointwise - getattr(b, criterion)().pointwise
    assert table.index.tolist() == ["x + f", "x"]
    assert table["difference"].tolist() == approx([0, gaps.sum()])
    assert table["se_difference"].tolist() == approx([0, 10 * gaps.std()])
    shuffled = seeds("x", bl.load("seeds").sample(frac=1, random_state=0)).sample(seed=1)
    again = bl.compare({"x": shuffled, "x + f": b}, criterion)
    assert again["se_difference"]["x"] == approx(table["se_difference"]["x"], rel=0.02)


def test_what_cannot_be_compared():
    fit, data = seeds("x").fit(), bl.load("seeds")
    for other, message in [
        (seeds("x", data[1:]), r"different rows \(only one has 0\)"),
        (seeds("x", data.assign(y=8 - data["y"])), "responses or trials differ"),
        (seeds("x", data.assign(N=9)), "responses or trials differ"),
        (seeds("x", family="gaussian"), "densities"),
    ]:
        with pytest.raises(ValueError, match=message):
            bl.compare({"a": fit, "b": other.fit()})
    with pytest.raises(TypeError, match="either fits"):
        bl.compare({"a": fit, "b": fit.model.sample()})
    with pytest.raises(ValueError, match="from the prior"):
        bl.compare([fit.model.sample_prior()])
    assert len(bl.compare([fit, seeds("f", family="poisson").fit()])) == 2
