"""A real JupyterLab on loopback, and its notebooks as Chromium shows them."""

import itertools
import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat

from tests.servers import running_server

SHOWN = "[data-shown] .vt-picture"
HANDLE = ".vt-slider [role=slider]"
PATIENCE_MS = 180_000
_SETTINGS = {
    # Every cell is rendered, on view or not, and nothing pops up or asks the network for news.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}


def find_chromium():
    names = "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()


@contextmanager
def jupyterlab(folder, browser):
    """A server that keeps its settings and notebooks in `folder`, and none in the user's home."""
    root, token = folder / "notebooks", secrets.token_hex()
    root.mkdir()
    places = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    places += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    environment = os.environ | {name: str(folder / name) for name in places}
    for plugin, settings in _SETTINGS.items():
        file = (
            folder / "JUPYTERLAB_SETTINGS_DIR" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        )
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(settings))
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--port=0"]  # any free one, since other workers start servers too
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly", str(root)]
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=environment | {"JUPYTER_TOKEN": token}, stdout=output, stderr=output
        )
    try:
        yield Lab(
            browser, root, running_server(server, folder / "JUPYTER_RUNTIME_DIR")["url"], token
        )
    finally:
        server.terminate()
        server.wait()


class Lab:
    def __init__(self, browser, root, address, token):
        self.browser, self.root, self.address, self.token = browser, root, address, token
        self._numbers = itertools.count()
        self._open = []

    def open(self, source, theme="light", run=True, scale=1):
        """A copy of a notebook file, or a new notebook with these cells."""
        number = next(self._numbers)
        path = self.root / f"{number}.ipynb"
        if isinstance(source, Path):
            shutil.copy(source, path)
        else:
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            cells = [nbformat.v4.new_code_cell(cell) for cell in source]
            nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
        page = self.browser.new_page(
            viewport={"width": 1400, "height": 1000}, device_scale_factor=scale
        )
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{self.address}lab/workspaces/w{number}/tree/{path.name}?token={self.token}")
        self._open.append(notebook := Notebook(page, theme))
        if run:
            notebook.run_all()
        return notebook

    def close_notebooks(self):
        while self._open:
            self._open.pop().close()


class Notebook:
    _PANEL = "window.jupyterapp?.shell.currentWidget"

    def __init__(self, page, theme):
        self.page, self.script_errors = page, []
        page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        page.wait_for_function(f"{self._PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")
        page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        name = f"JupyterLab {theme.title()}"
        if page.evaluate("document.body.dataset.jpThemeName") != name:
            self.command("apputils:change-theme", theme=name)
            page.wait_for_selector(f"body[data-jp-theme-name='{name}']", state="attached")
        page.wait_for_selector("#jupyterlab-splash", state="detached")

    def command(self, name, **arguments):
        script = "async ([name, given]) => { await jupyterapp.commands.execute(name, given) }"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        self.command("notebook:run-all-cells")

    def evaluate(self, code):
        """Run code in the kernel, and give what it prints."""
        script = f"""async (code) => {{
            let printed = "";
            const future = {self._PANEL}.sessionContext.session.kernel.requestExecute({{ code }});
            future.onIOPub = ({{ content }}) => (printed += content.text ?? content.evalue ?? "");
            await future.done;
            return printed;
        }}"""
        return self.page.evaluate(script, code).strip()

    def cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def steppers(self):
        return self.page.locator(".vt-stepper")

    def close(self):
        self.page.evaluate(f"{self._PANEL}.sessionContext.shutdown()")
        self.page.close()
