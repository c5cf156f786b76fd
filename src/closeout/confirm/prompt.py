"""The standing text, sent with every model request.

It never varies, so that prompt caches hold. Whatever only matters once an item is open is in
`guidance`, and arrives with a result.
"""

TOOL = "confirmation_resolution"
SECTION_NAME = "confirmation:policy"

SECTION = f"""\
After finishing a task, ask only what cannot proceed without the user: no tips, nothing you can \
settle yourself, no empty list. Register those questions with {TOOL}, then end your reply with \
them under one heading, in the user's language, one issue per number (C1, C2...): topic, present \
state, question. Numbers stay fixed while open; reuse a closed one only for a new question.
When a message answers open items, send each answered one to decide before acting, even "leave \
it". Unanswered items stay open; new requests and all other work need no call. Take item states \
from the tool alone; they survive restarts."""

DESCRIPTION = """\
Tracks the numbered questions (C1, C2...) you leave the user after a task, and decides what to do \
with the answers. Edits nothing. Batch items in one call; follow NEXT in results.
register: first; then ask, in the user's language.
decide: when the user answers, before you edit. Give user_reply, user_goal (the need behind it), \
both impacts and 2-3 rated candidates, the user's method among them (it alone if harmless). For \
"leave it", only user_reply and user_stance keep.
complete: only after a MODIFY was made and checked.
withdraw: a question that no longer matters.
MODIFY: act without asking again, in scope. KEEP_CURRENT: change nothing. REQUEST_APPROVAL: ask \
and wait. INSUFFICIENT_CONTEXT: change nothing, fill the gaps. NOT_APPLICABLE: refused. \
REGISTERED: success."""

INSTRUCTIONS = f"""\
If you end a task with questions that only the user can settle, number them C1, C2... and register \
them with the {TOOL} tool first. When the user answers one, call it to decide before you edit, and \
follow its result.
Ask under one heading, in the user's language, one issue per number: topic, present state, \
question. No tips, nothing you can settle yourself, no empty list. Unanswered items stay open; new \
requests and all other work need no call. Take item states from the tool alone."""
"""For an MCP server. Codex shows only the first 250 characters until the tool is looked up."""
