from itertools import product

import pytest

from closeout.domain.contract import CommandExit, Contract, Custom, Policy
from closeout.domain.gates import closed_to_criterion, closed_to_task
from closeout.domain.rules import Rules


@pytest.mark.parametrize("gates", list(product([True, False], repeat=4)))
def test_a_host_needs_every_gate_and_a_terminal_only_a_workspace(gates, tmp_path):
    setting, auto_run, allow_active, rooted = gates
    policy = Policy(auto_run, allow_active)
    contract = Contract("olc-1", str(tmp_path) if rooted else "", "goal", 0, 0, policy=policy)
    assert (closed_to_task(contract, in_host=True, auto_run=setting) is None) == all(gates)
    assert (closed_to_task(contract, in_host=False, auto_run=setting) is None) == rooted


@pytest.mark.parametrize(
    ("spec", "by_task", "by_policy", "allowed"),
    [
        (CommandExit("x"), (), (), True),
        (CommandExit("x"), ("command-exit",), ("command-exit", "mine"), True),
        (CommandExit("x"), ("test-report",), (), False),
        (CommandExit("x"), (), ("test-report",), False),
        (Custom("mine"), ("mine",), (), True),
        (Custom("mine"), ("custom",), (), False),
    ],
)
def test_both_lists_must_name_it_or_be_empty(spec, by_task, by_policy, allowed):
    policy, rules = Policy(allowed_verifiers=by_task), Rules(allowed_verifiers=by_policy)
    assert (closed_to_criterion(spec, policy, rules) is None) == allowed
