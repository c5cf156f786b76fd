"""The same execution, as it appears in each world."""

from collections.abc import Callable, Sequence

from closeout.checks.shell.world import Ran, Step, World
from closeout.domain.record import Record


class Execution(Record, frozen=True, eq=False):
    sightings: dict[int, Ran]
    """By the index of each world in which it takes place."""

    @property
    def step(self) -> Step:
        return next(iter(self.sightings.values())).step

    def is_within(self, outer: "Execution") -> bool:
        return outer is not self and all(
            index in outer.sightings and outer.sightings[index].step.encloses(ran.step)
            for index, ran in self.sightings.items()
        )


def executions(worlds: Sequence[World], wanted: Callable[[Step], bool]) -> list[Execution]:
    """In order, each task after what it ran."""
    found: dict[object, dict[int, Ran]] = {}
    for index, world in sorted(enumerate(worlds), key=lambda pair: -len(pair[1].trace)):
        for ran in world.trace:
            if wanted(ran.step):
                found.setdefault((ran.step.site, _question(ran.step)), {})[index] = ran
    # `if …; then uv run pytest; else pytest; fi` runs pytest once, whichever way it goes.
    merged: list[dict[int, Ran]] = []
    latest: dict[object, dict[int, Ran]] = {}
    for sightings in found.values():
        question = _question(next(iter(sightings.values())).step)
        other = latest.get(question)
        if other is not None and other.keys().isdisjoint(sightings):
            other.update(sightings)
        else:
            merged.append(sightings)
            latest[question] = sightings
    return [Execution(sightings) for sightings in merged]


def _question(step: Step) -> object:
    if not (check := step.check):
        return step.site
    return check.key, check.directory, check.options, check.targets, check.filters, step.followed
