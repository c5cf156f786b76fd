"""Where DSH keeps its settings, and what they hold."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from closeout.domain.errors import CloseoutError
from closeout.domain.text import Text, say
from closeout.hosts.dsh import dsh_home, patch
from closeout.hosts.settings import read_json, read_text, unusable

T = TypeVar("T")

PACKAGE = "dsh-closeout"
BRIDGE = Path(__file__).with_name("bridge")
PATCH = "cordis.patch.yml"
# The plugins that each half replaces, and whose names it uses: their package, their rows' prefix.
ORIGINALS = {
    "ledger": ("dsh-outcome-loop", "outcome-loop"),
    "confirm": ("dsh-plugin-confirmation-resolution", "confirmation-resolution"),
}


def bridge_copy() -> Path:
    """Node finds a package here by name from every profile, which a browser module needs, and
    pnpm never prunes it. It also outlives the virtual environment, whose loss DSH must survive."""
    return dsh_home() / "node_modules" / PACKAGE


def bridge_files(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.glob("*") if file.is_file()}


def patch_file(profile: str | None) -> Path:
    """The profile's own patch, or the one that applies to all."""
    if profile is None:
        return dsh_home() / PATCH
    if profile in ("", ".", "..", "node_modules") or set(profile) & set("/\\:\0"):
        raise CloseoutError("invalid-input", say('"{name}" cannot name a profile.', name=profile))
    return dsh_home() / "profiles" / profile / PATCH


def patch_files(profile: str | None = None) -> list[Path]:
    """The patches that bear on this profile, or on any."""
    own = [patch_file(profile)] if profile is not None else dsh_home().glob(f"profiles/*/{PATCH}")
    return [patch_file(None), *sorted(own)]


def from_patch(file: Path, read: Callable[[str], T]) -> T:
    try:
        return read(read_text(file))
    except patch.PatchError as error:
        raise unusable(file, error) from error


def our_rows(profile: str | None = None) -> dict[Path, dict[str, Any]]:
    """A file that does not mention us is not parsed, so that a fault in it is not in our way."""
    files = (file for file in patch_files(profile) if patch.ROW in read_text(file))
    return {file: row for file in files if (row := from_patch(file, patch.our_row))}


def bundling(package: str, profile: str | None = None) -> list[str]:
    """The profiles to which `dsh plugin add` has added this package."""
    folders = (file.parent for file in patch_files(profile)[1:])
    return [folder.name for folder in folders if package in _bundles(folder)]


def clashes(profile: str | None, only: str | None) -> Iterator[Text]:
    """How to remove each original plugin that is in the way."""
    for package, prefix in [ORIGINALS[only]] if only else ORIGINALS.values():
        for name in bundling(package, profile):
            yield say(
                "{package} uses the same names as closeout. Remove it with `{command}`.",
                package=package,
                command=f"dsh plugin --profile {name} remove {package}",
            )
        for file in (file for file in patch_files(profile) if prefix in read_text(file)):
            ids = {str(row.get("id")) for row in from_patch(file, patch.inserted)}
            active = ids - from_patch(file, patch.disabled)
            if rows := sorted(id for id in active if id.startswith(prefix)):
                yield say(
                    "{package} uses the same names as closeout. Delete the rows {rows} in {path}.",
                    package=package,
                    rows=", ".join(rows),
                    path=str(file),
                )


def _bundles(folder: Path) -> list[str]:
    match read_json(folder / "package.json"):
        case {"dsh": {"profile": {"bundles": list(names)}}}:
            return names
    return []
