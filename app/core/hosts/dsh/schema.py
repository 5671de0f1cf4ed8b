"""The parts of DSH's log records that are read."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

# The types of records that hold nothing that was said, or only repeat it.
IGNORED_TYPES = frozenset(
    {
        "agent-preset/selected",
        "agent/inbox/spliced",
        "approval/asked",
        "approval/decided",
        "approval/policy",
        "assistant/attempt",
        "assistant/chunk",
        "command/done",
        "command/run",
        "compaction/prune",
        "compaction/start",
        "deliverables/presented",
        "developer/message",
        "feedback/message-delete",
        "feedback/message-put",
        "feedback/record",
        "hook/invoked",
        "hook/result",
        "image/offload",
        "job/registered",
        "job/settled",
        "llm/retry",
        "llm/retry-started",
        "model/selection",
        "permission/preset",
        "plan/mode",
        "reasoning-chunks",
        "request/header",
        "sandbox/mode",
        "schedule/change",
        "session",
        "session-log-deepseek/delivery-accepted",
        "session/end-seed",
        "session/title-llm-request",
        "step/end",
        "step/start",
        "subagent/catalog",
        "subagent/descriptor",
        "subagent/model-selection-policy",
        "system/message",
        "team/member",
        "team/message/delivered",
        "team/message/queued",
        "team/task",
        "text-chunks",
        "todo/write",
        "tool-call-chunks",
        "tool-workflow/agent-end",
        "tool-workflow/agent-start",
        "tool-workflow/run-end",
        "tool-workflow/run-start",
        "turn/start",
        "web/deepseek-search-llm-request",
        "workspace/changes",
    }
)


class Header(Struct, rename="camel"):
    """The first line of a log."""

    type: str
    version: int = 0
    id: str = ""
    created_at: float = 0
    cwd: str | None = None
    origin: str | None = None
    parent_session: str | None = None
    # A fork's log starts with a copy of its parent's events, which DSH calls the seed.
    is_seeded: bool = False
    seed_length: int | None = None


class Record(Struct, gc=False):
    """Any other line. Its type tells whether `data` is a `Message`, an `Envelope` or `Fields`."""

    type: str
    seq: int = -1
    time: float = -1
    data: Raw = Raw(b"{}")


class Attachment(Struct):
    name: str | None = None


class Block(Struct, gc=False):
    type: str
    text: str = ""
    content: "list[Block] | str" = ""
    attachment: Attachment | None = None
    is_error: Any = field(default=None, name="isError")


class MessageSource(Struct, rename="camel", gc=False):
    kind: str = ""
    call_id: str = ""
    model: Any = None


class Message(Struct, gc=False):
    id: str = ""
    content: list[Block] | str = ""
    source: MessageSource = field(default_factory=MessageSource)
    is_error: Any = field(default=None, name="isError")

    @property
    def reports_error(self) -> bool:
        """Whether a tool's result is an error. Before version 4 of the log format, its block says so."""
        return bool(self.is_error) or (isinstance(self.content, list) and any(block.is_error for block in self.content))


class Envelope(Struct, gc=False):
    """Holds the assistant's reply or a tool's result."""

    message: Message
    usage: Any = None
    meta: Any = None


class Fields(Struct, rename="camel", gc=False):
    """The fields of all the records that hold no message."""

    call_id: str = ""
    # The id of a call that a script made.
    sub_call_id: str = ""
    name: str = ""
    arguments: Any = None
    title: str | None = None
    context_window: int | None = None
    error: Any = None
    inherited: bool = False
    goal: Any = None
    model: Any = None
    usage: Any = None
    compaction_id: Any = None
    cwd: Any = None


decode_header = msgspec.json.Decoder(Header).decode
decode_record = msgspec.json.Decoder(Record).decode
decode_message = msgspec.json.Decoder(Message).decode
decode_envelope = msgspec.json.Decoder(Envelope).decode
decode_fields = msgspec.json.Decoder(Fields).decode
