"""Starts the window. Qt is imported late, so that a missing system library can be named in one line."""

import gc
import os
import signal
import socket
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from app.core.errors import UserError, describe
from app.core.i18n import _, language
from app.core.memory import Memory
from app.core.resources import resource
from app.core.system.folders import APP_NAME, Folders

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 libgssapi-krb5-2 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 fonts-noto-cjk"
)
SWITCH_SECONDS = 0.0002
"""The GUI thread waits this long for the interpreter each time Qt calls it while a read is running."""


def run(tray: bool = False, demo: bool = False) -> int:
    try:
        application = _start_qt()
        from app.views.desktop.instance import SingleInstance
    except ImportError as error:
        raise UserError(_lacking_libraries(str(error))) from None
    with _failure_shown(), ExitStack() as stack:
        if demo:
            temporary = stack.enter_context(TemporaryDirectory(prefix=f"{APP_NAME}-demo-", ignore_cleanup_errors=True))
            folders = Folders.inside(Path(temporary).resolve())
            instance = None
            with Memory(folders).settings_file.edit() as settings:
                settings.language = "zh" if language() == "zh" else "en"
        else:
            folders = Folders.of_user()
            instance = SingleInstance(folders.data)
            if not instance.claim(summon=not tray):
                return 0
            stack.callback(instance.release)

        from app.models.state import WindowState
        from app.views.desktop.application import START_AFRESH, DesktopApp

        sys.setswitchinterval(SWITCH_SECONDS)
        state = WindowState(folders, demo)
        stack.callback(state.close)
        desktop = DesktopApp(state)
        if instance:
            instance.summoned.connect(desktop.show_window)
        if not os.environ.get("MEMORY_CALENDAR_DEBUG"):
            sys.excepthook = desktop.report_fault
        _quit_on_signals(stack, application, desktop.quit)
        desktop.start(in_tray=tray)
        gc.freeze()  # collections then skip all that starting made, and stay too short to be felt
        code = application.exec()
    if code == START_AFRESH:
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:], *([] if tray else ["--tray"])])
    return code


@contextmanager
def _failure_shown() -> Iterator[None]:
    """Started from an icon, nobody would see the line on stderr."""
    try:
        yield
    except Exception as error:
        if not _is_stderr_read():
            from PySide6.QtCore import Qt
            from PySide6.QtWidgets import QMessageBox

            box = QMessageBox(QMessageBox.Icon.Warning, _("Memory Calendar"), describe(error))
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.exec()
        raise


def _is_stderr_read() -> bool:
    """By a person at a terminal, or by a program through a pipe."""
    return bool(sys.stderr) and (sys.stderr.isatty() or stat.S_ISFIFO(os.fstat(sys.stderr.fileno()).st_mode))


def _start_qt() -> "QApplication":
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from app.views.common.launcher import ICON

    said: list[str] = []

    def listen(kind: QtMsgType, _context: object, message: str) -> None:
        said.append(message)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts when this returns
            print(_why_qt_failed(said), file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(listen)
    application = QApplication([APP_NAME])
    qInstallMessageHandler(None)
    application.setApplicationName(APP_NAME)
    application.setDesktopFileName(APP_NAME)
    application.setWindowIcon(QIcon(str(resource(ICON))))
    application.setQuitOnLastWindowClosed(False)
    return application


def _why_qt_failed(said: list[str]) -> str:
    if any("connect to display" in line or "wl_display" in line for line in said):
        return _("The display cannot be reached. Check DISPLAY, or use the command line: `memory-calendar --help`.")
    return _lacking_libraries(said[0])


def _lacking_libraries(cause: str) -> str:
    text = _("The window cannot start ({cause}). On Debian or Ubuntu, run: {command}")
    return text.format(cause=" ".join(cause.split()).rstrip("."), command=f"sudo apt-get install {DEBIAN_PACKAGES}")


def _quit_on_signals(stack: ExitStack, application: "QApplication", quit: Callable[[], None]) -> None:
    """Python sees a signal only when it runs, so the signal also wakes Qt through a socket."""
    from PySide6.QtCore import QSocketNotifier

    inlet, outlet = map(stack.enter_context, socket.socketpair())
    inlet.setblocking(False)
    signal.set_wakeup_fd(inlet.fileno())
    stack.callback(signal.set_wakeup_fd, -1)
    notifier = QSocketNotifier(outlet.fileno(), QSocketNotifier.Type.Read, application)
    notifier.activated.connect(lambda: quit())
    stack.callback(notifier.setEnabled, False)
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda _number, _frame: None)
