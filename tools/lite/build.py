"""Build the course as a JupyterLite site: python -m tools.lite.build build/lite"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_PLUGIN_ID, PYODIDE_PYTHON_VERSION

from . import wheels

ROOT = Path(__file__).parents[2]
TOUR = "00-tour.ipynb"
# The kernel's worker reads an address from its own, which is extensions/@SCOPE/NAME/static/.
WORKER_TO_SITE = "../../../.."
ONLY_AN_EXTENSION = "jupyterlab-widgets"  # the kernel never imports it


def settings(served: list[Path]) -> object:
    """The kernel loads every package as it starts, so that no lesson needs a `%pip` cell."""
    # Of two packages with one name the first is kept, and Pyodide's `executing` is too old.
    packages = [f"{WORKER_TO_SITE}/wheels/{wheel.name}" for wheel in served]
    kernel = {"loadPyodideOptions": {"packages": packages + sorted(wheels.FROM_PYODIDE)}}
    return {
        "jupyter-lite-schema-version": 0,
        "jupyter-config-data": {
            "appName": "vectutor",
            "litePluginSettings": {PYODIDE_KERNEL_PLUGIN_ID: kernel},
        },
    }


def first_workspace() -> object:
    """It has the tour open. On a later visit, the browser has the student's own."""
    tab = f"notebook:{TOUR}"
    main = {"dock": {"type": "tab-area", "currentIndex": 0, "widgets": [tab]}, "current": tab}
    files = {"collapsed": False, "current": "filebrowser", "widgets": ["filebrowser"]}
    return {
        "metadata": {"id": "default"},
        "data": {
            "layout-restorer:data": {"main": main, "left": files, "relativeSizes": [0.2, 0.8, 0]},
            tab: {"data": {"path": TOUR, "factory": "Notebook"}},
        },
    }


def copy_project(folder: Path, recorded: Path | None) -> Path:
    """All that goes into our wheel. Only this wheel carries the recorded compiles."""
    for name in "vectutor", "notebooks", "labextension":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE", ".gitignore":
        shutil.copy(ROOT / name, folder)
    if recorded:
        shutil.copy(recorded, folder / "vectutor" / "read" / "c" / "recorded.zip")
    return folder


def build(site: Path, project: Path, work: Path) -> None:
    gathered = wheels.gather(project, work / "wheels")
    served = [wheel for wheel in gathered if wheels.name_of(wheel) != ONLY_AN_EXTENSION]
    for folder in "files", "workspaces":
        (work / folder).mkdir()
    for notebook in ROOT.glob("notebooks/*.ipynb"):
        shutil.copy(notebook, work / "files")
    # A Lab extension comes out of the wheel that the kernel loads, so the two halves agree.
    options = {
        "apps": ["lab"],
        "no_sourcemaps": True,
        "federated_extensions": [*map(str, gathered)],
    }
    for name, contents in {
        "jupyter_lite_config.json": {"LiteBuildConfig": options},
        "jupyter-lite.json": settings(served),
        "workspaces/default.jupyterlab-workspace": first_workspace(),
    }.items():
        (work / name).write_text(json.dumps(contents), encoding="utf-8")
    command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", "site"]
    subprocess.run(command, cwd=work, check=True, stdout=subprocess.DEVNULL)
    (work / "site" / "wheels").mkdir()
    for wheel in served:
        shutil.copy(wheel, work / "site" / "wheels")
    if site.exists():
        shutil.rmtree(site)
    shutil.copytree(work / "site", site)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the folder to write, in place of any earlier site")
    parser.add_argument("--recorded", type=Path, help="from tools.record_clang, so that C steps")
    arguments = parser.parse_args()
    site = arguments.site
    if any(site.glob("*")) and not (site / "jupyter-lite.json").exists():
        parser.error(f"{site} would be replaced, and holds something other than such a site")
    if PYODIDE_PYTHON_VERSION != wheels.PYTHON:
        parser.error(
            f"the kernel runs Python {PYODIDE_PYTHON_VERSION}, and the wheels are for "
            f"{wheels.PYTHON}: set PYTHON and PLATFORM in tools/lite/wheels.py"
        )
    with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as work:
        build(site, copy_project(Path(project), arguments.recorded), Path(work))
    print(f"To try it: python -m http.server --bind 127.0.0.1 --directory {site}")


if __name__ == "__main__":
    main()
