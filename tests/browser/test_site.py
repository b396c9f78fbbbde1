"""The static site, from local files with no network."""

from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

from tests.browser.jupyterlab import SHOWN
from tools.site.build import build
from vectutor.classroom.handout import SOLUTIONS

pytestmark = [pytest.mark.browser, pytest.mark.slow]

LESSON = "notebooks/10-transpose.html"
PHONE = {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build(folder, only=["10-transpose", "vector"])
    return folder


def open_frame(tag):
    tag.scroll_into_view_if_needed()
    tag.content_frame.locator(SHOWN).wait_for()
    return tag.content_frame


def test_the_front_page_leads_to_every_lesson_and_no_link_is_broken(site, page):
    page.goto((site / "index.html").as_uri())
    links = page.locator("a[href]").evaluate_all("links => links.map(link => link.href)")
    files = {url2pathname(urlparse(link).path) for link in links if link.startswith("file:")}
    assert files >= {f"{site}/notebooks/{path.stem}.html" for path in SOLUTIONS.glob("*.ipynb")}
    # MyST keeps a link that it cannot resolve, and gives it this class.
    assert not [path for path in site.rglob("*.html") if "xref myst" in path.read_text("utf-8")]


def test_a_stepper_steps_and_needs_no_network(site, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((site / LESSON).as_uri())
    stepper = open_frame(page.locator("iframe.stepper:visible").last)
    first = stepper.locator(SHOWN).get_attribute("aria-label")
    stepper.locator(".vt-next").click()
    assert first.startswith("Step 1 of")
    assert stepper.locator(SHOWN).get_attribute("aria-label").startswith("Step 2 of")
    assert all(url.startswith("file:") for url in requested)


def test_the_reference_loads_the_pictures_nearby_and_hovering_lights_a_path(site, page):
    page.goto((site / "reference" / "vector.html").as_uri())
    picture = open_frame(page.get_by_title("vector.shuffle", exact=True))
    assert 0 < page.locator("iframe[src]").count() < page.locator("iframe").count() / 2
    assert picture.locator(".vt-wire.lit").count() == 0
    picture.locator(".vt-lane[data-from]").first.hover()
    assert picture.locator(".vt-wire.lit").count() == 1


def test_a_solution_opens_on_a_click(site, page):
    page.goto((site / LESSON).as_uri())
    solution = page.locator("details", has_text="Show the solution").first
    assert not solution.locator("pre").first.is_visible()
    solution.locator("summary").first.click()
    assert "@vt.exercise" in solution.locator("pre").first.inner_text()
    assert "BEGIN SOLUTION" not in page.content()


def test_a_lesson_fits_a_phone_and_a_frame_fits_its_stepper(site, page):
    page.set_viewport_size(PHONE)
    page.goto((site / LESSON).as_uri())
    tag = page.locator("iframe.stepper:visible").last
    height = open_frame(tag).locator("html").evaluate("html => html.offsetHeight")
    fitted = "([frame, height]) => Math.abs(frame.clientHeight - height) < 20"
    page.wait_for_function(fitted, arg=[tag.element_handle(), height])
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
