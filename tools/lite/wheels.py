"""The packages that a browser needs: some come with Pyodide, and the site serves the rest."""

import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# Pyodide has one platform for each version of Python, and Z3's wheel has to be built for it.
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
MARKERS = {
    "extra": "",
    "os_name": "posix",
    "platform_machine": "wasm32",
    "platform_system": "Emscripten",
    "python_full_version": f"{PYTHON}.0",
    "python_version": PYTHON,
    "sys_platform": "emscripten",
}
# The browser fetches these with Pyodide itself. Most are compiled, and have no other wheel for it.
FROM_PYODIDE = {
    "charset-normalizer",
    "ipython",
    "matplotlib",
    "ml-dtypes",
    "numpy",
    "pillow",
    "traitlets",
}
_UNUSED = {"widgetsnbextension"}  # the scripts for Notebook 6


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def download(wanted: list[str], folder: Path) -> None:
    """Without their dependencies, whose markers pip would read for this machine."""
    target = ["--python-version", PYTHON, "--platform", PLATFORM, "--only-binary", ":all:"]
    pip("download", "--no-deps", *target, "--dest", folder, *wanted)


def name_of(wheel: Path) -> str:
    return canonicalize_name(wheel.name.partition("-")[0])


def requirements(wheel: Path) -> list[Requirement]:
    """Those that hold in a browser."""
    with zipfile.ZipFile(wheel) as archive:
        [file] = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        listed = message_from_bytes(archive.read(file)).get_all("Requires-Dist", [])
    return [x for x in map(Requirement, listed) if not x.marker or x.marker.evaluate(MARKERS)]


def gather(project: Path, folder: Path) -> list[Path]:
    """Put the project's wheel in a folder, with all that it needs and Pyodide does not bring."""
    pip("wheel", "--no-deps", "--wheel-dir", folder, project)
    while True:
        wheels = sorted(folder.glob("*.whl"))
        known = FROM_PYODIDE | _UNUSED | set(map(name_of, wheels))
        needed = (each for wheel in wheels for each in requirements(wheel))
        missing = [
            f"{x.name}{x.specifier}" for x in needed if canonicalize_name(x.name) not in known
        ]
        if not missing:
            return wheels
        download(missing, folder)
