"""Which of the present tests each earlier test has become."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from closeout.suite.model import Case

_MOST_CANDIDATES = 50
"""How many tests with one key are tried for a likeness, so that the cost stays linear."""


class Placed(NamedTuple):
    path: str
    case: Case


def pair(old: Sequence[Placed], new: Sequence[Placed]) -> dict[int, int]:
    """Index in `old` to index in `new`, surest likeness first. Both are in the files' order."""
    pairs: dict[int, int] = {}

    def join(
        old_key: Callable[[int], Hashable],
        new_key: Callable[[int], Hashable],
        alike: Callable[[Case, Case], bool],
    ) -> None:
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at in range(len(new)):
            if at not in taken:
                waiting[new_key(at)].append(at)
        for at, (_, case) in enumerate(old):
            if at in pairs:
                continue
            queue = waiting[old_key(at)]
            for _, candidate in zip(range(_MOST_CANDIDATES), queue, strict=False):
                if alike(case, new[candidate].case):
                    pairs[at] = candidate
                    queue.remove(candidate)
                    break

    for key, alike in _LIKENESSES:
        join(lambda at: key(old[at]), lambda at: key(new[at]), alike)  # noqa: B023

    # Renamed and edited at once: it follows the same test as before, and is still about the same.
    homes = {old[at].path: new[to].path for at, to in pairs.items()}
    homes |= {path: path for path, _ in new}
    old_places = _places(old, pairs)
    new_places = _places(new, {to: to for to in pairs.values()})
    join(
        lambda at: (homes.get(old[at].path), old_places[at]),
        lambda at: (new[at].path, new_places[at]),
        lambda old, new: _resembles(old, new) and _shares_an_input(old, new),
    )
    return pairs


def _places(tests: Sequence[Placed], paired: dict[int, int]) -> list[int | None]:
    """For each test, the last paired one before it in its file."""
    last: dict[str, int] = {}
    places = []
    for at, (path, _) in enumerate(tests):
        places.append(last.get(path))
        if at in paired:
            last[path] = paired[at]
    return places


def _resembles(old: Case, new: Case) -> bool:
    shared = set(old.calls) & set(new.calls)
    return old.shape == new.shape or 2 * len(shared) >= max(len(old.calls), 1)


def _shares_an_input(old: Case, new: Case) -> bool:
    """Under another name and on other inputs, it is another test."""
    return not (old.inputs and new.inputs) or not set(old.inputs).isdisjoint(new.inputs)


def _title(test: Placed) -> str:
    return test.case.name.rpartition(" > ")[2]


def _any(old: Case, new: Case) -> bool:
    return True


_LIKENESSES: tuple[tuple[Callable[[Placed], Hashable], Callable[[Case, Case], bool]], ...] = (
    (lambda test: (test.path, test.case.name, test.case.body), _any),
    (lambda test: (_title(test), test.case.body), _any),
    (lambda test: test.case.body, lambda old, _: bool(old.assertions or old.calls)),
    (lambda test: (test.path, test.case.name), _any),
    (lambda test: (test.path, test.case.body), _any),
    (lambda test: (test.path, _title(test)), _resembles),
    (_title, _resembles),
    (
        lambda test: test.case.assertions,
        lambda old, new: bool(old.assertions) and _resembles(old, new),
    ),
)
