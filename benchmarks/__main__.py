"""`python -m benchmarks [AREA...]` prints a Markdown table of every figure."""

import multiprocessing
import os
import platform
import sys
import time
from pathlib import Path

from benchmarks.harness import print_area

# area: its heading, in the order of the table
AREAS = {
    "commands": "Command line",
    "interfaces": "In a running process",
    "ledger": "Ledger",
    "snapshots": "Snapshots",
    "limits": "Workspaces that are too large",
    "dsh": "DSH",
    "panel": "DSH panel",
    "hooks": "Claude Code and Codex",
    "checks": "Reading shell calls",
    "runners": "Reading runners' output",
    "suite": "Reading tests",
    "logs": "Auditing logs",
    "confirm": "Confirmations",
    "sharing": "Export",
    "report": "Report",
    "peers": "Beside other tools",
}


def main(areas: list[str]) -> int:
    if unknown := set(areas) - set(AREAS):
        sys.exit(f"No such area: {', '.join(sorted(unknown))}. Choose from {', '.join(AREAS)}.")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}.\n"
    )
    print("| Figure | Measured | Target | Detail |\n|---|---|---|---|", flush=True)
    return max(map(run_apart, areas or AREAS))


def run_apart(area: str) -> int:
    """In a process of its own, so that neither its failure nor its memory reaches the next."""
    print(f"| **{AREAS[area]}** | | | |", flush=True)
    start = time.monotonic()
    process = multiprocessing.get_context("spawn").Process(target=print_area, args=(area,))
    process.start()
    process.join()
    if process.exitcode:
        print(f"| The rest of `{area}` | **did not run** | | see standard error |", flush=True)
    print(f"{area}: {time.monotonic() - start:.0f} s", file=sys.stderr)
    return 1 if process.exitcode else 0


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))  # the throwaway hosts
    sys.exit(main(sys.argv[1:]))
