"""The original plugin's files, and the steps of an export."""

import json
from pathlib import Path

ORIGINAL = Path(__file__).parent.parent / "fixtures/original"
STORE = ORIGINAL / "outcome_loop.json"
ACCEPTED = "olc-74d57dc862870944"


def original(name):
    return json.loads((ORIGINAL / name).read_bytes())


def keys(value):
    """Every key, in order, at every depth. A list counts as its first item."""
    if isinstance(value, list):
        return keys(value[0]) if value else None
    return [(key, keys(item)) for key, item in value.items()] if isinstance(value, dict) else None


def exported(desk, which=""):
    """Preview, approve, and read the records back."""
    digest = desk.json(f"export {which}")["digest"]
    answer = desk.closeout(f"export {which} --approve {digest} --out ../out.jsonl --overwrite")
    assert answer.code == 0, answer.refusal
    return [json.loads(line) for line in (desk.root.parent / "out.jsonl").read_bytes().splitlines()]


def stored_bytes(desk):
    return b"".join(path.read_bytes() for path in desk.ctx.home.glob("ledger.sqlite3*"))
