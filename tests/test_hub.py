"""The files in hub/, as far as they can be tried with one account and no JupyterHub."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from jupyter_client import KernelManager
from jupyter_core.paths import jupyter_runtime_dir
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from tests.servers import running_server

grp, pwd = pytest.importorskip("grp"), pytest.importorskip("pwd")

HUB = Path(__file__).parents[1] / "hub"
ME = pwd.getpwuid(os.getuid())


def load(name):
    return PyFileConfigLoader(str(HUB / name)).load_config()


@pytest.fixture
def spawner_of(monkeypatch):
    """What the hub would start for this account, if it were in that group."""
    config = load("jupyterhub_config.py").Spawner
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # only root may write to the real one
        config.pre_spawn_hook.__globals__["RUNTIME"] = Path(short, "run")

        def prepared(group):
            gids = {"students": -2, "lecturers": -2, group: ME.pw_gid}
            monkeypatch.setattr(grp, "getgrnam", lambda name: SimpleNamespace(gr_gid=gids[name]))
            spawner = SimpleNamespace(user=SimpleNamespace(name=ME.pw_name), **config)
            spawner.pre_spawn_hook(spawner)
            return spawner

        yield prepared


def start(command, home):
    """The folder in which `command` would start the server, given an empty or a used home."""
    programs = home.parent / "bin"
    programs.mkdir(exist_ok=True)
    (programs / "jupyterhub-singleuser").write_text('#!/bin/sh\necho "$1"; pwd -P\n')
    (programs / "vectutor").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m vectutor "$@"\n')
    for program in programs.iterdir():
        program.chmod(0o755)
    home.mkdir(exist_ok=True)
    env = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}
    printed = subprocess.check_output([*command, "--option"], cwd=home, env=env, text=True)
    *_, option, folder = printed.splitlines()
    assert option == "--option"
    return Path(folder)


def test_a_kernel_starts_on_private_sockets_under_a_long_home(spawner_of, tmp_path, monkeypatch):
    spawner = spawner_of("students")
    assert "--KernelManager.transport=ipc" in spawner.args
    (home := tmp_path / ("h" * 100)).mkdir()
    for name, value in {"HOME": str(home), **spawner.environment}.items():
        monkeypatch.setenv(name, value)
    runtime = Path(jupyter_runtime_dir())
    assert stat.S_IMODE(runtime.stat().st_mode) == 0o700
    named_as_the_server_does = runtime / f"kernel-{'0' * 36}.json"
    kernel = KernelManager(transport="ipc", connection_file=str(named_as_the_server_does))
    kernel.start_kernel()
    client = kernel.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        assert any(path.is_socket() for path in runtime.iterdir())
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


def test_both_hubs_give_subdomains_and_cookies_that_need_https():
    values = yaml.safe_load((HUB / "kubernetes.yaml").read_text())
    for hub in load("jupyterhub_config.py").JupyterHub, Config(values["hub"]["config"]).JupyterHub:
        assert hub.subdomain_host == f"https://{values['ingress']['hosts'][0]}"
        assert hub.cookie_host_prefix_enabled is True


def test_both_hubs_fill_an_empty_home_with_the_page_that_they_open(spawner_of, tmp_path):
    pod = yaml.safe_load((HUB / "kubernetes.yaml").read_text())["singleuser"]
    spawner = spawner_of("students")
    assert (pod["cmd"], pod["defaultUrl"]) == (spawner.cmd, spawner.default_url)
    root = start(spawner.cmd, tmp_path / "home")
    assert (root / spawner.default_url.removeprefix("/lab/tree/")).is_file()


def test_the_lecturer_starts_in_a_course_that_is_laid_out_once(spawner_of, tmp_path):
    command = spawner_of("lecturers").cmd
    course = start(command, tmp_path / "home")
    assert (course / "nbgrader_config.py").is_file()
    shutil.rmtree(dropped := course / "source" / "01-lanes")
    assert start(command, tmp_path / "home") == course
    assert not dropped.exists()


@pytest.mark.slow
@pytest.mark.parametrize(("group", "status"), [("students", 404), ("lecturers", 200)])
def test_only_the_lecturer_gets_formgrader(spawner_of, tmp_path, group, status):
    import requests

    settings = spawner_of(group).environment
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0"]
    env = os.environ | settings | {"HOME": str(tmp_path), "JUPYTER_TOKEN": "secret"}
    with subprocess.Popen([*command, "--ip=127.0.0.1"], cwd=tmp_path, env=env) as server:
        try:
            url = running_server(server, Path(settings["JUPYTER_RUNTIME_DIR"]))["url"]
            with requests.Session() as web:
                web.trust_env, web.params = False, {"token": "secret"}
                assert web.get(f"{url}formgrader/manage_assignments").status_code == status
                assert web.get(f"{url}assignments?course_id=vectutor").status_code == 200
                hidden = "@jupyter/nbgrader:formgrader" in web.get(f"{url}lab").text
                assert hidden == (group == "students")
        finally:
            server.terminate()


@pytest.fixture
def exchange(tmp_path):
    """Hand in a folder under any name, and collect with the hub's configuration."""
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.exchange import ExchangeFactory

    config = load("nbgrader_config.py")
    config.Exchange.root = str(tmp_path)
    config.CourseDirectory.update(root=str(tmp_path), assignment_id="sums", db_url="sqlite://")

    def hand_in(name):
        folder = tmp_path / "vectutor" / "inbound" / f"{name}+sums+2030-01-01 09:00:00 UTC+secret"
        folder.mkdir(parents=True)
        (folder / "sums.ipynb").write_text("my work")
        return folder

    def collect():
        course = CourseDirectory(config=config)
        ExchangeFactory(config=config).Collect(coursedir=course, config=config).start()
        submitted = tmp_path / "submitted"
        files = filter(Path.is_file, submitted.rglob("*"))
        return {str(path.relative_to(submitted)): path.read_text() for path in files}

    def release_feedback():
        course = CourseDirectory(config=config)
        ExchangeFactory(config=config).ReleaseFeedback(coursedir=course, config=config).start()
        return [path.read_text() for path in tmp_path.glob("vectutor/feedback/*.html")]

    return SimpleNamespace(hand_in=hand_in, collect=collect, release_feedback=release_feedback)


def test_a_submission_belongs_to_the_account_that_wrote_it(exchange):
    folder = exchange.hand_in("somebody-else")
    folder.with_name("anybody+sums+no time").mkdir()  # which must not stop the collection
    assert exchange.collect() == {f"{ME.pw_name}/sums/sums.ipynb": "my work"}


def test_only_plain_files_are_collected(exchange, tmp_path):
    (private := tmp_path / "source").mkdir()
    (private / "solved.ipynb").write_text("the solutions")
    folder = exchange.hand_in(ME.pw_name)
    (folder / "file").symlink_to(private / "solved.ipynb")
    (folder / "folder").symlink_to(private)
    os.mkfifo(folder / "pipe")
    (folder / "data" / "more").mkdir(parents=True)
    (folder / "data" / "more" / "notes.txt").write_text("notes")
    (folder / "cached.pyc").write_text("which nbgrader ignores")
    assert exchange.collect() == {
        f"{ME.pw_name}/sums/sums.ipynb": "my work",
        f"{ME.pw_name}/sums/data/more/notes.txt": "notes",
    }


def test_a_page_that_cannot_be_delivered_stops_no_other(exchange, tmp_path):
    for student, added in ("ada", []), ("bo", ["timestamp.txt", "submission_secret.txt"]):
        (folder := tmp_path / "feedback" / student / "sums").mkdir(parents=True)
        for name in "sums.html", *added:
            (folder / name).write_text(student)
    assert exchange.release_feedback() == ["bo"]
