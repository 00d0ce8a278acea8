from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx
from simulating import SMALL, small

import bayeslab as bl

pytestmark = pytest.mark.filterwarnings("error")
x, g = small()["x"], small()["g"]
days = pd.Series(pd.date_range("2024-03-01", periods=8))


def fit(formula, data):
    return bl.GLM(formula, data, "poisson").fit()


@pytest.mark.parametrize(
    "column",
    [
        *(x.astype(dtype) for dtype in ["uint8", "int8", "float16", "UInt16", str]),
        x.map(Decimal),
        x.map(" {}.0 ".format),
        pd.Series([1, "2", 3.0, 4, "5", 6, 7, 8]),
        days,
        days.astype("datetime64[s]"),
        days.dt.date,
        days.dt.tz_localize("Asia/Tokyo"),
        days.dt.to_period("D"),
        days.astype("timestamp[ms][pyarrow]"),
        days.dt.date.astype("date32[pyarrow]"),
        days - days[0],
        (days - days[0]).astype("duration[s][pyarrow]"),
    ],
    ids=lambda column: f"{column.dtype}-{column[0]}",
)
def test_every_dtype_of_number(column):
    result = fit("y ~ x", small(x=column))
    assert result.estimates["x"] == approx(0.27444, abs=1e-5)
    assert result.predict(small(x=column)[7:])["mean"][7] == approx(22.9551, abs=1e-4)


def test_small_integers_do_not_overflow():
    data = small(x=(30 * x).astype("uint8"))
    assert fit("y ~ I(x^2)", data).estimates.iloc[1] * 900 == approx(0.024878, abs=1e-6)


@pytest.mark.parametrize(
    "column",
    [
        *(g.astype(dtype) for dtype in [object, "category", "string[python]", "string[pyarrow]"]),
        g.astype(pd.ArrowDtype(pa.string())),
        g.astype(pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))),
        g.astype(pd.CategoricalDtype(ordered=True)),
        pd.Series(["a", "b ", " a", "b", "a", "b", "a", "b"]),
        g == "b",
        (g == "b").astype("boolean"),
        (g == "b").astype("bool[pyarrow]"),
        (g == "b").astype(object),
        pd.cut((g == "b") * 1, 2),
        pd.Series(pd.Categorical((g == "b") + 1.0)),
        g.map({"a": "18-24", "b": "25-34"}),
    ],
    ids=lambda column: f"{column.dtype}-{column[0]}",
)
def test_every_dtype_of_group(column):
    result = fit("y ~ g", small(g=column))
    assert result.estimates.iloc[1] == approx(-0.658056, abs=1e-6)
    assert result.predict(small(g=column)[1:2])["mean"][1] == approx(7.25)


def test_other_kinds_of_table():
    expected = fit("y ~ x + g", small()).summary()
    enum = pl.DataFrame(SMALL).with_columns(pl.col("g").cast(pl.Enum(["a", "b"])))
    for data in (SMALL, pl.DataFrame(SMALL), enum, {k: np.array(v) for k, v in SMALL.items()}):
        result = fit("y ~ x + g", data)
        pd.testing.assert_frame_equal(result.summary(), expected)
        assert result.predict(data).to_numpy() == approx(result.predict().to_numpy())
    with pytest.raises(TypeError, match="read_table"):
        fit("y ~ x", "data.csv")
    with pytest.raises(ValueError, match="equally long"):
        fit("y ~ x", {"y": [1, 2], "x": [1, 2, 3]})
    with pytest.raises(ValueError, match="Several columns are called 'x'"):
        fit("y ~ x", small().rename(columns={"w": "x"}))


@pytest.mark.parametrize(
    "column, message",
    [
        (["1", "2", "3", "4", "5", "6", "7", "8 cm"], "looks like numbers.*'8 cm' in row 7"),
        (x.map("{},5".format), "looks like numbers.*'1,5'"),
        (x.map("{} kg".format), "looks like numbers"),
        (["1", "2", "3", *["<1"] * 5], "looks like numbers"),
        (x.map("${}".format), "looks like numbers"),
        (days.astype(str), "pd.to_datetime"),
        (days.dt.strftime("%d/%m/%Y"), "pd.to_datetime"),
        (list("abababAb"), "both 'A' and 'a'"),
        (["a", "b", "a", "b", "a", "b.", "a", "b"], "both 'b' and 'b.'"),
        (["a"] * 8, "constant"),
        (x.replace(3, np.inf), "infinite in row 2"),
        (x * 1j, "complex"),
        ([[1]] * 8, "one value each"),
        (np.nan, "No row is complete"),
    ],
)
def test_columns_that_are_refused(column, message):
    with pytest.raises(ValueError, match=message):
        bl.GLM("y ~ x", small(x=column))


def test_many_levels_must_be_asked_for():
    data = bl.load("survey")
    for column in (data["A"].map("{} ha".format), data["A"].astype("category")):
        with pytest.raises(ValueError, match=r"looks like numbers.*C\(z\)"):
            bl.GLM("y ~ z", data.assign(z=column))
    data["z"] = [f"site {i}" for i in range(100)]
    with pytest.raises(ValueError, match="looks like an ID"):
        bl.GLM("y ~ z", data)
    assert len(bl.GLM("y ~ C(z)", data).terms) == 100


def test_missing_values_anywhere_give_one_warning():
    data = small(
        x=["1", "NA", *"345678"], g=["a", "N/A", " ", *"babab"], A=[1, 2, 4, None, 5, 2, 6, 2]
    )
    with pytest.warns(bl.BayeslabWarning) as caught:
        model = bl.GLM("y ~ x + g", data, "poisson", exposure=data["A"].to_numpy())
    (warning,) = caught
    assert "3 of 8 rows, for missing values of 'x', 'g' and 'exposure'" in str(warning.message)
    clean = bl.GLM("y ~ x + g", small().drop([1, 2, 3]), "poisson", exposure="A")
    assert model.fit().estimates.tolist() == approx(clean.fit().estimates.tolist())
    assert model.fit().residuals().index.tolist() == [0, 4, 5, 6, 7]
    assert "3 incomplete dropped" in repr(model)


def test_new_rows():
    result = fit("y ~ x + g", small())
    expected = result.predict()["mean"][[1, 0]].tolist()
    reordered = pd.Categorical(["b", "a"], ["z", "b", "a"])
    assert result.predict({"x": [2, 1], "g": reordered})["mean"].tolist() == approx(expected)
    assert result.predict({"x": "2", "g": "b "})["mean"].item() == approx(expected[0])
    for new, message in [
        ({"x": np.nan, "g": "a"}, "no usable value of 'x' in row 0"),
        ({"x": np.inf, "g": "a"}, "infinite"),
        ({"x": "big", "g": "a"}, "'x' held numbers"),
        ({"x": 1, "g": "A"}, "Did you mean 'a'"),
        (small()[:0], "no rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            result.predict(new)


def test_new_dates():
    result = fit("y ~ x", small(x=days))
    assert "x is in days since 1970" in repr(result)
    assert result.predict({"x": "2024-03-08"})["mean"].item() == approx(22.9551, abs=1e-4)
    for new in (8, "08/03/2024"):
        with pytest.raises(ValueError, match="'x'"):
            result.predict({"x": new})


def test_new_times_are_on_the_clock_of_the_data():
    result = fit("y ~ x", small(x=days.dt.tz_localize("Asia/Tokyo")))
    for new in ("2024-03-08", "2024-03-07T15:00Z", days[7]):
        assert result.predict({"x": new})["mean"].item() == approx(22.9551, abs=1e-4)


def test_na_is_no_failure():
    with pytest.warns(bl.BayeslabWarning, match="Dropped 2 of 8"):
        model = bl.GLM("s ~ x", small(s=["yes", "NA", "no", "yes"] * 2), "binomial")
    assert model.design.y.tolist() == [1, 0, 1] * 2


def test_a_denial_is_the_failure():
    for data, formula in (
        (small(s=g.map({"a": "grew", "b": "not grew"})), "s"),
        (small(s=(g == "a") + 1), "factor(s)"),
    ):
        assert bl.GLM(f"{formula} ~ x", data, "binomial").design.y.tolist() == [1, 0] * 4
