"""The Metropolis explorer, against the algorithm written out here."""

import numpy as np
import pytest
from exploring import to_both_ends
from scipy import stats

import bayeslab as bl

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::bayeslab.BayeslabWarning")
X, Y = np.arange(1, 9), np.array([2, 3, 9, 4, 15, 8, 30, 14])


def poisson(a, b):
    log_prior = stats.norm.logpdf(a, 1, 2) + stats.norm.logpdf(b, 0, 0.1)
    eta = a[:, None] + b[:, None] * X
    return (Y * eta - np.exp(eta)).sum(axis=1) + log_prior


def normal(mean, variance):
    log_prior = stats.norm.logpdf(mean, 0, 50) + stats.invgamma.logpdf(variance, 3, scale=200)
    each = stats.norm.logpdf(Y, mean[:, None], np.sqrt(abs(variance))[:, None])
    return each.sum(axis=1) + log_prior


@pytest.mark.parametrize(
    ("formula", "family", "priors", "log_posterior"),
    [
        ("y ~ x", "poisson", {"x": bl.Normal(0, 0.1), "intercept": bl.Normal(1, 2)}, poisson),
        (
            "y ~ 1",
            "gaussian",
            {"intercept": bl.Normal(0, 50), "variance": bl.InverseGamma(3, 200)},
            normal,
        ),
    ],
)
def test_every_step_follows_the_rule(formula, family, priors, log_posterior):
    model = bl.GLM(formula, {"x": X, "y": Y}, family, priors=priors)
    for values in to_both_ends(bl.explore.sampler(model)):
        chain, proposals = values["chain"], values["proposals"]
        assert len(chain) == values["steps"] + 1
        ratios = np.exp(log_posterior(*proposals.T) - log_posterior(*chain[:-1].T))
        assert values["ratios"] == pytest.approx(ratios)
        moved = values["uniforms"] < ratios
        assert np.array_equal(chain[1:], np.where(moved[:, None], proposals, chain[:-1]))
        assert not len(moved) or values["acceptance_rate"] == moved.mean()


def test_the_chain_finds_the_posterior_and_step_size_sets_the_acceptance_rate():
    explorer = bl.explore.sampler().set(steps=500)
    rates = [explorer.set(step_size=size).values["acceptance_rate"] for size in (0.05, 30, 1.7)]
    assert rates[0] > 0.85 and rates[1] < 0.03 and 0.25 < rates[2] < 0.45  # 0.35 for a 2-d normal
    fit = bl.GLM("y ~ center(x)", bl.load("seeds"), "binomial", trials="N").fit().summary()
    kept = explorer.values["chain"][100:]
    assert (abs(kept.mean(axis=0) - fit["estimate"]) < 0.5 * fit["se"]).all()
    assert kept.std(axis=0) == pytest.approx(fit["se"].to_numpy(), rel=0.25)

    explorer.set(steps=499)
    for _ in range(2):
        explorer.buttons["One step"].click()
    assert np.array_equal(explorer.values["chain"][100:], kept)


def test_a_model_with_three_parameters():
    with pytest.raises(ValueError, match="'intercept', 'x' and 'sigma'"):
        bl.explore.sampler(bl.GLM("y ~ x", {"x": X, "y": Y}))


def test_few_moves_and_far_proposals_can_be_seen():
    explorer = bl.explore.sampler().set(steps=500, step_size=30)
    values, (ax, trace, _) = explorer.values, explorer.figure.axes
    moves = len(np.unique(values["chain"], axis=0)) - 1
    assert explorer.frame().readouts["accepted so far"] == f"{moves} of 500 = {moves / 5:.1f}%"
    marks = np.vstack([line.get_xydata() for line in ax.lines if "rejected" in line.get_label()])
    assert len(marks) == 500 - moves
    assert ax.viewLim.count_contains(marks) == len(marks)
    (last,) = [line for line in ax.lines if line.get_label() == "last proposal"]
    assert not ax.viewLim.contains(*values["proposals"][-1])
    assert ax.viewLim.contains(*last.get_xydata()[-1]) and last.get_marker() == "P"
    explorer.set(steps=1)
    assert np.ptp(trace.transData.transform(trace.lines[0].get_xydata())[:, 0]) > 40  # pixels
