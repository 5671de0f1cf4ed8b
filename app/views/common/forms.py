"""The building blocks of form dialogs and of settings pages."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QWidget
from shiboken6 import isValid

from app.models.style.painting import draw_box, painting
from app.models.style.theme import BODY_FONT_PX, CARD_RADIUS, CONTROL_FONT_PX, Tone, faded, theme
from app.models.work.bridge import Job
from app.views.common.page import Page
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, Divider, Part, column, row
from app.views.widgets.panels import Card

FIELD_HEIGHT = 32


def line_edit(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    """Return a one-line text field. `name` is what a screen reader calls it."""
    field = QLineEdit(text, placeholderText=placeholder)
    field.setAccessibleName(name)
    field.setFixedHeight(FIELD_HEIGHT)
    return field


def on_enter(field: QLineEdit, callback: Callable[[str], object]) -> None:
    """Call `callback` with the field's stripped text whenever Enter is pressed, unless the field is blank."""

    def submit() -> None:
        if text := field.text().strip():
            callback(text)

    field.returnPressed.connect(submit)


def labelled(name: str, field: Part) -> QBoxLayout:
    """Return a column with `name` above the field."""
    return column(Label(name, CONTROL_FONT_PX, "secondary", bold=True), field, spacing=4)


class FormDialog(Dialog):
    """A dialog that runs a write job when it is accepted. Subclasses provide `job`, or replace `save`.

    It stays open until the job has succeeded, so that an error loses nothing that was typed.
    """

    def __init__(self, page: Page, title: str, *body: Part, action: str, width: int = 480) -> None:
        self.page = page
        self.error = Label(size=CONTROL_FONT_PX, tone="danger", wrap=True)
        self.error.hide()
        super().__init__(page, title, *body, self.error, action=action, width=width)

    def job(self) -> Job[Any]:
        """Return the job that saves what the form holds."""
        raise NotImplementedError

    def succeeded(self, result: Any) -> None:
        """Handle the job's result. This is called just before the dialog closes."""

    def save(self, done: Callable[[Any], object]) -> None:
        """Start the job, which ends by calling `done` or `show_error`."""
        self.page.bridge.write(self, self.job(), done, self.show_error)

    def accept(self) -> None:
        self.action_button.setEnabled(False)
        self.save(self._finish)

    def show_error(self, reason: str) -> None:
        """Show why the form was not saved, and let the user try again."""
        self.error.setText(reason)
        self.error.show()
        self.action_button.setEnabled(True)
        self.fit_height()

    def fit_height(self) -> None:
        """Resize the dialog to the height that its wrapped text needs."""
        if layout := self.layout():
            layout.activate()
            self.resize(self.width(), layout.totalHeightForWidth(self.width()))

    def _finish(self, result: Any) -> None:
        self.succeeded(result)
        # `succeeded` may have caused the dialog to be deleted.
        if isValid(self):
            super().accept()


class Setting(QWidget):
    """A row with a name and a description at the left, controls at the right, and optionally a widget below."""

    def __init__(self, name: str, description: str, *controls: Part, below: QWidget | None = None) -> None:
        super().__init__()
        name_label = Label(name, BODY_FONT_PX, wrap=True)
        self._description = Label("", CONTROL_FONT_PX, "muted", wrap=True)
        labels = column(name_label, self._description, spacing=2)
        labels.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        top_row = row((labels, 1), 8, *controls)
        layout = column(top_row, spacing=8, margins=(16, 12, 16, 12), on=self)
        if below is not None:
            layout.addLayout(column(below))
        self.set_description(description)

    def set_description(self, text: str) -> None:
        self._description.setText(text)
        self._description.setVisible(bool(text))


class Group(QWidget):
    """A heading above a card that holds rows, with a line between each two."""

    def __init__(self, title: str, *rows: QWidget) -> None:
        super().__init__()
        parts: list[QWidget] = []
        for widget in rows:
            if parts:
                parts.append(Divider())
            parts.append(widget)
        card = Card()
        column(*parts, spacing=0, on=card)
        heading = row(Label(title, CONTROL_FONT_PX, "secondary", bold=True), margins=(2, 0, 0, 0))
        column(heading, card, spacing=6, on=self)


class Banner(QWidget):
    """A tinted box about something that needs the user's decision, with a button for each answer.

    The buttons are below the text, or beside it if the banner is `low`.
    """

    def __init__(
        self, *, icon: str, tone: Tone, title: str, text: str, buttons: list[QWidget], low: bool = False
    ) -> None:
        super().__init__()
        self._tone = tone
        content = column(
            Label(title, BODY_FONT_PX, bold=True, wrap=True),
            Label(text, CONTROL_FONT_PX, "secondary", wrap=True),
            spacing=4,
        )
        if low:
            row(IconLabel(icon, tone, 18), (content, 1), row(*buttons), spacing=12, margins=(16, 8, 16, 8), on=self)
        else:
            content.addLayout(row(*buttons, STRETCH, margins=(0, 6, 0, 0)))
            icon_column = column(IconLabel(icon, tone, 18), STRETCH)
            row(icon_column, (content, 1), spacing=12, margins=16, on=self)

    def paintEvent(self, event: QPaintEvent) -> None:
        color = theme().tone(self._tone)
        fill = faded(color, 0.08)
        border = faded(color, 0.35)
        with painting(self) as painter:
            draw_box(painter, self.rect(), fill, border, CARD_RADIUS)
