"""The settings, and how the user's are laid over the deployment's.

They are read from closeout's own home and from one system-wide file, never from a workspace.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from closeout.domain.contract import Positive
from closeout.domain.record import Record
from closeout.domain.rules import Rules
from closeout.insights.prices import Price

FILE = "config.toml"
Days = Annotated[int, Meta(ge=0, le=100_000)]


class Section(Record, frozen=True, forbid_unknown_fields=True):
    pass


class Verification(Section, frozen=True):
    auto_run: bool = False
    observe_existing: bool = True
    """If not, only the checks that closeout ran itself count."""
    timeout_seconds: Annotated[int, Meta(gt=0, le=604_800)] = 600
    max_output_bytes: Positive = 8 << 20
    pass_env: tuple[str, ...] = ()


class Retention(Section, frozen=True):
    unused_evidence_days: Annotated[int, Meta(gt=0, le=100_000)] = 7
    evidence_days: Days = 0
    """Above 0, older evidence goes even if a contract uses it."""


class Contribute(Section, frozen=True):
    enabled: bool = False


class Config(Section, frozen=True):
    language: Literal["auto", "en", "zh"] = "auto"
    replies: Literal["brief", "full"] = "brief"
    gate: bool = False
    verification: Verification = Verification()
    retention: Retention = Retention()
    contribute: Contribute = Contribute()
    enterprise: Rules = Rules()
    prices: tuple[Price, ...] = ()

    def __post_init__(self) -> None:
        if len({(price.route, price.effective_from) for price in self.prices}) < len(self.prices):
            raise ValueError("Expected one price for each provider, model and effective_from")


def system_file() -> Path:
    from platformdirs import site_config_path

    return site_config_path("closeout", appauthor=False) / FILE


def _both(system: list[str], user: list[str]) -> list[str]:
    return [name for name in user if name in system]


# What holds where both files set a key: the stricter value, unless it is a mere preference.
COMBINED: dict[str, Callable[[Any, Any], Any]] = {
    "language": lambda _, user: user,
    "replies": lambda system, user: "brief" if "brief" in (system, user) else user,
    "gate": max,
    "verification.auto_run": min,
    "verification.observe_existing": min,
    "verification.timeout_seconds": min,
    "verification.max_output_bytes": min,
    "verification.pass_env": _both,
    "retention.unused_evidence_days": min,
    "retention.evidence_days": lambda system, user: min(system or user, user or system),
    "contribute.enabled": min,
    "enterprise.require_criteria": max,
    "enterprise.min_criteria": max,
    "enterprise.must_include_kinds": lambda system, user: system + user,
    "enterprise.allowed_verifiers": lambda system, user: _both(system, user) or system or user,
    "prices": lambda system, user: system or user,
}


def combined(system: dict[str, Any], user: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Both must be valid by themselves."""
    merged = system | user
    for key in system.keys() & user.keys():
        if isinstance(system[key], dict):
            merged[key] = combined(system[key], user[key], f"{prefix}{key}.")
        else:
            merged[key] = COMBINED[prefix + key](system[key], user[key])
    return merged
