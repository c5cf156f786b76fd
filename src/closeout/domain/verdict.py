"""From criteria to a verdict. This is the only place where one is derived."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.domain import contract as c
from closeout.domain.comparison import against_the_start
from closeout.domain.criteria.commands import judge_diagnostics, judge_exit
from closeout.domain.criteria.files import judge_look
from closeout.domain.criteria.manual import judge_manual
from closeout.domain.criteria.recorded import with_recorded
from closeout.domain.criteria.tests import judge_tests
from closeout.domain.evidence import WEAKEST_FIRST
from closeout.domain.facts import Facts
from closeout.domain.lost import despite_losses
from closeout.domain.rules import Rules, shortfall
from closeout.domain.text import say
from closeout.domain.verification import Judgement, LabelStrength, Verdict

_NO_RULES = Rules()


def judge(contract: c.Contract, facts: Facts) -> tuple[Judgement, ...]:
    return tuple(
        replace(_judge_one(criterion, number, facts), criterion=criterion.id)
        for number, criterion in enumerate(contract.criteria, 1)
    )


def aggregate(
    contract: c.Contract, results: Sequence[Judgement], rules: Rules = _NO_RULES
) -> tuple[Verdict, LabelStrength]:
    """The verdict, and the strength of the evidence that it rests on."""
    if not results:
        return "not-run", "unknown"
    pairs = zip(contract.criteria, results, strict=True)
    deciding = [result for criterion, result in pairs if criterion.deciding]
    if failures := [result.strength for result in deciding if result.status == "fail"]:
        return "failed", max(failures, key=WEAKEST_FIRST.index)
    passes = [result.strength for result in deciding if result.status == "pass"]
    undecided = any(result.status == "unknown" for result in deciding)
    if not passes or undecided or shortfall(contract, rules):
        return "inconclusive", "unknown"
    return "passed", min(passes, key=WEAKEST_FIRST.index)


def _judge_one(criterion: c.Criterion, number: int, facts: Facts) -> Judgement:
    match spec := criterion.spec:
        case c.Manual():
            judgement = judge_manual(criterion, number, facts.disposition)
        case c.CommandExit():
            judgement = judge_exit(criterion, spec, facts)
        case c.DiagnosticCount():
            judgement = judge_diagnostics(criterion, spec, facts)
        case c.TestReport():
            judgement = judge_tests(criterion, spec, facts)
        case _:
            judgement = judge_look(spec, facts.looks[criterion.id])
    judgement = with_recorded(criterion, judgement, facts)
    by_command = isinstance(spec, c.CommandExit | c.TestReport | c.DiagnosticCount)
    if by_command:
        judgement = against_the_start(criterion, judgement, facts)
    judgement = despite_losses(criterion, judgement, facts)
    if judgement.waivable:
        step = say("if that is as it should be: closeout criterion waive {number}", number=number)
        return replace(judgement, user_step=step)
    if judgement.status == "unknown" and criterion.id in facts.troubles:
        judgement = replace(judgement, reason=facts.troubles[criterion.id])
    elif isinstance(spec, c.Custom) and judgement.status == "unknown":
        return replace(judgement, user_step=say("closeout verify --run"))
    if not by_command or judgement.status == "pass" or judgement.running:
        return judgement
    command = c.command_of(spec) or _in_turn([text for text, _ in facts.suite.commands])
    return replace(judgement, command=command or None)


def _in_turn(commands: Sequence[str]) -> str:
    """One line that runs each from the root."""
    if len(commands) > 1:
        commands = [f"({text})" if text.startswith("cd ") else text for text in commands]
    return " && ".join(commands)
