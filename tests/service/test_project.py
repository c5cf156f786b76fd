"""What a project remembers between verifications must follow its files."""

import pytest

from support.desk import Desk


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo '# more' >> b/test_b.py", ["b/test_b.py"]),
        ("touch b/test_c.py", ["b/test_b.py", "b/test_c.py"]),
        ("echo '  a' >> pytest.ini", ["a/test_a.py", "b/test_b.py"]),
        ("rm -r b", ["a/test_a.py"]),
    ],
)
def test_the_test_files_are_those_of_the_present(tmp_path, command, expected):
    desk = Desk(tmp_path, None)
    desk.person("mkdir a b; touch a/test_a.py b/test_b.py")
    desk.put("pytest.ini", "[pytest]\ntestpaths = b\n")
    with desk.ctx:
        project = desk.ctx.project
        assert list(project.test_files(project.snapshot())) == ["b/test_b.py"]
        desk.person(command)
        assert sorted(project.test_files(project.snapshot())) == expected
