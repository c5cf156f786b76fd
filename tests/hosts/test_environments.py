"""What the hosts' side takes from our own environment."""

from closeout.hosts.codex.relay import without_credentials
from closeout.hosts.hooks.adapter import users_shell


def test_a_host_that_is_started_as_a_test_gets_no_credential(monkeypatch):
    for name in ("GITHUB_TOKEN", "aws_secret_access_key", "ANTHROPIC_CUSTOM_HEADERS", "JAVA_HOME"):
        monkeypatch.setenv(name, "passed on")
    given = without_credentials()
    assert [name for name, value in given.items() if value == "passed on"] == ["JAVA_HOME"]


def test_claude_codes_choice_of_shell_is_not_another_hosts(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SHELL", "/bin/bash")
    monkeypatch.setenv("SHELL", "/bin/zsh")
    assert (users_shell(), users_shell("/bin/bash")) == ("zsh", "bash")
