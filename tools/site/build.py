"""Build the site with Sphinx: python -m tools.site.build FOLDER"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Container
from pathlib import Path

import nbformat

from vectutor.classroom.handout import SOLUTIONS

from .lessons import lesson_page
from .reference import TITLES, reference_page

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def build(site: Path, only: Container[str] | None = None) -> None:
    """`only` makes a quick site: it names the lessons to run and the instruction sets to draw."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source")
        _copy_docs(source)
        for path in sorted(SOLUTIONS.glob("*.ipynb")):
            print(path.stem, flush=True)
            frames = site / "notebooks" / path.stem if only is None or path.stem in only else None
            nbformat.write(lesson_page(path, frames), source / "notebooks" / path.name)
        for isa in (isa for isa in TITLES if only is None or isa in only):
            print(isa, flush=True)
            page = reference_page(isa, site / "reference" / isa)
            (source / "reference" / f"{isa}.md").write_text(page, encoding="utf-8")
        built = Path(folder, "html")
        sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--conf-dir", str(HERE)]
        subprocess.run([*sphinx, "--doctree-dir", f"{folder}/doctrees", source, built], check=True)
        shutil.copytree(built, site, dirs_exist_ok=True)


def _copy_docs(source: Path) -> None:
    """Files keep their places, so the links that work in the repository work on the site."""
    for name in ("notebooks", "reference"):
        (source / name).mkdir(parents=True)
    for name in ("docs", "hub", "tests", "tools", "vectutor"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("CHANGELOG.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    parts = [
        path.read_text(encoding="utf-8") for path in (ROOT / "README.md", HERE / "contents.md")
    ]
    (source / "index.md").write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    site = Path(sys.argv[1]).resolve()
    build(site)
    print(f"Open {(site / 'index.html').as_uri()}")
