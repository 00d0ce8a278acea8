"""A model is judged by what it is, and not by how it was written."""

import numpy as np
import pandas as pd
import pytest

import bayeslab as bl
from bayeslab.course.exercises.answers import WrongForm
from bayeslab.course.exercises.model_kind import Model

TABLE = pd.DataFrame(
    {
        "x": [1, 2, 3, 4, 5, 6, 7, 8],
        "y": [2, 3, 9, 4, 15, 8, 30, 14],
        "A": [1, 2, 4, 1, 5, 2, 6, 2],
        "g": list("abababab"),
    }
)
PRIORS = {"intercept": bl.Normal(1, 2), "x": bl.Normal(0, 1)}


def glm(formula="y ~ x + g", table=TABLE, **options):
    return bl.GLM(formula, table, **{"family": "poisson", "exposure": "A"} | options)


def told(answer, solution):
    return Model().difference(Model().record(answer), Model().record(solution))


def test_other_spellings_of_one_model_pass():
    for same in [
        glm("y ~ g + center(x)"),
        glm("y ~ 0 + g + I(x / 1000)"),
        glm(table=TABLE[::-1]),
        glm(exposure=None, offset=np.log(TABLE["A"])),
        glm().fit(),
        glm().sample(seed=1),
    ]:
        assert told(same, glm()) == ""
    assert told(glm("y ~ g + x:g"), glm("y ~ x * g")) == ""


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"family": "negative_binomial"}, "family"),
        ({"table": TABLE[1:]}, "other rows"),
        ({"formula": "A ~ x + g"}, "response"),
        ({"formula": "y ~ x"}, "too many or too few"),
        ({"formula": "y ~ log(x) + g"}, "not the right ones"),
        ({"exposure": None}, "offset"),
        ({"exposure": None, "offset": "A"}, "offset"),
        ({"priors": PRIORS}, "priors"),
    ],
)
def test_the_part_that_differs_is_named(change, part):
    assert part in told(glm(**change), glm())


def test_priors_count_unless_the_solution_is_a_fit():
    solution = glm(priors=PRIORS)
    assert told(glm("y ~ g + x", priors=dict(reversed(PRIORS.items()))), solution) == ""
    assert told(solution, glm().fit()) == ""
    swapped = dict(zip(PRIORS, reversed(PRIORS.values()), strict=True))
    assert "priors" in told(glm(priors=swapped), solution)
    assert "priors" in told(
        glm("y ~ I(x - 4) + g", priors={"intercept": bl.Normal(1, 2)}), solution
    )


def test_a_posterior_is_needed_only_when_asked_for():
    posterior = glm().sample(seed=1)
    assert told(glm().sample(seed=2), posterior) == ""
    assert ".sample()" in told(glm(), posterior) == told(glm().sample_prior(seed=1), posterior)


def test_a_linear_model_is_the_gaussian_glm():
    priors = {"intercept": {"mean": 1, "variance": 4}, "x": {"mean": 0, "variance": 1}}
    linear = bl.LinearModel(TABLE, "y", priors | {"variance": {"shape": 2, "scale": 3}})
    gaussian = bl.GLM("y ~ x", TABLE, priors=PRIORS | {"variance": bl.InverseGamma(2, 3)})
    assert told(linear, gaussian) == ""
    for wrong in (bl.LinearModel(), bl.GLM, TABLE, "y ~ x"):
        with pytest.raises(WrongForm):
            Model().record(wrong)
