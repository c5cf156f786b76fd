"""`closeout report --out FILE`, read as text. How it looks is in test_report_in_browser.py."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from closeout.api import Closeout
from closeout.cli import slash
from closeout.domain import events
from support.reports import MENDED, ask, many_tasks, stale_task

ORIGINAL_STORE = Path(__file__).parent.parent / "fixtures/original/outcome_loop.json"
MARKUP = "<img src=x onerror=alert(1)> </title></style> {{ 7*7 }} &amp;"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes, self._words = source, set(), [], []
        self.feed(re.sub("<style>.*?</style>", "", source, count=1, flags=re.DOTALL))
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self._words.append(data)

    @property
    def ids(self):
        return {value for name, value in self.attributes if name == "id"}


@pytest.fixture
def report(desk, tmp_path):
    def write(arguments=""):
        out = tmp_path / "report.html"
        answer = desk.closeout(f"report {arguments} --out '{out}' --overwrite")
        assert answer.code == 0, answer.refusal
        return Page(out.read_text(encoding="utf-8"))

    return write


@pytest.fixture
def passed(desk):
    id = desk.task("add-command 'sh lint.sh'")
    desk.agent("sh lint.sh")
    assert desk.json("verify")["status"] == "passed"
    return id


def test_it_tells_the_whole_story_of_a_task(desk, report):
    id = stale_task(desk)
    ask(desk, "Should neg be public?")
    page = report(id)
    in_order = [
        "inconclusive 1 of 3 criteria met",
        "execution ended verification inconclusive your verdict none yet",
        "strength of evidence unknown data private only",
        "4 passed, but calc.py changed afterwards",
        "→ run: make test",
        "1 failed (tests/test_mul.py::test_mul), 2 passed",
        "2 files changed changed calc.py added tests/test_sign.py",
        "through make test stale for criterion 2",
        "outdates the evidence for criterion 2 changed calc.py",
        "evidence for criterion 1",
        "“the tests pass” stale",
        "C1: Should neg be public? waits for your answer",
        "Tokens: 126,600",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), page.text), page.text
    links = {value for name, value in page.attributes if name in ("href", "src")}
    assert links <= {f"#{id}" for id in page.ids}
    assert str(desk.root) not in page.source


def test_what_each_form_shows(desk, report, passed):
    assert {"task", "overview"} <= report().ids
    assert "overview" not in report(passed).ids
    assert {"task", "overview"} <= report(f"{passed} --all").ids


def test_only_all_reaches_other_workspaces(desk, report, tmp_path):
    (tmp_path / "other").mkdir()
    desk.closeout("new elsewhere", cwd=str(tmp_path / "other"))
    assert "There is no task here yet" in report().text
    assert "elsewhere" in report("--all").text


@pytest.mark.parametrize(
    "change", ["person: echo '#' >> calc.py", "closeout: criterion add 'it reads well'"]
)
def test_an_outdated_pass_is_shown_as_passed_nowhere(desk, report, passed, change):
    assert 'id="verdict">passed<' in report().source
    desk.play(change)
    page = report()
    assert 'id="verdict">inconclusive<' in page.source
    assert "<span>passed" not in page.source
    assert "Verification outdated" in page.text
    assert "tasks 1 0 passed" in page.text


def test_a_closed_task_is_judged_on_the_present_files(desk, report, passed):
    desk.closeout("accept --note 'reads well'")
    desk.put("calc.py", MENDED)
    page = report()
    assert 'id="verdict">inconclusive<' in page.source
    assert "Your verdict accepted reads well" in page.text
    assert "passed when closed" in page.text


def test_a_task_whose_workspace_is_gone(desk, report, tmp_path):
    (other := tmp_path / "other").mkdir()
    desk.closeout("new goal", cwd=str(other))
    id = desk.json("criterion add-file x --absent", cwd=str(other))["id"]
    assert desk.json("verify", cwd=str(other))["status"] == "passed"
    other.rmdir()
    assert "the workspace is gone" in report(id).text
    assert "tasks 1 0 passed" in report("--all").text


def test_an_imported_pass_is_history(desk, report):
    assert desk.closeout(f"import '{ORIGINAL_STORE}'").code == 0
    tasks = desk.json("list --all")
    assert "passed" in [task["status"] for task in tasks]
    assert "<span>passed" not in report("--all").source
    for task in tasks:
        stored = re.findall(r"Verification (\w+)", report(task["id"]).text)
        assert set(stored) == ({"outdated"} if task["verified_at"] else set())


def test_cost_is_priced_from_the_users_table(desk, report, passed):
    price = 'model = "m"\ncurrency = "USD"\ninput = 2\noutput = 10\n'
    (desk.ctx.home / "config.toml").write_text(f"[[prices]]\n{price}")
    desk.tell(events.ModelUsed, "r", "p", "m", events.Tokens(1_000_000, 150_000))
    assert re.search(r"3\.50* USD", report().text)


def test_others_words_stay_text(desk, report):
    with Closeout.open(desk.root) as api:
        api.new(f"{MARKUP} \x1b[31m\u202e")
    desk.closeout(f"criterion add '{MARKUP}'")
    desk.put("<b onclick=x>\u2066.txt", "")
    desk.tell(events.ModelUsed, "r", MARKUP, MARKUP, events.Tokens(1))
    ask(desk, MARKUP)
    desk.closeout(f"reject --note '{MARKUP}'")
    page = report()
    assert not page.tags & {"img", "script"}
    assert not [name for name, _ in page.attributes if name.startswith("on")]
    assert rf"{MARKUP} \x1b[31m\u202e" in page.text
    assert r"<b onclick=x>\u2066.txt" in page.text
    assert not re.search("[\x1b\u202e\u2066]", page.source)


def test_a_secret_in_a_criterion_is_masked(desk, report):
    desk.task("add-command 'API_KEY=hunter2hunter2 sh lint.sh'")
    assert "hunter2" not in report().source


@pytest.mark.parametrize("out", ["report.html", "docs/receipt.md"])
def test_writing_into_the_workspace_outdates_nothing(desk, passed, out):
    for _ in range(2):
        assert desk.json(f"report --out {out} --overwrite")["status"] == "passed"
        assert desk.json("verify")["status"] == "passed"
    desk.person(f"echo edited >> {out}")
    assert desk.json("verify")["status"] == "inconclusive"


def test_replacing_a_file_of_the_projects_needs_asking_and_is_an_edit(desk):
    desk.put("index.html", "<p>mine")
    desk.task("add-command 'sh lint.sh'")
    desk.agent("sh lint.sh")
    assert "already exists" in desk.closeout("report --out index.html").refusal
    assert (desk.root / "index.html").read_text() == "<p>mine"
    desk.closeout("report --out index.html --overwrite")
    assert desk.json("verify")["status"] == "inconclusive"


@pytest.mark.parametrize("out", ["../out.html", "link/out.html", "{above}/out.html"])
def test_a_host_never_writes_outside_the_workspace(desk, passed, out):
    above = desk.root.parent
    (desk.root / "link").symlink_to(above)
    assert not slash.answer(desk.ctx, f"report --out {out.format(above=above)}").ok
    assert not (above / "out.html").exists()


def test_a_logged_reply_holds_none_of_the_users_words(desk, passed):
    assert slash.answer(desk.ctx, "report --out private.html") == (True, "The file was written.")
    assert (desk.root / "private.html").exists()
    assert not slash.answer(desk.ctx, "report").ok
    assert "calculator" in slash.answer(desk.ctx, "report", logged=False).text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nonesuch --out r.html", "No task has that id"),
        ("--all --out r.md", "A receipt is for one task"),
        ("--all", "A receipt is for one task"),
        ("--out tests --overwrite", "not a regular file"),
        ("--out ''", "not a valid path"),
    ],
)
def test_refusals(desk, passed, arguments, cause):
    answer = desk.closeout(f"report {arguments}")
    assert (answer.code, cause in answer.refusal) == (2, True), answer.refusal


def test_the_python_api(desk, passed):
    with Closeout.open(desk.root) as api:
        written = api.report("out/report.html")
        assert (written.path, written.outcome.status) == (desk.root / "out/report.html", "passed")
        assert "1 of 1 criteria met" in api.receipt(passed).markdown


def test_its_size_does_not_grow_with_the_ledger(desk, report):
    many_tasks(desk.ctx, 3000)
    page = report()
    assert "tasks 3,000" in page.text
    assert len(page.source) < 120_000


def test_chinese(desk, report, passed, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    page = report()
    assert ("lang", "zh-Hans") in page.attributes
    assert "时间线" in page.text
