"""The list of a search's hits or guesses, with their matches marked."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QHelpEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyleOptionViewItem, QToolTip

from app.core.i18n import _, ngettext
from app.core.results import Guess, Hit
from app.models.list_model import Index, ListModel
from app.models.reader.markup import without_signs
from app.models.state import WindowState
from app.models.style.icons import draw_icon
from app.models.style.painting import RIGHT, MarkedText, draw_text, marked_text, text_width
from app.models.style.theme import META_FONT_PX, TITLE_FONT_PX, theme
from app.models.wording import host_name, join_with_dots, short_day
from app.views.common.pack_list import BADGE_PADDING, Badge, brain_badge_text, draw_meta_line
from app.views.search.guess_wording import has_and_lacks
from app.views.widgets.labels import tooltip
from app.views.widgets.lists import ListView, RowDelegate

ICON_BY_KIND = {"pin": "push-pin-fill", "note": "leaf-fill"}
ICON_SIZE = 14
SIDE_PADDING = 12
HEIGHT_WITHOUT_SNIPPET = 64
# With less room than this, a guess's words are left to its tooltip.
MIN_WORDS_WIDTH = 60
# Each character becomes exactly one space, so that the ranges of the search matches stay right.
_WHITESPACE_TO_SPACES = str.maketrans("\r\n\t", "   ")


def hit_key(hit: Hit) -> tuple[str, str | None]:
    """Return what identifies a hit in the list."""
    return hit.brain, hit.package_id or hit.id


def accessible_text(hit: Hit) -> str:
    """Return what a screen reader says for a hit or a guess."""
    parts = [hit.title, hit.snippet, _meaning_text(hit)]
    if isinstance(hit, Guess):
        parts.append(_("Not a certain match"))
        parts.append(has_and_lacks(hit))
    return ". ".join(part for part in parts if part)


class HitDelegate(RowDelegate[Hit]):
    """Paints a hit as its title and day, up to two lines of its text, and a line that says where it is from.

    A guess is dimmer, and says which words of the question it has and lacks.
    """

    def __init__(self, view: ListView, model: ListModel[Hit], state: WindowState) -> None:
        super().__init__(view, model)
        self._state = state

    def height(self, row: Hit, width: int) -> int:
        return HEIGHT_WITHOUT_SNIPPET + _snippet(row, width).height

    def draw(self, painter: QPainter, box: QRect, row: Hit, selected: bool) -> None:
        line = QRect(box.x() + SIDE_PADDING, box.y() + 8, box.width() - 2 * SIDE_PADDING, 23)
        self._draw_heading(painter, line, row)

        line.translate(0, 25)
        snippet = _snippet(row, box.width())
        is_guess = isinstance(row, Guess)
        snippet.draw(painter, line.x(), line.y(), theme().muted if is_guess else theme().secondary, dim=is_guess)

        line.translate(0, snippet.height)
        badges = [
            Badge(_meaning_text(row)),
            Badge(brain_badge_text(self._state, row.brain)),
            Badge(_("Archived") if row.archived else ""),
        ]
        rest = draw_meta_line(painter, line, _source_text(row), badges, selected)
        if isinstance(row, Guess):
            _draw_words(painter, rest, row, selected)

    def helpEvent(self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index) -> bool:
        """Shows the words that a guess has and lacks, since its badge may have room for only a few."""
        row = self.model.at(index)
        words = has_and_lacks(row) if isinstance(row, Guess) else ""
        QToolTip.showText(event.globalPos(), tooltip(words), view)
        return True

    def _draw_heading(self, painter: QPainter, line: QRect, hit: Hit) -> None:
        colors = theme()
        day = short_day(hit.time.date(), self._state.clock.today())
        day_width = draw_text(painter, line, day, colors.muted, META_FONT_PX, align=RIGHT)
        title_rect = line.adjusted(0, 0, -day_width - 12, 0)
        if icon := ICON_BY_KIND.get(hit.kind):
            color = colors.accent if hit.kind == "pin" else colors.green
            draw_icon(painter, QRect(line.x(), line.y(), ICON_SIZE, line.height()), icon, color, ICON_SIZE)
            title_rect.setLeft(line.x() + ICON_SIZE + 6)
        text, marks = without_signs(hit.title, tuple(hit.title_marks))
        title = marked_text(text, marks, title_rect.width(), lines=1, size=TITLE_FONT_PX, bold=True)
        is_guess = isinstance(hit, Guess)
        title_color = colors.secondary if is_guess else colors.text
        title.draw(painter, title_rect.x(), title_rect.y(), title_color, dim=is_guess)


def _draw_words(painter: QPainter, line: QRect, guess: Guess, selected: bool) -> None:
    """Draw the badge with the words that a guess has and lacks, shortened to fit `line`."""
    width = line.width() - BADGE_PADDING
    is_near_by_meaning_alone = guess.by_meaning and not guess.has
    if is_near_by_meaning_alone or width < MIN_WORDS_WIDTH:
        return
    words = has_and_lacks(guess, fits=lambda text: text_width(text, META_FONT_PX) <= width)
    draw_meta_line(painter, line, "", [Badge(words, max_text_width=width)], selected)


def _meaning_text(hit: Hit) -> str:
    return _("similar meaning") if hit.by_meaning else ""


def _snippet(hit: Hit, row_width: int) -> MarkedText:
    text, marks = without_signs(hit.snippet.translate(_WHITESPACE_TO_SPACES), tuple(hit.marks))
    return marked_text(text, marks, row_width - 2 * SIDE_PADDING, lines=2)


def _source_text(hit: Hit) -> str:
    """Return a pack's host and number of matches, or else the kind of hit and a note's confidence."""
    if hit.card:
        host = host_name(hit.card.host)
        if not hit.matches or hit.by_meaning or isinstance(hit, Guess):
            return host
        matches = ngettext("{count} message matches", "{count} messages match", hit.matches)
        return join_with_dots(host, matches.format(count=hit.matches))
    kind = _("Pinned") if hit.kind == "pin" else _("Note")
    if hit.confidence is None:
        return kind
    return join_with_dots(kind, _("confidence {value:.2f}").format(value=hit.confidence))
