"""Answers survive being typed, run and saved in real JupyterLab."""

import shutil

from assignments.classroom import RIGHT, rows, run, set_quiz
from browser import NOTEBOOK, lab, run_all


def test_answers_survive_saving_reopening_and_saving_again(tmp_path, page):
    set_quiz(tmp_path)
    home = tmp_path / "home"
    home.mkdir()
    work = shutil.copy(tmp_path / "course/handouts/quiz/quiz-007.ipynb", home / "work.ipynb")
    save = f"async () => {{ await {NOTEBOOK}.context.save() }}"
    with lab(home) as server:
        server.open(page, "work.ipynb")
        typed = RIGHT | {"average": "average = 1 / 0", "why": 'why = "Soil é <b>."'}
        for name, code in typed.items():
            call = f'answers.record("{name}", {name})'
            page.locator(".jp-CodeCell .cm-content", has_text=call).fill(f"{code}\n{call}")
        run_all(page)
        page.get_by_text("1 of 5 unanswered").wait_for()  # the error did not stop the run
        page.evaluate(save)
        server.open(page, "work.ipynb")
        page.evaluate(save)
    assert run("grade", tmp_path / "course", work) == 0
    grades = rows(tmp_path / "course/results/quiz/grades.csv", "id")
    assert (grades["007"]["automatic"], grades["007"]["why"]) == ("3", "pending")
