import pytest

from tests.browser.jupyterlab import PATIENCE_MS, find_browser, jupyterlab, launched


@pytest.fixture(scope="module")
def browser(request):
    """For one module, because Playwright's event loop would be in the way of other tests."""
    playwright = pytest.importorskip("playwright.sync_api")
    name = getattr(request, "param", "chromium")
    if not find_browser(name):
        pytest.skip(f"{name} is not on PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with launched(name) as running:
        yield running


@pytest.fixture
def page(browser):
    """A page with no network."""
    opened = browser.new_page(offline=True)
    opened.set_default_timeout(PATIENCE_MS)
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory, request):
    app = getattr(request, "param", "jupyterlab")
    with jupyterlab(tmp_path_factory.mktemp("lab"), browser, app) as running:
        yield running


@pytest.fixture
def lab(server):
    yield server
    server.close_notebooks()
