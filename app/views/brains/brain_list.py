"""The list of brains: first those that the current workspace reads, then the others."""

from typing import NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import WorkspaceStatus
from app.models.brain_folders import brain_folders
from app.models.list_model import ListModel
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import draw_badge, draw_box, draw_text, text_width
from app.models.style.theme import BODY_FONT_PX, META_FONT_PX, faded, theme
from app.models.wording import join_with_dots, packs_text, size_text
from app.views.widgets.lists import ListView, RowDelegate

ROW_HEIGHT = 56


class BrainRow(NamedTuple):
    """A row of the list."""

    brain: WorkspaceStatus
    # How the current workspace reads this brain, as shown in a badge: "own" or "read-only". Empty if it does not.
    link_label: str
    needs_attention: bool

    @property
    def is_linked(self) -> bool:
        """Whether the current workspace reads this brain."""
        return bool(self.link_label)

    def detail(self) -> str:
        """Return the row's second line."""
        muted = _("muted") if self.brain.muted else ""
        return join_with_dots(packs_text(self.brain.packs), size_text(self.brain.bytes), muted)

    def accessible_text(self) -> str:
        warning = _("Needs attention") if self.needs_attention else ""
        return join_with_dots(self.brain.name, self.link_label, self.detail(), warning)


def brain_rows(state: WindowState, words: list[str]) -> list[BrainRow]:
    """Return a row for each brain whose name or path contains all the words.

    The brains that the current workspace reads come first, in the order of its links. The rest follow by name.
    """
    linked_paths = state.current.brains if state.current else []
    link_order = {path: position for position, path in enumerate(linked_paths)}
    problem_paths = {problem.path for problem in state.status.problems}

    def sort_key(brain: WorkspaceStatus) -> tuple[int, str]:
        return link_order.get(brain.path, len(link_order)), brain.name.casefold()

    def link_label(brain: WorkspaceStatus) -> str:
        if brain.path not in link_order:
            return ""
        return _("own") if brain.path == state.scope.path else _("read-only")

    matching = [brain for brain in state.status.workspaces if _matches(brain, words)]
    matching.sort(key=sort_key)
    return [BrainRow(brain, link_label(brain), _needs_attention(brain, problem_paths)) for brain in matching]


def _matches(brain: WorkspaceStatus, words: list[str]) -> bool:
    text = f"{brain.name} {brain.path}".casefold()
    return all(word.casefold() in text for word in words)


def _needs_attention(brain: WorkspaceStatus, problem_paths: set[str]) -> bool:
    """Return whether the brain has an offered link to decide on, or a problem names its folder."""
    if brain.offered_links:
        return True
    # Usually there are no problems, and then no path needs to be built.
    if not problem_paths:
        return False
    return not problem_paths.isdisjoint(brain_folders(brain))


class BrainList(ListView):
    """The list view. Its model is `brains`, and a row's key is the brain's path."""

    def __init__(self, parent: QWidget) -> None:
        self.brains = ListModel[BrainRow](parent, lambda row: row.brain.path, BrainRow.accessible_text)
        super().__init__(_("Brains"), self.brains)
        _BrainDelegate(self, self.brains)
        self.setUniformItemSizes(True)


class _BrainDelegate(RowDelegate[BrainRow]):
    """Paints a brain's icon, name and size, with its link badge and a warning sign at the right."""

    def height(self, row: BrainRow, width: int) -> int:
        return ROW_HEIGHT

    def draw(self, painter: QPainter, box: QRect, row: BrainRow, selected: bool) -> None:
        colors = theme()
        self._draw_emblem(painter, box, row, selected)

        # The badge and the warning sign each take their space from the right end of the line.
        line = QRect(box.x() + 60, box.y() + 9, box.width() - 72, 20)
        if row.is_linked:
            line.setWidth(line.width() - text_width(row.link_label, META_FONT_PX) - 20)
            fill = colors.surface if selected else colors.selected
            middle = box.y() + ROW_HEIGHT // 2
            draw_badge(painter, line.right() + 8, middle, row.link_label, colors.accent, fill=fill)
        if row.needs_attention:
            line.setWidth(line.width() - 22)
            warning_rect = QRect(line.right() + 6, box.y(), 16, ROW_HEIGHT)
            draw_icon(painter, warning_rect, "warning-fill", colors.yellow)

        draw_text(painter, line, row.brain.name, colors.text, BODY_FONT_PX, bold=True)
        draw_text(painter, line.translated(0, 19), row.detail(), colors.muted, META_FONT_PX)

    def _draw_emblem(self, painter: QPainter, box: QRect, row: BrainRow, selected: bool) -> None:
        colors = theme()
        color = colors.accent if row.is_linked or selected else colors.muted
        icon = "bell-slash" if row.brain.muted else "brain"
        circle = QRect(box.x() + 12, box.y() + 10, 36, 36)
        draw_box(painter, circle, faded(color, 0.12), radius=18)
        draw_icon(painter, circle, icon, color, 18)
