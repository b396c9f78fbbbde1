import dataclasses
import re
from pathlib import Path

import pytest

import vectutor as vt

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/values.md"])
def test_the_examples_run_and_their_program_transposes(page):
    scope = {}
    for code in re.findall(r"(?s)```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8")):
        exec(code, scope)
    run = scope["p"].run()
    assert run.results[0].numpy().tolist() == run.inputs["m"].numpy().T.tolist()


def test_every_limit_is_stated():
    page = (ROOT / "docs/values.md").read_text(encoding="utf-8")
    for limit in dataclasses.fields(vt.limits):
        stated = re.search(rf"\| `{limit.name}` \| ([\d,]+)( MiB)? \|", page)
        assert stated, limit.name
        assert (int(stated[1].replace(",", "")) << (20 if stated[2] else 0)) == limit.default
