"""Reads a conversation of Claude.ai's export."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from app.core.hosts.asking import fields_in, objects_in, text_in
from app.core.hosts.exports import CLAUDE_AI
from app.core.hosts.exports.branches import branch_to
from app.core.hosts.values import iso_time
from app.core.records import Conversation, Message, Role

# A record with any of these keys is a Claude.ai conversation, unless it holds another service's messages.
IDENTIFYING_KEYS = frozenset({"chat_messages"})
ROLES_BY_SENDER: dict[str, Role] = {"human": "user", "assistant": "assistant"}
# Reasoning inside a reply, up to its closing tag or the end of the text.
THINKING = re.compile(r"<antThinking>.*?(?:</antThinking>\s*|\Z)", re.DOTALL)
# The tags around an artifact (a document shown beside the chat), which older replies have inside their text.
ARTIFACT_TAG = re.compile(r"<antArtifact\b[^<>]*>|</antArtifact>")
ARTIFACT_TITLE = re.compile(r'\btitle="([^"]*)"')
# A long paste becomes an attachment with no name or with one of these. Other attachments are uploaded files.
PASTE_NAME = re.compile(r"(?:paste(?:-\d+)?\.txt)?")
# The files that Claude writes in this folder are shown to the person as artifacts.
OUTPUTS_FOLDER = "/mnt/user-data/outputs/"


class _Message(Struct):
    uuid: str
    sender: str = ""
    created_at: str | None = None
    text: str | None = None
    content: list[dict[str, Any]] | None = None
    attachments: list[Any] | None = None
    parent_message_uuid: str | None = None


class _Conversation(Struct):
    uuid: str
    chat_messages: list[_Message]
    name: str | None = None
    created_at: str | None = None
    current_leaf_message_uuid: str | None = None


def holds_messages(record: dict[str, Any]) -> bool:
    """Return whether the record has messages in Claude.ai's form."""
    return any("sender" in message for message in objects_in(record, "chat_messages"))


def read_conversation(record: dict[str, Any]) -> Conversation:
    """Return the conversation's current branch. Raises `ValueError` for a record that cannot be used."""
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
    """Return the text that the person saw, with pastes and artifacts.

    Those come last, so that they extend a message that was stored earlier without them.
    """
    blocks = message.content or []
    if blocks:
        texts = [block.get("text") for block in blocks if block.get("type") == "text"]
        text = "\n".join(part for part in texts if isinstance(part, str))
    else:
        text = message.text or ""
    if message.sender == "assistant":
        text = ARTIFACT_TAG.sub(_artifact_title, THINKING.sub("", text))
    paragraphs = [text]
    paragraphs += [_pasted_text(attachment) for attachment in message.attachments or ()]
    for block in blocks:
        paragraphs += _document_parts(block)
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph.strip())


def _artifact_title(tag: re.Match[str]) -> str:
    title = ARTIFACT_TITLE.search(tag[0])
    return f"{title[1]}\n" if title else ""


def _pasted_text(attachment: Any) -> str:
    is_paste = PASTE_NAME.fullmatch(text_in(attachment, "file_name"))
    return text_in(attachment, "extracted_content") if is_paste else ""


def _document_parts(block: dict[str, Any]) -> list[str]:
    """Return the title and text of a document that the block writes for the person, or the new text of an update."""
    if block.get("type") == "voice_note":
        return [text_in(block, "title"), text_in(block, "text")]
    if block.get("type") != "tool_use":
        return []
    arguments = fields_in(block, "input")
    if "artifact" in text_in(block, "name"):
        text = text_in(arguments, "content") or text_in(arguments, "new_str")
        return [text_in(arguments, "title"), text] if text else []
    path = text_in(arguments, "path")
    if path.startswith(OUTPUTS_FOLDER):
        text = text_in(arguments, "file_text") or text_in(arguments, "new_str")
        return [path.removeprefix(OUTPUTS_FOLDER), text] if text else []
    return []
