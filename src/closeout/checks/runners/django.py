"""Django's `manage.py test`, and Django's own `runtests.py`. Both report as unittest does."""

from collections.abc import Mapping, Sequence

from closeout.checks.model import Files
from closeout.checks.runners import unittest
from closeout.checks.runners.base import Request, zero_or_one
from closeout.checks.runners.flags import Flags
from closeout.checks.runners.place import Place

NAME = "django"
KIND = "test"
LANGUAGE = "python"
STREAM = "stderr"
FAILURE_LINES = unittest.FAILURE_LINES

FLAGS = Flags(
    neutral="""-v|--verbosity= --noinput|--no-input --failfast --keepdb --parallel -b|--buffer
        --no-color --force-color --traceback --timing --durations= --debug-sql|-d -r|--reverse
        --shuffle --no-faulthandler""",
    option="--settings= --pythonpath= --debug-mode -t|--top-level-directory=",
    filter="-k= -p|--pattern= --tag= --exclude-tag= --start-at= --start-after=",
    unknown="--testrunner= --bisect= --pair=",
    inert="-h",
)


def request(
    argv: Sequence[str], env: Mapping[str, str], files: Files, directory: str | None
) -> Request | None:
    own_suite = argv[0] == "runtests.py"
    if not own_suite and list(argv[1:2]) != ["test"]:
        return None
    found = FLAGS.read(argv[1 if own_suite else 2 :])
    found.drop_number("--parallel", "--shuffle")
    place = Place(files, directory)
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
