"""Which kinds of criteria keep going with which topics. A report: nothing is ever applied."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import msgspec

from closeout.domain.patterns import regex
from closeout.domain.record import Record
from closeout.domain.text import Text, say
from closeout.insights.history import Past

_TOPICS_PER_GOAL = 8
_NOTES_KEPT = 10
_LEAST_SUPPORT = 2
_HAN = regex("[\u4e00-\u9fff]+")
_WORD = regex(r"[a-z][a-z0-9_-]{2,}")
_COMMON = """add all also and any are based been bug but can create does feature features fix for
from had has have how implement into issue its just make more need needs new not only other others
our provide should some such system task than that the their then there this update use used using
via want was were what when where which why will with would your"""
_STOP_WORDS = frozenset(_COMMON.split())
_STOP_HAN = regex("修复|添加|新增|增加|实现|更新|创建|使用|功能|问题|需要|一个|的")


class KindCount(Record, frozen=True, rename="camel"):
    kind: str
    count: int
    """Tasks that have a criterion of this kind."""
    passed_count: int


class Topic(Record, frozen=True, rename="camel"):
    topic: str
    contracts: int
    passed: int
    failed: int
    inconclusive: int
    criterion_kinds: tuple[KindCount, ...]
    common_failure_notes: tuple[Text, ...]
    total_tokens: int


class Candidate(Record, frozen=True):
    topic: str
    suggestion: Text
    supporting: int
    """How many passed tasks bear it out."""


class Skills(Record, frozen=True, rename="camel"):
    generated_at: int
    contracts_considered: int
    topics: tuple[Topic, ...]
    candidates: tuple[Candidate, ...]


@dataclass
class _Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    passed_kinds: Counter[str] = field(default_factory=Counter)
    failures: Counter[Text] = field(default_factory=Counter)
    tokens: int = 0

    def add(self, task: Past) -> None:
        kinds = {criterion.spec.kind for criterion in task.contract.criteria}
        self.statuses[task.status] += 1
        self.kinds.update(kinds)
        self.passed_kinds.update(kinds if task.status == "passed" else ())
        self.failures.update(result.reason for result in task.results if result.status == "fail")
        self.tokens += task.tokens

    def topic(self, name: str) -> Topic:
        every, passed, failed = (
            self.statuses.total(),
            self.statuses["passed"],
            self.statuses["failed"],
        )
        kinds = sorted(self.kinds, key=lambda kind: (-self.kinds[kind], kind))
        return Topic(
            name,
            every,
            passed,
            failed,
            every - passed - failed,
            tuple(KindCount(kind, self.kinds[kind], self.passed_kinds[kind]) for kind in kinds),
            tuple(reason for reason, _ in self.failures.most_common(_NOTES_KEPT)),
            self.tokens,
        )


def topics_of(goal: str) -> list[str]:
    """Pairs of adjacent Chinese characters, then English words; the common ones of neither."""
    runs = _HAN.findall(_STOP_HAN.sub(" ", goal))
    pairs = [first + second for run in runs for first, second in pairwise(run)]
    words = [word for word in _WORD.findall(goal.lower()) if word not in _STOP_WORDS]
    return list(dict.fromkeys([*pairs, *words]))[:_TOPICS_PER_GOAL]


def report(tasks: Iterable[Past], now: int) -> Skills:
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    considered = 0
    for task in tasks:
        considered += 1
        goal = task.contract.goal
        for name in topics_of(goal) if isinstance(goal, str) else ():
            tallies[name].add(task)
    topics = [tally.topic(name) for name, tally in tallies.items()]
    topics.sort(key=lambda topic: (-topic.contracts, topic.topic))
    candidates = (
        Candidate(topic.topic, _suggestion(topic, used.kind), topic.passed)
        for topic in topics
        for used in topic.criterion_kinds
        if used.passed_count == topic.passed >= _LEAST_SUPPORT
    )
    return Skills(now, considered, tuple(topics), tuple(candidates))


def _suggestion(topic: Topic, kind: str) -> Text:
    return say(
        'All {count} passed tasks about "{topic}" had a {kind} criterion. Give the next one too.',
        count=topic.passed,
        topic=topic.topic,
        kind=kind,
    )


def as_json(skills: Skills, translate: Callable[[str], str] = str) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(skills)
    for topic, entry in zip(skills.topics, data["topics"], strict=True):
        entry["commonFailureNotes"] = [x.render(translate) for x in topic.common_failure_notes]
    for candidate, entry in zip(skills.candidates, data["candidates"], strict=True):
        entry["suggestion"] = candidate.suggestion.render(translate)
    return data
