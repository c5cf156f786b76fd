"""What results tell the model. It is paid for only when it applies, so the detail is here."""

from collections.abc import Iterable

from closeout.confirm.ratings import Rating
from closeout.confirm.request import MOST_ITEMS, Level
from closeout.confirm.result import Refusal
from closeout.confirm.table import Gap, Modify

REGISTERED = """\
End your reply with these questions under one heading, in the user's language (topic, present \
state, question), and wait. When they are answered, call decide before editing; the texts need \
not be repeated. Give user_goal, and rate quality_impact: the quality that doing exactly as asked \
would lose. If NONE (a fact supplied, a harmless choice), the user's way may be the only \
candidate. Otherwise also rate user_impact_if_unchanged (the harm to real use if nothing changes) \
and add one or two other ways. Give each candidate its user_benefit and quality_loss, mark the \
user's with user_proposed, and state any risk or irreversibility. Name the paths to change and \
any protected_paths, so that the change can be verified."""

MODIFY = """\
Make the change now, without asking again, within SCOPE and clear of DO_NOT_CHANGE. Check it and \
repair any drift yourself. Only once it works, call complete with its decision_revision. If it \
fails, retry, or decide again with the same user_reply and user_stance."""
KEEP = "Change nothing. It is closed and needs no complete."
ASK_FIRST = """\
Change nothing yet. Tell the user this solution and its risk, ask whether to go ahead, and end \
your reply. Only after they answer, decide with their new user_reply and user_stance approve (yes) \
or keep (leave it), or decide afresh if they want another way."""
COMPLETED = "Tell the user what changed."

SCOPE = "{} level, and only what the solution needs"
GENERAL_BAN = "anything beyond the scope"
WISHED = "The user wants it left as it is."
NOT_WORTH = "The change would cost {} quality, and leaving things as they are harms no one."
AS_APPROVED = "The solution that the user approved"
APPROVED = "You report that the user approved it."

DECLINED = """\
Say that you did not make their change, what it would have cost, and that they can insist. If \
they do, decide again with user_stance insist and user_proposed_solution."""
WITHDRAWN = "If they were asked this, say that it no longer needs an answer."

RISKY = "This needs the user's approval: {}."
BREACHED = "Protected paths changed under the last decision: {paths}. Tell the user."
LEFT_OVER = "Changed since the last decision: {paths}. Undo what you did there for this item."
STRAYED = "Also changed, outside its paths: {paths}. Undo edits of yours that nobody asked for."
UNREADABLE = "The paths cannot be watched, so the change will only count as claimed. {cause}"
UNWATCHED = "The project ignores {paths}, so the change will only count as claimed."
UNMATCHED = "No file is at the protected {paths}. If that is a slip, decide again."
STALE = """\
Acceptance criteria {numbers} were checked on other content and are now stale. Run their checks \
again before you call the task done."""

_ORDINARY = "Do not retry: nothing was decided. Handle the user's message as an ordinary one."
REFUSALS: dict[Refusal, tuple[str, str]] = {
    "NO_CALLING_SESSION": ("the call belongs to no session", _ORDINARY),
    "EMPTY_CONFIRMATION_ID": ("confirmation_id is blank", "Give the item's number, such as C1."),
    "INVALID_CONFIRMATION_ID": (
        "confirmation_id must be C and one number",
        "Give each item its own entry in items, with a number such as C1.",
    ),
    "EMPTY_QUESTION": (
        "original_confirmation is blank",
        "Register it with the question as you will ask it.",
    ),
    "TOO_MANY_OPEN_ITEMS": (
        f"{MOST_ITEMS} items are open",
        "Withdraw those that no longer matter before you register more.",
    ),
    "UNKNOWN_CONFIRMATION_ITEM": ("no such item is registered in this session", _ORDINARY),
    "CONFIRMATION_ID_STILL_OPEN": (
        "this number is taken by an open question: {}",
        "If that is the same question, it needs no new registration. Otherwise take a free "
        "number, or register with supersede true if the old question no longer matters.",
    ),
    "ITEM_ALREADY_RESOLVED": (
        "this question is closed",
        f"{_ORDINARY} Only if they insist on a way that was declined or replaced, decide with "
        "user_stance insist and user_proposed_solution.",
    ),
    "ITEM_NOT_AWAITING_EXECUTION": (
        "no MODIFY is in force; the item is {}",
        "Change nothing for this item until the user has answered and decide gives MODIFY.",
    ),
    "QUESTION_MISMATCH": (
        "this number stands for another question: {}",
        "If the user answered that question, decide again without original_confirmation. "
        "Otherwise treat the message as an ordinary one.",
    ),
    "STALE_DECISION_REVISION": (
        "that is not the decision in force, which is revision {}",
        "Carry out the latest decision, then complete with its revision.",
    ),
    "PROTECTED_PATH_CHANGED": (
        "since the decision, there are changes in {}",
        "The item stays open. Undo your edits to them, then complete. If the user or another "
        "request changed them, leave them and decide again with paths [], which is recorded.",
    ),
    "NOTHING_IN_SCOPE_CHANGED": (
        "since the decision, nothing has changed in {}",
        "The item stays open. Make the change, then complete. If it is already made, or lies "
        "elsewhere, decide again with paths [], and it will count as claimed.",
    ),
}

_FILLS = {
    Gap.REPLY: "Quote the user's answer in user_reply; if there is none yet, wait for it.",
    Gap.STATE: "Say how things stand in current_state.",
    Gap.QUESTION: "Leave original_confirmation out.",
    Gap.QUALITY: "Rate quality_impact: the quality lost by doing as asked, NONE if harmless. "
    "A change also needs user_goal and a candidate; above NONE, user_impact_if_unchanged too.",
    Gap.USAGE: "Rate user_impact_if_unchanged: the harm to real use if nothing changes.",
    Gap.GOAL: "State user_goal: the need behind the request.",
    Gap.CANDIDATE: "Offer other candidates that meet the goal, each with its quality_loss. If "
    "there is none, tell the user why and wait for their answer.",
    Gap.ALTERNATIVE: "Add one or two other ways to meet the goal, and rate the user's too. If "
    "there is none, tell the user its cost and wait; they may insist.",
    Gap.METHOD: "Give the method that the user insists on in user_proposed_solution.",
}


def filling(gaps: Iterable[Gap]) -> str:
    fills = " ".join(_FILLS[gap] for gap in gaps if gap in _FILLS)
    return (
        f"Change nothing yet, not even as the user literally asked. {fills} "
        "Then decide again, repeating what you already gave."
    )


def conflict(quality: Rating) -> str:
    code = Gap.CONFLICT.value
    return f"{code} ({quality.source}). The higher level, {quality.level}, was used."


def disclosure(verdict: Modify, cost: Level | None) -> str | None:
    """What the user must hear about a change that is not simply what they asked for."""
    winner = verdict.winner
    match verdict.method:
        case "insisted":
            return (
                "Say once, in concrete terms and without arguing, what their method costs (quality "
                f"loss {winner.quality_loss}, side effects {winner.side_effect_risk})."
            )
        case "replaced":
            return "Say that this replaces their method, why, and that they can insist on theirs."
        case "proposed" if cost != "NONE":
            return "Say which way you chose and, if it is not what they asked for, why."
    return None


def completion(doubt: str | None, *, attested: bool) -> str:
    """`verified` speaks of where files changed, and says nothing of whether the change works."""
    if doubt:
        said = f"Closed as claimed, not verified: {doubt}."
    else:
        said = "Closed as verified: files changed in scope, and nothing protected did."
    return said + (" Your evidence counts as your own report." if attested else "")
