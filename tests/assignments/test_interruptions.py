"""Ctrl+C as any file is about to be written, and then the command again, is as good as one run."""

import itertools
import shutil
from pathlib import Path

import pytest
from assignments.classroom import QUIZ, run, set_quiz


def assign_a_correction(folder):
    return set_quiz(folder, ["007", "008", "009", "010"], QUIZ.replace("Six plants", "6 plants"))


def grade(folder):
    return run("grade", folder / "course", folder / "in")


def contents(folder):
    """A workbook holds the time at which it was saved, so only its presence is compared."""
    files = [path for path in folder.glob("course/**/*") if path.is_file()]
    return {path.relative_to(folder): path.suffix == ".xlsx" or path.read_bytes() for path in files}


@pytest.mark.parametrize("command", [assign_a_correction, grade])
def test_nothing_is_lost_or_half_written(command, done, tmp_path, monkeypatch):
    whole, replace = shutil.copytree(done, tmp_path / "whole"), Path.replace
    assert command(whole) == 0
    for stop in itertools.count():
        folder, writes = shutil.copytree(done, tmp_path / str(stop)), itertools.count()

        def interrupted(draft, path, stop=stop, writes=writes):
            if next(writes) == stop:
                raise KeyboardInterrupt
            return replace(draft, path)

        monkeypatch.setattr(Path, "replace", interrupted)
        if command(folder) == 0:
            break
        assert command(folder) == 0
        assert contents(folder) == contents(whole), stop
    assert stop > 5
