const steppers = () => document.querySelectorAll("iframe.stepper");

// Load a stepper when the reader scrolls near it. Chromium ignores loading="lazy" in local files.
const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && !target.src) target.src = target.dataset.src;
    }
  },
  { rootMargin: "600px" },
);
addEventListener("DOMContentLoaded", () => steppers().forEach((frame) => nearby.observe(frame)));

// Make each frame as tall as it says it is.
addEventListener("message", ({ source, data }) => {
  for (const frame of steppers()) {
    if (frame.contentWindow === source) resize(frame, Number(data) + 1);
  }
});

// Frames load after a link has jumped to its heading, and must not push that heading away.
// A frame that the reader is using stays put instead.
function resize(frame, height) {
  const target = document.querySelector(":target");
  const top = () => target?.getBoundingClientRect().top;
  const before = top();
  frame.style.height = `${height}px`;
  const inView = before > -1 && before < innerHeight;
  if (inView && document.activeElement !== frame) scrollBy(0, top() - before);
}
