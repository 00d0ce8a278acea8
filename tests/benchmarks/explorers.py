"""Every explorer against `ipywidgets.interact`, in JupyterLab under headless Chromium.

The peer gets the same controls, computes the same numbers and draws the same figure at the same
pixel size, through matplotlib's inline backend.
Run: `python tests/benchmarks/explorers.py [WORD]...`
to measure only the explorers that have one of those words.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path[0] = str(Path(__file__).parents[1])

from browser import NOTEBOOK, chromium, lab, run_all  # noqa: E402
from exploring import EVERY, SETUP, marked, write_notebook  # noqa: E402

MOVES = 7
PAUSE = 200  # milliseconds between keys, in which the kernel and the page come to rest
PEER = """
import json, statistics, time
import ipywidgets as widgets, matplotlib.pyplot as plt
from bayeslab.explore.controls import choices as choices_of
from bayeslab.explore.picture import DENSITY, LOOK
from matplotlib_inline.backend_inline import set_matplotlib_formats

%matplotlib inline
set_matplotlib_formats("retina", bbox_inches=None)  # "tight" would change the size, and cost more
plt.rcParams.update(LOOK)

def peer(explorer, name, numbers):
    def show(**settings):
        size, dpi = explorer.figure.get_size_inches(), explorer.figure.dpi / DENSITY
        explorer._draw(plt.figure(figsize=size, dpi=dpi, layout="constrained"))(numbers(settings))
        plt.show()

    def twin(choices):
        kind = widgets.SelectionSlider if choices.kind == "slider" else widgets.Dropdown
        return kind(options=list(zip(choices.texts, choices.values)), index=choices.index)

    controls = {each: widgets.fixed(value) for each, value in explorer.settings.items()}
    controls |= {each: twin(choices) for each, choices in explorer.choices().items()}
    widgets.interact(show, **controls).widget.add_class("peer")
    return controls[name].add_class("moved")

def milliseconds(control, moves=MOVES):
    start, times, choices = control.value, [], choices_of(control)
    for value in choices.values[choices.index + 1 :][:moves]:
        before = time.process_time()
        control.value = value
        times.append(1000 * (time.process_time() - before))
    control.value = start
    return statistics.median(times)
""".replace("MOVES", str(MOVES))

# From a key going down until the next picture is decoded and about to be painted.
WATCH = """box => { window.waited = new Promise(done => {
  let start; const old = box.querySelector("img").src;
  addEventListener("keydown", () => start = performance.now(), {capture: true, once: true});
  const observer = new MutationObserver(async () => {
    const image = box.querySelector("img");
    if (!image || image.src === old) return;
    observer.disconnect();
    await image.decode();
    requestAnimationFrame(() => done(performance.now() - start));
  });
  observer.observe(box, {subtree: true, childList: true, attributeFilter: ["src"]});
}) }"""


def key_to_picture(page, box):
    box.locator("img").scroll_into_view_if_needed()
    box.locator(".moved .noUi-handle").focus()
    times = []
    for _ in range(MOVES):
        page.wait_for_timeout(PAUSE)
        box.evaluate(WATCH)
        page.keyboard.press("ArrowRight")
        times.append(page.evaluate("window.waited"))
    return median(times)


def measure(page, call):
    """Every explorer takes its turn in one notebook, since starting takes longer than measuring."""
    name = EVERY[call]
    cells = [
        marked(call) + "e",
        f"theirs = peer(e, {name!r}, e._evaluate)",
        f"still = e.values\ndrawing = peer(e, {name!r}, lambda settings: still)\n"
        "times = milliseconds(moved), milliseconds(theirs), milliseconds(drawing, 3)",
        "print(json.dumps(times))",
    ]
    fill = f"(code, i) => {NOTEBOOK}.model.cells.get(i + 1).sharedModel.setSource(code)"
    page.evaluate(f"cells => cells.forEach({fill})", cells)
    run_all(page)
    notebook = page.locator(".jp-NotebookPanel:visible")
    kernel = json.loads(notebook.locator(".jp-Cell").last.locator("pre").inner_text())
    boxes = notebook.locator(".bl-explorer"), notebook.locator(".peer").first
    waits = [key_to_picture(page, box) for box in boxes]
    sizes = [box.locator("img").evaluate("i => [i.naturalWidth, i.naturalHeight]") for box in boxes]
    assert sizes[0] == sizes[1], sizes
    return *kernel, *waits


def main():
    calls = [call for call in EVERY if any(word in call for word in sys.argv[1:] or [call])]
    print(f"Milliseconds a move: the median of {MOVES}.\n")
    print("| Explorer | Kernel | `interact` | Ratio | `interact`, drawing only ", end="")
    print("| Key to picture | `interact` | Ratio |\n|---|" + "--:|" * 7)
    with tempfile.TemporaryDirectory() as folder, lab(folder) as server, chromium() as browser:
        write_notebook(Path(folder, "moves.ipynb"), [SETUP + PEER, "", "", "", ""])
        page = browser.new_page(viewport={"width": 1400, "height": 1000}, device_scale_factor=2)
        server.open(page, "moves.ipynb")
        for call in calls:
            ours, theirs, drawing, wait, their_wait = measure(page, call)
            print(
                f"| `{call}` | {ours:.1f} | {theirs:.0f} | {theirs / ours:.1f}× | {drawing:.0f} "
                f"| {wait:.0f} | {their_wait:.0f} | {their_wait / wait:.1f}× |",
                flush=True,
            )


if __name__ == "__main__":
    main()
