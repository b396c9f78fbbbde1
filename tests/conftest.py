import atexit
import os
import tempfile

import pytest


def pytest_configure(config):
    """Kernels that share a history database print a warning when they meet, and nbval sees it."""
    if hasattr(config, "workerinput"):  # as each of pytest-xdist's workers has
        folder = tempfile.TemporaryDirectory(prefix="ipython-", ignore_cleanup_errors=True)
        atexit.register(folder.cleanup)  # which runs after IPython has closed its database
        os.environ["IPYTHONDIR"] = folder.name


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI a skipped browser test fails, so that a missing Chromium cannot go unnoticed."""
    report = yield
    if report.skipped and os.environ.get("CI") and item.get_closest_marker("browser"):
        report.outcome = "failed"
        report.longrepr = f"A browser test may not skip in CI: {report.longrepr}"
    return report
