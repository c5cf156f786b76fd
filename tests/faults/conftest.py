import pytest

from support.desk import Desk


@pytest.fixture
def desk(tmp_path, own_home):
    """A project without git, whose check is quick."""
    desk = Desk(tmp_path, None)
    desk.put("check.sh", "test ! -e ../red\n")
    desk.put("src/calc.py", "")
    desk.put("tests/test_calc.py", "def test_add():\n    assert 1 + 1 == 2\n")
    yield desk
    desk.ctx.close()
