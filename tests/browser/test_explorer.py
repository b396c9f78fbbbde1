import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_search_turn_a_control_and_follow_an_equivalent(lab):
    page = lab.open(["import vectutor as vt\nvt.explore()"]).page
    picture = page.locator("[data-shown] .vt-picture")
    page.locator(".vt-words input").fill("vextq_u8")
    expect(picture).to_contain_text("vextq_u8(a, b, 3)")
    page.locator(".vt-argument [role=slider]").press("ArrowRight")
    expect(picture).to_contain_text("vextq_u8(a, b, 4)")
    page.get_by_role("button", name="_mm_alignr_epi8(a, b, 4)").click()
    expect(page.locator(".vt-code")).to_contain_text("x86._mm_alignr_epi8(a, b, 4)")
