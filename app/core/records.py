"""The files that a brain holds. docs/formats.md describes them."""

import hashlib
import re
import time
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from app.core.clock import LATEST_MS
from app.core.system.json_file import Versioned

# The start and end of a stretch of text, in code points.
TextRange = tuple[int, int]
Role = Literal["user", "assistant"]
ItemKind = Literal["pack", "pin", "note"]
EventKind = Literal["user", "assistant", "reasoning", "tool-call", "tool-result", "other"]
CheckpointReason = Literal["50", "70", "85", "compaction", "manual"]
Time = Annotated[int, Meta(ge=0, lt=LATEST_MS)]
BORROWED = "~"
"""Starts the id of a message that came without its host's id. Its time and role tell it from its twin in a log."""
PACK_FILE = re.compile(r"packs/\d{4}-\d\d/pk-[0-9a-f]{14}\.json\.zst")
PIN_FILE = re.compile(r"pins/pin-[0-9a-z-]{1,40}\.json")
TOMBSTONE_FILE = re.compile(r"tombstones/[0-9a-f]{16}\.json\.zst")
RAW_FILE = re.compile(r"raw/\d{4}-\d\d/pk-[0-9a-f]{14}\.json\.zst")


class Message(Struct, omit_defaults=True, gc=False):
    id: str
    role: Role
    time: Time
    text: str
    line: int = 0
    """Where it stood in the log. Hosts renumber, so this is a hint for people only."""
    joined: tuple[str, ...] = ()
    """The ids of further log records whose text was appended."""
    echo: tuple[TextRange, ...] = ()
    """Where it only repeats what its turn searched memory for. These stretches are not indexed."""


class Action(Struct, gc=False):
    id: str
    time: Time
    kind: Literal["command", "edit"]
    text: str


class Checkpoint(Struct, frozen=True, order=True):
    time: Time
    reason: CheckpointReason


class Pack(Versioned, kw_only=True):
    id: str
    host: str
    session_id: str
    follows: str = ""
    """The session's pack before this one."""
    title: str = ""
    titled_by_host: bool = False
    """Otherwise the title is the start of the first prompt."""
    tags: list[str] = []
    messages: Annotated[list[Message], Meta(min_length=1)]
    actions: list[Action] = []
    checkpoints: list[Checkpoint] = []

    @property
    def start(self) -> int:
        return self.messages[0].time

    @property
    def file(self) -> str:
        return f"packs/{time.strftime('%Y-%m', time.gmtime(self.start // 1000))}/{self.id}.json.zst"


class Pin(Versioned, kw_only=True):
    id: str
    time: Time
    text: str
    tags: list[str] = []
    edited: Time = 0

    @property
    def file(self) -> str:
        return f"pins/{self.id}.json"


class Stretch(Struct, rename="camel"):
    """All events of a session between two times."""

    session_id: str
    start: int
    end: int


class Tombstone(Versioned, kw_only=True):
    """What was forgotten. Never the text."""

    time: Time
    ids: list[str] = []
    """Of messages, other events and pins that are gone whole."""
    ranges: dict[str, list[TextRange]] = {}
    stretches: list[Stretch] = []
    unpin: bool = False
    """It only keeps a removed pin from coming back."""

    @property
    def file(self) -> str:
        return f"tombstones/{hashlib.blake2b(msgspec.json.encode(self), digest_size=8).hexdigest()}.json.zst"


class RawEvent(Struct, rename="camel", omit_defaults=True, gc=False):
    id: str
    kind: EventKind
    time: Time
    text: str
    name: str = ""
    call_id: str = ""


class RawArchive(Versioned, kw_only=True):
    """All events behind one pack, redacted."""

    host: str
    session_id: str
    events: list[RawEvent]


class Conversation(Struct):
    """Messages from an export, on their way into packs."""

    host: str
    session_id: str
    title: str
    messages: list[Message]


def pack_id(host: str, session: str, first_message: str) -> str:
    """The same on every machine and after every rebuild."""
    return "pk-" + hashlib.blake2b(f"{host}\0{session}\0{first_message}".encode(), digest_size=7).hexdigest()


def raw_file(pack_file: str) -> str:
    return "raw" + pack_file.removeprefix("packs")
