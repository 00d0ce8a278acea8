"""New rows are coded as the model's own were, whether or not formulaic builds them."""

import numpy as np
import pandas as pd
import pytest

import bayeslab as bl
from bayeslab.shortcuts.columns import by_name

rng = np.random.default_rng(0)
DATA = pd.DataFrame(rng.normal(size=(60, 3)), columns=["y", "x", "Intercept"])
DATA = DATA.assign(f=rng.choice(list("abc"), 60), t=rng.random(60) < 0.5)
DATA = DATA.assign(odd=rng.choice(["u", "T.u", "v"], 60), colon=rng.choice(["a:b", "a"], 60))


@pytest.mark.parametrize(
    "right",
    [
        "x * f * t",
        "0 + f:t",
        "f + f:log(x + 9)",
        "0 + odd",
        "x * colon",
        "Intercept * f",
        "C(f, Sum)",
    ],
)
def test_the_same_rows_get_the_same_matrix(right):
    design = bl.GLM(f"y ~ {right}", DATA).design
    np.testing.assert_allclose(design.rows(DATA).X["eta"], design.X, rtol=1e-14)


def test_a_name_that_could_be_read_two_ways_is_left_to_formulaic():
    assert by_name(["odd[T.u]"], {"odd": pd.Categorical(["u", "T.u"])}, 2) is None
