"""Links from the site to where a lesson runs. A site offers only those that it has."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# As in https://github.com/a/b, git@github.com:a/b.git and ssh://git@github.com:22/a/b.git
_GITHUB = re.compile(
    r"(?:^|[/@])github\.com(?::\d+(?=/[^/]+/[^/]))?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$"
)


def repository_of(clone: Path) -> str | None:
    """The owner and name on GitHub, as "owner/name": the workflow's, or else the remote's."""
    if named := os.environ.get("GITHUB_REPOSITORY"):
        return named
    command = ["git", "ls-remote", "--get-url"]  # which only reads the clone's settings
    remote = subprocess.run(command, cwd=clone, capture_output=True, text=True).stdout
    found = _GITHUB.search(remote.strip())
    return found[1] if found else None


@dataclass(frozen=True)
class Launch:
    """`lite` is a JupyterLite build for the site to hold, and `repository` is for Binder."""

    lite: Path | None = None
    repository: str | None = None

    def links(self, notebook: str, root: str) -> str:
        """HTML that ends a sentence such as "Run it …", on a page that is `root` from the top."""
        places = {}
        if self.lite:
            places["in the browser"] = f"{root}/lite/lab/index.html?path={notebook}"
        if self.repository:
            binder = f"https://mybinder.org/v2/gh/{self.repository}/HEAD"
            places["on Binder"] = f"{binder}?urlpath=lab/tree/notebooks/{notebook}"
        places["on your own machine"] = f"{root}/docs/install.html"
        *others, last = (f'<a href="{address}">{words}</a>' for words, address in places.items())
        return f"{', '.join(others)} or {last}" if others else last
