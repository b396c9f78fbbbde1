import pytest

from tests.browser.conftest import browser  # noqa: F401
from tests.lite import runtime


@pytest.fixture(scope="session")
def pyodide(tmp_path_factory):
    """The folder of a Pyodide that has what the site asks for."""
    assert runtime.SITE.is_dir(), "run `make lite` first"
    folder = runtime.install_pyodide(tmp_path_factory.mktemp("pyodide"))
    runtime.add_packages(folder, runtime.site_packages()[1] + runtime.KERNEL_NEEDS)
    return folder
