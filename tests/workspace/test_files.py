"""Roots, confinement, reading the project's files and writing whole ones."""

import errno
import ntpath
import os
import stat
from types import SimpleNamespace

import pytest

from closeout.domain.errors import CloseoutError
from closeout.workspace import confinement
from closeout.workspace.confinement import confine
from closeout.workspace.files import ProjectFiles
from closeout.workspace.roots import find_root
from closeout.workspace.writing import write_atomically
from support.trees import git, write


@pytest.fixture
def project(root, tmp_path):
    write(root, {"src/a.py": "a"})
    write(tmp_path, {"app2/secret": "s"})
    links = {"inner": "src", "out": "../app2", "loop": "loop", "dangling": "../app2/new"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    (tmp_path / "alias").symlink_to("app")
    os.mkfifo(root / "pipe")
    return root


def code(action, *args, **options):
    with pytest.raises(CloseoutError) as caught:
        action(*args, **options)
    return caught.value.code


@pytest.mark.parametrize(
    ("path", "real"),
    [
        ("", ""),
        ("src/../new/file", "new/file"),
        ("inner/a.py", "src/a.py"),
        ("..dots", "..dots"),
        ("{root}/src", "src"),
        ("{root}/../alias/src", "src"),
    ],
)
def test_paths_inside(project, path, real):
    assert confine(str(project.with_name("alias")), path.format(root=project)) == project / real


@pytest.mark.parametrize(
    "path",
    [
        "..",
        "../app/src",
        "{root}2/secret",
        "out/secret",
        "out/../app2/secret",
        "dangling",
        "loop",
        "loop/../out/secret",
        "nul\0",
        "\ud800",
    ],
)
def test_paths_outside(project, path):
    path = path.format(root=project)
    assert code(confine, str(project), path) == "invalid-input"
    files = ProjectFiles(str(project))
    answers = files.read(path), files.exists(path), files.is_dir(path), files.names(path)
    assert answers == (None, False, False, [])


def test_windows_paths(monkeypatch):
    monkeypatch.setattr(confinement, "os", SimpleNamespace(path=ntpath, sep="\\", pardir=".."))
    assert str(confine(r"C:\app", r"src\..\lib/a.py")) == r"C:\app\lib\a.py"
    assert confinement.beneath(r"C:\app", r"c:\APP\Src\a.py") == "Src/a.py"
    for path in (r"..\x", r"src\..\..\app\x", r"D:\app\x", r"\x", r"C:\app2"):
        assert code(confine, r"C:\app", path) == "invalid-input"


def test_reading(project):
    (project / "text").write_bytes(b"\xef\xbb\xbfa\xff")
    files = ProjectFiles(str(project))
    assert [files.read(path) for path in ("text", "inner/a.py")] == ["a\ufffd", "a"]
    assert [files.read(path) for path in ("pipe", "src", "missing")] == [None] * 3
    assert [files.read_bytes("src/a.py", limit) for limit in (0, 1)] == [None, b"a"]
    assert [files.names(path) for path in ("inner", "pipe", "missing")] == [["a.py"], [], []]
    assert files.exists("pipe") and files.is_dir("") and not files.is_dir("text")


@pytest.mark.parametrize(
    ("path", "relative"),
    [("app", ""), ("alias/inner/a.py", "src/a.py"), ("app/out", None), ("app/loop", None)],
)
def test_relative(project, tmp_path, path, relative):
    assert ProjectFiles(str(project)).relative(str(tmp_path / path)) == relative


def test_the_root_is_the_nearest_repository_else_the_directory(project):
    assert find_root(str(project / "inner")) == str(project / "src")
    git(project, "init")
    (project / "src/.git").mkdir()
    assert find_root(str(project / "inner")) == str(project)
    git(project / "src", "init")
    assert find_root(str(project / "inner")) == str(project / "src")


def test_a_repository_of_dotfiles_is_no_projects_root(own_home):
    git(write(own_home, {"notes/a": ""}), "init")
    assert find_root(str(own_home / "notes")) == str(own_home / "notes")


def test_writing_makes_parents_and_keeps_modes_and_links(root):
    target, link = root / "new/file", root / "link"
    write_atomically(target, [b"a", b"b"], overwrite=False, mode=0o640)
    assert code(write_atomically, target, [b"c"], overwrite=False) == "permission-denied"
    assert target.read_bytes() == b"ab"
    link.symlink_to(target)
    write_atomically(link, [b"d"], overwrite=True)
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"d", 0o640)
    assert link.is_symlink()
    assert os.listdir(target.parent) == ["file"]


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_file_made_during_the_write_is_kept(root, monkeypatch, hard_links):
    def unsupported(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    def chunks():
        write(root, {"file": "theirs"})
        yield b"ours"

    if not hard_links:
        monkeypatch.setattr(os, "link", unsupported)
    assert code(write_atomically, root / "file", chunks(), overwrite=False) == "permission-denied"
    write_atomically(root / "other", [b"ours"], overwrite=False)
    assert {p.name: p.read_text() for p in root.iterdir()} == {"file": "theirs", "other": "ours"}


def test_a_full_disk_loses_nothing_and_leaves_nothing(root):
    def chunks():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    write(root, {"file": "old"})
    with pytest.raises(CloseoutError, match="No space left") as caught:
        write_atomically(root / "file", chunks(), overwrite=True)
    assert caught.value.code == "storage-error"
    assert {path.name: path.read_text() for path in root.iterdir()} == {"file": "old"}


@pytest.mark.parametrize("path", ["src", "pipe", "src/a.py/below"])
def test_only_a_regular_file_is_replaced(project, path):
    assert code(write_atomically, project / path, [b""], overwrite=True) == "storage-error"
