"""closeout as a user installs it: outside the checkout, from a wheel or from a git URL."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
OFFLINE = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]


def run(*argv, cwd, **variables):
    done = subprocess.run(
        argv, cwd=cwd, env=os.environ | variables, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(package):
    paths = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(package) for path in paths if path.is_file()}


def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, ".", cwd=source)
    return next(source.glob("*.whl"))


def git_url(source):
    for words in ("init -q", "add -A", "commit -qm release"):
        run("git", *words.split(), cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packed", [wheel, git_url])
def test_an_installed_copy_is_whole_and_does_the_main_job(tmp_path, own_home, packed):
    source, environment, app = tmp_path / "source", tmp_path / "environment", tmp_path / "app"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    app.mkdir()
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    packages, scripts = Path(paths["purelib"]), Path(paths["scripts"])
    # This lends it the tests' libraries, but not the .pth file that leads to the checkout.
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python, closeout = scripts / "python", scripts / "closeout"
    run(python, "-m", "pip", "install", *OFFLINE, "-I", "--no-compile", packed(source), cwd=app)

    assert files_in(packages / "closeout") == files_in(source / "src/closeout")
    shutil.rmtree(source / "src")
    assert str(packages) in run(python, "-c", "import closeout; print(closeout.__file__)", cwd=app)
    assert "\npassed" in run(python, shutil.copy(ROOT / "examples/demo.py", tmp_path), cwd=app)
    assert "已新建任务" in run(closeout, "new", "goal", cwd=app, LANG="zh_CN.UTF-8")
    run(closeout, "report", "--out", "report.html", cwd=app)
    assert "<style>" in (app / "report.html").read_text(encoding="utf-8")
    run(closeout, "install", "dsh", cwd=app)
    assert (own_home / ".dsh/node_modules/dsh-closeout/index.js").exists()
