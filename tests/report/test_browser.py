import shutil

import pytest
from playwright.sync_api import sync_playwright

from verify.report.views import views

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium, chromium-browser or google-chrome on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def opened(browser, html, folder):
    """The page with scripts off and everything unfolded, and what it asked the network for."""
    (file := folder / "report.html").write_bytes(html.replace(b"<details", b"<details open"))
    page, requests = browser.new_page(java_script_enabled=False, offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    return page, [url for url in requests if url != file.as_uri() and not url.startswith("data:")]


@pytest.fixture(scope="module")
def report(browser, whole_views, tmp_path_factory):
    return opened(browser, whole_views["report.html"], tmp_path_factory.mktemp("report"))


def test_the_page_is_self_contained(report):
    page, requests = report
    assert requests == []
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 5
    assert min(widths) > 0


def test_formulas_render(report):
    page, _ = report
    assert page.evaluate("[...document.querySelectorAll('math')].filter(m => !m.getBoundingClientRect().width)") == []
    assert "\\" not in page.evaluate("[...document.querySelectorAll('math')].map(m => m.textContent).join('')")
    above, below = page.evaluate("[...document.querySelector('mfrac').children].map(c => c.getBoundingClientRect().y)")
    assert above < below


def test_links_resolve(report):
    page, _ = report
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(element => '#' + element.id)")
    links = page.evaluate("[...document.links].map(link => link.getAttribute('href'))")
    assert len(ids) == len(set(ids))
    assert links
    assert set(links) <= set(ids)


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (360, "screen"), (680, "print")])
def test_nothing_overflows(report, width, media):
    page, _ = report
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    too_wide = """[...document.querySelectorAll('.formula, .clause')]
        .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.closest('[id]').id)"""
    assert page.evaluate(too_wide) == []


def test_a_users_title_is_shown_as_text(browser, hostile, tmp_path):
    page, requests = opened(browser, views(*hostile)["report.html"], tmp_path)
    assert requests == []
    assert page.evaluate("document.scripts.length + document.images.length") == 0
    assert "<script>alert(1)</script> </td>]]> &amp;" in page.inner_text("h3#finding-1")
