"""JUnit XML reports."""

import pytest

from closeout.checks.runners import junit
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Counts
from support.runner_output import FIXTURES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pytests_report_in_any_unicode(encoding):
    text = (FIXTURES / "junit/pytest.xml").read_text(encoding="utf-8")
    data = text.replace("utf-8", encoding.removesuffix("-sig")).encode(encoding)
    assert junit.counts(data) == Counts(1, 1, 1, failures=("test_a.test_mul",))


def test_nodes_report_has_nested_suites_loose_cases_and_a_failing_todo():
    counts = junit.counts((FIXTURES / "junit/node.xml").read_bytes())
    assert (counts.passed, counts.failed, counts.skipped) == (2, 1, 1)


def test_ctests_report_calls_a_test_skipped_that_could_not_start():
    counts = junit.counts((FIXTURES / "junit/ctest.xml").read_bytes())
    assert (counts.passed, counts.failed, counts.skipped) == (1, 4, 2)


@pytest.mark.parametrize(
    ("xml", "counts"),
    [
        (b'<testsuite tests="9"/>', Counts()),
        (b'<testsuite errors="1"><testcase name="a"/></testsuite>', Counts(1, 1)),
        (b"<testsuites><testsuite><error/></testsuite></testsuites>", Counts(0, 1)),
        (b"<testsuite><testcase><flakyFailure/></testcase></testsuite>", Counts(1)),
        (b'<testsuite><testcase status="notrun"/></testsuite>', Counts(skipped=1)),
    ],
)
def test_totals_add_failures_but_never_passes(xml, counts):
    assert junit.counts(xml) == counts


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not well-formed"),
        (b"<testsuite><testcase>", "not well-formed"),
        (b'<?xml version="1.0" encoding="none"?><testsuite/>', "not well-formed"),
        (b"<html/>", "no test suite"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>', "DOCTYPE"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>'.encode("utf-16"), "DOCTYPE"),
    ],
)
def test_refusals_name_their_cause(data, cause):
    with pytest.raises(CloseoutError, match=cause):
        junit.counts(data)


def test_a_report_past_the_limit_is_refused():
    with pytest.raises(CloseoutError, match="larger than 32 MB"):
        junit.counts(bytes(junit.MOST_BYTES + 1))
