"""A year at a glance: a square for each day, darker the more was said."""

from bisect import bisect_left
from datetime import date, timedelta

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from app.core.i18n import _, pgettext
from app.core.recall.timeline import period_start
from app.models.calendar import CalendarPeriod, shift_months
from app.models.style.painting import draw_box, draw_focus, draw_text, painting, text_width
from app.models.style.theme import HEAT, META, faded, theme
from app.models.wording import day_text, dotted, month_name, packs_text, weekday_name
from app.views.widgets.labels import tooltip

WEEKS = 53
LEFT = 22
TOP = 22
WIDEST_STEP = 20


def heat_steps(counts: dict[date, int]) -> list[int]:
    """The most packs of each shade but the darkest, so that the shades are used about equally."""
    ranked = sorted(counts.values()) or [1]
    steps: list[int] = []
    for quarter in (1, 2, 3):
        steps.append(max(ranked[len(ranked) * quarter // 4], steps[-1] + 1 if steps else 1))
    return steps


def heat_color(level: int | None) -> QColor:
    colors = theme()
    return faded(colors.text, 0.06) if level is None else faded(colors.accent, HEAT[level])


class HeatStrip(QWidget):
    """Shows the twelve months that end with `last`."""

    chosen = Signal(object)
    """A `Span`."""

    def __init__(self, today: date) -> None:
        super().__init__()
        self.today = self.last = self._day = today
        self._span: CalendarPeriod | None = None
        self._counts: dict[date, int] = {}
        self._squares: tuple[object, QPixmap] | None = None
        self.setAccessibleName(_("Year"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def first(self) -> date:
        return period_start(self.last, "week") - timedelta(weeks=WEEKS - 1)

    def show_days(self, counts: dict[date, int], today: date, day: date, span: CalendarPeriod | None) -> None:
        """`day` is where the calendar stands."""
        if counts is not self._counts:
            self._counts = counts
            self._squares = None
        if not span or (self.first <= day <= self.last == self.today) or CalendarPeriod(today, "month").holds(day):
            self.last = today
        elif not self.first <= day <= self.last:
            self.last = today if today - timedelta(weeks=WEEKS - 1) <= day <= today else date(day.year, 12, 31)
        self.today = today
        self._day = day
        self._span = span
        self.update()

    def cell(self, day: date) -> QRectF:
        step = self._step()
        week = (day - self.first).days // 7
        side = round(step) - 2
        return QRectF(round(LEFT + week * step), TOP + day.weekday() * round(step), side, side)

    def sizeHint(self) -> QSize:
        return QSize(700, 116)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(TOP + 7 * round(self._step()) + 3)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            day = self._day_at(QPointF(event.pos()))
            text = dotted(day_text(day, self.today, True), packs_text(self._counts.get(day, 0))) if day else ""
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if point.y() < TOP:
            if months := [month for month, x in self._months() if x <= point.x()]:
                self.chosen.emit(CalendarPeriod(months[-1], "month"))
        elif day := self._day_at(point):
            self.chosen.emit(CalendarPeriod(day))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Qt.Key.Key_Left: -7, Qt.Key.Key_Right: 7, Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
        if step := steps.get(Qt.Key(event.key())):
            self.chosen.emit(CalendarPeriod(self._day + timedelta(days=step)))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme()
        with painting(self) as painter:
            painter.drawPixmap(0, 0, self._all_squares())
            for month, x in self._months():
                is_shown = (month.year, month.month) == (self._day.year, self._day.month)
                ink = colors.accent if is_shown else colors.muted
                draw_text(painter, QRectF(x, 0, 48, 18), month_name(month.month, short=True), ink, META, is_shown)
            ring = self.cell(self._day).adjusted(-2, -2, 2, 2)
            if self.hasFocus():
                draw_focus(painter, ring.adjusted(-1, -1, 1, 1), 5)
            elif self._span and self._span.unit == "week":
                week = self.cell(self._span.first).united(self.cell(self._span.last))
                draw_box(painter, week.adjusted(-2, -2, 2, 2), border=colors.text, radius=5, width=1.25)
            elif not self._span or self._span.unit == "day":
                draw_box(painter, ring, border=colors.text, radius=5, width=1.25)

    def _all_squares(self) -> QPixmap:
        """Painted once: there are 371."""
        scale = self.devicePixelRatioF()
        key = self.size(), scale, theme().dark, self.last, self.today
        if not self._squares or self._squares[0] != key:
            pixmap = QPixmap(self.size() * scale)
            pixmap.setDevicePixelRatio(scale)
            pixmap.fill(Qt.GlobalColor.transparent)
            with painting(pixmap) as painter:
                self._draw_squares(painter)
            self._squares = key, pixmap
        return self._squares[1]

    def _draw_squares(self, painter: QPainter) -> None:
        colors = theme()
        steps = heat_steps(self._counts)
        first = self.first
        for day in (first + timedelta(days=number) for number in range(WEEKS * 7)):
            cell = self.cell(day)
            count = self._counts.get(day)
            if count or day <= self.today:
                draw_box(
                    painter, cell, heat_color(bisect_left(steps, count) if count else None), radius=cell.width() / 4
                )
            else:
                draw_box(painter, cell, border=colors.border, radius=cell.width() / 4)
        for weekday in (0, 2, 4, 6):
            cell = self.cell(first + timedelta(days=weekday))
            draw_text(
                painter, QRectF(0, cell.y(), LEFT, cell.height()), weekday_name(weekday, True), colors.muted, META
            )

    def _step(self) -> float:
        return min((self.width() - LEFT - 1) / WEEKS, WIDEST_STEP)

    def _months(self) -> list[tuple[date, float]]:
        """Each month's first day, and where its name stands."""
        starts = (shift_months(self.last.replace(day=1), -back) for back in range(12, -1, -1))
        months = [(month, self.cell(month).x()) for month in starts if month >= self.first]
        month, x = months.pop()
        x = min(x, self.width() - text_width(month_name(month.month, short=True), META, bold=True))
        crowded = x - months[-1][1] < text_width(month_name(months[-1][0].month, short=True), META, bold=True) + 2
        if not crowded:
            return [*months, (month, x)]
        return [*months[:-1], (month, x)] if self._day >= month else months

    def _day_at(self, point: QPointF) -> date | None:
        week = int((point.x() - LEFT) // self._step())
        weekday = int((point.y() - TOP) // round(self._step()))
        return self.first + timedelta(weeks=week, days=weekday) if 0 <= week < WEEKS and 0 <= weekday < 7 else None


class HeatLegend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(
            text_width(pgettext("amount", "Less"), META) + text_width(pgettext("amount", "More"), META) + 84, 20
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            x = draw_text(painter, self.rect(), pgettext("amount", "Less"), theme().muted, META) + 8
            for number, level in enumerate((None, 0, 1, 2, 3)):
                draw_box(painter, QRectF(x + 14 * number, 5, 11, 11), heat_color(level), radius=3)
            draw_text(painter, self.rect().adjusted(x + 75, 0, 0, 0), pgettext("amount", "More"), theme().muted, META)
