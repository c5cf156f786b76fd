"""What the cargo commands share: choosing packages, targets and features, and compiler errors."""

import posixpath
import re

from closeout.checks.runners.flags import Arguments
from closeout.checks.runners.lines import Lines
from closeout.checks.runners.place import Place

NEUTRAL = """-q|--quiet -v|--verbose --color= -j|--jobs= --locked --frozen --offline --keep-going
    --message-format= --target-dir= --timings --manifest-path="""
OPTION = """-r|--release --profile= -F|--features= --all-features --target= --all-targets
    --workspace|--all"""
FILTER = """-p|--package= --exclude= --lib --bins --bin= --tests --test= --examples --example=
    --benches --bench= --doc"""
UNKNOWN = "--no-default-features --config= -Z="

NOT_COMPILED = Lines(
    r"error: could not compile `[^`]*`.*"
    r"|error: failed to run custom build command|error\[E\d+\]: ",
    "error: could not compile",
    "error: failed to run custom",
    "error[E",
)


MISUSED = Lines(
    r"error: (?:no library targets|no \w+ target named|package ID specification"
    r"|could not find `Cargo\.toml`|none of the selected packages)",
    "error: no",
    "error: package ID",
    "error: could not find",
)


def subcommand(args: list[str]) -> tuple[str, list[str]]:
    """The subcommand, and the arguments on both sides of it. A toolchain becomes a flag."""
    words = [f"--toolchain={word[1:]}" if word[:1] == "+" else word for word in args[:1]]
    words += args[1:]
    for at, word in enumerate(words):
        if not word.startswith("-") and words[at - 1 : at] not in (["--color"], ["--config"]):
            return word, words[:at] + words[at + 1 :]
    return "", words


def scope(found: Arguments, start: Place) -> tuple[str | None, list[str]]:
    """Its directory and its reach. Drops the package flags that choose what it takes anyway."""
    found.shown = [flag for flag in found.shown if flag != "--toolchain"]  # it was never typed
    manifest = found.last("--manifest-path")
    folder = posixpath.dirname(start.path(manifest)) or None if manifest else None
    text = start.at(folder).read("Cargo.toml")
    package = re.search(r'^\[package\][^\[]*?^name *= *"([^"]*)"', text, re.MULTILINE)
    workspace = "[workspace" in text
    members = workspace and "members" in text
    everything = bool(text) and "default-members" not in text and not (package and members)
    if package and found.values.get("-p") == [package[1]] and "default-members" not in text:
        found.forget("-p")
    reached = everything or (found.has("--workspace") and workspace)
    if everything and (workspace or start.at(folder).directory == ""):
        found.forget("--workspace")
    selective = re.search(r"^(?:exclude|autotests|test|required-features) *=", text, re.MULTILINE)
    return folder, ["."] if reached and not selective else []


def is_result(exit_code: int) -> bool:
    return exit_code in (0, 101)  # 1 is for bad usage
