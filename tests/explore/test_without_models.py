"""The explorers that need no model, against formulas written out here."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from exploring import to_both_ends
from scipy.integrate import quad

import bayeslab as bl


def binomial(y, trials, probability):
    if y > trials:
        return 0
    return math.comb(trials, y) * probability**y * (1 - probability) ** (trials - y)


def poisson(y, mean):
    return math.exp(y * math.log(mean) - mean - math.lgamma(y + 1))


def negative_binomial(y, mean, theta):
    ways = math.lgamma(y + theta) - math.lgamma(theta) - math.lgamma(y + 1)
    return math.exp(ways) * (theta / (theta + mean)) ** theta * (mean / (theta + mean)) ** y


def normal(y, mean, sd):
    return math.exp(-(((y - mean) / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi))


def gamma(y, shape, rate):
    return rate**shape * y ** (shape - 1) * math.exp(-rate * y) / math.gamma(shape)


@pytest.mark.parametrize("height", [binomial, poisson, negative_binomial, normal, gamma])
def test_distribution(height):
    explorer = bl.explore.distribution(height.__name__)
    for values in to_both_ends(explorer):
        parameters = {k: v for k, v in explorer.settings.items() if k not in ("lower", "upper")}
        lower, upper = sorted([values["lower"], values["upper"]])

        def expect(power, low, high, parameters=parameters):
            def term(y):
                return y**power * height(y, **parameters)

            if height in (normal, gamma):
                return quad(term, low, high)[0]
            return sum(map(term, range(low, high + 1)))

        everything = {normal: (-np.inf, np.inf), gamma: (0, np.inf)}.get(height, (0, 900))
        mean = expect(1, *everything)
        assert values["mean"] == pytest.approx(mean, abs=1e-7)
        assert values["variance"] == pytest.approx(expect(2, *everything) - mean**2, abs=1e-6)
        assert values["area"] == pytest.approx(expect(0, lower, upper), abs=1e-7)
        if height in (normal, gamma):
            rectangle = height((lower + upper) / 2, **parameters) * (upper - lower)
        else:
            rectangle = height((lower + upper) // 2, **parameters) * (upper - lower + 1)
        assert values["rectangle"] == pytest.approx(rectangle)
        assert values["density"][3] == pytest.approx(height(values["y"][3].item(), **parameters))


def test_an_empty_interval_where_the_density_is_infinite():
    values = bl.explore.gamma().set(shape=0.5, lower=0, upper=0).values
    assert values["area"] == values["rectangle"] == 0


def test_an_unknown_distribution():
    with pytest.raises(ValueError, match="Did you mean 'poisson'"):
        bl.explore.distribution("Poison")


def test_update_is_prior_times_likelihood():
    outcomes = [1, 0, 1, 1, 1, 0, 1, 1]
    for values in to_both_ends(bl.explore.update(outcomes)):
        a, b, n = values["a"], values["b"], values["n"]
        k = sum(outcomes[:n])

        def product(q, a=a, b=b, n=n, k=k):
            return q ** (a - 1) * (1 - q) ** (b - 1) * q**k * (1 - q) ** (n - k)

        total = quad(product, 0, 1, epsabs=0)[0]
        mean = quad(lambda q: q * product(q), 0, 1, epsabs=0)[0] / total
        assert values["survived"] == k
        assert values["posterior_mean"] == pytest.approx(mean)
        assert values["posterior"][1:-1] == pytest.approx(product(values["q"][1:-1]) / total)
        assert quad(product, *values["interval"], epsabs=0)[0] / total == pytest.approx(0.95)
        if n:
            assert values["q"][values["likelihood"].argmax()] == pytest.approx(k / n, abs=0.002)


@pytest.mark.parametrize("outcomes", [[], [1, 2], ["yes"], [[0, 1]], [1, np.nan], [1] * 1001])
def test_update_refuses_other_outcomes(outcomes):
    with pytest.raises(ValueError, match="each 1 .survived. or 0"):
        bl.explore.update(outcomes)


def test_logistic():
    explorer = bl.explore.logistic()
    for values in to_both_ends(explorer):
        odds = np.exp(values["beta1"] + values["beta2"] * values["x"])
        assert values["probability"] == pytest.approx(odds / (1 + odds))
        assert values["odds_ratio"] == pytest.approx(odds[20] / odds[0])
        assert values["beta1"] + values["beta2"] * values["midpoint"] == pytest.approx(0)
    assert explorer.frame(beta2=0).readouts["q is ½ at"] == "no one x"


def test_offset():
    for values in to_both_ends(explorer := bl.explore.offset()):
        design = np.column_stack([np.ones(60), values["x"]])
        for name, area in (("without", None), ("with", values["area"])):
            fit = sm.GLM(values["count"], design, sm.families.Poisson(), exposure=area).fit()
            assert values[f"slope_{name}"] == pytest.approx(fit.params[1], abs=1e-6)
            assert values[f"se_{name}"] == pytest.approx(fit.bse[1], rel=1e-3)
            assert values[f"curve_{name}"] == pytest.approx(np.exp(design @ fit.params))
        assert abs(values["slope_with"] - values["effect"]) < 2 * values["se_with"]
        found = np.corrcoef(values["x"], np.log(values["area"]))[0, 1]
        assert found == pytest.approx(values["correlation"], abs=0.05)
    for corner in (-1, 1):
        values = explorer.set(correlation=corner, effect=corner).values
        left, right = (ax.get_ylim()[1] for ax in explorer.figure.axes)
        assert values["count"].max() < left and (values["count"] / values["area"]).max() < right
