"""ChatGPT's export: each conversation is a tree of edits, of which one branch counts."""

import re
from typing import Any

import msgspec
from msgspec import Struct, field

from app.core.hosts.base import branch_to, valid_time
from app.core.records import Conversation, Message

TELLING_KEYS = frozenset({"mapping", "current_node", "create_time", "conversation_id"})
CITATION = re.compile("\ue200cite[^\ue200\ue201]*\ue201")


class _Author(Struct):
    role: str = ""


class _Content(Struct):
    content_type: str = ""
    parts: list[Any] | None = None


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


class _Conversation(Struct):
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: float | None = None
    current_node: str | None = None
    mapping: dict[str, _Node] | None = None


def conversation(record: dict[str, Any]) -> Conversation:
    chat = msgspec.convert(record, _Conversation)
    if not (id := chat.id or chat.conversation_id):
        raise ValueError("it has no id")
    nodes = chat.mapping or {}
    parents = {key: node.parent for key, node in nodes.items()}
    leaves = nodes.keys() - set(parents.values())
    newest = max((key for key in reversed(nodes) if key in leaves), key=lambda key: _time(nodes[key]), default=None)
    time = chat.create_time or 0
    messages = []
    for key in branch_to(chat.current_node if chat.current_node in nodes else newest, parents):
        message = nodes[key].message
        time = _time(nodes[key]) or time
        if message and (text := _visible_text(message)).strip():
            is_user = message.author.role == "user"
            messages.append(
                Message(message.id or key, "user" if is_user else "assistant", valid_time(time * 1000), text)
            )
    return Conversation("chatgpt", id, chat.title or "", messages)


def _time(node: _Node) -> float:
    return (node.message and node.message.create_time) or 0


def _visible_text(message: _Message) -> str:
    if (
        message.author.role not in ("user", "assistant")
        or message.recipient not in (None, "all")
        or not message.content
        or message.content.content_type not in ("text", "multimodal_text")
        or (message.metadata or {}).get("is_visually_hidden_from_conversation")
    ):
        return ""
    return CITATION.sub("", "\n".join(part for part in message.content.parts or () if isinstance(part, str) and part))
