"""Our own headers come before zig's, and after the user's."""

import pytest

import vectutor as vt
from vectutor.read.c import own_headers

pytest.importorskip("ziglang")


@pytest.mark.parametrize("language", ["c", "c++"])
def test_ours_comes_before_zigs(monkeypatch, language):
    ours = {f"{own_headers.FOLDER}/iso646.h": "#include_next <iso646.h>\n#define OURS 6\n"}
    monkeypatch.setattr(own_headers, "files", lambda _: ours)
    words = "constexpr" * (language == "c++")
    source = f"#include <iso646.h>\nint f(void) {{ {words} int n = OURS bitand 3; return n; }}"
    assert int(vt.read_c(source).run().results[0]) == 2


def test_those_of_cpp_are_not_for_c():
    name = f"{own_headers.FOLDER}/c++/bits/stdc++.h"
    assert name in own_headers.files("c++")
    assert name not in own_headers.files("c")


def test_the_users_comes_before_ours(tmp_path):
    (tmp_path / "bits").mkdir()
    (tmp_path / "bits" / "stdc++.h").write_text("#define THEIRS 5\n")
    source = "#include <bits/stdc++.h>\nconstexpr int n = THEIRS;\nint f() { return n; }"
    assert int(vt.read_c(source, options=[f"-I{tmp_path}"]).run().results[0]) == 5
