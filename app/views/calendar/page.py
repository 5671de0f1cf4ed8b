"""The calendar: a year, a month, their sub-tags and packs, and the reader."""

from datetime import date
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.core.clock import FIRST_DAY, LAST_DAY
from app.core.i18n import N_, _, ngettext
from app.core.results import Granularity
from app.models.calendar import CalendarPeriod, Filter, PackRow, load_days, load_packs, load_tags, shift_months
from app.models.list_model import ListModel
from app.models.style.theme import CONTROL, PADDING, PANEL
from app.models.wording import dotted, month_name, packs_text, range_text, year_goes_without_saying
from app.views.calendar.heat_strip import HeatLegend, HeatStrip
from app.views.calendar.month_grid import MonthGrid
from app.views.calendar.tag_panel import TagPanel
from app.views.common.pack_list import PackDelegate
from app.views.common.page import Page, Shell
from app.views.reader.panel import READER_KEYS, Reader
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Divider, Flow, boxed, column, row
from app.views.widgets.lists import ListView
from app.views.widgets.panels import EmptyState, PageHeader
from app.views.widgets.segmented import Segmented

PAGE_OF_PACKS = 100
ROOMY_WIDTH = 1040
DAY_CHECK_MS = 60_000


class CalendarPage(Page):
    keys = (
        ("←, →, ↑, ↓", N_("Choose a day or a pack")),
        ("PgUp, PgDn", N_("Previous or next month")),
        ("Home", N_("Today")),
        ("Enter", N_("On to the packs, then the reader")),
        ("Esc", N_("Clear the filters")),
        *READER_KEYS,
    )

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._today = self.day = self.state.clock.today()
        self.filter = Filter(self.state.scope)
        self._limit = PAGE_OF_PACKS
        self._listed: Filter | None = None
        self._counts: dict[date, int] = {}
        self._is_roomy = True
        year, self._month_pane, packs = self._year_pane(), self._build_month_pane(), self._pack_pane()
        self.reader = Reader(shell)
        self.reader.bind_keys(self)
        self.reader.tag_chosen.connect(self._toggle_tag)
        lower = row(self._month_pane, Divider(vertical=True), (packs, 1), spacing=0)
        self._left = boxed(column(year, Divider(), (lower, 1), spacing=0))
        row(self._left, Divider(vertical=True), (self.reader, 1), spacing=0, on=self)
        self.setFocusProxy(self.list)
        midnight = QTimer(self, interval=DAY_CHECK_MS, timerType=Qt.TimerType.VeryCoarseTimer)
        midnight.timeout.connect(self._show_days)
        midnight.start()
        self.state.progress_changed.connect(self._explain_emptiness)
        self._show_filter()

    def refresh(self) -> None:
        if self.filter.scope != self.state.scope:
            self.filter = Filter(self.state.scope, self.filter.span)
        self._apply(self.filter)
        self.bridge.read(self, partial(load_days, scope=self.state.scope), self._take_days, key="days")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and (self.filter.span or self.filter.tags):
            self._clear_filters()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_roomy = self.width() >= ROOMY_WIDTH
        left = min(self.width() * 759 // 1198, 980) if is_roomy else self.width() * 3 // 5
        self._left.setFixedWidth(left)
        self._month_pane.setFixedWidth(min(left // 2 - 1, 420) if is_roomy else max(left * 9 // 20, 236))
        if is_roomy != self._is_roomy:
            self._is_roomy = is_roomy
            for extra in (self._month_packs, self._legend, self.tags.period):
                extra.setVisible(is_roomy)
            self._show_filter()

    def _year_pane(self) -> QWidget:
        self.strip = HeatStrip(self._today)
        self._legend = HeatLegend()
        self.strip.chosen.connect(self._choose)
        earlier = Button(icon="caret-left", kind="ghost", on_click=partial(self._turn, -12), tip=_("Previous year"))
        later = Button(icon="caret-right", kind="ghost", on_click=partial(self._turn, 12), tip=_("Next year"))
        self.year_header = PageHeader("", self._legend, 4, row(earlier, later, spacing=0))
        self.year_header.setFixedHeight(58)
        return boxed(column(self.year_header, row(self.strip, margins=(PADDING, 0, PADDING, 16)), spacing=0))

    def _build_month_pane(self) -> QWidget:
        self.month_title = Label(size=PANEL, bold=True)
        self._month_packs = Label(size=CONTROL, tone="muted")
        earlier = Button(icon="caret-left", kind="ghost", on_click=partial(self._turn, -1), tip=_("Previous month"))
        today = Button(_("Today"), on_click=self._go_to_today)
        later = Button(icon="caret-right", kind="ghost", on_click=partial(self._turn, 1), tip=_("Next month"))
        heading = row(self.month_title, self._month_packs, STRETCH, row(earlier, today, later, spacing=2))
        self.grid = MonthGrid(self._today)
        self.tags = TagPanel()
        self.grid.chosen.connect(
            lambda day: self._choose(CalendarPeriod(day, "week" if self.unit.value == "week" else "day"))
        )
        self.grid.opened.connect(lambda: self.list.setFocus(Qt.FocusReason.TabFocusReason))
        self.tags.toggled.connect(self._toggle_tag)
        month = column(heading, self.grid, spacing=6, margins=(PADDING - 1, 14, PADDING - 1, 0))
        return boxed(column((month, 9), (self.tags, 5), spacing=14))

    def _pack_pane(self) -> QWidget:
        self.list_title = Label(size=PANEL, bold=True)
        self.unit = Segmented(_("Period"), {"day": _("Day"), "week": _("Week"), "month": _("Month")})
        self.unit.chosen.connect(self._choose_unit)
        self.chips = Flow(spacing=6, lines=3)
        self.model = ListModel[PackRow](self, lambda r: (r.card.brain, r.card.id), lambda r: r.card.title)
        self.list = ListView(_("Packs"), self.model)
        PackDelegate(self.list, self.model, self.state)
        self.list.current_changed.connect(self._read)
        self.list.opened.connect(lambda: self.reader.setFocus(Qt.FocusReason.TabFocusReason))
        self.list.verticalScrollBar().valueChanged.connect(self._load_more_near_the_end)
        self._clear_button = Button(_("Show recent packs"), on_click=self._clear_filters)
        self.empty = EmptyState("calendar-blank", "", "", self._clear_button)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.list)
        self._stack.addWidget(self.empty)
        heading = row((self.list_title, 1), self.unit)
        heading.addStrut(28)
        return boxed(column(column(heading, self.chips, margins=(PADDING, 14, 16, 6)), (self._stack, 1), spacing=0))

    def _choose(self, span: CalendarPeriod) -> None:
        self.day = min(max(span.day, FIRST_DAY), LAST_DAY)
        self._apply(replace(self.filter, span=CalendarPeriod(self.day, span.unit)))

    def _choose_unit(self, unit: Granularity) -> None:
        self._choose(CalendarPeriod(self.day, unit))

    def _turn(self, months: int) -> None:
        self._choose(CalendarPeriod(shift_months(self.day, months), "month"))

    def _go_to_today(self) -> None:
        self.day = self.state.clock.today()
        self._apply(replace(self.filter, span=None))

    def _clear_filters(self) -> None:
        self.filter = replace(self.filter, tags=())
        self._go_to_today()

    def _toggle_tag(self, tag: str) -> None:
        tags = self.filter.tags
        self._apply(replace(self.filter, tags=tuple(t for t in tags if t != tag) if tag in tags else (*tags, tag)))

    def _apply(self, wanted: Filter) -> None:
        self.filter = wanted
        if wanted != self._listed:
            self._limit = PAGE_OF_PACKS
            self._show_filter()
        self._load_packs()
        self.bridge.read(self, partial(load_tags, wanted=wanted), self._take_tags, key="tags")

    def _load_packs(self) -> None:
        self.bridge.read(
            self, partial(load_packs, wanted=self.filter, limit=self._limit), self._take_packs, key="packs"
        )

    def _load_more_near_the_end(self, value: int) -> None:
        if value > self.list.verticalScrollBar().maximum() - 2 * self.height() and len(self.model.rows) >= self._limit:
            self._limit += max(PAGE_OF_PACKS, self._limit // 2)
            self._load_packs()

    def _take_days(self, counts: dict[date, int]) -> None:
        if counts != self._counts:
            self._counts = counts
        self._show_days()

    def _take_tags(self, tags: list[tuple[str, int]]) -> None:
        self.tags.show_tags(tags, self.filter.tags, self._period())

    def _take_packs(self, rows: list[PackRow]) -> None:
        if self.filter == self._listed:
            self.model.update(rows)
        else:
            self._listed = self.filter
            self.model.reset(rows)
            self.list.scrollToTop()
        if rows and not self.list.current():
            self.list.setCurrentIndex(self.model.index(0))
        elif not rows:
            self.reader.clear()
        if not rows and self.list.hasFocus():
            self.grid.setFocus()
        self._stack.setCurrentWidget(self.list if rows else self.empty)
        self._explain_emptiness()

    def _read(self, row: PackRow | None) -> None:
        if row:
            self.reader.open(row.card.id, row.card.brain)

    def _period(self) -> str:
        span = self.filter.span
        today = self._today
        return "" if not span else self._month_text() if span.unit == "month" else range_text(self.filter.days, today)

    def _month_text(self) -> str:
        if year_goes_without_saying(self.day, self._today):
            return month_name(self.day.month)
        return _("{month} {year}").format(month=month_name(self.day.month, short=True), year=self.day.year)

    def _show_filter(self) -> None:
        span = self.filter.span
        tags = self.filter.tags
        self.list_title.setText(_("Recent packs") if not span else _("Packs") if self._is_roomy else "")
        self.unit.setVisible(bool(span))
        self.unit.set_value(span.unit if span else "day")
        chips = [Chip(self._period(), icon="calendar-blank", removable=True, on_click=self._go_to_today)] * bool(span)
        chips += [Chip(tag, removable=True, on_click=partial(self._toggle_tag, tag)) for tag in tags]
        self.chips.set_widgets(chips)
        self.chips.setVisible(bool(chips))
        self._show_days()

    def _show_days(self) -> None:
        if (today := self.state.clock.today()) != self._today:
            self._today = today
            self.day = self.day if self.filter.span else today
        for view in (self.strip, self.grid):
            view.show_days(self._counts, today, self.day, self.filter.span)
        first = self.strip.first
        last = self.strip.last
        month = CalendarPeriod(self.day, "month")
        is_a_year = (last.month, last.day) == (12, 31)
        first = date(last.year, 1, 1) if is_a_year else first
        counts = [count for day, count in self._counts.items() if first <= day <= last]
        active = ngettext("{count} active day", "{count} active days", len(counts)).format(count=len(counts))
        self.year_header.title.setText(str(last.year) if is_a_year else _("Past year"))
        self.year_header.subtitle.setText(dotted(packs_text(sum(counts)), active))
        self.month_title.setText(self._month_text() if self._is_roomy else month_name(self.day.month, short=True))
        first = month.first
        last = month.last
        self._month_packs.setText(packs_text(sum(n for day, n in self._counts.items() if first <= day <= last)))

    def _explain_emptiness(self) -> None:
        is_filtered = bool(self.filter.span or self.filter.tags)
        current = self.state.current
        self._clear_button.setVisible(is_filtered)
        if is_filtered:
            title = _("No packs here")
            text = _("Choose another day, or take a filter away.")
        elif self.state.percent_stored is not None:
            title = _("Storing conversations…")
            text = _("They appear here as they are stored.")
        elif not self.state.settings.recording:
            title = _("Not recording")
            text = _("Start recording from the bar below, and conversations appear here.")
        elif current and not current.brains:
            title = _("No brain is linked")
            text = _("Link one on the Brains page to record and search here.")
        else:
            title = _("No packs yet")
            text = _("Talk to DSH, Claude Code or Codex. Each turn appears here by itself.")
        self.empty.show_message("calendar-blank", title, text)
