"""The command works away from the checkout, however the project was installed."""

import json
import os
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest
from jupyterlab_server.config import get_federated_extensions

from tests.marks import slow_except
from tests.servers import running_server

ROOT = Path(__file__).parents[2]
NOTEBOOKS = ROOT / "notebooks"


def python(*args, **options):
    return subprocess.check_output([sys.executable, *map(str, args)], text=True, **options)


def notebooks(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    python("-m", "build", "--no-isolation", "--wheel", "--sdist", "--outdir", folder, ROOT)
    return folder


@pytest.fixture(scope="module", params=slow_except(["*.whl"], ["*.whl", "*.tar.gz", "git"]))
def installed(request, dist, tmp_path_factory):
    """A folder holding the installed project. Its dependencies are this environment's."""
    if request.param != "git":
        (source,) = dist.glob(request.param)
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    target = tmp_path_factory.mktemp("installed")
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    python("-m", "pip", "install", *offline, "--target", target, source)
    return target


@pytest.fixture
def elsewhere(installed, tmp_path):
    """Options for a subprocess that finds the installed copy, and none of the user's settings."""
    jupyter = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("RUNTIME", "CONFIG")}
    return {"cwd": tmp_path, "env": os.environ | jupyter | {"PYTHONPATH": str(installed)}}


def test_lessons_come_from_the_installed_package(installed, elsewhere, tmp_path):
    where = "from vectutor.classroom.handout import LESSONS; print(LESSONS)"
    assert Path(python("-c", where, **elsewhere).strip()).is_relative_to(installed)
    python(installed / "bin" / "vectutor", "lessons", "simd", "--solutions", **elsewhere)
    assert notebooks(tmp_path / "simd") == notebooks(NOTEBOOKS) != {}
    assert notebooks(tmp_path / "simd" / "solutions") == notebooks(NOTEBOOKS / "solutions")


def test_the_wheel_carries_each_lesson_once(dist):
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        carried = {name for name in wheel.namelist() if name.endswith(".ipynb")}
    assert carried == {f"vectutor/notebooks/solutions/{name}" for name in notebooks(NOTEBOOKS)}


def test_jupyterlab_finds_the_installed_extension(installed):
    extensions = get_federated_extensions([installed / "share" / "jupyter" / "labextensions"])
    script = extensions["vectutor"]["jupyterlab"]["_build"]["load"]
    assert Path(extensions["vectutor"]["ext_path"], script).is_file()


@pytest.mark.slow
def test_lab_serves_the_lessons_on_loopback_and_opens_the_first(installed, elsewhere, tmp_path):
    command = [sys.executable, installed / "bin" / "vectutor", "lab", "--no-browser", "--port", "0"]
    with subprocess.Popen([*command, "--IdentityProvider.token=secret"], **elsewhere) as lab:
        try:
            server = running_server(lab, tmp_path / "RUNTIME")
            listing = json.load(get(server["url"] + "api/contents"))
            opened = get(server["url"]).url
        finally:
            lab.terminate()
    names = sorted(entry["name"] for entry in listing["content"])
    assert server["hostname"] in ("localhost", "127.0.0.1")
    assert names == sorted(path.name for path in (tmp_path / "vectutor-lessons").iterdir())
    assert "01-lanes.ipynb" in names
    assert f"/lab/tree/{names[0]}" in opened


def get(url):
    request = urllib.request.Request(url, headers={"Authorization": "token secret"})
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60)
