"""A report from the ledger to its file."""

from pathlib import Path
from typing import NamedTuple

from closeout.domain.errors import CloseoutError
from closeout.domain.text import say
from closeout.domain.verification import Outcome
from closeout.service.context import Context
from closeout.service.exchange import named_files
from closeout.service.judging import verifying
from closeout.service.reporting.reports import gather
from closeout.service.tasks import contracts
from closeout.views import language
from closeout.views.report.receipt import as_markdown

MARKDOWN = (".md", ".markdown")


class Written(NamedTuple):
    path: Path
    outcome: Outcome | None
    """The task that it shows, if it shows one."""


class Receipt(NamedTuple):
    markdown: str
    outcome: Outcome


def receipt(ctx: Context, id: str | None = None) -> Receipt:
    """A task's present verdict as short Markdown. Nothing is stored."""
    outcome = verifying.preview(ctx, contracts.find(ctx, id))
    return Receipt(as_markdown(outcome, ctx.now(), language.chosen(ctx.config.language)), outcome)


def report(
    ctx: Context,
    out: str | Path,
    id: str | None = None,
    *,
    everywhere: bool = False,
    overwrite: bool = False,
) -> Written:
    """Write the HTML report or, to a `.md` file, the receipt.

    The report shows the task in force and its workspace's overview, or the task `id` alone.
    `everywhere` gives the overview of every workspace, with either.
    """
    path = named_files.locate(ctx, out)
    outcome: Outcome | None
    if Path(out).suffix.lower() in MARKDOWN:
        if everywhere:
            raise one_task_only()
        text, outcome = receipt(ctx, id)
    else:
        from closeout.views.report.document import as_html  # jinja2 is slow to import

        found = gather(ctx, id, everywhere=everywhere)
        text = as_html(found, language.chosen(ctx.config.language))
        outcome = found.task.outcome if found.task else None
    named_files.write(ctx, path, text.encode(), overwrite=overwrite)
    return Written(path, outcome)


def one_task_only() -> CloseoutError:
    text = say("A receipt is for one task. For --all, write HTML: --out report.html")
    return CloseoutError("invalid-input", text)
