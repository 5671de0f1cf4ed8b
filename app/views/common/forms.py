"""The parts of forms and of pages of settings."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QWidget
from shiboken6 import isValid

from app.models.style.painting import draw_box, painting
from app.models.style.theme import BODY, CARD_RADIUS, CONTROL, Tone, faded, theme
from app.models.work.bridge import Job
from app.views.common.page import Page
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, Divider, Part, column, row
from app.views.widgets.panels import Card


def line_edit(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    field = QLineEdit(text, placeholderText=placeholder)
    field.setAccessibleName(name)
    field.setFixedHeight(32)
    return field


def labelled(name: str, field: Part) -> QBoxLayout:
    return column(Label(name, CONTROL, "secondary", bold=True), field, spacing=4)


class FormDialog(Dialog):
    """Stays open until its `job` has succeeded, so that a refusal costs nothing that was typed."""

    def __init__(self, page: Page, title: str, *body: Part, action: str, width: int = 480) -> None:
        self.page = page
        self.error = Label(size=CONTROL, tone="danger", wrap=True)
        self.error.hide()
        super().__init__(page, title, *body, self.error, action=action, width=width)

    def job(self) -> Job[Any]:
        raise NotImplementedError

    def succeeded(self, result: Any) -> None:
        """Just before it closes."""

    def accept(self) -> None:
        self.action_button.setEnabled(False)
        self.page.bridge.write(self, self.job(), self._finish, self.refuse)

    def refuse(self, reason: str) -> None:
        self.error.setText(reason)
        self.error.show()
        self.action_button.setEnabled(True)
        fit_height(self)

    def _finish(self, result: Any) -> None:
        self.succeeded(result)
        if isValid(self):
            super().accept()


def fit_height(dialog: Dialog) -> None:
    if layout := dialog.layout():
        layout.activate()
        dialog.resize(dialog.width(), layout.totalHeightForWidth(dialog.width()))


class Setting(QWidget):
    """A name and what it means, with its controls at the right and perhaps more below."""

    def __init__(self, name: str, text: str, *controls: Part, below: Part = 0) -> None:
        super().__init__()
        self.name = Label(name, BODY, wrap=True)
        self.text = Label("", CONTROL, "muted", wrap=True)
        words = column(self.name, self.text, spacing=2)
        words.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        lines = column(row((words, 1), 8, *controls), spacing=8, margins=(16, 12, 16, 12), on=self)
        if below:
            lines.addLayout(column(below))
        self.explain(text)

    def explain(self, text: str) -> None:
        self.text.setText(text)
        self.text.setVisible(bool(text))


class Group(QWidget):
    def __init__(self, title: str, *rows: QWidget) -> None:
        super().__init__()
        card = Card()
        parts = [part for each in rows for part in (Divider(), each)][1:]
        column(*parts, spacing=0, on=card)
        heading = row(Label(title, CONTROL, "secondary", bold=True), margins=(2, 0, 0, 0))
        column(heading, card, spacing=6, on=self)


class Banner(QWidget):
    """Something that waits for the person, with the buttons that answer it."""

    def __init__(self, icon: str, tone: Tone, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        self._tone = tone
        self.text = Label(text, CONTROL, "secondary", wrap=True)
        words = column(Label(title, BODY, bold=True, wrap=True), self.text, spacing=4)
        if buttons:
            words.addLayout(row(*buttons, STRETCH, margins=(0, 6, 0, 0)))
        row(column(IconLabel(icon, tone, 18), STRETCH), (words, 1), spacing=12, margins=16, on=self)

    def paintEvent(self, event: QPaintEvent) -> None:
        color = theme().tone(self._tone)
        with painting(self) as painter:
            draw_box(painter, self.rect(), faded(color, 0.08), faded(color, 0.35), CARD_RADIUS)


def on_enter(field: QLineEdit, take: Callable[[str], object]) -> None:
    field.returnPressed.connect(lambda: field.text().strip() and take(field.text().strip()))
