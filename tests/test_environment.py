"""The conda environment, Binder and CI stay in step with pyproject.toml."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

from tests.oldest import REQUIREMENTS, oldest_versions

ROOT = Path(__file__).parents[1]


def test_binder_has_a_real_copy_of_the_environment():
    copy = ROOT / "binder" / "environment.yml"
    assert not copy.is_symlink()
    assert copy.read_bytes() == (ROOT / "environment.yml").read_bytes()


def test_the_environment_holds_every_dependency_and_the_compiler():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {name.replace("matplotlib-base", "matplotlib") for name in conda + pip["pip"]}
    plain = {each.partition(";")[0] for each in project["dependencies"]}  # conda has no markers
    assert listed >= {*plain, *project["optional-dependencies"]["c"]}
    assert "python=3.12" in listed  # repo2docker does not parse ">="


@pytest.mark.parametrize(
    ("platform", "release", "left_out"),
    [
        ("linux", "6.1.0-21-amd64", set()),
        ("linux", "5.15.121.1-microsoft-standard-WSL2", set()),
        ("win32", "2022Server", set()),
        ("darwin", "22.1.0", set()),
        ("darwin", "25.2.0", set()),
        ("darwin", "21.6.0", {"ziglang"}),
        ("darwin", "20.6.0", {"ziglang"}),
        ("freebsd14", "14.1-RELEASE", {"ziglang"}),
        ("emscripten", "5.0.3", {"ziglang", "jupyterlab", "nbformat"}),
    ],
)
@pytest.mark.parametrize("home", ["packaging", "pip._vendor.packaging"])
def test_a_platform_is_asked_only_for_what_it_can_install(home, platform, release, left_out):
    parse = pytest.importorskip(f"{home}.requirements").Requirement
    markers = {each.name: each.marker for each in map(parse, REQUIREMENTS) if each.marker}
    there = {"sys_platform": platform, "platform_release": release}
    assert {name for name, marker in markers.items() if not marker.evaluate(there)} == left_out


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_package_that_we_import_is_declared_with_a_minimum():
    def plain(name):
        return name.lower().replace("_", "-")

    imported = {name for path in ROOT.glob("vectutor/**/*.py") for name in imported_packages(path)}
    providers = packages_distributions()
    outside = imported - sys.stdlib_module_names - {"vectutor"}
    needed = {plain(providers[name][0]) for name in outside}
    assert "numpy" in needed and needed <= set(map(plain, oldest_versions()))


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_a_skipped_browser_test_fails_only_in_ci(tmp_path, ci, status):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_page.py").write_text(
        "import pytest\n@pytest.mark.browser\ndef test_page(): pytest.skip('no Chromium')\n"
    )
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-ra"],
        cwd=tmp_path,
        env=os.environ | {"CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == status
    assert "no Chromium" in run.stdout
