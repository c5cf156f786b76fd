"""The report in real Chromium."""

import pytest

from support.browser import expect
from support.reports import ask, many_tasks, stale_task

pytestmark = pytest.mark.browser

UNBROKEN = "<script>alert(1)</script>" + "W" * 200
# The least WCAG contrast of any text against the nearest colour behind it.
LEAST_CONTRAST = """() => {
  const light = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(n => n / 255)
      .map(n => n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
  }
  const behind = element => {
    const colour = getComputedStyle(element).backgroundColor
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour
  }
  return Math.min(...[...document.body.querySelectorAll('*')].filter(e => e.innerText).map(e => {
    const ratio = light(getComputedStyle(e).color) / light(behind(e))
    return Math.max(ratio, 1 / ratio)
  }))
}"""


@pytest.fixture
def show(desk, open_page, tmp_path):
    many_tasks(desk.ctx, 300)
    stale_task(desk, goal=UNBROKEN)
    ask(desk, UNBROKEN)
    desk.put("W" * 200, "")

    def opened(**options):
        out = tmp_path / "report.html"
        desk.closeout(f"report --out '{out}' --overwrite")
        page, complaints = open_page(**options), []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(out.as_uri())
        assert complaints == []  # such as a style that the page's own policy forbids
        return page

    return opened


def test_it_is_legible_in_both_themes(show):
    backgrounds = set()
    for theme in ("light", "dark"):
        page = show(color_scheme=theme)
        expect(page.locator("#verdict")).to_have_text("inconclusive")
        expect(page.locator("#task h1")).to_have_text(UNBROKEN)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_it_fits_a_small_phone_in_both_languages(show, monkeypatch):
    for locale in ("en_US.UTF-8", "zh_CN.UTF-8"):
        monkeypatch.setenv("LANG", locale)
        page = show(viewport={"width": 320, "height": 640})
        for summary in page.locator("summary").all():
            summary.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_keyboard_reaches_the_evidence_and_the_charts_figures(show):
    page = show()

    def tab_to(target):
        for _ in range(20):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail("Tab never got there")

    tab_to(page.locator("#criteria").get_by_role("link", name="pytest"))
    expect(page.locator(":target")).to_contain_text("stale for criterion 2")
    expect(page.locator(":target")).to_be_in_viewport()
    expect(page.locator("#over-time table")).to_be_hidden()
    tab_to(page.get_by_text("Show as a table"))
    totals = page.locator("#over-time td:last-child").all_inner_texts()
    assert sum(map(int, totals)) == 301


def test_its_policy_allows_no_request(show):
    refused = """() => new Promise(resolve => {
      document.addEventListener('securitypolicyviolation', e => resolve(e.effectiveDirective))
      new Image().src = 'beside.png'
    })"""
    assert show().evaluate(refused) == "img-src"
