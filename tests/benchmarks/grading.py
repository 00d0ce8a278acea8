"""Marking speed against nbgrader, and time and memory as the class grows.

Needs the `peers` extra. It also proves that `require` works in nbgrader's test cells.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell, new_notebook

from bayeslab.course.assignments.definition import shipped
from bayeslab.course.assignments.store import Store
from bayeslab.course.exercises.kinds import Numbers
from benchmarks.solving import hand_in, worked
from benchmarks.timing import PEAK_MEMORY

PRIVATE = """
from bayeslab.course.exercises import exercise

@exercise.number()
def odds():
    return 0.8 / 0.2

odds.mistake("Those are the odds against.", answer=0.25)
"""


def command(folder, *arguments):
    """Run `python -m ...`, and give its seconds and peak megabytes."""
    places = {f"JUPYTER_{x}_DIR": str(folder / ".jupyter") for x in ("CONFIG", "DATA", "RUNTIME")}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", PEAK_MEMORY, sys.executable, "-m", *arguments],
        cwd=folder,
        env=os.environ | places,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - start, int(done.stdout) / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def ours(folder, name, size):
    """Seconds to assign, seconds to grade, and the peak megabytes of each."""
    folder.mkdir(parents=True)
    (folder / "roster.csv").write_text("\n".join(["id", *map(str, range(size))]), encoding="utf-8")
    setting = command(folder, "bayeslab", "assign", name, "--roster", "roster.csv", "-o", "course")
    store = Store(folder / "course", name)
    hand_in(folder / "course", name, folder / "in")
    marking = command(folder, "bayeslab", "grade", "course", "in")
    marks = pd.read_csv(store.results / "grades.csv")["automatic"]
    assert marks.notna().all() and marks[::2].median() == store.assignment.points - 3
    return setting[0], marking[0], setting[1], marking[1]


def nbgrader(folder, cells, submissions):
    """Autograde, for each student, the cells with some code replaced. Gives seconds and scores."""
    (folder / "source/work").mkdir(parents=True)
    (folder / "nbgrader_config.py").write_text("c = get_config()\n", encoding="utf-8")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    source = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(source, folder / "source/work/work.ipynb")
    command(folder, "nbgrader", "generate_assignment", "work")
    for student, code in submissions.items():
        work = nbformat.read(folder / "release/work/work.ipynb", as_version=4)
        for cell in work.cells:
            cell.source = code.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
        (folder / "submitted" / student / "work").mkdir(parents=True)
        nbformat.write(work, folder / "submitted" / student / "work/work.ipynb")
    seconds, _ = command(folder, "nbgrader", "autograde", "work")
    command(folder, "nbgrader", "export")
    return seconds, pd.read_csv(folder / "grades.csv").set_index("student_id")["score"].to_dict()


def question(name, solution, test):
    """nbgrader's two cells for a question: one to answer, and a hidden test."""
    common = {"schema_version": 3, "task": False}
    answer = {"grade_id": name, "solution": True, "grade": False, "locked": False}
    check = {"grade_id": f"{name}-test", "solution": False, "grade": True, "locked": True}
    hidden = f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"
    return [
        new_code_cell(solution, metadata={"nbgrader": common | answer}),
        new_code_cell(hidden, metadata={"nbgrader": common | check | {"points": 1}}),
    ]


def theirs(folder, name, size):
    """nbgrader's seconds for the same questions. Its tests are given their numbers ready made."""
    store = Store(folder / "course", name)
    student = store.students["0"]
    key, cells, code = store.record("0")["key"], [], {}
    for cell in worked(store, student).cells:
        source, _, call = cell.source.partition('\nanswers.record("')
        if call:
            asked = store.assignment.steps[call.split('"')[0]]
            test = f"assert {asked.name} is not None"
            if isinstance(asked.kind, Numbers):
                right = key[asked.name]["right"][0]
                test = f"assert np.all(abs(np.ravel({asked.name}) - {right['centre']})"
                test += f" <= {right['margin']})"
            cells += question(asked.name, source, test)
            code[asked.name] = source
        elif cell.cell_type == "code" and "answers.summary" not in source:
            cells.append(new_code_cell(source.partition("from bayeslab.course.assignments")[0]))
    seconds, scores = nbgrader(folder / "nbgrader", cells, {f"s{i}": code for i in range(size)})
    assert set(scores.values()) == {len(code)}, scores
    return seconds


def prove_require(folder):
    """A right, a mistaken and a blank answer, checked by a file that students never receive."""
    folder.mkdir()
    (folder / "private.py").write_text(PRIVATE, encoding="utf-8")
    path = str(folder / "private.py")
    test = f"import bayeslab as bl\nbl.exercises({path!r}).odds.require(odds)"
    cells = question("odds", "### BEGIN SOLUTION\nodds = 4\n### END SOLUTION", test)
    answers = {"right": "odds = 4.0", "mistaken": "odds = 0.2 / 0.8", "blank": "odds = ..."}
    _, scores = nbgrader(folder, cells, {who: {"odds": code} for who, code in answers.items()})
    assert scores == {"right": 1, "mistaken": 0, "blank": 0}, scores
    marked = (folder / "autograded/mistaken/work/work.ipynb").read_text(encoding="utf-8")
    assert "Those are the odds against." in marked
    assert "private" not in (folder / "release/work/work.ipynb").read_text(encoding="utf-8")


def main(size=100, peer_size=5, sizes=(10, 100, 1000), names=None):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        print(f"Seconds a submission: {size} students for bayeslab, {peer_size} for nbgrader.\n")
        print("| Assignment | assign | grade | nbgrader autograde | Ratio | Ratio, grade alone |")
        print("|---|---|---|---|---|---|")
        for name in names or shipped():
            assign, grade = (x / size for x in ours(root / name, name, size)[:2])
            peer = theirs(root / name, name, peer_size) / peer_size
            ratios = f"{peer / (assign + grade):.0f}× | {peer / grade:.0f}×"
            print(f"| {name} | {assign:.3f} | {grade:.3f} | {peer:.1f} | {ratios} |", flush=True)

        print("\n| Students (logistic) | assign, s | grade, s | assign, MB | grade, MB |")
        print("|---|---|---|---|---|")
        for count in sizes:
            figures = ours(root / "growth", "logistic", count)
            print(
                "| {:,} | {:.1f} | {:.1f} | {:.0f} | {:.0f} |".format(count, *figures), flush=True
            )
            shutil.rmtree(root / "growth")

        prove_require(root / "require")
        print("\n`require` gives the right scores and feedback in nbgrader.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--size", type=int, help="students in the comparison")
    parser.add_argument("--peer-size", type=int, help="students for nbgrader")
    parser.add_argument("--sizes", type=int, nargs="*", help="class sizes for time and memory")
    parser.add_argument("--names", nargs="+", help="assignments to compare")
    main(**vars(parser.parse_args()))
