"""Scrolls and paints a transcript of any length. `TranscriptView` adds the mouse and the keys."""

from bisect import bisect_left

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from app.core.i18n import _
from app.models.reader.transcript import SAME_MATCH_CHARS, Entry, TextPosition, Transcript
from app.models.style.painting import draw_focus, painting
from app.models.style.theme import theme
from app.views.reader.transcript_layout import HEADER, TranscriptLayout
from app.views.reader.transcript_painter import RADIUS, draw_code_box, draw_entry, within
from app.views.reader.typeset import LINE


class TranscriptCanvas(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.transcript: Transcript | None = None
        self.unfolded: set[int] = set()
        self.match: int | None = None
        """Which of the transcript's matches is the current one."""
        self.selection: tuple[TextPosition, TextPosition] | None = None
        self.current = 0
        """The entry that keys act on."""
        self.shows_current = False
        self.hovered: int | None = None
        """The part whose fold or copy button is under the pointer."""
        self.places = TranscriptLayout([], set(), set(), 0)
        self._is_settling = False
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(LINE)

    @property
    def entries(self) -> list[Entry]:
        return self.places.entries

    @property
    def top(self) -> int:
        return self.verticalScrollBar().value()

    def set_transcript(self, transcript: Transcript | None) -> None:
        """A later state of the same one keeps its place, its selection and its folds."""
        before = self.transcript
        self.transcript = transcript
        if (
            transcript
            and before
            and before.wanted == transcript.wanted
            and len(transcript.entries) >= len(self.entries)
        ):
            self.match = self.match if self.match is not None and self.match < len(transcript.matches) else None
            self.lay_out_again()
            return
        self.unfolded = set()
        self.match = None
        self.selection = None
        self.current = 0
        self.hovered = None
        self.places = TranscriptLayout([], set(), set(), 0)
        self.lay_out_again()

    def lay_out_again(self) -> None:
        old = self.places
        transcript = self.transcript
        entries, terms = (transcript.entries, transcript.wanted.terms) if transcript else ([], frozenset())
        self.places = TranscriptLayout(entries, terms, self.unfolded, self.width())
        if old.parts and self.places.parts:
            index = old.part_at(self.top)
            self._settle(self.places.part_of(old.parts[index].position), self.top - old.tops[index])
        else:
            self._settle(0, -self.places.tops[0])

    def go_to(self, position: TextPosition) -> None:
        """Bring it near the top, with some of what leads to it."""
        self.current = position[0]
        if self.entries[self.current].folds and position[1] >= 0 and self.current not in self.unfolded:
            self.unfolded.add(self.current)
            self.lay_out_again()
        index = self.places.part_of(position)
        inside = self.places.typeset(index).top_of(position[1]) if self.places.parts[index].slab else 0
        self._settle(index, round(inside) - self.viewport().height() // 4)

    def go_to_match(self, number: int) -> None:
        if self.transcript and (matches := self.transcript.matches):
            self.match = number % len(matches)
            self.go_to(matches[self.match])

    def go_near(self, position: TextPosition) -> None:
        """To the first match there, if there is one."""
        matches = self.transcript.matches if self.transcript else []
        number = bisect_left(matches, (position[0], position[1] - SAME_MATCH_CHARS))
        if number < len(matches) and matches[number][0] == position[0]:
            self.go_to_match(number)
        else:
            self.go_to((position[0], position[1] or -1))

    def reveal(self, number: int) -> None:
        """Scroll no further than it takes to show the start of an entry."""
        index = self.places.part_of((number, -1))
        rect = self.places.entry_rect(number)
        room = self.viewport().height()
        if rect.top() < self.top:
            self._settle(index, -8)
        elif rect.top() + min(rect.height(), room / 2) > self.top + room:
            self._settle(index, round(min(rect.height(), room / 2)) + 8 - room)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self._is_settling or not self.places.parts:
            return
        bar = self.verticalScrollBar()
        last = len(self.places.parts) - 1
        if self.top == bar.maximum() > 0:
            self._settle(last, self.places.measure(last) - self.viewport().height())
        else:
            # On a short way up, what was in view is the fixed point: the heights above it are only guesses.
            is_step_up = 0 < dy < self.viewport().height() and self.top > 0
            index = self.places.part_at(self.top + dy if is_step_up else self.top)
            self._settle(index, self.top - self.places.tops[index])

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.width() != self.places.width:
            self.lay_out_again()
        else:
            self.scrollContentsBy(0, 0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.places.typeset.cache_clear()  # links hold their colour
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (places := self.places).parts:
            return
        view = QRectF(0, self.top, places.width, self.viewport().height())
        first = places.part_at(view.top())
        last = places.part_at(view.bottom())
        with painting(self.viewport()) as painter:
            painter.translate(0, -self.top)
            for number in range(places.parts[first].entry, places.parts[last].entry + 1):
                is_hovered = self.hovered is not None and places.parts[self.hovered] == (number, None)
                rect = places.entry_rect(number)
                draw_entry(painter, rect, view, self.entries[number], self._match_label(number), is_hovered)
                if number == self.current and self.shows_current and self.window().focusWidget() is self:
                    draw_focus(painter, within(rect, view), RADIUS)
            for index in range(first, last + 1):
                self._draw_slab(painter, view, index, is_topmost=index == first)

    def _draw_slab(self, painter: QPainter, view: QRectF, index: int, is_topmost: bool) -> None:
        places = self.places
        number, slab = places.parts[index]
        if not slab:
            return
        if places.is_boxed(index) and (is_topmost or slab.start == slab.whole[0]):
            draw_code_box(painter, places.code_rect(index), view, places.copy_rect(index), self.hovered == index)
        selected = None
        if self.selection and self.selection[0][0] <= number <= self.selection[1][0]:
            (first, start), (last, end) = self.selection
            selected = start if first == number else 0, end if last == number else slab.end
        match = self._current_match()
        origin = places.origin(index)
        is_current = bool(
            match and match[0] == number and match[1] < slab.end and slab.start < match[1] + SAME_MATCH_CHARS
        )
        color = theme().secondary if self.entries[number].folds else theme().text
        painter.translate(origin)
        places.typeset(index).draw(painter, view.translated(-origin), color, selected, is_current)
        painter.translate(-origin)

    def _current_match(self) -> TextPosition | None:
        return self.transcript.matches[self.match] if self.transcript and self.match is not None else None

    def _match_label(self, number: int) -> str:
        if self.transcript and self.match is not None and self.transcript.matches[self.match][0] == number:
            return _("Match {number} / {count}").format(number=self.match + 1, count=len(self.transcript.matches))
        return ""

    def _settle(self, anchor: int, offset: int) -> None:
        """Put the view's top `offset` below that of a part, and measure all that is then in view."""
        places = self.places
        bar = self.verticalScrollBar()
        room = self.viewport().height()
        below = -offset
        index = anchor
        while index < len(places.parts) and below < room + HEADER:
            below = below + places.measure(index)
            index = index + 1
        above = min(offset, offset + below - room)
        index = anchor
        while index > 0 and above < 0:
            above = above + places.measure(index - 1)
            index = index - 1
        self._is_settling = True
        bar.setRange(0, max(places.tops[-1] - room, 0))
        bar.setPageStep(max(room - 2 * LINE, LINE))
        bar.setValue(places.tops[anchor] + offset)
        self._is_settling = False
        self.viewport().update()

    def to_content(self, point: QPointF) -> QPointF:
        return QPointF(point.x(), point.y() + self.top)
