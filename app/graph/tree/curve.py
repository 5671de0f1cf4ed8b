"""A note's confidence over time, and where it is heading."""

import html
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QBrush, QColor, QLinearGradient
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.core.i18n import _, pgettext
from app.core.tree.confidence import GREEN, LEAST, YELLOW, Standing
from app.core.tree.notes import NoteInfo
from app.models.notes import Tree, forecast_text
from app.models.style.painting import text_width
from app.models.style.theme import META, faded, font, theme
from app.models.wording import month_name

LONGEST_FORECAST = 400
SHORTEST_FORECAST = 30
MOST_MARKS = 40
Point = tuple[float, float]
"""A day's ordinal, and a confidence."""


def _stretch(standing: Standing, first: date, last: date) -> Iterator[Point]:
    """The corners of the line between two days with no event."""
    days = [first.toordinal(), last.toordinal()]
    if standing.rate:
        fading = standing.day.toordinal() + standing.grace
        days += [
            day for day in (fading, fading + int((standing.value - LEAST) / standing.rate)) if days[0] < day < days[1]
        ]
    return ((day, standing.on(date.fromordinal(day))) for day in sorted(days))


class ConfidenceCurve(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Tree, NoteInfo] | None = None
        self._view = pg.PlotWidget(background=None, enableMenu=False)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setStyleSheet("background: transparent")
        self._plot = self._view.getPlotItem()
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.getViewBox().sigResized.connect(self._draw)
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setStyle(tickLength=0, tickAlpha=0, tickFont=font(META), tickTextOffset=6)
            self._plot.getAxis(side).setPen(QColor(0, 0, 0, 0))
            self._plot.getAxis(side).setTickPen(QColor(0, 0, 0, 0))
        self._plot.getAxis("left").setWidth(26)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._view)
        self.setAccessibleName(_("Confidence over time"))
        self.setMinimumHeight(110)

    def show_note(self, tree: Tree, note: NoteInfo) -> None:
        self._shown = tree, note
        self.setAccessibleDescription(forecast_text(tree, note))
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _draw(self) -> None:
        if not self._shown:
            return
        (tree, note) = self._shown
        colors = theme()
        plot = self._plot
        today = max(tree.today, note.steps[-1].day)
        last = note.steps[-1]
        ahead = (note.archive_on - today).days if note.archive_on else SHORTEST_FORECAST
        horizon = today + timedelta(days=min(max(ahead, 0), LONGEST_FORECAST))
        start = note.steps[0].day.toordinal()
        span = max(horizon.toordinal() - start, 2 * SHORTEST_FORECAST)
        self._days = (start - span * 0.025, start + span * 1.08)
        self._lowest = min(note.confidence, tree.settings.threshold)
        self._lowest = min(self._lowest, *(step.value for step in note.steps)) - 0.14
        self._taken: list[tuple[float, float, float]] = []
        # Room above 1.0 for a label, however low the plot is.
        self._highest = 1 + (1 - self._lowest) * 16 / max(plot.getViewBox().height() - 16, 40)
        plot.clear()
        plot.setRange(xRange=self._days, yRange=(self._lowest, self._highest), padding=0)
        self._draw_axes(tree.settings.threshold)

        ends = [*(step.day for step in note.steps[1:]), today]
        past = [corner for step, end in zip(note.steps, ends, strict=True) for corner in _stretch(step, step.day, end)]
        wash = QLinearGradient(0, 1, 0, self._lowest)
        wash.setColorAt(0, faded(colors.accent, 0.26))
        wash.setColorAt(1, faded(colors.accent, 0))
        self._line(past, self._pen(colors.accent, width=2), fillLevel=self._lowest, brush=pg.mkBrush(QBrush(wash)))
        future = list(_stretch(last, today, horizon))
        if not note.archived:
            self._line(future, self._pen(faded(colors.accent, 0.85), width=1.5, dash=[3, 2.5]))
        if note.archive_on == horizon != today:
            self._dots(future[-1:], 7, colors.withered, colors.surface)
        self._label(_("Today"), past[-1], colors.text, 0)
        self._draw_events(note.steps[-MOST_MARKS:])
        self._dots(past[-1:], 11, colors.surface, colors.tone(note.stage))

    def _draw_axes(self, threshold: float) -> None:
        colors = theme()
        (first, last) = self._days
        levels = [level for level in (1.0, GREEN, YELLOW) if level > threshold + 0.08]
        for level in levels:
            self._line([(first, level), (last, level)], self._pen(colors.border))
        self._line([(first, threshold), (last, threshold)], self._pen(colors.withered, dash=[5, 3]))
        self._label(_("Archive line {value:g}").format(value=threshold), (first, threshold), colors.withered, 0)
        begin = date.fromordinal(int(first) + 1)
        end = date.fromordinal(int(last))
        numbers = range(begin.year * 12 + begin.month - (begin.day == 1), end.year * 12 + end.month)
        months = [date(n // 12, n % 12 + 1, 1) for n in numbers[:: len(numbers) * 48 // max(self.width(), 200) + 1]]
        names = [f"{day:%Y-%m}" if len(numbers) > 24 else month_name(day.month, short=True) for day in months]
        self._plot.getAxis("bottom").setTicks([[(d.toordinal(), name) for d, name in zip(months, names, strict=True)]])
        self._plot.getAxis("left").setTicks([[(level, str(level)) for level in (*levels, threshold)]])
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setTextPen(colors.muted)

    def _draw_events(self, steps: list[Standing]) -> None:
        names = {
            "hit": pgettext("note event", "Found"),
            "use": pgettext("note event", "Used"),
            "confirm": pgettext("note event", "Confirmed"),
            "restore": pgettext("note event", "Restored"),
        }
        for before, step in reversed(list(pairwise(steps))):
            if step.event in names:
                gain = f" {step.value - before.on(step.day):+.2f}".replace(" +0.00", "")
                self._label(names[step.event] + gain, (step.day.toordinal(), step.value), theme().secondary, 0.95)
        self._dots([(step.day.toordinal(), step.value) for step in steps[1:]], 7, theme().accent, theme().surface)

    def _pen(self, color: QColor, width: float = 1, dash: list[float] | None = None) -> object:
        """pyqtgraph's pens are measured in the screen's own pixels."""
        return pg.mkPen(color, width=width * self.devicePixelRatioF(), dash=dash)

    def _line(self, points: list[Point], pen: object, **fill: object) -> None:
        days, values = map(list, zip(*points, strict=True))
        self._plot.addItem(pg.PlotCurveItem(days, values, pen=pen, antialias=True, **fill))

    def _dots(self, points: list[Point], size: int, rim: QColor, fill: QColor) -> None:
        if points:
            self._plot.addItem(pg.ScatterPlotItem(pos=points, size=size, pen=self._pen(rim, width=1.5), brush=fill))

    def _label(self, text: str, at: Point, color: QColor, before: float) -> None:
        """Above the point and within the plot, unless an earlier label is in the way.

        `before` is the share of it that stands left of the point.
        """
        (first, last) = self._days
        box = self._plot.getViewBox()
        width = (text_width(text, META) + 10) * (last - first) / max(box.width(), 1)
        height = 15 * (self._highest - self._lowest) / max(box.height(), 1)
        left = min(max(at[0] - width * before, first), last - width)
        if before and left > at[0] - width * before * 0.6:
            return  # pushed by the edge, it would lie across the line
        if not any(left < end and start < left + width and abs(at[1] - y) < height for start, end, y in self._taken):
            self._taken.append((left, left + width, at[1]))
            label = pg.TextItem(html=f'<span style="color:{color.name()}">{html.escape(text)}</span>', anchor=(0, 1))
            label.textItem.document().setDocumentMargin(3)
            label.setFont(font(META))
            label.setPos(left, at[1])
            self._plot.addItem(label)
