"""A host's log, read and audited as `check` does."""

import json
import random

from closeout.hosts.logs import finding
from closeout.hosts.logs.batches import audit_one
from closeout.hosts.logs.lines import lines
from closeout.service.audit.sessions import Places
from support.logs import LOGS

LONGEST = 40_000
WORDS = ["\\ud83d", "Exit code ", "null"]
_ODD = [None, True, 0, -1, 2**63, 10**30, 1.5, "", "\0", "²", "/", "..", "{", "[]", "9" * 5000]
_ODD += [[], {}, [None], [{}], "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59Z", "\ud83d"]


def seeds():
    for path in sorted(LOGS.rglob("*.jsonl*")):
        records = [json.loads(line) for line in lines(path) if line.strip()]
        yield b"".join(json.dumps(_shortened(each)).encode() + b"\n" for each in records)


def _shortened(value):
    match value:
        case str() if len(value) > 400:
            return value[:150] + value[-150:]
        case list():
            return [_shortened(each) for each in value[:6]]
        case dict():
            return {key: _shortened(each) for key, each in value.items() if key != "tools"}
    return value


def mutate(data, longest, seed):
    """Changed bytes would seldom still be JSON, so mostly change values and the order of lines."""
    import atheris

    chance, lines = random.Random(seed), data.split(b"\n")
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(lines))
        try:
            places = list(_places(record := json.loads(lines[at])))
        except (ValueError, RecursionError):
            places = []
        if not places or chance.random() < 0.1:
            lines[at] = chance.choice([*lines, atheris.Mutate(lines[at], len(lines[at]) + 9)])
            continue
        holder, key = chance.choice(places)
        if isinstance(old := holder[key], str) and chance.random() < 0.5:
            changed = atheris.Mutate(old.encode(errors="replace"), len(old) + 40)
            holder[key] = changed.decode(errors="replace")
        else:
            holder[key] = chance.choice(_ODD)
        lines[at] = json.dumps(record).encode()
    return b"\n".join(lines)[:longest]


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def prepare(folder):
    path = folder / "session.jsonl"

    def feed(data):
        path.write_bytes(data)
        for log in finding.named([path], []):
            audit_one(log, Places())

    return feed
