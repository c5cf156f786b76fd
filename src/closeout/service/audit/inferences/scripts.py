"""Tasks and git hooks whose files are gone. Package managers print a script before they run it."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from closeout.checks.identity import kind_of
from closeout.checks.model import Finding
from closeout.domain.evidence import CHECK_KINDS, Check
from closeout.domain.patterns import regex
from closeout.service.audit.inferences import banners
from closeout.service.audit.inferences.call import Finished
from closeout.service.audit.triage import may_hide_hook_failure, runs_git_hooks

Findings = tuple[Finding, ...]

_BODY = regex(r"^(?:\$|>(?! \S+@)) ([a-z][^\n]{0,1000})(?:\n|\Z)", re.MULTILINE)
_BANNER = regex(r"^> \S+@[^\n]*\n", re.MULTILINE)
_CHAINED_BODY = regex(r"\s*> \S+@[^\n]*\n> ([^\n]{1,1000} && [^\n]{1,1000})\n")
_SCRIPT = regex(r"\b(?:bun|yarn|p?npm) run [\w:-]+")
_WRAPPED_SCRIPT = regex(
    r"(?:cd \S+ && )?(?:[\w./-]+ )*(?:bun|yarn|p?npm) (?:run|--filter \S+) ([\w:-]+)"
)
_UMBRELLA = regex(r"(?:run|make|just|pnpm|yarn|bun) (?:verify|check|ci|validate)(?![\w:-])")
_COMMITTED = regex(r"^\[[^\n]{1,200} [0-9a-f]{7,40}\] ", re.MULTILINE)
_RTK_GIT = regex(r"(?!.*\brtk (?!git ))rtk git ")
_ONLY_BODY = regex(r"^(?:\[\S+\] )?(?:\$|>(?! \S+@)) ([^\n]{1,300})$", re.MULTILINE)
_ENDS = 2000
_MOST_BODIES = 12


def identified(call: Finished, findings: Findings) -> Findings:
    """Mend the kind and the scope of a call's only finding."""
    # `rtk` only shortens git's output: adding a test file through it runs no test.
    if _RTK_GIT.match(call.command):
        findings = tuple(each for each in findings if " git " not in each.check.label)
    if len(findings) != 1 or findings[0].check.runner:
        return findings
    check = findings[0].check
    if check.kind == "other" and len(call.command) <= 200:
        # Run through a program that we do not know: `docker exec web npm run lint`.
        script = _WRAPPED_SCRIPT.match(call.command)
        if script and (kind := kind_of(script[1])) != "test":  # tests are known by their summary
            check = replace(check, kind=kind)
    elif inner := _only_runner(call, check.kind):
        check = replace(check, language=check.language or inner.language)
        if check.kind != "test":
            check = replace(check, runner=inner.runner)
        elif check.targets or check.filters:
            # A task's arguments need not narrow it: `go test ./...` takes in any added folder.
            check = replace(check, targets=inner.targets, filters=inner.filters)
    return (replace(findings[0], check=check),)


def _only_runner(call: Finished, kind: str) -> Check | None:
    """What a task ran, if it announced one runner of its own kind and nothing else."""
    bodies = _ONLY_BODY.findall(call.text[:_ENDS] + "\n" + call.text[_ENDS:][-_ENDS:])
    inner = call.plan_as(bodies[0]).checks if len(bodies) == 1 else ()
    return inner[0] if len(inner) == 1 and inner[0].runner and inner[0].kind == kind else None


def through_bodies(call: Finished, findings: Findings) -> Findings:
    """Read the call again with each script replaced by its body: silence can then be a pass."""
    if not any(map(_is_open, findings)):
        return findings
    text = _BANNER.sub("", call.text)
    bodies = _BODY.findall(text)
    if not bodies or len(bodies) != len(_SCRIPT.findall(call.command)):
        return findings
    spelt = _SCRIPT.sub(lambda _: f"( {bodies.pop(0)} )", call.command)
    again = call.read_as(spelt, call.end.exit_code, _BODY.sub("", text).strip("\n"))
    if [each.check.kind for each in again] != [each.check.kind for each in findings]:
        return findings
    return tuple(
        replace(old, reading=new.reading) if _is_open(old) else old
        for old, new in zip(findings, again, strict=True)
    )


def _is_open(finding: Finding) -> bool:
    kind = finding.check.kind
    return kind in CHECK_KINDS and kind != "test" and finding.reading.result == "unknown"


def announced(call: Finished, findings: Findings) -> Findings:
    """The checks that a git hook or a task announced. If it succeeded, so did they."""
    kinds = {each.check.kind for each in findings}.intersection(CHECK_KINDS)
    if not kinds and runs_git_hooks(call.command):
        hidden = may_hide_hook_failure(call.command) and not _COMMITTED.search(call.text)
        succeeded = call.end.exit_code == 0 and not hidden
        return _echoed(call, (), succeeded=succeeded) or _unannounced(call)
    if len(findings) != 1:
        return ()
    succeeded = findings[0].reading.exit_code == 0
    found: Findings = ()
    if _UMBRELLA.search(call.command):
        found = _echoed(call, kinds, succeeded=succeeded)
    elif succeeded and (body := _CHAINED_BODY.match(call.end.output.text)):
        others = set(CHECK_KINDS) - {"test", *kinds}
        parts = call.read_as(body[1], 0, "")
        found = tuple(p for p in parts if p.check.kind in others and p.reading.result == "pass")
    return (*found, *banners.by_own_output(call, kinds | {each.check.kind for each in found}))


def _echoed(call: Finished, known: Collection[str], *, succeeded: bool) -> Findings:
    found: list[Finding] = []
    for body in list(dict.fromkeys(_BODY.findall(call.unspelt)))[:_MOST_BODIES]:
        checks = call.plan_as(body).checks
        kinds = {check.kind for check in checks}.intersection(CHECK_KINDS).difference(known)
        if not kinds:
            continue
        # The output is all of theirs together, so it is read only where it is needed.
        text = "" if succeeded and "test" not in kinds else call.unspelt
        for finding in call.read_as(body, 0 if succeeded else None, text):
            check = finding.check
            if check.kind in kinds and finding.reading.result != "unknown":
                label = body.partition(" ")[0] if "#" in check.label else check.label
                found.append(replace(finding, check=replace(check, label=label)))
    return tuple(found)


def _unannounced(call: Finished) -> Findings:
    return tuple(
        replace(finding, check=replace(finding.check, label="git hook"))
        for finding in call.read_as("git-hook", None, call.unspelt)
        if finding.check.kind in CHECK_KINDS
    )
