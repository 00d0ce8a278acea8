// Keys, clickers, touch, links to a slide, notes and full screen.

const deck = document.getElementById("deck");
const notes = document.getElementById("notes");
const tools = document.getElementById("tools");
let slides = [];
let [index, step] = [0, 0];
let speaker = null;
let started = 0;

const blocksOf = (slide) => [...slide.querySelectorAll(".block")];
const stepsOf = (slide) =>
  [...new Set(blocksOf(slide).map((block) => Number(block.dataset.step)))].sort((a, b) => a - b);
const lastStep = (slide) => Math.max(0, stepsOf(slide).length - 1);

function show(newIndex, newStep = 0) {
  index = Math.max(0, Math.min(slides.length - 1, newIndex));
  const slide = slides[index];
  step = Math.min(newStep, lastStep(slide));
  slides.forEach((each) => each.classList.toggle("current", each === slide));
  const reached = stepsOf(slide)[step];
  blocksOf(slide).forEach((block) => block.classList.toggle("later", block.dataset.step > reached));
  deck.classList.remove("blank");
  notes.innerHTML = slide.querySelector(":scope > .notes").innerHTML;
  history.replaceState(null, "", `#${index + 1}`);
  updateSpeaker();
}

function updateSpeaker() {
  if (!speaker || speaker.closed) return;
  const heading = (slide) => slide?.querySelector("h1").textContent ?? "the end";
  const minutes = Math.floor((Date.now() - started) / 60000);
  const status = [`${index + 1} / ${slides.length}`, `Next: ${heading(slides[index + 1])}`, `${minutes} min`];
  speaker.document.body.replaceChildren(
    make("header", "", ...status.map((text) => make("span", "", text))),
    make("h2", "", heading(slides[index])),
    Object.assign(make("div", "notes"), { innerHTML: notes.innerHTML }),
  );
}

function resize() {
  const height = innerHeight - notes.offsetHeight;
  const scale = Math.min(innerWidth / 1280, height / 720);
  const [x, y] = [(innerWidth - 1280 * scale) / 2, (height - 720 * scale) / 2];
  deck.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
}

const actions = {
  next() {
    if (step < lastStep(slides[index])) show(index, step + 1);
    else if (index < slides.length - 1) show(index + 1);
  },
  previous() {
    if (step > 0) show(index, step - 1);
    else if (index > 0) show(index - 1, Infinity);
  },
  first: () => show(0),
  last: () => show(Infinity, Infinity),
  blank: () => deck.classList.toggle("blank"),
  print: () => print(),
  fullScreen: () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
  notes() {
    notes.hidden = !notes.hidden;
    resize();
  },
  speaker() {
    speaker = open("", "speaker-notes", "width=720,height=560");
    if (!speaker) return actions.notes(); // pop-ups are blocked
    started ||= Date.now();
    speaker.document.head.replaceChildren(document.getElementById("deck-style").cloneNode(true));
    speaker.document.title = "Speaker notes";
    speaker.document.body.className = "speaker";
    speaker.onkeydown = onKey;
    updateSpeaker();
  },
};

// A clicker sends PageDown and PageUp or the arrows, "." or "b" to blank, and F5 to start.
const KEYS = {
  ArrowRight: "next", ArrowDown: "next", PageDown: "next", " ": "next",
  ArrowLeft: "previous", ArrowUp: "previous", PageUp: "previous",
  Home: "first", End: "last", f: "fullScreen", F5: "fullScreen",
  n: "notes", s: "speaker", b: "blank", ".": "blank",
};
const CONTROLS = "input, select, textarea, button, [role=slider]";

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const control = event.target.closest?.(CONTROLS);
  if (event.key === "Escape") control?.blur();
  // A control with the focus keeps its keys, but a clicker always turns the page.
  if (!action || (control && !event.key.startsWith("Page"))) return;
  event.preventDefault();
  event.stopPropagation();
  control?.blur();
  actions[action]();
}

function listen() {
  addEventListener("keydown", onKey, true);
  addEventListener("resize", resize);
  addEventListener("hashchange", followLink);
  setInterval(updateSpeaker, 60000);
  tools.addEventListener("click", ({ target }) => actions[target.dataset.action]?.());

  // After a slider or button has been used with the mouse, the arrows turn pages again.
  addEventListener("pointerup", () => setTimeout(() => {
    const pointed = "[type=range], [type=checkbox], button, [role=slider]";
    if (document.activeElement.matches(pointed)) document.activeElement.blur();
  }), true);
  deck.addEventListener("change", ({ target }) => target.matches("select") && target.blur());

  let sleep, touched;
  addEventListener("pointermove", () => {
    tools.classList.add("awake");
    clearTimeout(sleep);
    sleep = setTimeout(() => tools.classList.remove("awake"), 1500);
  });
  deck.addEventListener("touchstart", ({ target, touches }) => {
    touched = target.closest(".panel, .widget") || touches.length > 1 ? NaN : touches[0].clientX;
  }, { passive: true });
  deck.addEventListener("touchend", ({ changedTouches }) => {
    const moved = changedTouches[0].clientX - touched;
    if (Math.abs(moved) > 60) actions[moved < 0 ? "next" : "previous"]();
  });
}

function followLink() {
  const number = Number(location.hash.slice(1));
  if (Number.isInteger(number)) return show(number - 1);
  // Markdown links to a heading by its text, with hyphens for spaces.
  const wanted = decodeURIComponent(location.hash.slice(1)).toLowerCase();
  const name = (slide) => slide.querySelector("h1").textContent.replaceAll(" ", "-").toLowerCase();
  const found = slides.findIndex((slide) => name(slide) === wanted);
  show(found < 0 ? index : found);
}

async function start() {
  resize();
  await Promise.all([...deck.querySelectorAll(".block.explorer")].map(buildExplorer));
  await Promise.allSettled([...deck.querySelectorAll("img")].map((image) =>
    image.complete || new Promise((done) => (image.onload = image.onerror = done))));
  deck.querySelectorAll(".slide").forEach(layOut);
  deck.querySelectorAll(".block.widget").forEach(fitWidget);
  slides = [...deck.querySelectorAll(".slide")];
  slides.forEach((slide, position) => {
    const number = slide.querySelector(":scope > footer .number");
    Object.assign(number, { href: `#${position + 1}`, textContent: `${position + 1} / ${slides.length}` });
  });
  document.title = slides[0].querySelector("h1").textContent;
  listen();
  watchKernel();
  followLink();
  deck.dataset.ready = "true";
}

start();
