"""Draws against the posterior worked out on a dense grid, from SciPy's densities alone."""

from functools import reduce

import numpy as np
import pytest
from scipy import stats
from simulating import EXTRA, MODELS, log_density, small

import bayeslab as bl
from bayeslab.inference import independence, mixture

pytestmark = pytest.mark.filterwarnings("ignore:Prior and data conflict")


def in_scipy(prior):
    a, b, *c = prior.hyperparameters.values()
    return {
        bl.Normal: lambda: stats.norm(a, b),
        bl.StudentT: lambda: stats.t(a, b, *c),
        bl.Gamma: lambda: stats.gamma(a, scale=1 / b),
        bl.InverseGamma: lambda: stats.invgamma(a, scale=b),
        bl.LogNormal: lambda: stats.lognorm(b, scale=np.exp(a)),
    }[type(prior)]()


def marginals(model, grids, X, y, trials, offset):
    """For each parameter, the probability of each cell between its grid's points."""
    middles = [(grid[1:] + grid[:-1]) / 2 for grid in grids]
    axes, family = np.meshgrid(*middles, indexing="ij", sparse=True), model.family.name
    extra, priors = axes[-1] if family in EXTRA else None, model.chosen_priors
    log_p = sum(in_scipy(priors[n]).logpdf(a) for n, a in zip(model.parameters, axes, strict=True))
    with np.errstate(all="ignore"):
        for i in range(len(y)):
            eta = sum(x * beta for x, beta in zip(X[i], axes, strict=False)) + offset[i]
            log_p = log_p + log_density(y[i], family, model.link.name, eta, extra, trials[i])
    mass = np.nan_to_num(np.exp(log_p - np.nanmax(log_p)))
    mass *= reduce(np.multiply.outer, map(np.diff, grids))
    mass /= mass.sum()
    return [np.moveaxis(mass, j, 0).reshape(len(m), -1).sum(axis=1) for j, m in enumerate(middles)]


def assert_matches(posterior, grids, X, y, trials=None, offset=None):
    """Mean, sd and the 5% and 95% quantiles, each within 4.5 Monte Carlo standard errors."""
    trials = np.ones(len(y)) if trials is None else trials
    offset = np.zeros(len(y)) if offset is None else offset
    masses = marginals(posterior.model, grids, X, y, trials, offset)
    for name, grid, mass in zip(posterior.model.parameters, grids, masses, strict=True):
        draws = posterior.draws[name]
        assert max(mass[0], mass[-1]) < 2e-4, f"the grid cuts off {name}"
        middle = (grid[1:] + grid[:-1]) / 2
        mean = mass @ middle
        low, high = np.interp([0.05, 0.95], np.append(0, np.cumsum(mass)), grid)
        truths = [mean, mass @ (middle - mean) ** 2, 0.05, 0.95]
        figures = [draws, (draws - mean) ** 2, draws < low, draws < high]
        for what, values, truth in zip(["mean", "var", "5%", "95%"], figures, truths, strict=True):
            batches = values.T.reshape(40, -1).mean(axis=1)
            error = batches.std(ddof=1) / np.sqrt(40)
            assert abs(batches.mean() - truth) < 4.5 * error, (name, what, batches.mean(), truth)


@pytest.fixture(params=["chosen", "mixture", "hamiltonian"])
def sampler(request, monkeypatch):
    """Each case runs with the sampler that would be chosen, and with each that follows it."""
    if request.param == "hamiltonian":
        monkeypatch.setattr(mixture, "grow", lambda target, proposal, rng: (proposal, 0))
    if request.param != "chosen":
        monkeypatch.setattr(independence, "tune", lambda target, proposal, rng: (proposal, 0))


DATA = small(x=small()["x"] / 2 - 1)
X = np.column_stack([np.ones(8), DATA["x"]])


def grids_round(posterior, points):
    """Grids that reach well past the draws; `assert_matches` checks that they hold the mass."""
    grids = []
    for name, prior in posterior.model.priors.items():
        draws, logged = posterior.draws[name], prior.positive
        low, high = np.quantile(np.log(draws) if logged else draws, [0.0005, 0.9995])
        grid = np.linspace(low - (high - low) / 3, high + (high - low) / 3, points)
        grids.append(np.exp(grid) if logged else grid)
    return grids


@pytest.mark.parametrize("family, link", MODELS)
def test_eight_rows_under_informative_priors(family, link, sampler):
    response = {"binomial": "k", "gaussian": "w", "gamma": "w"}.get(family, "y")
    priors = {"intercept": bl.Normal(-0.2, 0.5), "x": bl.Normal(0.2, 0.3)}
    extra = {
        "variance": bl.InverseGamma(6, 5),
        "theta": bl.Gamma(4, 1),
        "shape": bl.LogNormal(1, 0.5),
    }
    priors |= {EXTRA[family]: extra[EXTRA[family]]} if family in EXTRA else {}
    trials = np.array([10, 10, 9, 9, 12, 8, 10, 11]) if family == "binomial" else None
    offset = np.log(DATA["A"].to_numpy()) / 2
    model = bl.GLM(
        f"{response} ~ x", DATA, family, link=link, trials=trials, offset=offset, priors=priors
    )
    posterior = model.sample(4000, seed=1)
    grids = grids_round(posterior, 71 if family in EXTRA else 151)
    assert_matches(posterior, grids, X, DATA[response], trials, offset)


@pytest.mark.parametrize(
    "family, y, slope",
    [
        ("binomial", [0, 0, 0, 0, 1, 1, 1, 1], bl.Normal(0, 5)),
        ("binomial", [0, 0, 0, 0, 1, 1, 1, 1], bl.StudentT(7, 0, 2.5)),
        ("poisson", [5, 0, 0, 0, 0, 0, 0, 0], bl.Normal(0, 5)),
        ("poisson", [0] * 8, bl.Normal(0, 2)),
        ("poisson", [9, 7, 5, 5, 4, 3, 3, 1], bl.Gamma(2, 1)),
        ("poisson", [2, 3, 9, 4, 15, 8, 30, 14], bl.StudentT(5, 0, 0.012)),  # two peaks
    ],
)
def test_where_a_normal_approximation_fails(family, y, slope, sampler):
    priors = {"intercept": bl.Normal(0, 3), "x": slope}
    posterior = bl.GLM("y ~ x", DATA.assign(y=y), family, priors=priors).sample(4000, seed=1)
    grids = grids_round(posterior, 501)
    if slope.heavy_tailed and slope.scale < 1:
        grids = [np.linspace(0, 3.5, 301), np.linspace(-0.3, 1.3, 1201)]
    assert_matches(posterior, grids, X, y)


def test_a_gaussian_model_with_student_t_priors():
    priors = {"intercept": bl.StudentT(5, 0, 1), "x": bl.StudentT(5, 0, 0.5)}
    priors["variance"] = bl.InverseGamma(5, 5)
    posterior = bl.GLM("w ~ x", DATA, priors=priors).sample(4000, seed=1)
    assert_matches(posterior, grids_round(posterior, 81), X, DATA["w"])


@pytest.mark.parametrize("sd", [10, 100, 1000])
def test_a_vague_prior_on_a_mean_that_could_be_zero(sd):
    y = np.array([0.5, 2, -1, 3, 1.5, 2.5, 0, 1, 3.5, 2, 1, 0.2, 2.2, 1.4])
    priors = {"intercept": bl.Normal(0, sd), "variance": bl.InverseGamma(3, 3)}
    posterior = bl.GLM("y ~ 1", {"y": y}, link="log", priors=priors).sample(8000, seed=1)
    intercept = np.append(np.linspace(-5 * sd, -5.1, 500), np.linspace(-5, 2, 500))
    assert_matches(posterior, [intercept, np.geomspace(0.2, 40, 100)], np.ones((14, 1)), y)


def test_a_narrow_peak_is_kept_beside_a_plateau_that_holds_nearly_everything():
    y = np.array([0.5, 2, -1, 3, 1.5, 2.5, 0, 1, 3.5, 2, 1, 0.2, 2.2, 1.4])
    priors = {"intercept": bl.Normal(0, 3000), "variance": bl.InverseGamma(3, 3)}
    draws = bl.GLM("y ~ 1", {"y": y}, link="log", priors=priors).sample(4000, seed=1).draws
    b = np.linspace(-5, 2, 2000)
    near, flat = (
        (3 + ((y - mean) ** 2).sum(axis=-1) / 2) ** -10 for mean in (np.exp(b)[:, None], 0)
    )
    peak = np.trapezoid(near * stats.norm.pdf(b, 0, 3000), b)  # with the variance integrated out
    share = peak / (peak + flat * stats.norm.cdf(-5, 0, 3000))
    assert (draws["intercept"] > -5).mean() == pytest.approx(share, rel=0.25)


def test_a_vague_prior_on_theta_reaches_the_poisson_limit():
    y = np.array([1, 9, 3, 12, 5, 2, 8, 14, 4, 6, 0, 7])
    priors = {"intercept": bl.Normal(0, 10), "theta": bl.InverseGamma(0.01, 0.01)}
    model = bl.GLM("y ~ 1", {"y": y}, "negative_binomial", priors=priors)
    b, theta = np.linspace(0, 4, 200)[:, None], np.geomspace(0.01, 1e6, 400)
    likelihood = sum(log_density(each, "negative_binomial", "log", b, theta) for each in y)
    by_theta = (np.exp(likelihood) * stats.norm.pdf(b, 0, 10)).sum(axis=0)
    mass = by_theta * np.diff(np.append(in_scipy(priors["theta"]).cdf(theta), 1))
    share = mass[theta > 1000].sum() / mass.sum()
    assert share > 0.05
    assert (model.sample(4000, seed=1).draws["theta"] > 1000).mean() == pytest.approx(
        share, abs=0.01
    )
    with pytest.raises(ValueError, match="theta is so vague"):
        model.with_priors({"theta": bl.InverseGamma(0.001, 0.001)}).sample(seed=1)


def linear(data, intercept, x, variance):
    priors = {"intercept": intercept, "x": x}
    priors = {name: {"mean": mean, "variance": v} for name, (mean, v) in priors.items()}
    priors["variance"] = dict(zip(["shape", "scale"], variance, strict=True))
    return bl.LinearModel(data, "w", priors).sample(10_000, seed=1)


def test_exact_draws_when_prior_and_data_conflict():
    data = DATA.assign(w=2 * DATA["x"] + np.tile([0.1, -0.1], 4))
    posterior = linear(data, (0, 0.04), (0, 0.047), (3, 0.02))
    assert 0.1 < (posterior.draws["x"] > 1.5).mean() < 0.9  # both peaks are there
    grids = [np.linspace(-1, 1.2, 111), np.linspace(-1.2, 2.4, 181), np.geomspace(1e-3, 80, 121)]
    assert_matches(posterior, grids, X, data["w"])


@pytest.mark.filterwarnings("ignore:.*rests on the priors alone")
@pytest.mark.parametrize("data", [DATA[3:4], DATA.assign(x=2.0)], ids=["one row", "collinear"])
def test_exact_draws_when_the_data_cannot_decide(data):
    posterior = linear(data, (1, 2), (-1, 0.5), (6, 10))
    design = np.column_stack([np.ones(len(data)), data["x"]])
    assert_matches(posterior, grids_round(posterior, 91), design, data["w"].to_numpy())
