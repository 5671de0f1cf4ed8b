"""A plot of a note's confidence over time, with a forecast of where it is heading.

A note's steps are its confidence when it was first seen and after each later event. The archive line is the threshold
below which a note is archived.
"""

import html
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QBrush, QColor, QLinearGradient
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.core.i18n import _, pgettext
from app.core.results.tree import GREEN, MIN_CONFIDENCE, YELLOW, NoteInfo, Standing
from app.models.notes import Tree, forecast_text
from app.models.style.painting import text_width
from app.models.style.theme import META_FONT_PX, faded, font, theme
from app.models.wording import month_name

MAX_FORECAST_DAYS = 400
# The forecast for a note that will never be archived.
DEFAULT_FORECAST_DAYS = 30
MIN_PLOTTED_DAYS = 60
# Only the latest events are marked.
MAX_MARKED_STEPS = 40
# On an axis with more months than this, a tick also gives the year.
MAX_MONTHS_WITHOUT_YEAR = 24

# Distances on the confidence axis: below the lowest value, and between a grid line and the archive line.
BOTTOM_PADDING = 0.14
MIN_GRID_LINE_GAP = 0.08

# Sizes, in pixels.
TOP_PADDING_PX = 16
LABEL_HEIGHT_PX = 15
MONTH_TICK_WIDTH_PX = 48
EVENT_DOT_PX = 7
TODAY_DOT_PX = 11

# This share of an event's label lies to the left of the event.
EVENT_LABEL_LEFT_SHARE = 0.95


class _Point(NamedTuple):
    """A point of the plot. The day is an ordinal, as from `date.toordinal`."""

    day: float
    confidence: float


class _Bounds(NamedTuple):
    """The ranges of the plot's axes."""

    first_day: float
    last_day: float
    lowest: float
    highest: float


class _PlacedLabel(NamedTuple):
    """Where a label is, in the units of the plot's axes."""

    left: float
    right: float
    bottom: float


class ConfidenceCurve(QWidget):
    """The plot for one note."""

    def __init__(self) -> None:
        super().__init__()
        self._tree: Tree | None = None
        self._note: NoteInfo | None = None
        self._bounds = _Bounds(first_day=0, last_day=1, lowest=0, highest=1)
        self._placed_labels: list[_PlacedLabel] = []

        self._view = pg.PlotWidget(background=None, enableMenu=False)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setStyleSheet("background: transparent")
        self._plot = self._view.getPlotItem()
        self._plot.setMouseEnabled(x=False, y=False)
        self._plot.hideButtons()
        self._plot.getViewBox().sigResized.connect(self._draw)
        self._style_axes()

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._view)
        self.setAccessibleName(_("Confidence over time"))
        self.setMinimumHeight(110)

    def show_note(self, tree: Tree, note: NoteInfo) -> None:
        self._tree = tree
        self._note = note
        self.setAccessibleDescription(forecast_text(tree, note))
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw()

    def _style_axes(self) -> None:
        """Hide the axes' lines and ticks, and leave only their text."""
        transparent = QColor(0, 0, 0, 0)
        for side in ("left", "bottom"):
            axis = self._plot.getAxis(side)
            axis.setStyle(tickLength=0, tickAlpha=0, tickFont=font(META_FONT_PX), tickTextOffset=6)
            axis.setPen(transparent)
            axis.setTickPen(transparent)
        self._plot.getAxis("left").setWidth(26)

    def _draw(self) -> None:
        tree = self._tree
        note = self._note
        if not tree or not note:
            return
        colors = theme()
        threshold = tree.settings.threshold
        today = max(tree.today, note.steps[-1].day)
        forecast_end = _forecast_end(note, today)
        history = _history_points(note.steps, today)
        today_point = history[-1]

        self._clear_plot(self._bounds_for(note, threshold, forecast_end))
        self._draw_grid(threshold)
        self._draw_history(history)
        self._draw_forecast(note, today, forecast_end)
        self._add_label(_("Today"), today_point, colors.text)
        self._draw_events(note.steps[-MAX_MARKED_STEPS:])
        self._add_dots([today_point], TODAY_DOT_PX, outline=colors.surface, fill=colors.tone(note.stage))

    def _bounds_for(self, note: NoteInfo, threshold: float, forecast_end: date) -> _Bounds:
        start = note.steps[0].day.toordinal()
        day_count = max(forecast_end.toordinal() - start, MIN_PLOTTED_DAYS)
        lowest_step = min(step.value for step in note.steps)
        lowest = min(lowest_step, note.confidence, threshold) - BOTTOM_PADDING
        # However short the plot is, there is space for a label above a confidence of 1.
        height_below_one_px = max(self._plot.getViewBox().height() - TOP_PADDING_PX, 40)
        top_padding = (1 - lowest) * TOP_PADDING_PX / height_below_one_px
        return _Bounds(
            # The margins are 2.5% of the days on the left, and 8% on the right.
            first_day=start - day_count * 0.025,
            last_day=start + day_count * 1.08,
            lowest=lowest,
            highest=1 + top_padding,
        )

    def _clear_plot(self, bounds: _Bounds) -> None:
        self._bounds = bounds
        self._placed_labels = []
        self._plot.clear()
        days = (bounds.first_day, bounds.last_day)
        self._plot.setRange(xRange=days, yRange=(bounds.lowest, bounds.highest), padding=0)

    def _draw_grid(self, threshold: float) -> None:
        """Draw the lines between the stages, the archive line, and the text of both axes."""
        colors = theme()
        levels = [level for level in (1.0, GREEN, YELLOW) if level > threshold + MIN_GRID_LINE_GAP]
        for level in levels:
            self._add_horizontal_line(level, self._pen(colors.border))
        self._add_horizontal_line(threshold, self._pen(colors.withered, dash=[5, 3]))
        archive_label = _("Archive line {value:g}").format(value=threshold)
        self._add_label(archive_label, _Point(self._bounds.first_day, threshold), colors.withered)

        level_ticks = [(level, str(level)) for level in [*levels, threshold]]
        self._plot.getAxis("bottom").setTicks([self._month_ticks()])
        self._plot.getAxis("left").setTicks([level_ticks])
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setTextPen(colors.muted)

    def _month_ticks(self) -> list[tuple[int, str]]:
        """Return the day and the text of a tick for each month, skipping months evenly where they would not fit."""
        first_day = date.fromordinal(int(self._bounds.first_day) + 1)
        last_day = date.fromordinal(int(self._bounds.last_day))
        months = _month_starts(first_day, last_day)
        shows_year = len(months) > MAX_MONTHS_WITHOUT_YEAR
        stride = len(months) * MONTH_TICK_WIDTH_PX // max(self.width(), 200) + 1
        ticks = []
        for day in months[::stride]:
            text = f"{day:%Y-%m}" if shows_year else month_name(day.month, short=True)
            ticks.append((day.toordinal(), text))
        return ticks

    def _draw_history(self, points: list[_Point]) -> None:
        accent = theme().accent
        lowest = self._bounds.lowest
        gradient = QLinearGradient(0, 1, 0, lowest)
        gradient.setColorAt(0, faded(accent, 0.26))
        gradient.setColorAt(1, faded(accent, 0))
        self._add_line(points, self._pen(accent, width=2), fillLevel=lowest, brush=pg.mkBrush(QBrush(gradient)))

    def _draw_forecast(self, note: NoteInfo, today: date, end: date) -> None:
        """Draw a dashed line from today on, which ends in a dot if the note will be archived there."""
        colors = theme()
        points = _decay_points(note.steps[-1], today, end)
        if not note.archived:
            self._add_line(points, self._pen(faded(colors.accent, 0.85), width=1.5, dash=[3, 2.5]))
        if note.archive_on == end and end != today:
            self._add_dots([points[-1]], EVENT_DOT_PX, outline=colors.withered, fill=colors.surface)

    def _draw_events(self, steps: list[Standing]) -> None:
        """Draw a dot for each step after the first, and label those that were a use of the note."""
        colors = theme()
        names = {
            "hit": pgettext("note event", "Found"),
            "use": pgettext("note event", "Used"),
            "confirm": pgettext("note event", "Confirmed"),
            "restore": pgettext("note event", "Restored"),
        }
        # The latest events go first, so that their labels win where two would overlap.
        for previous, step in reversed(list(pairwise(steps))):
            if step.event not in names:
                continue
            text = names[step.event]
            gain = f"{step.value - previous.on(step.day):+.2f}"
            if gain != "+0.00":
                text += f" {gain}"
            self._add_label(text, _point_of(step), colors.secondary, left_share=EVENT_LABEL_LEFT_SHARE)
        points = [_point_of(step) for step in steps[1:]]
        self._add_dots(points, EVENT_DOT_PX, outline=colors.accent, fill=colors.surface)

    def _pen(self, color: QColor, width: float = 1, dash: list[float] | None = None) -> object:
        # pyqtgraph measures pens in device pixels.
        return pg.mkPen(color, width=width * self.devicePixelRatioF(), dash=dash)

    def _add_horizontal_line(self, level: float, pen: object) -> None:
        self._add_line([_Point(self._bounds.first_day, level), _Point(self._bounds.last_day, level)], pen)

    def _add_line(self, points: list[_Point], pen: object, **fill_options: object) -> None:
        days = [point.day for point in points]
        confidences = [point.confidence for point in points]
        self._plot.addItem(pg.PlotCurveItem(days, confidences, pen=pen, antialias=True, **fill_options))

    def _add_dots(self, points: list[_Point], size: int, outline: QColor, fill: QColor) -> None:
        if points:
            pen = self._pen(outline, width=1.5)
            self._plot.addItem(pg.ScatterPlotItem(pos=points, size=size, pen=pen, brush=fill))

    def _add_label(self, text: str, point: _Point, color: QColor, left_share: float = 0) -> None:
        """Put a label above `point` and within the plot, unless an earlier label is in the way.

        `left_share` is the share of the label's width that lies to the left of the point.
        """
        bounds = self._bounds
        view_box = self._plot.getViewBox()
        width_px = text_width(text, META_FONT_PX) + 10
        width = width_px * (bounds.last_day - bounds.first_day) / max(view_box.width(), 1)
        height = LABEL_HEIGHT_PX * (bounds.highest - bounds.lowest) / max(view_box.height(), 1)
        overhang = width * left_share
        left = min(max(point.day - overhang, bounds.first_day), bounds.last_day - width)
        if overhang and left > point.day - overhang * 0.6:
            # The plot's edge has pushed the label so far to the right that it would lie across the curve.
            return

        placed = _PlacedLabel(left, right=left + width, bottom=point.confidence)
        if any(_overlap(placed, other, height) for other in self._placed_labels):
            return
        self._placed_labels.append(placed)
        label = pg.TextItem(html=f'<span style="color:{color.name()}">{html.escape(text)}</span>', anchor=(0, 1))
        label.textItem.document().setDocumentMargin(3)
        label.setFont(font(META_FONT_PX))
        label.setPos(placed.left, placed.bottom)
        self._plot.addItem(label)


def _overlap(one: _PlacedLabel, other: _PlacedLabel, height: float) -> bool:
    return one.left < other.right and other.left < one.right and abs(one.bottom - other.bottom) < height


def _point_of(step: Standing) -> _Point:
    return _Point(step.day.toordinal(), step.value)


def _forecast_end(note: NoteInfo, today: date) -> date:
    days = (note.archive_on - today).days if note.archive_on else DEFAULT_FORECAST_DAYS
    return today + timedelta(days=min(max(days, 0), MAX_FORECAST_DAYS))


def _history_points(steps: list[Standing], today: date) -> list[_Point]:
    """Return the corners of the curve from a note's first step until today."""
    points = []
    for step, next_step in pairwise(steps):
        points.extend(_decay_points(step, step.day, next_step.day))
    points.extend(_decay_points(steps[-1], steps[-1].day, today))
    return points


def _decay_points(standing: Standing, first_day: date, last_day: date) -> list[_Point]:
    """Return the corners of the curve between two days that have no event between them."""
    first = first_day.toordinal()
    last = last_day.toordinal()
    days = [first, last]
    if standing.rate:
        decay_start = standing.day.toordinal() + standing.grace
        decay_end = decay_start + int((standing.value - MIN_CONFIDENCE) / standing.rate)
        days.extend(day for day in (decay_start, decay_end) if first < day < last)
    return [_Point(day, standing.on(date.fromordinal(day))) for day in sorted(days)]


def _month_starts(first_day: date, last_day: date) -> list[date]:
    """Return the first day of each month that starts between two days, both included."""
    # Months are numbered from January of year 0.
    first_month = first_day.year * 12 + first_day.month - 1
    if first_day.day > 1:
        first_month += 1
    last_month = last_day.year * 12 + last_day.month - 1
    return [date(month // 12, month % 12 + 1, 1) for month in range(first_month, last_month + 1)]
