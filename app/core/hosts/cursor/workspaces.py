"""Finds the folder of a chat from before Cursor 3, when only its workspace's own database listed it."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct

from app.core.hosts.base import UnreadableLog
from app.core.hosts.cursor import DATABASE_NAME
from app.core.hosts.reading.rewritten import read_json
from app.core.system import files

# Takes the path of a workspace's database, and returns the JSON that lists its chats.
_ChatListReader = Callable[[str], bytes]
_SLASH_BEFORE_DRIVE = re.compile(r"\A/(?=[A-Za-z]:)")


class _Workspace(Struct):
    folder: str = ""


class _ListedChat(Struct, rename="camel"):
    composer_id: str


class _ChatList(Struct, rename="camel"):
    all_composers: list[_ListedChat] = []


def folder_listing(global_database: str, chat: str, read_chat_list: _ChatListReader) -> str | None:
    """Return the folder of the workspace that lists the chat: "" if it has no local one, or None if none lists it."""
    storage = os.path.join(os.path.dirname(os.path.dirname(global_database)), "workspaceStorage")
    for name in sorted(os.listdir(storage)) if os.path.isdir(storage) else ():
        database = os.path.join(storage, name, DATABASE_NAME)
        stamp = files.stamp(database) + files.stamp(f"{database}-wal")
        if chat in _listed_chats(database, stamp, read_chat_list):
            with suppress(FileNotFoundError):
                workspace_file = os.path.join(storage, name, "workspace.json")
                workspace = read_json(workspace_file, msgspec.json.Decoder(_Workspace).decode)
                return local_folder(workspace.folder) if workspace else ""
            return ""
    return None


def local_folder(uri: str) -> str:
    """Return the path in a `file:` URI, or "" for a folder on another machine."""
    parts = urlsplit(uri)
    if parts.scheme != "file" or parts.netloc:
        return ""
    return os.path.normpath(_SLASH_BEFORE_DRIVE.sub("", unquote(parts.path)))


@lru_cache(maxsize=4096)
def _listed_chats(database: str, _stamp: str, read_chat_list: _ChatListReader) -> frozenset[str]:
    """Return the ids of a workspace's chats. `_stamp` is only a cache key, so that a changed database is read again."""
    try:
        chat_list = msgspec.json.decode(read_chat_list(database) or b"{}", type=_ChatList)
    except (UnreadableLog, FileNotFoundError, NotADirectoryError, ValueError):
        return frozenset()
    return frozenset(chat.composer_id for chat in chat_list.all_composers)
