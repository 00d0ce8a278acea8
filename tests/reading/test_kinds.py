"""Files that could be misread without a word, and those of R, surveys and other programs."""

import sys
import warnings
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import bayeslab as bl

pytestmark = pytest.mark.filterwarnings("error::bayeslab.BayeslabWarning")
ABC = {"a": [1, 4], "b": [2, 5], "c": [3, 6]}


def warns(message):
    return pytest.warns(bl.BayeslabWarning, match=message)


@pytest.mark.parametrize(
    ("content", "table"),
    [
        ("week count\n12 150\n13 204", {"week": [12, 13], "count": [150, 204]}),
        ("a b c\n1\t2\t3\n4\t5\t6", ABC),
        ("a b c\n1\t2 3\n4 \t5\t6", ABC),
        ("a\tb\tc\n1\t\t2\t3\n4 5 6", ABC),
        ("Survey 2024\n\n  a   b  c \n  1   2  3\n  4   5  6  \n", ABC),
        ("# a b c\n1 2 3\n4 5 6", ABC),
        ("a b\n1\t2\n4\t5", {"a": [1, 4], "b": [2, 5]}),
        ("x y\n1,5 2\n2,25 3", {"x": [1.5, 2.25], "y": [2, 3]}),
        ("count\n12 150\n13 204", {"count": [12150, 13204]}),
        ("body mass\n3750\n3800", {"body mass": [3750, 3800]}),
        ("full name\nAnn Lee\nBo Ray", {"full name": ["Ann Lee", "Bo Ray"]}),
        ("site name\tn\nPlot 1\t5\nPlot 2\t6", {"site name": ["Plot 1", "Plot 2"], "n": [5, 6]}),
        ("x\n1,5\n2,25\n3", {"x": [1.5, 2.25, 3]}),
        ("Plants, north\n\nheight (cm)\n1,5\n2,25", {"height (cm)": [1.5, 2.25]}),
        ('"g" "y"\n"1" "a, b" 1.5\n"2" "c \\"d\\"" 2', {"g": ["a, b", 'c "d"'], "y": [1.5, 2]}),
        ('"g" "h"\n"1" "a b" "c"\n"2" "d" "e"', {"g": ["a b", "d"], "h": ["c", "e"]}),
        ('"x"\n"1" 150\n"2" 204', {"x": [150, 204]}),
        ('"x"\n"1" "a"\n"2" "b"', {"x": ["a", "b"]}),
        ('"x" "y"\n"2" 1 2\n"3" 3 4\n"5" 5 6', {"x": [1, 3, 5], "y": [2, 4, 6]}),
        ('"x"\n"Fiat 128" 1\n"Volvo" 2', {"column_1": ["Fiat 128", "Volvo"], "x": [1, 2]}),
        ('"x","y"\n"u",1,2\n"v",3,4', {"column_1": ["u", "v"], "x": [1, 3], "y": [2, 4]}),
        (",y\n0,1\n5,2\n10,4", {"column_1": [0, 5, 10], "y": [1, 2, 4]}),
        (",y\n1,1\n2,2\n4,4", {"column_1": [1, 2, 4], "y": [1, 2, 4]}),
        ('"","y"\n"2001",1\n"2002",2', {"column_1": [2001, 2002], "y": [1, 2]}),
        ("# id,site\n1,a\n2,b", {"id": [1, 2], "site": ["a", "b"]}),
        ("# made today\n# id,site\nP1,a\nP2,b", {"id": ["P1", "P2"], "site": ["a", "b"]}),
        ("# id,site\nu,a\nv,b", {"id": ["u", "v"], "site": ["a", "b"]}),
        ("# Biology, spring\nid,site\nP1,a", {"id": ["P1"], "site": ["a"]}),
        ("# of eggs,site\n1,a", {"# of eggs": [1], "site": ["a"]}),
        ('pipe,y\n5" wide,1\n"two\nlines",2', {"pipe": ['5" wide', "two\nlines"], "y": [1, 2]}),
        ("x\ty\n0.123\t1\n1.234\t2\n980\t4", {"x": [0.123, 1.234, 980], "y": [1, 2, 4]}),
        ("age,y\n0-5yrs,1\n6-11yrs,2", {"age": ["0-5yrs", "6-11yrs"], "y": [1, 2]}),
        ("g,y\nold\xa0field,1", {"g": ["old field"], "y": [1]}),
        ("x,y\n-,-\n1,2", {"x": [1], "y": [2]}),
        ("x,y\n1e+03,1\n1E3,2\n2.5,4", {"x": [1000, 1000, 2.5], "y": [1, 2, 4]}),
        ("x,y\n0.00000000000000001234,1", {"x": [1.234e-17], "y": [1]}),
    ],
)
def test_read_without_a_word(read, content, table):
    assert read(content).to_dict("list") == table


def test_with_spaces_between_columns_a_missing_cell_cannot_be_placed(read):
    with pytest.raises(ValueError, match="line 3.*write NA"):
        read("a b c\n1 2 3\n4   6\n7 8 9")


@pytest.mark.parametrize(
    "content",
    [
        "x;mass\n52.123;1,5",
        "x\ty\n1.234\t1\n12.500\t2\n980\t4",
        "x\n1.234\n980",
        "x\ty\n1,234\t0.5",
    ],
)
def test_a_number_that_could_be_1000_times_out_is_asked_about(read, content):
    with pytest.raises(ValueError, match="column 'x'.*decimal="):
        read(content)
    ratio = read(content, decimal=",").x[0] / read(content, decimal=".").x[0]
    assert round(abs(np.log10(ratio)), 9) == 3


def test_decimal_settles_only_the_doubtful_columns(read):
    assert read("lat;mass\n52.123;1,5", decimal=".").iloc[0].tolist() == [52.123, 1.5]


@pytest.mark.parametrize("content", ["x;y\n1,234;1\n980;2", "x,y\n12.500,1\n980,2", "x\n1.234"])
def test_the_usual_mark_is_taken_with_a_warning_if_it_looks_odd(read, content):
    with warns("column 'x'.*read as a decimal mark"):
        assert read(content).x[0] < 13


@pytest.mark.parametrize("real", [2.5, 980])
def test_doubtful_text_among_a_workbooks_numbers(workbook, real):
    with pytest.raises(ValueError, match="column 'x', 1.234"):
        bl.read_table(workbook(data=[["x", "y"], [real, 0.5], ["1.234", 1.25]]))


def test_a_workbooks_own_numbers_are_never_in_doubt(workbook):
    table = bl.read_table(workbook(data=[["x", "n"], [1.234, 1], [980, 7]]))
    assert_frame_equal(table, pd.DataFrame({"x": [1.234, 980], "n": [1, 7]}))


@pytest.mark.parametrize("day", ["23/04/58", "4/23/58", "58-04-23", "23-Apr-58"])
def test_a_short_year_is_not_in_the_future(read, day):
    assert read(f"day,y\n{day},1\n,2").day[0] == datetime(1958, 4, 23)


def test_a_short_year_that_could_be_a_day_or_a_plan(read):
    with warns("the year, the day or the month first"):
        assert read("day,y\n24/02/13,1").day[0] == "24/02/13"
    soon = datetime.now().year + 2
    with warns(f"If it means {soon}"):
        read(f"day,y\n4/23/{soon % 100},1")


def test_codes_are_not_powers_of_ten(read):
    with warns("'plot' was kept as text"):
        assert list(read("plot,y\n1E3,1\n10E2,2\n105,4")["plot"]) == ["1E3", "10E2", "105"]


@pytest.mark.parametrize("words", ["対照 処理", "雄 雌", "有 無", "前 後", "オス メス", "生 死"])
@pytest.mark.parametrize("rows", [1, 5, 200])
def test_few_japanese_words_are_right_or_the_encoding_is_asked_for(read, words, rows):
    content = ("g,y\n" + "{},1\n{},2\n".format(*words.split()) * rows).encode("cp932")
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        levels = list(read(content).g[:2])
    assert levels == words.split() or "encoding=" in str(said[0].message)
    assert list(read(content, encoding="cp932").g[:2]) == words.split()


def test_labels_merged_down_a_column_are_filled(workbook):
    path = workbook(data=[["g", "y"], ["a", 1], [None, 7], [None, 3], ["b", 9], [None, 5]])
    book = openpyxl.load_workbook(path)
    book["data"].merge_cells("A2:A4")
    book.save(path)
    assert bl.read_table(path).g.fillna("-").tolist() == ["a", "a", "a", "b", "-"]


def test_qualtrics(read):
    ids = '"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"'
    content = f'ResponseId,Q1\nResponse ID,"How old,\nin years?"\n{ids}\nR_a,19\nR_b,22'
    assert read(content).to_dict("list") == {"ResponseId": ["R_a", "R_b"], "Q1": [19, 22]}
    assert len(read(content, text=True)) == 2


@pytest.mark.parametrize(
    "units", [",cm,g", "-,(mm),[kg]", "name,°C,mg/L", ",,%", ",grams,days", ",,How many?"]
)
def test_a_row_of_units(read, units):
    with warns("Line 2 was left out"):
        table = read(f"g,x,y\n{units}\na,1.5,2\nb,2.5,7")
    assert table.to_dict("list") == {"g": ["a", "b"], "x": [1.5, 2.5], "y": [2, 7]}


@pytest.mark.parametrize("first", ["a,ND,ND", "c,<0.1,<1", "c,lost,3"])
def test_a_first_row_with_slips_is_not_units(read, first):
    with warns("kept as text"):
        assert len(read(f"g,x,y\n{first}\na,1.5,2\nb,2.5,7")) == 3


@pytest.mark.parametrize(
    "top",
    [",Control,,Treated,\ng,n,mass,n,mass", "g,C,,T,\n,n,mass,m,size", "g,C,C,T,T\n,n,mass,n,mass"],
)
def test_a_header_of_two_rows_names_the_option(read, top):
    with pytest.raises(ValueError, match="header="):
        read(f"{top}\na,1,2,3,4\nb,5,6,7,8")


@pytest.mark.parametrize("cell", ["{}%", "{}g", "{} cm", "${}", "{} €", "{} °C", "{}µg", "{} mg/L"])
def test_one_unit_throughout(read, cell):
    with warns("without its unit"):
        x = read("x;y\n{};1\nNA;2\n{};4".format(cell.format(12), cell.format("3,5"))).x
    np.testing.assert_array_equal(x, [12, np.nan, 3.5])


def test_a_last_row_with_only_its_number(read):
    assert read(",x,y\n0,1,5\n1,4,2\n2,,").shape == (3, 2)


def test_a_very_long_cell(read):
    essay = "word, " * 100_000 + "end"
    assert read(f'essay,y\n"{essay}",1\nshort,2').essay[0] == essay


@pytest.mark.parametrize("suffix", ["dta", "sav", "ods"])
def test_other_programs_files(tmp_path, suffix):
    import pyreadstat

    table, path = bl.load("seeds")[:12], tmp_path / f"seeds.{suffix}"
    {
        "dta": lambda: table.to_stata(path, write_index=False),
        "sav": lambda: pyreadstat.write_sav(table, path),
        "ods": lambda: table.to_excel(path, index=False, engine="odf"),
    }[suffix]()
    assert_frame_equal(bl.read_table(path), table, check_dtype=False)


def test_an_old_excel_file():
    """It has a hidden sheet, an empty first row and column, dates, and merged labels."""
    path = Path(__file__).with_name("plots.xls")
    expected = {
        "site": ["north", "north", "south"],
        "day": pd.to_datetime(["2024-03-01", "2024-03-02", "2024-03-03"]),
        "count": [3, 0, 12],
        "mass": [1.5, np.nan, 2.0],
    }
    assert_frame_equal(bl.read_table(path), pd.DataFrame(expected), check_dtype=False)
    assert bl.read_table(path, text=True)["count"].tolist() == ["3", "0", "12"]
    assert bl.read_table(path, sheet="codes").code.tolist() == ["a"]


@pytest.mark.parametrize(
    ("name", "start", "message"),
    [
        ("a.sav", b"$FL2", "SPSS.*pip install pyreadstat"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "xls.*pip install python-calamine"),
        ("a.RData", b"\x1f\x8b", "R file.*write.csv"),
        ("a.dta", b"damaged", "not a readable Stata"),
    ],
)
def test_a_format_that_cannot_be_read_is_named(tmp_path, monkeypatch, name, start, message):
    for package in ("pyreadstat", "python_calamine"):
        monkeypatch.setitem(sys.modules, package, None)
    (tmp_path / name).write_bytes(start)
    with pytest.raises(ValueError, match=message):
        bl.read_table(tmp_path / name)
