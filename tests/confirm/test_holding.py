"""`complete` compares the workspace with the snapshot that `decide` took."""

import shutil
import subprocess

import pytest

from closeout.confirm.arguments import InvalidArguments
from closeout.confirm.bounds import sort_changes
from closeout.confirm.item import Bounds
from closeout.ledger import items
from support.confirming import COSTLY, HARMLESS, Agent, way

HELD = {"paths": ["src/link.css"], "protected_paths": ["api"], **HARMLESS}


def edit(app, *paths, text="after\n"):
    for path in paths:
        (app / path).parent.mkdir(parents=True, exist_ok=True)
        (app / path).write_text(text)


def stored(agent):
    return items.latest(agent.ctx.ledger, "s1")["C1"]


@pytest.fixture
def repository(app):
    subprocess.run(["git", "init", "-q"], cwd=app, check=True)
    edit(app, ".gitignore", text=".env\nvendor/\n")
    edit(app, ".env", "vendor/lib.js", text="before\n")


@pytest.mark.parametrize(
    ("paths", "protected", "path", "side"),
    [
        (["src"], [], "src/a.css", "inside"),
        (["src"], [], "src2/a.css", "outside"),
        (["."], ["api"], "a.css", "inside"),
        (["."], ["api"], "api/a.py", "protected"),
        (["."], [".*"], ".env", "protected"),
        (["src"], ["src/a.css"], "src/a.css", "protected"),
        (["src"], ["*.lock"], "src/x.lock", "protected"),
        (["src/a.css"], ["src"], "src/a.css", "inside"),
        (["src/a.css"], ["."], "src/b.css", "protected"),
        (["src/*.css"], ["src"], "src/a.css", "inside"),
        (["app/[id].tsx"], [], "app/[id].tsx", "inside"),
    ],
)
def test_the_narrower_entry_speaks_for_a_file(paths, protected, path, side):
    assert getattr(sort_changes(Bounds("/", paths, protected), [path]), side) == (path,)


def test_a_change_in_scope_is_verified_even_after_a_restart(agent, app):
    agent.decide(**HELD)
    agent.ctx.close()
    edit(app, "src/link.css")
    with (resumed := Agent(app)).ctx:
        result = resumed.complete()
        assert (result.completion, result.changed_paths) == ("verified", ("src/link.css",))
        assert (stored(resumed).ending, stored(resumed).baseline) == ("verified", None)


def test_no_change_in_scope_is_refused_whatever_the_agent_says(agent, app):
    edit(app, "src/link.css")  # before the decision
    agent.decide(**HELD)
    edit(app, "README.md", "src/link.css")
    result = agent.complete(evidence="I changed it")
    assert result.selection_reason.startswith("NOTHING_IN_SCOPE_CHANGED")
    assert result.states == {"C1": "AWAITING_EXECUTION"}


@pytest.mark.parametrize("path", ["api/export.py", "api/new.py"])
def test_a_protected_change_is_refused_until_it_is_undone(agent, app, path):
    agent.decide(**HELD)
    edit(app, "src/link.css", path)
    refusal = agent.complete().selection_reason
    assert refusal.startswith("PROTECTED_PATH_CHANGED")
    assert refusal.endswith(path)
    (app / path).unlink()
    edit(app, "api/export.py", text="before\n")
    assert agent.complete().completion == "verified"


def test_removing_a_protected_file_is_a_change(agent, app):
    agent.decide(**HELD)
    edit(app, "src/link.css")
    shutil.rmtree(app / "api")
    assert "PROTECTED_PATH_CHANGED" in agent.complete().selection_reason


def test_deciding_again_does_not_launder_a_breach(agent, app):
    agent.decide(**HELD)
    edit(app, "api/export.py")
    again = agent.decide(**HARMLESS)
    assert "api/export.py" in again.warnings[0]
    assert (again.paths, again.protected_paths) == (("src/link.css",), ("api",))
    edit(app, "src/link.css")
    assert agent.complete().completion == "claimed"
    assert stored(agent).breached == ("api/export.py",)


def test_nor_does_withdrawing(agent, app):
    agent.decide(**HELD)
    edit(app, "api/export.py")
    assert "api/export.py" in agent.withdraw().warnings[0]
    assert stored(agent).breached == ("api/export.py",)


def test_a_keep_points_out_what_was_begun(agent, app):
    agent.decide(**HELD)
    edit(app, "src/link.css")
    assert "src/link.css" in agent.decide(user_stance="keep").warnings[0]


def test_a_change_elsewhere_is_reported(agent, app):
    agent.decide(**HELD)
    edit(app, "src/link.css", "README.md")
    assert "README.md" in agent.complete().warnings[0]
    assert stored(agent).strayed == ("README.md",)


def test_another_items_change_is_not_reported_as_straying(agent, app):
    agent.register("C2", "And the table?")
    agent.decide(**HELD)
    agent.decide(id="C2", paths=["src/table.css"], **HARMLESS)
    edit(app, "src/link.css", "src/table.css")
    results = agent.call(action="complete", items=[{"confirmation_id": id} for id in ("C1", "C2")])
    assert [(result.completion, result.warnings) for result in results] == [("verified", ())] * 2


def test_protection_alone_holds_but_verifies_nothing(agent, app):
    agent.decide(protected_paths=["api"], **HARMLESS)
    edit(app, "src/link.css")
    assert agent.complete().completion == "claimed"


def test_the_snapshot_of_an_approved_change_is_taken_at_the_approval(agent, app):
    agent.decide(way("x", stability_risk="HIGH"), paths=["src"], **COSTLY)
    edit(app, "src/link.css")
    assert agent.decide(user_stance="approve").paths == ("src",)
    assert "NOTHING_IN_SCOPE_CHANGED" in agent.complete().selection_reason


def test_an_ignored_file_is_watched_when_it_is_named(repository, agent, app):
    agent.decide(paths=["src"], protected_paths=[".env"], **HARMLESS)
    edit(app, "src/link.css", ".env")
    assert agent.complete().selection_reason.endswith(".env")


@pytest.mark.parametrize(
    ("paths", "protected", "edited"),
    [(["vendor"], [], "vendor/lib.js"), (["src"], ["vendor"], "src/link.css")],
)
def test_an_ignored_folder_leaves_it_claimed(repository, agent, app, paths, protected, edited):
    assert "vendor" in agent.decide(paths=paths, protected_paths=protected, **HARMLESS).warnings[0]
    edit(app, edited)
    assert agent.complete().completion == "claimed"


def test_a_protected_path_that_names_nothing_is_pointed_out(agent):
    result = agent.decide(paths=["src/new.css"], protected_paths=["apy", "*.py"], **HARMLESS)
    assert result.warnings == ("No file is at the protected apy. If that is a slip, decide again.",)


def test_paths_are_read_from_the_agents_directory_and_kept_from_the_root(repository, agent, app):
    agent.ctx = agent.ctx.acting(cwd=str(app / "src"))
    typed = ["link.css", "new.css", str(app / "README.md"), "..\\api", "src/table.css"]
    paths = agent.decide(paths=typed, **HARMLESS).paths
    assert paths == ("src/link.css", "src/new.css", "README.md", "api", "src/table.css")


def test_a_link_out_of_the_workspace_is_refused(agent, app, tmp_path):
    (app / "out").symlink_to(tmp_path)
    with pytest.raises(InvalidArguments, match="not inside the workspace"):
        agent.decide(paths=["out/x"], **HARMLESS)


def test_it_is_the_decisions_workspace_that_is_compared(agent, app, tmp_path):
    agent.decide(**HELD)
    edit(tmp_path, "other/src/link.css")
    agent.ctx = agent.ctx.acting(cwd=str(tmp_path / "other"))
    assert "NOTHING_IN_SCOPE_CHANGED" in agent.complete().selection_reason


def test_a_workspace_that_cannot_be_read_blocks_nothing_and_verifies_nothing(own_home):
    with (agent := Agent(own_home)).ctx:
        agent.register()
        assert "cannot be watched" in agent.decide(**HELD).warnings[0]
        assert agent.complete().completion == "claimed"


def test_no_snapshot_is_taken_unless_paths_are_named(agent):
    agent.decide(**HARMLESS)
    agent.complete()
    assert agent.ctx.shared.projects == {}


def test_a_workspace_that_is_gone_by_then_leaves_it_claimed(agent, app):
    agent.decide(**HELD)
    shutil.rmtree(app)
    assert "could not be compared" in agent.complete().selection_reason
