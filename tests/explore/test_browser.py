"""Every explorer in a real JupyterLab. The stored picture makes a dead widget look fine, so only
a moved control proves anything."""

from browser import PATIENCE, lab, run_all
from exploring import EVERY, SETUP, marked, write_notebook
from playwright.sync_api import expect

CHANGED = "([image, old]) => image.src !== old && image.complete && image.naturalWidth > 0"
OVERFLOW = """box => [...box.querySelectorAll('img, .widget-readout, button')]
    .some(part => part.getBoundingClientRect().right > box.getBoundingClientRect().right + 1)"""


def test_every_explorer_follows_the_keyboard_and_resets(page, tmp_path):
    write_notebook(tmp_path / "all.ipynb", [SETUP, *(marked(call) + "e" for call in EVERY)])
    page.set_viewport_size({"width": 1100, "height": 900})  # a column of about 700 pixels
    with lab(tmp_path) as server:
        server.open(page, "all.ipynb")
        run_all(page)
        for number, call in enumerate(EVERY):
            box = page.locator(".bl-explorer").nth(number)
            image, readout = box.locator("img"), box.locator(".moved .widget-readout")

            def picture_after(action, image=image):
                old = image.get_attribute("src")
                action()
                page.wait_for_function(CHANGED, arg=[image.element_handle(), old])

            start = readout.inner_text()
            box.locator(".moved .noUi-handle").focus()
            picture_after(lambda: page.keyboard.press("ArrowRight"))
            assert readout.inner_text() != start, call
            picture_after(box.get_by_role("button", name="Reset").click)
            assert readout.inner_text() == start, call
            assert not box.evaluate(OVERFLOW) and not box.locator(".bl-error").count(), call

        # The browser must not round an estimate to the slider's nearest step.
        box = page.locator(".bl-explorer").nth(list(EVERY).index("logistic(seeds)"))
        box.get_by_role("button", name="Go to the maximum").click()
        expect(box.locator("[title='still to climb'] b")).to_have_text("0.00", timeout=PATIENCE)
        page.wait_for_timeout(500)
        assert box.locator("[title='still to climb'] b").inner_text() == "0.00"

        box = page.locator(".bl-explorer").nth(list(EVERY).index("update()"))
        box.locator(".widget-play button").first.click()
        expect(box.locator("[title='survived'] b")).not_to_contain_text("of 5 ", timeout=PATIENCE)
