"""A Gaussian with the log link can follow the crowd of rows, or one huge response at their edge.

The truth is a grid of slopes, for each of which the best height has a closed form.
"""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, special, stats

import bayeslab as bl

pytestmark = pytest.mark.filterwarnings("ignore::bayeslab.BayeslabWarning")
SLOPES = np.sinh(np.linspace(-2, 6.5, 4000))
PRIORS = dict.fromkeys(["intercept", "x"], bl.StudentT(3, 0, 2.5))
PRIORS["variance"] = bl.InverseGamma(2, 1)
LEVELS = [0.1, 0.5, 0.9]


def with_a_slip(seed, n=400, size=1.3):
    rng = np.random.default_rng(seed)
    x = np.append(rng.standard_normal(n - 1).clip(max=3), 3.2)
    y = np.exp(1 - x / 2) + rng.normal(0, 0.5, n)
    y[-1] = size * np.linalg.norm(y)
    return pd.DataFrame({"x": x, "y": y})


def least_rss(data, weights=1):
    curves = np.exp(np.outer(SLOPES, data["x"] - data["x"].max()))
    y = data["y"].to_numpy()
    return (
        (weights * y) @ y
        - (curves @ (weights * y)).clip(0) ** 2 / (weights * curves**2).sum(axis=1)
    ).min()


@pytest.mark.parametrize("n", [20, 400, 3000])
@pytest.mark.parametrize("size", [0.5, 1.3])
@pytest.mark.parametrize("seed", range(2))
def test_a_fit_is_the_best_curve_or_says_that_a_spike_is_better(seed, size, n):
    data = with_a_slip(seed, n, size)
    fit = bl.GLM("y ~ x", data, link="log").fit()
    is_best = fit.deviance == approx(least_rss(data), rel=1e-4)
    assert is_best != ("A spike" in repr(fit))
    assert is_best or size > 1


def below(data, values):
    """The posterior probability, under PRIORS, that the slope is below each value."""
    x, y, n = data["x"].to_numpy(), data["y"].to_numpy(), len(data)
    slopes, tops = SLOPES[::4], np.exp(np.linspace(-3, 5.5, 600))[:, None]
    curves = np.exp(np.outer(slopes, x - x.max()))
    rss = y @ y - 2 * tops * (curves @ y) + tops**2 * (curves**2).sum(axis=1)
    logs = -(2 + n / 2) * np.log(1 + rss / 2) + np.log(np.gradient(slopes))
    logs += stats.t.logpdf(slopes, 3, 0, 2.5)
    logs += stats.t.logpdf(np.log(tops) - slopes * x.max(), 3, 0, 2.5)
    return np.interp(values, slopes, special.softmax(special.logsumexp(logs, axis=0)).cumsum())


def with_idle_groups(data):
    """Their sd is held so small that the posterior is that of the model without them."""
    priors = PRIORS | {"sd(intercept|g)": bl.HalfNormal(0.001)}
    return bl.GLM("y ~ x + (1 | g)", data.assign(g=data.index % 8), link="log", priors=priors)


@pytest.mark.parametrize("seed", range(3))
def test_the_posterior_follows_the_row_when_it_outweighs_the_crowd(seed):
    data = with_a_slip(seed)
    draws = bl.GLM("y ~ x", data, link="log", priors=PRIORS).sample(seed=1).draws["x"]
    assert below(data, np.quantile(draws, LEVELS)) == approx(LEVELS, abs=0.04)


def test_so_does_a_posterior_with_groups():
    data = with_a_slip(2, n=100)
    draws = with_idle_groups(data).sample(seed=1).draws["x"]
    assert below(data, np.quantile(draws, LEVELS)) == approx(LEVELS, abs=0.04)


def test_with_groups_two_peaks_of_like_size_bring_a_warning():
    size = optimize.brentq(
        lambda size: below(with_a_slip(2, 100, size), 1) - 0.9, 0.5, 2, xtol=0.01
    )
    with pytest.warns(bl.BayeslabWarning, match="two peaks far apart"):
        with_idle_groups(with_a_slip(2, 100, size)).sample(100, seed=1)


@pytest.mark.parametrize("seed", range(3))
def test_one_level_can_follow_its_row_while_another_follows_its_crowd(seed):
    levels = {"a": with_a_slip(seed, 150), "b": with_a_slip(seed + 10, 150, size=0)}
    data = pd.concat(levels, names=["f"]).reset_index()
    fit = bl.GLM("y ~ x * f", data, link="log").fit()
    assert fit.deviance == approx(sum(map(least_rss, levels.values())), rel=1e-4)


@pytest.mark.parametrize("units", [1e-9, 1, 1e9])
def test_rows_count_by_their_standard_errors_in_any_units(units):
    data = with_a_slip(0, size=0.5).assign(s=1.0)
    data.loc[len(data) - 1, "s"] = 0.3
    scaled = data.assign(
        y=data["y"] * units, s=data["s"] * units, x=data["x"] / units + 2000 / units
    )
    found = bl.GLM("y ~ x", scaled, link="log", se="s").fit().predict()["mean"] / units
    weights = data["s"].to_numpy() ** -2
    assert weights @ (data["y"] - found) ** 2 == approx(least_rss(data, weights), rel=1e-4)


@pytest.mark.parametrize("formula", ["y ~ x + I(2 * x)", "y ~ 0 + x", "y ~ 1", "y ~ x + I(0 * x)"])
def test_odd_designs_still_have_a_posterior(formula):
    data = with_a_slip(0, 30, size=0)
    assert bl.GLM(formula, data, link="log").sample(seed=1).r_hat().max() < 1.02
