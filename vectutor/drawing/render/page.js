// The controls of a saved page. A view is the frames of one setting of its choosers.

const element = (selector) => document.querySelector(selector);
const [box, slider, stages, play] = [".vt-frames", SLIDER, ".vt-stage", ".vt-play"].map(element);
const views = JSON.parse(box.dataset.views);
const viewer = new Viewer(box);
let view = box.dataset.view;
let timer = null;

function go(step) {
  slider.value = step;
  element(".vt-count").value = `${step} of ${slider.max}`;
  stages.selectedIndex = views[view].stages.findLastIndex(([, first]) => first <= step);
  viewer.show(box.querySelector(`[data-view="${view}"] > [data-step="${step}"]`).parentElement);
}

function open(step) {
  const { first, last, stages: names } = views[view];
  Object.assign(slider, { min: first, max: last });
  stages.replaceChildren(...names.map(([name, start]) => new Option(name, start)));
  stages.hidden = names.length < 2;
  element(".vt-moving").hidden = first === last;
  go(step ?? first);
}

function pause() {
  timer = clearInterval(timer);
  play.textContent = "Play";
}

const position = () => ({ ...views[view], step: slider.valueAsNumber });
const isAtEnd = () => slider.value === slider.max;
steer(box, position, go);
slider.oninput = () => go(slider.valueAsNumber);
stages.onchange = () => go(Number(stages.value));
play.onclick = () => {
  if (timer) return pause();
  if (isAtEnd()) go(views[view].first);
  play.textContent = "Pause";
  timer = setInterval(() => (isAtEnd() ? pause() : go(slider.valueAsNumber + 1)), 900);
};
const choosers = all(".vt-chooser input", document);
for (const chooser of choosers) {
  chooser.oninput = () => {
    chooser.nextElementSibling.value = JSON.parse(chooser.dataset.labels)[chooser.value];
    view = choosers.map((each) => each.value).join("-");
    open();
  };
}
open(slider.valueAsNumber);
if (parent === window) box.focus({ preventScroll: true }); // a frame must not take its page's keys
