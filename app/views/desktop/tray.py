"""The icon in the system tray, and its menu."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from app.core.i18n import _, language
from app.models.state import WindowState
from app.views.widgets.menus import item_text

MAX_LISTED_WORKSPACES = 12


class _MuteItem(NamedTuple):
    """A workspace in the Mute submenu."""

    name: str
    path: str
    muted: bool


class Tray(QSystemTrayIcon):
    """The tray icon. A click asks for the window, and the menu can also search, checkpoint, mute and quit."""

    open_requested = Signal()
    search_requested = Signal()
    quit_requested = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__(QGuiApplication.windowIcon())
        self._state = state
        self.menu = QMenu()
        self._mute_menu = QMenu(self.menu)
        # What the menu was last built from.
        self._menu_language: str | None = None
        self._mute_items: list[_MuteItem] = []
        self.setContextMenu(self.menu)

        self.activated.connect(self._on_activation)
        # Muting from the menu changes the status at once, and the menu must not be rebuilt under that click.
        state.status_changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        state.scope_changed.connect(self._refresh)
        state.settings_changed.connect(self._refresh)
        self._refresh()

    def _on_activation(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.open_requested.emit()

    def _refresh(self) -> None:
        """Rebuild the menu, but only if its contents have changed, because the user may have it open."""
        mute_items = self._list_workspaces()
        if language() == self._menu_language and mute_items == self._mute_items:
            return
        self._menu_language = language()
        self._mute_items = mute_items
        self.setToolTip(_("Memory Calendar"))
        self._build_menu()

    def _list_workspaces(self) -> list[_MuteItem]:
        """Return the workspaces for the Mute submenu, sorted by name. The current one is always among them."""
        current_path = self._state.scope.path
        current_first = sorted(self._state.status.workspaces, key=lambda workspace: workspace.path != current_path)
        listed = current_first[:MAX_LISTED_WORKSPACES]
        items = [_MuteItem(workspace.name, workspace.path, workspace.muted) for workspace in listed]
        return sorted(items, key=lambda item: (item.name.casefold(), item.name, item.path))

    def _build_menu(self) -> None:
        self.menu.clear()
        self.menu.addAction(_("Open Memory Calendar"), self.open_requested.emit)
        self.menu.addAction(_("Search…"), self.search_requested.emit)
        self.menu.addSeparator()
        self.menu.addAction(_("Checkpoint now"), self._state.make_checkpoint)
        self._build_mute_menu()
        mute_action = self.menu.addMenu(self._mute_menu)
        mute_action.setEnabled(bool(self._mute_items))
        self.menu.addSeparator()
        self.menu.addAction(_("Quit"), self.quit_requested.emit)

    def _build_mute_menu(self) -> None:
        self._mute_menu.clear()
        self._mute_menu.setTitle(_("Mute"))
        for item in self._mute_items:
            action = self._mute_menu.addAction(item_text(item.name))
            action.setCheckable(True)
            action.setChecked(item.muted)
            action.toggled.connect(partial(self._state.set_muted, item.path))
