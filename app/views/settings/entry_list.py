"""The editor for a setting that is a list, such as a list of folders."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.operations.access import EVERYWHERE
from app.core.operations.settings import edit_option
from app.models.list_model import ListModel
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, draw_box, draw_text
from app.models.style.theme import BUTTON_RADIUS, CONTROL_FONT_PX, theme
from app.views.common.choosers import choose_folder
from app.views.common.forms import line_edit
from app.views.common.page import Page
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import column, row
from app.views.widgets.lists import ListView, RowDelegate

# This includes the gap between rows.
ROW_HEIGHT = 34
MAX_VISIBLE_ROWS = 6
REMOVE_BUTTON_WIDTH = 32
VALUE_FIELD_WIDTH = 120


class Entry(NamedTuple):
    """An entry of a list, with an optional value to show beside it."""

    text: str
    value: str = ""

    def accessible_text(self) -> str:
        return f"{self.text} {self.value}"


class _EntryDelegate(RowDelegate[Entry]):
    """Paints an entry's text, its value, and the cross that removes it."""

    inset = 0

    def height(self, row: Entry, width: int) -> int:
        return ROW_HEIGHT - self.gap

    def draw(self, painter: QPainter, box: QRect, row: Entry, selected: bool) -> None:
        colors = theme()
        draw_box(painter, box, colors.bubble, radius=BUTTON_RADIUS)
        line = box.adjusted(10, 0, -REMOVE_BUTTON_WIDTH, 0)
        value_width = draw_text(painter, line, row.value, colors.secondary, CONTROL_FONT_PX, align=RIGHT)
        text_rect = line.adjusted(0, 0, -value_width - 8, 0)
        draw_text(painter, text_rect, row.text, colors.text, CONTROL_FONT_PX, mono=True)
        remove_rect = QRect(line.right(), box.y(), REMOVE_BUTTON_WIDTH, box.height())
        draw_icon(painter, remove_rect, "x", colors.muted, 12)

    def _width(self) -> int:
        """Return the viewport's full width, with no space kept free for a scroll bar."""
        return self.view.viewport().width()


class _EntryView(ListView):
    """A list whose entries are removed with Delete, Backspace, or a click on their cross."""

    # Carries the entry's text.
    remove_requested = Signal(str)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entry = self.current()
        if entry and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.remove_requested.emit(entry.text)
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        entry = self.current()
        if not entry or event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position().toPoint()
        is_on_current_row = self.indexAt(point) == self.currentIndex()
        is_on_cross = point.x() >= self.viewport().width() - REMOVE_BUTTON_WIDTH
        if is_on_current_row and is_on_cross:
            self.remove_requested.emit(entry.text)


class EntryList(QWidget):
    """A list setting's entries, above a field that adds one. Each change is saved at once.

    `option_key` is the setting's name as the `config` command takes it. `can_browse` adds a button for choosing a
    folder. `value_name` adds a second field with that name, and each entry then needs a value.
    """

    def __init__(
        self, page: Page, *, option_key: str, title: str, placeholder: str, can_browse: bool, value_name: str
    ) -> None:
        super().__init__()
        self._page = page
        self._option_key = option_key
        self._title = title

        self._model = ListModel[Entry](self, lambda entry: entry.text, Entry.accessible_text)
        self.list = _EntryView(title, self._model)
        _EntryDelegate(self.list, self._model)
        self.field = line_edit(title, placeholder=placeholder)
        self._value_field = line_edit(value_name, placeholder=value_name)
        self._value_field.setFixedWidth(VALUE_FIELD_WIDTH)
        self.error = Label(size=CONTROL_FONT_PX, tone="danger", wrap=True)
        add_button = Button(_("Add"), on_click=self._add)
        browse_button = Button(_("Choose…"), on_click=self._browse)

        input_row = row((self.field, 1), self._value_field, add_button, browse_button)
        column(self.list, input_row, self.error, spacing=4, on=self)
        self._value_field.setVisible(bool(value_name))
        browse_button.setVisible(can_browse)
        self.error.hide()

        self.list.remove_requested.connect(self._remove)
        for field in (self.field, self._value_field):
            field.returnPressed.connect(self._add)
            field.textEdited.connect(self.error.hide)

    def show_entries(self, entries: list[Entry]) -> None:
        self._model.update(entries)
        self.list.setFixedHeight(min(len(entries), MAX_VISIBLE_ROWS) * ROW_HEIGHT)
        self.list.setVisible(bool(entries))

    def _browse(self) -> None:
        choose_folder(self, self._title, self._page.state.folders.home, self._add_folder)

    def _add_folder(self, folder: Path) -> None:
        self.field.setText(str(folder))
        self._add()

    def _add(self) -> None:
        """Save the entry that was typed, or move the focus to the field that is still empty."""
        text = self.field.text().strip()
        if not text:
            self.field.setFocus()
            return
        if self._value_field.isVisible():
            value = self._value_field.text().strip()
            if not value:
                self._value_field.setFocus()
                return
            # The list shows numbers with commas, such as 128,000, so they may be typed that way too.
            number = value.replace(",", "")
            text = f"{text}={number}"
        job = partial(edit_option, scope=EVERYWHERE, key=self._option_key, text=text)
        self._page.bridge.write(self, job, self._clear_input, self._show_error)

    def _clear_input(self, _result: None) -> None:
        self.field.clear()
        self._value_field.clear()
        self.error.hide()

    def _show_error(self, reason: str) -> None:
        self.error.setText(reason)
        self.error.show()

    def _remove(self, text: str) -> None:
        job = partial(edit_option, scope=EVERYWHERE, key=self._option_key, text=text, remove=True)
        self._page.bridge.write(self, job)
