"""A criterion that picks tests by name, and the wider run that is sure to have run them."""

from collections.abc import Mapping

from msgspec.structs import replace

from closeout.checks.wanting import want
from closeout.domain.evidence import Language, Want
from closeout.domain.paths import all_within
from closeout.domain.patterns import regex
from closeout.domain.scope import files_run
from closeout.service.context import Context
from closeout.service.judging import outlines
from closeout.service.project import Project

_PICK = regex(r"""\s-k\s*(['"]?)(?P<word>\w+)\1(?!\S)|(?<=\.py)::(?P<test>[\w:]+)""")
"""pytest's `-k word` and `file.py::test`. An expression might pick nothing, and is left alone."""


def widened(
    ctx: Context, project: Project, command: str, asked: Want, tests: Mapping[str, Language]
) -> Want:
    """With `unfiltered` set, if it picks a test that exists: with none, it would fail."""
    if not (pick := _PICK.search(command)) or pick["word"] in ("not", "and", "or"):
        return asked
    rest = command[: pick.start()] + command[pick.end() :]
    whole = want(rest, project.files, ctx.ledger.salt).check
    if whole.key != asked.check.key or whole.filters or (pick["test"] and len(whole.targets) != 1):
        return asked

    def is_picked(name: str) -> bool:
        if pick["test"]:
            return f"{name.replace(' > ', '::')}::".startswith(f"{pick['test']}::")
        return pick["word"].lower() in name.lower()

    for path in sorted(all_within(files_run(whole, tests), whole.reach))[: outlines.MOST_READ]:
        file = outlines.present(ctx, project, path)
        own = (case for case in (file.tests if file else ()) if not case.inherited)
        if any(case.collected and is_picked(case.name) for case in own):
            return replace(asked, pick=pick["test"] or pick["word"], unfiltered=whole)
    return asked
