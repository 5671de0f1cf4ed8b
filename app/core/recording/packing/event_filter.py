"""The rule for which events of a session are stored. Recording and its dry run both apply it."""

from collections.abc import Container, Sequence
from typing import Literal

from msgspec.structs import replace

from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent
from app.core.records import REDACTION, Action, Entry, Message, Role
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Silence, Workspace
from app.core.text.secrets.redact import redact
from app.core.text.tags import one_line

# The kinds of event that are messages.
MESSAGE_KINDS = ("user", "assistant")
MAX_ACTION_CHARS = 300
MAX_BRANCH_CHARS = 200

# A message is "withheld" if it must not be stored, "known" if it is stored already, and otherwise "new".
MessageStatus = Literal["withheld", "known", "new"]


def is_rest_of_silent_turn(event: LogEvent, workspace: Workspace) -> bool:
    """Return whether an event that follows a withheld prompt belongs to a silence.

    Some hosts log a reply only when it is complete, so the log may have lacked it when the silence ended.
    """
    return event.kind != "user" and workspace.was_silent(event.time)


class EventFilter:
    """Decides which events of one session may be stored in one workspace."""

    def __init__(self, silences: Sequence[Silence], forgotten: Forgotten, host: str, session: str) -> None:
        """`silences` are those that apply to the session by their times. Tombstones name the events of the others."""
        self._silences = silences
        self._forgotten = forgotten
        self._host = host
        self._session = session
        self._id_scope = id_scope(host, session)
        # Most workspaces have no mute and no tombstone, which saves two checks for every event of an import.
        self._can_withhold = bool(silences or forgotten)

    def key(self, event: LogEvent) -> str:
        """Return the name of the event within the brain. A fork's copy of a message has the key of the original."""
        return self._id_scope + event.id

    def alias_key(self, message: LogEvent) -> str:
        return self._id_scope + message.alias

    def resolve_alias(self, message: LogEvent, stored_keys: Container[str]) -> None:
        """Give a message its other id, if it was stored or forgotten under that one and not under its own."""
        if not message.alias or self.key(message) in stored_keys:
            return
        key = self.alias_key(message)
        if key in stored_keys or self._forgotten.names(key):
            message.id = message.alias

    def is_withheld(self, event: LogEvent) -> bool:
        """Return whether the event was forgotten, or happened while the workspace was muted."""
        if not self._can_withhold:
            return False
        if self._forgotten.covers(self.key(event), self._session, event.time):
            return True
        return any(silence.covers(event.time) for silence in self._silences)

    def message_status(
        self, message: LogEvent, stored_keys: Container[str], erased: tuple[str, ...] = ()
    ) -> MessageStatus:
        """Classify a message, given the keys of the messages that the brain holds. Only a new one is stored."""
        if self.is_withheld(message):
            return "withheld"
        if self.key(message) in stored_keys:
            return "known"
        if self._forgotten.touches(self.key(message)) and not self.message(message, erased):
            return "withheld"  # A part of it was forgotten, and cannot be located in this version of its text.
        return "new"

    def message(self, event: LogEvent, erased: tuple[str, ...] = ()) -> Message | None:
        """Return a prompt or a reply redacted and masked, or None if it must not be stored.

        `erased` are the tombstones whose masks the event has already, because it comes from an export.
        """
        role: Role = "user" if event.kind == "user" else "assistant"
        message = Message(
            event.id, role, event.time, redact(event.text), event.line, redaction=REDACTION, erased=erased
        )
        return self._admit(message, original=event.text)

    def action(self, original: Action) -> Action | None:
        """Return an action redacted, masked and shortened, or None if it must not be stored."""
        redacted = redact(original.text)
        if original.kind == "error":  # It keeps its lines.
            from app.core.recording.work.error_lines import shortened_error  # slow to import, and most calls pass

            return self._admit(replace(original, text=shortened_error(redacted), redaction=REDACTION), original=None)
        action = replace(original, text=one_line(redacted, MAX_ACTION_CHARS), redaction=REDACTION)
        if admitted := self._admit(action, original=None):
            return admitted
        # A tombstone may know only the whole command, so that is masked before it is shortened.
        whole = self._admit(replace(action, text=on_one_line(redacted)), original=on_one_line(original.text))
        return replace(whole, text=one_line(whole.text, MAX_ACTION_CHARS)) if whole else None

    def branch(self, name: str) -> str:
        """Return a git branch's name redacted and shortened, or "" if the session's branch was forgotten."""
        is_kept = self._forgotten.keeps_branch(self._host, self._session)
        return one_line(redact(name), MAX_BRANCH_CHARS) if is_kept else ""

    def last_masking(self, event_id: str) -> int:
        """Return when a part of the event or action with this id was last forgotten, or -1."""
        return max(map(self._forgotten.time_of, self._forgotten.masking_ids(self._id_scope + event_id)), default=-1)

    def forgotten_words(self, event_id: str, original: str) -> set[str]:
        """Return what was forgotten in the log's text of an event or action. It is empty if that cannot be told."""
        return self._forgotten.masked_parts(self._id_scope + event_id, original)

    def _admit(self, entry: Entry, original: str | None) -> Entry | None:
        """Return the entry with its forgotten parts masked, or None if the tombstones drop it."""
        return self._forgotten.entry(self._host, self._session, entry, original) if self._can_withhold else entry


def on_one_line(action_text: str) -> str:
    return " ".join(action_text.split())
