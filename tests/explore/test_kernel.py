"""Explorers in a real kernel, spoken to as a browser would."""

import ast

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

SETUP = """
import gc, time
from ipywidgets.widgets.widget import _instances
from bayeslab.explore import Explorer, slider

drawn = []
def compute(n):
    drawn.append(n)
    time.sleep(0.03 if n else 0)
    return {"inverse": 1 / (n - 77)}

def draw(figure):
    return lambda values: []

def make():
    return Explorer(compute, draw, {"n": slider("n", 0, 100, 0, step=1)}, height=10)
"""


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    try:
        run(client, SETUP)
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def run(client, code, ask="None", cell=None):
    content = {"code": code, "silent": False, "user_expressions": {"answer": ask}}
    request = client.session.msg("execute_request", content, metadata={"cellId": cell})
    client.shell_channel.send(request)
    while (message := client.get_shell_msg(timeout=120))["msg_type"] != "execute_reply":
        pass  # a slow start leaves spare answers to "are you ready?"
    reply = message["content"]
    assert reply["status"] == "ok", reply
    return ast.literal_eval(reply["user_expressions"]["answer"]["data"]["text/plain"])


def drag(client, positions):
    """Send a slider's moves all at once; return when a picture of the last has been tried."""
    comm = run(client, "e = make(); drawn.clear()", "e.controls['n'].track.model_id")
    for n in positions:
        data = {"method": "update", "state": {"value": n}, "buffer_paths": []}
        client.shell_channel.send(client.session.msg("comm_msg", {"comm_id": comm, "data": data}))
    for _ in range(100):
        drawn = run(client, "time.sleep(0.02)", "drawn")
        if drawn[-1:] == [positions[-1]]:
            break
    return drawn


def test_a_fast_drag_skips_stale_frames_and_ends_on_the_last(kernel):
    drawn = drag(kernel, range(1, 61))
    assert drawn[-1] == run(kernel, "", "e.values['n']") == 60
    assert len(drawn) < 30 and drawn == sorted(set(drawn))


def test_an_error_after_a_drag_is_shown(kernel):
    drag(kernel, [77])
    assert "ZeroDivisionError" in run(kernel, "", "e._message.value")


def test_running_a_cell_50_times_keeps_one_explorer_and_spares_other_cells(kernel):
    count = "len(_instances), sum(type(each) is Explorer for each in gc.get_objects())"
    run(kernel, "other = make(); other", cell="first")
    counts = []
    for runs in (5, 45):
        for _ in range(runs):
            run(kernel, "display(make())", cell="second")
        counts.append(run(kernel, "gc.collect()", count))
    assert counts[0] == counts[1]
    assert run(kernel, "", "other.comm is not None")


def test_an_error_fails_nbclient():
    cell = nbformat.v4.new_code_cell(SETUP + "make().controls['n'].value = 77")
    with pytest.raises(CellExecutionError, match="ZeroDivisionError"):
        NotebookClient(nbformat.v4.new_notebook(cells=[cell])).execute()
