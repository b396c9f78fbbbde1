"""Short ways to write the programs that these tests compare."""

import pytest

import vectutor as vt


def c(source, options="", function=None, **inputs):
    pytest.importorskip("ziglang")
    return vt.read_c(source, function, options=options, **inputs)


def llvm(result, parameters, body, before="", attributes=""):
    """The lines of `body` are parted by semicolons, and it returns %r."""
    end = "ret void" if result == "void" else f"ret {result} %r"
    lines = "\n".join([*body.split(";"), end])
    return vt.read_llvm(f"{before}\ndefine {result} @f({parameters}) {attributes} {{\n{lines}\n}}")


def kind(p, q, **options):
    return vt.compare(p, q, **options).kind


def headline(verdict):
    return repr(verdict).partition(":")[0]
