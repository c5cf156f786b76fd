"""Properties of the verdict, over arbitrary evidence."""

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from closeout.domain import contract as c
from closeout.domain.evidence import Check, Counts, Reading, Run, Want
from closeout.domain.facts import Facts, Suite
from closeout.domain.text import say
from closeout.domain.verdict import aggregate, judge
from closeout.domain.verification import Judgement

WHOLE = Check("k", "pytest", "test", "pytest", "python", reach=("",))
CHECKS = [WHOLE, replace(WHOLE, filters=("f",)), replace(WHOLE, targets=("a/test_a.py",))]
READINGS = [
    Reading(0, counts=Counts(3), summary="pass"),
    Reading(1, True, Counts(2, 1), summary="fail"),
    Reading(counts=Counts(2, 1), summary="fail"),
    Reading(0, counts=Counts(0, skipped=3), summary="pass"),
    Reading(doubt=say("it has not been run")),
]
specs = st.sampled_from([c.CommandExit("pytest"), c.TestReport(), c.TestReport(command="pytest")])
histories = st.lists(
    st.tuples(*map(st.sampled_from, (CHECKS, READINGS, ["now", "old", None]))), max_size=6
)


def status(spec, history):
    runs = tuple(
        Run(str(n), check, reading, n, n, snapshot, call=str(n))
        for n, (check, reading, snapshot) in enumerate(history)
    )
    facts = Facts(
        100,
        runs,
        {"now": (), "old": ("calc.py",)},
        wants={"1": Want(WHOLE)} if spec.command else {},
        suite=Suite({"a/test_a.py": "python", "b/test_b.py": "python"}),
    )
    return judge(contract_of(c.Criterion(spec, id="1")), facts)[0].status


def contract_of(*criteria):
    return c.Contract("id", "/app", "goal", 0, 0, criteria=criteria)


@given(specs, histories)
def test_a_pass_needs_a_whole_current_success_and_no_current_failure(spec, history):
    if status(spec, history) == "pass":
        assert (WHOLE, READINGS[0], "now") in history
        assert all(reading.result != "fail" for _, reading, on in history if on == "now")


@given(specs, histories)
def test_stale_runs_decide_nothing(spec, history):
    assert status(spec, history) == status(spec, [run for run in history if run[2] == "now"])


@given(specs, histories)
def test_the_order_of_runs_on_one_content_never_picks_a_winner(spec, history):
    assert status(spec, history) == status(spec, history[::-1])


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["pass", "fail", "unknown", "not-applicable"]),
            st.booleans(),
            st.sampled_from(["blocking", "warning"]),
        ),
        max_size=5,
    )
)
def test_only_required_blocking_criteria_decide(rows):
    criteria = [c.Criterion(c.Manual("x"), "", *row[1:], id="") for row in rows]
    results = [Judgement(row[0], say("unknown")) for row in rows]
    deciding = {row[0] for row in rows if row[1:] == (True, "blocking")}
    verdict, strength = aggregate(contract_of(*criteria), results)
    assert (verdict == "not-run") == (not rows)
    assert (verdict == "failed") == ("fail" in deciding)
    assert (verdict == "passed") == (deciding - {"not-applicable"} == {"pass"})
    assert (strength == "unknown") == (verdict in ("inconclusive", "not-run"))
