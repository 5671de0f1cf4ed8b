"""The days of a month, each with how many packs it has."""

from datetime import date, timedelta

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.core.clock import period_start
from app.core.i18n import _, pgettext
from app.models.calendar import CalendarPeriod, shift_months
from app.models.style.painting import CENTER, draw_box, draw_text, painting, text_width
from app.models.style.theme import BODY_FONT_PX, META_FONT_PX, TITLE_FONT_PX, faded, theme
from app.models.wording import day_text, join_with_dots, packs_text, weekday_name
from app.views.calendar.heat_scale import HeatScale
from app.views.widgets.buttons import ENTER_KEYS
from app.views.widgets.lists import KEYBOARD_REASONS

HEADER_HEIGHT = 28
CELL_GAP = 4
MIN_WEEKS = 5
MAX_WEEKS = 6
MIN_ROW_HEIGHT = 24
MAX_ROW_HEIGHT = 52
# A cell that is less high than this shows only the day's number, without its count of packs.
TWO_LINE_CELL_HEIGHT = 36
# The opacity of a cell's fill at each level of the `HeatScale`.
LEVEL_OPACITIES = (0.07, 0.13, 0.2, 0.29)
DAYS_MOVED_BY_KEY = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -7, Qt.Key.Key_Down: 7}
MONTHS_MOVED_BY_KEY = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


class MonthGrid(QWidget):
    """Shows the month of the current day, a week to a row."""

    # Carries the date that the user chose.
    chosen = Signal(object)
    # The user pressed Enter, to move on to the chosen day's packs.
    opened = Signal()

    def __init__(self, today: date) -> None:
        super().__init__()
        self._today = today
        self._current_day = today
        self._period: CalendarPeriod | None = None
        self._counts: dict[date, int] = {}
        self._scale = HeatScale([])
        self._days = _days_of_grid(today)
        self._hovered_day: date | None = None
        # The focus ring is drawn only for someone who is using the keyboard.
        self._uses_keyboard = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(HEADER_HEIGHT + MAX_WEEKS * MIN_ROW_HEIGHT)
        self.setMaximumHeight(HEADER_HEIGHT + MIN_WEEKS * MAX_ROW_HEIGHT)

    def show_days(self, counts: dict[date, int], today: date, current_day: date, period: CalendarPeriod | None) -> None:
        """Show the number of packs on each day of the month of `current_day`."""
        self._counts = counts
        self._scale = HeatScale(counts.values())
        self._today = today
        self._current_day = current_day
        self._period = period
        self._days = _days_of_grid(current_day)
        day_name = day_text(current_day, today, weekday=True)
        self.setAccessibleName(join_with_dots(_("Month"), day_name, packs_text(counts.get(current_day, 0))))
        self.update()

    def cell(self, day: date) -> QRectF:
        """Return the rectangle of a day."""
        week, weekday = divmod((day - self._days[0]).days, 7)
        week_count = len(self._days) // 7
        column_width = (self.width() + CELL_GAP) / 7
        row_height = (self.height() - HEADER_HEIGHT + CELL_GAP) // week_count
        x = round(weekday * column_width)
        y = HEADER_HEIGHT + week * row_height
        return QRectF(x, y, int(column_width) - CELL_GAP, row_height - CELL_GAP)

    def sizeHint(self) -> QSize:
        return QSize(332, self.maximumHeight())

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in KEYBOARD_REASONS:
            self._uses_keyboard = True
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._uses_keyboard = False
        day = self._day_at(event.position())
        if day and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(day)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        day = self._day_at(event.position())
        if day != self._hovered_day:
            self._hovered_day = day
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered_day = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        self._uses_keyboard = True
        if key in DAYS_MOVED_BY_KEY:
            self.chosen.emit(self._current_day + timedelta(days=DAYS_MOVED_BY_KEY[key]))
        elif key in MONTHS_MOVED_BY_KEY:
            self.chosen.emit(shift_months(self._current_day, MONTHS_MOVED_BY_KEY[key]))
        elif key == Qt.Key.Key_Home:
            self.chosen.emit(self._today)
        elif key == Qt.Key.Key_Space:
            self.chosen.emit(self._current_day)
        elif key in ENTER_KEYS:
            self.chosen.emit(self._current_day)
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            self._draw_weekday_labels(painter)
            for day in self._days:
                cell = self.cell(day)
                painter.setOpacity(1 if day.month == self._current_day.month else 0.5)
                self._draw_background(painter, cell, day)
                self._draw_numbers(painter, cell, day)

    def _draw_weekday_labels(self, painter: QPainter) -> None:
        for weekday in range(7):
            cell = self.cell(self._days[weekday])
            rect = QRectF(cell.x(), 0, cell.width(), HEADER_HEIGHT)
            draw_text(painter, rect, weekday_name(weekday, narrow=True), theme().muted, META_FONT_PX, align=CENTER)

    def _draw_background(self, painter: QPainter, cell: QRectF, day: date) -> None:
        colors = theme()
        if self._is_highlighted(day):
            draw_box(painter, cell, colors.accent)
        elif count := self._counts.get(day):
            opacity = LEVEL_OPACITIES[self._scale.level(count)]
            draw_box(painter, cell, faded(colors.accent, opacity))
        if self._period and self._period.unit == "week" and self._period.contains(day):
            draw_box(painter, cell, border=faded(colors.accent, 0.6))
        if day == self._hovered_day:
            draw_box(painter, cell, colors.hover)
        if day == self._current_day and self._uses_keyboard and self.hasFocus():
            draw_box(painter, cell, border=colors.text, width=2)

    def _draw_numbers(self, painter: QPainter, cell: QRectF, day: date) -> None:
        """Draw the day of the month and, if it fits below that, the count of packs."""
        is_highlighted = self._is_highlighted(day)
        is_bold = is_highlighted or day == self._today
        color = self._day_color(day)
        if cell.height() < TWO_LINE_CELL_HEIGHT:
            draw_text(painter, cell, str(day.day), color, BODY_FONT_PX, bold=is_bold, align=CENTER)
            return
        line = QRectF(cell.x(), cell.center().y() - 17, cell.width(), 20)
        draw_text(painter, line, str(day.day), color, TITLE_FONT_PX, bold=is_bold, align=CENTER)
        if count := self._counts.get(day):
            count_color = theme().on_accent if is_highlighted else theme().accent
            text = _count_text(count, max_width=cell.width() - 4)
            draw_text(painter, line.translated(0, 17), text, count_color, META_FONT_PX, align=CENTER)

    def _is_highlighted(self, day: date) -> bool:
        """Return whether the day is filled with the accent colour: the chosen day, or today if nothing is chosen."""
        if day != self._current_day:
            return False
        if self._period:
            return self._period.unit == "day"
        return day == self._today

    def _day_color(self, day: date) -> QColor:
        colors = theme()
        if self._is_highlighted(day):
            return colors.on_accent
        if day == self._today:
            return colors.accent
        return colors.text if self._counts.get(day) else colors.muted

    def _day_at(self, point: QPointF) -> date | None:
        margin = CELL_GAP / 2
        for day in self._days:
            if self.cell(day).adjusted(-margin, -margin, margin, margin).contains(point):
                return day
        return None


def _count_text(count: int, max_width: float) -> str:
    """Return a day's count of packs. The Chinese translation adds a unit, which is left out if it does not fit."""
    text = pgettext("packs in a day", "{count}").format(count=count)
    return text if text_width(text, META_FONT_PX) <= max_width else str(count)


def _days_of_grid(day: date) -> list[date]:
    """Return the days of the whole weeks that cover the month of `day`."""
    month = CalendarPeriod(day, "month")
    first = period_start(month.first, "week")
    week_count = max((month.last - first).days // 7 + 1, MIN_WEEKS)
    return [first + timedelta(days=offset) for offset in range(week_count * 7)]
