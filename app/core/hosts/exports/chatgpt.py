"""Reads a conversation of ChatGPT's export. It is a tree of edits, of which only the current branch is kept."""

import re
from typing import Any

import msgspec
from msgspec import Struct, field

from app.core.hosts.exports import CHATGPT
from app.core.hosts.exports.branches import branch_to
from app.core.hosts.values import valid_time
from app.core.records import Conversation, Message, Role

# A record with any of these keys is a ChatGPT conversation.
IDENTIFYING_KEYS = frozenset({"mapping", "current_node", "create_time", "conversation_id"})
# A reference to a source, which ChatGPT puts into the text between two private-use characters.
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
    """Raises `ValueError` for a record that cannot be used."""
    chat = msgspec.convert(record, _Conversation)
    chat_id = chat.id or chat.conversation_id
    if not chat_id:
        raise ValueError("it has no id")
    nodes = chat.mapping or {}
    seconds = chat.create_time or 0
    messages = []
    for node_id in _current_branch(nodes, chat.current_node):
        node = nodes[node_id]
        seconds = node.seconds or seconds
        if not node.message:
            continue
        text = _visible_text(node.message)
        if text.strip():
            role: Role = "user" if node.message.author.role == "user" else "assistant"
            messages.append(Message(node.message.id or node_id, role, valid_time(seconds * 1000), text))
    return Conversation(host=CHATGPT, session_id=chat_id, title=chat.title or "", messages=messages)


def _current_branch(nodes: dict[str, _Node], current_node: str | None) -> list[str]:
    """Return the ids of the nodes down to the current one or, failing that, to the newest leaf."""
    parents = {node_id: node.parent for node_id, node in nodes.items()}
    if current_node in nodes:
        return branch_to(current_node, parents)
    parent_ids = set(parents.values())
    # Reversed, so that the last of several equally new leaves wins.
    leaves = [node_id for node_id in reversed(nodes) if node_id not in parent_ids]
    newest_leaf = max(leaves, key=lambda node_id: nodes[node_id].seconds, default=None)
    return branch_to(newest_leaf, parents)


def _visible_text(message: _Message) -> str:
    """Return the text that the user saw. Messages to and from tools, and hidden ones, have none."""
    is_spoken = message.author.role in ("user", "assistant") and message.recipient in (None, "all")
    is_hidden = (message.metadata or {}).get("is_visually_hidden_from_conversation")
    content = message.content
    if not is_spoken or is_hidden or not content or content.content_type not in ("text", "multimodal_text"):
        return ""
    texts = [part for part in content.parts or () if isinstance(part, str) and part]
    return CITATION.sub("", "\n".join(texts))
