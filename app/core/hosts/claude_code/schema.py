"""The parts of Claude Code's log records that are read."""

import re
from typing import Any

import msgspec
from msgspec import Raw, Struct

# The types of records that hold nothing that was said, or only repeat it.
IGNORED_TYPES = frozenset(
    {
        "agent-color",
        "agent-name",
        "agent-setting",
        "api-request",
        "api-request-blob",
        "api-request-route",
        "api-request-shape",
        "atis-latch",
        "attribution-snapshot",
        "bridge-session",
        "content-replacement",
        "cost-state",
        "file-history-delta",
        "file-history-snapshot",
        "frame-link",
        "last-prompt",
        "marble-origami-commit",
        "marble-origami-snapshot",
        "mode",
        "permission-mode",
        "pr-link",
        "progress",
        "speculation-accept",
        "tag",
        "task-summary",
        "tools-used",
        "worktree-state",
    }
)
# The types of a message's blocks that are known to have a `text`.
KNOWN_BLOCK_TYPES = ("text", "thinking")


class Origin(Struct):
    kind: str = "human"


class Record(Struct, rename="camel", gc=False):
    """One line of a log. The raw fields are decoded only where they are needed."""

    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    message: Raw = Raw(b"{}")
    attachment: Raw = Raw(b"{}")
    is_meta: bool | None = None
    # Whether it belongs to a subagent.
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    prompt_source: str | None = None
    origin: Origin | None = None
    custom_title: str | None = None
    ai_title: str | None = None
    summary: Any = None
    # The last record that a summary covers.
    leaf_uuid: str | None = None
    # Set on the records that /branch has copied.
    forked_from: Any = None
    relocated_cwd: str | None = None
    # What happened to the queue of prompts.
    operation: Any = None
    compact_metadata: Any = None
    # The fields of a tool's result, and what the person typed when refusing the call.
    tool_use_result: Raw = Raw(b"null")
    user_feedback: Any = None
    requested_model: str | None = None
    git_branch: Any = None
    # For a subagent, that of the session which started it.
    session_id: Any = None
    # Claude Code's version.
    version: str | None = None

    @property
    def is_from_program(self) -> bool:
        """Whether a record in the user's role came from Claude Code or another agent."""
        is_from_human = self.origin is None or self.origin.kind == "human"
        return self.is_meta or self.prompt_source == "system" or not is_from_human


class Block(Struct, gc=False):
    """A piece of a message: text, thinking, a tool call or a tool's result."""

    type: str = ""
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: Any = None

    @property
    def output(self) -> str:
        """The text of a tool's result."""
        if isinstance(self.content, list):
            return "\n".join(str(part["text"]) for part in self.content if isinstance(part, dict) and "text" in part)
        return str(self.content or "")


# A bare string stands for a text block.
Content = list[Block | str] | str


class Message(Struct, gc=False):
    content: Content
    id: str | None = None
    model: str | None = None
    usage: Any = None


class Attachment(Struct, rename="camel"):
    type: str = ""
    command_mode: str | None = None
    prompt: Content = ""
    is_meta: bool | None = None
    origin: Origin | None = None


class QueueOperation(Struct):
    operation: str = ""
    timestamp: str = ""
    content: Content | None = None


def release_of(version: str) -> tuple[int, ...]:
    """Return the numbers of a version such as "2.1.9", to compare it by."""
    return tuple(int(number) for number in re.findall(r"\d{1,9}", version))


def blocks_of(content: Content) -> list[Block]:
    if isinstance(content, str):
        return [Block("text", content)]
    if len(content) == 1 and isinstance(content[0], Block):  # the usual case
        return [content[0]]
    return [Block("text", block) if isinstance(block, str) else block for block in content]


decode_record = msgspec.json.Decoder(Record).decode
decode_message = msgspec.json.Decoder(Message).decode
decode_attachment = msgspec.json.Decoder(Attachment).decode
decode_queue_operation = msgspec.json.Decoder(QueueOperation).decode
