"""Pylint. Whether its messages fail the run depends on `fail-under`, so only its exit code says."""

from closeout.checks.runners.base import Command, Request, Summary
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines
from closeout.domain.evidence import Diagnostics

NAME = "pylint"
KIND = "lint"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ("calc.py:4:6: E0602: Undefined variable 'z' (undefined-variable)",)

FLAGS = Flags(
    neutral="-f|--output-format= -r|--reports= -s|--score= -j|--jobs= -v|--verbose --msg-template=",
    option="-e|--enable= --recursive= --fail-on= --load-plugins=",
    filter="-d|--disable= -E|--errors-only --ignore= --ignore-paths= --ignore-patterns=",
    unknown="--rcfile= --fail-under= --max-line-length=",
    inert="-h --list-msgs --help-msg= --generate-rcfile --generate-toml-config",
    lenient="--exit-zero",
)

_CLOSING = Lines(r"Your code has been rated at (-?[\d.]+)/10", "Your code has been rated")
_ERROR = Lines(r"\S+\.py:\d+:\d+: [EF]\d{4}: ", ".py:")
_WARNING = Lines(r"\S+\.py:\d+:\d+: [CRW]\d{4}: ", ".py:")


def request(command: Command) -> Request:
    found = FLAGS.read(command.args)
    return found.request("lint", NAME, targets=command.place.targets(found.words))


def summaries(text: str) -> list[Summary]:
    found, since = [], 0
    for match in _CLOSING.all(text):
        errors, warnings = (len(one.all(text, since, match.start())) for one in (_ERROR, _WARNING))
        clean = match[1] == "10.00" and not errors + warnings
        counted = Diagnostics(errors, warnings)
        found.append(Summary(*match.span(), "pass" if clean else None, diagnostics=counted))
        since = match.end()
    return found


def is_result(exit_code: int) -> bool:
    return 0 <= exit_code < 32  # one bit for each class of message; 32 is for bad usage
