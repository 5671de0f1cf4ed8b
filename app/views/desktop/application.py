"""Ties the main window, the tray icon and the toast together: when each one shows, and what closing the window does."""

from types import TracebackType

from msgspec import Struct
from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from app.core.errors import describe
from app.core.i18n import _
from app.core.operations.demo import fill_demo
from app.core.results import CheckpointInfo
from app.core.system.platform import WINDOWS
from app.models.state import WindowState
from app.views.desktop.toast import Toast
from app.views.desktop.tray import Tray
from app.views.desktop.warm_up import WarmUp
from app.views.shell.main_window import MainWindow

# The event loop's exit code that asks `launch.run` to restart the program in the tray.
RESTART_EXIT_CODE = 75
# The program restarts to free memory after its window has been closed for this long.
IDLE_RESTART_MS = 5 * 60_000
# How long to wait for a system tray, which at login may start later than this program.
TRAY_WAIT_MS = 3000


class _ShownHints(Struct):
    """The one-time hints that the user has already seen."""

    about_tray: bool = False


class DesktopApp(QObject):
    """The running desktop program. Create it, call `start`, and then run Qt's event loop."""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state = state
        self._is_quitting = False
        self._reported_causes: set[str] = set()

        self.window = MainWindow(state)
        # Wayland does not let a program position its own windows, so there the toast is part of the main window.
        is_wayland = QGuiApplication.platformName().startswith("wayland")
        self.toast = Toast(state, inside=self.window if is_wayland else None)
        self.tray = Tray(state)
        self._warm_up = WarmUp(self.window)
        self._restart_timer = QTimer(self, singleShot=True, interval=IDLE_RESTART_MS)

        self.tray.open_requested.connect(self.show_window)
        self.tray.search_requested.connect(self._open_search)
        self.tray.quit_requested.connect(self.quit)
        self.window.quit_requested.connect(self.quit)
        self.window.closed.connect(self._on_window_closed)
        self._restart_timer.timeout.connect(self._restart_if_idle)
        state.checkpoints_made.connect(self._announce_checkpoints)
        state.bridge.failed.connect(self._notify_failure)

    @property
    def has_tray(self) -> bool:
        """Whether the program can stay in the system tray. The demo never does."""
        return not self.state.demo and Tray.isSystemTrayAvailable()

    def start(self, in_tray: bool) -> None:
        """Show the program and start recording.

        With `in_tray` the window stays hidden, unless recording is off or the desktop has no tray.
        """
        if not in_tray or not self.state.settings.recording:
            self.show_window()
        elif not self.has_tray:
            QTimer.singleShot(TRAY_WAIT_MS, self, self._show_window_if_no_tray)

        if self.state.demo:
            self.state.expect_backlog()
            self.state.bridge.in_process(self, fill_demo, self._on_demo_filled)
        else:
            self.tray.show()
            self.state.recording.start()

    def show_window(self) -> None:
        """Bring the window to the front, even if it is closed or minimized."""
        self.window.setWindowState(self.window.windowState() & ~Qt.WindowState.WindowMinimized)
        self.window.show()
        self.window.raise_()
        self.window.activateWindow()
        self._warm_up.start()
        self._restart_timer.stop()

    def quit(self, code: int = 0) -> None:
        """Hide everything and end the event loop with `code`."""
        self._is_quitting = True
        self.window.close()
        self.toast.hide()
        self.tray.hide()
        QCoreApplication.exit(code)

    def report_exception(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """A `sys.excepthook` that shows an uncaught exception to the user, without a traceback, and carries on."""
        cause = describe(error)
        # Each cause is reported once, because an error in painting would recur when its own notice is painted.
        if cause in self._reported_causes:
            return
        self._reported_causes.add(cause)
        self.state.bridge.failed.emit(_("Something went wrong: {cause}").format(cause=cause))

    def _on_demo_filled(self, workspace_path: str) -> None:
        self.state.choose_workspace(workspace_path)
        self.state.recording.start()

    def _open_search(self) -> None:
        self.show_window()
        self.window.focus_search()

    def _show_window_if_no_tray(self) -> None:
        # With neither a tray icon nor a window, the user could not reach the program.
        if not self.has_tray:
            self.show_window()

    def _on_window_closed(self) -> None:
        """Keep recording in the tray if possible, and quit otherwise."""
        if self._is_quitting:
            return
        if not self.has_tray or not self.state.settings.recording:
            self.quit()
            return
        # Windows pages an idle process out by itself, and cannot replace a running process with a new one.
        if not WINDOWS:
            self._restart_timer.start()
        self._show_tray_hint_once()

    def _show_tray_hint_once(self) -> None:
        hints = self.state.view.load("told", _ShownHints)
        if hints.about_tray:
            return
        self.state.view.save("told", _ShownHints(about_tray=True))
        self._notify_system(_("Still recording"), _("Memory Calendar stays in the tray. Quit it from there."))

    def _restart_if_idle(self) -> None:
        """Restart in the tray to free memory, since libraries and fonts cannot be unloaded.

        While the toast is showing, a job is running, logs are being stored or the model is being installed,
        try again later instead.
        """
        is_storing = self.state.percent_stored is not None
        is_working = not self.state.bridge.is_idle or self.state.meaning.installer.is_running
        if self.toast.isVisible() or is_working or is_storing:
            self._restart_timer.start()
        else:
            self.quit(RESTART_EXIT_CODE)

    def _announce_checkpoints(self, checkpoints: list[CheckpointInfo]) -> None:
        """Show the toast. A system notification accompanies a new toast, but not an update to one that is showing."""
        was_showing = self.toast.hide_timer.isActive()
        is_announced = self.toast.announce(checkpoints)
        if was_showing or not is_announced:
            return
        # A toast inside a closed window cannot be seen, so the notification replaces it whatever the setting.
        if self.state.settings.system_notifications or not self.toast.isVisible():
            self._notify_system(self.toast.message, self.toast.workspace_names)

    def _notify_failure(self, reason: str) -> None:
        # A visible window shows the failure itself.
        if not self.window.isVisible():
            self._notify_system(_("Memory Calendar"), reason)

    def _notify_system(self, title: str, text: str) -> None:
        # Linux's notification services read the text as markup.
        plain_text = text.replace("<", "‹").replace(">", "›")
        self.tray.showMessage(title, plain_text, self.tray.icon())
