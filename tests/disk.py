"""A write that fails halfway, in the system itself."""

from contextlib import contextmanager

import pytest


@contextmanager
def nearly_full_disk():
    """No file can grow past 100 bytes."""
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
