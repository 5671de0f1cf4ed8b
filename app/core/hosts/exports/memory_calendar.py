"""Reads Memory Calendar's own export, which has a line of JSON for each message or pin. See docs/formats.md."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from app.core.hosts.values import MAX_TOKENS, iso_time
from app.core.i18n import _
from app.core.records import (
    PACK_FILE,
    PIN_FILE,
    Action,
    ActionKind,
    Checkpoint,
    CheckpointReason,
    Label,
    Message,
    ModelCall,
    Outcome,
    Pack,
    Pin,
    PinOrigin,
    TextRange,
    Tokens,
    pack_id,
)
from app.core.text.tags import TITLE_CHARS, one_line

# Every line has this key. Its value is the same for the messages of one pack, and null for a pin.
PACK_KEY = "packageId"
# A number of lines.
Count = Annotated[int, Meta(ge=0, lt=2**32)]


class ExportAction(Struct, kw_only=True, omit_defaults=True):
    """An `Action` with its time in ISO 8601."""

    id: str
    time: str
    kind: ActionKind
    text: str
    erased: tuple[str, ...] = ()
    outcome: Outcome = ""
    added: Count | None = None
    removed: Count | None = None
    source: str = ""


class ExportCall(Struct, kw_only=True, omit_defaults=True):
    """A `ModelCall` with its time in ISO 8601."""

    id: str
    time: str
    model: str
    tokens: Tokens | None = None


class ExportCheckpoint(Struct, kw_only=True):
    """A `Checkpoint` with its time in ISO 8601."""

    time: str
    reason: CheckpointReason


class ExportOrigin(Struct, rename="camel", kw_only=True):
    """A `PinOrigin` with its time in ISO 8601."""

    session_id: str
    time: str


class ExportLine(Struct, rename="camel", kw_only=True, omit_defaults=True):
    """A message, with what describes its pack, or a pin."""

    workspace: str
    host: str | None
    session_id: str | None
    package_id: str | None
    id: str
    title: str
    role: Literal["user", "assistant", "pin"]
    time: str
    text: str
    # Only a pin has these. A pack's tags are made from its text.
    tags: list[str] = []
    origin: ExportOrigin | None = None
    # The pack's own title, where it is not the session's, which is `title`.
    pack_title: str | None = None
    titled_by_host: bool = False
    # The title and the star that the person gave the session, and when each was last given or taken back.
    given_title: str = ""
    title_edited: str = ""
    starred: bool = False
    star_edited: str = ""
    follows: str = ""
    branch: str = ""
    line: int = 0
    joined: tuple[str, ...] = ()
    echo: tuple[TextRange, ...] = ()
    erased: tuple[str, ...] = ()
    # What happened between this message and the next.
    actions: list[ExportAction] = []
    checkpoints: list[ExportCheckpoint] = []
    calls: list[ExportCall] = []


def read_entry(records: list[Any]) -> Pack | Pin:
    """Read the lines of one pack, or the one line of a pin. Raises `ValueError` if they are neither."""
    lines = msgspec.convert(records, list[ExportLine])
    if lines[0].role == "pin":
        return _pin(lines[0])
    return _pack(lines)


def read_labels(record: Any) -> list[Label]:
    """Read the title and the star that the person gave a session, from a line of one of its packs."""
    line = msgspec.convert(record, ExportLine)
    host = line.host or ""
    session = line.session_id or ""
    labels = []
    if line.title_edited:
        time = iso_time(line.title_edited)
        labels.append(Label(host=host, session_id=session, kind="title", time=time, title=line.given_title))
    if line.star_edited:
        time = iso_time(line.star_edited)
        labels.append(Label(host=host, session_id=session, kind="star", time=time, starred=line.starred))
    return labels


def _pin(line: ExportLine) -> Pin:
    pin = Pin(id=line.id, time=iso_time(line.time), text=line.text, tags=line.tags, erased=line.erased)
    if line.origin:
        pin.origin = PinOrigin(line.origin.session_id, iso_time(line.origin.time))
    # A pin's id becomes the name of its file, so it must not be able to name any other path.
    if not PIN_FILE.fullmatch(pin.file):
        raise ValueError(_("not a conversation"))
    return pin


def _pack(lines: list[ExportLine]) -> Pack:
    first = lines[0]
    if not first.host or not first.session_id:
        raise ValueError(_("not a conversation"))
    messages = [_message(line) for line in lines if line.role != "pin"]
    pack = Pack(
        id=first.package_id or "",
        host=first.host,
        session_id=first.session_id,
        follows=first.follows,
        title=first.title if first.pack_title is None else first.pack_title,
        titled_by_host=first.titled_by_host,
        messages=messages,
        actions=[_action(action) for line in lines for action in line.actions],
        checkpoints=[_checkpoint(checkpoint) for line in lines for checkpoint in line.checkpoints],
        calls=[_call(call) for line in lines for call in line.calls],
        branch=first.branch,
    )
    if not pack.titled_by_host and pack.title == _start_of_first_prompt(messages):
        pack.title = ""
    # A pack's id also names its file, and lines that a script wrote may have any id.
    if not PACK_FILE.fullmatch(pack.file):
        pack.id = pack_id(pack.host, pack.session_id, first.id)
    return pack


def _start_of_first_prompt(messages: list[Message]) -> str:
    """Return the title that older releases made for a pack: the start of its first prompt.

    Release 0.1 did not export `titled_by_host`, so such a title can only be recognized by its text.
    """
    first = next((message for message in messages if message.role == "user"), messages[0])
    return one_line(first.text, TITLE_CHARS)


def _message(line: ExportLine) -> Message:
    return Message(
        id=line.id,
        role="user" if line.role == "user" else "assistant",
        time=iso_time(line.time),
        text=line.text,
        line=line.line,
        joined=line.joined,
        echo=line.echo,
        erased=line.erased,
    )


def _action(action: ExportAction) -> Action:
    return Action(
        id=action.id,
        time=iso_time(action.time),
        kind=action.kind,
        text=action.text,
        erased=action.erased,
        outcome=action.outcome,
        added=action.added,
        removed=action.removed,
        source=action.source,
    )


def _call(call: ExportCall) -> ModelCall:
    counts = msgspec.structs.astuple(call.tokens) if call.tokens else ()
    if not all(0 <= count < MAX_TOKENS for count in counts):
        raise ValueError(_("not a conversation"))
    return ModelCall(call.id, iso_time(call.time), call.model, call.tokens)


def _checkpoint(checkpoint: ExportCheckpoint) -> Checkpoint:
    return Checkpoint(iso_time(checkpoint.time), checkpoint.reason)
