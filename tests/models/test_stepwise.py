import numpy as np
import pytest
from simulating import small

import bayeslab as bl


def seeds(terms, **options):
    return bl.GLM(f"y ~ {terms}", bl.load("seeds"), "binomial", trials="N", **options)


def test_a_main_effect_stays_while_its_interaction_does():
    # y ~ x + x:f has the lowest AIC of all, but is not reached by dropping f.
    assert seeds("x + x:f").fit().aic < seeds("x + f").fit().aic
    assert bl.stepwise(seeds("x * f")).steps["step"].tolist() == ["start", "- x:f"]


def test_scope_and_direction():
    assert bl.stepwise(seeds("x * f"), lower="f:x").fit.model.terms[-1] == "x:f[T.T]"
    assert len(bl.stepwise(seeds("x * f"), ".", direction="forward").steps) == 1
    assert len(bl.stepwise(seeds("1"), upper="x + f", direction="backward").steps) == 1
    assert bl.stepwise(seeds("1").fit(), upper="~ . + f").fit.model.formula == "y ~ f"
    assert bl.stepwise(seeds("x + f"), upper="~ .^2", lower=".").fit.model.formula == "y ~ x + f"
    with pytest.raises(ValueError, match="add 'f'"):
        bl.stepwise(seeds("x"), lower="f")


def test_offsets_and_priors_are_kept():
    data, prior = bl.load("survey").assign(z=np.arange(100) % 2), bl.Normal(1, 2)
    model = bl.GLM("y ~ x + z", data, "poisson", offset=np.log(data["A"]), priors={"x": prior})
    fit = bl.stepwise(model).fit
    assert fit.aic == pytest.approx(650.341, abs=0.02)
    assert fit.model.chosen_priors == {"x": prior}


def test_every_model_has_the_same_rows():
    data = small(z=[1, np.nan, 3, 2, 5, 1, 0, 4])
    with pytest.warns(bl.BayeslabWarning, match="Dropped 1 of 8") as caught:
        chosen = bl.stepwise(bl.GLM("w ~ 1", data), upper="x + z")
    assert len(caught) == 1
    assert chosen.steps["aic"][0] == pytest.approx(bl.GLM("w ~ 1", data.dropna()).fit().aic)


def test_a_step_that_cannot_be_fitted_is_reported():
    with pytest.warns(bl.BayeslabWarning, match=r"'\+ z' were passed over.*separation"):
        bl.stepwise(bl.GLM("b ~ 1", small(z=small()["b"]), "binomial"), upper="x + z")
