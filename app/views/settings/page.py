"""The settings, in sections."""

from importlib import import_module
from typing import NamedTuple

from msgspec import Struct
from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QScrollArea, QStackedWidget

from app.core.i18n import N_, _
from app.models.list_model import ListModel
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_text
from app.models.style.theme import BODY, PANEL, theme
from app.views.common.page import Page, Shell
from app.views.settings.section import Section
from app.views.widgets.layouts import Divider, boxed, column, row, scrolling
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.panels import PageHeader

INDEX_WIDTH = 236


class _Entry(NamedTuple):
    name: str
    title: str
    icon: str
    module: str

    def load(self) -> type[Section]:
        """Only when needed: connecting hosts brings parsers for YAML and TOML."""
        section: type[Section] = getattr(
            import_module(f"app.views.settings.{self.module}"), f"{self.name.title()}Section"
        )
        return section


SECTIONS = (
    _Entry("general", N_("General"), "sliders-horizontal", "general"),
    _Entry("notifications", N_("Alerts and confirmations"), "bell", "general"),
    _Entry("agents", N_("Agents"), "robot", "agents"),
    _Entry("recording", N_("Recording"), "record", "memory"),
    _Entry("storage", N_("Storage and backup"), "hard-drives", "memory"),
    _Entry("tree", N_("Memory tree"), "tree", "memory"),
    _Entry("about", N_("About"), "info", "general"),
)


class _Remembered(Struct):
    section: str = "general"


class _EntryDelegate(RowDelegate[_Entry]):
    gap = 2

    def height(self, row: _Entry, width: int) -> int:
        return 36

    def draw(self, painter: QPainter, box: QRect, row: _Entry, selected: bool) -> None:
        ink = theme().accent if selected else theme().secondary
        draw_icon(painter, QRect(box.x() + 12, box.y(), 18, box.height()), row.icon, ink, 18)
        draw_text(painter, box.adjusted(38, 0, -4, 0), _(row.title), ink if selected else theme().text, BODY, selected)


class SettingsPage(Page):
    keys = (
        ("↑, ↓", N_("Choose a section")),
        ("Space", N_("Flip a switch")),
        ("Delete", N_("Remove an entry from a list")),
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        entries = ListModel[_Entry](self, lambda entry: entry.name, lambda entry: _(entry.title))
        entries.reset(SECTIONS)
        self.list = ListView(_("Settings"), entries)
        self._areas = dict[str, QScrollArea]()
        _EntryDelegate(self.list, entries)
        self._header = PageHeader("", size=PANEL)
        self._stack = QStackedWidget()
        index = boxed(column(PageHeader(_("Settings")), self.list, spacing=4))
        index.setFixedWidth(INDEX_WIDTH)
        row(index, Divider(vertical=True), (column(self._header, self._stack, spacing=0), 1), spacing=0, on=self)
        self.setFocusProxy(self.list)
        self.list.current_changed.connect(self._show_section)
        self.list.opened.connect(lambda _entry: self.focusNextChild())
        self.state.settings_changed.connect(self.invalidate)
        if not self.list.select(self.state.view.load("settings", _Remembered).section):
            self.list.select(_Remembered().section)

    def refresh(self) -> None:
        self.section.refresh()

    def _show_section(self, entry: _Entry) -> None:
        if entry.name not in self._areas:
            self._areas[entry.name] = scrolling(entry.load()(self))
            self._stack.addWidget(self._areas[entry.name])
        section = self._areas[entry.name].widget()
        assert isinstance(section, Section)
        self.section = section
        self.refresh()
        self._stack.setCurrentWidget(self._areas[entry.name])
        self._header.title.setText(_(entry.title))
        self.state.view.save("settings", _Remembered(entry.name))
