"""The parts of a Claude Code transcript that we read."""

import msgspec
from msgspec import Raw

from closeout.hosts.logs.lines import Timestamp

ABSENT = Raw()


class Shape(msgspec.Struct, gc=False):
    """Fields that are not named are skipped, and `Raw` ones are decoded only when needed."""


class Block(Shape):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = ABSENT
    tool_use_id: str = ""
    content: Raw = ABSENT
    is_error: bool | None = False


class Usage(Shape):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int | None = 0
    cache_creation_input_tokens: int | None = 0


class Message(Shape):
    content: str | list[Block] = ""
    id: str = ""
    model: str = ""
    stop_reason: str | None = None
    usage: Usage | None = None


class Attachment(Shape, rename="camel"):
    type: str = ""
    prompt: Raw = ABSENT


class Progress(Shape, rename="camel"):
    agent_id: str = ""
    message: "Line | None" = None


class Line(Shape, rename="camel"):
    type: str
    timestamp: Timestamp | None = None
    cwd: str | None = None
    session_id: str = ""
    agent_id: str | None = None
    uuid: str = ""
    prompt_id: str | None = None
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    message: Message | None = None
    content: Raw = ABSENT
    attachment: Attachment | None = None
    tool_use_result: Raw = ABSENT
    tool_call_ended: str | None = None
    executed_input: Raw = ABSENT
    data: Progress | None = None
    parent_tool_use_id: str = msgspec.field(name="parentToolUseID", default="")


class Identity(Shape):
    """What a fork keeps of a line that it copies."""

    uuid: str = ""
    message: Raw = ABSENT


class Input(Shape):
    command: str = ""
    file_path: str | None = None
    notebook_path: str | None = None
    isolation: str | None = None
    cwd: str | None = None


class TextBlock(Shape):
    text: str = ""


class Task(Shape, rename={"exit_code": "exitCode"}):
    task_id: str = ""
    status: str = ""
    output: str = ""
    exit_code: int | None = None


class FileText(Shape, rename="camel"):
    content: str = ""
    start_line: int = 1
    num_lines: int = 0
    total_lines: int = 0


class Viewed(Shape):
    """The result of `Read`."""

    file: FileText | None = None


class Polled(Shape):
    """The result of `TaskOutput`."""

    task: Task | None = None
