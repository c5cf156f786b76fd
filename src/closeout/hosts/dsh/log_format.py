"""The parts of DSH's session log that we read, in formats 0, 3 and 4."""

import msgspec
from msgspec import Raw

VERSIONS = (0, 3, 4)


class Shape(msgspec.Struct, rename="camel", gc=False):
    """Fields that are not named are skipped without being decoded."""


class Header(Shape):
    type: str
    version: int
    id: str
    created_at: int = 0
    cwd: str = ""
    parent_session: str | None = None
    origin: str | None = None
    is_seeded: bool = False
    seed_length: int = 0


class Row(Shape):
    type: str
    time: int = 0
    seq: int | None = None
    data: Raw = Raw(b"{}")
    surface_op: str | dict[str, object] = "append"


class Block(Shape):
    type: str = ""
    text: str = ""
    content: "list[Block]" = msgspec.field(default_factory=list)
    is_error: bool = False


class Source(Shape):
    kind: str = ""
    plugin: str = ""
    call_id: str = ""
    provider: str = ""
    model: str = ""


class Message(Shape):
    id: str = ""
    content: list[Block] = msgspec.field(default_factory=list)
    source: Source = msgspec.field(default_factory=Source)
    is_error: bool = False

    @property
    def text(self) -> str:
        return text_of(self.content)

    @property
    def failed(self) -> bool:
        return self.is_error or any(block.is_error for block in self.content)


def text_of(blocks: list[Block]) -> str:
    """Before format 4, a result's text blocks are inside one `tool-result` block."""
    return "".join(
        block.text if block.type == "text" else text_of(block.content) for block in blocks
    )


class Usage(Shape):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Answer(Shape):
    message: Message
    usage: Usage | None = None


class Reason(Shape):
    kind: str = "completed"


class Turn(Shape):
    turn: int
    reason: Reason = msgspec.field(default_factory=Reason)


class Rating(Shape):
    message_id: str
    rating: str = ""


class Feedback(Shape):
    message_id: str = ""
    item: Rating | None = None


class Arguments(Shape, rename=None):
    command: str = ""
    description: str | None = None
    workdir: str | None = None
    file_path: str | None = None
    path: str | None = None
    job_id: str = ""


class Call(Shape):
    """`tool/call`, whose arguments are a JSON string, or a dispatch from `run_code`."""

    name: str
    arguments: Raw
    call_id: str = ""
    sub_call_id: str = ""


class Meta(Shape):
    cwd: str | None = None
    path: str | None = None


class Failure(Shape):
    code: str | None = None


class Returned(Shape):
    """`tool/result`, which has a message, or the end of a dispatch, which is flat."""

    message: Message | None = None
    sub_call_id: str = ""
    content: list[Block] = msgspec.field(default_factory=list)
    is_error: bool = False
    meta: Meta | None = None
    error: Failure | None = None


class Settled(Shape):
    job_id: str
    status: str
    detail: str | None = None
    tool_call: Source | None = None
