import re

import pytest

from vectutor.support import markup


@pytest.mark.parametrize("text", ["$5 or $6", r"\(5\)"])
@pytest.mark.parametrize("html", [markup.inline, markup.paragraphs, lambda t: markup.folded(t, "")])
def test_text_has_the_class_that_each_version_of_mathjax_skips(html, text):
    classes = re.search(f'class="([^"]*)">{re.escape(text)}<', html(text))[1].split()
    assert {"tex2jax_ignore", "mathjax_ignore"} <= set(classes)
