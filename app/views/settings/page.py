"""The Settings page: a list of sections at the left, and the chosen section at the right."""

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
from app.models.style.theme import BODY_FONT_PX, PANEL_FONT_PX, theme
from app.views.common.page import Page, Shell
from app.views.settings.section import Section
from app.views.widgets.layouts import Divider, boxed, column, row, scrolling
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.panels import PageHeader

SIDEBAR_WIDTH = 236
ROW_HEIGHT = 36


class _SectionEntry(NamedTuple):
    """A row of the list of sections."""

    # Identifies the section in the saved view state, and is also the name of its module in this package.
    name: str
    class_name: str
    title: str
    icon: str

    def import_class(self) -> type[Section]:
        """Import the section's class. This waits until it is shown, as Agents loads slow YAML and TOML parsers."""
        module = import_module(f"app.views.settings.{self.name}")
        section_class: type[Section] = getattr(module, self.class_name)
        return section_class


SECTIONS = (
    _SectionEntry("general", "GeneralSection", N_("General"), icon="sliders-horizontal"),
    _SectionEntry("notifications", "NotificationsSection", N_("Alerts and confirmations"), icon="bell"),
    _SectionEntry("agents", "AgentsSection", N_("Agents"), icon="robot"),
    _SectionEntry("recording", "RecordingSection", N_("Recording"), icon="record"),
    _SectionEntry("meaning", "MeaningSection", N_("Search by meaning"), icon="magnifying-glass"),
    _SectionEntry("storage", "StorageSection", N_("Storage and backup"), icon="hard-drives"),
    _SectionEntry("tree", "TreeSection", N_("Memory tree"), icon="tree"),
    _SectionEntry("about", "AboutSection", N_("About"), icon="info"),
)
DEFAULT_SECTION = "general"


class _SavedView(Struct):
    """What the page remembers between runs."""

    section: str = DEFAULT_SECTION


class _SectionDelegate(RowDelegate[_SectionEntry]):
    """Paints a section's icon and title."""

    gap = 2

    def height(self, row: _SectionEntry, width: int) -> int:
        return ROW_HEIGHT

    def draw(self, painter: QPainter, box: QRect, row: _SectionEntry, selected: bool) -> None:
        colors = theme()
        icon_color = colors.accent if selected else colors.secondary
        text_color = colors.accent if selected else colors.text
        icon_rect = QRect(box.x() + 12, box.y(), 18, box.height())
        draw_icon(painter, icon_rect, row.icon, icon_color, 18)
        draw_text(painter, box.adjusted(38, 0, -4, 0), _(row.title), text_color, BODY_FONT_PX, bold=selected)


class SettingsPage(Page):
    """Shows one section at a time. Each is created when it is first chosen."""

    keys = (
        ("↑, ↓", N_("Choose a section")),
        ("Space", N_("Flip a switch")),
        ("Delete", N_("Remove an entry from a list")),
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        # The scroll area of each section created so far, by the section's name.
        self._scroll_areas: dict[str, QScrollArea] = {}
        self.list = self._build_list()
        self._header = PageHeader("", size=PANEL_FONT_PX)
        self._stack = QStackedWidget()

        sidebar = boxed(column(PageHeader(_("Settings")), self.list, spacing=4))
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        content = column(self._header, self._stack, spacing=0)
        row(sidebar, Divider(vertical=True), (content, 1), spacing=0, on=self)
        self.setFocusProxy(self.list)

        self.list.current_changed.connect(self._show_section)
        self.list.opened.connect(lambda _entry: self.focusNextChild())
        self.state.settings_changed.connect(self.invalidate)

        saved = self.state.view.load("settings", _SavedView)
        if not self.list.select(saved.section):
            self.list.select(DEFAULT_SECTION)

    def refresh(self) -> None:
        self.section.refresh()

    def _build_list(self) -> ListView:
        model = ListModel[_SectionEntry](self, lambda entry: entry.name, lambda entry: _(entry.title))
        model.reset(SECTIONS)
        view = ListView(_("Settings"), model)
        _SectionDelegate(view, model)
        return view

    def _show_section(self, entry: _SectionEntry) -> None:
        area = self._scroll_area(entry)
        section = area.widget()
        assert isinstance(section, Section)
        self.section = section
        self.refresh()
        self._stack.setCurrentWidget(area)
        self._header.title.setText(_(entry.title))
        self.state.view.save("settings", _SavedView(entry.name))

    def _scroll_area(self, entry: _SectionEntry) -> QScrollArea:
        """Return the scroll area that holds a section, creating both on first use."""
        if entry.name not in self._scroll_areas:
            section_class = entry.import_class()
            area = scrolling(section_class(self))
            self._stack.addWidget(area)
            self._scroll_areas[entry.name] = area
        return self._scroll_areas[entry.name]
