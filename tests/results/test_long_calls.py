"""A long call shows progress, and an interrupt in the middle of it loses nothing."""

import itertools
import pickle
import time

import numpy as np
import pandas as pd
import pytest

import bayeslab as bl
from bayeslab import blocks

rng = np.random.default_rng(0)
DATA = pd.DataFrame({"x": rng.normal(size=60), "z": rng.normal(size=60), "g": np.arange(60) % 6})
DATA["y"] = rng.poisson(np.exp(1 + DATA["x"] / 2))
PRIORS = {"a": bl.Normal(0, 2), "b": bl.Normal(0, 2)}


def counts(x, a, b):
    return bl.Poisson(np.exp(a + b * x))


MODELS = {
    "plain": lambda: bl.GLM("y ~ x + z", DATA, "poisson"),
    "grouped": lambda: bl.GLM("y ~ x + (1 | g)", DATA),
    "own": lambda: bl.Model(counts, DATA, "y", PRIORS),
}
VERBS = {
    "fit": lambda p: p.model.fit().summary(),
    "sample": lambda p: p.model.sample(100, seed=1).to_frame(),
    "predict": lambda p: p.predict(kind="observation"),
    "simulate": lambda p: p.simulate(seed=1),
    "effect": lambda p: p.effect("x").draws,
    "r_squared": lambda p: p.r_squared().draws,
    "loo": lambda p: p.loo("g", refits=1).pointwise,
    "compare": lambda p: bl.compare({"a": p, "b": p}, "dic"),
    "check": lambda p: [finding.value for finding in p.check().findings.values()],
    "sensitivity": lambda p: p.sensitivity().table,
}


@pytest.fixture(scope="module", params=MODELS)
def fresh(request):
    """Makes a posterior that has worked nothing out yet, and neither has its model."""
    run = MODELS[request.param]().sample(100, seed=1).run
    return lambda: bl.Posterior(MODELS[request.param](), run)


@pytest.mark.filterwarnings("ignore::bayeslab.BayeslabWarning")
@pytest.mark.parametrize("verb", VERBS)
def test_an_interrupt_half_way_changes_nothing(fresh, verb, monkeypatch):
    undisturbed, posterior, ticks, last = fresh(), fresh(), itertools.count(), None

    def tick(bar):
        if next(ticks) == last:
            raise KeyboardInterrupt

    monkeypatch.setattr(blocks._Bar, "tick", tick)
    expected = VERBS[verb](undisturbed)
    last, ticks = next(ticks) // 2, itertools.count()
    with pytest.raises(KeyboardInterrupt):
        VERBS[verb](posterior)
    np.testing.assert_array_equal(VERBS[verb](posterior), expected)
    assert pickle.dumps(posterior.draws) == pickle.dumps(undisturbed.draws)


def test_an_interrupted_linear_model_keeps_its_draws(monkeypatch):
    priors = {"intercept": {"mean": 0, "variance": 9}, "variance": {"shape": 1, "scale": 1}}
    lm = bl.LinearModel(DATA, "y", priors)
    before = lm.sample(seed=1).to_frame()

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(bl.GLM, "draw", interrupted)
    with pytest.raises(KeyboardInterrupt):
        lm.sample(seed=2)
    assert lm.posteriors_to_frame().equals(before)


def test_short_loops_that_add_up_to_a_long_call_share_one_bar(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    with blocks.working("Call"):
        for label in ("First", "Second"):
            for _ in blocks.progress(range(2), label):
                for _ in blocks.progress(range(1), "Inner"):
                    clock[0] += 1
        blocks.tick()
    *pictures, wiped, _ = capsys.readouterr().err.split("\r")
    labels = [picture.split("|")[0].strip() for picture in pictures if picture]
    assert labels == ["Second:   0%", "Second:  50%", "Call: 00:04"] and wiped.isspace()


def test_a_quick_call_shows_nothing(capsys):
    MODELS["plain"]().fit()
    assert capsys.readouterr().err == ""
