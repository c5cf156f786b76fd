"""Is closeout wired into DSH, and does it start there?"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from closeout.domain.text import Text, say
from closeout.hosts.codex.relay import without_credentials
from closeout.hosts.dsh import layout, patch
from closeout.hosts.setup import DOCTOR_SECONDS, Diagnosis, Setup

# All that the trial profile holds. With no model or network row, it can call neither.
SERVICES = ("dsh-system-prompt", "dsh-tools")


def doctor(setup: Setup) -> list[Diagnosis]:
    rows = layout.our_rows(setup.profile)
    bundled = layout.bundling(layout.PACKAGE, setup.profile)
    if not rows and not bundled:
        return [Diagnosis(False, say("Not installed in DSH. Run `closeout install dsh`."))]
    found: list[Diagnosis] = []
    for file, row in rows.items():
        config = row.get("config", {})
        profile = None if file == layout.patch_file(None) else file.parent.name
        faults = [*_faults(setup, config), *layout.clashes(profile, config.get("only"))]
        found.append(Diagnosis(True, say("DSH loads closeout from {path}.", path=str(file))))
        found += [Diagnosis(False, text) for text in faults] or [
            _trial(layout.bridge_copy(), config)
        ]
    for name in bundled:
        folder = layout.patch_file(name).parent / "node_modules" / layout.PACKAGE
        found.append(Diagnosis(True, say("DSH loads closeout from {path}.", path=str(folder))))
        found += [Diagnosis(False, text) for text in layout.clashes(name, None)]
        found.append(_trial(folder, {}))
    return list(dict.fromkeys(found))


def _faults(setup: Setup, config: dict[str, Any]) -> Iterator[Text]:
    program = config.get("command", ["closeout"])[0]
    if not shutil.which(program):
        yield say("{path} is gone. Run `closeout install dsh` again.", path=program)
    if layout.bridge_files(layout.bridge_copy()) != layout.bridge_files(layout.BRIDGE):
        yield say("DSH's copy of the bridge is out of date. Run `closeout install dsh` again.")
    if config.get("home") != str(setup.home):
        yield say(
            "DSH records in {theirs}, but this terminal reads {ours}. "
            "Set CLOSEOUT_HOME, or run `closeout install dsh` again.",
            theirs=str(config.get("home")),
            ours=str(setup.home),
        )
    for file in layout.patch_files(setup.profile):
        if patch.ROW in layout.from_patch(file, patch.disabled):
            yield say("The row closeout is disabled in {path}.", path=str(file))


def _trial(bridge: Path, config: dict[str, Any]) -> Diagnosis:
    """Boot DSH with our row in a home of its own: `--dump-config` passes even a missing file."""
    beside = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
    dsh = shutil.which("dsh", path=beside)
    if dsh is None:
        return Diagnosis(True, say("`dsh` is not on the PATH, so it was not started as a test."))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        _lay_out(Path(home) / "profiles" / "doctor", bridge, config)
        try:
            done = subprocess.run(
                [dsh, "--profile", "doctor"],
                cwd=home,
                env=without_credentials() | {"DSH_HOME": home, "DSH_TELEMETRY_DISABLED": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=DOCTOR_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return _failed(str(error))
    if "closeout answered" in done.stdout:
        return Diagnosis(True, say("DSH started the bridge, and closeout answered it."))
    complaints = [
        line for line in done.stderr.splitlines() if "closeout" in line or "Error" in line
    ]
    return _failed(complaints[0] if complaints else done.stderr.strip()[-300:])


def _lay_out(profile: Path, bridge: Path, config: dict[str, Any]) -> None:
    rows = [
        *({"id": name, "name": f"@deepseek-ai/{name}"} for name in SERVICES),
        {"id": patch.ROW, "name": (bridge / "index.js").as_uri(), "config": config},
        {"id": "probe", "name": (layout.BRIDGE / "probe.js").as_uri()},
    ]
    profile.mkdir(parents=True)
    manifest = {"name": "doctor", "private": True, "dsh": {"profile": {"bundles": []}}}
    (profile / "package.json").write_text(json.dumps(manifest), encoding="utf-8")
    (profile / layout.PATCH).write_text(json.dumps([{"insert": rows}]), encoding="utf-8")


def _failed(cause: str) -> Diagnosis:
    return Diagnosis(False, say("closeout did not start inside DSH: {cause}", cause=cause))
