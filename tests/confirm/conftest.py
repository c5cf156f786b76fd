import pytest

from support.confirming import Agent


@pytest.fixture
def app(tmp_path):
    root = tmp_path / "app"
    for path in ("src/link.css", "src/table.css", "api/export.py", "README.md"):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text("before\n")
    return root


@pytest.fixture
def fresh(app):
    """An agent that has asked nothing yet."""
    agent = Agent(app)
    with agent.ctx:
        yield agent


@pytest.fixture
def agent(fresh):
    """An agent whose C1 is pending."""
    fresh.register()
    return fresh
