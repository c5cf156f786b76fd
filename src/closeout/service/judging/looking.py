"""Looking at the files that a criterion names."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec

from closeout.domain import contract as c
from closeout.domain.errors import CloseoutError
from closeout.domain.facts import FileSeen, Look, ReportRead, SchemaChecked, Unseen
from closeout.domain.text import say
from closeout.workspace.confinement import confine

LARGEST_DOCUMENT = 64 << 20
_VIOLATIONS_NAMED = 10


def look(root: str, spec: c.Spec) -> Look | None:
    """None if this kind of criterion names no file."""
    try:
        match spec:
            case c.FileExists(path=path) | c.FileAbsent(path=path):
                return FileSeen(confine(root, path).exists())
            case c.FileDigest(path=path):
                return _digest(confine(root, path))
            case c.JsonSchema(path=path, schema=schema):
                return _against_schema(_document(confine(root, path)), schema)
            case c.TestReport(report_path=str(path)):
                return _report(confine(root, path), path)
    except CloseoutError as error:
        return Unseen(error.text)
    except OSError as error:
        return Unseen(say("the file cannot be read: {cause}", cause=error.strerror or ""))
    return None


def validator_for(schema: Any) -> Any:
    """Draft 7 unless the schema names another. A `$ref` never leaves the schema."""
    import jsonschema_rs

    def refuse(uri: str) -> Any:
        raise ValueError("a $ref may not leave the schema")

    named = isinstance(schema, dict) and "$schema" in schema
    make: Any = jsonschema_rs.validator_for if named else jsonschema_rs.Draft7Validator
    try:
        return make(schema, retriever=refuse)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        text = say("the schema is not valid: {cause}", cause=str(error).partition("\n")[0])
        raise CloseoutError("invalid-input", text) from error


def _digest(path: Path) -> Look:
    if not path.is_file():
        return FileSeen(False)
    with path.open("rb") as file:
        return FileSeen(True, hashlib.file_digest(file, "sha256").hexdigest())


def _document(path: Path) -> bytes:
    if not path.is_file():
        raise CloseoutError("invalid-input", say("the file is not there"))
    if path.stat().st_size > LARGEST_DOCUMENT:
        text = say("the file is larger than {limit} MB", limit=LARGEST_DOCUMENT >> 20)
        raise CloseoutError("invalid-input", text)
    return path.read_bytes()


def _against_schema(data: bytes, schema: Any) -> Look:
    try:
        document = msgspec.json.decode(data.decode("utf-8-sig"))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return Unseen(say("the file is not JSON in UTF-8"))
    errors = zip(
        validator_for(schema).iter_errors(document), range(_VIOLATIONS_NAMED), strict=False
    )
    # The schema's paths are the user's own words; the document's may hold anything.
    return SchemaChecked(tuple("#/" + "/".join(map(str, e.schema_path)) for e, _ in errors))


def _report(path: Path, name: str) -> Look:
    from closeout.checks.runners import junit

    if not path.is_file():
        return Unseen(say("the report {path} is not there", path=name))
    counts = junit.counts(_document(path))
    stat = path.stat()  # `touch` can set a file's mtime, but that moves its ctime
    return ReportRead(counts, max(stat.st_mtime_ns, stat.st_ctime_ns) // 1_000_000)
