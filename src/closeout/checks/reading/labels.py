"""Words that a call or a task tool puts at the start of a runner's lines."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from closeout.checks.reading.markers import literal
from closeout.checks.reading.transcript import Transcript
from closeout.checks.runners.base import Summary
from closeout.checks.shell.scope import Project
from closeout.checks.shell.steps import WHOLE, Step
from closeout.checks.shell.world import STDOUT, World
from closeout.checks.tasks.workspaces import manifest


def without(text: str, world: World, transcript: Transcript) -> str:
    """Less the `unit: ` that `echo "unit: $(pytest | tail -1)"` puts before a summary."""
    labels = [
        "\n" + literal(label).rpartition("\n")[2]
        for label, piece in pairwise(world.sinks.get(STDOUT, ()))
        if label.kind == "literal" and label.view == WHOLE and piece.step
    ]
    if not labels or "\0" in transcript.stdout:
        return text
    text, everything = "\n" + text, "\n" + transcript.stdout
    for label, count in Counter(labels).items():
        # Any more of them would be the start of some program's own line.
        if label.endswith((" ", "=", ":")) and everything.count(label) == count:
            text = text.replace(label, "\n")
    return text[1:]


def of_package(
    step: Step,
    runs: Sequence[Step],
    found: Sequence[Summary],
    transcript: Transcript,
    project: Project,
) -> Summary | None:
    """Which summary is one run's. pnpm, Bun and turbo put a package's folder or name before it."""
    folder = step.check and step.check.directory
    here = [run for run in runs if run.check and run.check.directory == folder]
    if not folder or not step.runner or len(here) > 1:
        return None
    name = manifest(project.read(f"{folder}/package.json")).get("name", folder)
    starts = (f"{folder} ", f"{name} ", f"{name}:")
    texts = (text for prefix, text in transcript.by_prefix.items() if prefix.startswith(starts))
    said = [
        (s.verdict, s.counts) for text in texts for s in transcript.summaries(step.runner, text)
    ]
    return next((each for each in found if [(each.verdict, each.counts)] == said), None)
