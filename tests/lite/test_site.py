"""The built site in Chromium, under a sub-path, with the Pyodide of `runtime.py` for its CDN."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.browser.jupyterlab import HANDLE, PATIENCE_MS, SHOWN
from tests.lite import runtime

pytestmark = [pytest.mark.lite, pytest.mark.browser]
PANEL = "window.jupyterapp?.shell.currentWidget"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def tour(browser, pyodide, tmp_path_factory):
    """The site's first page, once its kernel has started."""
    root = tmp_path_factory.mktemp("host")
    site = shutil.copytree(runtime.SITE, root / "course" / "lite")
    shutil.copytree(pyodide, root / "pyodide")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"http://127.0.0.1:{server.server_port}"
        config = json.loads((site / "jupyter-lite.json").read_bytes())
        config["jupyter-config-data"]["exposeAppInBrowser"] = True
        kernel = runtime.kernel_settings(config)
        kernel |= {"pyodideUrl": f"{host}/pyodide/pyodide.mjs", "disablePyPIFallback": True}
        (site / "jupyter-lite.json").write_text(json.dumps(config))
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.on("console", lambda message: print(message.text))
        page.set_default_timeout(3 * PATIENCE_MS)  # it compiles IPython as it starts
        page.goto(f"{host}/course/lite/")
        page.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'")
        page.set_default_timeout(PATIENCE_MS)
        yield page
        page.close()
        server.shutdown()


def run_cell(page, source):
    """Run it as a new first cell, and give that cell."""
    script = f"""async (source) => {{
        const notebook = {PANEL}.content;
        notebook.model.sharedModel.insertCell(0, {{ cell_type: "code", source }});
        notebook.activeCellIndex = 0;
        notebook.deselectAll();
        await notebook.scrollToItem(0);
        await jupyterapp.commands.execute("notebook:run-cell");
    }}"""
    page.evaluate(script, source)
    cell = page.locator(".jp-Notebook .jp-Cell").first
    assert not cell.get_by_text("Traceback").count(), cell.inner_text()
    return cell


def test_it_has_the_students_notebooks_and_our_extensions_only():
    lessons = sorted(runtime.SITE.parents[1].glob("notebooks/*.ipynb"))
    files = sorted((runtime.SITE / "files").rglob("*"))
    assert [file.read_bytes() for file in files] == [lesson.read_bytes() for lesson in lessons]
    config = json.loads((runtime.SITE / "jupyter-lite.json").read_bytes())["jupyter-config-data"]
    names = {extension["name"] for extension in config["federated_extensions"]}
    names.discard("jupyterlab_pygments")  # styles, which come with the build's tools
    assert names == {runtime.KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget", "vectutor"}


def test_it_opens_the_tour_whose_first_cell_steps(tour):
    assert tour.evaluate(f"{PANEL}.context.path") == "00-tour.ipynb"
    cells = json.loads((runtime.SITE / "files" / "00-tour.ipynb").read_bytes())["cells"]
    first = next(cell["source"] for cell in cells if cell["cell_type"] == "code")
    cell = run_cell(tour, "".join(first))
    assert "pixels" in cell.locator(SHOWN).text_content()  # which is the variable's name


def test_the_slider_reaches_the_kernel(tour):
    source = 'import vectutor as vt\na = vt.vec(range(4), "i32")\ns = vt.steps((a + a) * a - a)\ns'
    cell = run_cell(tour, source)
    cell.locator(HANDLE).press("End")
    cell.locator(SHOWN).get_by_text("sub").first.wait_for()
    run_cell(tour, "assert s.slider.value == s.slider.max > s.slider.min")


def test_an_answer_waits_behind_its_button_and_a_second_run_is_told(tour):
    run_cell(tour, "import vectutor as vt\nfrom vectutor.course import show\nv = vt.vec([1, 2])")
    cell = run_cell(tour, "show.after_guess()\nv = v + 1\nvt.steps(v)")
    tour.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => null)")
    cell.get_by_role("button", name="Show the answer").click()
    cell.get_by_text("2 runs of one cell").wait_for()


def test_a_cell_of_pasted_code_steps(tour):
    run_cell(tour, "import vectutor")
    source = """%%lanes llvm
define <4 x i32> @twice(<4 x i32> %given) {
  %doubled = add <4 x i32> %given, %given
  ret <4 x i32> %doubled
}"""
    assert "doubled" in run_cell(tour, source).locator(SHOWN).text_content()


def test_a_lessons_c_steps_and_other_c_is_refused(tour):
    lesson = json.loads((runtime.SITE / "files" / "12-the-real-compiler.ipynb").read_bytes())
    sources = ("".join(cell["source"]) for cell in lesson["cells"])
    source = next(each for each in sources if each.startswith("%%lanes c"))
    run_cell(tour, "import vectutor")
    run_cell(tour, source).locator(SHOWN).wait_for()
    changed = run_cell(tour, f"{source}\nint one(void) {{ return 1; }}")
    assert "cannot run in a browser" in changed.inner_text()


def test_z3_proves(tour):
    source = """import vectutor as vt
row = vt.vec(range(8), "u8")
p = vt.program(lambda a, b: vt.neon.vhadd_u8(a, b), row, row)
q = vt.program(lambda a, b: (a & b) + ((a ^ b) >> 1), row, row)
print(vt.compare(p, q))"""
    run_cell(tour, source).get_by_text("Z3, has ruled out any difference").wait_for()
