"""The READMEs and the pages under docs/, against the product."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import click
import pytest

from closeout.cli.slash import answer
from support.grammar import contexts, parse

ROOT = Path(__file__).parent.parent
READMES = {"README.md": "C.UTF-8", "README.zh.md": "zh_CN.UTF-8"}
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def lines(page, *languages):
    blocks = [text for language, text in FENCED.findall(read(page)) if language in languages]
    return "".join(blocks).splitlines()


def links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", read(page)))
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", prose) if "://" not in target]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(("readme", "locale"), READMES.items())
def test_the_first_screen_shows_what_the_demo_prints(readme, locale):
    jobs = runpy.run_path(str(ROOT / "dev.py"))["JOBS"]
    assert re.findall(r"^python dev\.py (\w+)", read(readme), re.MULTILINE) == ["demo", "test"]
    ((_, script),) = jobs["demo"][1]
    env = os.environ | {"LANG": locale}
    printed = subprocess.check_output([sys.executable, script], cwd=ROOT, env=env, encoding="utf-8")
    assert "\n".join(lines(readme, "console")) in printed


@pytest.mark.parametrize(("readme", "locale"), READMES.items())
def test_the_readmes_commands_lead_to_a_verdict(desk, monkeypatch, readme, locale):
    monkeypatch.setenv("LANG", locale)
    installs = re.findall(r"`closeout (install [\w-]+)`", read(readme))
    assert [desk.closeout(line).code for line in installs] == [0, 0, 0]

    *stating, verify, accept = (line.removeprefix("/outcome ") for line in lines(readme, "text"))
    assert all(answer(desk.ctx, line).ok for line in stating)
    *detected, _ = desk.json("criterion list")
    for criterion in detected:
        desk.agent(criterion["spec"]["command"])
    assert answer(desk.ctx, verify).ok
    assert desk.json("status")["status"] == "inconclusive"
    assert answer(desk.ctx, accept).ok
    assert desk.json("status")["status"] == "passed"

    desk.put("notes.txt", "so that CI has something to run")
    desk.person(" && \\\n".join(commands(readme)))
    assert desk.json("status")["status"] == "passed"
    assert (desk.root / "report.html").exists()


def commands(page):
    typed = (line.partition("  #")[0].strip() for line in lines(page, "sh"))
    return [line for line in typed if line.startswith("closeout ")]


def test_every_command_in_the_manual_fits_the_grammar(desk):
    root = contexts(desk.ctx)[0]
    typed = [line for page in PAGES for line in commands(page)]
    assert len(typed) > 20
    for line in typed:
        parse(root, line)


def test_the_page_of_commands_has_every_command_and_option_and_no_other(desk):
    page = read("docs/commands.md")
    rows = re.findall(r"^\| `([a-z][a-z-]*(?: [a-z][a-z-]+(?=[ `]))?)(.*)", page, re.MULTILINE)
    shared = set(re.findall(r"--[a-z-]+", "".join(re.findall(r"^\| `--.*?\|", page, re.MULTILINE))))
    every = {
        ctx.command_path.removeprefix("closeout "): ctx.command
        for ctx in contexts(desk.ctx)
        if not isinstance(ctx.command, click.Group)
    }
    documented = {name: set(re.findall(r"--[a-z-]+", rest)) for name, rest in rows}
    assert set(documented) - {"passed", "failed", "inconclusive", "not-run"} == set(every)
    for name, command in every.items():
        options = [each for each in command.params if isinstance(each, click.Option)]
        offered = {option.opts[0] for option in options if not option.hidden} - {"--json"}
        assert documented[name] == (offered - shared if "criterion" in name else offered), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@pytest.mark.parametrize("readme", READMES)
def test_the_readme_links_every_page(readme):
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - set(links(readme)) == set()
