"""A pin in full with its tags, and the dialog for a new one."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.core import pins
from app.core.i18n import _, ngettext
from app.core.results import PinInfo
from app.models.style.theme import CONTROL, PADDING, PANEL, TITLE, font
from app.models.wording import clock_text, day_text, dotted
from app.models.work.bridge import Job
from app.views.common.forms import FormDialog, labelled, line_edit, on_enter
from app.views.common.page import Page
from app.views.common.picker import Picker
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, Flow, column
from app.views.widgets.panels import Footer


def split_tags(typed: str) -> list[str]:
    return [tag.strip() for tag in re.split(r"[,，、#＃]", typed) if tag.strip()]


class PinPane(QWidget):
    delete_wanted = Signal()
    copy_wanted = Signal()

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._pin: PinInfo | None = None
        self._title = Label(size=PANEL, bold=True)
        self._facts = Label(size=CONTROL, tone="muted")
        self._tags = Flow(spacing=6)
        self.tag_field = line_edit(_("Add a tag"), _("Add a tag"))
        self.tag_field.setFixedHeight(28)
        self.tag_field.setMaximumWidth(160)
        self.tag_field.setFont(font(CONTROL))
        self.tag_field.setStyleSheet("QLineEdit { border-radius: 14px; padding: 0 10px; }")
        on_enter(self.tag_field, self._add_tags)
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(_("The pin's text"))
        self.text.setFont(font(TITLE))
        self.text.setStyleSheet("QPlainTextEdit { background: palette(alternate-base); padding: 10px 12px; }")
        self.text.setTextInteractionFlags(
            self.text.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        header = column(self._title, self._facts, 6, self._tags, spacing=2, margins=(PADDING, 23, PADDING, 16))
        copy = Button(_("Copy"), "copy", on_click=self.copy_wanted.emit)
        delete = Button(_("Delete"), "trash", on_click=self.delete_wanted.emit)
        footer = Footer((Label(_("Kept word for word"), CONTROL, "muted"), 1), copy, delete)
        column(
            header, Divider(), (column(self.text, margins=(PADDING, 16, PADDING, 16)), 1), footer, spacing=0, on=self
        )

    def show_pin(self, pin: PinInfo) -> None:
        if pin == self._pin:
            return
        state = self._page.state
        had_focus = any(chip.hasFocus() for chip in self._tags.widgets)
        if not self._pin or self._pin.text != pin.text:
            self.text.setPlainText(pin.text)
            self.tag_field.clear()
        self._pin = pin
        self._title.setText(_("Pinned in {name}").format(name=state.name_of(pin.brain)))
        length = ngettext("{count:,} character", "{count:,} characters", len(pin.text)).format(count=len(pin.text))
        day = day_text(pin.time.date(), state.clock.today(), weekday=True)
        self._facts.setText(dotted(f"{day} {clock_text(pin.time)}", length))
        chips = [Chip(tag, removable=True, on_click=partial(self._retag, [], tag)) for tag in pin.tags]
        for chip in chips:
            chip.setAccessibleName(_("Remove {name}").format(name=chip.text()))
        self._tags.set_widgets([*chips, self.tag_field])
        if had_focus:
            self.tag_field.setFocus()

    def _add_tags(self, typed: str) -> None:
        self._retag(split_tags(typed), None)

    def _retag(self, added: list[str], removed: str | None) -> None:
        def keep(changed: PinInfo) -> None:
            if self._pin and self._pin.id == changed.id:
                self.show_pin(changed)
                if split_tags(self.tag_field.text()) == added:
                    self.tag_field.clear()

        if pin := self._pin:
            tags = [tag for tag in (*pin.tags, *added) if tag != removed]
            self._page.bridge.write(
                self, lambda memory: pins.set_tags(memory, memory.registry.at(pin.brain), pin.id, tags), keep
            )


class NewPinDialog(FormDialog):
    def __init__(self, page: Page, on_added: Callable[[PinInfo], object]) -> None:
        self._on_added = on_added
        self.brain = Picker(page.state, _("Brain"), "brain")
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText=_("It is kept exactly as you write it."))
        self.text.setAccessibleName(_("The pin's text"))
        self.text.setFixedHeight(150)
        self.tags = line_edit(_("Tags"), _("Optional, with commas between them"))
        self.brain.offer([workspace.path for workspace in page.state.status.workspaces], page.state.scope.path)
        fields = self.text, labelled(_("Tags"), self.tags), labelled(_("Brain"), self.brain)
        super().__init__(page, _("New pin"), *fields, action=_("Pin it"), width=520)
        self.action_button.set_tip("Ctrl+Enter")
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self.action_button.click)
        self.text.setFocus()

    def job(self) -> Job[PinInfo]:
        text = self.text.document().toRawText().replace("\u2029", "\n")  # toPlainText would change no-break spaces
        path = self.brain.path
        tags = split_tags(self.tags.text())
        return lambda memory: pins.add_pin(memory, memory.registry.at(path), text, tags)

    def succeeded(self, result: PinInfo) -> None:
        self._on_added(result)
