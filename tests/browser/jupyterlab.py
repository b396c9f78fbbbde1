"""A real JupyterLab or Notebook 7 on loopback, and its notebooks as a browser shows them."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.servers import running_server

SHOWN = "[data-shown] .vt-picture"
HANDLE = ".vt-slider [role=slider]"
PATIENCE_MS = 180_000
_SETTINGS = {
    # Every cell is rendered, on view or not, and nothing pops up or asks the network for news.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}
_PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "firefox": ("firefox-esr", "firefox"),
}


def find_browser(name):
    return next(filter(None, map(shutil.which, _PROGRAMS[name])), None)


@contextmanager
def launched(name):
    from playwright.sync_api import sync_playwright

    # That channel drives Mozilla's own build, and not Playwright's patched one.
    options = {"channel": "moz-firefox"} if name == "firefox" else {}
    with sync_playwright() as playwright:
        browser = getattr(playwright, name).launch(executable_path=find_browser(name), **options)
        yield browser
        browser.close()


def chromium():
    return launched("chromium")


@contextmanager
def jupyterlab(folder, browser, app="jupyterlab"):
    """A server that keeps its settings and notebooks in `folder`, and none in the user's home.

    `app` may be "notebook". Started again on the same folder, it finds all as it was left.
    """
    root, token = folder / "notebooks", secrets.token_hex()
    root.mkdir(exist_ok=True)
    places = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    places += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    environment = os.environ | {name: str(folder / name) for name in places}
    for plugin, settings in _SETTINGS.items():
        file = (
            folder / "JUPYTERLAB_SETTINGS_DIR" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        )
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))
    command = [sys.executable, "-m", app, "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--port=0"]  # any free one, since other workers start servers too
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly", str(root)]
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=environment | {"JUPYTER_TOKEN": token}, stdout=output, stderr=output
        )
    try:
        address = running_server(server, folder / "JUPYTER_RUNTIME_DIR")["url"]
        yield Lab(browser, root, address, token, app)
    finally:
        server.terminate()
        server.wait()


class Lab:
    def __init__(self, browser, root, address, token, app):
        self.browser, self.root, self.address, self.token = browser, root, address, token
        self._app, self._open = app, []

    def open(self, source, run=True, **options):
        """A copy of a notebook file, or a new notebook with these cells. "# " starts a heading."""
        name = f"{len(list(self.root.glob('*.ipynb')))}.ipynb"
        if isinstance(source, Path):
            shutil.copy(source, self.root / name)
        else:
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            cells = [(new_markdown_cell if c[:2] == "# " else new_code_cell)(c) for c in source]
            nbformat.write(new_notebook(cells=cells, metadata=kernel), self.root / name)
        notebook = self.visit(name, **options)
        if run:
            notebook.run_all()
        return notebook

    def visit(self, name, theme="light", scale=1, size=(1400, 1000)):
        """A notebook that is in the server's folder."""
        viewport = {"width": size[0], "height": size[1]}
        page = self.browser.new_page(viewport=viewport, device_scale_factor=scale)
        page.set_default_timeout(PATIENCE_MS)
        workspace = f"lab/workspaces/{secrets.token_hex(4)}/tree"
        place = workspace if self._app == "jupyterlab" else "notebooks"
        page.goto(f"{self.address}{place}/{name}?token={self.token}")
        self._open.append(notebook := Notebook(page, name, theme))
        return notebook

    def close_notebooks(self):
        while self._open:
            self._open.pop().close()


class Notebook:
    _PANEL = "window.jupyterapp?.shell.currentWidget"

    def __init__(self, page, file, theme):
        self.page, self.file, self.script_errors = page, file, []
        self.wait_until_idle()
        page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        name = f"JupyterLab {theme.title()}"
        if page.evaluate("document.body.dataset.jpThemeName") != name:
            self.command("apputils:change-theme", theme=name)
            page.wait_for_selector(f"body[data-jp-theme-name='{name}']", state="attached")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        # Only from here, since Notebook 7 can raise one of its own as it starts.
        page.on("pageerror", lambda error: self.script_errors.append(str(error)))

    def wait_until_idle(self):
        status = f"{self._PANEL}?.sessionContext?.session?.kernel?.status"
        self.page.wait_for_function(f"{status} === 'idle'")

    def on_panel(self, script):
        """Evaluate a property of the notebook's panel, such as "context.save()"."""
        return self.page.evaluate(f"async () => await {self._PANEL}.{script}")

    def run_cell(self, index):
        self.page.evaluate(f"({self._PANEL}).content.activeCellIndex = {index}")
        self.command("notebook:run-cell")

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
        self.on_panel("sessionContext.shutdown()")
        self.page.close()
