"""Snapshots as content-addressed nodes, so that two of them share whatever did not change.

A folder is a leaf of names and digests; a subfolder's name ends in `/` and its digest is a node's
id. A large folder is split by the bits of its names' checksums, so one edit rewrites one small
leaf and the branches above it. The shape depends on the content alone, and so does the id.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from itertools import chain, pairwise
from zlib import crc32

import msgspec

from closeout.domain.errors import CloseoutError
from closeout.domain.record import Record
from closeout.domain.text import say

DIGEST_SIZE = 16
ABSENT = bytes(DIGEST_SIZE)
"""In place of a digest: there is no content here."""

_LEAF_ENTRIES = 64
_BRANCH_BITS = 2

Load = Callable[[str], bytes]
Change = tuple[str | None, str | None]


class Leaf(Record, frozen=True, array_like=True, tag=0):
    names: list[str]
    digests: bytes


class Branch(Record, frozen=True, array_like=True, tag=1):
    children: bytes


_decoder = msgspec.msgpack.Decoder(Leaf | Branch)


def split_digests(packed: bytes) -> list[bytes]:
    return [packed[at : at + DIGEST_SIZE] for at in range(0, len(packed), DIGEST_SIZE)]


def position(name: str) -> int:
    """Where a name goes in its folder. `build` is quickest on names in this order."""
    return crc32(name.encode())


def build(names: list[str], digests: list[bytes]) -> tuple[bytes, dict[bytes, bytes]]:
    """One folder's id, and its nodes by id."""
    rows = sorted(zip(map(crc32, map(str.encode, names)), names, digests, strict=True))
    if ABSENT in digests:
        rows = [row for row in rows if row[2] != ABSENT]
    nodes: dict[bytes, bytes] = {}
    return _add(rows, 0, 32, nodes), nodes


def _add(
    rows: list[tuple[int, str, bytes]], lowest: int, bits: int, nodes: dict[bytes, bytes]
) -> bytes:
    """The node for the rows whose position is `lowest` but for its last `bits` bits."""
    node: Leaf | Branch
    if len(rows) <= _LEAF_ENTRIES or not bits:
        node = Leaf([row[1] for row in rows], b"".join([row[2] for row in rows]))
    else:
        bits -= _BRANCH_BITS
        bounds = [lowest + (step << bits) for step in range((1 << _BRANCH_BITS) + 1)]
        children = (
            _add(rows[bisect_left(rows, (low,)) : bisect_left(rows, (high,))], low, bits, nodes)
            for low, high in pairwise(bounds)
        )
        node = Branch(b"".join(children))
    data = msgspec.msgpack.encode(node)
    nodes[node_id := _identify(data)] = data
    return node_id


def differences(old_id: str, new_id: str, load: Load) -> dict[str, Change]:
    """Each path that differs, with its digest before and after; None where it does not exist."""
    return dict(sorted(_compare(bytes.fromhex(old_id), bytes.fromhex(new_id), "", load)))


def parts(node_id: str, load: Load) -> list[str]:
    """The ids of the nodes right below this one."""
    match node := _fetch(bytes.fromhex(node_id), load):
        case Branch():
            return [each.hex() for each in split_digests(node.children)]
        case Leaf():
            return [each.hex() for name, each in _entries(node, load) if name.endswith("/")]


def reachable(ids: Iterable[str], load: Load, found: set[str]) -> Iterator[str]:
    """The nodes that these snapshots are made of, each as it is added to those `found` before."""
    waiting = list(ids)
    while waiting:
        if (node_id := waiting.pop()) not in found:
            waiting += parts(node_id, load)
            found.add(node_id)
            yield node_id


def _compare(
    old_id: bytes | None, new_id: bytes | None, prefix: str, load: Load
) -> Iterator[tuple[str, Change]]:
    if old_id == new_id:
        return
    old, new = (_fetch(each, load) if each else Leaf([], b"") for each in (old_id, new_id))
    if isinstance(old, Branch) and isinstance(new, Branch):
        for pair in zip(split_digests(old.children), split_digests(new.children), strict=True):
            yield from _compare(*pair, prefix, load)
        return
    before, after = dict(_entries(old, load)), dict(_entries(new, load))
    for name in dict(before.items() ^ after.items()):
        was, now = before.get(name), after.get(name)
        if name.endswith("/"):
            yield from _compare(was, now, prefix + name, load)
        else:
            yield prefix + name, (was.hex() if was else None, now.hex() if now else None)


def _entries(node: Leaf | Branch, load: Load) -> Iterator[tuple[str, bytes]]:
    match node:
        case Leaf():
            return zip(node.names, split_digests(node.digests), strict=True)
        case Branch():
            children = (_fetch(child, load) for child in split_digests(node.children))
            return chain.from_iterable(_entries(child, load) for child in children)


def _fetch(node_id: bytes, load: Load) -> Leaf | Branch:
    data = load(node_id.hex())
    if _identify(data) != node_id:
        text = say("A snapshot in the ledger is damaged. Run `closeout doctor`.")
        raise CloseoutError("storage-error", text)
    node: Leaf | Branch = _decoder.decode(data)
    return node


def _identify(data: bytes) -> bytes:
    return sha256(data).digest()[:DIGEST_SIZE]


EMPTY = build([], [])[0]
"""The id of a folder with no content."""
