"""A Pyodide for the built site, put together from npm and PyPI, so that tests need no CDN."""

import hashlib
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from packaging.utils import canonicalize_name

from tools.lite import wheels

SITE = Path(__file__).parents[2] / "build" / "lite"
KERNEL = "@jupyterlite/pyodide-kernel-extension"
KERNEL_NEEDS = ["micropip", "jedi"]
# These have no wheel for a browser outside Pyodide's own distribution. The modules that stand in:
STAND_INS = {"matplotlib": ["matplotlib"], "pillow": ["PIL"], "ml-dtypes": []}


def kernel_settings(config):
    return config["jupyter-config-data"]["litePluginSettings"][f"{KERNEL}:kernel"]


def site_packages():
    """What the site's kernel loads: its own wheels, and the names of Pyodide's packages."""
    config = json.loads((SITE / "jupyter-lite.json").read_bytes())
    listed = kernel_settings(config)["loadPyodideOptions"]["packages"]
    static = SITE / "extensions" / KERNEL / "static"
    served = [(static / each).resolve() for each in listed if each.endswith(".whl")]
    return served, [each for each in listed if not each.endswith(".whl")]


def install_pyodide(folder):
    """The version that the site's kernel fetches. npm has its core and its list of packages."""
    schema = SITE / "extensions" / KERNEL / "static" / "schema" / "kernel.v0.schema.json"
    address = json.loads(schema.read_bytes())["properties"]["pyodideUrl"]["default"]
    [version] = re.findall(r"/v([\d.]+)/", address)
    options = ["--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(
        ["npm", "install", *options, "--prefix", folder, f"pyodide@{version}"], check=True
    )
    return folder / "node_modules" / "pyodide"


def add_packages(pyodide, names):
    """Put these beside Pyodide with all that they need, and leave no other in its list."""
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes())
    shutil.copy(pyodide / "pyodide-lock.json", pyodide / "full-lock.json")
    kept, names = {}, list(names)
    for name in map(canonicalize_name, names):  # which grows
        if name not in kept:
            kept[name] = lock["packages"][name] | ({"depends": []} if name in STAND_INS else {})
            names += kept[name]["depends"]
    # Pure ones come at Pyodide's version, and numpy at whichever has a wheel for a browser.
    wanted = [
        f"{name}=={entry['version']}" if entry["file_name"].endswith("-any.whl") else name
        for name, entry in kept.items()
        if name not in STAND_INS
    ]
    wheels.download(wanted, pyodide)
    for name, modules in STAND_INS.items():
        with zipfile.ZipFile(pyodide / kept[name]["file_name"], "w") as archive:
            folder = f"{name.replace('-', '_')}-0.dist-info"
            archive.writestr(f"{folder}/METADATA", f"Name: {name}\nVersion: 0\n")
            for module in modules:
                archive.write(Path(__file__).with_name("stand_in.py"), f"{module}.py")
    for wheel in pyodide.glob("*.whl"):
        checksum = hashlib.sha256(wheel.read_bytes()).hexdigest()
        kept[wheels.name_of(wheel)] |= {"file_name": wheel.name, "sha256": checksum}
    (pyodide / "pyodide-lock.json").write_text(json.dumps(lock | {"packages": kept}))
