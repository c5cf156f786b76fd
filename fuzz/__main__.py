"""Fuzz one target. One input of each kind of fault is kept in FOLDER/found, and the run goes on."""

import argparse
import importlib
import os
import pkgutil
import signal
import sys
import traceback
from pathlib import Path

import atheris

from fuzz.targets import NAMES

MEMORY_MB = 1024
CPU_SECONDS = 2
"""For one input. CPU time, so that a busy machine raises no alarm."""
STUCK_SECONDS = 120
"""By the clock, for what no Python signal can interrupt."""
_FORBIDDEN = ("subprocess.", "os.exec", "os.posix_spawn", "os.system", "socket.connect")


class Fault(BaseException):
    """No handler of the product's may swallow it."""


def _too_slow(*_):
    raise Fault("too slow")


def _refuse(event, _):
    if event.startswith(_FORBIDDEN):
        raise Fault(event)


def _instrumented(name):
    with atheris.instrument_imports(include=["closeout"]):
        package = importlib.import_module("closeout")
        for module in pkgutil.walk_packages(package.__path__, "closeout."):
            if not module.name.endswith("__main__") and "mcp" not in module.name:
                importlib.import_module(module.name)
        return importlib.import_module(f"fuzz.targets.{name}")


def _keeping_faults(feed, found):
    def guarded(data):
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
            try:
                feed(data)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except (Exception, Fault) as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = ([frame for frame in frames if "closeout" in frame.filename] or frames)[-1]
            kept = found / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if not kept.exists() or len(data) < kept.stat().st_size:
                kept.write_bytes(data)
                kept.with_suffix(".txt").write_text(traceback.format_exc(), "utf-8", "replace")

    return guarded


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=NAMES)
    parser.add_argument("folder", type=Path, help="for the corpus and the findings")
    parser.add_argument("--seconds", type=int, default=600)
    arguments = parser.parse_args()
    work = arguments.folder.resolve() / arguments.target
    corpus, found, home = work / "corpus", work / "found", work / "home"
    for folder in (corpus, found, home):
        folder.mkdir(parents=True, exist_ok=True)
    os.environ.clear()
    os.environ.update(HOME=str(home), CLOSEOUT_HOME=str(home / "closeout"))
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

    target = _instrumented(arguments.target)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    words = ("".join(f"\\x{b:02x}" for b in word.encode()) for word in getattr(target, "WORDS", ()))
    (work / "words").write_text("".join(f'"{word}"\n' for word in words))
    feed = _keeping_faults(target.prepare(home), found)
    signal.signal(signal.SIGVTALRM, _too_slow)
    sys.addaudithook(_refuse)
    options = {
        "max_total_time": arguments.seconds,
        "rss_limit_mb": MEMORY_MB,
        "timeout": STUCK_SECONDS,
        "max_len": target.LONGEST,
        "dict": work / "words",
        "artifact_prefix": f"{found}/",
        "print_final_stats": 1,
    }
    flags = [f"-{name}={value}" for name, value in options.items()]
    mutator = {"custom_mutator": target.mutate} if hasattr(target, "mutate") else {}
    atheris.Setup([sys.argv[0], *flags, str(corpus)], feed, **mutator)
    atheris.Fuzz()


main()
