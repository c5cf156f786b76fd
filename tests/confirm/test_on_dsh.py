"""The tool as a scripted model meets it in the real DSH."""

import json

import pytest

from closeout.confirm import prompt
from closeout.confirm.schema import tool_schema
from support.dsh import Harness, bash
from support.tokens import added_tokens

pytestmark = pytest.mark.host


@pytest.fixture
def host():
    with Harness() as harness:
        yield harness


def tool(action, *items):
    return prompt.TOOL, {"action": action, "items": items}


def ask(id, question):
    return {"confirmation_id": id, "original_confirmation": question, "current_state": "未处理"}


ANSWER = {
    "confirmation_id": "ｃ１",
    "user_reply": "C1 要，出错就返回 0；C2 不用",
    "user_goal": "脏数据不让程序崩溃",
    "quality_impact": "MEDIUM",
    "user_impact_if_unchanged": "HIGH",
    "user_proposed_solution": "出错就返回 0",
    "candidate_solutions": [{"approach": "先转成数字", "quality_loss": "NONE"}],
    "paths": ["calc.py"],
    "protected_paths": ["test_calc.py"],
}
DONE = tool("complete", {"confirmation_id": "C1", "decision_revision": 1})


def test_an_item_lives_through_a_failed_execution_and_a_restart(host):
    host.install()

    def turn(session, words, *calls):
        host.turn(session, *calls, prompt=words)
        return host.results()[-len(calls) :]

    with host.sdk() as dsh:
        session = dsh.start_session()
        questions = ask("C1", "要处理字符串输入吗？"), ask("C2", "要加减法吗？")
        [published] = turn(session, "写个计算器", tool("register", *questions))
        assert published.endswith("OPEN: C1 PENDING, C2 PENDING")

        keep = {"confirmation_id": "C2", "user_reply": "不用", "user_stance": "keep"}
        failing = bash("cp missing.py calc.py")
        decided, failed, early = turn(
            session, ANSWER["user_reply"], tool("decide", ANSWER, keep), failing, DONE
        )
        assert "C1: READY_TO_EXECUTE, MODIFY" in decided
        assert "SOLUTION: 先转成数字" in decided
        assert "replaces their method" in decided
        assert "C2: READY_TO_EXECUTE, KEEP_CURRENT" in decided
        assert "exit code: 1" in failed
        assert "NOTHING_IN_SCOPE_CHANGED" in early

    assert [(item["id"], item["state"]) for item in host.data("status")["items"]] == [
        ("C1", "AWAITING_EXECUTION")
    ]

    with host.sdk() as dsh:
        session = dsh.resume_session(session.id)
        retry = bash("printf 'def add(a, b):\\n    return float(a) + float(b)\\n' > calc.py")
        _, completed, reused, illegal, malformed = turn(
            session,
            "再试一次",
            retry,
            DONE,
            tool("register", ask("C1", "结果要取整吗？")),
            DONE,
            tool("decide", ANSWER | {"quality_impact": "SOME"}),
        )
        assert "Closed as verified" in completed
        assert "C1: REGISTERED, state PENDING, round 2" in reused
        assert "ITEM_NOT_AWAITING_EXECUTION" in illegal
        assert "'SOME' is not one of NONE, LOW, MEDIUM, HIGH" in malformed

        [stranger] = turn(dsh.start_session(), "C1 要", tool("decide", ANSWER))
        assert "UNKNOWN_CONFIRMATION_ITEM" in stranger

    endings = "SELECT id, round, json_extract(body, '$.ending') FROM items ORDER BY id, round"
    assert host.rows(endings) == [("C1", 1, "verified"), ("C1", 2, None), ("C2", 1, "kept")]


def test_f17_section_and_tool_add_at_most_1500_tokens_and_never_vary(host):
    added, request = added_tokens(host)
    assert added <= 1500
    assert json.dumps(prompt.SECTION)[1:-1] in json.dumps(request["system"])
    [offered] = [one for one in request["tools"] if one["name"] == prompt.TOOL]
    assert (offered["description"], offered["input_schema"]) == (prompt.DESCRIPTION, tool_schema())

    host.headless([tool("register", ask("C1", "要加减法吗？"))])
    later = host.model.requests[-1]
    assert (later["system"], later["tools"]) == (request["system"], request["tools"])
