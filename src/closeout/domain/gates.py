"""Whether closeout may run a check itself. Each function gives the reason why not, or None."""

from pathlib import PurePath

from closeout.domain.contract import Contract, Custom, Policy, Spec
from closeout.domain.rules import Rules
from closeout.domain.text import Text, say

CONTRIBUTING_OFF = say(
    "Contributing is off. To turn it on, set `enabled = true` under [contribute] in config.toml."
)


def closed_to_task(contract: Contract, *, in_host: bool, auto_run: bool) -> Text | None:
    """`auto_run` is the setting. Outside a host, asking for the run is consent enough."""
    if in_host and not auto_run:
        return say("auto_run is off under [verification] in config.toml")
    if in_host and not is_open(contract.policy):
        return say("this task does not allow it yet; see `closeout auto-run on`")
    if not PurePath(contract.workspace).is_absolute():
        return say("this task has no workspace")
    return None


def closed_to_criterion(spec: Spec, policy: Policy, rules: Rules) -> Text | None:
    name = spec.provider_id if isinstance(spec, Custom) else spec.kind
    if rules.allowed_verifiers and name not in rules.allowed_verifiers:
        return say("the policy does not let closeout run {name}", name=name)
    if policy.allowed_verifiers and name not in policy.allowed_verifiers:
        return say("this task does not let closeout run {name}", name=name)
    return None


def is_open(policy: Policy) -> bool:
    return policy.auto_run and policy.allow_active
