"""Looks for the logs of hosts that came with an update, and that the user has not been asked about."""

from PySide6.QtCore import QObject, QTimer, Signal

from app.core.hosts import HOSTS
from app.core.operations.memory import Memory
from app.core.operations.recording import new_hosts
from app.core.system.polling import PollInterval
from app.models.state import WindowState

# How often to check whether a look is due.
TICK_MS = 1000


class NewHosts(QObject):
    """Keeps in `ids` the hosts that the window should offer to record.

    It polls, because the recording process does not watch a host that is not recorded.
    """

    changed = Signal()

    def __init__(self, parent: QObject, state: WindowState) -> None:
        super().__init__(parent)
        self.ids: list[str] = []
        self._state = state
        self._is_looking = False
        self._interval = PollInterval(shortest_seconds=2, longest_seconds=60)
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._look_if_due)
        state.settings_changed.connect(self._drop_answered)

    def start(self) -> None:
        """Look now, and again from time to time until `stop`."""
        self._timer.start()
        self._look()

    def stop(self) -> None:
        self._timer.stop()

    def _look_if_due(self) -> None:
        if self._interval.is_due:
            self._look()

    def _look(self) -> None:
        settings = self._state.settings
        has_unanswered_host = not settings.hosts.keys() >= HOSTS.keys()
        if settings.recording and has_unanswered_host and not self._state.demo and not self._is_looking:
            self._is_looking = True
            # A failure changes nothing, and the next look tries again.
            self._state.bridge.read(self, self._scan, self._take_found, lambda _error: self._take_found(self.ids))

    def _scan(self, memory: Memory) -> list[str]:
        """Return the ids of the new hosts that have logs. This runs off the GUI thread."""
        with self._interval.running():
            return new_hosts(memory)

    def _take_found(self, found: list[str]) -> None:
        self._is_looking = False
        self._offer(found)

    def _drop_answered(self) -> None:
        self._offer(self.ids)

    def _offer(self, found: list[str]) -> None:
        unanswered = [host for host in found if host not in self._state.settings.hosts]
        if unanswered != self.ids:
            self.ids = unanswered
            self.changed.emit()
