"""Gives a session's packs their git branch. A pack gets one only with talk that it keeps."""

from collections.abc import Callable, Iterable
from zlib import crc32

from msgspec import Struct

from app.core.hosts.base import LogEvent
from app.core.recording.packing.event_filter import EventFilter
from app.core.recording.packing.revision import Revision
from app.core.recording.packing.session_packs import SessionPacks


class BranchState(Struct, omit_defaults=True):
    """It is saved with a log's read position, so it holds no name: that may be of muted or forgotten talk."""

    # The checksum of the name of the branch that the session is on, or 0.
    checksum: int = 0
    # The id of the latest pack that was given it.
    pack: str = ""


class BranchPacker:
    def __init__(
        self,
        packs: SessionPacks,
        event_filter: EventFilter,
        revision: Revision,
        state: BranchState,
        read_log: Callable[[], Iterable[LogEvent]],
    ) -> None:
        """`read_log` gives the log's events from its start. `state` is updated in place."""
        self._packs = packs
        self._filter = event_filter
        self._revision = revision
        self._state = state
        self._read_log = read_log
        # The name that `state` has the checksum of. None until it is needed.
        self._name: str | None = None
        # By pack id, the branch that the latest message or tool call was on.
        self._waiting: dict[str, str] = {}
        # The branch of a host that keeps only the present one.
        self._present = ""
        # By id, the packs of the talk since any was withheld, and whether each has gained a message.
        self._latest_packs: dict[str, bool] = {}

    def on_branch(self, event: LogEvent) -> None:
        is_in_doubt = self._revision.may_repeat_forgotten_words(event.time)
        name = "" if is_in_doubt else self._filter.branch(event.text)
        if event.is_present:
            self._present = name
        else:
            self._name = name
            self._state.checksum = _checksum(name)

    def on_kept_talk(self, pack_id: str, *, is_new: bool = False) -> None:
        if not pack_id:
            return
        if is_new or pack_id not in self._latest_packs:
            self._latest_packs[pack_id] = is_new
        if self._name is None:
            self._name = self._recover_name()
            self._state.checksum = _checksum(self._name)
        if self._name:
            self._waiting[pack_id] = self._name
            self._state.pack = pack_id

    def on_withheld_talk(self) -> None:
        self._latest_packs = {}

    def on_end_of_log(self) -> bool:
        """Take the present branch for the latest talk, and return whether there is anything to `flush`.

        It tells nothing of the talk before a mute, nor of a pack that has a branch and has not grown.
        """
        if self._present:
            for pack_id, has_grown in self._latest_packs.items():
                pack = self._packs.get(pack_id)
                if pack and (has_grown or not pack.branch):
                    self._waiting[pack_id] = self._present
        return bool(self._waiting)

    def flush(self) -> None:
        for pack_id, branch in self._waiting.items():
            pack = self._packs.get(pack_id)
            if pack and pack.branch != branch:
                pack.branch = branch
                self._packs.mark_filled_in(pack)
        self._waiting = {}

    def _recover_name(self) -> str:
        """Return the branch that an earlier reading ended on. If no pack was given it, only the log has it."""
        checksum = self._state.checksum
        if not checksum:
            return ""
        pack = self._packs.get(self._state.pack)
        if pack and _checksum(pack.branch) == checksum:
            return pack.branch
        names = (self._filter.branch(event.text) for event in self._read_log() if event.kind == "branch")
        return next((name for name in names if _checksum(name) == checksum), "")


def _checksum(name: str) -> int:
    return crc32(name.encode(errors="replace"))
