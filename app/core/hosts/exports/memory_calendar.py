"""Reads Memory Calendar's own export, which has a line of JSON for each message or pin."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from app.core.hosts.values import iso_time
from app.core.i18n import _
from app.core.records import PIN_FILE, Conversation, Message, Pin, TextRange

# Every line has this key. Its value is the same for the messages of one pack, and null for a pin.
PACK_KEY = "packageId"


class ExportLine(Struct, rename="camel", kw_only=True, omit_defaults=True):
    workspace: str
    host: str | None
    session_id: str | None
    package_id: str | None
    id: str
    title: str
    role: Literal["user", "assistant", "pin"]
    time: str
    text: str
    tags: list[str] = []
    joined: tuple[str, ...] = ()
    echo: tuple[TextRange, ...] = ()


def read_entry(records: list[Any]) -> Conversation | Pin:
    """Read the lines of one pack, or the one line of a pin. Raises `ValueError` if they are neither."""
    lines = msgspec.convert(records, list[ExportLine])
    first = lines[0]
    if first.host and first.session_id:
        messages = [_message(line) for line in lines if line.role != "pin"]
        return Conversation(host=first.host, session_id=first.session_id, title=first.title, messages=messages)
    pin = Pin(id=first.id, time=iso_time(first.time), text=first.text, tags=first.tags)
    # A pin's id becomes the name of its file, so it must not be able to name any other path.
    if first.role != "pin" or not PIN_FILE.fullmatch(pin.file):
        raise ValueError(_("not a conversation"))
    return pin


def _message(line: ExportLine) -> Message:
    return Message(
        id=line.id,
        role="user" if line.role == "user" else "assistant",
        time=iso_time(line.time),
        text=line.text,
        joined=line.joined,
        echo=line.echo,
    )
