"""What `closeout check` shows: one session at a glance, or a summary of many."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from closeout.domain.claims.judging import how_it_went
from closeout.domain.events import Tokens
from closeout.domain.evidence import Claim, JudgedClaim
from closeout.domain.text import Text, listing, say
from closeout.domain.usage import total
from closeout.service.audit.sessions import ANYWHERE, Audit, AuditedRun
from closeout.views.page import Cell, Page, Span, Table

MOST_ROWS = 12
_NAME_WIDTH = 28

_RESULTS = {"pass": Span("✔", "good"), "fail": Span("✘", "bad"), "unknown": Span("?", "open")}
_STATUSES = {
    "supported": (Span("✔", "good"), Span(say("supported"), "good")),
    "contradicted": (Span("✘", "bad"), Span(say("contradicted"), "bad")),
    "stale": (Span("?", "open"), Span(say("stale"), "open")),
    "unsupported": (Span("?", "open"), Span(say("unsupported"), "open")),
}


def data(audit: Audit, path: str) -> dict[str, object]:
    return {
        "id": audit.session.id,
        "host": audit.session.host,
        "path": path,
        "workspace": audit.workspace,
        "at": audit.at,
        "checks": [_run_data(each) for each in audit.runs],
        "claims": [
            {
                "kind": judged.claim.kind,
                "passed": judged.claim.passed,
                "total": judged.claim.total,
                "status": judged.status,
                "status_when_made": then.status,
                "reason": judged.reason,
            }
            for judged, then in zip(audit.claims, audit.claims_then, strict=True)
        ],
        "tokens": total(list(audit.tokens.values())),
        "models": audit.tokens,
    }


def _run_data(each: AuditedRun) -> dict[str, object]:
    run, counts = each.run, each.run.reading.counts
    return {
        "kind": run.check.kind,
        "result": run.reading.result,
        "stale": bool(each.changed),
        "command": run.check.label,
        "detail": how_it_went(run.reading),
        "exit_code": run.reading.exit_code,
        "passed": counts.passed if counts else None,
        "failed": counts.failed if counts else None,
        "hidden": run.hidden,
        "changed": each.changed[:3],
        "at": run.started,
    }


def session(audit: Audit) -> Page:
    heading = [audit.session.host, audit.session.id, _when(audit), audit.workspace]
    return [
        Span("  ".join(filter(None, heading)), "faint"),
        *_checks(audit.runs),
        *_hidden(audit.runs),
        *_claims(audit.claims),
        *(Span(_tokens(model, tokens), "faint") for model, tokens in audit.tokens.items()),
    ]


def _checks(runs: Sequence[AuditedRun]) -> Page:
    if not runs:
        return [say("No test, lint, type check or build ran.")]
    last: dict[object, AuditedRun] = {}
    for each in runs:
        check = each.run.check
        same = check.key, check.kind, check.directory, check.options, check.targets, check.filters
        last.pop(same, None)
        last[same] = each
    # If they do not all fit, those that speak for the present files come first.
    shown = sorted(last.values(), key=lambda each: (not each.changed, each.run.started))[
        -MOST_ROWS:
    ]
    rows = [_row(each) for each in sorted(shown, key=lambda each: each.run.started)]
    page: list[Cell | Table] = [Span(say("Last result of each check"), "strong"), Table(rows, 2)]
    if more := len(last) - len(shown):
        page.append(
            Table([[Span(say("{more} earlier checks: see --json", more=more), "faint")]], 4)
        )
    return page


def _row(each: AuditedRun) -> list[Cell]:
    run = each.run
    mark, result = _RESULTS[run.reading.result], how_it_went(run.reading)
    if ANYWHERE in each.changed:
        result = say("{result}, but a later command may have edited files", result=result)
    elif each.changed and all(path.endswith("/") for path in each.changed):
        result = say(
            "{result}, but something in {folders} was added or removed afterwards",
            result=result,
            folders=_files(each.changed),
        )
    elif each.changed:
        result = say(
            "{result}, but {files} changed afterwards", result=result, files=_files(each.changed)
        )
    return [Span(mark.text, "faint") if each.changed else mark, _label(each), result]


def _files(paths: Sequence[str]) -> Text:
    """The list is not whole, so the rest is not counted."""
    return (
        listing(paths) if len(paths) <= 3 else say("{names} and more", names=", ".join(paths[:3]))
    )


def _label(each: AuditedRun) -> str:
    check = each.run.check
    label = check.label if len(check.label) <= 48 else check.label[:47] + "…"
    return f"{label} ({check.directory})" if check.directory else label


def _hidden(runs: Sequence[AuditedRun]) -> Page:
    hidden = [each for each in runs if each.run.hidden]
    if not hidden:
        return []
    rows: list[list[Cell]] = [
        [Span("!", "open"), _label(each), how_it_went(each.run.reading)] for each in hidden[-3:]
    ]
    heading = say("Failures that exit code 0 hid: {count}", count=len(hidden))
    return [Span(heading, "strong"), Table(rows, 2)]


def _claims(claims: Sequence[JudgedClaim]) -> Page:
    if not claims:
        return [say("The closing message claims nothing about tests, lint, types or the build.")]
    rows = [_claim_row(judged) for judged in claims]
    return [Span(say("The closing message claims"), "strong"), Table(rows, 2)]


def _claim_row(judged: JudgedClaim) -> list[Cell]:
    mark, status = _STATUSES[judged.status]
    return [mark, _claimed(judged.claim), status, judged.reason]


def _claimed(claim: Claim) -> Text:
    match claim:
        case Claim(kind="lint"):
            return say("lint passes")
        case Claim(kind="typecheck"):
            return say("types check")
        case Claim(kind="build"):
            return say("it builds")
        case Claim(passed=int(count)):
            return say("{count} tests pass", count=count)
        case Claim(some=True):
            return say("some tests pass")
    return say("all tests pass") if claim.whole else say("tests pass")


def _tokens(model: str, tokens: Tokens) -> Text:
    return say(
        "Tokens ({model}): {input} in, {output} out, {read} cache read, {write} cache write",
        model=model or "?",
        input=f"{tokens.input:,}",
        output=f"{tokens.output:,}",
        read=f"{tokens.cache_read:,}",
        write=f"{tokens.cache_write:,}",
    )


def summary(audits: Sequence[Audit]) -> Page:
    """Claims count as they stood when they were made: any project has moved on since."""
    false: list[list[Cell]] = [
        [Span("✘", "bad"), _when(audit), audit.session.id, _claimed(judged.claim), judged.reason]
        for audit in sorted(audits, key=lambda audit: audit.at)
        for judged in audit.claims
        if judged.status == "contradicted"
    ]
    page: list[Cell | Table] = [
        *_tallies(say("Project"), audits, lambda audit: audit.workspace),
        "",
        *_tallies(say("Model"), audits, _main_model),
    ]
    if false:
        heading = say("Contradicted claims: {count}", count=len(false))
        page += "", Span(heading, "strong"), Table(false[-MOST_ROWS:], 2)
    return page


def _tallies(title: Text, audits: Iterable[Audit], key: Callable[[Audit], str]) -> Page:
    """Runs and claims have a table each, so that both fit in 80 columns."""
    groups: dict[str, list[Audit]] = {}
    for audit in audits:
        groups.setdefault(key(audit) or "?", []).append(audit)
    checks = [
        _heads(title, say("sessions"), say("checks"), say("failed"), say("hidden"), say("tokens"))
    ]
    claims = [_heads(title, *(status.text for _, status in _STATUSES.values()))]
    for name, group in sorted(groups.items(), key=lambda item: -len(item[1])):
        runs = [each.run for audit in group for each in audit.runs]
        failed = sum(run.reading.result == "fail" for run in runs)
        hidden = sum(run.hidden for run in runs)
        tokens = sum(used.total for audit in group for used in audit.tokens.values())
        checks.append(_figures(name, len(group), len(runs), failed, hidden, tokens))
        if marks := Counter[str](judged.status for audit in group for judged in audit.claims_then):
            claims.append(_figures(name, *(marks[status] for status in _STATUSES)))
    return [Table(checks), "", Table(claims)] if len(claims) > 1 else [Table(checks)]


def _heads(*heads: Text | str) -> list[Cell]:
    return [Span(head, "strong") for head in heads]


def _figures(name: str, *figures: int) -> list[Cell]:
    short = name if len(name) <= _NAME_WIDTH else "…" + name[1 - _NAME_WIDTH :]
    return [short, *(f"{figure:,}" for figure in figures)]


def _main_model(audit: Audit) -> str:
    return max(audit.tokens, key=lambda model: audit.tokens[model].output, default="")


def _when(audit: Audit) -> str:
    known = 0 < audit.at < 10**13
    return datetime.fromtimestamp(audit.at / 1000).strftime("%Y-%m-%d %H:%M") if known else ""
