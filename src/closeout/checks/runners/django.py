"""Django's `manage.py test`, and Django's own `runtests.py`. Both report as unittest does."""

from closeout.checks.runners import unittest
from closeout.checks.runners.base import Command, Request, zero_or_one
from closeout.checks.runners.flags import Flags

NAME = "django"
KIND = "test"
LANGUAGE = "python"
STREAM = "stderr"
FAILURE_LINES = unittest.FAILURE_LINES

FLAGS = Flags(
    neutral="""-v|--verbosity= --noinput|--no-input --failfast --keepdb --parallel -b|--buffer
        --no-color --force-color --traceback --timing --durations= --debug-sql|-d -r|--reverse
        --shuffle --no-faulthandler --headless --screenshots""",
    option="--settings= --pythonpath= --debug-mode -t|--top-level-directory=",
    filter="-k= -p|--pattern= --tag= --exclude-tag= --start-at= --start-after= --selenium=",
    unknown="--testrunner= --bisect= --pair=",
    inert="-h",
)


def request(command: Command) -> Request | None:
    own_suite = command.program == "runtests.py"
    if not own_suite and command.args[:1] != ["test"]:
        return None
    found = FLAGS.read(command.args if own_suite else command.args[1:])
    found.drop_number("--parallel", "--shuffle")
    place = command.place
    if own_suite:
        if not place.exists("django/__init__.py") and not place.exists("../django/__init__.py"):
            return None  # many projects have a script of this name
        for label in found.words:
            found.add("filter", label)
        return found.request("test", "runtests.py")
    return found.request(
        "test", "django test", targets=place.targets(unittest.labels(found, place))
    )


summaries = unittest.summaries
is_result = zero_or_one
