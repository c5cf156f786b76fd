"""What a user types after `/outcome`, on a ledger that holds one task."""

import shutil
import tempfile
from pathlib import Path

from closeout.cli import slash
from closeout.service.context import connect
from fuzz.targets.examples import strings

LONGEST = 300
_FLAGS = """--json --all --out --from --yes --note --limit --overwrite --approve --max-age --command
--report --min-passed --expect --allow --forbid --params --absent --timeout
--help “ ” ² 1e999 .. ~"""
WORDS = [f" {word} " for word in (*sorted(slash.VERBS), *_FLAGS.split())] + ["\0", "9" * 25]
_START = ["new Fix it", "criterion add Looks right", "criterion add-file calc.py", "verify"]
_LINES_PER_LEDGER = 200
_LAST_RESORTS = ("An unexpected fault", "A file or stream cannot be used")


def seeds():
    said = strings("cli/test_*.py") + strings("sharing/test_*.py") + strings("service/test_*.py")
    yield from (line for line in said if line.decode().partition(" ")[0] in slash.VERBS)
    yield from (b"criterion " + line for line in said if line.startswith(b"add"))


def prepare(folder):
    contexts = _contexts(folder)

    def feed(data):
        line = data.decode(errors="surrogateescape")
        reply = slash.answer(next(contexts), line, logged=len(data) % 2 == 0)
        assert not any(words in reply.text for words in _LAST_RESORTS), reply.text

    return feed


def _contexts(folder):
    while True:
        place = Path(tempfile.mkdtemp(dir=folder))
        (place / "app/.git").mkdir(parents=True)
        (place / "app/calc.py").write_text("")
        with connect(place / "home", place / "app") as context:
            for line in _START:
                slash.answer(context, line)
            yield from [context] * _LINES_PER_LEDGER
        shutil.rmtree(place)
