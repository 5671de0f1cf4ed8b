"""The system's dialogs for files and folders, and its file manager. None blocks."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from app.core.i18n import _
from app.views.common.page import Page

Chosen = Callable[[Path], object]


def choose_folder(parent: QWidget, title: str, start: Path, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, start, chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_file(parent: QWidget, title: str, start: Path, patterns: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, start, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([patterns, "*"])
    dialog.open()


def choose_new_file(parent: QWidget, title: str, suggestion: Path, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, suggestion.parent, chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.selectFile(suggestion.name)
    dialog.open()


def open_folder(page: Page, folder: str) -> None:
    if not Path(folder).is_dir():
        page.shell.notify(_("{path} is not on this computer any more.").format(path=folder), error=True)
    elif not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
        page.shell.notify(_("No file manager opened. Copy the path instead."), error=True)


def _dialog(parent: QWidget, title: str, start: Path, chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(start))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    return dialog
