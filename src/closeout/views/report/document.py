"""The report as one HTML file, with no script and nothing to fetch."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from closeout.domain.text import Text, say
from closeout.service.reporting.reports import Report
from closeout.sharing.redaction import redact_secrets
from closeout.version import VERSION
from closeout.views.language import translator
from closeout.views.report import overview, task
from closeout.views.report.wording import Clock, Writer

TEMPLATES = Path(__file__).with_name("templates")
_LANGUAGE_TAGS = {"en": "en", "zh": "zh-Hans"}


def as_html(report: Report, language: str) -> str:
    write = Writer(translator(language), lambda text: redact_secrets(text).text)

    def finalize(value: object) -> object:
        """Everything that a template prints passes here, and is escaped afterwards."""
        if isinstance(value, Text | str) and not isinstance(value, Markup):
            return write(value)
        return value

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        finalize=finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style = (TEMPLATES / "style.css").read_text(encoding="utf-8")
    clock = Clock(report.at)
    return environment.get_template("page.html").render(
        language=_LANGUAGE_TAGS[language],
        style=Markup(style),
        style_hash=Markup(b64encode(sha256(style.encode()).digest()).decode()),
        task=report.task and task.section(report.task, clock),
        overview=report.overview and overview.section(report.overview, clock),
        words={
            "report": say("closeout report"),
            "sections": say("Sections"),
            "table": say("Show as a table"),
            "total": say("total"),
            "made": say(
                "Made by closeout {version} at {time}. It does not update.",
                version=VERSION,
                time=clock.stamp,
            ),
        },
    )
