"""Print pip constraints that hold each dependency at the oldest version that we declare."""

import re
import tomllib
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
REQUIREMENTS = [*PROJECT["dependencies"], *EXTRAS["c"], *EXTRAS["teach"]]


def oldest_versions():
    """By the name of the distribution. A requirement with no minimum is an error."""
    return dict(re.match(r"([\w-]+)>=([\d.]+)", each).groups() for each in REQUIREMENTS)


if __name__ == "__main__":
    for name, version in oldest_versions().items():
        print(f"{name}=={version}")
