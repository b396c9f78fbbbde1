"""What gcc's address and alignment sanitizers report is reported; the rest prints the same."""

import os
import subprocess

import pytest

import vectutor as vt
from tests.differential.compilers import run
from tests.read.c.random_accesses import RandomProgram
from vectutor.core.access import AccessError

GCC = ["gcc", "-w", "-mavx2", "-fno-strict-aliasing", "-fsanitize=address,alignment"]


def sanitized(text, folder):
    """What the program prints, or None if a sanitizer stops it."""
    run([*GCC, "-fno-sanitize-recover", "-x", "c", "-", "-o", folder / "a"], input=text.encode())
    options = {"ASAN_OPTIONS": "detect_leaks=0:symbolize=0"}
    done = subprocess.run([folder / "a"], capture_output=True, text=True, env=options, check=False)
    if done.returncode:
        assert "AddressSanitizer" in done.stderr or "misaligned address" in done.stderr
    return None if done.returncode else done.stdout


@pytest.mark.differential
@pytest.mark.parametrize("number", range(int(os.environ.get("VECTUTOR_PROGRAMS", 60))))
def test_against_the_sanitizers(number, tmp_path):
    program = RandomProgram(f"{os.environ.get('VECTUTOR_SEED', 0)} {number}")
    printed, trace = sanitized(program.text, tmp_path), vt.read_c(program.text).try_run()
    if printed is None:
        assert isinstance(trace.error, AccessError), program.text
    elif program.needs_luck:
        assert "by luck" in str(trace.error), program.text
    else:
        assert (trace.error, trace.output) == (None, printed), program.text
