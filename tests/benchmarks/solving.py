"""A class's submissions, made by running the worked solutions."""

import json
import re

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat.v4 import new_output

from bayeslab.course.assignments.notebooks import notebook
from bayeslab.course.assignments.store import Store


def worked(store, student, wrong=False):
    """A worked solution, really run. A `wrong` one misses the numbers, so is tested for copying."""
    record = store.record(student.id)
    text = notebook(store.assignment, student, record["tables"], record["key"])
    solved, shell = nbformat.from_dict(json.loads(text)), InteractiveShell.instance()
    for cell in solved.cells:
        if cell.cell_type == "code":
            if wrong:
                cell.source = re.sub(r'(record\("odds_ratio", )', r"\g<1>1.1 * ", cell.source)
            with capture_output() as captured:
                shell.run_cell(cell.source).raise_error()
            cell.outputs = [new_output("display_data", x.data) for x in captured.outputs]
    return solved


def hand_in(course, name, folder):
    """Write each student's submission into a new folder. Every other one is `wrong`."""
    store = Store(course, name)
    folder.mkdir()
    for i, student in enumerate(store.students.values()):
        text = json.dumps(worked(store, student, wrong=i % 2))
        (folder / f"{i}.ipynb").write_text(text, encoding="utf-8")
