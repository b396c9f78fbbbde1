// The browser's half of FrameView. It keeps frames, and turns to one without asking the kernel.

const REACH = 64; // once the stepper has moved, frames this near are fetched in the background
const LULL = 40; // milliseconds without a move, after which the page has time to paint ahead
const BASE_FONT = 14; // pixels

function render({ model, el }) {
  el.innerHTML = '<div class="vt-ruler"></div><div class="vt-frames" tabindex="-1"></div>';
  const [ruler, box] = el.children;
  const viewer = new Viewer(box, askKin);
  const fetched = new Map(); // HTML, by step
  const painted = new Map(); // elements, by step
  const asked = new Set();
  let step = model.get("step");
  let stride = 0; // the last move, which is the likeliest to come next
  let folded = new Set();
  let overview = null; // its frame, while that is on show
  let isHeld = false; // whether a hand is on the slider or on the buttons of play
  let lull = null;
  let room = null; // as this view last measured it; the same stepper may be on show twice

  const position = () => ({ ...model.get("opening"), step, folded });
  const isConnected = () => !el.closest(".jupyter-widgets-disconnected");
  const away = (count, from = step) => stepped({ ...position(), step: from }, count);
  const likely = () => [step, away(stride), away(1), away(-1)];

  function open() {
    const { number, html } = model.get("opening");
    // A change of room often leaves a small picture as it was, and the lane under the pointer too.
    const same = fetched.get(number) === html && painted.get(number);
    // If the reader has moved on meanwhile, their step stays on show until its new frame comes.
    const kept = number !== step && !overview && viewer.shown !== same && viewer.shown;
    for (const frame of painted.values()) if (frame !== same && frame !== kept) frame.remove();
    for (const each of [fetched, painted, asked]) each.clear();
    folded = new Set(model.get("folded"));
    fetched.set(number, html);
    if (same) painted.set(number, same);
    box.style.minHeight = "";
    if (kept) painted.set("stale", kept);
    else viewer.show(overview ?? paint(number));
    viewer.pin(viewer.pinned); // these may be other steps
    turn();
  }

  function changeTab() {
    const [old, html] = [overview, model.get("overview")];
    if (html) box.insertAdjacentHTML("beforeend", html);
    overview = html ? box.lastElementChild : null;
    viewer.show(overview ?? paint(fetched.has(step) ? step : [...fetched.keys()][0]));
    old?.remove();
    turn();
  }

  function askKin(path) {
    if (isConnected()) model.send({ edition: position().edition, path });
  }

  function paint(number) {
    if (!painted.has(number)) {
      box.insertAdjacentHTML("beforeend", fetched.get(number));
      painted.set(number, box.lastElementChild);
    }
    return painted.get(number);
  }

  function ask(number) {
    const { first, last, edition } = position();
    const isMissing = first <= number && number <= last && !fetched.has(number) && !asked.has(number);
    if (!isMissing || !isConnected()) return;
    asked.add(number);
    model.send({ edition, number });
  }

  function turn() {
    box.ariaBusy = !overview && !fetched.has(step);
    if (overview) return;
    if (fetched.has(step)) viewer.show(paint(step));
    else if (asked.size < 2) ask(step); // so that a drag queues nothing
    clearTimeout(lull);
    lull = setTimeout(() => requestAnimationFrame(prepare), LULL);
  }

  /** Forget what is far, paint one frame that may be next, and fetch one more. */
  function prepare() {
    lull = null;
    if (overview || !fetched.has(step)) return;
    // The picture keeps the greatest height that it has had, so that the page does not jump.
    box.style.minHeight = `${box.getBoundingClientRect().height}px`;
    const near = [step, step];
    while (stride && near.length <= 2 * REACH) near.push(away(1, near.at(-2)), away(-1, near.at(-1)));
    const [next, wanted] = [likely(), [...likely(), ...near]];
    for (const number of fetched.keys()) if (!wanted.includes(number)) fetched.delete(number);
    for (const [number, frame] of painted) {
      if (!next.includes(number) && painted.delete(number)) frame.remove();
    }
    for (const number of wanted) if (!asked.size) ask(number);
    const unpainted = next.find((number) => fetched.has(number) && !painted.has(number));
    if (unpainted === undefined) return;
    paint(unpainted);
    turn();
  }

  function receive({ edition, number, html, path, kin }) {
    if (edition !== position().edition) return;
    if (kin) return viewer.setKin(path, kin);
    if (path) return path === viewer.pinned && askKin(path);
    const wasWaiting = !fetched.has(step);
    asked.delete(number);
    fetched.set(number, html);
    if (wasWaiting) turn();
    else if (!lull) prepare();
  }

  /** Tell the kernel how large a picture fits on the screen together with the controls above it. */
  function measure() {
    const { width, height: em, top } = ruler.getBoundingClientRect();
    if (!width) return; // hidden, or not yet in the page
    const whole = el.closest(".vt-explorer") ?? el.closest(".vt-stepper");
    if (!room) {
      resizes.observe(whole);
      relistings.observe(whole, { subtree: true, childList: true });
      viewer.markListing();
    }
    // Other hosts size a frame to its content, so that its height says nothing of the screen.
    const screen = el.closest(".jp-WindowedPanel-outer")?.clientHeight;
    const height = screen - (top - whole.getBoundingClientRect().top);
    const measured = [width, height].map((side) => Math.floor((side * BASE_FONT) / em) || null);
    if (String(measured) === String(room)) return;
    set("room", (room = measured));
    box.style.minHeight = "";
  }

  function set(name, value) {
    if (!isConnected()) return;
    model.set(name, value);
    model.save_changes();
  }

  function go(number) {
    if (asked.size < 2) ask(number); // ahead of the slider's own messages
    set("step", number);
    if (overview) set("overview", "");
  }

  /** Code may set any step. A drag and play go on to one that is not folded. */
  function move() {
    const given = model.get("step");
    const next = isHeld || model.get("playing") ? unfolded({ ...position(), step: given }) : given;
    if (next !== given) queueMicrotask(() => set("step", next)); // a link ignores its own echo
    if (next === step) return;
    stride = next - step;
    for (const number of folded) stride -= (number > step) - (number > next);
    step = next;
    turn();
  }

  function noteHold({ type, target }) {
    const control = target.closest?.(".vt-slider .slider-container, .widget-play");
    if (control && el.closest(".vt-stepper")?.contains(control)) isHeld = true;
    if (type !== "pointerdown") setTimeout(() => (isHeld = false));
  }

  model.on("change:opening", open);
  model.on("msg:custom", receive);
  model.on("change:step", move);
  model.on("change:overview", changeTab);
  const removal = new AbortController();
  const resizes = new ResizeObserver(() => setTimeout(measure));
  const relistings = new MutationObserver((changes) => {
    if (changes.some(({ target }) => !el.contains(target))) viewer.markListing();
  });
  resizes.observe(ruler);
  addEventListener("resize", () => setTimeout(measure), { signal: removal.signal });
  for (const type of ["pointerdown", "pointerup", "pointercancel", "click"]) {
    addEventListener(type, noteHold, { capture: true, signal: removal.signal });
  }
  steer(box, position, go, removal.signal);
  open();
  if (model.get("overview")) changeTab();
  return () => {
    clearTimeout(lull);
    removal.abort();
    resizes.disconnect();
    relistings.disconnect();
  };
}

export default { render };
