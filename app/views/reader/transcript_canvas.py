"""Scrolls and paints a transcript of any length. `TranscriptView` adds the mouse and the keyboard."""

from bisect import bisect_left

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from app.core.i18n import _
from app.models.reader.chunks import TextChunk
from app.models.reader.transcript import HEADER_OFFSET, SAME_MATCH_CHARS, Entry, TextPosition, Transcript
from app.models.style.painting import painting
from app.models.style.theme import theme
from app.views.reader.selection import Selection
from app.views.reader.text_block import LINE_HEIGHT
from app.views.reader.transcript_layout import ENTRY_HEADER_HEIGHT, Row, TranscriptLayout
from app.views.reader.transcript_painter import draw_code_box, draw_entry, draw_entry_focus

# The space between the edge of the view and an entry that was scrolled into it, in pixels.
REVEAL_MARGIN = 8


class TranscriptCanvas(QAbstractScrollArea):
    """A scroll area that lays out rows as they come into view.

    Laying out a row changes its height and moves the rows below it. Every scroll is therefore made relative to an
    anchor row, which keeps its place on the screen while the rows around it are measured.
    """

    def __init__(self) -> None:
        super().__init__()
        self.transcript: Transcript | None = None
        self.transcript_layout = TranscriptLayout.empty()
        # The indexes of the foldable entries that are open.
        self.unfolded: set[int] = set()
        # The index in `matches` of the current search match.
        self.match: int | None = None
        self.selection: Selection | None = None
        # The index of the entry that the keyboard acts on, and whether it has a focus ring.
        self.current_entry = 0
        self.shows_current_entry = False
        # The index of the row whose fold header or copy button is under the pointer.
        self.hovered_row: int | None = None
        self._is_updating_scroll_bar = False
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(LINE_HEIGHT)

    @property
    def entries(self) -> list[Entry]:
        return self.transcript_layout.entries

    @property
    def matches(self) -> list[TextPosition]:
        return self.transcript.matches if self.transcript else []

    @property
    def current_match(self) -> TextPosition | None:
        return None if self.match is None else self.matches[self.match]

    @property
    def top(self) -> int:
        """The y in the transcript that is at the top of the view."""
        return self.verticalScrollBar().value()

    def to_content(self, point: QPointF) -> QPointF:
        """Convert a point of the viewport to a point of the transcript."""
        return QPointF(point.x(), point.y() + self.top)

    def entry_label(self, entry_index: int) -> str:
        """Return a label such as "Closest passage" or "Match 2 / 5", or "" for an entry that does not stand out."""
        if self.transcript and entry_index in self.transcript.passage_labels:
            return self.transcript.passage_labels[entry_index]
        if self.match is None or self.matches[self.match].entry != entry_index:
            return ""
        return _("Match {number} / {count}").format(number=self.match + 1, count=len(self.matches))

    def set_transcript(self, transcript: Transcript | None) -> None:
        """Show a transcript. A newer version of the one shown keeps its scroll position, selection and folds."""
        is_update = self._is_newer_version(transcript)
        self.transcript = transcript
        if not is_update:
            self.transcript_layout = TranscriptLayout.empty()
            self.unfolded = set()
            self.match = None
            self.selection = None
            self.current_entry = 0
            self.hovered_row = None
        elif self.match is not None and self.match >= len(self.matches):
            self.match = None
        self.rebuild_layout()

    def _is_newer_version(self, transcript: Transcript | None) -> bool:
        if not transcript or not self.transcript:
            return False
        return transcript.request == self.transcript.request and len(transcript.entries) >= len(self.entries)

    def rebuild_layout(self) -> None:
        """Lay the transcript out afresh, and keep the same row at the top of the view."""
        entries = self.transcript.entries if self.transcript else []
        terms = self.transcript.request.terms if self.transcript else frozenset()
        old = self.transcript_layout
        new = TranscriptLayout(entries, terms, self.unfolded, self.width())
        self.transcript_layout = new
        if old.rows and new.rows:
            old_top_row = old.row_at(self.top)
            new_top_row = new.row_of(old.rows[old_top_row].position)
            self._scroll_to_row(new_top_row, offset=self.top - old.tops[old_top_row])
        else:
            self._scroll_to_row(0, offset=-new.tops[0])

    def go_to(self, position: TextPosition) -> None:
        """Scroll `position` to a quarter of the way down the view, and unfold its entry if that hides it."""
        self.current_entry = position.entry
        is_folded = self.entries[position.entry].is_foldable and position.entry not in self.unfolded
        if is_folded and position.offset != HEADER_OFFSET:
            self.unfolded.add(position.entry)
            self.rebuild_layout()

        layout = self.transcript_layout
        row_index = layout.row_of(position)
        y_in_row = 0
        if layout.rows[row_index].chunk:
            y_in_row = round(layout.chunk_layout(row_index).top_of(position.offset))
        self._scroll_to_row(row_index, offset=y_in_row - self.viewport().height() // 4)

    def go_to_match(self, index: int) -> None:
        """Make a search match the current one. The index wraps around at both ends."""
        if self.matches:
            self.match = index % len(self.matches)
            self.go_to(self.matches[self.match])

    def go_near(self, position: TextPosition) -> None:
        """Go to the first search match from about `position` on in the same entry, or else to `position`."""
        earliest = TextPosition(position.entry, position.offset - SAME_MATCH_CHARS)
        index = bisect_left(self.matches, earliest)
        if index < len(self.matches) and self.matches[index].entry == position.entry:
            self.go_to_match(index)
        elif position.offset == 0:
            self.go_to(TextPosition(position.entry, HEADER_OFFSET))
        else:
            self.go_to(position)

    def reveal(self, entry_index: int) -> None:
        """Scroll no further than it takes to show the start of an entry."""
        header_row = self.transcript_layout.row_of(TextPosition(entry_index, HEADER_OFFSET))
        rect = self.transcript_layout.entry_rect(entry_index)
        view_height = self.viewport().height()
        height_to_show = min(rect.height(), view_height / 2)
        if rect.top() < self.top:
            self._scroll_to_row(header_row, offset=-REVEAL_MARGIN)
        elif rect.top() + height_to_show > self.top + view_height:
            self._scroll_to_row(header_row, offset=round(height_to_show) + REVEAL_MARGIN - view_height)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        layout = self.transcript_layout
        if self._is_updating_scroll_bar or not layout.rows:
            return
        view_height = self.viewport().height()
        is_at_end = self.top > 0 and self.top == self.verticalScrollBar().maximum()
        if is_at_end:
            last_row = len(layout.rows) - 1
            self._scroll_to_row(last_row, offset=layout.measure(last_row) - view_height)
            return
        # After a short scroll up, the anchor is the row that was at the top: the heights above it are estimates.
        is_short_scroll_up = 0 < dy < view_height and self.top > 0
        anchor_y = self.top + dy if is_short_scroll_up else self.top
        anchor_row = layout.row_at(anchor_y)
        self._scroll_to_row(anchor_row, offset=self.top - layout.tops[anchor_row])

    def _scroll_to_row(self, anchor_row: int, offset: int) -> None:
        """Put the top of the view `offset` pixels below the top of a row."""
        self._measure_rows_in_view(anchor_row, offset)
        tops = self.transcript_layout.tops
        view_height = self.viewport().height()
        scroll_bar = self.verticalScrollBar()
        self._is_updating_scroll_bar = True
        scroll_bar.setRange(0, max(tops[-1] - view_height, 0))
        scroll_bar.setPageStep(max(view_height - 2 * LINE_HEIGHT, LINE_HEIGHT))
        scroll_bar.setValue(tops[anchor_row] + offset)
        self._is_updating_scroll_bar = False
        self.viewport().update()

    def _measure_rows_in_view(self, anchor_row: int, offset: int) -> None:
        """Measure the rows that will be visible when the top of the view is `offset` pixels below that of a row."""
        layout = self.transcript_layout
        view_height = self.viewport().height()

        # Both edges of the measured rows are counted from the top of the view.
        measured_bottom = -offset
        for index in range(anchor_row, len(layout.rows)):
            if measured_bottom >= view_height + ENTRY_HEADER_HEIGHT:
                break
            measured_bottom += layout.measure(index)

        # If the transcript ends above the bottom of the view, the view moves up and shows more of the earlier rows.
        unfilled_height = max(view_height - measured_bottom, 0)
        measured_top = unfilled_height - offset
        for index in reversed(range(anchor_row)):
            if measured_top <= 0:
                break
            measured_top -= layout.measure(index)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.width() != self.transcript_layout.width:
            self.rebuild_layout()
        else:
            self.scrollContentsBy(0, 0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            # The cached layouts hold the old theme's colour for links.
            self.transcript_layout.chunk_layout.cache_clear()
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        layout = self.transcript_layout
        if not layout.rows:
            return
        visible_rect = QRectF(0, self.top, layout.width, self.viewport().height())
        first_row = layout.row_at(visible_rect.top())
        last_row = layout.row_at(visible_rect.bottom())
        first_entry = layout.rows[first_row].entry_index
        last_entry = layout.rows[last_row].entry_index
        with painting(self.viewport()) as painter:
            painter.translate(0, -self.top)
            for entry_index in range(first_entry, last_entry + 1):
                self._paint_entry(painter, visible_rect, entry_index)
            for row_index in range(first_row, last_row + 1):
                chunk = layout.rows[row_index].chunk
                if not chunk:
                    continue
                # A code box may span several rows. It is painted once, with the first of them that is visible.
                if layout.is_in_code_box(row_index) and (row_index == first_row or chunk.starts_section):
                    self._paint_code_box(painter, visible_rect, row_index)
                self._paint_chunk(painter, visible_rect, row_index, chunk)

    def _paint_entry(self, painter: QPainter, visible_rect: QRectF, entry_index: int) -> None:
        layout = self.transcript_layout
        rect = layout.entry_rect(entry_index)
        is_hovered = self.hovered_row is not None and layout.rows[self.hovered_row] == Row(entry_index, chunk=None)
        label = self.entry_label(entry_index)
        entry = self.entries[entry_index]
        draw_entry(painter, rect, visible_rect, entry, label=label, is_hovered=is_hovered)
        if entry_index == self.current_entry and self.shows_current_entry and self.window().focusWidget() is self:
            draw_entry_focus(painter, rect, visible_rect)

    def _paint_code_box(self, painter: QPainter, visible_rect: QRectF, row_index: int) -> None:
        box = self.transcript_layout.code_box_rect(row_index)
        copy_button = self.transcript_layout.copy_button_rect(row_index)
        draw_code_box(painter, box, visible_rect, copy_button, is_hovered=self.hovered_row == row_index)

    def _paint_chunk(self, painter: QPainter, visible_rect: QRectF, row_index: int, chunk: TextChunk) -> None:
        layout = self.transcript_layout
        entry_index = layout.rows[row_index].entry_index
        entry = self.entries[entry_index]
        origin = layout.text_origin(row_index)
        painter.translate(origin)
        layout.chunk_layout(row_index).draw(
            painter,
            clip=visible_rect.translated(-origin),
            color=theme().secondary if entry.is_foldable else theme().text,
            selection=self.selection.span_in(entry_index, entry) if self.selection else None,
            has_current_match=self._has_current_match(entry_index, chunk),
        )
        painter.translate(-origin)

    def _has_current_match(self, entry_index: int, chunk: TextChunk) -> bool:
        match = self.current_match
        if not match or match.entry != entry_index:
            return False
        return match.offset < chunk.end and chunk.start < match.offset + SAME_MATCH_CHARS
