"""What the hosts' installers and doctors share."""

import sys
from pathlib import Path
from typing import Literal

from closeout.domain.record import Record
from closeout.domain.text import Text

Half = Literal["ledger", "confirm"]

PROGRAM = (Path(sys.executable).as_posix(), "-E", "-P", "-m", "closeout")
"""A host may start it in the workspace, from which the flags keep Python from importing. `-I`
would also hide a closeout that was installed with `pip install --user`."""

DOCTOR_SECONDS = 60
"""How long `doctor` waits for a program that it has started."""


class Setup(Record, frozen=True):
    home: Path
    """Where closeout keeps its data. The host may strip the environment, so it is handed over."""
    profile: str | None = None
    only: Half | None = None


class Diagnosis(Record, frozen=True):
    ok: bool
    text: Text
