// Make each stepper's frame as tall as it says it is.
addEventListener("message", ({ source, data }) => {
  for (const frame of document.querySelectorAll("iframe.stepper")) {
    if (frame.contentWindow === source) frame.style.height = `${Number(data) + 1}px`;
  }
});
