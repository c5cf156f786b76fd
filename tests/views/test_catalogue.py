"""views/zh.json against the source. A failure lists the entries to add, mend or remove."""

import ast
import json
import re
import string
from pathlib import Path

import pytest

import closeout
from closeout.cli import help
from closeout.domain.text import say
from closeout.service.context import connect
from closeout.views import language
from closeout.views.terminal import Screen, render
from support.grammar import contexts

SOURCE = Path(closeout.__file__).parent
CATALOGUE = json.loads((SOURCE / "views/zh.json").read_bytes())


@pytest.fixture(scope="module")
def said():
    """The first argument of each `say(…)` in the source."""
    return [
        node.args[0]
        for path in SOURCE.rglob("*.py")
        if "say(" in (text := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "say"
    ]


def help_templates():
    seen = set()
    with connect() as ctx:
        for each in contexts(ctx):
            page = help.page(each, each.command.sections(each))
            render(page, Screen(lambda template: seen.add(template) or template))
    return seen


def fields(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name is not None}


def test_every_message_is_a_literal(said):
    assert [ast.unparse(node) for node in said if not isinstance(node, ast.Constant)] == []


def test_the_catalogue_holds_every_message_and_no_other(said):
    used = {node.value for node in said if isinstance(node, ast.Constant)} | help_templates()
    differences = {
        "add": dict.fromkeys(sorted(used - set(CATALOGUE)), ""),
        "remove": sorted(set(CATALOGUE) - used),
    }
    if any(differences.values()):
        pytest.fail(f"views/zh.json: {json.dumps(differences, ensure_ascii=False, indent=2)}")


def test_a_translation_has_the_same_fields():
    assert [key for key, text in CATALOGUE.items() if not text or fields(key) != fields(text)] == []


def test_a_translation_keeps_what_is_to_be_typed():
    typed = re.compile(r"`[^`]+`|--[a-z][a-z-]+")
    changed = [
        key
        for key, text in CATALOGUE.items()
        if set(typed.findall(key)) != set(typed.findall(text))
    ]
    assert changed == []


@pytest.mark.parametrize(
    ("setting", "variables", "chosen"),
    [
        ("auto", {"LANG": "zh_CN.UTF-8"}, "zh"),
        ("auto", {"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ("auto", {"LANG": "de_DE.UTF-8"}, "en"),
        ("en", {"LANG": "zh_CN.UTF-8"}, "en"),
        ("zh", {}, "zh"),
    ],
)
def test_the_setting_wins_over_the_locale(monkeypatch, setting, variables, chosen):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert language.chosen(setting) == chosen


def test_only_a_latin_value_is_set_off_from_chinese():
    whys = [
        say("{files} changed afterwards", files="a.py"),
        say("the workspace changed afterwards"),
    ]
    texts = [say("{result}, but {why}", result="1", why=why) for why in whys]
    shown = [text.render(language.translator("zh")) for text in texts]
    assert shown == ["1，但 a.py 此后有改动", "1，但工作区此后有改动"]


@pytest.mark.parametrize(
    ("errors", "warnings", "english", "chinese"),
    [
        (1, 0, "1 error, 0 warnings", "1 个错误，0 个警告"),
        (11, 1, "11 errors, 1 warning", "11 个错误，1 个警告"),
    ],
)
def test_one_of_a_thing_is_singular(errors, warnings, english, chinese):
    text = say("{errors} errors, {warnings} warnings", errors=errors, warnings=warnings)
    assert (str(text), text.render(language.translator("zh"))) == (english, chinese)
