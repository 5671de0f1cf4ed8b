"""The list of search results, with their matches marked."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from app.core.i18n import _, ngettext
from app.core.results import Hit
from app.models.list_model import ListModel
from app.models.reader.markup import without_signs
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, MarkedText, draw_text, marked_text
from app.models.style.theme import META, TITLE, theme
from app.models.wording import dotted, host_name, short_day
from app.views.common.pack_list import brain_badge, draw_meta
from app.views.widgets.lists import ListView, RowDelegate

ICONS = {"pin": "push-pin-fill", "note": "leaf-fill"}


def hit_key(hit: Hit) -> tuple[str, str | None]:
    return hit.brain, hit.package_id or hit.id


_ON_ONE_LINE = str.maketrans("\r\n\t", "   ")


class HitDelegate(RowDelegate[Hit]):
    def __init__(self, view: ListView, model: ListModel[Hit], state: WindowState) -> None:
        super().__init__(view, model)
        self._state = state

    def height(self, row: Hit, width: int) -> int:
        return 64 + _snippet(row, width).height

    def draw(self, painter: QPainter, box: QRect, row: Hit, selected: bool) -> None:
        colors = theme()
        line = QRect(box.x() + 12, box.y() + 8, box.width() - 24, 23)
        day = short_day(row.time.date(), self._state.clock.today())
        room = line.adjusted(0, 0, -draw_text(painter, line, day, colors.muted, META, align=RIGHT) - 12, 0)
        if icon := ICONS.get(row.kind):
            ink = colors.accent if row.kind == "pin" else colors.green
            draw_icon(painter, QRect(room.x(), room.y(), 14, room.height()), icon, ink, 14)
            room.setLeft(room.x() + 20)
        title = marked_text(*without_signs(row.title, tuple(row.title_marks)), room.width(), 1, TITLE, True)
        title.draw(painter, room.x(), room.y(), colors.text)
        snippet = _snippet(row, box.width())
        snippet.draw(painter, line.x(), line.y() + 25, colors.secondary)
        badges = [(brain_badge(self._state, row.brain), False), (_("Archived") if row.archived else "", False)]
        draw_meta(painter, line.translated(0, 25 + snippet.height), _source(row), badges, selected)


def _snippet(hit: Hit, width: int) -> MarkedText:
    return marked_text(*without_signs(hit.snippet.translate(_ON_ONE_LINE), tuple(hit.marks)), width - 24, 2)


def _source(hit: Hit) -> str:
    if hit.card:
        matches = ngettext("{count} message matches", "{count} messages match", hit.matches)
        return dotted(host_name(hit.card.host), matches.format(count=hit.matches) if hit.matches else "")
    confidence = "" if hit.confidence is None else _("confidence {value:.2f}").format(value=hit.confidence)
    return dotted(_("Pinned") if hit.kind == "pin" else _("Note"), confidence)
