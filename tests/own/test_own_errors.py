"""Each slip is reported in the words of the student's own function."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayeslab as bl

DATA = {"x": [1.0, 2, 3, 4], "y": [1.0, 3, 2, 5]}
PRIORS = {"a": bl.Normal(0, 1), "s": bl.Exponential(1)}


def line(x, a, s):
    return bl.Normal(a * x, s)


def broken(x, a, s):
    return bl.Normal(a * x + offset, s)  # noqa: F821


def silent(x, a, s):
    bl.Normal(a * x, s)


@pytest.mark.parametrize(
    "function, priors, message",
    [
        (lambda X, a, s: line(X, a, s), {}, "'X'.*neither a column.*Did you mean 'x'"),
        (line, {"x": bl.Normal(0, 1)}, "'x'.*line.*both a column"),
        (line, {"b": bl.Normal(0, 1)}, "prior for 'b', but line.. has no such argument"),
        (line, {"s": bl.Normal(1, 1)}, r"line\(a=.*, s=-.*\).*sd of a Normal.*above zero"),
        (line, {"s": bl.Poisson(1)}, "one continuous distribution"),
        (lambda x, a, s: bl.Normal(1, s + a * x), {}, "sd of a Normal.*above zero, not -"),
        (lambda x, a, s: bl.Normal(np.log(a * x), s), {"a": bl.Normal(1, 1)}, r"a=-.*nan"),
        (lambda y, a, s: -np.sqrt(a + y) - s, {}, r"a=-.*NaN.*where y = 1.0"),
        (lambda x, a, s: bl.Binomial(5, s * x + 0 * a), {}, "probability lies from 0 to 1"),
        (lambda x, a, s: bl.Normal(a * x[:2], s), {}, r"shape \(2,\).*each of the 4 rows"),
        (lambda y, a, s: stats.norm.logpdf(y, a, s).sum(), {}, "single number.*Do not add"),
        (lambda y, a, s: stats.norm.pdf(y, a, s), {}, "take np.log"),
        (lambda x, a, s: a * x + s, {}, "If they are means, return a distribution"),
        (lambda x, a, s: stats.norm(a * x, s), {}, "must return a distribution"),
        (lambda x, a, s: bl.Beta(s, np.exp(a * x)), {}, "'y' has 1, 3, 2 in rows.*never give"),
        (lambda x, a, s: line(x, a + np.random.default_rng().random(), s), {}, "random numbers"),
        (broken, {}, r"broken\(a=0, s=.*at `return bl.Normal.*NameError"),
        (silent, {}, "is a return missing"),
        (lambda *x: 0, {}, "plain name"),
    ],
)
def test_slips(function, priors, message):
    with pytest.raises(ValueError, match=message):
        bl.Model(function, DATA, "y", PRIORS | priors)


def test_the_response_must_be_a_column():
    with pytest.raises(ValueError, match="no column 'Y'. Did you mean 'y'"):
        bl.Model(line, DATA, "Y", PRIORS)
    with pytest.raises(ValueError, match="say of what"):
        bl.Model(line, DATA, priors=PRIORS)


def test_a_changed_prior_is_tried_too():
    model = bl.Model(
        lambda x, a, s: bl.Normal(x, s + a), DATA, "y", PRIORS | {"a": bl.Normal(9, 1)}
    )
    with pytest.raises(ValueError, match="makes no sense, though the priors allow"):
        model.with_priors({"a": bl.Normal(0, 1)}).sample()


def test_incomplete_rows_are_dropped_and_overflow_is_no_mistake():
    data = {"x": [1, 2, None, 400], "y": [1, 3, 2, 5], "unused": [None] * 4}
    priors = {"a": bl.Normal(0, 1000), "b": bl.Normal(0, 1000)}
    with pytest.warns(bl.BayeslabWarning, match="Dropped 1 of 4 rows.*'x'"):
        model = bl.Model(lambda x, a, b: bl.Poisson(np.exp(a + b * x)), data, "y", priors)
        glm = bl.GLM("y ~ x", data, "poisson")
    assert model.fit().estimates.tolist() == pytest.approx(glm.fit().estimates.tolist(), rel=1e-5)


def test_a_later_cell_cannot_change_a_models_answers():
    notebook = {"bl": bl, "centre": 2.5}
    exec("def line(x, a, s): return bl.Normal(a * (x - centre), s)", notebook)
    posterior = bl.Model(notebook["line"], DATA, "y", PRIORS).sample(seed=1)
    before = posterior.predict({"x": 9})
    notebook["centre"] = 100
    for call in (lambda: posterior.predict({"x": 9}), posterior.waic, posterior.model.sample):
        with pytest.raises(RuntimeError, match="'centre', which has changed"):
            call()
    notebook["centre"] = 2.5
    assert posterior.predict({"x": 9}).equals(before)


@pytest.mark.parametrize(
    "setup, shifted, change",
    [
        ("c = 2\ndef f(x): return x - c", "f(x)", "c = 3"),
        ("c = 2\ndef g(): return c\ndef f(x): return x - g()", "f(x)", "c = 3"),
        ("def f(x): return x - 2", "f(x)", "def f(x): return x - 3"),
        ("def f(x, c=2): return x - c", "f(x)", "def f(x, c=3): return x - c"),
        ("def f(c): return lambda x: x - c\ng = f(2)", "g(x)", "g = f(3)"),
        ("c = 2\nf = np.vectorize(lambda x: x - c)", "f(x)", "c = 3"),
        ("c = 2", "sum(x - c for _ in [0])", "c = 3"),
        ("c = {'x': [2]}", "x - c['x'][0]", "c['x'][0] = 3"),
        ("b = c = [2]", "x - b[0] - c[0]", "c = [3]"),
        ("c = 2\ndef f(x, n=1): return f(x, 0) if n else x - c", "f(x)", "c = 3"),
        ("c = np.ones(2)", "x - c[1]", "c[1] = 3"),
        ("c = pd.DataFrame({'x': [2]})", "x - c['x'].mean()", "c['x'] *= 2"),
        ("class C: size = 2\nc = C()", "x - c.size", "c.size = 3"),
    ],
)
def test_a_change_is_noticed_however_the_function_reaches_it(setup, shifted, change):
    notebook = {"__name__": "__main__", "bl": bl, "np": np, "pd": pd}
    cell = f"{setup}\ndef line(x, a, s): return bl.Normal(a * ({shifted}), s)"
    exec(cell, notebook)
    fit = bl.Model(notebook["line"], DATA, "y", PRIORS).fit()
    before = fit.predict({"x": 9})
    exec(change, notebook)
    with pytest.raises(RuntimeError, match="which has changed"):
        fit.predict({"x": 9})
    exec(f"\n\n{cell}", notebook)  # running the cell again puts it back
    assert fit.predict({"x": 9}).equals(before)


def test_changes_that_cannot_matter_are_let_be():
    table, calls = pd.DataFrame(DATA), []

    def line(x, a, s):
        calls.append(1)
        return bl.Normal(a * (x - table["x"].mean()), s)

    fit = bl.Model(line, table, "y", PRIORS).fit()
    table["fitted"] = fit.predict()["mean"]
    assert fit.predict()["mean"].tolist() == table["fitted"].tolist()


def test_a_parameter_that_cannot_be_zero_has_no_p_value_and_stays_in_range():
    fit = bl.Model(line, DATA, "y", PRIORS).fit()
    a, s = (fit.summary(0.999).loc[name] for name in "as")
    assert a["p_value"] == pytest.approx(2 * stats.norm.sf(a["estimate"] / a["se"]))
    assert np.isnan(s["p_value"]) and "nan" not in repr(fit) + fit.report()
    # The log of a normal's sd has the standard error 1 ÷ √(2n).
    ends = s["estimate"] * np.exp(stats.norm.ppf([0.0005, 0.9995]) / np.sqrt(8))
    assert [s["lower"], s["upper"]] == pytest.approx(ends, rel=1e-3)
