"""The pane that shows a pin in full and edits its tags, and the dialog for a new pin."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from app.core.i18n import _, ngettext
from app.core.operations import pins
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.results import PinInfo
from app.models.style.theme import CONTROL_FONT_PX, PADDING, PANEL_FONT_PX, TITLE_FONT_PX, font
from app.models.wording import clock_text, day_text, join_with_dots
from app.models.work.bridge import Job
from app.views.common.forms import FormDialog, labelled, line_edit, on_enter
from app.views.common.page import Page
from app.views.common.picker import WorkspacePicker
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Divider, Flow, column
from app.views.widgets.panels import Footer

# Commas and hash signs, in their Latin and Chinese forms.
TAG_SEPARATOR = re.compile(r"[,，、#＃]")


def split_tags(text: str) -> list[str]:
    """Return the tags in a text such as "docker, #nginx"."""
    return [tag.strip() for tag in TAG_SEPARATOR.split(text) if tag.strip()]


class PinPane(QWidget):
    """Shows one pin. Its tags can be changed, but not its text."""

    delete_requested = Signal()
    copy_requested = Signal()

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._pin: PinInfo | None = None

        self._title = Label(size=PANEL_FONT_PX, bold=True)
        self._facts = Label(size=CONTROL_FONT_PX, tone="muted")
        self._tag_flow = Flow(spacing=6)
        self.tag_field = _build_tag_field()
        on_enter(self.tag_field, self._add_tags)
        header = column(self._title, self._facts, 6, self._tag_flow, spacing=2, margins=(PADDING, 23, PADDING, 16))

        self.text = _build_text_view()
        body = column(self.text, margins=(PADDING, 16, PADDING, 16))

        hint = Label(_("Kept word for word"), CONTROL_FONT_PX, "muted")
        copy_button = Button(_("Copy"), icon="copy", on_click=self.copy_requested.emit)
        delete_button = Button(_("Delete"), icon="trash", on_click=self.delete_requested.emit)
        self._origin_button = Button(
            icon="chats", kind="ghost", on_click=self._open_origin, tip=_("Open its conversation")
        )
        footer = Footer((hint, 1), self._origin_button, copy_button, delete_button)
        column(header, Divider(), (body, 1), footer, spacing=0, on=self)

    def show_pin(self, pin: PinInfo) -> None:
        if pin == self._pin:
            return
        if not self._pin or self._pin.text != pin.text:
            self.text.setPlainText(pin.text)
            self.tag_field.clear()
        self._pin = pin
        self._show_heading(pin)
        self._show_tags(pin)
        self._origin_button.setVisible(bool(pin.origin))

    def _open_origin(self) -> None:
        if self._pin and self._pin.origin:
            origin = self._pin.origin
            self._page.shell.open_item(origin.package_id, origin.brain, origin.cursor)

    def _show_heading(self, pin: PinInfo) -> None:
        state = self._page.state
        self._title.setText(_("Pinned in {name}").format(name=state.name_of(pin.brain)))
        day = day_text(pin.time.date(), state.clock.today(), weekday=True)
        length = len(pin.text)
        length_text = ngettext("{count:,} character", "{count:,} characters", length).format(count=length)
        self._facts.setText(join_with_dots(f"{day} {clock_text(pin.time)}", length_text))

    def _show_tags(self, pin: PinInfo) -> None:
        had_focus = any(widget.hasFocus() for widget in self._tag_flow.widgets)
        chips = []
        for tag in pin.tags:
            chip = Chip(tag, removable=True, on_click=partial(self._change_tags, removed=tag))
            chip.setAccessibleName(_("Remove {name}").format(name=tag))
            chips.append(chip)
        self._tag_flow.set_widgets([*chips, self.tag_field])
        if had_focus:
            self.tag_field.setFocus()

    def _add_tags(self, text: str) -> None:
        self._change_tags(added=split_tags(text))

    def _change_tags(self, added: Sequence[str] = (), removed: str | None = None) -> None:
        pin = self._pin
        if not pin:
            return
        tags = [tag for tag in (*pin.tags, *added) if tag != removed]

        def job(memory: Memory) -> PinInfo:
            return pins.set_tags(memory, Scope(pin.brain), pin.id, tags)

        self._page.bridge.write(self, job, partial(self._on_tags_saved, list(added)))

    def _on_tags_saved(self, added: list[str], pin: PinInfo) -> None:
        # While the tags were being saved, the user may have chosen another pin or typed more.
        if not self._pin or self._pin.id != pin.id:
            return
        self.show_pin(pin)
        if split_tags(self.tag_field.text()) == added:
            self.tag_field.clear()


def _build_tag_field() -> QLineEdit:
    field = line_edit(_("Add a tag"), _("Add a tag"))
    field.setFixedHeight(28)
    field.setMaximumWidth(160)
    field.setFont(font(CONTROL_FONT_PX))
    field.setStyleSheet("QLineEdit { border-radius: 14px; padding: 0 10px; }")
    return field


def _build_text_view() -> QPlainTextEdit:
    view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    view.setAccessibleName(_("The pin's text"))
    view.setFont(font(TITLE_FONT_PX))
    view.setStyleSheet("QPlainTextEdit { background: palette(alternate-base); padding: 10px 12px; }")
    view.setTextInteractionFlags(view.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
    return view


class NewPinDialog(FormDialog):
    """Asks for the text, tags and brain of a new pin, and stores it."""

    def __init__(self, page: Page, on_added: Callable[[PinInfo], object]) -> None:
        self._on_added = on_added
        self._text = QPlainTextEdit(tabChangesFocus=True, placeholderText=_("It is kept exactly as you write it."))
        self._text.setAccessibleName(_("The pin's text"))
        self._text.setFixedHeight(150)
        self._tags = line_edit(_("Tags"), _("Optional, with commas between them"))
        self._brain = WorkspacePicker(page.state, _("Brain"), "brain")
        self._brain.offer([workspace.path for workspace in page.state.status.workspaces], page.state.scope.path)
        super().__init__(
            page,
            _("New pin"),
            self._text,
            labelled(_("Tags"), self._tags),
            labelled(_("Brain"), self._brain),
            action=_("Pin it"),
            width=520,
        )
        self.action_button.set_tip("Ctrl+Enter")
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self, self.action_button.click)
        self._text.setFocus()

    def job(self) -> Job[PinInfo]:
        # `toPlainText` would turn no-break spaces into ordinary ones. The raw text has U+2029 between its lines.
        text = self._text.document().toRawText().replace("\u2029", "\n")
        path = self._brain.path
        tags = split_tags(self._tags.text())
        return lambda memory: pins.add_pin(memory, Scope(path), text, tags)

    def succeeded(self, result: PinInfo) -> None:
        self._on_added(result)
