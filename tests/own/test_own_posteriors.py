"""Models of one's own against a GLM, R's nls, and quadrature with SciPy's densities."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import bayeslab as bl
from bayeslab.distributions.categories import Ordinal

CALCIUM = bl.load("calcium")
UPTAKE = {"top": bl.Normal(4, 2), "rate": bl.Exponential(1), "sigma": bl.Exponential(1)}


def uptake(time, top, rate, sigma):
    return bl.Normal(top * (1 - np.exp(-rate * time)), sigma)


def assert_matches(posterior, grids, log_density):
    """Means and sds, from the middles of even cells that must hold the whole posterior."""
    middles = [(grid[1:] + grid[:-1]) / 2 for grid in grids]
    logs = log_density(*np.meshgrid(*middles, indexing="ij", sparse=True))
    mass = np.exp(logs - special.logsumexp(logs))
    for j, (name, row) in enumerate(posterior.summary().iterrows()):
        own = np.moveaxis(mass, j, 0).reshape(len(middles[j]), -1).sum(axis=1)
        mean = own @ middles[j]
        sd = np.sqrt(own @ (middles[j] - mean) ** 2)
        assert row["mean"] == approx(mean, abs=4 * sd / np.sqrt(row["ess"])), name
        assert row["sd"] == approx(sd, rel=0.06), name


def test_a_glm_by_hand_is_the_glm():
    def survival(x, f, N, intercept, slope, fed):
        return bl.Binomial(N, special.expit(intercept + slope * x + fed * (f == "T")))

    seeds, priors = bl.load("seeds"), [bl.Normal(0, 20), bl.Normal(0, 2), bl.Normal(0, 2)]
    own = bl.Model(
        survival, seeds, "y", dict(zip(["intercept", "slope", "fed"], priors, strict=True))
    )
    glm = bl.GLM("y ~ x + f", seeds, "binomial", trials="N")
    glm = glm.with_priors(dict(zip(glm.terms, priors, strict=True)))
    assert own.fit().summary().to_numpy() == approx(
        glm.fit().summary().to_numpy(), rel=1e-3, abs=1e-9
    )
    assert bl.compare({"own": own.fit(), "glm": glm.fit()})["difference"].max() < 1e-6
    new = {"x": [8, 11], "f": ["T", "C"], "N": 20}
    assert own.fit().predict(new).to_numpy() == approx(glm.fit().predict(new).to_numpy(), rel=1e-4)
    ours, theirs = own.sample(seed=1), glm.sample(seed=2)
    gaps = (ours.points.mean(axis=0) - theirs.points.mean(axis=0)) / theirs.points.std(axis=0)
    assert np.abs(gaps).max() < 0.1
    assert ours.points.std(axis=0) == approx(theirs.points.std(axis=0), rel=0.06)
    assert ours.simulate(new, seed=1).mean(axis=0) == approx(
        theirs.expected(new).mean(axis=0), abs=0.15
    )
    assert bl.compare({"own": ours, "glm": theirs})["difference"].max() < 0.5


def test_a_saturating_curve():
    model = bl.Model(uptake, CALCIUM, response="cal", priors=UPTAKE)
    assert model.fit().estimates[["top", "rate"]].tolist() == approx([4.30936, 0.20848], abs=1e-5)
    assert model.fit().log_likelihood == approx(-20.955, abs=5e-4)

    def log_density(top, rate, sigma):
        rss = sum((y - top * (1 - np.exp(-rate * t))) ** 2 for t, y in CALCIUM.to_numpy())
        return (
            stats.norm.logpdf(top, 4, 2) - rate - sigma - 27 * np.log(sigma) - rss / (2 * sigma**2)
        )

    grids = [np.linspace(3, 7.5, 90), np.linspace(0.05, 0.55, 100), np.linspace(0.3, 1.2, 50)]
    assert_matches(model.sample(8000, seed=1), grids, log_density)  # top has a long tail


@pytest.mark.parametrize(
    "top, rate", [(bl.LogNormal(0, 5), bl.HalfCauchy(10)), (bl.Normal(0, 1e4), bl.Uniform(0, 100))]
)
def test_the_fit_does_not_depend_on_the_priors(top, rate):
    model = bl.Model(
        uptake, CALCIUM, "cal", {"top": top, "rate": rate, "sigma": bl.HalfCauchy(100)}
    )
    assert model.fit().estimates[["top", "rate"]].tolist() == approx([4.30936, 0.20848], abs=1e-5)


def test_censored_survival_times():
    def weibull(time, status, log_scale, shape):
        z = shape * (np.log(time) - log_scale)
        return np.where(status == 1, np.log(shape / time) + z, 0) - np.exp(z)

    data, priors = bl.load("melanoma"), {"log_scale": bl.Normal(8, 3), "shape": bl.LogNormal(0, 1)}

    def log_density(log_scale, shape):
        time = stats.weibull_min(shape, scale=np.exp(log_scale))
        rows = sum(
            time.logpdf(t) if s == 1 else time.logsf(t)
            for t, s in data[["time", "status"]].to_numpy()
        )
        return rows + stats.norm.logpdf(log_scale, 8, 3) + stats.lognorm.logpdf(shape, 1)

    posterior = bl.Model(weibull, data, "time", priors).sample(seed=1)
    assert_matches(posterior, [np.linspace(8.2, 10.4, 60), np.linspace(0.5, 1.8, 60)], log_density)
    assert 1 < posterior.loo().n_parameters < 3
    for call in (posterior.predict, posterior.simulate, posterior.plot):
        with pytest.raises(ValueError, match="weibull.. returns a log-likelihood"):
            call()


def test_occupancy():
    def occupancy(seen, psi, p):
        return np.log(psi * bl.Binomial(4, p).density(seen) + (1 - psi) * (seen == 0))

    seen = np.repeat([0, 1, 2, 3], [22, 9, 5, 2])

    def log_density(psi, p):
        return sum(np.log(psi * stats.binom.pmf(y, 4, p) + (1 - psi) * (y == 0)) for y in seen)

    model = bl.Model(
        occupancy, {"seen": seen}, "seen", {"psi": bl.Beta(1, 1), "p": bl.Uniform(0, 1)}
    )
    assert_matches(model.sample(seed=1), [np.linspace(0, 1, 101)] * 2, log_density)


def test_a_change_point():
    def change(year, when, before, after):
        return bl.Poisson(np.where(year < when, before, after))

    year = np.arange(40)
    y = np.random.default_rng(1).poisson(np.where(year < 15, 3.5, 1.2))
    priors = {"when": bl.Uniform(0, 40), "before": bl.Gamma(2, 1), "after": bl.Gamma(2, 1)}

    def log_density(when, before, after):
        rows = sum(
            stats.poisson.logpmf(k, np.where(t < when, before, after)) for t, k in enumerate(y)
        )
        return rows + stats.gamma.logpdf(before, 2) + stats.gamma.logpdf(after, 2)

    model = bl.Model(change, {"year": year, "y": y}, "y", priors)
    grids = [np.linspace(0, 40, 81), np.linspace(0, 9, 46), np.linspace(0, 4, 41)]
    assert_matches(model.sample(2000, seed=1), grids, log_density)
    with pytest.raises(ValueError, match="no smooth peak.*model.sample"):
        model.fit()


def test_a_mixture_whose_labels_can_swap():
    def mixture(y, share, one, other):
        return np.log(
            share * bl.Normal(one, 1).density(y) + (1 - share) * bl.Normal(other, 1).density(y)
        )

    y = np.random.default_rng(0).normal([0] * 25 + [4] * 15)
    priors = {"share": bl.Beta(2, 2), "one": bl.Normal(1, 3), "other": bl.Normal(2, 3)}

    def log_density(share, one, other):
        rows = sum(
            np.log(share * stats.norm.pdf(k, one) + (1 - share) * stats.norm.pdf(k, other))
            for k in y
        )
        return rows + np.log(share * (1 - share)) - ((one - 1) ** 2 + (other - 2) ** 2) / 18

    model = bl.Model(mixture, {"y": y}, "y", priors)
    with pytest.warns(
        bl.BayeslabWarning, match="'one' and 'other' fit as well.*labels are swapped"
    ):
        posterior = model.sample(seed=1)
    assert_matches(posterior, [np.linspace(0, 1, 31), *[np.linspace(-1.5, 6, 61)] * 2], log_density)
    assert "labels are swapped" in repr(model.fit())


def test_a_product_cannot_be_taken_apart():
    priors = {"a": bl.LogNormal(0, 1), "b": bl.LogNormal(0, 1), "sigma": bl.Exponential(1)}
    model = bl.Model(
        lambda time, a, b, sigma: bl.Normal(a * b * time, sigma), CALCIUM, "cal", priors
    )
    with pytest.raises(ValueError, match="cannot tell 'a' and 'b' apart"):
        model.fit()
    with pytest.warns(bl.BayeslabWarning, match="cannot tell 'a' and 'b' apart"):
        draws = model.sample(seed=1).draws
    assert np.log(draws["a"] / draws["b"]).std() == approx(np.sqrt(2), rel=0.06)  # as in the prior


def test_thirty_parameters():
    names, rng = [f"m{j}" for j in range(30)], np.random.default_rng(0)
    g = np.arange(90) % 30
    terms = " + ".join(f"{name} * (g == {j})" for j, name in enumerate(names))
    function = eval(f"lambda g, {', '.join(names)}: bl.Normal({terms}, 1)")
    y = rng.normal(g / 10)
    posterior = bl.Model(
        function, {"g": g, "y": y}, "y", dict.fromkeys(names, bl.Normal(0, 2))
    ).sample(seed=1)
    assert posterior.points.mean(axis=0) == approx(np.bincount(g, y) / 3.25, abs=0.06)
    with pytest.raises(ValueError, match="the limit is 50"):
        bl.Model(function, {"y": y}, "y", {f"m{j}": bl.Normal(0, 1) for j in range(51)})


def with_if(time, a, b):
    return bl.Normal(a + (b if b > -99 else 0) * time, 1)


def with_mean(time, a, b):
    line = b * time
    return bl.Normal(a + line - line.mean() + b * TIMES.mean(), 1)


def row_by_row(time, a, b):
    if time < 0:
        return bl.Normal(0, 1)
    return bl.Normal(a + b * time, 1)


def with_math(time, a, b):
    return bl.Normal(math.fsum([a, b * time]), 1)


TIMES = CALCIUM["time"][::7].to_numpy()


@pytest.mark.parametrize("function", [with_if, with_mean, row_by_row, with_math])
def test_a_function_that_cannot_broadcast_is_still_right(function):
    data, priors = CALCIUM[::7], {"a": bl.Normal(0, 2), "b": bl.Normal(0, 1)}
    with pytest.warns(bl.BayeslabWarning, match="at a time. The answers are right, but slow"):
        posterior = bl.Model(function, data, "cal", priors).sample(250, seed=1)
    X = np.column_stack([np.ones(4), TIMES])
    covariance = np.linalg.inv(X.T @ X + np.diag([1 / 4, 1]))
    sd = np.sqrt(np.diag(covariance))
    assert (
        np.abs(posterior.points.mean(axis=0) - covariance @ X.T @ data["cal"]) < 0.15 * sd
    ).all()
    assert posterior.predict()["mean"].tolist() == approx(X @ posterior.points.mean(axis=0))


def test_a_column_summary_keeps_its_value_in_every_piece_of_the_rows():
    data = bl.load("engel")
    priors = {"a": bl.Normal(600, 200), "b": bl.Normal(0, 1), "s": bl.HalfNormal(200)}
    model = bl.Model(
        lambda income, a, b, s: bl.Normal(a + b * (income - income.mean()), s),
        data,
        "foodexp",
        priors,
    )
    posterior = model.sample(seed=1)
    draws = posterior.to_frame()
    mean = draws["a"].to_numpy()[:, None] + np.outer(
        draws["b"], data["income"] - data["income"].mean()
    )
    np.testing.assert_allclose(posterior.expected(), mean)
    assert model.fit().estimates["a"] == approx(data["foodexp"].mean())
    with pytest.raises(ValueError, match="depends on the others.*outside the function"):
        posterior.predict({"income": 500})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", [0, 2, 3])
def test_a_ridge_that_rises_for_ever_is_no_estimate_and_no_conflict(seed):
    time = CALCIUM["time"] / 5  # too short to see the curve bend
    y = np.random.default_rng(seed).normal(4 * (1 - np.exp(-0.2 * time)), 0.5)
    priors = UPTAKE | {"top": bl.LogNormal.between(1, 20), "rate": bl.LogNormal.between(0.02, 2)}
    model = bl.Model(uptake, {"time": time, "cal": y}, "cal", priors)
    with pytest.raises(ValueError, match="no smooth peak|where the likelihood is highest"):
        model.fit()
    assert 1 < np.median(model.sample(seed=0).draws["top"]) < 20


def test_an_ordinal_function_gives_each_ratings_probability():
    data, priors = {"y": [1, 2, 2, 2]}, {"eta": bl.Normal(0, 2)}
    fit = bl.Model(lambda eta: Ordinal(eta, [0]), data, "y", priors).fit()
    assert fit.probabilities()["mean"][0].to_dict() == approx({1: 0.25, 2: 0.75}, abs=1e-4)


def test_a_thin_tail_that_curves_away_is_not_missed():
    """Half a percent of the posterior lies where the drift fades out and the top makes up for it.

    Its 0.5% quantile is from 600,000 importance samples, and a long ensemble run agrees.
    """

    def curve(x, floor, top, rate, middle, drift):
        return floor + top / (1 + np.exp(-rate * (x - middle))) + drift * x

    def noisy(x, floor, top, rate, middle, drift, sigma):
        return bl.Normal(curve(x, floor, top, rate, middle, drift), sigma)

    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 100)
    data = {"x": x, "y": rng.normal(curve(x, 1, 4, 2, 5, 0.2), 0.5)}
    priors = dict.fromkeys(["floor", "top", "rate", "middle", "drift"], bl.LogNormal(0, 1.5))
    posterior = bl.Model(noisy, data, "y", priors | {"sigma": bl.HalfNormal(3)}).sample(
        4000, seed=1
    )
    assert posterior.method == "independence Metropolis"
    assert posterior.probability("drift < 0.0788") == approx(0.005, abs=0.0025)


def test_a_banana_keeps_its_thin_ends_without_flights():
    """The data fix a + 5b well and b badly: a straight ridge, which is bent in the logs."""
    x = np.linspace(4, 6, 40)
    y = np.random.default_rng(0).normal(3 + x / 2, 0.5)
    priors = dict.fromkeys("ab", bl.LogNormal(0, 1.5))
    model = bl.Model(lambda x, a, b: bl.Normal(a + b * x, 0.5), {"x": x, "y": y}, "y", priors)
    a, b = np.meshgrid(np.linspace(0.005, 7, 400), np.linspace(0.002, 1.4, 400), sparse=True)
    logs = stats.lognorm.logpdf(a, 1.5) + stats.lognorm.logpdf(b, 1.5)
    logs -= ((y - a[..., None] - b[..., None] * x) ** 2).sum(axis=-1) / 0.5
    below = special.softmax(logs).sum(axis=1).cumsum()
    posterior = model.sample(5000, seed=1)
    assert posterior.method == "independence Metropolis"
    for share in (0.01, 0.5, 0.99):
        place = np.searchsorted(below, share)
        found = np.mean(posterior.draws["b"] < b[place : place + 2].mean())
        assert found == approx(below[place], abs=4 * np.sqrt(share * (1 - share) / 5000))
