"""The base class of pages, and the interface through which a page uses the main window."""

from collections.abc import Callable
from typing import ClassVar, Protocol

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from app.models.state import WindowState
from app.views.widgets.panels import Pane


class Shell(Protocol):
    """What a page may ask of the main window."""

    state: WindowState

    @property
    def page(self) -> "Page":
        """The page that is showing."""

    def show_page(self, name: str) -> "Page":
        """Switch to the page with this name, and return it."""

    def open_item(self, id: str, brain: str, cursor: str | None = None) -> None:
        """Show a pack, pin or note in a reader that slides over the page."""

    def search(self, query: str) -> None:
        """Show the results of a search for `query`."""

    def notify(
        self, text: str, action: str = "", on_action: Callable[[], object] | None = None, error: bool = False
    ) -> None:
        """Show a notice. If `action` is given, a button with that caption calls `on_action`, and so does Ctrl+Z."""

    def copy(self, text: str) -> None:
        """Put `text` on the clipboard."""


class Page(Pane):
    """One page of the main window. It is created when first shown, and again when the language changes."""

    # The page's rows in the list of shortcuts. Each is a pair of the keys and what they do, marked with `N_`.
    keys: ClassVar[tuple[tuple[str, str], ...]] = ()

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
        """Load what the page shows.

        This is called when memory or the current workspace has changed, but only while the page is visible.
        """

    def invalidate(self) -> None:
        """Refresh the page at once if it is visible, and otherwise when it is next shown."""
        if self.isVisible():
            self._is_stale = False
            self.refresh()
        else:
            self._is_stale = True

    def set_summary(self, text: str) -> None:
        """Set the text that the status bar shows in place of the number of packs."""
        self.summary = text
        self.summary_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.invalidate()


def show_agents(shell: Shell) -> None:
    """Show the section of the settings in which agents are connected."""
    _show_settings(shell, "agents")


def show_meaning(shell: Shell) -> None:
    """Show the section of the settings in which the model for search by meaning is installed."""
    _show_settings(shell, "meaning")


def _show_settings(shell: Shell, section: str) -> None:
    shell.show_page("settings").list.select(section)  # type: ignore[attr-defined]
