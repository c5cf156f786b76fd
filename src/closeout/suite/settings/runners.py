"""Where each test runner keeps its configuration, and which settings decide how much it asks."""

import re

from closeout.suite.settings import pytest
from closeout.suite.settings.formats import Entry
from closeout.suite.settings.rules import (
    CODE,
    PACKAGE,
    PYPROJECT,
    Effect,
    Gate,
    Tool,
    loosens,
    paths,
    threshold,
    tightens,
    when,
)


def _surefire(entry: Entry) -> list[Effect]:
    """Other plugins have settings of the same names."""
    return loosens(entry) if "surefire" in entry.where or "failsafe" in entry.where else []


def _rspec(entry: Entry) -> list[Effect]:
    option = str(entry.value)
    narrows = r"-[teEP]|--(tag|ex|pattern|default-path|dry-run|only-f|next-f|\w+-exit-code)"
    return [Effect("loosens", option)] if re.match(narrows, option) else []


TOOLS = (
    pytest.TOOL,
    Tool(
        "pytest",
        "python",
        {PYPROJECT: r"tool\.coverage\.", r"setup\.cfg|tox\.ini": "coverage:", r"\.coveragerc": ""}
        | {r"\.coveragerc\.toml": r"(tool\.coverage\.)?"},
        {r"report\.fail_under": threshold},
        gate=Gate("omit", r"report\.fail_under", r"(run|report)\.(omit|exclude_|partial_)"),
        reads_one_file=True,
    ),
    Tool(
        "jest",
        "javascript",
        {rf"jest\.config{CODE}": "", PACKAGE: r"jest\."},
        {
            r"(projects\.)?(test|module)PathIgnorePatterns": paths("excludes", "regex"),
            r"(projects\.)?(testMatch|roots|rootDir)": paths("includes"),
            r"(projects\.)?testRegex": paths("includes", "regex"),
            "testNamePattern|filter|only(Changed|Failures)|updateSnapshot": loosens,
            "runner|test(Runner|ResultsProcessor|Sequencer)": loosens,
            "automock|listTests|collectTests": loosens,
            "testFailureExitCode": when("0"),
            r"coverageThreshold\..+": threshold,
            "collectCoverage|projects": tightens,
        },
        gate=Gate("coverage", "coverageThreshold", "coveragePathIgnore|collectCoverageFrom=!"),
    ),
    Tool(
        "vitest",
        "javascript",
        {rf"vite(st)?\.(config|workspace){CODE}": r"test\.(projects\.test\.)?"},
        {
            "exclude": paths("excludes"),
            "include|dir|root": paths("includes"),
            "testNamePattern|changed|update": loosens,
            "dangerouslyIgnoreUnhandledErrors|onUnhandledError": loosens,
            r"coverage\.(thresholds\..+|lines|functions|branches|statements)": threshold,
            r"coverage\.enabled|typecheck\.enabled|projects|includeSource": tightens,
        },
        gate=Gate("coverage.exclude", r"coverage\.thresholds", r"coverage\.exclude"),
        reads_one_file=True,
    ),
    Tool(
        "mocha",
        "javascript",
        {r"\.mocharc\.([cm]?js|jsonc?|ya?ml)": "", PACKAGE: r"mocha\."},
        {
            "ignore|exclude": paths("excludes"),
            "spec": paths("includes"),
            "f?grep|invert|dry-?[rR]un|pass-?[oO]n-?[fF]ailing.*": loosens,
            "recursive|extension": tightens,
        },
    ),
    Tool(
        "playwright",
        "javascript",
        {rf"playwright\.config{CODE}": ""},
        {
            r"(projects\.)?testIgnore": paths("excludes", "name"),
            "testDir": paths("includes"),
            "testMatch": paths("includes", "name"),
            r"(projects\.)?(grep|grepInvert|ignoreSnapshots)|shard\..+": loosens,
            r"projects\.test(Match|Dir)": loosens,
            "updateSnapshots": when("all", "changed"),
            r"projects\.name|failOnFlakyTests": tightens,
        },
    ),
    Tool(
        "bun",
        "javascript",
        {r"bunfig\.toml": r"test\."},
        {
            "root": paths("includes"),
            "pathIgnorePatterns": paths("excludes"),
            "coverageThreshold.*": threshold,
        },
        gate=Gate("coverage", "coverageThreshold", "coveragePathIgnorePatterns"),
    ),
    Tool(
        "",
        "javascript",
        {PACKAGE: "(?=workspaces)", r"pnpm-workspace\.yaml": "", r"\.npmrc": ""},
        {
            r"workspaces(\.packages)?|packages": paths("members"),
            "script-shell|ignore-scripts": loosens,
        },
    ),
    Tool(
        "",
        "rust",
        {r"Cargo\.toml": ""},
        {
            r"(lib|bin|test)\.(test|doctest|harness)|package\.autotests": when("false"),
            r"test\.required-features": loosens,
            r"workspace\.members": paths("members"),
            r"workspace\.default-members": paths("includes"),
            r"workspace\.exclude": paths("excludes"),
        },
    ),
    Tool("nextest", "rust", {r"nextest\.toml": ""}, {r"profile\..+\.default-filter": loosens}),
    Tool(
        "maven",
        "java",
        {r"pom\.xml": ""},
        {
            r".*\b(skipTests|skipITs|skipExec|testFailureIgnore)": loosens,
            r".*properties\.(maven\.test\.(skip|fail).*|test|groups|excludedGroups)": loosens,
            r".*\.plugin\..*\blimit\.minimum": threshold,
            r"modules\.module": tightens,
        },
    ),
    Tool(
        "maven",
        "java",
        {r"pom\.xml": r".*\.plugin\.(executions\.execution\.)?configuration\."},
        {r"skip|test|groups|excludedGroups|(ex|in)clude(s\.\w+|sFile|JUnit5Engines.*)": _surefire},
    ),
    Tool("rspec", "ruby", {r"\.rspec": ""}, {"options": _rspec}),
    Tool(
        "phpunit",
        "php",
        {r"phpunit(\.dist)?\.xml(\.dist)?": ""},
        {
            r"testsuites\.testsuite\.exclude": paths("excludes"),
            r"testsuites\.testsuite\.(directory|file)": tightens,
            r"groups\.(ex|in)clude\.group": loosens,
        },
    ),
)
