"""Gives each pack the git branch that its session was last on."""

from app.core.hosts.base import LogEvent
from app.core.recording.packing.event_filter import EventFilter
from app.core.recording.packing.revision import Revision
from app.core.recording.packing.session_packs import SessionPacks


class BranchMarker:
    """A pack gets a branch only with an event that it keeps, so never one that was visited only while muted."""

    def __init__(self, packs: SessionPacks, event_filter: EventFilter, revision: Revision) -> None:
        self._packs = packs
        self._filter = event_filter
        self._revision = revision
        # By pack id.
        self._branches: dict[str, str] = {}

    def safe_name(self, event: LogEvent) -> str:
        """Return the name in a "branch" event as it may be stored, or "" if it may not."""
        return "" if self._revision.may_repeat_forgotten_words(event.time) else self._filter.branch(event.text)

    def mark(self, pack_id: str, branch: str) -> None:
        if branch:
            self._branches[pack_id] = branch

    def flush(self) -> None:
        """Give each marked pack its latest branch. A log that is read again thus changes no pack."""
        for pack_id, branch in self._branches.items():
            pack = self._packs.get(pack_id)
            if pack and pack.branch != branch:
                pack.branch = branch
                self._packs.mark_filled_in(pack)
        self._branches = {}
