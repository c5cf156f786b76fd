"""Results as the text that a model reads: `KEY: value` lines, and none that says nothing."""

from collections.abc import Iterator

from closeout.confirm.result import Answer, Result


def for_model(answer: Answer) -> str:
    results = answer if isinstance(answer, tuple) else (answer,)
    steps: dict[str, list[str]] = {}
    for result in results:
        steps.setdefault(result.notes, []).append(result.confirmation_id)
    # Items of one call mostly need the same next step, which is then said once.
    closing = [
        _line(f"NEXT ({', '.join(ids)})" if len(results) > 1 else "NEXT", step)
        for step, ids in steps.items()
        if step
    ]
    still_open = [
        f"{id} {state}" for id, state in results[-1].states.items() if state != "RESOLVED"
    ]
    closing.append(_line("OPEN", ", ".join(still_open) or "none; carry on as usual"))
    return "\n".join([*(line for result in results for line in _lines(result)), *closing])


def _lines(result: Result) -> Iterator[str]:
    facts: list[str | None] = [result.status, result.action]
    if result.confirmation_state != "UNCHANGED":
        facts.append(f"state {result.confirmation_state}")
    if result.round:
        facts.append(f"round {result.round}")
    if result.execution_required:
        facts.append(f"decision_revision {result.decision_revision}")
    yield _line(result.confirmation_id or "?", ", ".join(filter(None, facts)))

    changing = result.action in ("MODIFY", "REQUEST_APPROVAL")
    # An approval is not a gap for the model to fill.
    missing = result.status == "INSUFFICIENT_CONTEXT" and not result.action
    rejected = [f"{one.label} ({one.gate})" for one in result.rejected_candidates]
    rows = [
        ("SOLUTION", changing and result.selected_solution),
        ("REASON", result.selection_reason),
        ("CONFLICT", result.conflict),
        ("REJECTED", ", ".join(rejected)),
        ("MISSING", missing and result.missing_information),
        ("SCOPE", result.execution_required and result.execution_scope),
        ("DO_NOT_CHANGE", result.execution_required and result.do_not_change),
        ("PATHS", ", ".join(result.paths or ())),
        ("PROTECTED_PATHS", ", ".join(result.protected_paths or ())),
        ("CHANGED", ", ".join(result.changed_paths or ())),
        *(("WARNING", warning) for warning in result.warnings),
        ("TELL_USER", result.tell_user),
    ]
    yield from (f"  {_line(key, value)}" for key, value in rows if isinstance(value, str) and value)


def _line(key: str, value: str) -> str:
    """On one line, so that quoted text cannot pass for a line of ours."""
    return " ".join(f"{key}: {value}".split())
