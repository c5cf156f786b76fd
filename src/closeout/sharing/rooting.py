"""Moving criteria from the root that they were written for to another."""

import shlex

from msgspec.structs import replace

from closeout.domain import contract as c


def relative(spec: c.Spec, root: str) -> c.Spec:
    """With its path relative to `root` if it lay there, and with `/` whatever system wrote it."""
    if (path := _path_of(spec)) is None:
        return spec
    inside = root.replace("\\", "/").rstrip("/") + "/" if root else ""
    return _with_path(spec, path.replace("\\", "/").removeprefix(inside) or ".")


def beneath(spec: c.Spec, folder: str) -> c.Spec:
    """What was asked in `folder`, asked from the root above it."""
    if (path := _path_of(spec)) is not None and not path.startswith("/"):
        spec = _with_path(spec, f"{folder}/{path}")
    if isinstance(spec, c.CommandExit | c.TestReport | c.DiagnosticCount) and spec.command:
        return replace(spec, command=f"cd {shlex.quote(folder)} && {spec.command}")
    return spec


def _path_of(spec: c.Spec) -> str | None:
    if isinstance(spec, c.FileExists | c.FileAbsent | c.FileDigest | c.JsonSchema):
        return spec.path
    return spec.report_path if isinstance(spec, c.TestReport) else None


def _with_path(spec: c.Spec, path: str) -> c.Spec:
    if isinstance(spec, c.TestReport):
        return replace(spec, report_path=path)
    return replace(spec, path=path)
