"""Have nbval run each lesson in a student's folder, and compare the numbers that it prints."""

import tempfile
from functools import partial
from pathlib import Path

import pytest
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel
from nbval.plugin import IPyNbFile
from printed import differences, text

from bayeslab.course import workspace


class Kernel(RunningKernel):
    def execute_cell_input(self, cell_input, allow_stdin=None):
        """As Jupyter does it. nbval keeps no history, and then a final ";" hides nothing."""
        return self.kc.execute(cell_input, allow_stdin=allow_stdin, stop_on_error=False)


class Lesson(IPyNbFile):
    def setup(self):
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.config.add_cleanup(folder.cleanup)
        workspace.update(Path(folder.name))
        self.kernel = Kernel(CURRENT_ENV_KERNEL_NAME, cwd=folder.name)

    def collect(self):
        for cell in super().collect():
            cell.compare_outputs = partial(compare, cell)
            cell.output_timeout = 60
            yield cell


def compare(cell, fresh, stored):
    found = differences(stored, fresh)
    cell.comparison_traceback = [
        *found[:10],
        "The cell now shows:",
        *(" ".join(text(output).split()) for output in fresh),
        f"If that is right, run: python tests/refresh.py {cell.path.name[:2]}",
    ]
    return not found


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    """Only numbered notebooks are lessons: assignments have tests of their own."""
    nodes = yield
    others = [node for node in nodes if not isinstance(node, IPyNbFile)]
    if others != nodes and file_path in workspace.lessons(file_path.parent):
        return [*others, Lesson.from_parent(parent, path=file_path)]
    return others
