"""Reads a conversation of Claude.ai's export."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.exports import CLAUDE_AI
from app.core.hosts.exports.branches import branch_to
from app.core.hosts.values import iso_time
from app.core.records import Conversation, Message, Role

# A record with any of these keys is a Claude.ai conversation.
IDENTIFYING_KEYS = frozenset({"chat_messages"})
ROLES_BY_SENDER: dict[str, Role] = {"human": "user", "assistant": "assistant"}
# Reasoning inside a reply, up to its closing tag or the end of the text.
THINKING = re.compile(r"<antThinking>.*?(?:</antThinking>\s*|\Z)", re.DOTALL)


class _Message(Struct):
    uuid: str
    sender: str = ""
    created_at: str | None = None
    text: str | None = None
    content: list[dict[str, Any]] | None = None
    parent_message_uuid: str | None = None


class _Conversation(Struct):
    uuid: str
    chat_messages: list[_Message]
    name: str | None = None
    created_at: str | None = None
    current_leaf_message_uuid: str | None = None


def read_conversation(record: dict[str, Any]) -> Conversation:
    """Raises `ValueError` for a record that cannot be used."""
    chat = msgspec.convert(record, _Conversation)
    time = iso_time(chat.created_at) if chat.created_at else 0
    messages = []
    for message in _current_branch(chat):
        if message.created_at:
            time = iso_time(message.created_at)
        role = ROLES_BY_SENDER.get(message.sender)
        text = _visible_text(message)
        if role and text.strip():
            messages.append(Message(message.uuid, role, time, text))
    return Conversation(host=CLAUDE_AI, session_id=chat.uuid, title=chat.name or "", messages=messages)


def _current_branch(chat: _Conversation) -> list[_Message]:
    """Return the messages down to the current or else the newest one. If they do not form a tree, return all."""
    messages_by_id = {message.uuid: message for message in chat.chat_messages}
    parents = {uuid: message.parent_message_uuid for uuid, message in messages_by_id.items()}
    is_tree = any(parent in messages_by_id for parent in parents.values())
    if not is_tree:
        return chat.chat_messages
    leaf = chat.current_leaf_message_uuid
    if leaf not in messages_by_id:
        # Reversed, so that the last of several equally new messages wins.
        leaf = max(reversed(chat.chat_messages), key=lambda message: message.created_at or "").uuid
    return [messages_by_id[uuid] for uuid in branch_to(leaf, parents)]


def _visible_text(message: _Message) -> str:
    if message.content:
        texts = [block.get("text") for block in message.content if block.get("type") == "text"]
        text = "\n".join(part for part in texts if isinstance(part, str))
    else:
        text = message.text or ""
    return THINKING.sub("", text) if message.sender == "assistant" else text
