"""A runner's name on the first line, and then its output."""

from closeout.checks.runners import cues, junit, output, registry
from closeout.domain.errors import CloseoutError
from fuzz.targets import storable
from support.runner_output import FIXTURES, RECORDINGS, recorded

LONGEST = 4096
WORDS = ["passed", "failed", "\x1b[0m", "\r", "\n\0\n", "²", "٣", "9" * 30, " " * 60, "=" * 60]
_STRETCH = 20_000


def seeds():
    for name in RECORDINGS:
        yield f"{name.partition('/')[0]}\n".encode() + recorded(name).raw.encode()[-3000:]
    yield from (b"junit\n" + path.read_bytes() for path in FIXTURES.glob("junit/*.xml"))


def prepare(_):
    return feed


def feed(data):
    name, _, raw = data.decode(errors="replace").partition("\n")
    if name == "junit":
        try:
            storable(junit.counts(raw.encode()))
        except CloseoutError as error:
            assert error.__cause__ is None or "stored" not in str(error)
        return
    # A slow pattern shows only on a long input, so a `~` repeats the two characters after it.
    before, stretch, after = raw.partition("~")
    text = output.clean(before + (after[:2] * _STRETCH if stretch else "") + after)
    own = registry.by_name(name).summaries(text) if name in registry.PROGRAMS else []
    assert not own or name not in cues.CUES or {name, "pytest"} & set(cues.candidates(text))
    for summary in [*own, *(summary for _, summary in registry.recognise(text))]:
        storable(summary)
        assert not (summary.verdict == "pass" and summary.counts and summary.counts.failed)
