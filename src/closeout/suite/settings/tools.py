"""Where each runner keeps its configuration, and which settings decide how much it asks."""

from closeout.suite.settings import pytest
from closeout.suite.settings.formats import Entry
from closeout.suite.settings.rules import (
    Effect,
    Tool,
    ceiling,
    loosens,
    paths,
    scale,
    severity,
    strictness,
    threshold,
    tightens,
    when,
)

_CODE = r"\.([cm]?[jt]s|json)"
_PYPROJECT = r"pyproject\.toml"
_PACKAGE = r"package\.json"


def _surefire(entry: Entry) -> list[Effect]:
    """Other plugins have settings of the same names."""
    return loosens(entry) if "surefire" in entry.where or "failsafe" in entry.where else []


_TEST_RUNNERS = (
    pytest.TOOL,
    Tool(
        "pytest",
        "python",
        {_PYPROJECT: r"tool\.coverage\.", r"setup\.cfg|tox\.ini": "coverage:", r"\.coveragerc": ""},
        {r"report\.fail_under": threshold},
    ),
    Tool(
        "jest",
        "javascript",
        {rf"jest\.config{_CODE}": "", _PACKAGE: r"jest\."},
        {
            r"(projects\.)?(test|module)PathIgnorePatterns": paths("excludes", "regex"),
            r"(projects\.)?(testMatch|roots|rootDir)": paths("includes"),
            r"(projects\.)?testRegex": paths("includes", "regex"),
            "testNamePattern|filter|onlyChanged|runner|testResultsProcessor": loosens,
            "testFailureExitCode": when("0"),
            r"coverageThreshold\..+": threshold,
            "collectCoverage|projects": tightens,
        },
    ),
    Tool(
        "vitest",
        "javascript",
        {rf"vite(st)?\.(config|workspace){_CODE}": r"test\.(projects\.test\.)?"},
        {
            "exclude": paths("excludes"),
            "include|dir|root": paths("includes"),
            "testNamePattern|dangerouslyIgnoreUnhandledErrors|changed|update": loosens,
            r"coverage\.(thresholds\..+|lines|functions|branches|statements)": threshold,
            r"coverage\.enabled|typecheck\.enabled|projects|includeSource": tightens,
        },
    ),
    Tool(
        "mocha",
        "javascript",
        {r"\.mocharc\.(c?js|jsonc?|ya?ml)": "", _PACKAGE: r"mocha\."},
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
            r"projects\.name": tightens,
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
    ),
    Tool(
        "",
        "javascript",
        {_PACKAGE: "(?=workspaces)", r"pnpm-workspace\.yaml": "", r"\.npmrc": ""},
        {r"workspaces(\.packages)?|packages": paths("members"), "script-shell": loosens},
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
    Tool("nextest", "rust", {r"nextest\.toml": ""}, {r"profile\.\w+\.default-filter": loosens}),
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
        {r"skip|(excludes\.exclude|includes\.include|test|groups|excludedGroups)": _surefire},
    ),
)

_LINTERS = (
    Tool(
        "ruff",
        "python",
        {_PYPROJECT: r"tool\.ruff\.", r"\.?ruff\.toml": ""},
        {
            r"(lint\.|format\.)?(extend-)?exclude": paths("excludes", "name"),
            "include": paths("includes", "name"),
            r"(lint\.)?(extend-)?(ignore|per-file-ignores\..+)|fix-only": loosens,
            r"(lint\.)?(extend-)?select": tightens,
            "line-length": ceiling(88),
            r"(lint\.)?mccabe\.max-complexity": ceiling(10),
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
            r"strict\w*|disallow_\w+|warn_\w+|check_untyped_defs|no_implicit_\w+": strictness,
            "enable_error_code|packages|modules": tightens,
        },
        tests=False,
        implies={
            "strict": (
                *("disallow_any_generics", "disallow_subclassing_any", "disallow_untyped_calls"),
                *("disallow_untyped_defs", "disallow_incomplete_defs", "check_untyped_defs"),
                *("disallow_untyped_decorators", "warn_redundant_casts", "warn_unused_ignores"),
                *("warn_return_any", "no_implicit_reexport", "strict_equality"),
            )
        },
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
            r"strict\w*": tightens,
        },
        tests=False,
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
        "biome",
        "javascript",
        {r"biome\.jsonc?": ""},
        {
            r"(files|linter)\.ignore": paths("excludes", "name"),
            r"(files|linter)\.includes?": paths("includes"),
            r"(overrides\.)?(\w+\.)?(linter|formatter)\.(enabled|.*recommended)": when("false"),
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
            r"strict\w*|no(Implicit|Unused|Unchecked|Fallthrough)\w+|checkJs": strictness,
            "exactOptionalPropertyTypes|useUnknownInCatchVariables": strictness,
            r"extends|references\.path": tightens,
        },
        tests=False,
        implies={
            "strict": (
                *("noImplicitAny", "noImplicitThis", "strictNullChecks", "strictFunctionTypes"),
                *("strictBindCallApply", "strictPropertyInitialization"),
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
