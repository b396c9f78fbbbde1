import pytest

from tests.browser.conftest import browser  # noqa: F401
from tests.lite import runtime


@pytest.fixture(scope="session", autouse=True)
def built():
    if not runtime.SITE.is_dir():
        pytest.skip("`make test-lite` builds the site and tests it")


@pytest.fixture(scope="session")
def pyodide(tmp_path_factory):
    """The folder of a Pyodide that has what the site asks for."""
    folder = runtime.install_pyodide(tmp_path_factory.mktemp("pyodide"))
    runtime.add_packages(folder, runtime.site_packages()[1] + runtime.KERNEL_NEEDS)
    return folder
