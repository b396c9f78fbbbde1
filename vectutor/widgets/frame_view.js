// The browser's half of FrameView. It keeps frames, and turns to one without asking the kernel.

const PAINTED = [0, 1, -1, 2]; // frames this far from the step are in the page, ready to show
const REACH = 64; // once the stepper has moved, frames this near are fetched in the background
const BASE_FONT = 14; // pixels

const afterPaint = (act) => requestAnimationFrame(() => setTimeout(act));

function render({ model, el }) {
  el.innerHTML = '<div class="vt-ruler"></div><div class="vt-frames" tabindex="-1"></div>';
  const [ruler, box] = el.children;
  const viewer = new Viewer(box);
  const fetched = new Map(); // HTML, by step
  const painted = new Map(); // elements, by step
  const asked = new Set();
  let reach = 2;
  let room = null; // as this view last measured it; the same stepper may be on show twice

  const position = () => ({ ...model.get("opening"), step: model.get("step") });
  const isConnected = () => !el.closest(".jupyter-widgets-disconnected");

  function open() {
    const { number, html } = model.get("opening");
    // A change of room often leaves a small picture as it was, and the lane under the pointer too.
    const same = fetched.get(number) === html && painted.get(number);
    for (const frame of painted.values()) if (frame !== same) frame.remove();
    for (const each of [fetched, painted, asked]) each.clear();
    fetched.set(number, html);
    if (same) painted.set(number, same);
    box.style.minHeight = "";
    viewer.show(paint(number));
    turn();
  }

  function paint(step) {
    if (!painted.has(step)) {
      box.insertAdjacentHTML("beforeend", fetched.get(step));
      painted.set(step, box.lastElementChild);
    }
    return painted.get(step);
  }

  function ask(number) {
    const { first, last, edition } = position();
    if (number < first || number > last || fetched.has(number) || asked.has(number)) return;
    if (!isConnected()) return;
    asked.add(number);
    model.send({ edition, number });
  }

  function turn() {
    const { step } = position();
    if (fetched.has(step)) viewer.show(paint(step));
    else if (asked.size < 2) ask(step); // so that a drag queues nothing
    box.ariaBusy = !fetched.has(step);
    afterPaint(prepare);
  }

  /** Paint the neighbours, forget what is far, and ask for the nearest frame that is missing. */
  function prepare() {
    const { step } = position();
    if (!fetched.has(step)) return;
    // The picture keeps the greatest height that it has had, so that the page does not jump.
    box.style.minHeight = `${box.getBoundingClientRect().height}px`;
    for (const [number, frame] of painted) {
      if (!PAINTED.includes(number - step) && painted.delete(number)) frame.remove();
    }
    for (const number of fetched.keys()) if (Math.abs(number - step) > REACH) fetched.delete(number);
    for (const distance of PAINTED) if (fetched.has(step + distance)) paint(step + distance);
    for (let distance = 1; distance <= reach; distance++) {
      for (const number of [step + distance, step - distance]) if (!asked.size) ask(number);
    }
  }

  /** Tell the kernel how large a picture fits on the screen together with the controls above it. */
  function measure() {
    const { width, height: em, top } = ruler.getBoundingClientRect();
    if (!width) return; // hidden, or not yet in the page
    const whole = el.closest(".vt-explorer") ?? el.closest(".vt-stepper");
    resizes.observe(whole);
    relistings.observe(whole, { subtree: true, childList: true });
    // Other hosts size a frame to its content, so that its height says nothing of the screen.
    const screen = el.closest(".jp-WindowedPanel-outer")?.clientHeight;
    const height = screen - (top - whole.getBoundingClientRect().top);
    const measured = [width, height].map((side) => Math.floor((side * BASE_FONT) / em) || null);
    if (String(measured) === String(room) || !isConnected()) return;
    model.set("room", (room = measured));
    model.save_changes();
    box.style.minHeight = "";
    viewer.markListing();
  }

  function go(step) {
    if (!isConnected()) return;
    model.set("step", step);
    model.save_changes();
  }

  model.on("change:opening", open);
  model.on("change:step", () => {
    reach = REACH;
    turn();
  });
  model.on("msg:custom", ({ edition, number, html }) => {
    if (edition !== position().edition) return;
    asked.delete(number);
    fetched.set(number, html);
    turn();
  });
  const removal = new AbortController();
  const resizes = new ResizeObserver(() => afterPaint(measure));
  resizes.observe(ruler);
  const relistings = new MutationObserver((changes) => {
    if (changes.some(({ target }) => !el.contains(target))) viewer.markListing();
  });
  addEventListener("resize", () => afterPaint(measure), { signal: removal.signal });
  steer(box, position, go, removal.signal);
  open();
  return () => {
    removal.abort();
    resizes.disconnect();
    relistings.disconnect();
  };
}

export default { render };
