"""The badge and the panel in real Chromium, and the rest of the bridge on that DSH."""

import json
import re

import pytest

from support.browser import expect
from support.dsh import BROKEN, CALCULATOR, TESTS, bash, logged
from support.dsh_npm import NpmHarness, programs
from support.hosts import ASK, eventually

pytestmark = [pytest.mark.browser, pytest.mark.host]

GOAL = "Make <b>addition</b> right <img src=x onerror=alert(1)>"
QUESTION = "Should add() take <i>three</i> numbers?"
REGISTER = "confirmation_resolution", ASK | {"original_confirmation": QUESTION}
ONE_MORE_TEST = "\n    def test_zero(self):\n        self.assertEqual(add(0, 0), 0)\n"


@pytest.fixture(scope="module", autouse=True)
def installed():
    """Before a test's own home hides the developer's npm settings."""
    programs()


@pytest.fixture
def dsh():
    with NpmHarness() as host:
        yield host.install()


def button(page, name):
    return page.locator(".closeout").get_by_role("button", name=name, exact=True)


def badge(page):
    return page.locator(".closeout-badge")


def panel(page):
    return page.get_by_role("region", name="closeout")


def send(page, line):
    box = page.locator("textarea")
    box.fill(line)
    box.press("Enter")
    expect(box).to_have_value("")


def test_from_a_new_task_to_the_users_verdict(dsh, page):
    with dsh.site() as site:
        site.visit(page)
        expect(badge(page)).to_have_count(0)

        send(page, f"/outcome new {GOAL}")
        expect(badge(page)).to_contain_text("not run")
        send(page, f"/outcome criterion add-command {TESTS}")
        send(page, "/outcome criterion add It reads well")
        expect(badge(page)).to_contain_text("0 of 2 criteria met")
        badge(page).click()
        expect(panel(page).get_by_role("heading", level=2)).to_have_text(GOAL)
        expect(panel(page)).to_contain_text(f"→ run: {TESTS}")
        assert dsh.model.requests == []

        dsh.write(dsh.workspace / "calc.py", BROKEN)
        dsh.model.calls = iter([bash(f"{TESTS} 2>&1 | tail -3"), REGISTER])
        send(page, "Do the task.")
        expect(badge(page)).to_contain_text(re.compile("^failed.*questions: 1.*is contradicted"))
        if badge(page).get_attribute("aria-expanded") == "false":
            badge(page).click()
        expect(panel(page)).to_contain_text(QUESTION)
        expect(page.locator(".closeout :is(b, i, img)")).to_have_count(0)

        dsh.model.calls = iter([bash("sed -i 's/a - b/a + b/' calc.py"), bash(TESTS)])
        send(page, "Fix it.")
        expect(badge(page)).to_contain_text("1 of 2 criteria met")
        button(page, "Confirm").click()
        expect(badge(page)).to_contain_text(re.compile("^passed"))

        dsh.write(dsh.workspace / "calc.py", CALCULATOR["calc.py"] + "# by hand\n")
        expect(badge(page)).to_contain_text(re.compile("^inconclusive"))
        button(page, "Reject").click()
        expect(badge(page)).to_contain_text("rejected")
        send(page, "/outcome verify")
        expect(page.get_by_text(re.compile("inconclusive +1 of 2 criteria met"))).to_be_visible()

    assert dsh.data("status")["disposition"] == "rejected"
    assert dsh.rows("SELECT count(*), sum(output) FROM usage") == [(6, 120)]
    events = json.dumps(logged(dsh))
    assert "command/done" in events
    assert not re.search("<b>addition|reads well", events)


def test_waiving_and_accepting_by_keyboard(dsh, page):
    tests = dsh.workspace / "test_calc.py"
    dsh.write(tests, CALCULATOR["test_calc.py"] + ONE_MORE_TEST)
    dsh.task()
    dsh.write(tests, CALCULATOR["test_calc.py"])
    dsh.headless([bash(TESTS)])

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    with dsh.site() as site:
        site.visit(page)
        expect(badge(page)).to_be_visible()
        page.locator("textarea").focus()
        press("Shift+Tab", "Enter")
        expect(panel(page)).to_contain_text("test_zero")

        press("Tab", "Tab", "Enter", "Tab")
        expect(button(page, "Cancel")).to_be_focused()
        press("Enter")
        expect(panel(page).get_by_role("alert")).to_have_count(0)
        press("Tab", "Tab", "Enter")
        expect(panel(page).get_by_role("alert")).to_contain_text("Waive what is listed here?")
        assert dsh.verdict() == "inconclusive"
        press("Enter")
        expect(badge(page)).to_contain_text(re.compile("^passed"))

        press("Tab", "Tab", "Tab")
        expect(button(page, "Accept")).to_be_focused()
        press("Space")
        expect(badge(page)).to_contain_text("accepted")
        press("Tab", "Escape")
        expect(panel(page)).to_have_count(0)
        expect(badge(page)).to_be_focused()

    assert dsh.data("status")["disposition"] == "accepted"


def test_the_buttons_need_the_printed_key(dsh, page):
    dsh.task()

    with dsh.site() as site:
        with page.expect_request("**/closeout/panel") as asked:
            site.visit(page, site.origin)
        badge(page).click()
        expect(button(page, "Accept")).to_be_disabled()
        expect(panel(page)).to_contain_text("open the link that closeout printed")

        def post(headers=None, **more):
            body = asked.value.post_data_json
            body["payload"] |= more
            return page.request.post(asked.value.url, data=body, headers=headers)

        accept = post().json()["result"]["value"]["view"]["panel"]["buttons"][-1]["press"]
        for key in (None, "", "0" * 32, {"length": 32}):
            view = post(press=accept, key=key, locked=False).json()["result"]["value"]["view"]
            assert "no login" in view["refusal"]["text"]
        elsewhere = {"origin": "http://127.0.0.1:1"}
        assert post(elsewhere, press=accept, key=site.link.rpartition("=")[2]).status == 403
        assert dsh.data("status")["disposition"] == "none"

        page.goto(site.link)
        button(page, "Accept").click()
        expect(badge(page)).to_contain_text("accepted")
        assert "closeout=" not in page.url


def test_it_follows_the_pages_language_and_theme(dsh, open_page):
    dsh.task()
    page = open_page(locale="zh-CN", color_scheme="light", viewport={"width": 420, "height": 800})

    def brightness(property):
        colour = page.locator(".closeout").evaluate(f"e => getComputedStyle(e).{property}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    with dsh.site() as site:
        site.visit(page)
        badge(page).click()
        expect(button(page, "接受")).to_be_in_viewport(ratio=1)
        expect(badge(page)).to_be_in_viewport(ratio=1)
        assert brightness("color") < 64 and brightness("backgroundColor") > 192

        page.emulate_media(color_scheme="dark")
        eventually(lambda: brightness("color") > 192 and brightness("backgroundColor") < 64)

        dsh.write(dsh.ledger / "config.toml", 'language = "en"\n')
        expect(button(page, "Accept")).to_be_visible()


def test_a_verdict_does_not_outlast_the_connection(dsh, page):
    dsh.closeout("new", "keep the calculator")
    dsh.closeout("criterion", "add-file", "calc.py")

    with dsh.site() as site:
        site.visit(page)
        expect(badge(page)).to_contain_text("passed")
        page.route("**/closeout/panel", lambda route: route.abort())
        expect(badge(page)).to_have_text("no verdict")
        page.unroute("**/closeout/panel")
        expect(badge(page)).to_contain_text("passed")


def test_the_projection_is_published(dsh, page):
    with dsh.site() as site:
        site.visit(page)
        dsh.model.calls = iter([bash("exit 3")])
        send(page, "Do the task.")

        def ended():
            (session,) = site.call(page, "session.list")["items"]
            history = site.call(page, "session.history", sessionId=session["sessionId"])
            summary = history["projections"]["values"]["outcome-loop/summary"]
            return summary["lastTurnReason"] and summary

        expect(page.get_by_text("All tests pass.").last).to_be_visible()  # perhaps as the title
        summary = eventually(ended)

    assert (summary["steps"], summary["toolCalls"], summary["lastExitCode"]) == (2, 1, 3)


def test_the_gate_and_background_jobs_without_a_page(dsh):
    dsh.task("--gate")
    wait = "job_output", {"job_id": "bash-1", "wait": True}

    done = dsh.headless([None, bash(TESTS, run_in_background=True), wait])

    assert json.dumps(dsh.model.requests[-1]["messages"]).count("criteria are not met") == 1
    assert dsh.verdict() == "passed"
    assert done.stderr == ""
    assert dsh.headless(prompt="/outcome verify").stdout.startswith("passed")
    assert "closeout answered" in dsh.closeout("doctor", "dsh").stdout
