"""What a page is, and what it may ask of the window."""

from collections.abc import Callable
from typing import ClassVar, Protocol

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from app.models.state import WindowState
from app.views.widgets.panels import Pane


class Shell(Protocol):
    state: WindowState

    @property
    def page(self) -> "Page": ...

    def show_page(self, name: str) -> "Page": ...

    def open_item(self, id: str, brain: str) -> None:
        """Show a pack, pin or note in a reader that slides over the page."""

    def search(self, query: str) -> None: ...

    def notify(
        self, text: str, action: str = "", on_action: Callable[[], object] | None = None, error: bool = False
    ) -> None:
        """Ctrl+Z takes the action too."""

    def copy(self, text: str) -> None: ...


class Page(Pane):
    """Made when first shown, and made anew when the language changes."""

    keys: ClassVar[tuple[tuple[str, str], ...]] = ()
    """For the list of shortcuts: the keys, and what they do, marked with `N_`."""
    summary_changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.shell = shell
        self.state = shell.state
        self.bridge = shell.state.bridge
        self.summary = ""
        self._is_stale = True
        self.state.memory_changed.connect(self.invalidate)
        self.state.scope_changed.connect(self.invalidate)

    def refresh(self) -> None:
        """Load what the page shows. Called only while it is visible, and when memory or the workspace has changed."""

    def invalidate(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self.refresh()

    def set_summary(self, text: str) -> None:
        """For the status bar, in place of the number of packs."""
        self.summary = text
        self.summary_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.invalidate()
