"""Where each runner keeps its configuration, and which settings decide how much it asks."""

import re

from closeout.suite.settings import pytest
from closeout.suite.settings.formats import Entry
from closeout.suite.settings.rules import (
    Effect,
    Gate,
    Tool,
    ceiling,
    loosens,
    paths,
    scale,
    selection,
    severity,
    strictness,
    threshold,
    tightens,
    when,
)

_CODE = r"\.([cm]?[jt]s|json)"
_PYPROJECT = r"pyproject\.toml"
_RUFF = {_PYPROJECT: r"tool\.ruff\.", r"\.?ruff\.toml": ""}
_PACKAGE = r"package\.json"


def _surefire(entry: Entry) -> list[Effect]:
    """Other plugins have settings of the same names."""
    return loosens(entry) if "surefire" in entry.where or "failsafe" in entry.where else []


def _rspec(entry: Entry) -> list[Effect]:
    option = str(entry.value)
    narrows = r"-[teEP]|--(tag|ex|pattern|default-path|dry-run|only-f|next-f|\w+-exit-code)"
    return [Effect("loosens", option)] if re.match(narrows, option) else []


_TEST_RUNNERS = (
    pytest.TOOL,
    Tool(
        "pytest",
        "python",
        {_PYPROJECT: r"tool\.coverage\.", r"setup\.cfg|tox\.ini": "coverage:", r"\.coveragerc": ""}
        | {r"\.coveragerc\.toml": r"(tool\.coverage\.)?"},
        {r"report\.fail_under": threshold},
        gate=Gate("omit", r"report\.fail_under", r"(run|report)\.(omit|exclude_|partial_)"),
        reads_one_file=True,
    ),
    Tool(
        "jest",
        "javascript",
        {rf"jest\.config{_CODE}": "", _PACKAGE: r"jest\."},
        {
            r"(projects\.)?(test|module)PathIgnorePatterns": paths("excludes", "regex"),
            r"(projects\.)?(testMatch|roots|rootDir)": paths("includes"),
            r"(projects\.)?testRegex": paths("includes", "regex"),
            "testNamePattern|filter|only(Changed|Failures)|updateSnapshot": loosens,
            "runner|testResultsProcessor|testSequencer": loosens,
            "testFailureExitCode": when("0"),
            r"coverageThreshold\..+": threshold,
            "collectCoverage|projects": tightens,
        },
        gate=Gate("coverage", "coverageThreshold", "coveragePathIgnore|collectCoverageFrom=!"),
    ),
    Tool(
        "vitest",
        "javascript",
        {rf"vite(st)?\.(config|workspace){_CODE}": r"test\.(projects\.test\.)?"},
        {
            "exclude": paths("excludes"),
            "include|dir|root": paths("includes"),
            "testNamePattern|dangerouslyIgnoreUnhandledErrors|onUnhandledError|changed|update": loosens,
            r"coverage\.(thresholds\..+|lines|functions|branches|statements)": threshold,
            r"coverage\.enabled|typecheck\.enabled|projects|includeSource": tightens,
        },
        gate=Gate("coverage.exclude", r"coverage\.thresholds", r"coverage\.exclude"),
        reads_one_file=True,
    ),
    Tool(
        "mocha",
        "javascript",
        {r"\.mocharc\.([cm]?js|jsonc?|ya?ml)": "", _PACKAGE: r"mocha\."},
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
        {rf"playwright\.config{_CODE}": ""},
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
        {_PACKAGE: "(?=workspaces)", r"pnpm-workspace\.yaml": "", r"\.npmrc": ""},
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

_LINTERS = (
    Tool(
        "ruff",
        "python",
        _RUFF,
        {
            r"(lint\.)?(extend-)?exclude": paths("excludes", "name"),
            "include": paths("includes", "name"),
            r"(lint\.)?(extend-)?(ignore|per-file-ignores\..+)|fix-only": loosens,
            r"(lint\.)?select": selection,
            r"(lint\.)?extend-select|extend": tightens,
            "line-length": ceiling(88),
            r"(lint\.)?mccabe\.max-complexity": ceiling(10),
        },
        tests=False,
        reads_one_file=True,
    ),
    Tool(
        "ruff_format",
        "python",
        _RUFF,
        {r"(format\.|extend-)?exclude": paths("excludes", "name")},
        tests=False,
    ),
    Tool(
        "black",
        "python",
        {_PYPROJECT: r"tool\.black\."},
        {r"((extend|force)[-_])?exclude": paths("excludes", "regex")},
        tests=False,
    ),
    Tool(
        "flake8",
        "python",
        {r"\.flake8|setup\.cfg|tox\.ini": r"flake8\."},
        {
            r"(extend[-_])?exclude": paths("excludes", "name"),
            r"(extend[-_])?ignore|per[-_]file[-_]ignores": loosens,
            "select": selection,
            "extend[-_]select": tightens,
            "max[-_]line[-_]length": ceiling(79),
        },
        tests=False,
    ),
    Tool(
        "pylint",
        "python",
        {
            _PYPROJECT + r"|\.?pylintrc\.toml": r"tool\.pylint\.([^.]+\.)?",
            r"\.?pylintrc": r"[^.]+\.",
            r"setup\.cfg|tox\.ini": r"pylint\.([^.]+\.)?",
        },
        {
            "ignore": paths("excludes", "name"),
            "ignore-(paths|patterns)|disable|exit-zero|errors-only": loosens,
            "enable": tightens,
            "fail-under": scale(
                r"-.*|[0-6](\.\d*)?", r"7\S*", r"8\S*", r"9\S*", r"10\S*", default="10"
            ),
            "max-line-length": ceiling(100),
        },
        tests=False,
    ),
    Tool(
        "mypy",
        "python",
        {
            _PYPROJECT: r"tool\.mypy\.(overrides\.)?",
            r"\.?mypy\.ini|setup\.cfg": r"mypy(-(?P<where>.+))?\.(?=\w+$)",
        },
        {
            "exclude": paths("excludes", "regex"),
            "files": paths("includes"),
            r"ignore_\w+|disable_error_code|allow_\w+|implicit_\w+": loosens,
            "follow_imports": when("skip", "silent"),
            r"strict\w*|disallow_\w+|warn_\w+|check_\w+|no_implicit_\w+|extra_checks": strictness,
            "enable_error_code|packages|modules": tightens,
        },
        tests=False,
        implies={
            "strict": (
                *("disallow_any_generics", "disallow_subclassing_any", "disallow_untyped_calls"),
                *("disallow_untyped_defs", "disallow_incomplete_defs", "check_untyped_defs"),
                *("disallow_untyped_decorators", "warn_redundant_casts", "warn_unused_ignores"),
                *("warn_return_any", "no_implicit_reexport", "strict_equality", "extra_checks"),
            )
        },
        reads_one_file=True,
    ),
    Tool(
        "pyright",
        "python",
        {_PYPROJECT: r"tool\.(based)?pyright\.", r"pyrightconfig\.json": ""},
        {
            "exclude|ignore": paths("excludes"),
            "include": paths("includes"),
            "typeCheckingMode": scale("off", "basic", "standard", "strict", default="standard"),
            r"(executionEnvironments\.)?report\w+": severity,
            r"strict\w*|extends": tightens,
            "analyzeUnannotatedFunctions": when("false"),
        },
        tests=False,
        reads_one_file=True,
    ),
    Tool(
        "eslint",
        "javascript",
        {
            rf"eslint\.config{_CODE}|\.eslintrc(\.(c?js|json|ya?ml))?|\.eslintignore": "",
            _PACKAGE: r"eslintConfig\.",
        },
        {
            "ignores": paths("excludes"),
            r"ignorePatterns|ignore|overrides\.excludedFiles": paths("excludes", "name"),
            r"(overrides\.)?rules\.[^.]+": severity,
            "extends": tightens,
        },
        tests=False,
    ),
    Tool(
        "prettier",
        None,
        {r"\.prettierignore": ""},
        {"ignore": paths("excludes", "name")},
        tests=False,
    ),
    Tool(
        "biome",
        "javascript",
        {r"biome\.jsonc?": ""},
        {
            r"(files|linter)\.ignore": paths("excludes", "name"),
            r"(files|linter)\.includes?": paths("includes"),
            r"(overrides\.)?(\w+\.)?(linter|formatter)\.(enabled|.*recommended)": when("false"),
            r"(overrides\.)?linter\.(rules\.preset|domains\.\w+)": when("none"),
            r"(overrides\.)?linter\.rules\.\w+(\.\w+(\.level)?)?": severity,
        },
        tests=False,
    ),
    Tool(
        "tsc",
        "javascript",
        {r"tsconfig(\.[\w.-]+)?\.json": r"(compilerOptions\.)?"},
        {
            "exclude": paths("excludes"),
            "include|files": paths("includes"),
            r"noCheck|skipLibCheck|suppress\w+|allowUn(reachable|used)\w+": loosens,
            r"strict\w*|no(Implicit|Unused|Unchecked|Fallthrough|Property)\w+|checkJs": strictness,
            "exactOptionalPropertyTypes|useUnknownInCatchVariables|alwaysStrict": strictness,
            r"extends|references\.path": tightens,
        },
        tests=False,
        implies={
            "strict": (
                *("noImplicitAny", "noImplicitThis", "strictNullChecks", "strictFunctionTypes"),
                *("strictBindCallApply", "strictPropertyInitialization", "alwaysStrict"),
                *("strictBuiltinIteratorReturn", "useUnknownInCatchVariables"),
            )
        },
    ),
    Tool(
        "golangci",
        "go",
        {r"\.golangci\.(ya?ml|toml|json)": ""},
        {
            r"linters\.(disable(-all)?|exclusions\..+)|issues\.(exclude.*|new.*)": loosens,
            r"run\.skip-(dirs|files)": loosens,
            r"run\.(tests|issues-exit-code)": when("false", "0"),
            r"linters\.enable(-all)?": tightens,
            r"linters\.default": scale("none", "fast", "standard", "all", default="standard"),
        },
        tests=False,
    ),
    Tool(
        "cargo_build",
        "rust",
        {r"Cargo\.toml": r"(workspace\.)?lints\."},
        {r"\w+\.[\w-]+(\.level)?": severity},
        tests=False,
    ),
)

TOOLS = (*_TEST_RUNNERS, *_LINTERS)
