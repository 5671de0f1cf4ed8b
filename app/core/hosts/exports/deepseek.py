"""Reads a conversation of DeepSeek's web export. It is a tree of edits, of which only the newest branch is kept."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.asking import fields_in
from app.core.hosts.exports import DEEPSEEK
from app.core.hosts.exports.branches import branch_to, newest_leaf
from app.core.hosts.values import iso_time
from app.core.i18n import _
from app.core.records import Conversation, Message, Role

# Other fragments hold reasoning, search results, files or the service's own notices.
ROLES_BY_FRAGMENT_TYPE: dict[str, Role] = {"REQUEST": "user", "RESPONSE": "assistant"}
# The number of a search result, which the page shows as a footnote.
CITATION = re.compile(r"\[(?:citation|reference):\d+\]")


class _Fragment(Struct):
    type: str = ""
    content: Any = None


class _Message(Struct):
    inserted_at: str | None = None
    fragments: list[_Fragment] | None = None


class _Node(Struct):
    parent: str | None = None
    message: _Message | None = None

    @property
    def time(self) -> int:
        """When its message was written, or 0 if that is unknown."""
        return iso_time(self.message.inserted_at) if self.message and self.message.inserted_at else 0


class _Conversation(Struct):
    mapping: dict[str, _Node]
    id: str | None = None
    title: str | None = None
    inserted_at: str | None = None


def holds_messages(record: dict[str, Any]) -> bool:
    """Return whether the record has DeepSeek's messages. ChatGPT's are in a `mapping` too, but have no fragments."""
    return any("fragments" in fields_in(node, "message") for node in fields_in(record, "mapping").values())


def read_conversation(record: dict[str, Any]) -> Conversation:
    """Return the conversation's newest branch. Raises `ValueError` for a record that cannot be used."""
    chat = msgspec.convert(record, _Conversation)
    if not chat.id:
        raise ValueError(_("it has no id"))
    nodes = chat.mapping
    parents = {node_id: node.parent for node_id, node in nodes.items()}
    leaf = newest_leaf(parents, lambda node_id: nodes[node_id].time)
    start = iso_time(chat.inserted_at) if chat.inserted_at else 0
    time = 0
    messages = []
    for node_id in branch_to(leaf, parents):
        node = nodes[node_id]
        if not node.message:
            continue
        # An answer may have an earlier time than its question, so the time is kept from going back.
        time = max(time, node.time) or start
        for number, (role, text) in enumerate(_texts_by_role(node.message).items()):
            message_id = f"{node_id}#{number}" if number else node_id
            messages.append(Message(message_id, role, time, text))
    return Conversation(host=DEEPSEEK, session_id=chat.id, title=chat.title or "", messages=messages)


def _texts_by_role(message: _Message) -> dict[Role, str]:
    parts: dict[Role, list[str]] = {}
    for fragment in message.fragments or ():
        role = ROLES_BY_FRAGMENT_TYPE.get(fragment.type)
        if role and isinstance(fragment.content, str) and fragment.content.strip():
            text = CITATION.sub("", fragment.content) if role == "assistant" else fragment.content
            parts.setdefault(role, []).append(text)
    return {role: "\n".join(texts) for role, texts in parts.items()}
