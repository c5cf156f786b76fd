import pytest

from closeout.workspace import stamps, walk


@pytest.fixture
def root(tmp_path):
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


@pytest.fixture
def settled(monkeypatch):
    """Every file counts as old enough for its stamp to be trusted."""
    monkeypatch.setattr(stamps, "FINE_TICK_NS", -(10**9))
    monkeypatch.setattr(stamps, "COARSE_TICK_NS", -(10**9))


@pytest.fixture
def examined(monkeypatch):
    """The paths of the files that snapshots read."""
    paths, examine = [], walk.examine

    def spy(path, deadline):
        paths.append(path)
        return examine(path, deadline)

    monkeypatch.setattr(walk, "examine", spy)
    return paths
