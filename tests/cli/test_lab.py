import sys
from pathlib import Path

import pytest
from jupyterlab.labapp import LabApp

from vectutor.cli import main


@pytest.fixture
def launches(tmp_path, monkeypatch):
    """The working directory and options of each JupyterLab that would have started."""
    seen = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(LabApp, "launch_instance", lambda argv: seen.append((Path.cwd(), argv)))
    return seen


@pytest.fixture
def course(tmp_path):
    (folder := tmp_path / "course").mkdir()
    (folder / "nbgrader_config.py").touch()
    return folder


def test_a_course_is_served_from_inside_and_gets_no_lessons(launches, course):
    assert main(["lab", "course"]) == 0
    [(folder, options)] = launches
    assert folder == course
    assert f"--ServerApp.root_dir={course}" in options
    assert not any("default_url" in option for option in options)
    assert [path.name for path in course.iterdir()] == ["nbgrader_config.py"]


def test_any_other_folder_gets_the_lessons(launches, tmp_path):
    assert main(["lab", "simd"]) == 0
    [(folder, options)] = launches
    assert folder == tmp_path
    assert "--LabApp.default_url=/lab/tree/00-tour.ipynb" in options
    assert (tmp_path / "simd" / "00-tour.ipynb").is_file()


def test_a_course_without_nbgrader_says_what_to_install(launches, course, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    assert main(["lab", "course"]) == 2
    assert ".[teach]" in capsys.readouterr().err
    assert launches == []
