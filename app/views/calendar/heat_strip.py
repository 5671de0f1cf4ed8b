"""A heat map of a year: a square for each day, which is darker the more packs the day has."""

from datetime import date, timedelta
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from app.core.clock import period_start
from app.core.i18n import _
from app.models.calendar import CalendarPeriod, shift_months
from app.models.style.painting import draw_box, draw_focus, draw_text, painting, text_width
from app.models.style.theme import META_FONT_PX, theme
from app.models.wording import day_text, join_with_dots, month_name, packs_text, weekday_name
from app.views.calendar.heat_scale import HeatScale, heat_color
from app.views.widgets.labels import tooltip

WEEKS = 53
WEEKDAY_LABEL_WIDTH = 22
MONTH_LABEL_HEIGHT = 22
# The pitch is the distance in pixels from one square to the next.
MAX_PITCH = 20
SQUARE_GAP = 2
# Monday, Wednesday, Friday and Sunday.
LABELLED_WEEKDAYS = (0, 2, 4, 6)
# Each column is a week.
DAYS_MOVED_BY_KEY = {Qt.Key.Key_Left: -7, Qt.Key.Key_Right: 7, Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class _MonthLabel(NamedTuple):
    """The name of a month, above the column that has its first day."""

    first_day: date
    x: float

    @property
    def text(self) -> str:
        return month_name(self.first_day.month, short=True)

    @property
    def width(self) -> int:
        return text_width(self.text, META_FONT_PX, bold=True)


class HeatStrip(QWidget):
    """Shows the twelve months that end with the day `last`."""

    # Carries the `CalendarPeriod` that the user chose.
    chosen = Signal(object)

    def __init__(self, today: date) -> None:
        super().__init__()
        self.last = today
        self._today = today
        self._current_day = today
        self._period: CalendarPeriod | None = None
        self._counts: dict[date, int] = {}
        self._cached_squares: QPixmap | None = None
        self._cache_key: object = None
        self.setAccessibleName(_("Year"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def first(self) -> date:
        """The Monday of the first column."""
        return period_start(self.last, "week") - timedelta(weeks=WEEKS - 1)

    def show_days(self, counts: dict[date, int], today: date, current_day: date, period: CalendarPeriod | None) -> None:
        """Show the number of packs on each day, in a year that includes `current_day`."""
        if counts is not self._counts:
            self._counts = counts
            self._cached_squares = None
        self.last = self._last_day_to_show(current_day, today) if period else today
        self._today = today
        self._current_day = current_day
        self._period = period
        self.update()

    def cell(self, day: date) -> QRectF:
        """Return the square of a day."""
        pitch = self._pitch()
        week = (day - self.first).days // 7
        x = round(WEEKDAY_LABEL_WIDTH + week * pitch)
        y = MONTH_LABEL_HEIGHT + day.weekday() * round(pitch)
        side = round(pitch) - SQUARE_GAP
        return QRectF(x, y, side, side)

    def sizeHint(self) -> QSize:
        return QSize(700, 116)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(MONTH_LABEL_HEIGHT + 7 * round(self._pitch()) + 3)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = self._tooltip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if point.y() < MONTH_LABEL_HEIGHT:
            labels_to_the_left = [label for label in self._month_labels() if label.x <= point.x()]
            if labels_to_the_left:
                self.chosen.emit(CalendarPeriod(labels_to_the_left[-1].first_day, "month"))
        elif day := self._day_at(point):
            self.chosen.emit(CalendarPeriod(day))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if days := DAYS_MOVED_BY_KEY.get(Qt.Key(event.key())):
            self.chosen.emit(CalendarPeriod(self._current_day + timedelta(days=days)))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            painter.drawPixmap(0, 0, self._squares_pixmap())
            self._draw_month_labels(painter)
            self._draw_selection(painter)

    def _last_day_to_show(self, day: date, today: date) -> date:
        """Return the end of a year that includes `day`: today, or else the 31st of December."""
        if CalendarPeriod(today, "month").contains(day):
            return today
        if self.first <= day <= self.last:
            # The strip stays where it is, except that one ending today moves on at midnight.
            return today if self.last == self._today else self.last
        if today - timedelta(weeks=WEEKS - 1) <= day <= today:
            return today
        return date(day.year, 12, 31)

    def _squares_pixmap(self) -> QPixmap:
        """Return a picture of all the squares. It is cached, because drawing them on every paint is too slow."""
        scale = self.devicePixelRatioF()
        key = (self.size(), scale, theme().dark, self.last, self._today)
        if self._cached_squares is None or self._cache_key != key:
            pixmap = QPixmap(self.size() * scale)
            pixmap.setDevicePixelRatio(scale)
            pixmap.fill(Qt.GlobalColor.transparent)
            with painting(pixmap) as painter:
                self._draw_squares(painter)
                self._draw_weekday_labels(painter)
            self._cached_squares = pixmap
            self._cache_key = key
        return self._cached_squares

    def _draw_squares(self, painter: QPainter) -> None:
        scale = HeatScale(self._counts.values())
        first = self.first
        for offset in range(WEEKS * 7):
            day = first + timedelta(days=offset)
            cell = self.cell(day)
            radius = cell.width() / 4
            if count := self._counts.get(day):
                draw_box(painter, cell, heat_color(scale.level(count)), radius=radius)
            elif day <= self._today:
                draw_box(painter, cell, heat_color(None), radius=radius)
            else:
                draw_box(painter, cell, border=theme().border, radius=radius)

    def _draw_weekday_labels(self, painter: QPainter) -> None:
        for weekday in LABELLED_WEEKDAYS:
            cell = self.cell(self.first + timedelta(days=weekday))
            rect = QRectF(0, cell.y(), WEEKDAY_LABEL_WIDTH, cell.height())
            draw_text(painter, rect, weekday_name(weekday, narrow=True), theme().muted, META_FONT_PX)

    def _draw_month_labels(self, painter: QPainter) -> None:
        colors = theme()
        current_month = self._current_day.replace(day=1)
        for label in self._month_labels():
            is_current = label.first_day == current_month
            color = colors.accent if is_current else colors.muted
            draw_text(painter, QRectF(label.x, 0, 48, 18), label.text, color, META_FONT_PX, bold=is_current)

    def _draw_selection(self, painter: QPainter) -> None:
        """Outline the chosen day or week. A chosen month is marked by its label alone."""
        period = self._period
        selection = self.cell(self._current_day)
        if self.hasFocus():
            draw_focus(painter, selection.adjusted(-3, -3, 3, 3), radius=5)
            return
        if period and period.unit == "month":
            return
        if period and period.unit == "week":
            selection = self.cell(period.first).united(self.cell(period.last))
        draw_box(painter, selection.adjusted(-2, -2, 2, 2), border=theme().text, radius=5, width=1.25)

    def _pitch(self) -> float:
        return min((self.width() - WEEKDAY_LABEL_WIDTH - 1) / WEEKS, MAX_PITCH)

    def _month_labels(self) -> list[_MonthLabel]:
        """Return the labels from left to right."""
        labels = []
        for months_back in range(12, -1, -1):
            first_day = shift_months(self.last.replace(day=1), -months_back)
            if first_day >= self.first:
                labels.append(_MonthLabel(first_day, self.cell(first_day).x()))

        # The last label moves left so as not to be cut off. If it then collides with its neighbour, one of them goes.
        last = labels.pop()
        last = last._replace(x=min(last.x, self.width() - last.width))
        neighbour = labels[-1]
        if last.x - neighbour.x >= neighbour.width + 2:
            labels.append(last)
        elif self._current_day >= last.first_day:
            labels[-1] = last
        return labels

    def _day_at(self, point: QPointF) -> date | None:
        week = int((point.x() - WEEKDAY_LABEL_WIDTH) // self._pitch())
        weekday = int((point.y() - MONTH_LABEL_HEIGHT) // round(self._pitch()))
        if 0 <= week < WEEKS and 0 <= weekday < 7:
            return self.first + timedelta(weeks=week, days=weekday)
        return None

    def _tooltip_at(self, point: QPointF) -> str:
        day = self._day_at(point)
        if day is None:
            return ""
        return join_with_dots(day_text(day, self._today, weekday=True), packs_text(self._counts.get(day, 0)))
