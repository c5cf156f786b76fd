"""Odd files, limits, deadlines and the stat cache: a true snapshot, or a refusal with a reason."""

import json
import os
import shutil
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from closeout.domain.errors import CloseoutError
from closeout.workspace import content, mentions, walk
from closeout.workspace.files import ProjectFiles
from closeout.workspace.scanner import Scanner
from support.trees import commit, write

MANY = {f"d{n % 2}/f{n}": str(n) for n in range(20)}


def refused(scanner, deadline=None):
    with pytest.raises(CloseoutError) as caught:
        scanner.snapshot(deadline)
    assert caught.value.code == "workspace-unreadable"
    return str(caught.value)


def deny(monkeypatch, path):
    """File modes do not bind root, whom tests may run as."""
    real = os.open

    def guarded(name, *args, **options):
        if name in (str(path), path.name):
            raise PermissionError(13, "Permission denied", name)
        return real(name, *args, **options)

    monkeypatch.setattr(os, "open", guarded)


def test_links_are_never_followed_and_special_files_never_opened(root, tmp_path, monkeypatch):
    write(tmp_path, {"outside/secret": ""})
    for name, target in {"a": "b", "b": "a", "self": ".", "out": "../outside"}.items():
        (root / name).symlink_to(target)
    for name in ("pipe", ".gitignore", ".git"):
        os.mkfifo(root / name)
    monkeypatch.chdir(root)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
        snapshot = Scanner(str(root), None).snapshot()
    assert set(snapshot.files) == {"a", "b", "self", "out"}
    assert len(snapshot.files) == 4
    assert "pipe" not in snapshot.files


def test_names_that_are_not_utf8_stay_distinct_and_can_be_read_back(root, own_home):
    names = ["\udcff", "\udcfe", "\ufffd", "\ufffddcff", "d\udc80/x.log", "中文\n\\.py"]
    write(root, {".gitignore": "*.log"} | {name: str(at) for at, name in enumerate(names)})
    scanner = Scanner(str(commit(root, "d\udc80/x.log")), own_home / "cache")
    paths = set(scanner.snapshot().files) - {".gitignore"}
    scanner.save()
    assert set(json.loads(json.dumps(list(paths), ensure_ascii=False).encode())) == paths
    assert sorted(map(ProjectFiles(str(root)).read, paths)) == list("012345")
    assert scanner.untracked(paths) == set()


@pytest.mark.parametrize("why", ["unreadable", "huge"])
def test_a_file_that_is_not_read_is_known_by_its_metadata(root, monkeypatch, why):
    write(root, {"data": "one"})
    if why == "huge":
        monkeypatch.setattr(content, "MAX_HASHED_BYTES", 2)
    else:
        deny(monkeypatch, root / "data")
    scanner = Scanner(str(root), None)
    before = scanner.snapshot()
    assert Scanner(str(root), None).snapshot().id == before.id
    write(root, {"data": "two"})
    assert scanner.snapshot().id != before.id


def test_a_sparse_terabyte_is_not_read(root):
    with open(root / "disk.img", "wb") as file:
        file.truncate(1 << 40)
    assert list(Scanner(str(root), None).snapshot(time.monotonic() + 30).files) == ["disk.img"]


def test_an_unreadable_folder_is_refused_until_it_is_ignored(root, monkeypatch):
    scanner = Scanner(str(write(root, {"db/rows": ""})), None)
    deny(monkeypatch, root / "db")
    assert "db/: Permission denied" in refused(scanner)
    write(root, {".gitignore": "db"})
    assert list(scanner.snapshot().files) == [".gitignore"]


@pytest.mark.parametrize("edits", [1, 100])
def test_a_file_that_changes_while_it_is_read(root, monkeypatch, edits):
    scanner = Scanner(str(write(root, {"log": "x"})), None)
    before, read, left = scanner.snapshot(), content._digest, iter(range(edits))

    def read_then_append(*args):
        digest = read(*args)
        if next(left, None) is not None:
            write(root, {"log": (root / "log").read_text() + "x"})
        return digest

    write(root, {"log": "x"})
    with monkeypatch.context() as patch:
        patch.setattr(content, "_digest", read_then_append)
        during = scanner.snapshot()
    after = scanner.snapshot()
    assert during.id != before.id
    assert (during.id == after.id) is (edits == 1)
    assert after.id == Scanner(str(root), None).snapshot().id


def test_entries_that_vanish_after_they_were_listed(root, monkeypatch):
    scanner = Scanner(str(write(root, {"gone": "", "folder/gone": "", "stays": ""})), None)
    listing = walk.entries

    def list_then_remove(folder):
        found = listing(folder)
        (root / "gone").unlink()
        shutil.rmtree(root / "folder")
        return found

    with monkeypatch.context() as patch:
        patch.setattr(walk, "entries", list_then_remove)
        during = scanner.snapshot()
    assert list(during.files) == ["stays"]
    assert during.id == scanner.snapshot().id


def test_a_root_that_was_moved(root):
    scanner = Scanner(str(write(root, MANY)), None)
    before = scanner.snapshot()
    moved = root.rename(root.with_name("moved"))
    assert "moved or deleted" in refused(scanner)
    assert Scanner(str(moved), None).snapshot().id == before.id


def test_the_home_directory_is_refused(own_home):
    assert "home directory" in refused(Scanner(str(own_home), None))


@pytest.mark.parametrize(("limit", "reason"), [("MAX_ENTRIES", "over 3 files"), ("MAX_DEPTH", "3")])
def test_limits(root, monkeypatch, limit, reason):
    monkeypatch.setattr(walk, limit, 3)
    assert reason in refused(Scanner(str(write(root, {"a/b/c/d/e": ""})), None))


def test_a_search_past_its_limit_counts_as_a_mention(root, monkeypatch):
    monkeypatch.setattr(mentions, "MAX_SEARCHED_BYTES", 10)
    assert mentions.mentions(str(write(root, MANY)), MANY, "nowhere")


@pytest.mark.parametrize("damage", ["empty", "cut", "renamed", "fifo"])
def test_a_damaged_index_is_refused(root, damage):
    commit(write(root, {".gitignore": "*.log", "kept.log": ""}), "kept.log")
    index = root / ".git/index"
    data = index.read_bytes()
    index.unlink()
    if damage == "fifo":
        os.mkfifo(index)
    else:
        variants = {"empty": b"", "cut": data[:90], "renamed": data.replace(b"kept", b"lost")}
        index.write_bytes(variants[damage])
    assert "index" in refused(Scanner(str(root), None))


def test_a_missed_deadline_never_gives_the_last_snapshot(root):
    scanner = Scanner(str(write(root, MANY)), None)
    scanner.snapshot()
    assert "in time" in refused(scanner, time.monotonic() - 1)


def test_each_try_carries_on_from_the_last_even_in_a_new_process(
    root, own_home, settle, examined, monkeypatch
):
    write(root, MANY)
    settle()
    monkeypatch.setattr(time, "monotonic", lambda: len(examined))  # A second for every file.
    for _ in range(3):
        refused(Scanner(str(root), own_home / "cache"), time.monotonic() + 7)
    last = Scanner(str(root), own_home / "cache").snapshot(time.monotonic() + 7)
    assert last.id == Scanner(str(root), None).snapshot().id


def test_only_what_changed_is_read_again(root, own_home, settle, examined):
    first = Scanner(str(write(root, MANY)), own_home / "cache")
    settle()
    first.snapshot()
    first.save()
    write(root, {"d0/f0": "edited", "d1/new": ""})
    for scanner in (first, Scanner(str(root), own_home / "cache")):
        examined.clear()
        scanner.snapshot()
        assert examined == [str(root / "d0/f0"), str(root / "d1/new")]


def test_the_cache_is_private_and_is_not_rewritten_for_nothing(root, own_home, settle):
    scanner = Scanner(str(write(root, MANY)), own_home / "cache")
    settle()
    before = scanner.snapshot()
    scanner.save()
    [cache] = (own_home / "cache").iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache.parent, cache)] == [0o700, 0o600]
    cache.unlink()
    assert scanner.snapshot().id == before.id
    scanner.save()
    assert not cache.exists()


def test_old_caches_are_removed(root, own_home):
    old = write(own_home / "cache", {"gone.stats": ""}) / "gone.stats"
    os.utime(old, (0, 0))
    scanner = Scanner(str(write(root, MANY)), own_home / "cache")
    scanner.snapshot()
    scanner.save()
    assert not old.exists()


def test_a_damaged_or_unwritable_cache_changes_nothing(root, own_home, settle):
    scanner = Scanner(str(write(root, MANY)), own_home / "cache")
    settle()
    expected = scanner.snapshot().id
    scanner.save()
    [cache] = (own_home / "cache").iterdir()
    data = cache.read_bytes()
    flipped = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(0, len(data), 23)]
    for damaged in (b"", bytes(4), data[:50], *flipped):
        cache.write_bytes(damaged)
        assert Scanner(str(root), own_home / "cache").snapshot().id == expected
    blocked = Scanner(str(root), cache / "under a file")
    assert blocked.snapshot().id == expected
    blocked.save()


def test_many_scanners_share_one_cache(root, own_home):
    def scan(_):
        scanner = Scanner(str(root), own_home / "cache")
        snapshot = scanner.snapshot()
        scanner.save()
        return snapshot.id

    write(root, MANY)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(scan, range(32)))) == 1
    assert len(list((own_home / "cache").iterdir())) == 1
