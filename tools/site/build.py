"""Build the site with Sphinx: python -m tools.site.build FOLDER

A JupyterLite build in the folder `lite` beside FOLDER becomes part of the site.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Container
from pathlib import Path

import nbformat

from vectutor.classroom.handout import SOLUTIONS

from .launch import Launch, repository_of
from .lessons import lesson_page
from .reference import TITLES, reference_page

HERE = Path(__file__).parent
ROOT = HERE.parents[1]

# On GitHub the README cannot know the site's address. Here, these lines get direct links.
_WAYS_IN = re.compile(r"(?m)^- \*\*Read\*\*.*\n(?:  .*\n)*- \*\*Run\b.*\n(?:  .*\n)*")
_TOUR = "00-tour.ipynb"


def build(site: Path, launch: Launch, only: Container[str] | None = None) -> None:
    """`only` makes a quick site: it names the lessons to run and the instruction sets to draw."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "source")
        _copy_docs(source)
        (source / "index.md").write_text(_front_page(launch), encoding="utf-8")
        for path in sorted(SOLUTIONS.glob("*.ipynb")):
            print(path.stem, flush=True)
            stored = only is not None and path.stem not in only
            lesson = lesson_page(path, site / "notebooks" / path.stem, launch, stored)
            nbformat.write(lesson, source / "notebooks" / path.name)
        for isa in (isa for isa in TITLES if only is None or isa in only):
            print(isa, flush=True)
            page = reference_page(isa, site / "reference" / isa)
            (source / "reference" / f"{isa}.md").write_text(page, encoding="utf-8")
        built = Path(folder, "html")
        sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--conf-dir", str(HERE)]
        places = ["--doctree-dir", f"{folder}/doctrees", str(source), str(built)]
        subprocess.run([*sphinx, *places], cwd=ROOT, check=True)
        shutil.copytree(built, site, dirs_exist_ok=True)
    if launch.lite:
        shutil.copytree(launch.lite, site / "lite", dirs_exist_ok=True)


def _copy_docs(source: Path) -> None:
    """Files keep their places, so the links that work in the repository work on the site."""
    for name in ("notebooks", "reference"):
        (source / name).mkdir(parents=True)
    for name in (".github", "docs", "hub", "tests", "tools", "vectutor"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("CHANGELOG.md", "LICENSE"):
        shutil.copy(ROOT / name, source)


def _front_page(launch: Launch) -> str:
    parts = _WAYS_IN.split((ROOT / "README.md").read_text(encoding="utf-8"))
    if len(parts) != 2:
        raise SystemExit('README.md needs one item "- **Read** …", with "- **Run …" after it.')
    before, after = parts
    ways = (
        f"- **Read** [the tour](notebooks/{_TOUR}), and then the lessons. Their steppers work.\n"
        f"- **Run** the tour {launch.links(_TOUR, '.')}.\n"
    )
    return f"{before}{ways}{after}\n{(HERE / 'contents.md').read_text(encoding='utf-8')}"


if __name__ == "__main__":
    site = Path(sys.argv[1]).resolve()
    lite = site.with_name("lite")
    launch = Launch(lite if (lite / "lab" / "index.html").exists() else None, repository_of(ROOT))
    build(site, launch)
    print(f"JupyterLite: {launch.lite or 'not built, so no page links to it'}")
    print(f"Binder: {launch.repository or 'no GitHub repository is known, so no page links to it'}")
    print(f"Open {(site / 'index.html').as_uri()}")
