"""What a call may have written before and after each of its checks."""

import pytest

from closeout.checks.model import Writes
from support.shell_calls import GREEN, plan, report

ANYWHERE = Writes(anywhere=True)


def paths(*names):
    return Writes(frozenset(names))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sed -i 's/a/b/' calc.py", paths("calc.py")),
        ("cd api && perl -pi -e 's/a/b/' x.py", paths("api/x.py")),
        ("cat >new.py <<EOF\n$x\nEOF", paths("new.py")),
        ("echo x | tee -a calc.py /tmp/y", paths("calc.py")),
        ("cp calc.py /tmp/old.py", Writes()),
        ("cp /tmp/calc.py tests", paths("tests/calc.py")),
        ("mv calc.py /tmp/", paths("calc.py")),
        ("rm -f tests/*.py", paths("tests")),
        ("git checkout -- calc.py", paths("calc.py")),
        ("git add -A && git commit -m x && git push", Writes()),
        ("black calc.py", paths("calc.py")),
        ("ruff check --fix calc.py", paths("calc.py")),
        ("ruff format", ANYWHERE),
        ("git stash", ANYWHERE),
        ("""awk '{print > "calc.py"}' x""", ANYWHERE),
        ("awk '$1 > 2 {print}' x", Writes()),
        ('echo x >"$FILE"', ANYWHERE),
        ("find . -name '*.py' | xargs sed -i s/a/b/", ANYWHERE),
        ("apply_patch <<'EOF'\nx\nEOF", ANYWHERE),
        ("python - <<'EOF'\nopen('calc.py', 'w')\nEOF", ANYWHERE),
        ("python -c 'import calc'", Writes(incidental=True)),
        ("./generate", Writes(incidental=True)),
        ("cd /gone; sed -i s/a/b/ calc.py", Writes(incidental=True)),
        ("cd /gone; rm /tmp/x", Writes()),
        ("cat <(sed -i s/a/b/ calc.py)", Writes(incidental=True)),
    ],
)
def test_writes(command, expected):
    assert plan(command).writes == expected


def sides(command, files=None):
    (finding,) = [f for f in report(command, 0, GREEN, files).findings if f.check.runner]
    return finding.before, finding.after


def test_before_and_after():
    assert sides("touch a && pytest && rm b") == (paths("a"), paths("b"))
    assert sides("git stash; pytest; git stash pop") == (ANYWHERE, ANYWHERE)
    assert sides("pytest || touch a") == (Writes(), paths("a"))
    assert sides("pytest && true || { touch a; false; }") == (Writes(), Writes())


def test_what_runs_beside_a_check_is_on_both_sides():
    assert sides("touch a & pytest") == (paths("a"), paths("a"))
    assert sides("pytest & touch a; wait") == (paths("a"), paths("a"))
    assert sides("while ls; do pytest; touch a; done") == (paths("a"), paths("a"))


def test_a_log_is_the_checks_own():
    for command in ("pytest >out.txt", "pytest | tee out.txt"):
        assert sides(command) == (Writes(), Writes())
        assert not report(command).edits
    assert report("./generate >out.txt").edits.paths == {"out.txt"}


def test_what_a_check_task_writes_is_its_own():
    files = {"Makefile": "build:\n\tcp calc.py dist.py\nedit:\n\tcp calc.py dist.py\n"}
    assert not report("make build", files=files).edits
    assert report("make edit", files=files).edits == paths("dist.py")


def test_a_script_that_edits_around_its_check():
    files = {"check.sh": "git stash\npytest\ngit stash pop\n"}
    assert sides("sh check.sh", files) == (ANYWHERE, ANYWHERE)
    assert report("sh check.sh", files=files).findings[-1].edits


EDIT = "sed -i 's/a - b/a * b/' calc.py"
WRITER = "open('calc.py', 'w')\n"


@pytest.mark.parametrize(
    ("edit", "demo", "files", "may_write"),
    [
        (EDIT, "python demo.py", {}, False),
        (EDIT, "python -c 'import json, calc as c'", {}, False),
        (EDIT, "node -e \"require('./src/a')\"", {"src/a.js": "require('node:util')"}, False),
        (f"{EDIT}; echo 'import calc' >/tmp/d.py", "python /tmp/d.py", {}, False),
        (EDIT, "python demo.py", {"demo.py": WRITER}, True),
        (EDIT, "python demo.py", {"calc.py": WRITER}, True),
        (EDIT, "python demo.py", {"calc.py": "import numpy\n"}, True),
        (EDIT, "python -c 'from a import b'", {"a/__init__.py": "", "a/b.py": WRITER}, True),
        (EDIT, "python -c 'import a.b'", {"a/b.py": "from . import c", "a/c.py": WRITER}, True),
        (EDIT, "node -e \"require('./src/a')\"", {"src/a.js": "require(name)"}, True),
        ("sed -i 's/a$/b/' src/a.*", "node -e \"require('./src/a')\"", {"src/a.js": "a"}, False),
        (EDIT, "node --require=./undo.js -e 1", {}, True),
        (EDIT, "python -m demo", {}, True),
        ("cp /tmp/other.py calc.py", "python demo.py", {}, True),
        ("git stash pop", "python demo.py", {}, True),
        ("sed -i '1i import undo' calc.py", "python demo.py", {}, True),
    ],
)
def test_code_that_only_computes_writes_nothing(edit, demo, files, may_write):
    files = {"demo.py": "from calc import mul\nprint(mul(2, 3))\n", **files}
    _, after = sides(f"{edit} && pytest && {demo}", files)
    assert bool(after) == may_write
