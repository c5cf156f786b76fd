"""Which runners may have printed a text, so that the others need be neither imported nor tried."""

from collections.abc import Mapping
from functools import cache
from string import ascii_letters

from closeout.checks.runners.dotnet_words import LANGUAGES

_COMPILERS = "error CS|error FS|error BC|error MSB|error NU"


def _in_every_language(*cues: str) -> str:
    """Cues that are filled in from `dotnet_words`."""
    filled = (cue.format(words) for words in LANGUAGES for cue in cues)
    return "|".join(filled).replace("#", " ")


CUES: Mapping[str, str] = {
    "pytest": """passed in s|failed in s|error in s|errors in s|skipped in s|deselected
        |xfailed|xpassed|warning in s|warnings in s|in seconds|no tests ran|FAILED
        |ERROR py|FAILURES|ERRORS|loading conftest|%]""",
    "unittest": "Ran OK|Ran NO TESTS|FAILED|FAIL|ERROR|UNEXPECTED SUCCESS",
    "sympy": "tests finished seconds|sympy py|py FAIL]|DO NOT COMMIT",
    "node": "ℹ|✖ ms|# pass|# fail|# cancelled|not ok duration",
    "jest": "Tests total|Test Suites|FAIL|No tests found",
    "vitest": "Tests|Test Files|FAIL|Errors error|Errors errors|No test files found",
    "mocha": "passing|failing|Exception during run|No test files found",
    "bun": "fail|✗|Unhandled error|No tests found|did not match any|files matching|regex matched",
    "playwright": "passed|›|Running using|No tests found",
    "gotestsum": "DONE|FAIL",
    "go_test": "ok|FAIL|PASS|SKIP|no test files]|Action Package",
    "cargo_build": "Finished target|error could not compile|failed to run custom|error E",
    "nextest": """Summary run passed|FAIL|ABORT|TIMEOUT|SIGSEGV|SIGABRT|SIGKILL|SIGTERM|SIGBUS
        |SIGILL|SIGTRAP|SIGFPE|error test run failed|error could not compile
        |failed to run custom|error E""",
    "cargo_test": """test result|FAILED|stdout|error test failed|error doctest|error target
        |error targets|error could not compile|failed to run custom|error E|ID specification
        |could not find Cargo toml|selected packages""",
    "maven": """BUILD INFO]|Tests run Failures|Time elapsed|COMPILATION|ERROR] execute goal
        |ERROR] Help""",
    "gradle": "BUILD|FAILED|completed failed",
    "ctest": "% tests passed|No tests were found|Test #|Failed|Timeout|SEGFAULT",
    "dotnet_build": f"""{_COMPILERS}|Build succeeded in|Build failed with error
        |{_in_every_language("{0.build_failed}", "{0.errors}")}""",
    "dotnet": f"""{_COMPILERS}|dll|Test summary|Test run completed|Build failed with error
        |No test available|No test matches|run was aborted
        |{_in_every_language("{0.failed_test} ms]", "{0.failed_test} s]", "{0.failed_totals}")}
        |{_in_every_language("{0.run_failed}", "{0.run_aborted}", "{0.total}")}""",
    "rspec": "example failure|example failures|examples failure|examples failures|rspec|loading",
    "phpunit": "assertion|assertions|Assertions|No tests executed|FAILURES|ERRORS|PHP",
    "tap": "ok|TAP version|Bail out|Files Tests Result",
    "mypy": "Success no issues|Found in file|Found in files|py error|pyi error",
    "pyright": "information|informations|note|notes|py error|pyi error",
    "eslint": "✖|error|ESLint",
    "biome": "Checked in|were emitted",
    "tsc": "error TS|Found error in|Found errors in",
    "golangci": "issues|go",
}
"""The runners whose output is unmistakable. Where two read the same lines, the first has them.

A text in which a runner finds anything holds all the words of one of its cues, in any order.
"""

_KEPT = f"{ascii_letters}#%]".encode()
_SPACED = bytes(byte if byte in _KEPT or byte > 127 else ord(" ") for byte in range(256))


def _words(text: str) -> frozenset[bytes]:
    return frozenset(text.encode(errors="replace").translate(_SPACED).split())


@cache
def _by_longest_word() -> dict[bytes, list[tuple[str, frozenset[bytes]]]]:
    index: dict[bytes, list[tuple[str, frozenset[bytes]]]] = {}
    for name, cues in CUES.items():
        for words in map(_words, cues.split("|")):
            index.setdefault(max(words, key=len), []).append((name, words))
    return index


def candidates(text: str) -> list[str]:
    """In the order of `CUES`."""
    words, index = _words(text), _by_longest_word()
    cued = {name for word in words.intersection(index) for name, cue in index[word] if cue <= words}
    return [name for name in CUES if name in cued]
