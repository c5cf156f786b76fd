"""What a `conftest.py`, or a plugin among the tests, does to a run's tests and results."""

import ast
import re
from collections.abc import Iterator

from closeout.domain.patterns import regex
from closeout.suite.languages import python_body
from closeout.suite.languages.body import plain
from closeout.suite.languages.python_body import Function, Source
from closeout.suite.model import BY_MARK, Setting
from closeout.suite.settings.formats import Entry
from closeout.suite.settings.pytest import TOOL
from closeout.suite.settings.rules import Effect

# A hook of these stands in for pytest's own step by returning something.
_REPLACES = regex(
    r"pytest_(ignore_collect|collection|pycollect_make\w+|runtestloop|runtest_protocol"
    r"|pyfunc_call|report_teststatus|cmdline_main)"
)
_SOFTENS = regex(
    r"\b(skip|skipif|xfail|pytest_deselected|force_result|_exit|exit)\b"
    r"|\bitems(\[.{0,20}\]\s*=[^=]|\.(remove|pop|clear)\()|\bdel \w*\.?items"
    r"|\.(outcome|wasxfail|excinfo|testsfailed|obj|runtest|keyword|markexpr|deselect)\s*=[^=]"
    r"|\.exitstatus\s*=(?!=|\s*[1-9])|\bargs(\[:\]\s*=|\.(append|extend)\()"
)
_BRINGS_A_HOOK = regex(
    r"\bpytest_[a-z]+_\w+\s*[(=]|\batexit\b.*_exit"
    r"|\Afrom [\w.]+ import [^.]*\bpytest_(collect|runtest|session|ignore|pyfunc)"
)
_STRING = regex(r"""(?:"[^"\n]*+"|'[^'\n]*+')""")
_HAS_MARK = regex(
    r"""(?<!not )(?:["'](\w+)["'] in item\.keywords"""
    r"""|\bitem\.get_closest_marker\(["'](\w+)["']\)(?! is None))"""
)
_HARDENS = regex(r"\.exitstatus\s*=\s*([1-9]|[\w.]*TESTS_FAILED)")


def settings(source: Source, salt: bytes) -> Iterator[Setting]:
    for name, effect in _effects(source):
        yield TOOL.setting(Entry(name, None), effect, salt)


def _effects(source: Source) -> Iterator[tuple[str, Effect]]:
    loose = []
    for node in source.module.body:
        if isinstance(node, Function) and (marks := _skipped_marks(node, source)):
            yield from ((f"{node.name}{BY_MARK}{mark}", Effect("loosens")) for mark in marks)
        elif isinstance(node, Function):
            yield from ((node.name, effect) for effect in _function(node, source))
        elif not isinstance(node, ast.ClassDef):
            loose.append(node)
            if "collect_ignore" in (text := source.text(node)):
                yield from (("collect_ignore", effect) for effect in _ignored(node, text))
            elif _BRINGS_A_HOOK.search(text):
                yield "conftest.py", Effect("loosens", plain(text))
    for condition in python_body.read(loose, source).skips:
        yield "skip", Effect("loosens", plain(condition))


def _skipped_marks(hook: Function, source: Source) -> list[str]:
    """If all that a hook does is to skip the tests that have some marks: those marks."""
    if hook.name not in ("pytest_collection_modifyitems", "pytest_runtest_setup"):
        return []
    found = list(map(_HAS_MARK.search, skips := python_body.read(hook.body, source).skips))
    code = _STRING.sub("", source.text(hook))
    does_more = _SOFTENS.search(re.sub("skip|xfail", "", code)) or re.search(r"\bor\b", code)
    if does_more or source.whole.count("add_marker") > len(skips) or not all(found):
        return []
    return [each[1] or each[2] for each in found if each]


def _function(node: Function, source: Source) -> Iterator[Effect]:
    text = source.text(node.body[0], node.body[-1])
    if node.name.startswith("pytest_"):
        code = _STRING.sub(lambda found: "" if " " in found[0] else found[0], text)  # without prose
        if _HARDENS.search(text):
            yield Effect("tightens")
        elif _SOFTENS.search(code) or (_REPLACES.fullmatch(node.name) and "return " in text):
            yield from (Effect("loosens", plain(each)) for each in (text, *source.members(text)))
    elif source.is_autouse(node):
        skips = python_body.read(node.body, source).skips
        yield from (Effect("loosens", plain(condition)) for condition in skips)


def _ignored(node: ast.stmt, text: str) -> list[Effect]:
    match node:
        case ast.Assign(value=ast.List(elts=items)) | ast.AugAssign(value=ast.List(elts=items)):
            globs = [str(item.value) for item in items if isinstance(item, ast.Constant)]
            if len(globs) == len(items):
                return [Effect("excludes", f"**/{g}" if g.startswith("*") else g) for g in globs]
    return [Effect("loosens", plain(text))]
