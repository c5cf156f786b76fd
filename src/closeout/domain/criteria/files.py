"""Criteria that are settled by looking at the workspace."""

from closeout.domain.contract import FileAbsent, FileDigest, FileExists, GitScope, Spec
from closeout.domain.facts import FileSeen, Look, PathsChanged, SchemaChecked, Unseen
from closeout.domain.paths import matches
from closeout.domain.text import Text, listing, say
from closeout.domain.verification import Judgement


def judge_look(spec: Spec, look: Look) -> Judgement:
    match spec, look:
        case FileExists() | FileAbsent(), FileSeen(exists=exists):
            reason = say("it is there") if exists else say("it is not there")
            return _verdict(exists == isinstance(spec, FileExists), reason)
        case FileDigest(), FileSeen(exists=False):
            return _verdict(False, say("it is not there"))
        case FileDigest(digest=wanted), FileSeen(digest=str(found)):
            return _verdict(found == wanted.lower(), say("its SHA-256 is {digest}", digest=found))
        case _, SchemaChecked(violations=()):
            return _verdict(True, say("it fits the schema"))
        case _, SchemaChecked(violations=places):
            return _verdict(False, say("it breaks the schema at {places}", places=listing(places)))
        case GitScope() as scope, PathsChanged(paths=paths):
            if strays := [path for path in paths if _strays(path, scope)]:
                return _verdict(False, say("out of scope: {files}", files=listing(strays)))
            return _verdict(True, say("{count} changed files, all in scope", count=len(paths)))
        case _, Unseen(why=why):
            return Judgement("unknown", why)
    raise AssertionError(f"{look} does not answer {spec}")


def _strays(path: str, scope: GitScope) -> bool:
    # A forbidden prefix is taken as widely, and an allowed one as narrowly, as it can be read.
    forbidden = scope.forbidden_prefixes
    if matches(path, forbidden) or path.startswith(forbidden):
        return True
    return bool(scope.allowed_prefixes) and not matches(path, scope.allowed_prefixes)


def _verdict(met: bool, reason: Text) -> Judgement:
    return Judgement("pass" if met else "fail", reason)
