"""What `bayeslab slides` writes, and what it refuses."""

import signal
import subprocess
import sys

import pytest
from slides.decks import BAYESLAB, code, save, text

from bayeslab.cli import main
from bayeslab.course import workspace
from bayeslab.course.slides import notebooks


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("source", "cause"),
    [("x = 1\nseedz", "NameError: name 'seedz'"), ("x = 1\n__import__('os')._exit(1)", "stopped")],
)
def test_a_failing_cell_is_named_and_nothing_changes(tmp_path, capsys, source, cause):
    save(tmp_path / "talk.ipynb", text("# Talk"), code(source, "skip"))
    (tmp_path / "talk.html").write_text("last week's", encoding="utf-8")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["slides", "talk.ipynb"]) == 1
    said = capsys.readouterr().err
    assert "Cell 2 (x = 1 ...) of talk.ipynb failed" in said and cause in said
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_ctrl_c_stops_it_quietly_and_keeps_the_last_deck(tmp_path):
    ctrl_c = "import os, signal, time\nos.kill(os.getppid(), signal.SIGINT)\ntime.sleep(600)"
    save(tmp_path / "talk.ipynb", code(ctrl_c))
    (tmp_path / "talk.html").write_text("last week's", encoding="utf-8")
    done = subprocess.run(
        [*BAYESLAB, "slides", "talk.ipynb"],
        capture_output=True,
        timeout=120,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # even in the background
    )
    assert done.returncode == 130 and b"stopped" in done.stderr and b"Error" not in done.stderr
    assert (tmp_path / "talk.html").read_text("utf-8") == "last week's"


def test_all_writes_a_file_a_lesson_and_leaves_the_lessons_alone(tmp_path, monkeypatch):
    (lessons := tmp_path / "bundled").mkdir()
    for name in ("01_a", "02_b"):
        save(lessons / f"{name}.ipynb", code("open('made.csv', 'w').close(); 6 * 7"))
    before = {path: path.read_bytes() for path in lessons.iterdir()}
    for module in (notebooks, workspace):
        monkeypatch.setattr(module, "bundled", lambda name: lessons)
    assert notebooks.find("2") == notebooks.find("02") == notebooks.find("02_b")
    assert main(["slides", "all"]) == 0
    decks = sorted((tmp_path / "slides").iterdir())
    assert [deck.name for deck in decks] == ["01_a.html", "02_b.html"]
    assert all(">42<" in deck.read_text(encoding="utf-8") for deck in decks)
    assert {path: path.read_bytes() for path in lessons.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("slides 99", "no lesson or notebook '99'"),
        ("slides gone.ipynb", "no notebook gone.ipynb"),
        ("slides notes.txt", "not a Jupyter notebook"),
        ("slides list.ipynb", "not a Jupyter notebook"),
        ("slides talk.ipynb -o talk.ipynb", "must end in .html"),
        ("slides talk.ipynb -o talk.pdf", "open the page and print it"),
        ("slides all -o talk.html", "give -o a folder"),
        ("slides talk.ipynb --detail -1", "from 0 to 10"),
        ("slides typo.ipynb", "Did you mean 'notes'?"),
        ("present talk.ipynb --port 70000", "from 1 to 65535"),
    ],
)
def test_bad_input_gets_its_cause(tmp_path, capsys, arguments, cause):
    save(tmp_path / "talk.ipynb", text("# Talk"))
    save(tmp_path / "typo.ipynb", text("# Talk", "note"))
    (tmp_path / "notes.txt").write_text("Notes", encoding="utf-8")
    (tmp_path / "list.ipynb").write_text("[1]", encoding="utf-8")
    assert main(arguments.split()) == 1
    assert cause in capsys.readouterr().err


def test_present_says_what_to_install(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "voila", None)
    assert main(["present", str(save(tmp_path / "talk.ipynb", text("# Talk")))]) == 1
    assert "pip install voila" in capsys.readouterr().err
