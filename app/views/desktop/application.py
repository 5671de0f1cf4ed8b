"""The window together with the tray and the toast: what shows when, and what closing means."""

from types import TracebackType

from msgspec import Struct
from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from app.core.errors import describe
from app.core.i18n import _
from app.core.results import CheckpointInfo
from app.core.system.platform import WINDOWS
from app.models import jobs
from app.models.state import WindowState
from app.views.desktop.toast import Toast
from app.views.desktop.tray import Tray
from app.views.desktop.warm_up import WarmUp
from app.views.shell.main_window import MainWindow

START_AFRESH = 75
"""The event loop's exit code that asks for a new start in the tray."""
UNUSED_MS = 5 * 60_000
TRAY_WAIT_MS = 3000
"""At login the tray may start after us."""


class _Told(Struct):
    about_tray: bool = False


class DesktopApp(QObject):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self.state = state
        self.window = MainWindow(state)
        self.toast = Toast(state, self.window if QGuiApplication.platformName().startswith("wayland") else None)
        self.tray = Tray(state)
        self.tray.open_wanted.connect(self.show_window)
        self.tray.search_wanted.connect(self._search)
        self.tray.quit_wanted.connect(self.quit)
        self.window.quit_wanted.connect(self.quit)
        self.window.closed.connect(self._after_closing)
        state.checkpoints_made.connect(self._announce)
        state.bridge.failed.connect(self._tell_failure)
        self._warm_up = WarmUp(self.window)
        self._is_quitting = False
        self._faults: set[str] = set()
        self._unused = QTimer(self, singleShot=True, interval=UNUSED_MS)
        self._unused.timeout.connect(self._give_memory_back)

    @property
    def has_tray(self) -> bool:
        return not self.state.demo and Tray.isSystemTrayAvailable()

    def start(self, in_tray: bool) -> None:
        if not in_tray or not self.state.settings.recording:
            self.show_window()
        elif not self.has_tray:
            QTimer.singleShot(TRAY_WAIT_MS, self, self._stay_reachable)
        if self.state.demo:
            self.state.expect_backlog()
            self.state.bridge.in_process(self, jobs.fill_demo, self._enter_demo)
        else:
            self.tray.show()
            self.state.recording.start()

    def show_window(self) -> None:
        self.window.setWindowState(self.window.windowState() & ~Qt.WindowState.WindowMinimized)
        self.window.show()
        self.window.raise_()
        self.window.activateWindow()
        self._warm_up.start()
        self._unused.stop()

    def quit(self, code: int = 0) -> None:
        self._is_quitting = True
        self.window.close()
        self.toast.hide()
        self.tray.hide()
        QCoreApplication.exit(code)

    def report_fault(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """In place of a traceback. The window carries on."""
        if (cause := describe(error)) not in self._faults:  # one in painting comes again when the notice is painted
            self._faults.add(cause)
            self.state.bridge.failed.emit(_("Something went wrong: {cause}").format(cause=cause))

    def _enter_demo(self, workspace: str) -> None:
        self.state.choose_workspace(workspace)
        self.state.recording.start()

    def _search(self) -> None:
        self.show_window()
        self.window.focus_search()

    def _stay_reachable(self) -> None:
        if not self.has_tray:
            self.show_window()

    def _after_closing(self) -> None:
        if self._is_quitting:
            return
        if not self.has_tray or not self.state.settings.recording:
            self.quit()
            return
        if not WINDOWS:  # which pages an idle process out by itself, and cannot replace one
            self._unused.start()
        if not self.state.view.load("told", _Told).about_tray:
            self.state.view.save("told", _Told(about_tray=True))
            self._notify_system(_("Still recording"), _("Memory Calendar stays in the tray. Quit it from there."))

    def _give_memory_back(self) -> None:
        """Libraries and fonts cannot be unloaded, so a window that stays closed makes way for a new process."""
        if self.toast.isVisible() or not self.state.bridge.is_idle or self.state.percent_stored is not None:
            self._unused.start()
        else:
            self.quit(START_AFRESH)

    def _announce(self, checkpoints: list[CheckpointInfo]) -> None:
        is_new = not self.toast.timer.isActive()
        if self.toast.announce(checkpoints) and is_new:
            if self.state.settings.system_notifications or not self.toast.isVisible():
                self._notify_system(self.toast.message, self.toast.names)

    def _tell_failure(self, reason: str) -> None:
        if not self.window.isVisible():
            self._notify_system(_("Memory Calendar"), reason)

    def _notify_system(self, title: str, text: str) -> None:
        # Linux's notification services read the text as markup.
        self.tray.showMessage(title, text.replace("<", "‹").replace(">", "›"), self.tray.icon())
