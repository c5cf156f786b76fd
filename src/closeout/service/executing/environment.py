"""What a child of ours is told of our environment."""

import os
from collections.abc import Collection

from closeout.domain.patterns import regex
from closeout.service.context import AGENT_MARKS

HOST_KEY = regex(
    r"(ANTHROPIC|CLAUDE|OPENAI|CODEX|DEEPSEEK)_\w*(KEY|TOKEN|HEADERS|PASSPHRASE)"
    r"|AWS_BEARER_TOKEN_BEDROCK"
)
NARROWING = ("PYTEST_ADDOPTS", "GOFLAGS", "NODE_OPTIONS", "MAVEN_ARGS", "MAKEFLAGS", "SPEC_OPTS")
"""Through these a runner can be told what to skip."""
WITHIN_CHECK = "CLOSEOUT_CHECK"
"""Set for a check that closeout runs, so that one which calls closeout cannot go round for ever."""

_BASIC = "CI HOME LANG LANGUAGE LC_ALL LC_CTYPE LOGNAME PATH SHELL TMPDIR TZ USER"
_FOLDERS = "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME SSL_CERT_DIR SSL_CERT_FILE"
_TOOLCHAINS = """ASDF_DATA_DIR CARGO_HOME CONDA_PREFIX DOTNET_ROOT GEM_HOME GEM_PATH GOCACHE
GOMODCACHE GOPATH GOROOT GRADLE_USER_HOME JAVA_HOME LD_LIBRARY_PATH MISE_DATA_DIR NVM_DIR PYENV_ROOT
PYENV_VERSION PYTHONDONTWRITEBYTECODE PYTHONPATH PYTHONUTF8 RUSTUP_HOME RUSTUP_TOOLCHAIN SDKROOT
VIRTUAL_ENV VOLTA_HOME"""
_WINDOWS = """APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA NUMBER_OF_PROCESSORS OS PATHEXT
PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) SYSTEMDRIVE SYSTEMROOT TEMP TMP
USERNAME USERPROFILE WINDIR"""
_ALLOWED = frozenset(f"{_BASIC} {_FOLDERS} {_TOOLCHAINS} {_WINDOWS}".split())


def inherited() -> dict[str, str]:
    """For a command that a person typed: all but the hosts' API keys."""
    return {name: value for name, value in os.environ.items() if not HOST_KEY.fullmatch(name)}


def allow_listed(also: Collection[str], *, for_agent: bool) -> dict[str, str]:
    """For a check that we run. An agent's marks stay, or its child would pass as the user."""
    names = _ALLOWED.union(map(str.upper, also), AGENT_MARKS if for_agent else ())
    passed = {name: value for name, value in inherited().items() if name.upper() in names}
    return {name: passed[name] for name in passed if name not in NARROWING} | {WITHIN_CHECK: "1"}
