// What a stepper does in any page, with a kernel or without: light paths, and take keys.

const PAGE = 5; // the steps that Page Up and Page Down move by
const SLIDER = ".vt-slider [role=slider], input.vt-slider";
const USES_ARROWS = "[role=slider], [contenteditable=true], textarea, input:not([type=checkbox])";

const all = (selector, within) => [...within.querySelectorAll(selector)];
const sources = (element) => element.dataset.from?.split(" ") ?? [];

/** Shows one of the frames in `box`, and lights the path of the lane that is hovered or pinned. */
class Viewer {
  shown = null; // a frame
  hovered = null; // a lane of it
  pinned = null; // a path, which outlasts the frame

  constructor(box) {
    this.box = box;
    box.addEventListener("pointerover", (event) => {
      box.title = event.target.closest(".vt-lane")?.dataset.tip ?? "";
      this.hover(laneAt(event));
    });
    box.addEventListener("pointerleave", () => this.hover(null));
    box.addEventListener("click", (event) => {
      const path = laneAt(event) && this.pathOf(laneAt(event));
      this.pinned = path === this.pinned ? null : path;
      this.light();
    });
  }

  show(frame) {
    if (frame === this.shown) return;
    this.shown?.removeAttribute("data-shown");
    this.shown?.setAttribute("aria-hidden", "true");
    frame.setAttribute("data-shown", "");
    frame.removeAttribute("aria-hidden");
    [this.shown, this.hovered] = [frame, null];
    if (this.pinned || frame.querySelector(".tracing")) this.light();
    this.markListing();
  }

  pathOf(lane) {
    return lane.dataset.path ?? `${this.shown.firstChild.dataset.step}/${lane.dataset.id}`;
  }

  hover(lane) {
    if (lane === this.hovered) return;
    this.hovered = lane;
    this.light();
  }

  /** Light every lane that holds the chosen bytes, what they came from, and what they went into. */
  light() {
    const picture = this.shown.firstChild;
    const path = this.hovered ? this.pathOf(this.hovered) : this.pinned;
    const lanes = all(".vt-lane", picture);
    const chosen = lanes.filter((lane) => this.pathOf(lane) === path || lane.dataset.root === path);
    const ids = new Set(chosen.map((lane) => lane.dataset.id));
    const isFed = (element) => sources(element).some((id) => ids.has(id));
    const before = new Set(chosen.flatMap(sources));
    const lit = new Set(chosen);
    for (const lane of lanes) if (before.has(lane.dataset.id) || isFed(lane)) lit.add(lane);
    for (const wire of all(".vt-wire", picture)) if (ids.has(wire.dataset.to) || isFed(wire)) lit.add(wire);
    for (const each of all(".vt-lane, .vt-wire", picture)) each.classList.toggle("lit", lit.has(each));
    picture.classList.toggle("tracing", lit.size > 0);
  }

  /** Mark the rows of a listing that come from the step's line: those of its stage, if any do. */
  markListing() {
    const listing = this.box.closest(".vt-stepper")?.querySelector(".vt-assembly");
    if (!listing) return;
    const { line, stage } = this.shown.dataset;
    const rows = [...listing.children];
    const inStage = stage ? rows.filter((row) => row.dataset.stage === stage) : [];
    const marked = (inStage.length ? inStage : rows).filter((row) => row.dataset.line === line);
    for (const row of rows) row.classList.toggle("vt-here", marked.includes(row));
    if (marked.length) listing.scrollTop = marked[0].offsetTop - listing.clientHeight / 4;
  }
}

function laneAt(event) {
  const lane = event.target.closest(".vt-lane");
  return lane && (lane.dataset.path || lane.dataset.id) ? lane : null;
}

/**
 * Move through the steps by the keys and buttons of the stepper that holds `box`.
 * `position()` gives { step, first, last }, and `go(step)` moves there.
 */
function steer(box, position, go, signal) {
  // The window hears an event first, so a notebook's shortcuts lose only the keys used here.
  function listen(type, handle) {
    const listener = (event) => {
      const [root, target] = [box.closest(".vt-stepper"), event.composedPath()[0]];
      if (target instanceof Node && root?.contains(target)) handle(event, target, root);
    };
    addEventListener(type, listener, { capture: true, signal });
  }

  function move(event, key) {
    const { step, first, last } = position();
    const steps = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: first, End: last };
    const wanted = { ...steps, PageDown: step - PAGE, PageUp: step + PAGE }[key];
    if (wanted === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    go(Math.min(Math.max(wanted, first), last));
  }

  listen("keydown", (event, target) => {
    const isChord = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!isChord && (target.matches(SLIDER) || !target.matches(USES_ARROWS))) move(event, event.key);
  });
  listen("click", (event, target, root) => {
    if (target.closest(".vt-previous")) move(event, "ArrowLeft");
    if (target.closest(".vt-next")) move(event, "ArrowRight");
    if (!root.matches(":focus-within")) box.focus({ preventScroll: true });
  });
  // A press on a slider's track would give the focus to the cell, which takes the keys with it
  // and has every lane restyled.
  listen("mousedown", (event, target) => {
    const handle = target.closest(".slider-container")?.querySelector("[role=slider]");
    if (!handle) return;
    event.preventDefault();
    handle.focus({ preventScroll: true });
  });
}
