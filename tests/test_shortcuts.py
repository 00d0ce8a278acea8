"""Each shortcut gives what the plain way gives."""

import numpy as np
import pytest
from plain_ways import SHORTCUTS
from pytest import approx
from scipy import special
from simulating import regression

import bayeslab as bl
from bayeslab.shortcuts import arithmetic, curvature, precision, sparse

RNG = np.random.default_rng(0)
WIDE, TALL = RNG.normal(0, 30, (7, 400)), RNG.normal(0, 30, (400, 7))
COUNTS = RNG.poisson(3, 100) * 1.0
ARGUMENTS = {
    "softplus": [(WIDE,), (WIDE * 1e3,)],
    "expm1": [(WIDE, 1), (WIDE * 1e-9, 1e9)],
    "log1p": [(np.exp(WIDE), 1), (np.exp(WIDE), 1e9)],
    "log_mean_exp": [(TALL * 100,)],
    "quantiles": [(TALL, np.array([0, 0.3, 1])), (TALL, np.array([0.025, 0.975]), True)],
    "times_transpose": [(WIDE.T, TALL[:9]), (TALL[:9], TALL)],
    "total_of_means": [(np.exp, TALL / 900, TALL[:300], COUNTS.repeat(3))],
    "by_distinct": [(special.betaln, COUNTS + 1, np.exp(TALL[:n, :1] / 30)) for n in (9, 400)],
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_arithmetic(name):
    home, plain, _ = SHORTCUTS[name]
    for arguments in ARGUMENTS[name]:
        np.testing.assert_allclose(getattr(home, name)(*arguments), plain(*arguments), 1e-12, 1e-15)


@pytest.mark.parametrize("df", [0.3, 1, 3, 30, 1e12])
def test_t_draws_follow_the_t_into_its_tails(df):
    draws = arithmetic.standard_t(np.random.default_rng(1), df, 400_000)
    levels = np.array([1e-4, 0.01, 0.3, 0.5, 0.9, 0.999])
    shares = (draws[:, None] < special.stdtrit(df, levels)).mean(axis=0)
    assert (np.abs(shares - levels) < 4 * np.sqrt(levels * (1 - levels) / len(draws))).all()


@pytest.mark.parametrize(
    "right",
    ["x + exp(x)", "f + x + C(n)", "0 + f + x", "odd + x", "wet + f", "poly(x, 2) + f", "1"],
)
def test_the_columns_are_formulaics(right, monkeypatch):
    data = {"y": RNG.normal(size=24), "x": RNG.normal(size=24), "f": list("cab") * 8}
    data |= {"n": [2, 10, 1.5, 7] * 6, "odd": ["a:b", "T.c"] * 12, "wet": RNG.random(24) < 0.5}
    quick = bl.GLM(f"y ~ {right}", data)
    monkeypatch.setattr("bayeslab.design.matrix.by_name", lambda *_: None)
    plain = bl.GLM(f"y ~ {right}", data)
    assert quick.terms == plain.terms and (quick.design.X == plain.design.X).all()
    assert (quick.design.rows(quick.data[:1]).X["eta"] == plain.design.X[:1]).all()


@pytest.mark.parametrize("family", ["poisson", "gamma", "student_t"])
def test_the_quick_curvature_gives_the_same_fit(family, monkeypatch):
    formula, data, _ = regression("poisson", rows=300, predictors=3)
    data["y"] += family != "poisson"
    options = {"formulas": {"shape": "~ x0"}} if family == "gamma" else {}
    plain = bl.GLM(formula, data, family, **options).fit().summary()
    monkeypatch.setattr(curvature, "WORTH_IT", 0)
    quick = bl.GLM(formula, data, family, **options).fit().summary()
    assert quick.iloc[:, :4].to_numpy() == approx(plain.iloc[:, :4].to_numpy(), rel=1e-4, abs=1e-6)


def test_a_sparse_design_gives_the_same_fit(monkeypatch):
    data = {"g": np.arange(600) % 60, "x": 1e9 + RNG.random(600), "y": RNG.poisson(20, 600)}
    quick = bl.GLM("y ~ C(g) + x", data, "poisson")
    monkeypatch.setattr(sparse, "MANY_COLUMNS", np.inf)
    plain = bl.GLM("y ~ C(g) + x", data, "poisson")
    assert quick.likelihood.predictors["eta"].linear.sparse
    assert quick.fit().summary().to_numpy() == approx(plain.fit().summary().to_numpy(), rel=1e-6)
    short = precision.single(quick.likelihood.predictors["eta"].linear)
    assert short.sparse.times(np.ones((2, 61), np.float32)).dtype == np.float32
    X, weights = plain.likelihood.X, RNG.normal(size=600)
    square = quick.likelihood.predictors["eta"].linear.weighted_square(weights)
    assert square == approx(X.T * weights @ X)


def test_a_sample_of_the_rows_finds_the_higher_peak():
    x = np.linspace(-1, 1, 3000)
    y = np.where(x > 0, 14 * x**12, 10 * x**6) + np.random.default_rng(0).uniform(0.1, 0.5, 3000)
    curves = np.exp(np.outer(np.linspace(-40, 40, 801), x))
    least = np.min(y @ y - (curves @ y) ** 2 / (curves**2).sum(axis=1))
    assert bl.GLM("y ~ x", {"x": x, "y": y}, link="log").fit().deviance <= least
