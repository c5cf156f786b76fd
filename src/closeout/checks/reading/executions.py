"""The same execution, as it appears in each world."""

from collections.abc import Callable, Sequence

from closeout.checks.shell.steps import Ran, Site, Step
from closeout.checks.shell.world import World
from closeout.domain.record import Record


class Execution(Record, frozen=True, eq=False):
    step: Step
    sightings: dict[int, Ran]
    """By the index of each world in which it takes place."""

    def is_within(self, outer: "Execution") -> bool:
        return outer is not self and all(
            index in outer.sightings and outer.sightings[index].step.encloses(ran.step)
            for index, ran in self.sightings.items()
        )


def executions(worlds: Sequence[World], wanted: Callable[[Step], bool]) -> list[Execution]:
    """In order, each task after what it ran."""
    found: dict[tuple[Site, object], Execution] = {}
    for index, world in sorted(enumerate(worlds), key=lambda pair: -len(pair[1].trace)):
        for ran in world.trace:
            if wanted(step := ran.step):
                key = step.site, question(step)
                found.setdefault(key, Execution(step, {})).sightings[index] = ran
    # `if …; then uv run pytest; else pytest; fi` runs pytest once, whichever way it goes.
    merged: list[Execution] = []
    latest: dict[object, Execution] = {}
    for (_, asked), each in found.items():
        other = latest.get(asked)
        if other and other.sightings.keys().isdisjoint(each.sightings):
            other.sightings.update(each.sightings)
        else:
            merged.append(each)
            latest[asked] = each
    return merged


def question(step: Step) -> object:
    if not (check := step.check):
        return step.site
    return check.key, check.directory, check.options, check.targets, check.filters, step.followed
