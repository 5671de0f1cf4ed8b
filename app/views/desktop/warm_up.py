"""Does in quiet moments what would make the first search, or a page's first showing, slow."""

from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCursor

from app.core.memory import Memory
from app.core.recall.options import SearchOptions
from app.core.recall.search import search
from app.views.shell.main_window import ENTRIES, MainWindow

PAUSE_MS = 400


class WarmUp(QTimer):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, interval=PAUSE_MS)
        self._window = window
        self._pages = list(ENTRIES.values())
        self._is_core_warm = False
        self._pointer = QCursor.pos()
        self.timeout.connect(self._step)

    def _step(self) -> None:
        window = self._window
        state = self._window.state
        is_busy = not state.bridge.is_idle or state.percent_stored is not None or window.top_bar.field.hasFocus()
        is_busy |= self._pointer != QCursor.pos()
        self._pointer = QCursor.pos()
        if not self._pages or not window.isVisible():
            self.stop()
        elif not self._is_core_warm:
            self._is_core_warm = True
            state.bridge.read(self, _warm_core, lambda _nothing: None, lambda _reason: None)
        elif state.settings.recording and not is_busy:
            self._pages.pop().load()  # on this thread, because PySide sets up its types as they are first named


def _warm_core(memory: Memory) -> None:
    search(memory, None, "昨天预热 warming", SearchOptions(limit=1, submitted=False))
    import_module("numpy")  # for pyqtgraph
