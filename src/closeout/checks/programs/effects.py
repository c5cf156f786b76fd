"""What everyday programs do to the workspace, and whether their output could mislead."""

import posixpath
from collections.abc import Sequence

from closeout.checks.programs.arguments import anywhere, leading, letters, names, values
from closeout.checks.programs.code import may_imitate, may_write
from closeout.checks.programs.wrappers import PYTHON
from closeout.checks.runners.place import Place
from closeout.domain.patterns import regex
from closeout.domain.record import Record

_READERS = names(
    """ls ll tree wc stat file du df date which whereis type whoami id uname hostname ps pgrep lsof
    nproc free uptime readlink cmp md5sum sha1sum sha256sum shasum cksum test [ [[ (( hash jobs
    clear sync kill pkill killall netstat ss tput printenv env fd cloc expr bc getconf rmdir shopt
    deactivate command"""
)
_QUOTERS = names("diff comm jq base64 xxd od hexdump zcat bat yes history closeout")
_FORMATTERS = names("black isort autopep8 yapf rustfmt autoflake pyupgrade dos2unix rubocop")
_WRITES_IF = {
    **dict.fromkeys(["gofmt", "goimports", "gofumpt", "shfmt"], names("-w")),
    **dict.fromkeys(["clang-format", "yq", "awk", "gawk"], names("-i --inplace")),
    "prettier": names("-w --write"),
    "find": names("-delete -exec -execdir -ok -fprint"),
    "sort": names("-o --output"),
}
_UNPACKERS = names("patch apply_patch applypatch tar unzip gunzip gzip rsync dd ed ex vi vim nano")
_GIT_READS = names(
    """status add commit push fetch branch tag remote config rev-parse rev-list ls-files ls-tree
    ls-remote describe shortlog reflog check-ignore merge-base symbolic-ref for-each-ref init
    check-ref-format
    diff-tree diff-index name-rev count-objects version help show-ref"""
)
_GIT_QUOTES = names("diff log show grep blame cat-file")
_COMMIT = regex(r"HEAD[~^\d]*|[0-9a-f]{7,}")
_INLINE = {"node": "-e --eval -p --print", "bun": "-e --eval", "ruby": "-e", "php": "-r"}
_AWK_WRITES = regex(r"print[^;}]{0,200}>|system\(")
PROGRAMS = _READERS | _QUOTERS | _FORMATTERS | _UNPACKERS | set(_WRITES_IF) | set(_INLINE)


class Effect(Record, frozen=True):
    paths: Sequence[str] = ()
    """What it writes, moves or deletes. "." is all of the directory, and "$" is anywhere."""
    quotes: bool = False
    """It may print text that looks like a result."""
    plain: bool = True
    """It is a reader or an editor, and no check."""
    code: str = ""
    """All that it was given to interpret, if that is known."""
    indents: bool = False
    """It sets off what it quotes by four spaces, or by the signs of a diff."""


def inline(words: Sequence[str], given: str) -> Effect | None:
    """Code on the command line, or `given` to an interpreter as a here-document."""
    program = words[0]
    flags = "-c" if PYTHON.fullmatch(program) else "-e -E" if program == "perl" else None
    if not (flags := flags or _INLINE.get(program)):
        return None
    found, rest = leading(words[1:], names(flags))
    code = "\n".join(values(found, *flags.split()))
    if not code and (rest[:1] not in ([], ["-"]) or (found and not given and not rest)):
        return None
    code = code or given
    alone = code if len(found) <= (not given) else ""  # another flag may load more
    return Effect(["$"] if may_write(code) else [], may_imitate(code), False, alone)


def effect(words: Sequence[str], folder: Place) -> Effect | None:
    program, args = words[0], words[1:]
    if program in _READERS or program in _QUOTERS:
        return Effect(quotes=program in _QUOTERS)
    if program in _UNPACKERS:
        return Effect(["$"])
    if program in _FORMATTERS or program in _WRITES_IF:
        return _formatter(program, args)
    match program:
        case "git":
            return _git(args, folder)
        case "gh":
            moves = {"checkout", "clone", "download", "sync", "merge"}.intersection(args[:2])
            return Effect(["$"] if moves else [], quotes=True)
        case "curl" | "wget":
            flags, _ = anywhere(args, names("-o --output"))
            named = program == "wget" or "O" in letters(flags)
            return Effect(["."] if named else values(flags, "-o", "--output"), True, False)
        case "sed" | "perl":
            return _in_place(args)
        case "mkdir" | "rm" | "unlink" | "touch" | "truncate" | "shred":
            return Effect(anywhere(args, names("-m -s -t -d" if program != "rm" else ""))[1])
        case "chmod" | "chown":
            return Effect([arg for arg in args if arg != "-R"][1:])
        case "cp" | "mv" | "ln" | "install":
            return _copy(program, args, folder)
        case "go" | "cargo" if args[:1] in (["fmt"], ["generate"], ["fix"], ["mod"]):
            return Effect(["."], plain=False)
    return None


def _formatter(program: str, args: Sequence[str]) -> Effect:
    flags, operands = anywhere(args)
    if program in _FORMATTERS:
        writes = not values(flags, "--check", "--check-only", "--diff", "--version", "-c")
        writes = writes and (program != "rubocop" or "a" in letters(flags).lower())
    else:
        writes = not _WRITES_IF[program].isdisjoint(args)
    if program.endswith("awk"):
        writes = writes or any(_AWK_WRITES.search(arg) for arg in args)
    if program == "find" and "-delete" not in args:
        started = {args[at + 1] for at, arg in enumerate(args[:-1]) if arg in _WRITES_IF[program]}
        if started <= _READERS | {"grep", "cat", "head"}:
            return Effect(quotes=writes)
    if program in ("find", "awk", "gawk", "yq", "sort"):
        return Effect(["$"] if writes else [], quotes=True)
    return Effect((operands or ["."]) if writes else [], plain=writes)


def _in_place(args: Sequence[str]) -> Effect | None:
    flags, operands = anywhere([arg for arg in args if arg], names("-e --expression -f"))
    if "i" not in letters(flags) and not values(flags, "--in-place"):
        return None
    files = operands if values(flags, "-e", "--expression", "-f") else operands[1:]
    suffixes = [name.partition("i")[2] for name, _ in flags if "i." in name]
    return Effect([*files, *(file + suffix for file in files for suffix in suffixes)] or ["$"])


def _copy(program: str, args: Sequence[str], folder: Place) -> Effect:
    flags, operands = anywhere(args, names("-t --target-directory -m"))
    if not operands:
        return Effect()
    *sources, target = operands + values(flags, "-t", "--target-directory")
    written = [target]
    if (target.endswith("/") or folder.names(target)) and "T" not in letters(flags):
        written = [f"{target}/{posixpath.basename(source.rstrip('/'))}" for source in sources]
    return Effect(written + sources if program == "mv" else written)


def _git(args: Sequence[str], folder: Place) -> Effect:
    flags, words = leading(args, names("-C -c --git-dir --work-tree"))
    verb, *rest = words or [""]
    options, operands = anywhere(rest, names("-s --source -b -B -m"))
    if verb in _GIT_QUOTES:
        terse = values(options, "--stat", "--oneline", "--name-only", "--name-status", "--check")
        commits = verb == "log" or (verb == "show" and all(map(_COMMIT.fullmatch, operands)))
        indents = commits and not values(options, "--format", "--pretty")
        return Effect(quotes=not terse and verb != "diff", indents=indents)
    harmless = {
        "stash": operands[:1] in (["list"], ["show"], ["drop"], ["clear"]),
        "reset": not values(options, "--hard", "--merge", "--keep"),
        "worktree": operands[:1] in (["list"], ["prune"]),
        "rm": bool(values(options, "--cached")),
        "apply": bool(values(options, "--check", "--stat", "--cached")),
        "restore": [name for name, _ in options] == ["--staged"],
        "checkout": "-b" in rest and not operands,
        "switch": "-c" in rest and len(operands) == 1,
    }
    if verb in _GIT_READS or harmless.get(verb) or not verb:
        return Effect()
    paths = ["$"]
    if verb in ("rm", "mv", "restore"):
        paths = operands
    elif verb == "checkout" and "--" in rest:
        paths = rest[rest.index("--") + 1 :]
    elif verb == "checkout" and operands and all(map(folder.exists, operands)):
        paths = operands
    elif verb in ("worktree", "clone") and len(operands) > 1:
        paths = operands[1:2]
    return Effect(["$"] if values(flags, "-C", "--work-tree") or ":/" in paths else paths)
