"""Every command. Its module is imported only when it is used, so its summary is here."""

from closeout.domain.record import Record
from closeout.domain.text import Text, say


class Entry(Record, frozen=True):
    module: str
    summary: Text | None = None
    """None for a command that only a host starts, and that the help does not list."""


SECTIONS = {
    say("Judge the work"): {
        "check": Entry("check", say("Audit the agent's latest session here, with no set-up.")),
        "new": Entry("tasks", say("Start a task in this workspace.")),
        "criterion": Entry("criteria", say("Add, list or settle a task's acceptance criteria.")),
        "run": Entry("run", say("Run a command, and record it as evidence.")),
        "verify": Entry("verdicts", say("Judge a task on the evidence so far.")),
        "status": Entry("status", say("Show where a task stands, and the agent's open questions.")),
        "list": Entry("tasks", say("List this workspace's tasks, newest first.")),
        "auto-run": Entry(
            "auto_run", say("Let a host run this task's checks when you verify there.")
        ),
    },
    say("Give your own verdict"): {
        "accept": Entry("verdicts", say("Accept the work.")),
        "reject": Entry("verdicts", say("Reject the work.")),
        "revise": Entry("verdicts", say("Record that the work needs revising.")),
        "abandon": Entry("verdicts", say("Give the task up.")),
        "delete": Entry("tasks", say("Delete a task and all that belongs to it.")),
    },
    say("Report and learn"): {
        "report": Entry("report", say("Write an HTML report, or a short Markdown receipt.")),
        "cost": Entry("learning", say("Show a task's tokens, and what they cost.")),
        "calibration": Entry(
            "learning", say("Compare a planning tool's predictions with the outcomes.")
        ),
        "skills": Entry("learning", say("Suggest criteria from your passed tasks.")),
    },
    say("Share"): {
        "import": Entry("exchange", say("Start a task from a contract file.")),
        "export-contract": Entry(
            "exchange", say("Write a task's goal and criteria to a contract file.")
        ),
        "export": Entry("exchange", say("Preview an export of outcomes, then write it.")),
        "exports": Entry("exchange", say("List a task's approved exports.")),
        "contribute": Entry(
            "contribute",
            say("Put a task's outcome in a folder that you can pass on. Nothing is uploaded."),
        ),
    },
    say("Set up"): {
        "install": Entry("installing", say("Wire closeout into an agent.")),
        "uninstall": Entry("installing", say("Take closeout out of one agent, or of all.")),
        "doctor": Entry("installing", say("Prove that the ledger and each installation work.")),
        "completion": Entry("completion", say("Print a shell's completion script.")),
    },
    say("For other programs"): {
        "confirm": Entry("confirm", say("Decide the answers to an agent's numbered questions.")),
        "mcp": Entry("servers", say("Serve the confirmation tool to an MCP client.")),
        "status-line": Entry(
            "status_line", say("Print the open task's verdict on one line, or nothing.")
        ),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}
COMMANDS |= {"serve": Entry("servers"), "resident": Entry("servers")}

TERMINAL_ONLY = frozenset(
    {"check", "run", "install", "uninstall", "doctor", "completion"}
    | {"confirm", "mcp", "status-line", "serve", "resident"}
)
IN_HOSTS = [name for name in COMMANDS if name not in TERMINAL_ONLY]
