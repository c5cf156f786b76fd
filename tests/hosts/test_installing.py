import pytest

from closeout import Closeout, CloseoutError


def test_uninstalling_from_a_profile_leaves_the_other_hosts_alone(tmp_path):
    with Closeout.open(tmp_path) as closeout:
        closeout.install("claude-code")
        assert list(closeout.uninstall(profile="web")) == ["dsh"]
        assert list(closeout.uninstall()) == ["claude-code"]
        assert list(closeout.doctor()) == ["ledger"]


def test_an_unknown_host_is_refused_with_the_choices(tmp_path):
    with Closeout.open(tmp_path) as closeout, pytest.raises(CloseoutError, match="claude-code"):
        closeout.install("cursor")
