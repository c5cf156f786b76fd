"""Test files that one runner no longer finds, though another would."""

from collections.abc import Collection, Iterable, Iterator

from closeout.domain.evidence import Weakening
from closeout.domain.record import digest
from closeout.domain.text import say
from closeout.suite import discovery
from closeout.suite.present import Present


def weakenings(
    moves: Iterable[tuple[str, str]], removed: Collection[str], present: Present
) -> Iterator[Weakening]:
    """`moves` has the old and new file of each test that changed files."""
    for source, home in moves:
        for runner in discovery.missing_it(present, source, home):
            yield _unfound(runner, home, source)
    packages = tuple(p.removesuffix("__init__.py") for p in removed if p.endswith("/__init__.py"))
    for path in present.test_files if packages else ():
        if path.startswith(packages) and path.endswith(".py"):
            yield from (_unfound(runner, path, path) for runner in discovery.PACKAGES_ONLY)


def _unfound(runner: str, path: str, source: str) -> Weakening:
    text = say("{runner} no longer finds {path}", runner=runner, path=path)
    return Weakening(
        digest("unfound", runner, path),
        text,
        path,
        scope=source,
        runner=runner,
        unless_reached=True,
    )
