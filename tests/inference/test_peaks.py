"""No peak may be lost while R-hat and the ESS look fine. The files in tests/cases are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize
from two_peaks import KINDS, error

import bayeslab as bl
from bayeslab.inference import acceptance
from bayeslab.inference.target import Run

pytestmark = pytest.mark.filterwarnings("ignore::bayeslab.BayeslabWarning")
CASES = Path(__file__).parents[1] / "cases"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(5))
def test_each_peak_gets_its_share(kind, seed):
    assert abs(error(kind, seed)[0]) < 0.05


def test_a_curve_through_a_u():
    data = pd.read_csv(CASES / "ushape.csv")
    model = bl.GLM("y ~ x", data, link="log")
    assert [model.fit().estimates["x"], model.fit().deviance] == approx([1.247, 3249], rel=3e-4)
    normal = {
        "intercept": bl.Normal(model.priors["intercept"].mean, 2.5, centred=True),
        "x": bl.Normal(0, 2.5 / data["x"].std()),
    }
    assert (model.with_priors(normal).sample(seed=1).draws["x"] > 0).mean() == approx(
        0.82, abs=0.03
    )


def test_two_slopes_that_each_want_to_be_zero():
    spike = bl.StudentT(3, 0, 0.02)
    priors = {"intercept": bl.Normal(0, 100), "a": spike, "b": spike}
    model = bl.GLM("y ~ a + b", pd.read_csv(CASES / "two_peaks.csv"), "poisson", priors=priors)
    draws = model.sample(seed=1).draws
    assert (draws["a"] > draws["b"]).mean() == approx(0.78, abs=0.03)


@pytest.mark.parametrize("seed", range(12))
def test_a_fit_finds_the_higher_arm(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(-1, 1, 25))
    y = 10 * x**8 * np.exp(rng.normal(0, 0.2) * x) + rng.uniform(0.1, 0.5, 25)

    def least_rss(slope):  # the best intercept has a closed form
        curve = np.exp(slope * x)
        return y @ y - (y @ curve) ** 2 / (curve @ curve)

    best = optimize.brute(least_rss, [(-150, 150)], Ns=1500)[0]
    assert bl.GLM("y ~ x", {"x": x, "y": y}, link="log").fit().deviance <= least_rss(best) + 1e-6


def test_divergent_flights_bear_on_whether_a_run_is_accepted():
    draws = np.random.default_rng(0).standard_normal((1000, 4, 2))
    runs = [Run(draws, "hasty", divergent=0.1), Run(draws, "careful", divergent=0.0)]
    assert acceptance.first_good_run(lambda *_: runs, 1000, 4).method == "careful"
    with pytest.warns(bl.BayeslabWarning, match="10% of the sampler's flights diverged"):
        acceptance.first_good_run(lambda *_: runs[:1], 1000, 4)


def test_flights_into_a_funnel_are_counted_as_divergent():
    from bayeslab.inference.hamiltonian import Walkers
    from bayeslab.inference.modes import Mode
    from bayeslab.inference.proposal import Proposal

    class Funnel:
        size, cost = 2, 1

        def __call__(self, p):
            return -(p[:, 0] ** 2) / 18 - p[:, 0] - (p[:, 1] * np.exp(-p[:, 0])) ** 2 / 2

        def gradient(self, p):
            pull = p[:, 1] * np.exp(-2 * p[:, 0])
            return np.column_stack([-p[:, 0] / 9 - 1 + p[:, 1] * pull, -pull])

    modes = [Mode(np.zeros(2), np.eye(2), 0, True)]
    walkers = Walkers(Funnel(), modes, Proposal.at(modes), [], np.random.default_rng(0), 32)
    with np.errstate(all="ignore"):
        assert walkers.draw(100, 1)[1] > acceptance.FEW_DIVERGENT


def test_a_ridge_of_no_width_is_a_peak_of_its_own():
    from bayeslab.inference.modes import Mode, distinct

    ridge = Mode(np.zeros(2), np.ones((2, 2)), 1.0, True)
    bell, same_bell = (Mode(np.full(2, 5 + h), np.eye(2), h, True) for h in (0, 0.001))
    assert distinct([bell, ridge, same_bell]) == [ridge, bell]


@pytest.mark.parametrize("options", [{}, {"link": "log"}, {"family": "student_t"}])
def test_a_model_that_has_been_sampled_gives_the_draws_of_a_new_one(options):
    used, new = (bl.GLM("y ~ x", bl.load("flowers"), **options) for _ in range(2))
    used.sample(300, seed=2)
    assert (used.sample(seed=1).chains == new.sample(seed=1).chains).all()
