(window._JUPYTERLAB ??= {}).vectutor = { init() {}, get: async () => () => ({ __esModule: true, default: [] }) };
