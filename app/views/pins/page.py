"""Pins: add, search, tag, copy and delete."""

from collections import Counter
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from app.core import pins
from app.core.i18n import N_, _, ngettext
from app.core.memory import Memory
from app.core.results import PinInfo
from app.models.style.theme import PADDING
from app.views.common.page import Page, Shell
from app.views.pins.editing import NewPinDialog, PinPane
from app.views.pins.pin_list import PinList, key_of
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.fields import SearchField
from app.views.widgets.layouts import Divider, Flow, boxed, column, row
from app.views.widgets.menus import Menu
from app.views.widgets.panels import EmptyState, PageHeader

MOST_TAGS = 24


def pins_text(count: int) -> str:
    return ngettext("{count:,} pin", "{count:,} pins", count).format(count=count)


class PinsPage(Page):
    keys = (
        ("Ctrl+N", N_("New pin")),
        ("/", N_("Search the pins")),
        ("↑, ↓", N_("Choose a pin")),
        ("Ctrl+C", N_("Copy it")),
        ("Ctrl+T", N_("Add a tag")),
        ("Delete", N_("Delete it")),
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._tag = ""
        self._found = list[PinInfo]()
        self._wanted = ("", "")
        self._header = PageHeader(_("Pins"), Button(_("New pin"), "plus", "primary", self._add))
        self.field = SearchField(_("Search the pins"), "/")
        self._chips = Flow(lines=1)
        self.list = PinList(self, self.state)
        self.pane = PinPane(self)
        self._add_first = Button(_("New pin"), "plus", on_click=self._add)
        self.empty = EmptyState("push-pin", "", "", self._add_first)
        self._body = QStackedWidget()
        self._body.addWidget(self.list)
        self._body.addWidget(self.empty)
        self._filters = boxed(column(self.field, self._chips, spacing=12, margins=(PADDING, 0, PADDING, 12)))
        self._right = boxed(row(Divider(vertical=True), (self.pane, 1), spacing=0))
        left = boxed(column(self._header, self._filters, (self._body, 1), spacing=0))
        row((left, 1), (self._right, 1), spacing=0, on=self)
        self.setFocusProxy(self.list)
        self._connect()

    def refresh(self) -> None:
        scope = self.state.scope
        query = self.field.text()
        self.bridge.read(self, lambda memory: pins.list_pins(memory, scope.brains(memory), query).pins, self._take)

    def _connect(self) -> None:
        self.field.paused.connect(self.invalidate)
        for signal in (self.field.went_down, self.field.returnPressed):
            signal.connect(lambda: self.list.setFocus(Qt.FocusReason.TabFocusReason))
        self.list.current_changed.connect(self._show_current)
        self.list.opened.connect(lambda _pin: self.pane.text.setFocus())
        self.list.menu_wanted.connect(self._show_menu)
        self.pane.copy_wanted.connect(self._copy)
        self.pane.delete_wanted.connect(self._delete)
        for owner, keys, action in (
            (self, "Ctrl+N", self._add),
            (self, "/", self.field.setFocus),
            (self, "Ctrl+T", self.pane.tag_field.setFocus),
            (self.list, "Ctrl+C", self._copy),
            (self.list, "Delete", self._delete),
        ):
            QShortcut(QKeySequence(keys), owner, action, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def _take(self, found: list[PinInfo]) -> None:
        self._found = found
        self.list.words = self.field.text().split()
        counts = Counter(tag for pin in found for tag in pin.tags)
        self._tag = self._tag if self._tag in counts else ""
        wanted = [(tag, str(count)) for tag, count in counts.most_common(MOST_TAGS)]
        if wanted != [
            (chip.text(), chip.detail) for chip in self._chips.findChildren(Chip) if chip in self._chips.widgets
        ]:
            self._chips.set_widgets([Chip(tag, count, on_click=partial(self._filter, tag)) for tag, count in wanted])
        self._chips.setVisible(bool(wanted))
        self._show_pins()

    def _filter(self, tag: str) -> None:
        self._tag = "" if tag == self._tag else tag
        self._show_pins()

    def _show_pins(self) -> None:
        for chip in self._chips.findChildren(Chip):
            chip.setCheckable(True)
            chip.setChecked(chip.text() == self._tag)
        shown = [p for p in self._found if not self._tag or self._tag in p.tags]
        is_searching = bool(self.list.words)
        self.list.show_pins(shown)
        if self.list.select(self._wanted):
            self._wanted = ("", "")
        elif not self.list.current():
            self.list.setCurrentIndex(self.list.pins.index(0))
        if is_searching:
            text = _("Try fewer words, or choose all workspaces at the top.")
            self.empty.show_message("magnifying-glass", _("No pin matches"), text)
        else:
            text = _("Tell an agent “remember this: …”, pin a passage in the reader, or write one here.")
            self.empty.show_message("push-pin", _("Keep something word for word"), text)
        self._add_first.setVisible(not is_searching)
        self._header.subtitle.setText(pins_text(len(shown)) if shown else "")
        self._body.setCurrentWidget(self.list if shown else self.empty)
        self.setFocusProxy(self.list if shown else self.field if is_searching else self._add_first)
        if not (focused := self.window().focusWidget()) or not focused.isVisible():
            self.setFocus()
        self._filters.setVisible(bool(shown) or is_searching)
        self._right.setVisible(bool(shown))
        self._show_current(self.list.current())

    def _show_current(self, pin: PinInfo | None) -> None:
        if pin:
            self.pane.show_pin(pin)

    def _show_menu(self, _pin: PinInfo, place: QPoint) -> None:
        menu = Menu(self)
        menu.add(_("Copy"), self._copy, "copy")
        menu.add(_("Add a tag"), self.pane.tag_field.setFocus, "tag")
        menu.addSeparator()
        menu.add(_("Delete"), self._delete, "trash")
        menu.popup(place)

    def _add(self) -> None:
        if self.state.status.workspaces:
            NewPinDialog(self, self._show_added).open()
        else:
            self.shell.notify(
                _("A pin needs a brain to live in."), _("Brains"), partial(self.shell.show_page, "brains")
            )

    def _show_added(self, pin: PinInfo) -> None:
        self._wanted = key_of(pin)
        self._tag = ""
        self.field.set_text_quietly("")
        self.shell.notify(_("Pinned in {name}").format(name=self.state.name_of(pin.brain)))

    def _copy(self) -> None:
        if pin := self.list.current():
            self.shell.copy(pin.text)

    def _delete(self) -> None:
        def offer_undo(removed: PinInfo) -> None:
            undo = partial(self.bridge.write, self, partial(_pin_again, pin=removed), self._show_added)
            self.shell.notify(_("Pin deleted."), _("Undo"), undo)

        if pin := self.list.current():
            self.bridge.write(
                self, lambda memory: pins.remove_pin(memory, memory.registry.at(pin.brain), pin.id), offer_undo
            )


def _pin_again(memory: Memory, pin: PinInfo) -> PinInfo:
    return pins.add_pin(memory, memory.registry.at(pin.brain), pin.text, pin.tags, round(pin.time.timestamp() * 1000))
