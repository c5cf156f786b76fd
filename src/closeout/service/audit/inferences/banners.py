"""The checks inside an npm script: npm puts a banner above each script that it starts."""

from collections.abc import Collection

from closeout.checks.identity import kind_of
from closeout.checks.model import Finding
from closeout.checks.reading.fidelity import keeps_end
from closeout.checks.shell.steps import CHECKING
from closeout.domain.evidence import CHECK_KINDS
from closeout.domain.patterns import regex
from closeout.service.audit.inferences.call import Finished
from closeout.service.audit.inferences.complaints import TROUBLE, views

_BANNER = regex(r"\n> \S+@\S* (\S+)[^\n]*\n> ([^\n]{1,1000})(?=\n|\Z)")
_MOST_SCRIPTS = 40


def by_own_output(call: Finished, known: Collection[str]) -> list[Finding]:
    """Each script is read by what stands below its banner. Kinds that are `known` are left out."""
    _, *parts = _BANNER.split("\n" + call.text)
    scripts = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    if not 0 < len(scripts) <= _MOST_SCRIPTS or not _shows_all_to_the_end(call):
        return []
    found: list[Finding] = []
    in_doubt: set[str] = set()
    for position, (name, body, output) in enumerate(scripts, 1):
        checks = call.plan_as(body).checks
        kinds = {kind_of(name), *(check.kind for check in checks)}
        if not (kinds := kinds.intersection(CHECK_KINDS).difference(known)):
            continue
        readable = len(checks) == 1 and checks[0].runner and "\0" not in output
        own = call.read_as(body, None, output) if readable else ()
        if own and own[0].reading.result != "unknown":
            found += (each for each in own if each.check.kind in kinds)
        elif position == len(scripts) or TROUBLE.search(output.lower()):
            in_doubt |= kinds  # one linter's pass must not speak for another that may have failed
    return [f for f in found if f.reading.result == "fail" or f.check.kind not in in_doubt]


def _shows_all_to_the_end(call: Finished) -> bool:
    """Whether it shows one task's output, both streams in their order, less at most its start."""
    steps = [step for step in call.plan.steps if step.role in CHECKING]
    if len(steps) != 1 or call.end.output.stderr:
        return False
    return all(
        shown and all(keeps_end(view) and not view.unordered for view in shown)
        for shown in (views(steps[0], world) for world in call.courses)
    )
