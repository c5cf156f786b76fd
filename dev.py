"""Sets up `.venv` on first use, then does one job in it.

python dev.py demo              the main job, end to end, with no API key
python dev.py test [ARGS...]    the tests, real hosts included
python dev.py browser [ARGS...] the tests that need `chromium` on PATH
python dev.py lint              ruff, mypy and the direction of imports
python dev.py bench [AREA...]   the benchmarks
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")

# job: the extras that it needs, and its commands
JOBS = {
    "demo": ("", [["python", "examples/demo.py"]]),
    "test": ("[dev,hosts]", [["python", "-m", "pytest", "-q", "-n", "auto"]]),
    "browser": ("[dev,hosts,browser]", [["python", "-m", "pytest", "-q", "-m", "browser"]]),
    "bench": ("[dev,hosts]", [["python", "-m", "benchmarks"]]),
    "lint": (
        "[dev]",
        [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    ),
}


def set_up(extras: str) -> None:
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    done = VENV / ("installed-" + hashlib.sha256(pins + extras.encode()).hexdigest()[:12])
    if done.exists():
        return
    print("Setting up .venv ...", file=sys.stderr)
    if not BIN.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-c", "constraints.txt", "-e", f".{extras}"], cwd=ROOT, check=True)
    done.touch()


def main(job: str = "", *arguments: str) -> int:
    if job not in JOBS:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("closeout needs Python 3.11 or later.")
    extras, commands = JOBS[job]
    set_up(extras)
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"}
    for program, *words in commands:
        if code := subprocess.call([BIN / program, *words, *arguments], cwd=ROOT, env=env):
            return code
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
