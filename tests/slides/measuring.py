"""Measure the slides of an open deck from their drawn positions, not from what its script says."""

MEASURE = r"""() => [...document.querySelectorAll(".slide")].map((slide) => {
  const frame = slide.getBoundingClientRect();
  const footer = slide.querySelector(":scope > footer").getBoundingClientRect();
  const floor = footer.height ? footer.top : frame.bottom;
  const outside = (box) => box.width > 0 && box.height > 0 && (box.left < frame.left - 1
    || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > floor + 1);
  const words = (text) => text.split(/\s+/).filter(Boolean).length;
  let [overflow, smallest, prose] = [false, Infinity, ""];
  for (const part of slide.querySelectorAll("header h1, .block")) {
    const elements = [part, ...part.querySelectorAll("*")];
    overflow ||= elements.some((each) => outside(each.getBoundingClientRect()));
    const magnified = part.getBoundingClientRect().width / part.offsetWidth;
    const texts = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const [node, range] = [texts.currentNode, document.createRange()];
      range.selectNode(node);
      const [box, parent] = [range.getBoundingClientRect(), node.parentElement];
      if (!box.width || !node.data.trim()) continue;
      overflow ||= outside(box);
      if (!parent.closest("pre, code")) prose += ` ${node.data}`;
      if (parent.closest("math, sub, sup")) continue;
      smallest = Math.min(smallest, parseFloat(getComputedStyle(parent).fontSize) * magnified);
    }
  }
  const sentences = [...slide.querySelectorAll(".block.text")].map((block) => block.textContent);
  return {
    heading: slide.querySelector("h1").textContent,
    text: slide.querySelector(".body").textContent,
    overflow,
    smallest,
    tex: /\\[a-zA-Z]{2,}|\$\$|\$[^$\s\d][^$]*\$|[\ue000\ue001]/.test(prose)
      || [...slide.querySelectorAll("math")].some((each) => /\\|^[^\xa0]*&/.test(each.textContent)),
    scale: Number(slide.dataset.scale ?? 1),
    continued: slide.matches(".continued"),
    warning: slide.querySelector(".block.warning") !== null,
    words: words(sentences.join(" ")),
    notes: words(slide.querySelector(":scope > .notes").textContent),
    grid: [...slide.querySelectorAll(".explorer input")].map((input) => Number(input.max) + 1),
  };
})"""


def measure(page):
    """One dictionary a slide. `smallest` is the size in pixels of its smallest text."""
    return page.evaluate(MEASURE)


def faulty(slides):
    """The headings of the slides that overflow or show raw TeX."""
    return [slide["heading"] for slide in slides if slide["overflow"] or slide["tex"]]


def move_slider(page, explorer):
    """Send a recorded explorer's first slider to its farther end, and wait for a new picture."""
    canvas = explorer.locator("canvas").element_handle()
    before = canvas.evaluate("canvas => canvas.toDataURL()")
    slider = explorer.locator("input, select").first
    slider.press("End" if slider.input_value() == "0" else "Home")
    page.wait_for_function("([c, before]) => c.toDataURL() !== before", arg=[canvas, before])
    page.keyboard.press("Escape")
