// vectutor's extension for JupyterLab, Notebook 7 and JupyterLite. It looks after still pictures:
// it shows one where a saved widget has gone, and fits diagrams to the theme and the font size.
// It imports nothing, so it needs no build.
(() => {
  const VIEW = "application/vnd.jupyter.widget-view+json";
  const PNG = "image/png";
  const STYLE = `
    img.vt-still { width: calc(var(--width) * var(--jp-content-font-size1) / 14); max-width: 100%; }
    /* White becomes the dark theme's paper, and each hue stays what it was. */
    [data-jp-theme-light="false"] img.vt-still { filter: invert(0.933) hue-rotate(180deg); }
    .vt-caption { color: var(--jp-content-font-color2); font-size: var(--jp-content-font-size1); }`;

  function decorate(node, metadata) {
    const image = node.querySelector("img");
    const facts = image && metadata[PNG];
    if (facts?.vectutor_diagram !== undefined) image.alt = facts.alt;
    if (facts?.vectutor_diagram) {
      image.classList.add("vt-still");
      image.style.setProperty("--width", Number(facts.width));
    }
    if (metadata.vectutor_widget && !node.querySelector(".vt-caption")) {
      const caption = { className: "vt-caption", textContent: "Run this cell to use its controls." };
      node.append(Object.assign(document.createElement("div"), caption));
    }
  }

  function decorateStills(rendermime, type) {
    const plain = rendermime.getFactory(type);
    function createRenderer(options) {
      const renderer = plain.createRenderer(options);
      const render = renderer.renderModel.bind(renderer);
      renderer.renderModel = (model) => render(model).then(() => decorate(renderer.node, model.metadata));
      return renderer;
    }
    rendermime.addFactory({ ...plain, mimeTypes: [type], createRenderer }, rendermime.getRank(type));
  }

  /** Our widgets that have no state in the notebook. In format 1, only their alt text marks them. */
  function widgetsWithStills(notebook) {
    const saved = notebook.getMetadata("widgets")?.["application/vnd.jupyter.widget-state+json"];
    return [...notebook.cells]
      .flatMap(({ outputs }) => Array.from({ length: outputs?.length }, (_, i) => outputs.get(i)))
      .filter(({ data, metadata }) => data[VIEW] && (metadata.vectutor_widget || metadata[PNG]?.alt))
      .filter(({ data }) => !saved?.state?.[data[VIEW].model_id]);
  }

  /** Drop the views of widgets that the kernel does not have, which read "model not found". */
  async function uncoverStills(notebook, kernel) {
    const outputs = widgetsWithStills(notebook);
    if (!outputs.length) return;
    const reply = await kernel?.requestCommInfo({ target_name: "jupyter.widget" });
    const { dirty } = notebook;
    for (const output of outputs) {
      const { [VIEW]: view, ...data } = output.data;
      if (view && !reply?.content.comms[view.model_id]) {
        output.setData({ data, metadata: { ...output.metadata, vectutor_widget: true } });
      }
    }
    notebook.dirty = dirty;
  }

  function activate({ docRegistry, serviceManager }) {
    document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
    docRegistry.addWidgetExtension("Notebook", {
      createNew(panel, context) {
        for (const type of [PNG, "text/plain"]) decorateStills(panel.content.rendermime, type);
        const { sessionContext } = context;
        const kernel = () => sessionContext.session?.kernel;
        // A request is cancelled if the kernel changes, and then this runs again.
        const uncover = () => uncoverStills(context.model, kernel()).catch(console.warn);
        context.ready.then(async () => {
          const isRunning = await serviceManager.sessions.findByPath(context.path);
          if (kernel() || !isRunning) uncover(); // or else it is about to connect
        });
        // A restart keeps the connection. ipywidgets tells its views of that, and they stay to say so.
        sessionContext.kernelChanged.connect((_, { oldValue, newValue }) => {
          if (oldValue !== newValue) uncover();
        });
      },
    });
  }

  // JupyterLab loads an extension as a container of webpack's module federation.
  const plugin = { id: "vectutor:stills", autoStart: true, activate };
  const module = { __esModule: true, default: plugin };
  (window._JUPYTERLAB ??= {}).vectutor = { init() {}, get: async () => () => module };
})();
