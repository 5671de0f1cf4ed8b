"""Loads code and data ahead of time, so that the first search and the first visit to each page are fast."""

from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCursor

from app.core.operations.access import EVERYWHERE
from app.core.operations.memory import Memory
from app.core.operations.search import search
from app.core.search_options import SearchOptions
from app.views.shell.main_window import ALL_PAGES, MainWindow

STEP_INTERVAL_MS = 400
# It has a date ("yesterday"), a Chinese word and an English word, so a search for it loads the code for all three.
WARM_UP_QUERY = "昨天预热 warming"


class WarmUp(QTimer):
    """A timer that first runs a search in the background, then imports one page on each tick while the user is idle.

    It stops when it is done or the window is hidden. Starting it again resumes the work.
    """

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, interval=STEP_INTERVAL_MS)
        self._window = window
        self._pages_to_import = list(ALL_PAGES.values())
        self._has_started_search = False
        self._last_pointer = QCursor.pos()
        self.timeout.connect(self._step)

    def _step(self) -> None:
        state = self._window.state
        pointer = QCursor.pos()
        has_pointer_moved = pointer != self._last_pointer
        self._last_pointer = pointer

        if not self._pages_to_import or not self._window.isVisible():
            self.stop()
        elif not self._has_started_search:
            self._has_started_search = True
            state.bridge.read(self, _warm_up_search, _ignore, _ignore)
        elif state.settings.recording and not has_pointer_moved and not self._is_busy():
            # Pages are imported on the GUI thread, because PySide sets up its types when they are first named.
            entry = self._pages_to_import.pop()
            entry.load()

    def _is_busy(self) -> bool:
        """Return whether background work is running or the user may be typing a search."""
        state = self._window.state
        is_storing = state.percent_stored is not None
        return not state.bridge.is_idle or is_storing or self._window.top_bar.field.hasFocus()


def _warm_up_search(memory: Memory) -> None:
    search(memory, EVERYWHERE, WARM_UP_QUERY, SearchOptions(limit=1, submitted=False))
    # pyqtgraph needs numpy, which unlike the pages can be imported off the GUI thread.
    import_module("numpy")


def _ignore(_result_or_error: object) -> None:
    pass
