// Explorers: recorded frames behind plain controls or, with a kernel, the real widget.

function caption({ readouts, note }) {
  const tile = ([label, text]) => make("div", "", make("small", "", label), make("b", "", text));
  return make("div", "", make("div", "readouts", ...readouts.map(tile)), note ? make("div", "note", note) : "");
}

// One control as a labelled input. Moving it sets `control.at` and calls `update`.
function controlFor(control, update) {
  const value = make("output", "", control.texts[control.at]);
  const label = make("label", "", make("span", "", control.label));
  if (control.texts.length === 1) {
    label.append(value);
    return label;
  }
  const input = control.kind === "menu"
    ? make("select", "", ...control.texts.map((text, position) => new Option(text, position)))
    : Object.assign(make("input"), { type: "range", max: control.texts.length - 1 });
  input.value = control.at;
  input.autocomplete = "off"; // a browser must not restore a position without its picture
  input.ariaLabel = control.label;
  input.ariaValueText = value.textContent;
  input.addEventListener("input", () => {
    control.at = Number(input.value);
    input.ariaValueText = value.textContent = control.texts[control.at];
    update();
  });
  label.append(control.kind === "menu" ? "" : value, input);
  return label;
}

const decoded = (src) => new Promise((done) => {
  const image = Object.assign(new Image(), { src, onload: () => done(image) });
});

async function buildExplorer(block) {
  const { controls, background, frames } = JSON.parse(block.firstElementChild.textContent);
  const still = await decoded(background);
  const canvas = Object.assign(make("canvas"), { width: still.width, height: still.height });
  Object.assign(canvas, { role: "img", ariaLabel: "The explorer's figure" });
  // The longest caption is there unseen, so that the picture never moves under the hand.
  const length = ({ readouts, note }) => readouts.join().length + note.length;
  const longest = frames.reduce((a, b) => (length(a) >= length(b) ? a : b));
  const captions = make("div", "caption", caption(longest), make("div"));
  const wanted = () => frames[controls.reduce((sum, { texts, at }) => sum * texts.length + at, 0)];

  async function update() {
    const frame = wanted();
    const changes = await decoded(frame.image);
    if (frame !== wanted()) return; // the controls have moved on
    for (const layer of [still, changes]) canvas.getContext("2d").drawImage(layer, 0, 0);
    captions.lastChild.replaceWith(Object.assign(caption(frame), { className: "shown" }));
  }

  const labels = (fixed) => controls
    .filter(({ texts }) => (texts.length === 1) === fixed)
    .map((control) => controlFor(control, update));
  const held = labels(true);
  const view = make("div", "view", make("div", "screen", canvas));
  const panel = make("div", "panel", make("div", "prompt"), ...labels(false));
  const tall = block.classList.toggle("tall", canvas.height > 0.6 * canvas.width);
  if (held.length) panel.append(make("div", "fixed", "Held fixed", ...held));
  (tall ? panel : view).append(captions);
  block.replaceChildren(view, panel);
  await update();
}

// A live widget arrives after the layout is done, and is scaled to the room kept for it.
function fitWidget(block) {
  const holder = block.firstElementChild;
  new ResizeObserver(() => {
    const scale = Math.min(1.5, block.clientWidth / holder.offsetWidth, block.clientHeight / holder.offsetHeight);
    holder.style.transform = `translate(-50%, -50%) scale(${scale})`;
  }).observe(holder);
}

// Without Python a slider would still move, but its picture would not follow. Say so.
function watchKernel() {
  const config = document.getElementById("jupyter-config-data");
  if (!config) return;
  const address = `/api/kernels/${JSON.parse(config.textContent).kernelId}`;
  setInterval(async () => {
    const reply = await fetch(address).catch(() => null);
    deck.classList.toggle("stopped", !reply?.ok);
  }, 2000);
}
