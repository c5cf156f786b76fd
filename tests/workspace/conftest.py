import time

import pytest

from closeout.workspace import stamps, walk


@pytest.fixture
def root(tmp_path):
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


@pytest.fixture
def settle():
    """Waits until what was just written is old enough for its stamp to be trusted."""
    return lambda: time.sleep(stamps.FINE_TICK_NS / 1e9 + 0.01)


@pytest.fixture
def examined(monkeypatch):
    """The paths of the files that snapshots read."""
    paths, examine = [], walk.examine

    def spy(path, deadline):
        paths.append(path)
        return examine(path, deadline)

    monkeypatch.setattr(walk, "examine", spy)
    return paths
