"""Recorded evidence in the original plugin's shape."""

import msgspec

from closeout.domain.notes import Note
from closeout.sharing.export_record import PRODUCER
from closeout.sharing.original import Shape, present


def evidence(ours: Note) -> Shape:
    shape = {
        "schemaVersion": 1,
        "id": ours.id,
        "contractId": ours.contract,
        "criterionId": ours.criterion,
        "source": ours.source,
        "observedAt": ours.at,
        "workspaceState": {"epoch": 0},  # a snapshot has taken the place of this counter
        "fact": present(msgspec.json.decode(msgspec.json.encode(ours.fact))),
        "strength": ours.strength,
        "sensitivity": ours.sensitivity,
        "contractRevision": ours.revision,
        "verifierVersion": PRODUCER,
    }
    return present(shape)
