"""The rule for which events of a session are stored. Recording and its dry run both apply it."""

from collections.abc import Container
from typing import Literal

from app.core.hosts import id_scope
from app.core.hosts.base import LogEvent
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Workspace

# The kinds of event that are messages.
MESSAGE_KINDS = ("user", "assistant")

# A message is "withheld" if it must not be stored, "known" if it is stored already, and otherwise "new".
MessageStatus = Literal["withheld", "known", "new"]


class EventFilter:
    """Decides which events of one session may be stored in one workspace."""

    def __init__(self, workspace: Workspace, forgotten: Forgotten, host: str, session: str) -> None:
        self._workspace = workspace
        self._forgotten = forgotten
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
        return "new"
