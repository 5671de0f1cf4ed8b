"""Reads a conversation of ChatGPT's export. It is a tree of edits, of which only the current branch is kept."""

from typing import Any

import msgspec
from msgspec import Struct, field

from app.core.hosts.asking import text_in
from app.core.hosts.exports import CHATGPT
from app.core.hosts.exports.branches import branch_to, newest_leaf
from app.core.hosts.exports.chatgpt_text import (
    canvas_text,
    own_canvases,
    research_report,
    without_source_marks,
    without_spans,
)
from app.core.hosts.values import valid_time
from app.core.i18n import _
from app.core.records import Conversation, Message, Role

# A record with any of these keys is a ChatGPT conversation, unless it holds another service's messages.
IDENTIFYING_KEYS = frozenset({"mapping", "current_node", "create_time", "conversation_id"})
# The start of the names of the tools that write a canvas, which is a document shown beside the chat.
CANVAS_TOOLS = "canmore."


class _Author(Struct):
    role: str = ""


class _Content(Struct):
    content_type: str = ""
    parts: list[Any] | None = None
    # In place of `parts`, if the type is `code`.
    text: Any = None


class _Message(Struct):
    author: _Author = field(default_factory=_Author)
    content: _Content | None = None
    id: str | None = None
    recipient: str | None = None
    create_time: float | None = None
    metadata: dict[str, Any] | None = None


class _Node(Struct):
    parent: str | None = None
    message: _Message | None = None

    @property
    def seconds(self) -> float:
        """When its message was written, or 0 if that is unknown."""
        return (self.message.create_time or 0) if self.message else 0


class _Conversation(Struct):
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: float | None = None
    current_node: str | None = None
    mapping: dict[str, _Node] | None = None


def read_conversation(record: dict[str, Any]) -> Conversation:
    """Return the current branch, or the newest if that has no messages. Raises `ValueError` for an unusable record."""
    chat = msgspec.convert(record, _Conversation)
    chat_id = chat.id or chat.conversation_id
    if not chat_id:
        raise ValueError(_("it has no id"))
    nodes = chat.mapping or {}
    parents = {node_id: node.parent for node_id, node in nodes.items()}
    start_seconds = chat.create_time or 0
    messages = _messages(nodes, branch_to(chat.current_node, parents), start_seconds)
    if not messages:
        leaf = newest_leaf(parents, lambda node_id: nodes[node_id].seconds)
        messages = _messages(nodes, branch_to(leaf, parents), start_seconds)
    return Conversation(host=CHATGPT, session_id=chat_id, title=chat.title or "", messages=messages)


def _messages(nodes: dict[str, _Node], branch: list[str], start_seconds: float) -> list[Message]:
    seconds = start_seconds
    messages = []
    # The same report can come with several messages.
    reports = set()
    for node_id in branch:
        node = nodes[node_id]
        seconds = node.seconds or seconds
        if not node.message:
            continue
        text = _visible_text(node.message)
        if text.strip():
            role: Role = "user" if node.message.author.role == "user" else "assistant"
            messages.append(Message(node.message.id or node_id, role, valid_time(seconds * 1000), text))
        report = research_report(node.message.metadata)
        if report.strip() and report not in reports:
            reports.add(report)
            messages.append(Message(f"{node_id}#report", "assistant", valid_time(seconds * 1000), report))
    return messages


def _visible_text(message: _Message) -> str:
    """Return the text that the user saw or heard: "" for hidden messages and tools' messages, except for canvases."""
    role = message.author.role
    content = message.content
    recipient = message.recipient or "all"
    is_hidden = (message.metadata or {}).get("is_visually_hidden_from_conversation")
    if role not in ("user", "assistant") or is_hidden or not content:
        return ""
    if role == "assistant" and recipient.startswith(CANVAS_TOOLS):
        text = canvas_text(content.text if isinstance(content.text, str) else _joined_parts(content))
    elif recipient == "all" and content.content_type in ("text", "multimodal_text"):
        text = _joined_parts(content)
    else:
        return ""
    text = without_spans(text)
    if role == "assistant":
        return without_source_marks(text)
    paragraphs = [text]
    paragraphs += own_canvases(message.metadata)
    return "\n\n".join(filter(None, paragraphs))


def _joined_parts(content: _Content) -> str:
    """Join a message's typed text and the transcript of its audio.

    The transcript comes last, so that it extends a message that was stored earlier with only the typed text.
    """
    parts = content.parts or ()
    typed = [part for part in parts if isinstance(part, str)]
    spoken = [text_in(part, "text") for part in parts if text_in(part, "content_type") == "audio_transcription"]
    return "\n".join(text for text in typed + spoken if text)
