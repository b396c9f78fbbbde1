"""Where the site's links to Binder get their repository."""

import subprocess

import pytest

from tools.site.launch import repository_of


@pytest.fixture
def clone(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    return tmp_path


@pytest.mark.parametrize(
    ("remote", "repository"),
    [
        ("https://github.com/a-school/simd", "a-school/simd"),
        ("https://github.com/a-school/simd.git/", "a-school/simd"),
        ("https://name:secret@github.com/a-school/simd.v2.git", "a-school/simd.v2"),
        ("git@github.com:a-school/simd.git", "a-school/simd"),
        ("git@github.com:42/simd.git", "42/simd"),
        ("ssh://git@github.com:22/a-school/simd.git", "a-school/simd"),
        ("https://example.org/a-school/simd.git", None),
        ("https://notgithub.com/a-school/simd.git", None),
        ("../simd", None),
    ],
)
def test_the_repository_is_that_of_the_remote(clone, remote, repository):
    subprocess.run(["git", "remote", "add", "origin", remote], cwd=clone, check=True)
    assert repository_of(clone) == repository


def test_a_clone_with_no_remote_has_no_repository(clone):
    assert repository_of(clone) is None


def test_a_workflow_names_its_own_repository(clone, monkeypatch):
    subprocess.run(["git", "remote", "add", "origin", "git@github.com:a/b"], cwd=clone, check=True)
    monkeypatch.setenv("GITHUB_REPOSITORY", "a-fork/simd")
    assert repository_of(clone) == "a-fork/simd"
