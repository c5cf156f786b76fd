"""Snapshots against a naive model and against git, and the cost of storing them."""

import os
import shutil
import tempfile
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from closeout.domain.errors import CloseoutError
from closeout.workspace import merkle
from closeout.workspace.gitignore import Patterns
from closeout.workspace.merkle import differences, reachable
from closeout.workspace.scanner import Scanner
from support.trees import git, listed_by_git, write

with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

paths = st.lists(st.sampled_from("abcde"), min_size=1, max_size=3).map("/".join)
edits = st.tuples(
    paths, st.sampled_from(["file", "program", "link", "gone"]), st.sampled_from("xy")
)


def apply(root, model, path, kind, text):
    for other in [each for each in model if f"{path}/".startswith(f"{each}/")]:
        (root / other).unlink()
        del model[other]
    for other in [each for each in model if each.startswith(f"{path}/")]:
        del model[other]
    shutil.rmtree(root / path, ignore_errors=True)
    if kind == "gone":
        return
    model[path] = (kind, text)
    if kind == "link":
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).symlink_to(text)
    else:
        os.chmod(write(root, {path: text}) / path, 0o755 if kind == "program" else 0o644)


@with_fixtures
@given(st.lists(st.lists(edits, max_size=6), min_size=2, max_size=6))
def test_ids_and_differences_agree_with_a_model(tmp_path, rounds):
    root = Path(tempfile.mkdtemp(dir=tmp_path))
    scanner, model, store, history = Scanner(str(root), None), {}, {}, []
    with patch.object(merkle, "_LEAF_ENTRIES", 2):  # So that small folders split too.
        for batch in rounds:
            for edit in batch:
                apply(root, model, *edit)
            snapshot = scanner.snapshot()
            store |= snapshot.nodes(store.__contains__)
            assert set(snapshot.files) == set(model)
            history.append((snapshot, dict(model)))
    for old, was in history:
        for new, now in history:
            changed = {path for path, _ in was.items() ^ now.items()}
            expected = {path: (old.files.get(path), new.files.get(path)) for path in changed}
            assert differences(old.id, new.id, store.__getitem__) == expected
            assert (old.id == new.id) == (was == now)
    roots = [each.id for each, _ in history]
    assert set(reachable(roots, store.__getitem__, set())) == set(store)


NAMES = ["a", "ab", "b.c", "B", "a b", "[a]", "!a", "#", "é", "a "]
TREE = [f"{folder}{name}" for folder in ("", "d/", "d/d/", "d/da/d/", "da/") for name in NAMES]
PIECES = [
    *"abd*?/.![]-^ #é\\",
    "*",
    "/",
    "**/",
    "/**/",
    "[a-c]",
    "[!a]",
    "[[:upper:]]",
    "d/",
    "\\ ",
]
# Git lets `a**/b` cross folders, by a shortcut that its manual contradicts. We follow the manual.
lines = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
lines = lines.filter(lambda line: all("**" not in s or not s.strip("*") for s in line.split("/")))
rules = st.lists(st.tuples(st.sampled_from(["", "", "!"]), lines).map("".join), max_size=6)


@pytest.fixture
def repository(root):
    git(write(root, dict.fromkeys(TREE, "")), "init")
    return root, Scanner(str(root), None)


@settings(with_fixtures, max_examples=200)
@given(rules, rules, rules, st.lists(st.sampled_from(TREE), max_size=2))
@example(["*", "!*/", "!a"], ["/**", "!/d/"], [], [])
@example(["d/**/a", "**/da/**", "\ufeffab"], ["\ufeffab\r", "\\!a", "\\#", "[]a[]a]"], [], [])
@example(["d/"], ["!a"], ["a"], ["d/d/a"])
def test_the_files_are_those_that_git_lists(repository, top, nested, exclude, tracked):
    root, scanner = repository
    sources = {".gitignore": top, "d/.gitignore": nested, ".git/info/exclude": exclude}
    write(root, {path: "\n".join(each) + "\n" for path, each in sources.items()})
    (root / ".git/index").unlink(missing_ok=True)
    if tracked:
        git(root, "update-index", "--add", "--", *tracked)
    expected = listed_by_git(root)
    assert set(scanner.snapshot().files) == expected
    assert [path for path in TREE[::7] if scanner.ignored(path) == (path in expected)] == []


def test_no_pattern_makes_matching_explode():
    assert Patterns(b"*a" * 100 + b"*b").verdict("a" * 250, False) is None
    assert Patterns(b"**/a/" * 40 + b"b").verdict("a/" * 99 + "c", False) is None


def test_one_edit_in_a_flat_folder_stores_and_loads_little():
    names = [f"file{n}.py" for n in range(50_000)]
    digests = [sha256(name.encode()).digest()[:16] for name in names]
    old, old_nodes = merkle.build(names, digests)
    new, new_nodes = merkle.build(names, [b"x" * 16, *digests[1:]])
    assert sum(len(new_nodes[each]) for each in new_nodes.keys() - old_nodes.keys()) < 3000
    store, loaded = old_nodes | new_nodes, []

    def load(node_id):
        loaded.append(node_id)
        return store[bytes.fromhex(node_id)]

    assert list(differences(old.hex(), new.hex(), load)) == ["file0.py"]
    assert len(loaded) < 20


def test_a_damaged_node_is_an_error_not_an_empty_difference(root):
    snapshot = Scanner(str(write(root, {"a": ""})), None).snapshot()
    [node] = snapshot.nodes(lambda _: False).values()
    with pytest.raises(CloseoutError, match="damaged"):
        differences(snapshot.id, merkle.EMPTY.hex(), lambda _: node)
