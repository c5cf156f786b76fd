"""An agent's side of the confirmation tool, against a real ledger."""

from closeout.confirm.render import for_model
from closeout.service.confirming import confirmations
from closeout.service.context import connect

QUESTION = "Should the export link stand out more?"
STATE = "The export link is grey text below the table"
HARMLESS = {"quality_impact": "NONE", "user_proposed_solution": "Enlarge the link"}
COSTLY = {"quality_impact": "MEDIUM", "user_impact_if_unchanged": "MEDIUM"}
POINTLESS = {"quality_impact": "MEDIUM", "user_impact_if_unchanged": "NONE"}


def way(name, **ratings):
    return {"label": name, "approach": f"Do it by {name}", "quality_loss": "NONE", **ratings}


def rejected(result):
    return [(one.label, one.gate) for one in result.rejected_candidates]


class Agent:
    def __init__(self, cwd, session="s1"):
        self.ctx = connect(cwd=cwd, session=session)

    def call(self, **args):
        return confirmations.resolve(self.ctx, args)

    def reads(self, **args):
        return for_model(self.call(**args))

    def register(self, id="C1", question=QUESTION, **args):
        texts = {"original_confirmation": question, "current_state": STATE}
        return self.call(action="register", confirmation_id=id, **texts | args)

    def decide(self, *candidates, id="C1", **args):
        usual = {"user_reply": "Yes, bigger", "user_goal": "Accountants find the export"}
        return self.call(confirmation_id=id, candidate_solutions=candidates, **usual | args)

    def complete(self, id="C1", **args):
        return self.call(action="complete", confirmation_id=id, **args)

    def withdraw(self, id="C1"):
        return self.call(action="withdraw", confirmation_id=id)

    def rows(self):
        return self.ctx.ledger.rows("SELECT * FROM items ORDER BY rowid")
