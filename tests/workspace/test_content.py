"""Which files are content, and which changes change a snapshot's id."""

import os
import subprocess
import sys
import time

import pytest

from closeout.workspace import listing, stamps, walk
from closeout.workspace.mentions import mentions
from closeout.workspace.roots import find_root
from closeout.workspace.scanner import Scanner
from support.trees import commit, git, listed_by_git, write

PROJECT = {".gitignore": "*.log\nout/\n", "src/a.py": "one", "src/b.py": "two", "run.sh": "true"}


def files(root, **options):
    return set(Scanner(str(root), None, **options).snapshot().files)


def shell(root, command):
    subprocess.run(["bash", "-ec", command], cwd=root, check=True, capture_output=True)


@pytest.fixture(params=["by descriptor", "by path"])
def scanner(request, root, monkeypatch):
    if request.param == "by path":  # As on Windows.
        monkeypatch.setattr(listing, "_BY_DESCRIPTOR", False)
    write(root, PROJECT | {"kept.log": "k", "lib/node_modules/x.js": "x"})
    (root / "link").symlink_to("src/a.py")
    commit(root, "kept.log")
    return Scanner(str(root), None)


@pytest.mark.parametrize(
    "command",
    [
        "touch src/a.py",
        "git commit -m empty --allow-empty",
        "git rm --cached src/a.py",
        "cp src/a.py t; echo x > src/a.py; mv t src/a.py",
        "mkdir -p empty/inside",
        "mkdir out; echo x > out/a.js; echo x > run.log",
        "mkdir src/__pycache__ .pytest_cache; touch src/__pycache__/a.pyc .pytest_cache/v",
        "echo y > lib/node_modules/y.js",
        "chmod g+w,o-r src/a.py",
        "mkfifo src/pipe",
    ],
)
def test_what_is_no_change(scanner, root, command):
    before = scanner.snapshot()
    shell(root, command)
    assert scanner.snapshot().id == before.id


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("printf ONE > src/a.py", {"src/a.py"}),
        ("touch src/new.py", {"src/new.py"}),
        ("rm -r src", {"src/a.py", "src/b.py"}),
        ("mv src/a.py t; mv src/b.py src/a.py; mv t src/b.py", {"src/a.py", "src/b.py"}),
        ("chmod +x run.sh", {"run.sh"}),
        ("ln -sf src/b.py link", {"link"}),
        ("rm link; printf src/a.py > link", {"link"}),
        ("echo more >> kept.log", {"kept.log"}),
        ("echo more >> lib/node_modules/x.js", {"lib/node_modules/x.js"}),
        ("rm run.sh; mkdir run.sh; touch run.sh/x", {"run.sh", "run.sh/x"}),
        ("rm run.sh; mkfifo run.sh", {"run.sh"}),
        ("touch out", {"out"}),
    ],
)
def test_what_is_a_change(scanner, root, settle, command, changed):
    settle()
    before = scanner.snapshot()
    shell(root, command)
    settle()
    after = scanner.snapshot()
    assert after.id != before.id
    assert {path for path, _ in before.files.items() ^ after.files.items()} == changed


def test_git_itself_changes_no_id(root):
    scanner = Scanner(str(write(root, PROJECT | {"x.log": ""})), None)
    without = scanner.snapshot()
    commit(root)
    assert scanner.snapshot().id == without.id
    assert set(without.files) == set(PROJECT)


def test_an_edit_that_keeps_size_and_mtime_is_seen(root, settle):
    scanner = Scanner(str(write(root, PROJECT)), None)
    settle()
    before, info = scanner.snapshot(), (root / "src/a.py").stat()
    write(root, {"src/a.py": "ONE"})
    os.utime(root / "src/a.py", ns=(info.st_atime_ns, info.st_mtime_ns))
    assert scanner.snapshot().id != before.id


def test_an_edit_within_one_clock_tick_is_seen(root, monkeypatch):
    monkeypatch.setattr(stamps, "FINE_TICK_NS", 10**12)
    for module in (stamps, walk):  # A clock so coarse that no timestamp moves.
        monkeypatch.setattr(
            module, "telling_fields", lambda infos: [(i.st_size, i.st_ino) for i in infos]
        )
    scanner = Scanner(str(write(root, PROJECT)), None)
    before = scanner.snapshot()
    write(root, {"src/a.py": "ONE", "src/new.py": ""})
    assert len(scanner.snapshot().files.items() - before.files.items()) == 2


def test_folder_times_are_not_trusted_on_an_unknown_file_system(root, settle, monkeypatch):
    monkeypatch.setattr(listing, "_dependable", frozenset)
    monkeypatch.setattr(listing, "stamp", lambda _: 1)
    scanner = Scanner(str(write(root, PROJECT)), None)
    settle()
    scanner.snapshot()
    write(root, {"src/new.py": ""})
    settle()
    assert "src/new.py" in scanner.snapshot().files


@pytest.mark.parametrize(
    "command",
    [
        "echo '!x.log' >> .gitignore",
        "echo '!x.log' > src/.gitignore",
        "git add -f src/x.log",
        "git add -fN src/x.log",
        ": > .git/info/exclude",
        ": > ~/.config/git/ignore",
    ],
)
def test_a_change_of_rules_is_noticed_by_a_cached_scanner(root, own_home, settle, command):
    commit(write(root, PROJECT))
    write(root, {"src/x.log": "", "src/x.tmp": "", "src/x.bak": "", ".git/info/exclude": "*.tmp"})
    write(own_home, {".config/git/ignore": "*.bak"})
    settle()
    first = Scanner(str(root), own_home / "cache")
    assert set(first.snapshot().files) == set(PROJECT)
    first.save()
    shell(root, command)
    for scanner in (first, Scanner(str(root), own_home / "cache")):
        assert set(scanner.snapshot().files) == listed_by_git(root) != set(PROJECT)


def test_the_users_own_ignore_file_counts(root, own_home):
    write(own_home, {"my ignores": ".idea/"})
    git(write(root, PROJECT | {".idea/w.xml": ""}), "init")
    git(root, "config", "--global", "core.excludesFile", "~/my ignores")
    assert files(root) == listed_by_git(root) == set(PROJECT)


@pytest.mark.parametrize(
    "command",
    [
        "git update-index --index-version 4",
        "git update-index --skip-worktree run.sh",
        "git update-index --split-index; touch out/b.js; git add -f out/b.js",
        "rm -rf .git; git init --object-format=sha256; git add -A; git add -f out/deep/a.js",
        "git sparse-checkout set --sparse-index out",
    ],
)
def test_every_index_format(root, command):
    commit(write(root, PROJECT | {"out/deep/a.js": "", "out/deep/junk.js": ""}), "out/deep/a.js")
    shell(root, command)
    assert files(root) == listed_by_git(root) >= {"out/deep/a.js"}


def test_a_nested_repository_has_its_own_rules_and_index(root):
    inner = {".gitignore": "*.tmp", "a.log": "", "b.tmp": "", "c.tmp": ""}
    commit(write(root, PROJECT))
    commit(write(root / "inner", inner), "c.tmp")
    commit(write(root / "out", {"ignored.py": ""}))
    assert files(root) - set(PROJECT) == {"inner/.gitignore", "inner/a.log", "inner/c.tmp"}
    scanner = Scanner(str(root), None)
    assert scanner.untracked(["inner/a.log", "inner/b.tmp"]) == {"inner/b.tmp"}
    assert scanner.ignored("out/ignored.py")


def test_a_submodule_counts_even_in_an_ignored_folder(root, tmp_path):
    library = commit(write(tmp_path / "library", {".gitignore": "*.o", "a.o": ""}), "a.o")
    commit(write(root, PROJECT))
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-f", str(library), "out/lib")
    write(root, {"out/lib/new.c": "", "out/lib/new.o": ""})
    inside = {path for path in files(root) if path.startswith("out/")}
    assert inside == {"out/lib/.gitignore", "out/lib/a.o", "out/lib/new.c"}


def test_a_linked_worktree(root, tmp_path):
    commit(write(root, PROJECT | {"kept.log": ""}), "kept.log")
    write(root, {".git/info/exclude": "*.tmp"})
    git(root, "worktree", "add", str(tmp_path / "other"))
    other = write(tmp_path / "other", {"x.tmp": ""})
    assert find_root(str(other / "src")) == str(other)
    assert Scanner(str(other), None).snapshot().id == Scanner(str(root), None).snapshot().id


def test_a_worktree_in_a_hidden_folder_is_no_content_of_the_outer_one(root):
    commit(write(root, PROJECT))
    scanner = Scanner(str(root), None)
    start = scanner.snapshot()
    git(root, "worktree", "add", ".claude/worktrees/fix")
    assert scanner.snapshot().id == start.id
    assert files(root / ".claude/worktrees/fix") == set(start.files)
    git(root, "worktree", "add", "beside")
    git(root, "clone", "-q", ".", ".clone")
    assert {"beside/run.sh", ".clone/run.sh"} <= files(root)


def test_caches_are_known_by_name_or_marker_and_look_alikes_are_not(root):
    tag = "Signature: 8a477f597d28d172789f06886806bc55\n"
    sources = ["build/a.py", "venv/a.py", "env/app.py", ".coveragerc", "a.pyc", "not/CACHEDIR.TAG"]
    cached = ["env/pyvenv.cfg", "env/lib/a.py", "target/debug/a", "a.egg-info/PKG-INFO"]
    write(root, dict.fromkeys(sources + cached, "") | {"target/CACHEDIR.TAG": tag})
    assert files(root) == set(sources)
    write(root, {"CACHEDIR.TAG": tag})
    assert files(root) == {*sources, "CACHEDIR.TAG"}


def test_excluded_folders_are_left_out_but_never_the_root(root):
    write(root, {"a": "", "state/ledger": "", "state2/b": "", ".claude/settings.json": ""})
    exclude = [str(root / "state"), str(root), str(root.parent)]
    assert files(root, exclude=exclude) == {"a", "state2/b", ".claude/settings.json"}
    assert Scanner(str(root), None, exclude).ignored("state/new")


@pytest.mark.parametrize(
    ("path", "ignored"),
    [
        ("new.log", True),
        ("out/new/file.js", True),
        ("out/", True),
        ("src/__pycache__", True),
        ("lib/node_modules/y.js", True),
        (".git/index", True),
        ("../elsewhere", True),
        ("", False),
        ("..", False),
        ("out", False),
        ("src/new.py", False),
        ("kept.log", False),
        ("lib/node_modules", False),
        ("alias.log", False),
        ("alias.log/a.py", False),
        ("nul\0.log", False),
    ],
)
def test_ignored(scanner, root, path, ignored):
    (root / "alias.log").symlink_to("src")
    assert scanner.ignored(path) is ignored


def test_untracked(root):
    scanner = Scanner(str(write(root, PROJECT)), None)
    assert scanner.untracked(["src/a.py"]) == {"src/a.py"}
    shell(commit(root), "rm -r src; touch new.py")
    assert scanner.untracked(["src/a.py", "run.sh", "new.py", "no/such"]) == {"new.py", "no/such"}


@pytest.mark.parametrize(
    ("word", "found"),
    [("helper", True), ("tool.sh", True), ("linked.py", True), ("help", False), ("noise", False)],
)
def test_mentions(root, word, found):
    write(root, PROJECT | {"a.py": "import helper", "Makefile": "./tool.sh", "x.log": "noise"})
    (root / "link").symlink_to("linked.py")
    assert mentions(str(root), files(root), word) is found


def test_an_undone_edit_is_still_known_to_have_happened(root):
    scanner = Scanner(str(write(root, PROJECT)), None)
    before = scanner.snapshot()
    time.sleep(0.02)
    write(root, {"src/a.py": PROJECT["src/a.py"]})
    after = scanner.snapshot()
    assert after.id == before.id
    assert after.touched_since(before.newest) == ["src/a.py"]
    assert after.touched_since(after.newest) == []


def test_a_future_mtime_does_not_hide_later_writes(root):
    os.utime(write(root, PROJECT) / "run.sh", (2**33, 2**33))
    assert Scanner(str(root), None).snapshot().newest <= time.time_ns()


def test_no_git_setting_starts_a_process_or_moves_the_work_tree(root, tmp_path):
    commit(write(root, PROJECT | {".gitattributes": "* filter=f", "x.log": ""}))
    os.mkfifo(tmp_path / "pipe")
    program = f"touch {tmp_path}/ran"
    settings = (
        f"[core]\nworktree = {tmp_path}\nfsmonitor = {program}\nexcludesFile = {tmp_path}/pipe\n"
        f'[filter "f"]\nclean = {program}\n[include]\npath = {tmp_path}/pipe\n'
    )
    write(root, {".git/config": settings})
    script = (
        "import sys; from closeout.workspace.scanner import Scanner\n"
        "starts = ('subprocess', 'socket', 'os.exec', 'os.fork', 'os.posix_spawn', 'os.system')\n"
        "sys.addaudithook(lambda event, _: event.startswith(starts) and print(event))\n"
        "print(*Scanner('.', None).snapshot().files)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=root, timeout=60)
    assert set(printed.decode().split()) == {*PROJECT, ".gitattributes"}
    assert not (tmp_path / "ran").exists()
