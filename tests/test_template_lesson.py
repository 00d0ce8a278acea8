"""Lesson 11 is a template: with only its EDIT cells changed, it must analyse other files."""

import re

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

import bayeslab as bl
from bayeslab.bundled import bundled
from bayeslab.messages import BayeslabWarning

LESSON = nbformat.read(bundled("lessons") / "11_your_own_data.ipynb", as_version=4)
CELLS = [cell.source for cell in LESSON.cells if cell.cell_type == "code"]


def run_with(*edits):
    edits, names = list(edits), {}
    for source in CELLS:
        exec(edits.pop(0) if source.startswith("# EDIT") else source, names)
        plt.close("all")
    assert not edits
    return names


def test_cleaning_the_untidy_file_gives_the_published_penguins(monkeypatch):
    monkeypatch.chdir(bundled("lessons"))
    names = {"bl": bl, "np": np}
    exec("\n".join(c for c in CELLS if c.startswith(("# EDIT 1", "# EDIT 2"))), names)
    columns = ["species", "sex", "mass"]
    published = bl.load("penguins").rename(columns={"body_mass_g": "mass"})
    cleaned = names["data"].reset_index(drop=True)
    pd.testing.assert_frame_equal(cleaned[columns], published[columns], check_dtype=False)


def test_the_rival_family_that_the_text_suggests(monkeypatch):
    monkeypatch.chdir(bundled("lessons"))
    prose = "\n".join(cell.source for cell in LESSON.cells if cell.cell_type == "markdown")
    edits = [source for source in CELLS if source.startswith("# EDIT")]
    edits[3] = "rival = " + re.search(r"`(bl\.GLM\(.*?\))`", prose)[1]
    with pytest.warns(BayeslabWarning, match="Dropped 11"):
        names = run_with(*edits)
    assert names["rival"].family.name == "gamma"
    assert set(names["ranking"].index) == {"first", "rival"}


def test_counts_with_an_exposure_and_a_rival_family(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bl.load("survey").to_csv("mine.csv", index=False)
    names = run_with(
        "raw = bl.read_table('mine.csv')",
        "data = raw.copy()",
        "FORMULA, OPTIONS, PRIORS = 'y ~ x', {'family': 'poisson', 'exposure': 'A'}, {}",
        "rival = bl.GLM('y ~ x', model.data, family='negative_binomial', exposure='A')",
        "BASELINE, CHANGE, UNIT = {'x': 0}, {'x': 1}, 'per unit of area'",
    )
    published = np.exp(0.97308 + 1.03827) - np.exp(0.97308)
    assert names["gaps"]["overall"].median() == pytest.approx(published, abs=0.1)
    assert "per unit of area" in names["draft"]


def test_yes_or_no_answers_in_a_file_with_no_numbers():
    names = run_with(
        "raw = pd.DataFrame({'group': ['a'] * 100 + ['b'] * 100,"
        " 'cured': ['yes'] * 30 + ['no'] * 70 + ['yes'] * 60 + ['no'] * 40})",
        "data = raw.copy()",
        "FORMULA, OPTIONS, PRIORS = 'cured ~ group', {'family': 'binomial'}, {}",
        "rival = model",
        "BASELINE, CHANGE, UNIT = {'group': 'a'}, {'group': 'b'}, 'in probability'",
    )
    assert names["gaps"]["overall"].median() == pytest.approx(0.6 - 0.3, abs=0.01)
