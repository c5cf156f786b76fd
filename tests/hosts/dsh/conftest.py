import pytest

from support.dsh import Harness


@pytest.fixture
def bare():
    """The real DSH, without closeout."""
    with Harness() as host:
        yield host


@pytest.fixture
def host(bare):
    """The real DSH with closeout, and a task whose one criterion is that the tests pass."""
    bare.install().task()
    return bare
