"""`priors`, against posteriors worked out here by quadrature."""

import gc
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from exploring import to_both_ends
from ipywidgets.widgets.widget import _instances
from scipy import special, stats

import bayeslab as bl
from bayeslab.messages import warn

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::bayeslab.BayeslabWarning")


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """A pause of the machine's must not send a move to the quicker, rougher method."""
    monkeypatch.setattr("bayeslab.explore.patience.PATIENCE", 1000)


@pytest.fixture(scope="module")
def seeds():
    return bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")


def agrees(values, name, grid, weights):
    """Whether a parameter's mean, sd and curve are those of a weighted grid."""
    weights = weights / weights.sum()
    mean = weights @ grid
    sd = np.sqrt(weights @ (grid - mean) ** 2)
    assert values["means"][name] == pytest.approx(mean, abs=0.07 * sd)
    assert values["sds"][name] == pytest.approx(sd, rel=0.06)
    truth = weights / (grid[1] - grid[0])
    drawn = np.interp(grid, *values["densities"][name]["posterior"])
    assert np.abs(drawn - truth).max() < 0.07 * truth.max()


def test_a_logistic_posterior_at_both_ends_of_every_slider():
    data = bl.load("seeds").assign(x=lambda d: d.x - 10)
    normal = {"intercept": bl.Normal(0, 2), "x": bl.Normal(0, 1)}
    model = bl.GLM("y ~ x", data, family="binomial", trials="N", priors=normal)
    for values in to_both_ends(bl.explore.priors(model)):
        rows = data.iloc[values["rows_used"]]
        assert len(rows) == values["rows"]
        axes = [values["means"][n] + values["sds"][n] * np.linspace(-7, 7, 81) for n in normal]
        a, b = np.meshgrid(*axes, indexing="ij")
        eta = a[..., None] + b[..., None] * rows.x.to_numpy()
        log = (rows.y.to_numpy() * eta - 8 * np.logaddexp(0, eta)).sum(axis=-1)
        for name, grid in (("intercept", a), ("x", b)):
            prior = stats.norm(values[f"{name}_mean"], values[f"{name}_sd"])
            log += prior.logpdf(grid)
            x, height = values["densities"][name]["prior"]
            assert height == pytest.approx(prior.pdf(x))
        weights = np.exp(log - log.max())
        agrees(values, "intercept", axes[0], weights.sum(axis=1))
        agrees(values, "x", axes[1], weights.sum(axis=0))
        for place in (0, 30, -1):
            curve = 8 * special.expit(a + b * values["x"][0, place])
            for edge, share in (("lower", 0.025), ("median", 0.5), ("upper", 0.975)):
                below = weights[curve < values[edge][0, place]].sum() / weights.sum()
                assert below == pytest.approx(share, abs=0.04 if share == 0.5 else 0.012)


def test_a_linear_model_at_both_ends_of_every_slider():
    data = bl.load("engel").iloc[:30].rename(columns={"income": "pay in $"})
    vague = {"mean": 0, "variance": 1e6}
    given = {"pay in $": vague, "variance": {"shape": 3, "scale": 2e4}, "intercept": vague}
    lm = bl.LinearModel(data, "foodexp", given)
    explorer = bl.explore.priors(lm)
    assert explorer.priors == given
    for values in to_both_ends(explorer):
        rows, names = data.iloc[values["rows_used"]], ["intercept", "pay in $"]
        X, y = np.column_stack([np.ones(len(rows)), rows["pay in $"]]), rows.foodexp.to_numpy()
        m, V = (np.array([values[f"{n}_{each}"] for n in names]) for each in ("mean", "variance"))
        # Given the variance v, y is normal with covariance X V Xᵀ + v I.
        v = np.exp(np.linspace(-2, 25, 4000))
        d, U = np.linalg.eigh(X * V @ X.T)
        total, r = d.clip(0) + v[:, None], U.T @ (y - X @ m)
        log = stats.invgamma.logpdf(v, values["variance_shape"], scale=values["variance_scale"])
        log += np.log(v) - (np.log(total) + r**2 / total).sum(axis=1) / 2
        weights = np.exp(log - special.logsumexp(log))
        covariance = np.linalg.inv(X.T @ X / v[:, None, None] + np.diag(1 / V))
        means = np.einsum("vij,vj->vi", covariance, X.T @ y / v[:, None] + m / V)
        for j, name in enumerate(names):
            mean = weights @ means[:, j]
            sd = np.sqrt(weights @ (covariance[:, j, j] + (means[:, j] - mean) ** 2))
            assert values["means"][name] == pytest.approx(mean, abs=0.06 * sd)
            assert values["sds"][name] == pytest.approx(sd, rel=0.05)
        drawn = np.interp(np.log(v), *values["densities"]["variance"]["posterior"])
        truth = weights / np.log(v[1] / v[0])
        assert np.abs(drawn - truth).max() < 0.08 * truth.max()
    assert lm.priors == given and lm.posteriors is None

    explorer.set({"pay in $_variance": 0.04}, variance_shape=5)
    lm.priors = explorer.priors
    assert lm.priors["pay in $"] == {"mean": 0, "variance": 0.04}
    assert np.array_equal(lm.sample(seed=1).points, explorer.posterior.points)


def test_the_chosen_priors_give_the_very_posterior_on_show(seeds):
    explorer = bl.explore.priors(seeds, seed=5)
    assert explorer.priors == seeds.priors
    explorer.set({"f[T.T]_sd": 2}, x_mean=1.5, intercept_sd=1)
    again = bl.GLM("y ~ x + f", seeds.data, "binomial", trials="N", priors=explorer.priors)
    summary = again.sample(seed=5).summary()
    assert explorer.values["means"] == pytest.approx(summary["mean"].to_dict())
    assert explorer.values["sds"] == pytest.approx(summary["sd"].to_dict())
    explorer.set(rows=7)
    assert len(explorer.model.data) == 100 and len(explorer.posterior.model.data) == 7
    assert seeds.chosen_priors == {}


def test_a_centred_prior_is_drawn_against_the_posterior_of_the_same_quantity(seeds):
    explorer = bl.explore.priors(seeds)
    at_means = explorer.posterior.points @ [1, seeds.data.x.mean(), 0.5]
    x, height = explorer.values["densities"]["intercept"]["posterior"]
    assert np.average(x, weights=height) == pytest.approx(at_means.mean(), abs=0.005)
    assert "mean ± sd of intercept (centred)" in explorer.frame().readouts


def test_prior_curves_come_from_the_prior(seeds):
    tight = {"intercept_mean": 1, "x_mean": -1, "f[T.T]_mean": 2}
    tight |= {f"{name}_sd": 0.01 for name in seeds.terms}
    values = bl.explore.priors(seeds).set(tight, rows=0).values
    eta = 1 - (values["x"] - seeds.data.x.mean()) + 2 * np.array([[-0.5], [0.5]])
    assert np.abs(values["prior_curves"] - 8 * special.expit(eta)).max() < 0.2


@pytest.mark.parametrize(("rows", "pixels"), [(100, 0.2), (20, 0.5), (5, 1.5)])
def test_the_picture_does_not_shimmer(seeds, rows, pixels):
    """Shimmer is how far each frame is from the mean of its neighbours."""
    explorer = bl.explore.priors(seeds).set(rows=rows)
    frames = [explorer.set(x_mean=mean).values for mean in np.arange(0.5, 1, 0.05)]
    edges = np.array([[each["lower"], each["upper"]] for each in frames]) * 190 / 8.8
    assert np.median(np.abs(np.diff(edges, 2, axis=0)).max(axis=(1, 2, 3))) / 2 < pixels
    grid = np.linspace(-2, 6, 400)
    curves = np.array([np.interp(grid, *f["densities"]["x"]["posterior"]) for f in frames])
    assert np.median(np.abs(np.diff(curves, 2, axis=0)).max(axis=1)) / 2 < 0.01 * curves.max()


def awkward():
    rng = np.random.default_rng(1)
    x = rng.normal(size=40)
    columns = {
        "$y$ <b>": 1e-9 * (x + rng.normal(size=40)) + 5e-8,
        "time in ms": 1.7e12 + 1e9 * x,
        "g $": rng.choice(["$a$", "_b", r"\frac"], 40),
        "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(40) * 9, "D"),
        "self": x,
        "k": rng.negative_binomial(3, 0.3, 40),
        "w": rng.gamma(4, size=40),
        "b": x > 0,
    }
    return pd.DataFrame(columns)


EVERY_CLASS = {"intercept": bl.StudentT(3, 0, 2), "self": bl.LogNormal(-1, 1)}


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("k ~ 1", {"family": "poisson", "exposure": "w"}),
        ("k ~ when", {"family": "negative_binomial"}),
        ("`$y$ <b>` ~ `time in ms` + `g $`", {}),
        ("w ~ `g $`", {"family": "gamma", "priors": {"shape": bl.InverseGamma(3, 9)}}),
        ("k ~ self", {"family": "poisson", "priors": EVERY_CLASS}),
        ("b ~ self", {"family": "binomial", "link": "probit"}),  # separated
    ],
)
def test_any_model_at_both_ends_of_every_slider(formula, options):
    model = bl.GLM(formula, awkward(), **options)
    explorer = bl.explore.priors(model)
    for values in to_both_ends(explorer):
        posterior = values["posterior"]
        assert posterior.model.priors == explorer.priors
        assert (values["lower"] <= values["median"]).all()
        assert (values["median"] <= values["upper"]).all()
        for densities in values["densities"].values():
            assert np.trapezoid(*densities["posterior"][::-1]) == pytest.approx(1, abs=0.05)
    with warnings.catch_warnings(action="ignore", category=bl.BayeslabWarning):
        size = len(explorer.posterior.chains)
        assert np.array_equal(model.sample(size, seed=1).points, explorer.posterior.points)


def test_with_many_parameters_a_menu_fills_the_last_panel():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 9))).add_prefix("x")
    model = bl.GLM("x0 ~ .", data)
    explorer = bl.explore.priors(model)
    assert list(explorer.values["densities"]) == ["intercept", "x1", "x2", "x3"]
    explorer.set(parameter="x7", x7_sd=0.01).set(parameter="sigma")
    assert explorer.figure.axes[-1].get_title("left") == "sigma"
    assert {"sigma_sd", "x2_sd"} <= set(explorer.choices())
    assert not {"x7_sd", "x3_sd"} & set(explorer.choices())
    assert explorer.values["sds"]["x7"] == pytest.approx(0.01, rel=0.05)  # hidden, and still set
    assert list(bl.explore.priors(model, show="x5").controls) == ["rows", "x5_mean", "x5_sd"]


def test_a_conflict_is_a_note_and_goes_when_it_is_over(seeds):
    explorer = bl.explore.priors(seeds).set(x_mean=-1, x_sd=0.1)
    assert "conflict" in explorer.values["note"]
    assert explorer.reset().values["note"] == ""


def test_two_on_one_model_share_nothing_and_a_closed_one_is_freed(seeds):
    first, before = bl.explore.priors(seeds), set(_instances)
    picture = first.image.value
    second = bl.explore.priors(seeds).set(x_sd=0.01, rows=30)
    assert first.set().image.value == picture and first.priors == seeds.priors
    second.close()
    second = weakref.ref(second)
    gc.collect()
    assert second() is None and set(_instances) <= before


def test_bad_arguments(seeds):
    with pytest.raises(ValueError, match="Did you mean 'intercept'"):
        bl.explore.priors(seeds, show=["Intercept"])
    with pytest.raises(ValueError, match="at least one parameter"):
        bl.explore.priors(seeds, show=[])
    with pytest.raises(TypeError, match="use its .model"):
        bl.explore.priors(seeds.fit())
    with pytest.raises(TypeError, match="seed must be a whole number"):
        bl.explore.priors(seeds, seed=None)
    with pytest.raises(ValueError, match="no rows"):
        bl.explore.priors(seeds.with_rows(0))


@pytest.mark.parametrize(
    ("shape", "rows", "words"),
    [(1, 0, "both infinite"), (2, 0, "± ∞"), (0.5, 1, "both infinite"), (1, 2, "± ∞"), (1, 3, "")],
)
def test_moments_that_are_infinite_are_not_printed_as_numbers(shape, rows, words):
    """Far out, the posterior of a variance is an inverse gamma with shape + rows / 2."""
    priors = {"intercept": bl.Normal(0, 1), "variance": bl.InverseGamma(shape, 1)}
    model = bl.GLM("y ~ 1", {"y": [0.3, -1.2, 0.8, 2.0]}, priors=priors)
    text = bl.explore.priors(model).frame(rows=rows).readouts["mean ± sd of variance"]
    assert words in text and ("∞" in text or "infinite" in text) == bool(words)


def test_a_cauchy_prior_has_no_mean_until_there_are_data(seeds):
    explorer = bl.explore.priors(seeds.with_priors({"x": bl.StudentT(1, 0, 1)}))
    assert explorer.frame(rows=0).readouts["mean ± sd of x"] == "neither exists"
    assert explorer.frame().readouts["mean ± sd of x"].endswith("± 0.14")


def test_a_move_leaves_the_warnings_of_other_threads_alone(seeds, monkeypatch):
    explorer, sample = bl.explore.priors(seeds), bl.GLM.sample

    def interrupted(*arguments, **options):
        with ThreadPoolExecutor() as other:
            other.submit(warn, "From another cell.").result()
        return sample(*arguments, **options)

    monkeypatch.setattr(bl.GLM, "sample", interrupted)
    with pytest.warns(bl.BayeslabWarning, match="another cell"):
        assert explorer.set(rows=50).values["note"] == ""


def test_every_conflict_has_its_note_and_a_centred_prior_is_called_so(seeds):
    explorer = bl.explore.priors(seeds)
    assert explorer.choices()["intercept_sd"].label == "sd of intercept (centred)"
    note = explorer.frame(x_mean=0, x_sd=0.05, intercept_mean=3, intercept_sd=0.05).note
    assert "'x' expects" in note and "'intercept' (centred) expects" in note

    priors = {"x": bl.Normal(5, 0.01), "variance": bl.InverseGamma(1000, 1e5)}
    note = bl.explore.priors(bl.GLM("y ~ x", bl.load("flowers"), priors=priors)).values["note"]
    assert "'x' expects" in note and "'variance' expects" in note


def test_a_default_prior_keeps_its_tails_until_it_is_moved(seeds):
    explorer, default = bl.explore.priors(seeds), seeds.priors["x"]
    assert explorer.settings["x_sd"] == pytest.approx(stats.t(3, scale=default.scale).std())
    assert explorer.set(x_sd=0.5).priors == seeds.priors | {"x": bl.Normal(0, 0.5)}
    assert explorer.reset().priors["x"] == default and explorer.model.chosen_priors == {}
