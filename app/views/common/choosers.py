"""The system's file and folder dialogs, and its file manager.

The dialogs do not block: each calls `on_chosen` with the path, or does nothing if it is cancelled.
"""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from app.core.i18n import _
from app.views.common.page import Page

PathCallback = Callable[[Path], object]


def choose_folder(parent: QWidget, title: str, start: Path, on_chosen: PathCallback) -> None:
    """Ask for a folder, starting in the folder `start`."""
    dialog = _file_dialog(parent, title, start, on_chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_file(parent: QWidget, title: str, start: Path, patterns: str, on_chosen: PathCallback) -> None:
    """Ask for an existing file. `patterns` is the default filter, such as "*.zip *.json"."""
    dialog = _file_dialog(parent, title, start, on_chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([patterns, "*"])
    dialog.open()


def choose_new_file(parent: QWidget, title: str, suggestion: Path, on_chosen: PathCallback) -> None:
    """Ask where to save a file. A name typed without a suffix gets that of `suggestion`."""
    dialog = _file_dialog(parent, title, suggestion.parent, on_chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.selectFile(suggestion.name)
    dialog.open()


def open_folder(page: Page, folder: str) -> None:
    """Show a folder in the system's file manager, or tell the user why that failed."""
    if not Path(folder).is_dir():
        page.shell.notify(_("{path} is not on this computer any more.").format(path=folder), error=True)
        return
    opened = QDesktopServices.openUrl(QUrl.fromLocalFile(folder))
    if not opened:
        page.shell.notify(_("No file manager opened. Copy the path instead."), error=True)


def _file_dialog(parent: QWidget, title: str, start: Path, on_chosen: PathCallback) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: on_chosen(Path(dialog.selectedFiles()[0])))
    return dialog
