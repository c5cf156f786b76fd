"""Give DeepSeek Harness a task, and keep it at work until the evidence says that it is done.

Needs `pip install deepseek-harness-sdk`, `closeout install dsh` and DEEPSEEK_API_KEY.
In your project:

    python dsh_sdk.py "Make the failing tests pass"
"""

import sys
from pathlib import Path

from deepseek_harness import DeepSeekHarness

from closeout import Closeout, Outcome

MOST_TURNS = 3


def close_out(harness: DeepSeekHarness, workspace: Path, goal: str) -> Outcome:
    session = harness.start_session()
    with Closeout.open(workspace, session=session.id) as closeout:
        task = closeout.new(goal, detect=True)
        prompt = goal
        for _ in range(MOST_TURNS):
            session.run(prompt)
            outcome = closeout.verify(task.id)
            print(outcome.status)
            results = outcome.verification.results if outcome.verification else ()
            unmet = [f"`{result.command}`: {result.reason}" for result in results if result.command]
            if not unmet:
                break
            prompt = "These checks are not met yet. Fix the work, then run them:\n" + "\n".join(
                unmet
            )
        cost = closeout.cost(task.id)
        print(f"{cost.usage.calls} requests, {cost.usage.total} tokens")
    return outcome


if __name__ == "__main__":
    with DeepSeekHarness() as harness:
        outcome = close_out(harness, Path.cwd(), " ".join(sys.argv[1:]))
    sys.exit(outcome.status != "passed")
