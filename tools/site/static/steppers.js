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
    if (frame.contentWindow === source) frame.style.height = `${Number(data) + 1}px`;
  }
});
