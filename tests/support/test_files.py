import os
import stat

import pytest

from vectutor.support.errors import VectutorError
from vectutor.support.files import protect_input, whole_file, write_new


def replace(path, content):
    with whole_file(path) as file:
        file.write(content)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.fixture(params=["hard links", "no hard links"])
def any_disk(request, monkeypatch):
    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", raising(PermissionError()))


@pytest.mark.parametrize("write", [replace, write_new])
def test_the_name_appears_only_when_the_file_is_whole(tmp_path, monkeypatch, write):
    """So it does not matter when the process is killed."""
    seen = []
    monkeypatch.setattr(os, "fsync", lambda _: seen.append(contents(tmp_path)))
    write(tmp_path / "a", b"new")
    [before] = seen
    assert "a" not in before and [*before.values()] == [b"new"]
    assert contents(tmp_path) == {"a": b"new"}


@pytest.mark.parametrize("write", [replace, write_new])
def test_an_interrupt_leaves_nothing(tmp_path, monkeypatch, write):
    monkeypatch.setattr(os, "fsync", raising(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "a", b"new")
    assert contents(tmp_path) == {}


def test_a_writer_that_fails_halfway_changes_nothing(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(KeyError), whole_file(tmp_path / "a") as file:
        file.write(b"half")
        raise KeyError
    assert contents(tmp_path) == {"a": b"old"}


def test_a_new_file_heeds_the_umask_and_an_old_one_keeps_its_permissions(tmp_path, any_disk):
    (tmp_path / "old").touch()
    (tmp_path / "old").chmod(0o604)
    before = os.umask(0o027)
    try:
        replace(tmp_path / "old", b"")
        replace(tmp_path / "saved", b"")
        write_new(tmp_path / "handed out", b"")
    finally:
        os.umask(before)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert modes == {"old": 0o604, "saved": 0o640, "handed out": 0o640}


def test_a_read_only_file_is_kept(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode would stop root
    with pytest.raises(VectutorError, match="read-only"):
        replace(tmp_path / "a", b"new")
    assert contents(tmp_path) == {"a": b"old"}


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to("real")
    for content in b"made", b"replaced":
        replace(tmp_path / "link", content)
        assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_bytes() == content


def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "a").symlink_to("a")
    with pytest.raises(VectutorError, match="symbolic links"):
        replace(tmp_path / "a", b"")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        replace(tmp_path / "pipe", b"through")
        assert reader.read() == b"through"
    assert (tmp_path / "pipe").is_fifo()


def test_the_longest_name_can_be_written(tmp_path):
    replace(tmp_path / ("a" * 255), b"new")
    assert contents(tmp_path) == {"a" * 255: b"new"}


def test_an_input_is_protected_under_a_new_name_and_its_old_name_is_free(tmp_path):
    (tmp_path / "a").write_bytes(b"source")
    with (tmp_path / "a").open("rb") as file:
        protect_input(file, "a")
    (tmp_path / "a").rename(tmp_path / "b")
    replace(tmp_path / "a", b"picture")
    with pytest.raises(VectutorError, match="would replace the input a"):
        replace(tmp_path / "b", b"picture")
    assert contents(tmp_path) == {"a": b"picture", "b": b"source"}


def test_work_that_is_saved_during_a_hand_out_is_kept(tmp_path, monkeypatch, any_disk):
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "a").write_bytes(b"my work"))
    assert not write_new(tmp_path / "a", b"lesson")
    assert contents(tmp_path) == {"a": b"my work"}


def test_a_hand_out_writes_once_and_follows_no_link(tmp_path, any_disk):
    (tmp_path / "link").symlink_to("gone")
    assert not write_new(tmp_path / "link", b"lesson") and not (tmp_path / "gone").exists()
    assert write_new(tmp_path / "new/a", b"lesson") and not write_new(tmp_path / "new/a", b"again")
    assert contents(tmp_path / "new") == {"a": b"lesson"}


def test_a_failed_hand_out_leaves_no_empty_file_on_a_disk_without_links(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("broken")

    monkeypatch.setattr(os, "link", fail)
    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(VectutorError, match="broken"):
        write_new(tmp_path / "a", b"lesson")
    assert contents(tmp_path) == {}
