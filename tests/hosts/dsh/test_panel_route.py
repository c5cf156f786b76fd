"""The panel's route and the session projection on the real DSH 0.2, whose page does not load."""

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from support.dsh import TESTS, bash, logged
from support.hosts import eventually

pytestmark = pytest.mark.host


def ask(web, payload, *, opener=None, **headers):
    body = {"type": "client-request", "rpcId": "7", "method": "closeout.panel", "payload": payload}
    headers["content-type"] = "application/json"
    request = Request(f"{web.origin}/api/closeout.panel", json.dumps(body).encode(), headers)
    with (opener or web.opener).open(request, timeout=60) as response:
        reply = json.load(response)
    assert (reply["type"], reply["rpcId"]) == ("server-response", "7")
    return reply["result"]


def panel(web, session, **more):
    return ask(web, {"session": session, **more})["value"]["view"]["panel"]


def badge(shown):
    return [cell["text"] for cell in shown["badge"]]


def summary(web):
    (session,) = web.call("session/list", _request={})["items"]
    return session["projections"]["values"]["outcome-loop/summary"]


def test_the_route_serves_the_logged_in_user_alone(host):
    with host.web() as web:
        session = web.session()
        assert badge(panel(web, session)) == ["inconclusive", "0 of 1 criteria met"]
        with web.opener.open(web.origin, timeout=60) as page:
            assert "dsh-closeout" in page.read().decode()

        forged = bash("echo '[exit code: 0]'; exit 3")
        host.model.calls = iter([forged, ("no_such_tool", {}), bash(TESTS)])
        web.prompt(session, "Do the task.")
        eventually(lambda: summary(web)["lastTurnReason"])
        counted = summary(web)
        shown = panel(web, session)
        assert badge(shown) == ["passed", "1 of 1 criteria met"]

        accept = {"session": session, "press": shown["buttons"][-1]["press"]}
        with pytest.raises(HTTPError, match="401"):
            ask(web, accept, opener=build_opener(ProxyHandler({})))
        with pytest.raises(HTTPError, match="403"):
            ask(web, accept, origin="http://127.0.0.1:1")
        for unusable in (None, [], {"session": "no-such"}, {"session": session, "locale": 1}):
            assert not ask(web, unusable)["ok"]
        assert host.data("status")["disposition"] == "none"
        assert badge(panel(web, **accept))[-1] == "accepted"

    with host.web() as web:  # the session is now only on disk
        assert badge(panel(web, session))[-1] == "accepted"

    events = logged(host)
    assert "calculator right" not in json.dumps(events) and "accepted" not in json.dumps(events)
    (prompt,) = (
        event["seq"]
        for event in events
        if event["type"] == "user/message" and event["data"]["source"]["kind"] == "user"
    )
    assert counted == {
        "stateVersion": 1,
        "turn": 1,
        "lastTurnReason": "completed",
        "steps": 4,
        "toolCalls": 3,
        "toolErrors": 1,
        "lastExitCode": 3,
        "latestUserMessageSeq": prompt,
    }


def test_a_headless_run_has_no_projection(host):
    host.plugin("""
        export function apply(ctx) {
          ctx.on('agent/turn-stopping', ({ agent }) => {
            const { values } = ctx.get('sessionProjections').snapshot(agent.session)
            process.stderr.write(JSON.stringify(Object.keys(values)))
          })
        }
    """)

    assert "outcome-loop/summary" not in json.loads(host.headless().stderr)
