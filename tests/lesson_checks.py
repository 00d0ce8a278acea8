"""Have nbval run each lesson in a student's folder, and compare the numbers that it prints."""

import tempfile
from functools import partial
from pathlib import Path

import pytest
from kernels import afresh
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel
from nbval.plugin import IPyNbFile
from printed import differences, text

from bayeslab.course import workspace


class Kernel(RunningKernel):
    def execute_cell_input(self, cell_input, allow_stdin=None):
        """As Jupyter does it. nbval keeps no history, and then a final ";" hides nothing."""
        return self.kc.execute(cell_input, allow_stdin=allow_stdin, stop_on_error=False)

    def close(self):
        if self.is_alive():
            self.stop()


KERNEL = pytest.StashKey[Kernel]()


class Lesson(IPyNbFile):
    def setup(self):
        folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.config.add_cleanup(folder.cleanup)
        workspace.update(Path(folder.name))
        self.kernel = self.config.stash.get(KERNEL, None)
        if self.kernel is None or not self.kernel.is_alive():
            self.kernel = self.config.stash[KERNEL] = Kernel(CURRENT_ENV_KERNEL_NAME)
            self.config.add_cleanup(self.kernel.close)
        self.kernel.await_reply(self.kernel.execute_cell_input(afresh(folder.name)), timeout=60)

    def teardown(self):
        """The next lesson uses the same kernel. The website's tests give each a new one."""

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
