import pytest

from tests.browser.jupyterlab import PATIENCE_MS, chromium, find_chromium, jupyterlab


@pytest.fixture(scope="module")
def browser():
    """For one module, because Playwright's event loop would be in the way of other tests."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A page with no network."""
    opened = browser.new_page(offline=True)
    opened.set_default_timeout(PATIENCE_MS)
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lab"), browser) as running:
        yield running


@pytest.fixture
def lab(server):
    yield server
    server.close_notebooks()
