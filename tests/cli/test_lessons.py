import pytest

from vectutor.classroom import handout
from vectutor.cli import main


def notebooks(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


def test_copies_the_student_notebooks_and_no_solutions(tmp_path):
    folder = tmp_path / "new folder" / "simd"
    assert main(["lessons", str(folder)]) == 0
    assert "01-lanes.ipynb" in notebooks(folder)
    assert notebooks(folder) == notebooks(handout.LESSONS)
    assert not (folder / "solutions").exists()


def test_copies_the_solutions_when_asked(tmp_path):
    assert main(["lessons", str(tmp_path), "--solutions"]) == 0
    assert notebooks(tmp_path) == notebooks(handout.LESSONS)
    assert notebooks(tmp_path / "solutions") == notebooks(handout.SOLUTIONS)


def test_keeps_a_students_work_and_restores_what_is_missing(tmp_path, capsys):
    (tmp_path / "01-lanes.ipynb").write_text("my work")
    assert main(["lessons", str(tmp_path)]) == 0
    assert notebooks(tmp_path) == (notebooks(handout.LESSONS) | {"01-lanes.ipynb": b"my work"})
    assert "Kept the 1 already there" in capsys.readouterr().out


@pytest.mark.parametrize("command", ["lessons", "lab"])
@pytest.mark.parametrize("folder", ["notes.txt", "notes.txt/inside"])
def test_a_file_in_the_way_is_one_line_on_stderr(tmp_path, capsys, command, folder):
    (tmp_path / "notes.txt").write_text("notes")
    assert main([command, str(tmp_path / folder)]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "notes.txt" in printed.err
    assert len(printed.err.splitlines()) == 1
    assert (tmp_path / "notes.txt").read_text() == "notes"


def test_a_misspelt_option_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["lessons", str(tmp_path), "--answers"])
    assert "--answers" in capsys.readouterr().err
    assert notebooks(tmp_path) == {}
