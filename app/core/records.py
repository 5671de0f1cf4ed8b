"""The files that a brain holds. docs/formats.md describes them."""

import hashlib
import re
import time
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from app.core import limits
from app.core.clock import LATEST_MS
from app.core.system.versioned import Versioned

# The start and end of a stretch of text, in code points.
TextRange = tuple[int, int]
Role = Literal["user", "assistant"]
# Where a brain is kept: in the data folder, or inside its workspace.
Place = Literal["data", "project"]
ItemKind = Literal["pack", "pin", "note"]
LabelKind = Literal["title", "star"]
EventKind = Literal["user", "assistant", "reasoning", "tool-call", "tool-result", "other"]
ActionKind = Literal["command", "edit", "error", "commit"]
# How a command or an edit ended. It is empty if the log does not say.
Outcome = Literal["", "passed", "failed"]
# The numbers say how full the context window was, in percent.
CheckpointReason = Literal["50", "70", "85", "compaction", "manual"]
# Unix milliseconds.
Time = Annotated[int, Meta(ge=0, lt=LATEST_MS)]
# The prefix of the id of a message that came without its host's id. Such a message is matched with the same message
# in a log by its time and role.
BORROWED = "~"
# Versions of the redaction rules. Raise `REDACTION` when they change, and stored texts are redacted again.
FIRST_REDACTION = 1
REDACTION = 2
# The version of the code that reads hosts' logs. Raise it when that keeps more, and packs are filled in from the logs
# that remain.
READERS = 3

# The names of a brain's files, such as packs/2026-05/pk-0123456789abcd.json.zst.
PACK_FILE = re.compile(r"packs/\d{4}-\d\d/pk-[0-9a-f]{14}\.json\.zst")
PIN_FILE = re.compile(r"pins/pin-[0-9a-z-]{1,40}\.json")
LABEL_FILE = re.compile(r"labels/[0-9a-f]{14}-(?:title|star)-[0-9]{1,15}\.json")
TOMBSTONE_FILE = re.compile(r"tombstones/[0-9a-f]{16}\.json\.zst")
RAW_FILE = re.compile(r"raw/\d{4}-\d\d/pk-[0-9a-f]{14}\.json\.zst")


class Message(Struct, omit_defaults=True, gc=False):
    """A prompt or a reply."""

    id: str
    role: Role
    time: Time
    text: str
    # Its line in the log. Hosts renumber their logs, so this is only a hint for people.
    line: int = 0
    # The ids of further log records whose text was appended.
    joined: tuple[str, ...] = ()
    # The parts that only repeat what the same turn searched memory for. They are not indexed.
    echo: tuple[TextRange, ...] = ()
    # The version of the redaction rules that the text went through.
    redaction: int = FIRST_REDACTION
    # The ids of the tombstones whose masks the text has.
    erased: tuple[str, ...] = ()


class Action(Struct, omit_defaults=True, gc=False):
    """A command that the agent ran, a file that it edited, an error that a call gave, or a commit that it made."""

    id: str
    time: Time
    kind: ActionKind
    # The command; the path, relative to the workspace if it is inside; the telling lines of the error; or the commit's
    # id, a space and its subject.
    text: str
    # These two are as in `Message`.
    redaction: int = FIRST_REDACTION
    erased: tuple[str, ...] = ()
    outcome: Outcome = ""
    # The lines that an edit added and removed, if they are known.
    added: int | None = None
    removed: int | None = None
    # For an error or a commit, the id of the command or edit that it came from, if that is an action too.
    source: str = ""


class Tokens(Struct, rename="camel", omit_defaults=True, frozen=True, gc=False):
    """What a model read and wrote. `input` leaves out the cached tokens, and `output` includes reasoning."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write


class ModelCall(Struct, omit_defaults=True, gc=False):
    """One request to a model."""

    id: str
    time: Time
    model: str
    # None if the host does not log them.
    tokens: Tokens | None = None


class Checkpoint(Struct, frozen=True, order=True):
    """A moment at which a session was saved, and the reason."""

    time: Time
    reason: CheckpointReason


class Pack(Versioned, kw_only=True):
    """A run of consecutive messages from one session, stored as one file."""

    format: int = 2
    id: str
    host: str
    session_id: str
    # The id of the session's previous pack.
    follows: str = ""
    title: str = ""
    # Whether the host gave the title. Otherwise the title is the start of the first prompt.
    titled_by_host: bool = False
    tags: list[str] = []
    messages: Annotated[list[Message], Meta(min_length=1)]
    actions: list[Action] = []
    checkpoints: list[Checkpoint] = []
    calls: list[ModelCall] = []
    # The git branch that the session was last on.
    branch: str = ""

    @property
    def start(self) -> int:
        return self.messages[0].time

    @property
    def file(self) -> str:
        month = time.strftime("%Y-%m", time.gmtime(self.start // 1000))
        return f"packs/{month}/{self.id}.json.zst"


class PinOrigin(Struct, rename="camel", frozen=True):
    """The moment of a conversation that a pin came from. It names no pack, because that may not be stored yet."""

    session_id: str
    # When the agent made the pin, or the time of the message that was pinned in the reader.
    time: Time


class Pin(Versioned, kw_only=True):
    """A text that the person or an agent chose to keep."""

    format: int = 2
    id: str
    time: Time
    text: str
    tags: list[str] = []
    # When it was last changed. Of two versions, the later one wins.
    edited: Time = 0
    # The ids of the tombstones whose masks its text and tags have.
    erased: tuple[str, ...] = ()
    origin: PinOrigin | None = None

    @property
    def file(self) -> str:
        return f"pins/{self.id}.json"


class Label(Versioned, kw_only=True):
    """A title or a star that the person gave a session, or took back.

    Each edit is a file of its own, so that a sync tool never puts an older one in the place of a newer one.
    """

    format: int = 1
    host: str
    session_id: str
    kind: LabelKind
    # When it was given. Of a session's labels of one kind, only the latest counts, and the others are deleted.
    time: Time
    # For a title: its text, or "" for the session's own title.
    title: Annotated[str, Meta(max_length=limits.GIVEN_TITLE_CHARS)] = ""
    # For a star: whether the session has it.
    starred: bool = False
    # As in `Message`.
    redaction: int = FIRST_REDACTION

    @property
    def file(self) -> str:
        digest = hashlib.blake2b(f"{self.host}\0{self.session_id}".encode(), digest_size=7).hexdigest()
        return f"labels/{digest}-{self.kind}-{self.time}.json"


class Stretch(Struct, rename="camel", omit_defaults=True):
    """The events of a session between two times."""

    session_id: str
    start: int
    end: int
    # Whether the session's log was read, and the tombstone names its events by id. The times then apply only to what
    # has no id from the host, so that later talk is kept whatever its date.
    listed: bool = False
    # The keys of events between these times that were not forgotten.
    spared: tuple[str, ...] = ()

    def covers(self, key: str, time: int) -> bool:
        if not self.start <= time <= self.end or key in self.spared:
            return False
        lacks_host_id = key.endswith("/") or f"/{BORROWED}" in key
        return lacks_host_id or not self.listed


class Masking(Struct, frozen=True, omit_defaults=True):
    """The positions of the forgotten parts in one wording of a text.

    A wording is one version of the text. Another parser or other redaction rules give another wording.
    """

    # These two identify the wording. The checksum is taken after masking, so it tells nothing of what was forgotten.
    length: int
    checksum: int
    ranges: tuple[TextRange, ...]
    # Whether this is the log's own wording, before redaction. If that has secrets, the checksum leaves out its letters.
    logged: bool = False


class Tombstone(Versioned, kw_only=True):
    """A record of what was forgotten. It never holds the forgotten text."""

    format: int = 2
    time: Time
    # The keys of the messages, other events and pins that were forgotten entirely.
    ids: list[str] = []
    # The forgotten parts of texts that otherwise remain, by key, for each wording that was known.
    # For a pin's tags, each tag is a wording.
    maskings: dict[str, list[Masking]] = {}
    # Tombstones of the older file format 1 have this in place of `maskings`. The ranges fit only texts that were stored
    # in that format.
    ranges: dict[str, list[TextRange]] = {}
    stretches: list[Stretch] = []
    # By the key of a session's title or star, the time up to which its labels were forgotten.
    labels: dict[str, int] = {}
    # True if the tombstone only keeps a removed pin from coming back.
    unpin: bool = False
    # The value of `READERS` when it was made. Later versions may find the same words in events that it does not name.
    readers: int = 1

    @property
    def file(self) -> str:
        digest = hashlib.blake2b(msgspec.json.encode(self), digest_size=8).hexdigest()
        return f"tombstones/{digest}.json.zst"


class RawEvent(Struct, rename="camel", omit_defaults=True, gc=False):
    """One event of a log, redacted. Unlike a message, it may be reasoning, a tool call or a tool's result."""

    id: str
    kind: EventKind
    time: Time
    text: str
    # For a tool call or its result: the tool's name, and the id that pairs the two.
    name: str = ""
    call_id: str = ""
    # These two are as in `Message`.
    redaction: int = FIRST_REDACTION
    erased: tuple[str, ...] = ()


class RawArchive(Versioned, kw_only=True):
    """All events behind one pack, redacted."""

    format: int = 2
    host: str
    session_id: str
    events: list[RawEvent]


# A piece of a conversation whose text is redacted, and may be masked.
Entry = TypeVar("Entry", Message, Action, RawEvent)


class Conversation(Struct):
    """Messages from an export, on their way into packs."""

    host: str
    session_id: str
    title: str
    messages: list[Message]


def pack_id(host: str, session: str, first_message: str) -> str:
    """A pack's id, from the id of its first message. It is the same on every machine and after every rebuild."""
    identity = f"{host}\0{session}\0{first_message}"
    return "pk-" + hashlib.blake2b(identity.encode(), digest_size=7).hexdigest()


def raw_file(pack_file: str) -> str:
    """The name of the raw archive that belongs to a pack's file."""
    return "raw" + pack_file.removeprefix("packs")
