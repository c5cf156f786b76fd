"""The parts of a Codex rollout that we read, in the paginated and the legacy format."""

import msgspec
from msgspec import Raw

from closeout.hosts.logs.lines import Timestamp

ABSENT = Raw()
HISTORY_MODES = ("legacy", "paginated")


class Shape(msgspec.Struct, gc=False):
    """Fields that are not named are skipped, and `Raw` ones are decoded only when needed."""


class Meta(Shape):
    id: str
    cwd: str = ""
    session_id: str | None = None
    parent_thread_id: str | None = None
    model_provider: str | None = None
    history_mode: str = "legacy"
    subagent_history_start_ordinal: int | None = None


class Header(Shape):
    timestamp: Timestamp
    payload: Meta


class Usage(Shape):
    input_tokens: int = 0
    """Cached ones included."""
    cached_input_tokens: int = 0
    cache_write_input_tokens: int = 0
    output_tokens: int = 0


class Totals(Shape):
    total_token_usage: Usage
    last_token_usage: Usage


class Change(Shape):
    move_path: str | None = None


class Item(Shape):
    type: str = ""
    id: str = ""
    status: str | None = None
    command: list[str] = msgspec.field(default_factory=list)
    cwd: str | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    changes: dict[str, Change] = msgspec.field(default_factory=dict)


class Payload(Shape):
    type: str = ""
    turn_id: str | None = None
    role: str | None = None
    model: str | None = None
    cwd: str | None = None
    item: Item | None = None
    started_at_ms: int | None = None
    completed_at_ms: int | None = None
    last_agent_message: str | None = None
    response_id: str | None = None
    usage: Usage | None = None
    info: Totals | None = None
    name: str = ""
    call_id: str = ""
    arguments: Raw = ABSENT
    input: Raw = ABSENT
    output: Raw = ABSENT
    success: bool = False
    changes: dict[str, Change] = msgspec.field(default_factory=dict)


class Line(Shape):
    type: str
    timestamp: Timestamp
    payload: Payload
    ordinal: int | None = None


class Arguments(Shape):
    cmd: str | None = None
    command: str | list[str] | None = None
    workdir: str | None = None
    shell: str | None = None
    session_id: int | None = None
    chars: str | None = None
    yield_time_ms: int | None = None
    cell_id: str | None = None


class Part(Shape):
    text: str = ""
