"""The Tree page's list rows, legend and detail pane."""

import cmath
from collections import Counter

from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.tree.confidence import GREEN, YELLOW, Stage, stage_names
from app.core.tree.notes import NoteInfo
from app.graph.tree.curve import ConfidenceCurve
from app.graph.tree.layout import Leaf
from app.graph.tree.painting import draw_leaf
from app.models.notes import Tree, activity_text, facts_text, value_tone
from app.models.style.painting import CENTER, RIGHT, draw_badge, draw_box, draw_text, painting, text_width
from app.models.style.theme import CONTROL, META, PADDING, PAGE, PANEL, TITLE, theme
from app.models.wording import dotted
from app.views.widgets.labels import Label
from app.views.widgets.layouts import column, row
from app.views.widgets.lists import RowDelegate

ROOMY_HEIGHT = 240
"""In a lower detail pane, the note's first line gives way to the curve."""


class NoteDelegate(RowDelegate[NoteInfo]):
    def show_tree(self, tree: Tree) -> None:
        self._tree = tree
        self._boughs = {note.id: bough.name for bough in tree.boughs for note in bough.notes}

    def height(self, row: NoteInfo, width: int) -> int:
        return 52

    def draw(self, painter: QPainter, box: QRect, row: NoteInfo, selected: bool) -> None:
        colors = theme()
        middle = box.y() + box.height() // 2
        self._draw_priority(painter, QRect(box.x() + 12, middle - 10, 28, 20), row.priority)
        bar = QRectF(0, middle - 2, 56 if box.width() > 400 else 28, 4)
        bar.moveRight(box.right() - 48)
        draw_box(painter, bar, colors.edge if colors.dark else colors.border, radius=2)
        draw_box(painter, bar.adjusted(0, 0, (row.confidence - 1) * bar.width(), 0), colors.tone(row.stage), radius=2)
        draw_text(painter, box.adjusted(0, 0, -12, 0), f"{row.confidence:.2f}", colors.secondary, CONTROL, align=RIGHT)
        line = QRectF(box.x() + 52, box.y() + 7, bar.x() - box.x() - 64, 22)
        draw_text(painter, line, row.title, colors.secondary if row.archived else colors.text, TITLE)
        topic = self._boughs.get(row.id) or next(iter(row.tags), "")
        draw_text(painter, line.translated(0, 19), dotted(topic, activity_text(self._tree, row)), colors.muted, META)

    def _draw_priority(self, painter: QPainter, badge: QRect, priority: str | None) -> None:
        colors = theme()
        fill, ink = {"P0": (colors.accent, colors.on_accent), "P1": (colors.mark, colors.text)}.get(
            priority or "", (None, colors.secondary)
        )
        draw_box(painter, badge, fill, None if fill else colors.edge, 5)
        draw_text(painter, badge, priority or "–", ink, META, True, CENTER)


class Legend(QWidget):
    """Each stage with its count and, where there is room, its range."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[tuple[Stage, str, str, str]] = []

    def show_tree(self, tree: Tree) -> None:
        counts = Counter(note.stage for note in tree.notes)
        threshold = tree.settings.threshold
        ranges = (f"≥ {GREEN}", f"{YELLOW} – {GREEN}", f"{threshold:g} – {YELLOW}", _("archived"))
        self._entries = [
            (stage, name, span, f"{counts[stage]:,}")
            for (stage, name), span in zip(stage_names().items(), ranges, strict=True)
        ]
        self.setAccessibleName(", ".join(f"{name} {count}" for _stage, name, _span, count in self._entries))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(320, 28)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme()
        middle = self.height() / 2
        x = 0.0
        roomy = sum(text_width("".join(entry[1:]), CONTROL) + 66 for entry in self._entries) <= self.width() + 20
        with painting(self) as painter:
            for stage, name, span, count in self._entries:
                leaf = Leaf("", complex(x + 7, middle), cmath.rect(1, -0.75), 16, 0)
                draw_leaf(painter, leaf, colors.tone(stage), QTransform(), detailed=False)
                painter.resetTransform()
                x += 26 + draw_text(painter, QRectF(x + 20, 0, 120, self.height()), name, colors.secondary, CONTROL)
                if roomy:
                    x += 8 + draw_text(painter, QRectF(x, 0, 120, self.height()), span, colors.muted, CONTROL)
                x += draw_badge(painter, x, middle, count, colors.text, colors.well) + (20 if roomy else 12)


class NoteDetail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = Label(size=PANEL, bold=True)
        self.value = Label(size=PAGE, bold=True)
        self.facts = Label(size=CONTROL, tone="muted")
        self.text = Label(size=CONTROL, tone="secondary")
        self.curve = ConfidenceCurve()
        heading = row((self.title, 1), Label(_("Confidence"), CONTROL, "muted"), self.value)
        margins = (PADDING, 12, PADDING, 6)
        column(heading, self.text, self.facts, (self.curve, 1), spacing=0, margins=margins, on=self)

    def show_note(self, tree: Tree, note: NoteInfo) -> None:
        self.title.setText(note.title)
        self.text.setText(note.text[:400])
        self.facts.setText(facts_text(tree, note))
        self.value.setText(f"{note.confidence:.2f}")
        self.value.set_tone(value_tone(note))
        self.curve.show_note(tree, note)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.text.setVisible(self.height() > ROOMY_HEIGHT)
