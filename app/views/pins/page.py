"""The Pins page, where pins are added, searched, tagged, copied and deleted."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.core.i18n import N_, _, ngettext
from app.core.operations import pins
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.results import PinInfo
from app.models.style.theme import PADDING
from app.views.common.page import Page, Shell
from app.views.pins.editing import NewPinDialog, PinPane
from app.views.pins.pin_list import PinList, pin_key
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.fields import SearchField
from app.views.widgets.layouts import Divider, Flow, boxed, column, row
from app.views.widgets.menus import Menu
from app.views.widgets.panels import EmptyState, PageHeader

MAX_TAG_CHIPS = 24


class PinsPage(Page):
    """Lists the pins that match the search field and the chosen tag, beside the current pin in full."""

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
        # The pins that match the search field, whatever their tags.
        self._found_pins: list[PinInfo] = []
        self._chosen_tag = ""
        self._tag_chips: list[Chip] = []
        # The key of a new pin, which is selected once it has been loaded.
        self._key_to_select: tuple[str, str] | None = None

        list_pane = self._build_list_pane()
        self.pane = PinPane(self)
        self._detail_box = boxed(row(Divider(vertical=True), (self.pane, 1), spacing=0))
        row((list_pane, 1), (self._detail_box, 1), spacing=0, on=self)
        self.setFocusProxy(self.list)
        self._connect_signals()
        self._add_shortcuts()

    def refresh(self) -> None:
        scope = self.state.scope
        query = self._search_field.text()

        def job(memory: Memory) -> list[PinInfo]:
            return pins.list_pins(memory, scope, query).pins

        self.bridge.read(self, job, self._on_pins_loaded)

    def _build_list_pane(self) -> QWidget:
        self._header = PageHeader(_("Pins"), Button(_("New pin"), icon="plus", kind="primary", on_click=self._new_pin))
        self._search_field = SearchField(_("Search the pins"), "/")
        self._tag_flow = Flow(lines=1)
        self._filters = boxed(column(self._search_field, self._tag_flow, spacing=12, margins=(PADDING, 0, PADDING, 12)))

        self.list = PinList(self, self.state)
        self._first_pin_button = Button(_("New pin"), icon="plus", on_click=self._new_pin)
        self._empty_state = EmptyState("push-pin", "", "", self._first_pin_button)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.list)
        self._stack.addWidget(self._empty_state)
        return boxed(column(self._header, self._filters, (self._stack, 1), spacing=0))

    def _connect_signals(self) -> None:
        self._search_field.typing_paused.connect(self.invalidate)
        self._search_field.down_pressed.connect(self._focus_list)
        self._search_field.returnPressed.connect(self._focus_list)
        self.list.current_changed.connect(self._show_in_pane)
        self.list.opened.connect(lambda _pin: self.pane.text.setFocus())
        self.list.menu_requested.connect(self._show_menu)
        self.pane.copy_requested.connect(self._copy)
        self.pane.delete_requested.connect(self._delete)

    def _add_shortcuts(self) -> None:
        _add_shortcut(self, "Ctrl+N", self._new_pin)
        _add_shortcut(self, "/", self._search_field.setFocus)
        _add_shortcut(self, "Ctrl+T", self.pane.tag_field.setFocus)
        _add_shortcut(self.list, "Ctrl+C", self._copy)
        _add_shortcut(self.list, "Delete", self._delete)

    def _focus_list(self) -> None:
        self.list.setFocus(Qt.FocusReason.TabFocusReason)

    def _on_pins_loaded(self, found_pins: list[PinInfo]) -> None:
        self._found_pins = found_pins
        self.list.search_words = self._search_field.text().split()
        tag_counts = Counter(tag for pin in found_pins for tag in pin.tags)
        if self._chosen_tag not in tag_counts:
            self._chosen_tag = ""
        self._show_tag_chips(tag_counts)
        self._show_pins()

    def _show_tag_chips(self, tag_counts: Counter[str]) -> None:
        captions = [(tag, str(count)) for tag, count in tag_counts.most_common(MAX_TAG_CHIPS)]
        old_captions = [(chip.text(), chip.detail) for chip in self._tag_chips]
        # Chips that have not changed are kept, so that one of them can keep the focus.
        if captions != old_captions:
            self._tag_chips = [self._new_tag_chip(tag, count_text) for tag, count_text in captions]
            self._tag_flow.set_widgets(self._tag_chips)
        self._tag_flow.setVisible(bool(captions))

    def _new_tag_chip(self, tag: str, count_text: str) -> Chip:
        chip = Chip(tag, count_text, on_click=partial(self._toggle_tag, tag))
        chip.setCheckable(True)
        return chip

    def _toggle_tag(self, tag: str) -> None:
        self._chosen_tag = "" if tag == self._chosen_tag else tag
        self._show_pins()

    def _show_pins(self) -> None:
        for chip in self._tag_chips:
            chip.setChecked(chip.text() == self._chosen_tag)
        shown_pins = self._found_pins
        if self._chosen_tag:
            shown_pins = [pin for pin in shown_pins if self._chosen_tag in pin.tags]
        self.list.show_pins(shown_pins)
        if self.list.select(self._key_to_select):
            self._key_to_select = None
        elif not self.list.current():
            self.list.setCurrentIndex(self.list.pins.index(0))

        has_pins = bool(shown_pins)
        is_searching = bool(self.list.search_words)
        self._explain_empty_list(is_searching)
        self._header.subtitle.setText(_pins_text(len(shown_pins)) if has_pins else "")
        self._stack.setCurrentWidget(self.list if has_pins else self._empty_state)
        self._update_focus(has_pins, is_searching)
        self._filters.setVisible(has_pins or is_searching)
        self._detail_box.setVisible(has_pins)
        self._show_in_pane(self.list.current())

    def _explain_empty_list(self, is_searching: bool) -> None:
        if is_searching:
            text = _("Try fewer words, or choose all workspaces at the top.")
            self._empty_state.show_message("magnifying-glass", _("No pin matches"), text)
        else:
            text = _("Tell an agent “remember this: …”, pin a passage in the reader, or write one here.")
            self._empty_state.show_message("push-pin", _("Keep something word for word"), text)
        self._first_pin_button.setVisible(not is_searching)

    def _update_focus(self, has_pins: bool, is_searching: bool) -> None:
        """Choose the widget that gets the page's focus, and focus it if no visible widget has the focus."""
        if has_pins:
            self.setFocusProxy(self.list)
        elif is_searching:
            self.setFocusProxy(self._search_field)
        else:
            self.setFocusProxy(self._first_pin_button)
        focused = self.window().focusWidget()
        if not focused or not focused.isVisible():
            self.setFocus()

    def _show_in_pane(self, pin: PinInfo | None) -> None:
        if pin:
            self.pane.show_pin(pin)

    def _show_menu(self, _pin: PinInfo, position: QPoint) -> None:
        menu = Menu(self)
        menu.add(_("Copy"), self._copy, "copy")
        menu.add(_("Add a tag"), self.pane.tag_field.setFocus, "tag")
        menu.addSeparator()
        menu.add(_("Delete"), self._delete, "trash")
        menu.popup(position)

    def _new_pin(self) -> None:
        if self.state.status.workspaces:
            NewPinDialog(self, self._on_pin_added).open()
        else:
            show_brains = partial(self.shell.show_page, "brains")
            self.shell.notify(_("A pin needs a brain to live in."), _("Brains"), show_brains)

    def _on_pin_added(self, pin: PinInfo) -> None:
        """Clear the filters, so that the refresh that follows the write lists the pin."""
        self._key_to_select = pin_key(pin)
        self._chosen_tag = ""
        self._search_field.set_text_quietly("")
        self.shell.notify(_("Pinned in {name}").format(name=self.state.name_of(pin.brain)))

    def _copy(self) -> None:
        if pin := self.list.current():
            self.shell.copy(pin.text)

    def _delete(self) -> None:
        if pin := self.list.current():
            self.bridge.write(self, partial(pins.remove_pin, requester=Scope(pin.brain), id=pin.id), self._offer_undo)

    def _offer_undo(self, deleted_pin: PinInfo) -> None:
        def undo() -> None:
            self.bridge.write(self, partial(pins.restore_pin, pin=deleted_pin), self._on_pin_added)

        self.shell.notify(_("Pin deleted."), _("Undo"), undo)


def _add_shortcut(owner: QWidget, keys: str, action: Callable[[], object]) -> None:
    """Add a shortcut that works while the focus is within `owner`."""
    QShortcut(QKeySequence(keys), owner, action, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)


def _pins_text(count: int) -> str:
    return ngettext("{count:,} pin", "{count:,} pins", count).format(count=count)
