"""Claude.ai's export."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.base import branch_to, iso_time
from app.core.records import Conversation, Message

TELLING_KEYS = frozenset({"chat_messages"})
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


def conversation(record: dict[str, Any]) -> Conversation:
    chat = msgspec.convert(record, _Conversation)
    time = iso_time(chat.created_at) if chat.created_at else 0
    messages = []
    for message in _current_branch(chat):
        time = iso_time(message.created_at) if message.created_at else time
        if message.sender in ("human", "assistant") and (text := _text(message)).strip():
            messages.append(Message(message.uuid, "user" if message.sender == "human" else "assistant", time, text))
    return Conversation("claude-ai", chat.uuid, chat.name or "", messages)


def _current_branch(chat: _Conversation) -> list[_Message]:
    by_id = {message.uuid: message for message in chat.chat_messages}
    parents = {id: message.parent_message_uuid for id, message in by_id.items()}
    if not any(parent in by_id for parent in parents.values()):
        return chat.chat_messages
    newest = max(reversed(chat.chat_messages), key=lambda message: message.created_at or "").uuid
    leaf = chat.current_leaf_message_uuid
    return [by_id[id] for id in branch_to(leaf if leaf in by_id else newest, parents)]


def _text(message: _Message) -> str:
    blocks = [block.get("text") for block in message.content or () if block.get("type") == "text"]
    text = "\n".join(block for block in blocks if isinstance(block, str)) if message.content else message.text or ""
    return THINKING.sub("", text) if message.sender == "assistant" else text
