"""The Calendar page: a year, a month, the tags and packs of the chosen days, and the reader."""

from datetime import date
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.core.clock import FIRST_DAY, LAST_DAY, Granularity
from app.core.i18n import N_, _
from app.models.calendar import (
    CalendarPeriod,
    PackFilter,
    PackRow,
    load_day_counts,
    load_packs,
    load_tag_counts,
    shift_months,
)
from app.models.list_model import ListModel
from app.models.style.theme import CONTROL_FONT_PX, PADDING, PANEL_FONT_PX
from app.models.wording import is_year_implied, month_name, packs_text, range_text
from app.views.calendar.empty_state import NoPacks
from app.views.calendar.month_grid import MonthGrid
from app.views.calendar.tag_panel import TagPanel
from app.views.calendar.year_pane import YearPane
from app.views.common.pack_list import PackDelegate
from app.views.common.page import Page, Shell
from app.views.reader.panel import READER_KEYS, Reader
from app.views.widgets.buttons import Button, Chip
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Divider, Flow, boxed, column, row
from app.views.widgets.lists import ListView
from app.views.widgets.segmented import Segmented

# So many packs are loaded at first, and at least so many more whenever the list is scrolled near its end.
PACK_BATCH_SIZE = 100
# A narrower page leaves out its less important labels.
WIDE_LAYOUT_MIN_WIDTH = 1040
MIDNIGHT_CHECK_MS = 60_000


class CalendarPage(Page):
    """Lists the packs of the chosen days and tags, and shows the current one in the reader."""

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
        self._today = self.state.clock.today()
        self.current_day = self._today
        self.filter = PackFilter(self.state.scope)
        # The filter whose packs are in the list. It lags behind `filter` while they load.
        self._listed_filter: PackFilter | None = None
        self._pack_limit = PACK_BATCH_SIZE
        self._day_counts: dict[date, int] = {}
        self._is_wide = True

        self._build_layout()
        self._connect_signals()
        self.setFocusProxy(self.list)
        midnight_timer = QTimer(self, interval=MIDNIGHT_CHECK_MS, timerType=Qt.TimerType.VeryCoarseTimer)
        midnight_timer.timeout.connect(self._show_days)
        midnight_timer.start()
        self._show_filter()

    def refresh(self) -> None:
        if self.filter.scope != self.state.scope:
            self.filter = PackFilter(self.state.scope, self.filter.period)
        self._apply_filter(self.filter)
        job = partial(load_day_counts, scope=self.state.scope)
        self.bridge.read(self, job, self._on_day_counts_loaded, key="days")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.filter.is_active:
            self._clear_filter()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Share the width between the reader and the browser, which is everything to the left of the reader."""
        is_wide = self.width() >= WIDE_LAYOUT_MIN_WIDTH
        if is_wide:
            # The browser takes about 63% of the page, and the month half of the browser, each up to a limit in pixels.
            browser_width = min(self.width() * 759 // 1198, 980)
            month_width = min(browser_width // 2 - 1, 420)
        else:
            browser_width = self.width() * 3 // 5
            month_width = max(browser_width * 9 // 20, 236)
        self._browser.setFixedWidth(browser_width)
        self._month_pane.setFixedWidth(month_width)
        if is_wide != self._is_wide:
            self._is_wide = is_wide
            for widget in (self._month_total, self.year.legend, self.tags.period_label):
                widget.setVisible(is_wide)
            self._show_filter()

    def _build_layout(self) -> None:
        self.year = YearPane(self._today, self._move_by_months)
        self._month_pane = self._build_month_pane()
        pack_pane = self._build_pack_pane()
        self.reader = Reader(self.shell)
        self.reader.bind_keys(self)
        month_and_packs = row(self._month_pane, Divider(vertical=True), (pack_pane, 1), spacing=0)
        self._browser = boxed(column(self.year, Divider(), (month_and_packs, 1), spacing=0))
        row(self._browser, Divider(vertical=True), (self.reader, 1), spacing=0, on=self)

    def _build_month_pane(self) -> QWidget:
        self._month_title = Label(size=PANEL_FONT_PX, bold=True)
        self._month_total = Label(size=CONTROL_FONT_PX, tone="muted")
        move = self._move_by_months
        earlier = Button(icon="caret-left", kind="ghost", on_click=partial(move, -1), tip=_("Previous month"))
        today = Button(_("Today"), on_click=self._go_to_today)
        later = Button(icon="caret-right", kind="ghost", on_click=partial(move, 1), tip=_("Next month"))
        heading = row(self._month_title, self._month_total, STRETCH, row(earlier, today, later, spacing=2))

        self.grid = MonthGrid(self._today)
        self.tags = TagPanel()
        month = column(heading, self.grid, spacing=6, margins=(PADDING - 1, 14, PADDING - 1, 0))
        return boxed(column((month, 9), (self.tags, 5), spacing=14))

    def _build_pack_pane(self) -> QWidget:
        self._list_title = Label(size=PANEL_FONT_PX, bold=True)
        self._unit_control = Segmented(_("Period"), {"day": _("Day"), "week": _("Week"), "month": _("Month")})
        title_row = row((self._list_title, 1), self._unit_control)
        title_row.addStrut(28)
        self.chips = Flow(spacing=6, lines=3)
        heading = column(title_row, self.chips, margins=(PADDING, 14, 16, 6))

        self.model = ListModel[PackRow](self, key=_pack_key, text=lambda pack: pack.card.title)
        self.list = ListView(_("Packs"), self.model)
        PackDelegate(self.list, self.model, self.state)
        self._no_packs = NoPacks(self.state, on_clear_filter=self._clear_filter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.list)
        self._stack.addWidget(self._no_packs)
        return boxed(column(heading, (self._stack, 1), spacing=0))

    def _connect_signals(self) -> None:
        self.year.strip.chosen.connect(self._choose_period)
        self.grid.chosen.connect(self._choose_day)
        self.grid.opened.connect(lambda: self.list.setFocus(Qt.FocusReason.TabFocusReason))
        self.tags.toggled.connect(self._toggle_tag)
        self._unit_control.chosen.connect(self._choose_unit)
        self.list.current_changed.connect(self._open_in_reader)
        self.list.opened.connect(lambda: self.reader.setFocus(Qt.FocusReason.TabFocusReason))
        self.list.verticalScrollBar().valueChanged.connect(self._load_more_if_near_end)
        self.reader.tag_chosen.connect(self._toggle_tag)
        self.state.progress_changed.connect(self._explain_empty_list)

    def _choose_period(self, period: CalendarPeriod) -> None:
        self.current_day = min(max(period.day, FIRST_DAY), LAST_DAY)
        self._apply_filter(replace(self.filter, period=CalendarPeriod(self.current_day, period.unit)))

    def _choose_day(self, day: date) -> None:
        """Choose a day or, while weeks are listed, its week."""
        unit: Granularity = "week" if self._unit_control.value == "week" else "day"
        self._choose_period(CalendarPeriod(day, unit))

    def _choose_unit(self, unit: Granularity) -> None:
        self._choose_period(CalendarPeriod(self.current_day, unit))

    def _move_by_months(self, months: int) -> None:
        self._choose_period(CalendarPeriod(shift_months(self.current_day, months), "month"))

    def _go_to_today(self) -> None:
        self.current_day = self.state.clock.today()
        self._apply_filter(replace(self.filter, period=None))

    def _clear_filter(self) -> None:
        self.filter = replace(self.filter, tags=())
        self._go_to_today()

    def _toggle_tag(self, tag: str) -> None:
        if tag in self.filter.tags:
            tags = tuple(other for other in self.filter.tags if other != tag)
        else:
            tags = (*self.filter.tags, tag)
        self._apply_filter(replace(self.filter, tags=tags))

    def _apply_filter(self, pack_filter: PackFilter) -> None:
        """Show a filter, and start to load its packs and tags."""
        self.filter = pack_filter
        if pack_filter != self._listed_filter:
            self._pack_limit = PACK_BATCH_SIZE
            self._show_filter()
        self._load_packs()
        job = partial(load_tag_counts, pack_filter=pack_filter)
        self.bridge.read(self, job, self._on_tag_counts_loaded, key="tags")

    def _load_packs(self) -> None:
        job = partial(load_packs, pack_filter=self.filter, limit=self._pack_limit)
        self.bridge.read(self, job, self._on_packs_loaded, key="packs")

    def _load_more_if_near_end(self, scroll_position: int) -> None:
        is_near_end = scroll_position > self.list.verticalScrollBar().maximum() - 2 * self.height()
        may_have_more = len(self.model.rows) >= self._pack_limit
        if is_near_end and may_have_more:
            self._pack_limit += max(PACK_BATCH_SIZE, self._pack_limit // 2)
            self._load_packs()

    def _on_day_counts_loaded(self, counts: dict[date, int]) -> None:
        # The heat strip keeps its cached picture for as long as it is given the same dict.
        if counts != self._day_counts:
            self._day_counts = counts
        self._show_days()

    def _on_tag_counts_loaded(self, counts: dict[str, int]) -> None:
        self.tags.show_tags(counts, self.filter.tags, self._period_text())

    def _on_packs_loaded(self, rows: list[PackRow]) -> None:
        if self.filter == self._listed_filter:
            self.model.update(rows)
        else:
            self._listed_filter = self.filter
            self.model.reset(rows)
            self.list.scrollToTop()
        if not rows:
            self.reader.clear()
            if self.list.hasFocus():
                self.grid.setFocus()
        elif not self.list.current():
            self.list.setCurrentIndex(self.model.index(0))
        self._stack.setCurrentWidget(self.list if rows else self._no_packs)
        self._explain_empty_list()

    def _open_in_reader(self, pack: PackRow | None) -> None:
        if pack:
            self.reader.open(pack.card.id, pack.card.brain)

    def _explain_empty_list(self) -> None:
        self._no_packs.explain(is_filtered=self.filter.is_active)

    def _show_filter(self) -> None:
        period = self.filter.period
        chips = []
        if period:
            self._list_title.setText(_("Packs") if self._is_wide else "")
            chips.append(Chip(self._period_text(), icon="calendar-blank", removable=True, on_click=self._go_to_today))
        else:
            self._list_title.setText(_("Recent packs"))
        for tag in self.filter.tags:
            chips.append(Chip(tag, removable=True, on_click=partial(self._toggle_tag, tag)))
        self._unit_control.setVisible(bool(period))
        self._unit_control.set_value(period.unit if period else "day")
        self.chips.set_widgets(chips)
        self.chips.setVisible(bool(chips))
        self._show_days()

    def _show_days(self) -> None:
        """Update the year and the month. If no period is chosen, they follow today's date past midnight."""
        today = self.state.clock.today()
        if today != self._today:
            self._today = today
            if not self.filter.period:
                self.current_day = today
        self.year.show_days(self._day_counts, today, self.current_day, self.filter.period)
        self.grid.show_days(self._day_counts, today, self.current_day, self.filter.period)
        self._show_month_heading()

    def _show_month_heading(self) -> None:
        title = self._month_text() if self._is_wide else month_name(self.current_day.month, short=True)
        self._month_title.setText(title)
        month = CalendarPeriod(self.current_day, "month")
        first = month.first
        last = month.last
        total = sum(count for day, count in self._day_counts.items() if first <= day <= last)
        self._month_total.setText(packs_text(total))

    def _period_text(self) -> str:
        if not self.filter.period:
            return ""
        if self.filter.period.unit == "month":
            return self._month_text()
        return range_text(self.filter.days, self._today)

    def _month_text(self) -> str:
        day = self.current_day
        if is_year_implied(day, self._today):
            return month_name(day.month)
        return _("{month} {year}").format(month=month_name(day.month, short=True), year=day.year)


def _pack_key(pack: PackRow) -> tuple[str, str]:
    return pack.card.brain, pack.card.id
