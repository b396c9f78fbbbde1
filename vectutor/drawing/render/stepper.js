// Runs once for each stepper, in a notebook or a saved page, with `this` inside it.
// It shows the frame nearest to the slider without waiting for the kernel, and lights paths.
const root = this.closest(".vt-stepper");
if (!root?.querySelector(".vt-frames") || root.dataset.scripted) return;
root.dataset.scripted = "yes";

const frames = root.querySelector(".vt-frames");
let shown = null; // the picture on view
let hovered = null; // a lane of it
let pinned = null; // a path, which outlasts the picture

const all = (selector, within = root) => [...within.querySelectorAll(selector)];
const slider = () => root.querySelector(".vt-slider [role=slider], input.vt-slider");
const sources = (element) => element.dataset.from?.split(" ") ?? [];
const pathOf = (lane) => lane.dataset.path ?? `${shown.dataset.step}/${lane.dataset.id}`;

function position() {
  return Number(slider()?.getAttribute("aria-valuenow") ?? slider()?.value ?? 0);
}

function show() {
  const wanted = position();
  const distance = (picture) => Math.abs(picture.dataset.step - wanted);
  const nearest = all(".vt-picture").sort((a, b) => distance(a) - distance(b))[0];
  if (!nearest || nearest === shown) return;
  for (const frame of all(".vt-frame")) {
    frame.ariaHidden = !frame.toggleAttribute("data-shown", frame.contains(nearest));
  }
  [shown, hovered] = [nearest, null];
  if (pinned || shown.classList.contains("tracing")) light();
}

// Light every lane that holds the chosen bytes, what they came from, and what they went into.
function light() {
  const path = hovered ? pathOf(hovered) : pinned;
  const lanes = all(".vt-lane", shown);
  const chosen = lanes.filter((lane) => pathOf(lane) === path || lane.dataset.root === path);
  const ids = new Set(chosen.map((lane) => lane.dataset.id));
  const isFed = (element) => sources(element).some((id) => ids.has(id));
  const before = new Set(chosen.flatMap(sources));
  const lit = new Set(chosen);
  for (const lane of lanes) if (before.has(lane.dataset.id) || isFed(lane)) lit.add(lane);
  for (const wire of all(".vt-wire", shown)) if (ids.has(wire.dataset.to) || isFed(wire)) lit.add(wire);
  for (const each of all(".vt-lane, .vt-wire", shown)) each.classList.toggle("lit", lit.has(each));
  shown.classList.toggle("tracing", lit.size > 0);
}

function laneAt(event) {
  const lane = event.target.closest(".vt-lane");
  return lane && (lane.dataset.path || lane.dataset.id) ? lane : null;
}

function hover(lane) {
  if (lane === hovered || !shown) return;
  hovered = lane;
  light();
}

root.addEventListener("pointerover", (event) => {
  frames.title = event.target.closest(".vt-lane")?.dataset.tip ?? "";
  hover(laneAt(event));
});
root.addEventListener("pointerleave", () => hover(null));
root.addEventListener("click", (event) => {
  if (!frames.contains(event.target) || !shown) return;
  const path = laneAt(event) && pathOf(laneAt(event));
  pinned = path === pinned ? null : path;
  light();
  slider()?.focus({ preventScroll: true });
});
root.addEventListener("keydown", (event) => {
  const button = { ArrowLeft: ".vt-previous", ArrowRight: ".vt-next" }[event.key];
  if (button && event.target.matches("button")) root.querySelector(button).click();
});

// The picture keeps the greatest height that it has had, so that the page does not jump.
let width = 0;
new ResizeObserver(([{ contentRect }]) => {
  const resized = contentRect.width !== width;
  width = contentRect.width;
  requestAnimationFrame(() => (frames.style.minHeight = resized ? "" : `${contentRect.height}px`));
}).observe(frames);

root.addEventListener("input", show);
new MutationObserver(show).observe(root, { subtree: true, childList: true, attributeFilter: ["aria-valuenow"] });
show();
