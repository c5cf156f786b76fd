"""Wiring closeout into hosts, taking it out again, and proving that it works."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.hosts.setup import Diagnosis, Half, Setup
from closeout.service import health
from closeout.service.context import Context

HOSTS = ("dsh", "claude-code", "codex")


class Installer(Protocol):
    """Each host's folder has a module `installer` with these names."""

    def install(self, setup: Setup) -> Sequence[Text]: ...
    def uninstall(self, setup: Setup) -> Sequence[Text]: ...
    def installed(self, setup: Setup) -> bool: ...
    def doctor(self, setup: Setup) -> Sequence[Diagnosis]: ...


def install(
    ctx: Context, host: str, *, profile: str | None = None, only: Half | None = None
) -> list[Text]:
    """Returns what was done, and what is left to the user."""
    ctx.require_user(say("change how closeout is installed"))
    setup = Setup(ctx.home, profile, only)
    return list(_installer(host, setup).install(setup))


def uninstall(
    ctx: Context, host: str | None = None, *, profile: str | None = None
) -> dict[str, list[Text]]:
    """From one host, or from each that has it. Returns what was done, by host."""
    ctx.require_user(say("change how closeout is installed"))
    setup = Setup(ctx.home, profile)
    return {name: list(each.uninstall(setup)) for name, each in _chosen(host, setup).items()}


def doctor(
    ctx: Context, host: str | None = None, *, profile: str | None = None
) -> dict[str, list[Diagnosis]]:
    """The findings on the `ledger`, and on one host or each that has closeout."""
    setup = Setup(ctx.home, profile)
    found = {"ledger": [Diagnosis(ok, text) for ok, text in health.examine(ctx)]}
    return found | {name: list(each.doctor(setup)) for name, each in _chosen(host, setup).items()}


def _chosen(host: str | None, setup: Setup) -> dict[str, Installer]:
    if host or setup.profile:  # `--profile` alone must not reach the hosts that have none
        return {host or "dsh": _installer(host or "dsh", setup)}
    every = {name: _installer(name, setup) for name in HOSTS}
    return {name: each for name, each in every.items() if each.installed(setup)}


def _installer(host: str, setup: Setup) -> Installer:
    if host not in HOSTS:
        raise CloseoutError("invalid-input", say("The hosts are {names}.", names=", ".join(HOSTS)))
    if setup.profile and host != "dsh":
        raise CloseoutError("invalid-input", say("Only DSH has profiles."))
    return cast(Installer, import_module(f"closeout.hosts.{host.replace('-', '_')}.installer"))
