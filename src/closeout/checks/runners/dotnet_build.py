"""`dotnet build`, and what `dotnet test` shares with it."""

import re

from closeout.checks.runners.base import Command, Request, Summary, zero_or_one
from closeout.checks.runners.dotnet_words import LANGUAGES, literals, pattern
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.lines import Lines, Match, after_gap, listed, tally
from closeout.checks.runners.place import Place
from closeout.domain.evidence import Diagnostics

NAME = "dotnet_build"
KIND = "build"
LANGUAGE = None
STREAM = "stdout"
FAILURE_LINES = ()  # a pass needs its "0 Error(s)" line, so no filter can turn a failure into one

NEUTRAL = """-v|--verbosity|-verbosity= --nologo|-nologo|--no-logo --no-restore --tl|-tl
    -clp|-consoleLoggerParameters -m|-maxcpucount -nr|-nodeReuse --disable-build-servers
    -o|--output="""
OPTION = "-c|--configuration= -r|--runtime= -a|--arch="
FLAGS = Flags(
    "words",
    neutral=f"{NEUTRAL} --no-incremental",
    option=f"{OPTION} -warnaserror|--warnaserror",
    filter="-f|--framework= --no-dependencies",
    inert="-h",
)

SOLUTIONS = (".sln", ".slnx")
COMPILER_ERROR = "Calc.cs(3,15): error CS0103: The name 'x' does not exist in the current context"
ERROR = r"(?:.*\(\d+,\d+\)|.*proj |CSC ): error (?:CS|FS|BC|MSB|NU)\d+"

_ERRORS = [words.errors for words in LANGUAGES]
_REFUSALS = [words.build_failed for words in LANGUAGES]
# The host may have trimmed the output. The second form is the terminal logger's.
_CLOSING = Lines(
    rf"(?:    |\A){pattern(_ERRORS)}$|Build (?:succeeded|failed with \d+ error).* in [\d.,]+s$",
    *literals(_ERRORS),
    "Build ",
)
_REFUSAL = Lines(rf"{pattern(_REFUSALS)}$", *_REFUSALS)
_ERROR = Lines(ERROR, ": error ")
_WARNINGS = r"(?m)(?:^    |\A)[^\d\n]{0,20}([0-9]{1,9})[^\d\n]{0,20}\n\Z"


def request(command: Command) -> Request | None:
    if command.args[:1] != ["build"]:
        return None
    found = FLAGS.read(plainly(command.args[1:]))
    return found.request("build", "dotnet build", targets=targets(found.words, command.place))


def plainly(args: list[str]) -> list[str]:
    """MSBuild's `-v:q` and `/p:A=1`, as `-v=q` and `-p=A=1`."""
    return [re.sub(r"^(?:(--?\w+)|/(\w+)):", lambda m: f"{m[1] or '-' + m[2]}=", w) for w in args]


def targets(words: list[str], place: Place) -> list[str]:
    """None for the one solution or project that it would take anyway."""
    found = [name for name in place.names() if name.endswith((*SOLUTIONS, "proj"))]
    return place.targets(words, found if len(found) == 1 else ())


def summaries(text: str) -> list[Summary]:
    found, since = [], 0
    for match in _CLOSING.all(text):
        found.append(_read(match, since))
        since = match.end()
    return found + listed(_ERROR.all(text, since) or _REFUSAL.all(text, since))


def _read(match: Match, since: int) -> Summary:
    text, start = match.string, match.start()
    if match[0].startswith("Build "):
        said = tally(match[0])
        found = Diagnostics(said["error"], said["warning"])
    else:
        above = re.search(_WARNINGS, text[max(since, start - 50) : start])
        errors = int(re.sub(r"\D", "", match[0]))
        found = Diagnostics(errors, int(above[1]) if above else 0, partial=not above)
    if found.errors or _REFUSAL.any(text, since, start):
        first = next(iter(_ERROR.all(text, since, start)), match)
        return Summary(first.start(), match.end(), "fail", diagnostics=found)
    return Summary(start, match.end(), None if after_gap(match) else "pass", diagnostics=found)


is_result = zero_or_one
