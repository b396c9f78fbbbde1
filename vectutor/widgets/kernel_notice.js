// ipywidgets marks a box whose kernel has gone, which uncovers this notice. Its controls stop.
function render({ el }) {
  el.textContent = "The kernel that ran this cell has gone. Run it again to use its controls.";
  const appearance = new ResizeObserver(() => {
    if (!el.closest(".jupyter-widgets-disconnected")) return;
    el.parentElement.querySelector(".widget-play .fa-pause")?.click();
    const controls = ".jupyter-button, .widget-inline-hbox:not(.widget-html)";
    for (const control of el.parentElement.querySelectorAll(controls)) control.inert = true;
  });
  appearance.observe(el);
  return () => appearance.disconnect();
}

export default { render };
