"""The rule for which events of a session are stored. Recording and its dry run both apply it."""

from collections.abc import Container
from typing import Literal

from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent
from app.core.records import REDACTION, Entry, Message, Role
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Workspace
from app.core.text.secrets.redact import redact

# The kinds of event that are messages.
MESSAGE_KINDS = ("user", "assistant")

# A message is "withheld" if it must not be stored, "known" if it is stored already, and otherwise "new".
MessageStatus = Literal["withheld", "known", "new"]


class EventFilter:
    """Decides which events of one session may be stored in one workspace."""

    def __init__(self, workspace: Workspace, forgotten: Forgotten, host: str, session: str) -> None:
        self._workspace = workspace
        self._forgotten = forgotten
        self._host = host
        self._session = session
        self._id_scope = id_scope(host, session)
        # Most workspaces have no mute and no tombstone, which saves two checks for every event of an import.
        self._can_withhold = bool(workspace.silences or forgotten)

    def key(self, event: LogEvent) -> str:
        """Return the name of the event within the brain. A fork's copy of a message has the key of the original."""
        return self._id_scope + event.id

    def is_withheld(self, event: LogEvent) -> bool:
        """Return whether the event was forgotten, or happened while the workspace was muted."""
        if not self._can_withhold:
            return False
        if self._forgotten.covers(self.key(event), self._session, event.time):
            return True
        return self._workspace.was_silent(event.time)

    def message_status(self, message: LogEvent, stored_keys: Container[str]) -> MessageStatus:
        """Classify a message, given the keys of the messages that the brain holds. Only a new one is stored."""
        if self.is_withheld(message):
            return "withheld"
        if self.key(message) in stored_keys:
            return "known"
        if self._forgotten.touches(self.key(message)) and not self.admit(message_of(message)):
            return "withheld"  # A part of it was forgotten, in a wording other than this one.
        return "new"

    def admit(self, entry: Entry) -> Entry | None:
        """Return a new message or action with its forgotten parts masked, or None if it must not be stored."""
        return self._forgotten.entry(self._host, self._session, entry) if self._can_withhold else entry

    def masking_ids(self, entry: Entry) -> tuple[str, ...]:
        """Return the ids of the tombstones that mask a part of a message or an action."""
        return self._forgotten.masking_ids(self._id_scope + entry.id)


def message_of(event: LogEvent) -> Message:
    """Return the redacted message for a prompt or a reply."""
    role: Role = "user" if event.kind == "user" else "assistant"
    return Message(event.id, role, event.time, redact(event.text), event.line, redaction=REDACTION)
