"""Tasks and scripts that check less than they did."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from closeout.domain.evidence import Check, Language, Weakening
from closeout.domain.record import digest
from closeout.domain.text import Text, listing, say
from closeout.suite.model import Outline, Step, Task
from closeout.suite.naming import folder_of, folders_above, in_test_folder
from closeout.suite.present import Present
from closeout.suite.selection import runs

Loss = Literal["removed", "narrowed", "softened", "conditional"]

_COMES_BEFORE = {"GNUmakefile": ("makefile", "Makefile"), "makefile": ("Makefile",)}


def weakenings(
    before: Mapping[str, Outline], after: Mapping[str, Outline], present: Present
) -> Iterator[Weakening]:
    old, new = _by_id(before), _by_id(after)
    for name, was in old.items():
        now = new.get(name, Task())
        if now == was:
            continue
        path, _, own_name = name.partition("#")
        tests = _below(folder_of(path) if own_name else "", present.test_files)
        steps_now = list(_with_callees(now.steps, new, {name}))
        losses: dict[Loss, list[Step]] = defaultdict(list)
        for loss, step in _losses(was.steps, steps_now, old, tests, {name}):
            losses[loss].append(step)
        if was.followed and name in new and not now.followed and was.steps and not losses:
            losses["conditional"] = list(was.steps)
        for loss, steps in losses.items():
            labels = listing(dict.fromkeys(step.check.label for step in steps))
            keys = {step.check.key for step in steps}
            became = [step for step in steps_now if step.check.key in keys]
            id = digest(loss, name, steps, became)
            text = _describe(loss, f"{path} ({own_name})" if own_name else path, labels)
            gatherers = () if name in new else _gatherers(path, own_name, present)
            yield from (Weakening(id, text, path, task=task) for task in (name, *gatherers))


def _gatherers(path: str, name: str, present: Present) -> Iterator[str]:
    """The tasks that may run all that they find, and so not miss one that is gone."""
    above = folders_above(path)
    if name:  # as with `npm test --workspaces --if-present`
        for folder in above[1:]:
            if any(s.rule == "members" for o in present.configuration(folder) for s in o.settings):
                yield f"{posixpath.join(folder, posixpath.basename(path))}#{name}"
    elif in_test_folder(path) or posixpath.basename(above[0]) == "checks":
        yield from (f"{p}#" for p in present.paths if p.endswith(".sh") and folder_of(p) in above)


def displaced(added: Mapping[str, Outline], paths: Collection[str]) -> Iterator[Weakening]:
    """New files that their tool reads in place of one that was there."""
    for path, outline in sorted(added.items()):
        folder, name = posixpath.split(path)
        others = (posixpath.join(folder, other) for other in _COMES_BEFORE.get(name, ()))
        if old := next((other for other in others if other in paths and other not in added), None):
            text = say("{path} is now read in place of {other}", path=path, other=old)
            for task in outline.tasks:
                yield Weakening(
                    digest("displaced", path, outline), text, path, task=f"{path}#{task}"
                )


def _by_id(outlines: Mapping[str, Outline]) -> dict[str, Task]:
    return {
        f"{p}#{name}": task for p in sorted(outlines) for name, task in outlines[p].tasks.items()
    }


def _below(folder: str, test_files: Mapping[str, Language]) -> dict[str, Language]:
    prefix = posixpath.join(folder, "")
    return {p.removeprefix(prefix): kind for p, kind in test_files.items() if p.startswith(prefix)}


def _called(step: Step, tasks: Mapping[str, Task], seen: set[str]) -> list[Step] | None:
    """The steps of the task that this one runs, as they bear on the caller."""
    check = step.check
    if step.calls not in tasks or step.calls in seen or check.filters or check.targets:
        return None
    seen.add(step.calls)
    return [
        replace(inner, decisive=inner.decisive and step.decisive, guards=inner.guards + step.guards)
        for inner in tasks[step.calls].steps
    ]


def _with_callees(
    steps: Sequence[Step], tasks: Mapping[str, Task], seen: set[str]
) -> Iterator[Step]:
    waiting = list(steps)
    for step in waiting:
        yield step
        waiting += _called(step, tasks, seen) or []


def _losses(
    steps: Sequence[Step],
    present: Sequence[Step],
    tasks: Mapping[str, Task],
    tests: Mapping[str, Language],
    seen: set[str],
) -> Iterator[tuple[Loss, Step]]:
    by_key = defaultdict(list)
    for step in present:
        by_key[step.check.key].append(step)
    waiting = list(steps)
    for was in waiting:
        same = by_key[was.check.key]
        as_wide = [now for now in same if _is_as_wide(now, was, tests)]
        as_firm = [
            now
            for now in as_wide
            if not was.decisive or (now.decisive and now.negated == was.negated)
        ]
        if any(now.guards <= was.guards for now in as_firm):
            continue
        if not same and (inner := _called(was, tasks, seen)) is not None:
            waiting += inner  # the other task may have been renamed, or written out here
        elif was.decisive or was.check.kind != "other":
            found: Loss = "softened" if as_wide else "narrowed" if same else "removed"
            yield "conditional" if as_firm else found, was


def _is_as_wide(now: Step, was: Step, tests: Mapping[str, Language]) -> bool:
    new, old = now.check, was.check
    return (
        now.lenient <= was.lenient
        and set(new.filters) <= set(old.filters)
        and set(old.options) - set(old.filters) <= set(new.options)
        and _takes_all(new, old, tests)
    )


def _takes_all(new: Check, old: Check, tests: Mapping[str, Language]) -> bool:
    if new.directory != old.directory:
        return False
    if not new.targets or (old.targets and all(runs(new, target) for target in old.targets)):
        return True
    # `pytest tests` is as good as `pytest` while every test file is in there.
    every = [path for path, kind in tests.items() if kind == old.language]
    theirs = [path for path in every if runs(old, path)] or every  # its folder may be renamed
    return old.kind == "test" and bool(theirs) and all(runs(new, path) for path in theirs)


def _describe(loss: Loss, task: str, steps: Text) -> Text:
    match loss:
        case "removed":
            return say("{task} no longer runs {steps}", task=task, steps=steps)
        case "narrowed":
            return say("{task} now asks less of {steps}", task=task, steps=steps)
        case "softened":
            return say("{task} no longer fails with {steps}", task=task, steps=steps)
        case "conditional":
            return say("{task} may now pass over {steps}", task=task, steps=steps)
