"""The list of brains: those that the current workspace reads, then the others."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import WorkspaceStatus
from app.core.store.workspaces import BRAIN_FOLDER
from app.models.list_model import ListModel
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_badge, draw_box, draw_text, text_width
from app.models.style.theme import BODY, META, faded, theme
from app.models.wording import dotted, packs_text, size_text
from app.views.widgets.lists import ListView, RowDelegate


class BrainRow(NamedTuple):
    brain: WorkspaceStatus
    tie: str
    """How the current workspace reads it, in a word; empty if it does not."""
    needs_attention: bool

    def detail(self) -> str:
        return dotted(packs_text(self.brain.packs), size_text(self.brain.bytes), _("muted") if self.brain.muted else "")

    def spoken(self) -> str:
        return dotted(self.brain.name, self.tie, self.detail(), _("Needs attention") if self.needs_attention else "")


def brain_rows(state: WindowState, words: list[str]) -> list[BrainRow]:
    read = {path: rank for rank, path in enumerate(state.current.brains if state.current else ())}
    troubled = {problem.path for problem in state.status.problems}
    rows = []
    for brain in sorted(state.status.workspaces, key=lambda w: (read.get(w.path, len(read)), w.name.casefold())):
        if all(word.casefold() in f"{brain.name} {brain.path}".casefold() for word in words):
            tie = "" if brain.path not in read else _("own") if brain.path == state.scope.path else _("read-only")
            is_troubled = troubled and troubled & {brain.folder, str(Path(brain.path, BRAIN_FOLDER))}
            rows.append(BrainRow(brain, tie, bool(brain.offered_links or is_troubled)))
    return rows


class BrainList(ListView):
    def __init__(self, parent: QWidget) -> None:
        self.brains = ListModel[BrainRow](parent, lambda row: row.brain.path, BrainRow.spoken)
        super().__init__(_("Brains"), self.brains)
        _BrainDelegate(self, self.brains)
        self.setUniformItemSizes(True)


class _BrainDelegate(RowDelegate[BrainRow]):
    def height(self, row: BrainRow, width: int) -> int:
        return 56

    def draw(self, painter: QPainter, box: QRect, row: BrainRow, selected: bool) -> None:
        colors = theme()
        emblem = QRect(box.x() + 12, box.y() + 10, 36, 36)
        ink = colors.accent if row.tie or selected else colors.muted
        draw_box(painter, emblem, faded(ink, 0.12), radius=18)
        draw_icon(painter, emblem, "bell-slash" if row.brain.muted else "brain", ink, 18)
        line = QRect(box.x() + 60, box.y() + 9, box.width() - 72, 20)
        if row.tie:
            line.setWidth(line.width() - text_width(row.tie, META) - 20)
            fill = colors.surface if selected else colors.selected
            draw_badge(painter, line.right() + 8, box.y() + 28, row.tie, colors.accent, fill)
        if row.needs_attention:
            line.setWidth(line.width() - 22)
            draw_icon(painter, QRect(line.right() + 6, box.y(), 16, 56), "warning-fill", colors.yellow)
        draw_text(painter, line, row.brain.name, colors.text, BODY, bold=True)
        draw_text(painter, line.translated(0, 19), row.detail(), colors.muted, META)
