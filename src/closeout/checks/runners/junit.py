"""JUnit XML reports."""

from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from closeout.checks.runners.lines import names
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Counts
from closeout.domain.text import say

MOST_BYTES = 32 * 1024 * 1024
_UNSTARTED = ("Unable to find executable", "Required Files Missing", "Fixture dependency failed")
"""CTest fails a test for these reasons, yet reports it as skipped."""


def counts(data: bytes) -> Counts:
    """Count a report's test cases. The totals that it declares can add failures, never passes."""
    from junitparser import Skipped, TestCase

    root = _parse(data)
    # junitparser's own walk misses cases outside any suite, which Node writes.
    cases = list(root.iter("testcase"))
    failures, skipped = [], 0
    for element in cases:
        case = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
        results = case.result
        excuses = [
            r.type for r in results if isinstance(r, Skipped) and r.message not in _UNSTARTED
        ]
        if len(results) > len(excuses) and "todo" not in excuses:
            failures.append(".".join(filter(None, (case.classname, case.name))))
        elif excuses or element.get("status") in ("notrun", "disabled"):  # GoogleTest, CTest
            skipped += 1
    return Counts(
        passed=len(cases) - len(failures) - skipped,
        failed=len(failures) or _failed_outside_cases(root),
        skipped=skipped,
        failures=names(failures),
    )


def _failed_outside_cases(root: Element) -> int:
    """A suite that could not start has an error of its own, or only a total that says so."""
    suites = [root, *root.iter("testsuite")]
    totals = [suite.get(name, "0") for suite in suites for name in ("failures", "errors")]
    excused = root.find(".//skipped[@type='todo']") is not None
    return int(
        (not excused and any(total.strip("0 ") for total in totals))
        or any(child.tag in ("error", "failure") for suite in suites for child in suite)
    )


class _WithoutDoctype(TreeBuilder):
    """Entities are declared in a DOCTYPE, and a few of them can expand to gigabytes."""

    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise CloseoutError("invalid-input", say("A JUnit report may not have a DOCTYPE."))


def _parse(data: bytes) -> Element:
    if len(data) > MOST_BYTES:
        text = say("The JUnit report is larger than {limit} MB.", limit=MOST_BYTES >> 20)
        raise CloseoutError("invalid-input", text)
    parser = XMLParser(target=_WithoutDoctype())
    try:
        parser.feed(data)
        root: Element = parser.close()
    except (ParseError, LookupError, ValueError) as error:  # the last two: an odd encoding
        text = say("The JUnit report is not well-formed XML: {cause}", cause=str(error))
        raise CloseoutError("invalid-input", text) from error
    if root.tag not in ("testsuites", "testsuite"):
        text = say("The file is XML, but not a JUnit report: it holds no test suite.")
        raise CloseoutError("invalid-input", text)
    return root
