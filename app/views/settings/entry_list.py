"""A setting that is a list, such as of folders: its entries, and a field to add one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.models import care_jobs
from app.models.list_model import ListModel
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, draw_box, draw_text
from app.models.style.theme import BUTTON_RADIUS, CONTROL, theme
from app.views.common.choosers import choose_folder
from app.views.common.forms import line_edit
from app.views.common.page import Page
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import column, row
from app.views.widgets.lists import ListView, RowDelegate

Entry = tuple[str, str]
"""Its text, and a value to show beside it."""
ROW_HEIGHT = 34
MOST_ROWS = 6
CROSS = 32


class _EntryDelegate(RowDelegate[Entry]):
    inset = 0

    def height(self, row: Entry, width: int) -> int:
        return ROW_HEIGHT - self.gap

    def draw(self, painter: QPainter, box: QRect, row: Entry, selected: bool) -> None:
        colors = theme()
        line = box.adjusted(10, 0, -CROSS, 0)
        draw_box(painter, box, colors.well, radius=BUTTON_RADIUS)
        taken = draw_text(painter, line, row[1], colors.secondary, CONTROL, align=RIGHT)
        draw_text(painter, line.adjusted(0, 0, -taken - 8, 0), row[0], colors.text, CONTROL, mono=True)
        draw_icon(painter, QRect(line.right(), box.y(), CROSS, box.height()), "x", colors.muted, 12)

    def _width(self) -> int:
        return self.view.viewport().width()


class _Entries(ListView):
    remove_wanted = Signal(str)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.current():
            self.remove_wanted.emit(self.current()[0])
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        is_on_cross = point.x() >= self.viewport().width() - CROSS and self.indexAt(point) == self.currentIndex()
        if event.button() == Qt.MouseButton.LeftButton and is_on_cross and self.current():
            self.remove_wanted.emit(self.current()[0])


class EntryList(QWidget):
    """`key` is the setting's name for `config`. With `value_name`, each entry has a value."""

    def __init__(
        self, page: Page, key: str, name: str, example: str, folders: bool = False, value_name: str = ""
    ) -> None:
        super().__init__()
        self._page = page
        self._key = key
        self._name = name
        self.entries = ListModel[Entry](self, lambda entry: entry[0], " ".join)
        self.list = _Entries(name, self.entries)
        _EntryDelegate(self.list, self.entries)
        self.field = line_edit(name, example)
        self.value = line_edit(value_name, value_name)
        self.value.setFixedWidth(120)
        self.error = Label(size=CONTROL, tone="danger", wrap=True)
        browse = Button(_("Choose…"), on_click=self._browse)
        adding = row((self.field, 1), self.value, Button(_("Add"), on_click=self._add), browse)
        column(self.list, adding, self.error, spacing=4, on=self)
        self.value.setVisible(bool(value_name))
        browse.setVisible(folders)
        self.error.hide()
        self.list.remove_wanted.connect(self._remove)
        for field in (self.field, self.value):
            field.returnPressed.connect(self._add)
            field.textEdited.connect(self.error.hide)

    def show_entries(self, entries: list[Entry]) -> None:
        self.entries.update(entries)
        self.list.setFixedHeight(min(len(entries), MOST_ROWS) * ROW_HEIGHT)
        self.list.setVisible(bool(entries))

    def _browse(self) -> None:
        choose_folder(self, self._name, self._page.state.folders.home, self._add_folder)

    def _add_folder(self, folder: Path) -> None:
        self.field.setText(str(folder))
        self._add()

    def _add(self) -> None:
        if not (text := self.field.text().strip()):
            self.field.setFocus()
        elif self.value.isVisible() and not self.value.text().strip():
            self.value.setFocus()
        else:
            text += f"={self.value.text().strip().replace(',', '')}" if self.value.isVisible() else ""
            job = partial(care_jobs.edit_option, key=self._key, text=text)
            self._page.bridge.write(self, job, self._added, self._refused)

    def _added(self, _nothing: None) -> None:
        self.field.clear()
        self.value.clear()
        self.error.hide()

    def _refused(self, reason: str) -> None:
        self.error.setText(reason)
        self.error.show()

    def _remove(self, text: str) -> None:
        self._page.bridge.write(self, partial(care_jobs.edit_option, key=self._key, text=text, remove=True))
