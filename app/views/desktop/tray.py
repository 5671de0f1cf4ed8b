"""The icon in the system tray, and its menu."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from app.core.i18n import _, language
from app.models.state import WindowState
from app.views.widgets.menus import item_text

LISTED_WORKSPACES = 12


class Tray(QSystemTrayIcon):
    open_wanted = Signal()
    search_wanted = Signal()
    quit_wanted = Signal()

    def __init__(self, state: WindowState) -> None:
        super().__init__(QGuiApplication.windowIcon())
        self._state = state
        self.menu = QMenu()
        self._listed = object()
        self._mutes = QMenu(self.menu)
        self.setContextMenu(self.menu)
        self.activated.connect(self._on_activation)
        for signal in (state.status_changed, state.scope_changed, state.settings_changed):
            signal.connect(self._fill)
        self._fill()

    def _on_activation(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.open_wanted.emit()

    def _fill(self) -> None:
        """Only when something in it has changed: the menu may be open."""
        state = self._state
        first = sorted(state.status.workspaces, key=lambda w: w.path != state.scope.path)[:LISTED_WORKSPACES]
        workspaces = sorted((w.name.casefold(), w.name, w.path, w.muted) for w in first)
        if (listed := (language(), workspaces)) == self._listed:
            return
        self._listed = listed
        self.setToolTip(_("Memory Calendar"))
        self.menu.clear()
        self._mutes.clear()
        self.menu.addAction(_("Open Memory Calendar"), self.open_wanted.emit)
        self.menu.addAction(_("Search…"), self.search_wanted.emit)
        self.menu.addSeparator()
        self.menu.addAction(_("Checkpoint now"), state.make_checkpoint)
        self._mutes.setTitle(_("Mute"))
        self.menu.addMenu(self._mutes).setEnabled(bool(workspaces))
        for _order, name, path, muted in workspaces:
            action = self._mutes.addAction(item_text(name))
            action.setCheckable(True)
            action.setChecked(muted)
            action.toggled.connect(partial(state.set_muted, path))
        self.menu.addSeparator()
        self.menu.addAction(_("Quit"), self.quit_wanted.emit)
