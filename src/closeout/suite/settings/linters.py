"""The settings that decide how much a linter, a formatter or a type checker asks."""

import re

from closeout.suite.settings.formats import Entry
from closeout.suite.settings.rules import (
    CODE,
    PACKAGE,
    PYPROJECT,
    Effect,
    Tool,
    ceiling,
    loosens,
    paths,
    scale,
    selection,
    severity,
    strictness,
    tightens,
    when,
)

_RUFF = {PYPROJECT: r"tool\.ruff\.", r"\.?ruff\.toml": ""}


def _preset(entry: Entry) -> list[Effect]:
    """An item of ESLint's flat configuration, such as `js.configs.recommended`."""
    return [Effect("tightens", each) for each in re.findall(r"\.configs\b.*", str(entry.value))]


TOOLS = (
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
        {PYPROJECT: r"tool\.black\."},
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
            PYPROJECT + r"|\.?pylintrc\.toml": r"tool\.pylint\.([^.]+\.)?",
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
            PYPROJECT: r"tool\.mypy\.(overrides\.)?",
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
        {PYPROJECT: r"tool\.(based)?pyright\.", r"pyrightconfig\.json": ""},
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
            rf"eslint\.config{CODE}|\.eslintrc(\.(c?js|json|ya?ml))?|\.eslintignore": "",
            PACKAGE: r"eslintConfig\.",
        },
        {
            "ignores": paths("excludes"),
            r"ignorePatterns|ignore|overrides\.excludedFiles": paths("excludes", "name"),
            r"(overrides\.)?rules\.[^.]+": severity,
            "extends": tightens,
            "": _preset,
        },
        tests=False,
    ),
    Tool(
        "eslint",
        "javascript",
        {r"eslint-suppressions\.json": ""},
        {r".+\.count": ceiling(0)},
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
