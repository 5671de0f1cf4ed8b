"""Starts the desktop program and runs it until it quits.

Qt is imported inside the functions, so that a missing system library is reported in one line, not as a traceback.
"""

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
from typing import TYPE_CHECKING, NoReturn

from app.core.errors import UserError, describe
from app.core.i18n import _, language
from app.core.operations.memory import Memory
from app.core.operations.settings import change_settings
from app.core.resources import resource
from app.core.system import log
from app.core.system.folders import APP_NAME, Folders

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from app.views.desktop.application import DesktopApp

# The system packages that the window needs on Debian and Ubuntu.
DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 libgssapi-krb5-2 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 fonts-noto-cjk"
)
# Python's thread switch interval. While a background read is running, the GUI thread waits this long for the
# interpreter each time Qt calls into Python, so it is far below the default.
THREAD_SWITCH_SECONDS = 0.0002


def run(tray: bool = False, demo: bool = False) -> int:
    """Run the program and return its exit code.

    With `tray` it starts hidden in the system tray. With `demo` it shows invented conversations in a temporary folder.
    """
    try:
        application = _start_qt()
        from app.views.desktop.instance import SingleInstance
    except ImportError as error:
        raise UserError(_missing_libraries_message(str(error))) from None

    with _error_dialog_on_failure(), ExitStack() as cleanup:
        if demo:
            folders = _make_demo_folders(cleanup)
            instance = None
        else:
            folders = Folders.of_user()
            instance = SingleInstance(folders.data)
            if not instance.claim(show_existing=not tray):
                return 0
            cleanup.callback(instance.release)

        desktop = _create_desktop_app(cleanup, folders, demo)
        if instance:
            instance.show_requested.connect(desktop.show_window)
        _quit_on_signals(cleanup, application, desktop.quit)
        desktop.start(in_tray=tray)
        # Garbage collections then skip every object made during start-up, and stay too short to be noticed.
        gc.freeze()
        exit_code = application.exec()

    from app.views.desktop.application import RESTART_EXIT_CODE

    # The program restarts to free memory once its window has been closed for a while.
    if exit_code == RESTART_EXIT_CODE:
        _restart_in_tray(has_tray_option=tray)
    return exit_code


def _make_demo_folders(cleanup: ExitStack) -> Folders:
    """Return folders in a temporary directory that `cleanup` removes, with settings in the current language."""
    directory = cleanup.enter_context(TemporaryDirectory(prefix=f"{APP_NAME}-demo-", ignore_cleanup_errors=True))
    folders = Folders.inside(Path(directory).resolve())
    change_settings(Memory(folders), language=language())
    return folders


def _create_desktop_app(cleanup: ExitStack, folders: Folders, demo: bool) -> "DesktopApp":
    """Create the program's state and windows, and have uncaught exceptions shown in them."""
    from app.models.state import WindowState
    from app.views.desktop.application import DesktopApp

    log.start(folders.log_file, "window")
    log.info("Started")
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    state = WindowState(folders, demo)
    cleanup.callback(state.close)
    desktop = DesktopApp(state)
    if not os.environ.get("MEMORY_CALENDAR_DEBUG"):
        sys.excepthook = desktop.report_exception
    log.log_uncaught_errors()
    return desktop


def _restart_in_tray(has_tray_option: bool) -> NoReturn:
    """Replace this process with a new one that has the same arguments and `--tray`."""
    command = [sys.executable, *sys.orig_argv[1:]]
    if not has_tray_option:
        command.append("--tray")
    os.execv(sys.executable, command)


@contextmanager
def _error_dialog_on_failure() -> Iterator[None]:
    """Show an escaping exception in a dialog if nobody reads stderr, as after a start from a desktop icon."""
    try:
        yield
    except Exception as error:
        if not _stderr_has_reader():
            from PySide6.QtCore import Qt
            from PySide6.QtWidgets import QMessageBox

            box = QMessageBox(QMessageBox.Icon.Warning, _("Memory Calendar"), describe(error))
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.exec()
        raise


def _stderr_has_reader() -> bool:
    """Return whether stderr goes to a person at a terminal, or to a program through a pipe."""
    if not sys.stderr:
        return False
    if sys.stderr.isatty():
        return True
    file_mode = os.fstat(sys.stderr.fileno()).st_mode
    return stat.S_ISFIFO(file_mode)


def _start_qt() -> "QApplication":
    """Create the QApplication. If Qt cannot start, print the reason in one line and exit."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from app.views.common.launcher import ICON

    messages: list[str] = []

    def handle_message(kind: QtMsgType, _context: object, message: str) -> None:
        messages.append(message)
        if kind == QtMsgType.QtFatalMsg:
            print(_explain_qt_failure(messages), file=sys.stderr, flush=True)
            # Qt would abort the process as soon as this handler returned.
            os._exit(1)

    qInstallMessageHandler(handle_message)
    application = QApplication([APP_NAME])
    qInstallMessageHandler(None)

    application.setApplicationName(APP_NAME)
    application.setDesktopFileName(APP_NAME)
    application.setWindowIcon(QIcon(str(resource(ICON))))
    application.setQuitOnLastWindowClosed(False)
    return application


def _explain_qt_failure(messages: list[str]) -> str:
    """Turn the messages that Qt logged before failing into advice for the user."""
    if any("connect to display" in message or "wl_display" in message for message in messages):
        return _("The display cannot be reached. Check DISPLAY, or use the command line: `memory-calendar --help`.")
    return _missing_libraries_message(messages[0])


def _missing_libraries_message(cause: str) -> str:
    one_line_cause = " ".join(cause.split()).rstrip(".")
    message = _("The window cannot start ({cause}). On Debian or Ubuntu, run: {command}")
    return message.format(cause=one_line_cause, command=f"sudo apt-get install {DEBIAN_PACKAGES}")


def _quit_on_signals(cleanup: ExitStack, application: "QApplication", quit: Callable[[], None]) -> None:
    """Call `quit` when the process is interrupted, terminated or hung up on.

    Python handles a signal only while Python code is running, and Qt's event loop may be asleep. So the signal is
    also written to a socket that the event loop watches.
    """
    from PySide6.QtCore import QSocketNotifier

    writer, reader = socket.socketpair()
    cleanup.enter_context(writer)
    cleanup.enter_context(reader)
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno())
    cleanup.callback(signal.set_wakeup_fd, -1)

    notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read, application)
    # The lambda keeps the notifier's arguments away from `quit`.
    notifier.activated.connect(lambda: quit())
    cleanup.callback(notifier.setEnabled, False)

    # Python writes to the socket only for signals that have a handler, even an empty one. Windows has no SIGHUP.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda _number, _frame: None)
