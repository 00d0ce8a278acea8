"""The lessons as they are stored, and the comparison by which nbval keeps them true."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from printed import alarms, differences, text
from refresh import WIDGET, refresh

from bayeslab.course.workspace import lessons

each_lesson = pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
MACHINE_PATH = re.compile(r"site-packages|ipykernel_\d|\b[A-Z]:\\|(?<![\w.:/])/[\w.-]+/[\w.-]+")


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


@each_lesson
def test_only_the_warnings_and_errors_that_are_taught_are_shown(path):
    for cell in code_cells(path):
        tags, shown = cell.metadata.get("tags", []), set(alarms(cell.outputs))
        assert ("stderr" in shown) == ("shows-warning" in tags), cell.source
        assert bool(shown - {"stderr"}) == ("raises-exception" in tags), cell.source


@each_lesson
def test_outputs_are_stored_as_refresh_leaves_them(path):
    assert "widgets" not in nbformat.read(path, as_version=4).metadata
    assert path.stat().st_size < 1_000_000
    cells = code_cells(path)
    # nbval compares nothing in a cell that was never run.
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert WIDGET not in output.get("data", {})
        assert not MACHINE_PATH.search(text(output))
        assert "image/png" in output.get("data", {}) or not text(output).startswith("Explorer(")


def printed(words, stream="stdout"):
    return [new_output("stream", name=stream, text=words)]


@pytest.mark.parametrize(
    ("stored", "fresh", "same"),
    [
        ("slope 1.952", "slope 1.953", True),
        ("0.30000000000000004", "0.3", True),
        ("-0.000 1.2e-16", "0.000 -3e-15", True),
        ("4.99e-22", "5.00e-22", True),
        ("dtype: int64, at 0x7f3a", "dtype: int32, at 0x1b22", True),
        ("1.952", "1.954", False),
        ("1.95", "-1.95", False),
        ("1.95", "−1.95", False),
        ("0.5", "0.6", False),
        ("342 rows", "343 rows", False),
        ("1,200.5", "1,300.5", False),
        ("1.95", "nan", False),
        ("1.95", "1.95 2.02", False),
    ],
)
def test_only_the_last_digit_may_differ(stored, fresh, same):
    assert (not differences(printed(stored), printed(fresh))) == same


def test_a_new_warning_is_a_difference_and_a_progress_bar_is_not():
    assert differences([], printed("FutureWarning: soon", "stderr"))
    assert not differences([], printed("\r 50% [00:01]", "stderr"))


def test_a_changed_estimate_fails_the_test_command(tmp_path):
    path = tmp_path / "99_lesson.ipynb"
    sources = ["import pandas as pd\n3.5;", "pd.DataFrame({'estimate': [1.952]})", "print(2.022)"]
    nbformat.write(new_notebook(cells=[new_code_cell(source) for source in sources]), path)
    refresh(path)
    path.write_bytes(path.read_bytes().replace(b"[1.952]", b"[1.962]"))
    settings = Path(__file__).parents[1] / "pyproject.toml"
    command = [sys.executable, "-m", "pytest", "-c", settings, "--rootdir", tmp_path, path]
    report = subprocess.run(command, capture_output=True).stdout
    assert b"stored 1.952, now 1.962" in report and b"1 failed, 2 passed" in report
