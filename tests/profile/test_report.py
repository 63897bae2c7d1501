"""The HTML report, driven in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def report(anywarp, cases, tmp_path):
    names = ["million", "banks", "mixed"]
    done = anywarp("profile", "--exec", "--html", "report.html", "--", cases, *names)
    assert done.returncode == 0, done.stderr
    return tmp_path / "report.html"


@pytest.mark.skipif(not BROWSER, reason="Chromium is not installed")
def test_a_reader_finds_each_view_by_keyboard(report):
    assert report.stat().st_size < 5_000_000
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER, args=QUIET).new_page()
        trouble, requests = [], []
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("dialog", lambda dialog: trouble.append(dialog.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        shown = page.locator("article:visible")

        def choose(kernel):
            page.get_by_role("link", name=kernel, exact=True).press("Enter")
            expect(shown.locator("h2")).to_have_text(kernel)

        expect(shown.locator("h2")).to_have_text("copy")
        expect(shown.locator(".source")).to_contain_text('</script><img src=x onerror="alert(1)">')
        expect(page.locator("img")).to_have_count(0)
        expect(shown.locator(".drawing .wire")).to_have_count(32)
        expect(shown.locator(".summary")).to_contain_text("in 5 sectors. The ideal is 4")
        shown.get_by_label("Access").press("ArrowDown")
        expect(shown.locator(".summary")).to_contain_text("in 4 sectors")
        expect(shown.locator(".occupancy .chart")).to_have_count(3)
        expect(shown.locator(".latency")).to_contain_text("global memory")

        choose("tiles::banks<float, 8>")
        expect(shown.locator(".drawing")).to_contain_text("pass 8: conflict")

        choose("mixed")
        masks = shown.locator(".timeline svg")
        assert masks.first.get_attribute("aria-label") == "lanes 0-31"
        expect(shown.locator(".timeline")).to_contain_text("joins")
        shown.locator(".timeline td", has_text="splits").get_by_role("link").first.press("Enter")
        expect(page.locator("tr:focus")).to_contain_text("// loop")

        colours = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(colours) == 2
    assert not trouble
    assert requests == [report.as_uri()]
