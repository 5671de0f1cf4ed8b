"""The Tree page's list rows, legend and detail pane.

A note's "stage" is green, yellow or withered as its confidence falls, and soil once it is archived.
"""

import cmath
from collections import Counter
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results.tree import GREEN, YELLOW, NoteInfo, Stage, stage_names
from app.graph.tree.curve import ConfidenceCurve
from app.graph.tree.layout import Leaf
from app.graph.tree.painting import draw_leaf
from app.models.notes import Tree, activity_text, confidence_tone, facts_text
from app.models.style.painting import CENTER, RIGHT, draw_badge, draw_box, draw_text, painting, text_width
from app.models.style.theme import (
    CONTROL_FONT_PX,
    META_FONT_PX,
    PADDING,
    PAGE_FONT_PX,
    PANEL_FONT_PX,
    TITLE_FONT_PX,
    theme,
)
from app.models.wording import join_with_dots
from app.views.widgets.labels import Label
from app.views.widgets.layouts import column, row
from app.views.widgets.lists import RowDelegate

ROW_HEIGHT = 52
# A row that is wider than this has a longer confidence bar.
NARROW_ROW_WIDTH = 400
# A detail pane that is no taller than this hides the note's text, to leave space for the curve.
COMPACT_DETAIL_HEIGHT = 240
MAX_PREVIEW_CHARS = 400
# The legend's leaves point up and to the right. This is a unit vector at an angle in radians, as a complex number.
LEGEND_LEAF_DIRECTION = cmath.rect(1, -0.75)
LEGEND_LEAF_LENGTH = 16


class NoteDelegate(RowDelegate[NoteInfo]):
    """Paints a note as its priority, its title above its topic and activity, and its confidence."""

    def show_tree(self, tree: Tree) -> None:
        """Take the tree that the rows belong to. This must be called before a row is painted."""
        self._tree = tree
        self._topic_by_note_id = {note.id: topic.name for topic in tree.topics for note in topic.notes}

    def height(self, row: NoteInfo, width: int) -> int:
        return ROW_HEIGHT

    def draw(self, painter: QPainter, box: QRect, row: NoteInfo, selected: bool) -> None:
        colors = theme()
        middle = box.y() + box.height() // 2
        _draw_priority(painter, QRect(box.x() + 12, middle - 10, 28, 20), row.priority)

        bar_width = 56 if box.width() > NARROW_ROW_WIDTH else 28
        bar = QRectF(box.right() - 48 - bar_width, middle - 2, bar_width, 4)
        _draw_confidence_bar(painter, bar, row)
        draw_text(
            painter, box.adjusted(0, 0, -12, 0), f"{row.confidence:.2f}", colors.secondary, CONTROL_FONT_PX, align=RIGHT
        )

        line = QRectF(box.x() + 52, box.y() + 7, bar.x() - box.x() - 64, 22)
        draw_text(painter, line, row.title, colors.secondary if row.archived else colors.text, TITLE_FONT_PX)
        details = join_with_dots(self._topic_of(row), activity_text(self._tree, row))
        draw_text(painter, line.translated(0, 19), details, colors.muted, META_FONT_PX)

    def _topic_of(self, note: NoteInfo) -> str:
        """Return the name of the note's topic, or else its first tag."""
        if topic := self._topic_by_note_id.get(note.id):
            return topic
        return note.tags[0] if note.tags else ""


def _draw_priority(painter: QPainter, rect: QRect, priority: str | None) -> None:
    colors = theme()
    if priority == "P0":
        draw_box(painter, rect, colors.accent, radius=5)
        text_color = colors.on_accent
    elif priority == "P1":
        draw_box(painter, rect, colors.mark, radius=5)
        text_color = colors.text
    else:
        draw_box(painter, rect, border=colors.strong_border, radius=5)
        text_color = colors.secondary
    draw_text(painter, rect, priority or "–", text_color, META_FONT_PX, bold=True, align=CENTER)


def _draw_confidence_bar(painter: QPainter, bar: QRectF, note: NoteInfo) -> None:
    colors = theme()
    draw_box(painter, bar, colors.strong_border if colors.dark else colors.border, radius=2)
    filled = QRectF(bar.x(), bar.y(), note.confidence * bar.width(), bar.height())
    draw_box(painter, filled, colors.tone(note.stage), radius=2)


class _LegendEntry(NamedTuple):
    """What the legend says about one stage."""

    stage: Stage
    name: str
    range_text: str
    count_text: str


class Legend(QWidget):
    """Shows each stage with its number of notes and, if there is space, its range of confidence."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[_LegendEntry] = []

    def show_tree(self, tree: Tree) -> None:
        counts = Counter(note.stage for note in tree.notes)
        ranges: dict[Stage, str] = {
            "green": f"≥ {GREEN}",
            "yellow": f"{YELLOW} – {GREEN}",
            "withered": f"{tree.settings.threshold:g} – {YELLOW}",
            "soil": _("archived"),
        }
        self._entries = [
            _LegendEntry(stage, name, ranges[stage], f"{counts[stage]:,}") for stage, name in stage_names().items()
        ]
        self.setAccessibleName(", ".join(f"{entry.name} {entry.count_text}" for entry in self._entries))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(320, 28)

    def paintEvent(self, event: QPaintEvent) -> None:
        with_ranges = self._ranges_fit()
        gap = 20 if with_ranges else 12
        x = 0.0
        with painting(self) as painter:
            for entry in self._entries:
                x = self._draw_entry(painter, x, entry, with_ranges) + gap

    def _ranges_fit(self) -> bool:
        width = 0
        for entry in self._entries:
            # An entry's leaf, padding and gaps take 66 pixels.
            width += text_width(entry.name + entry.range_text + entry.count_text, CONTROL_FONT_PX) + 66
        # No gap is needed after the last entry.
        return width - 20 <= self.width()

    def _draw_entry(self, painter: QPainter, x: float, entry: _LegendEntry, with_range: bool) -> float:
        """Draw an entry that starts at `x`, and return where it ends."""
        colors = theme()
        middle = self.height() / 2
        leaf = Leaf("", complex(x + 7, middle), LEGEND_LEAF_DIRECTION, LEGEND_LEAF_LENGTH, shade=0)
        draw_leaf(painter, leaf, colors.tone(entry.stage), QTransform(), detailed=False)
        painter.resetTransform()
        x += 20
        x += draw_text(painter, QRectF(x, 0, 120, self.height()), entry.name, colors.secondary, CONTROL_FONT_PX) + 6
        if with_range:
            x += (
                draw_text(painter, QRectF(x, 0, 120, self.height()), entry.range_text, colors.muted, CONTROL_FONT_PX)
                + 8
            )
        return x + draw_badge(painter, x, middle, entry.count_text, colors.text, fill=colors.bubble)


class NoteDetail(QWidget):
    """Shows one note's title, confidence, first words and facts, above the curve of its confidence over time."""

    def __init__(self) -> None:
        super().__init__()
        self.title = Label(size=PANEL_FONT_PX, bold=True)
        self.confidence = Label(size=PAGE_FONT_PX, bold=True)
        self._preview = Label(size=CONTROL_FONT_PX, tone="secondary")
        self._facts = Label(size=CONTROL_FONT_PX, tone="muted")
        self.curve = ConfidenceCurve()
        heading = row((self.title, 1), Label(_("Confidence"), CONTROL_FONT_PX, "muted"), self.confidence)
        margins = (PADDING, 12, PADDING, 6)
        column(heading, self._preview, self._facts, (self.curve, 1), spacing=0, margins=margins, on=self)

    def show_note(self, tree: Tree, note: NoteInfo) -> None:
        self.title.setText(note.title)
        self._preview.setText(note.text[:MAX_PREVIEW_CHARS])
        self._facts.setText(facts_text(tree, note))
        self.confidence.setText(f"{note.confidence:.2f}")
        self.confidence.set_tone(confidence_tone(note))
        self.curve.show_note(tree, note)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._preview.setVisible(self.height() > COMPACT_DETAIL_HEIGHT)
