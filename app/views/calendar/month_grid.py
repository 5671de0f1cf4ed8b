"""The days of a month, each with how many packs it has."""

from bisect import bisect_left
from datetime import date, timedelta

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.core.i18n import _, pgettext
from app.core.recall.timeline import period_start
from app.models.calendar import CalendarPeriod, shift_months
from app.models.style.painting import CENTER, draw_box, draw_text, painting, text_width
from app.models.style.theme import BODY, META, TITLE, faded, theme
from app.models.wording import day_text, dotted, packs_text, weekday_name
from app.views.calendar.heat_strip import heat_steps
from app.views.widgets.buttons import ENTER_KEYS
from app.views.widgets.lists import KEYBOARD_REASONS

HEADER = 28
GAP = 4
TINTS = (0.07, 0.13, 0.2, 0.29)
DAY_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -7, Qt.Key.Key_Down: 7}
MONTH_STEPS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


class MonthGrid(QWidget):
    chosen = Signal(object)
    """A day."""
    opened = Signal()
    """Enter: on to the chosen day's packs."""

    def __init__(self, today: date) -> None:
        super().__init__()
        self._today = self._day = today
        self._span: CalendarPeriod | None = None
        self._counts: dict[date, int] = {}
        self._steps = heat_steps({})
        self._days = _weeks_of(today)
        self._hovered: date | None = None
        self._by_keyboard = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(HEADER + 6 * 24)
        self.setMaximumHeight(HEADER + 5 * 52)

    def show_days(self, counts: dict[date, int], today: date, day: date, span: CalendarPeriod | None) -> None:
        self._counts = counts
        self._steps = heat_steps(counts)
        self._today = today
        self._day = day
        self._span = span
        self._days = _weeks_of(day)
        self.setAccessibleName(dotted(_("Month"), day_text(day, today, True), packs_text(counts.get(day, 0))))
        self.update()

    def cell(self, day: date) -> QRectF:
        days = self._days
        week, weekday = divmod((day - days[0]).days, 7)
        width = (self.width() + GAP) / 7
        height = (self.height() - HEADER + GAP) // (len(days) // 7)
        return QRectF(round(weekday * width), HEADER + week * height, int(width) - GAP, height - GAP)

    def sizeHint(self) -> QSize:
        return QSize(332, self.maximumHeight())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._by_keyboard |= event.reason() in KEYBOARD_REASONS
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._by_keyboard = False
        if event.button() == Qt.MouseButton.LeftButton and (day := self._day_at(event.position())):
            self.chosen.emit(day)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (day := self._day_at(event.position())) != self._hovered:
            self._hovered = day
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        self._by_keyboard = True
        if key in DAY_STEPS:
            self.chosen.emit(self._day + timedelta(days=DAY_STEPS[key]))
        elif key in MONTH_STEPS:
            self.chosen.emit(shift_months(self._day, MONTH_STEPS[key]))
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_Space):
            self.chosen.emit(self._today if key == Qt.Key.Key_Home else self._day)
        elif key in ENTER_KEYS:
            self.chosen.emit(self._day)
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            for number, day in enumerate(self._days):
                cell = self.cell(day)
                if number < 7:
                    painter.setOpacity(1)
                    name = QRectF(cell.x(), 0, cell.width(), HEADER)
                    draw_text(painter, name, weekday_name(number, narrow=True), theme().muted, META, align=CENTER)
                self._draw_day(painter, cell, day)

    def _draw_day(self, painter: QPainter, cell: QRectF, day: date) -> None:
        colors = theme()
        span = self._span
        in_month = day.month == self._day.month
        count = self._counts.get(day, 0)
        is_solid = day == self._day and (span.unit == "day" if span else day == self._today)
        painter.setOpacity(1 if in_month else 0.5)
        ink = colors.text if count else colors.muted
        detail_ink = colors.accent
        if is_solid:
            draw_box(painter, cell, colors.accent)
            ink = detail_ink = colors.on_accent
        elif count:
            draw_box(painter, cell, faded(colors.accent, TINTS[bisect_left(self._steps, count)]))
        if span and span.unit == "week" and span.holds(day):
            draw_box(painter, cell, border=faded(colors.accent, 0.6))
        if day == self._hovered:
            draw_box(painter, cell, colors.hover)
        if day == self._day and self._by_keyboard and self.hasFocus():
            draw_box(painter, cell, border=colors.text, width=2)
        if day == self._today and not is_solid:
            ink = colors.accent
        is_bold = is_solid or day == self._today
        if cell.height() < 36:
            draw_text(painter, cell, str(day.day), ink, BODY, is_bold, CENTER)
            return
        line = QRectF(cell.x(), cell.center().y() - 17, cell.width(), 20)
        draw_text(painter, line, str(day.day), ink, TITLE, is_bold, CENTER)
        if count:
            text = pgettext("packs in a day", "{count}").format(count=count)  # Chinese has room for the unit
            text = text if text_width(text, META) <= cell.width() - 4 else str(count)
            draw_text(painter, line.translated(0, 17), text, detail_ink, META, align=CENTER)

    def _day_at(self, point: QPointF) -> date | None:
        return next((day for day in self._days if self.cell(day).adjusted(-2, -2, 2, 2).contains(point)), None)


def _weeks_of(day: date) -> list[date]:
    """The days of the whole weeks that cover its month."""
    month = CalendarPeriod(day, "month")
    first = period_start(month.first, "week")
    return [first + timedelta(days=number) for number in range(max((month.last - first).days // 7 + 1, 5) * 7)]
