"""Where there is no clang: the advice, and the lessons' recorded compiles."""

import importlib.metadata
import platform
import sys
import threading
import tomllib
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

import vectutor as vt
from tools import record_clang
from vectutor.read.c import attempts, installation, recorded

KERNEL = "void twice(float *y, int n) { for (int i = 0; i < n; i++) y[i] *= 2; }"


def remove_clang(monkeypatch):
    monkeypatch.setitem(sys.modules, "ziglang", None)
    monkeypatch.setattr(threading.Thread, "start", None)  # as in a browser
    attempts._compile.cache_clear()


@pytest.mark.parametrize(
    ("system", "macos", "advice"),
    [
        ("linux", "", "pip install"),
        ("darwin", "15.1", "pip install"),
        ("darwin", "12.7.6", "macOS 12.7.6 has no such wheel"),
        ("emscripten", "", "cannot run in a browser"),
    ],
)
def test_the_advice_suits_the_platform(monkeypatch, system, macos, advice):
    remove_clang(monkeypatch)
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(platform, "mac_ver", lambda: (macos, ("", "", ""), ""))
    with pytest.raises(vt.VectutorError, match=advice) as caught:
        vt.read_c(KERNEL, options="-O2")
    assert ("pip install" in str(caught.value)) == (advice == "pip install")


def test_an_older_ziglang_is_told_to_give_way_to_the_declared_one(monkeypatch):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))
    declared = [each.partition(";")[0] for each in project["project"]["optional-dependencies"]["c"]]
    assert installation.REQUIREMENT in map(str.strip, declared)
    monkeypatch.setattr(importlib.metadata, "version", lambda _: "0.16.0")
    monkeypatch.setattr(installation, "_is_new", installation._is_new.__wrapped__)
    with pytest.raises(vt.VectutorError, match=f'clang 22.*"{installation.REQUIREMENT}"'):
        vt.read_c("void never_compiled(void) {}")


@pytest.fixture
def archive(monkeypatch, tmp_path):
    monkeypatch.setattr(recorded, "ARCHIVE", tmp_path / "recorded.zip")
    monkeypatch.setattr(record_clang, "LEVELS", ["-O0"])
    monkeypatch.setattr(record_clang, "TARGETS", ["neon"])
    yield recorded.ARCHIVE
    InteractiveShell.clear_instance()
    attempts._compile.cache_clear()


def test_recorded_c_steps_and_any_other_is_refused(monkeypatch, archive):
    record_clang.record([[f"%%lanes c -O2\n{KERNEL}"]], archive)
    remove_clang(monkeypatch)
    monkeypatch.chdir(archive.parent)
    text = f"\n{KERNEL}\n"
    for options in ("-O2", "--target=neon -ffast-math"):
        program = vt.read_c(text, options=options, y=range(40), n=40)
        assert program.run().buffers[0].numpy().tolist() == list(range(0, 80, 2))
    assert any("ymm" in line.text for line in vt.read_c(text, options="-O2").assembly)
    for changed, options in [(text.replace("2", "3"), "-O2"), (text, "-O3")]:
        with pytest.raises(vt.VectutorError, match="needs clang"):
            vt.read_c(changed, options=options)


def test_c_that_reads_a_header_of_its_own_is_not_recorded(archive):
    with pytest.raises(ValueError, match="cannot be recorded"):
        record_clang.record([[f'%%lanes c\n#include "mine.h"\n{KERNEL}']], archive)
