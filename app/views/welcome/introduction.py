"""The left half of the Welcome page."""

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.system.folders import Folders
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, PADDING, PAGE_FONT_PX, TITLE_FONT_PX
from app.models.wording import short_path
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, Part, column, row
from app.views.widgets.panels import Emblem

MAX_WIDTH = 520
# On a page wider than this, the side margins are doubled.
WIDE_PAGE_WIDTH = 1000


class Introduction(QWidget):
    """Says what Memory Calendar does, and how it treats the user's data."""

    def __init__(self, folders: Folders) -> None:
        super().__init__()
        tagline = _("It keeps what you and your coding agents said, and finds it again.")
        heading = column(
            Label(_("Memory Calendar"), PAGE_FONT_PX, bold=True),
            Label(tagline, TITLE_FONT_PX, "secondary", wrap=True),
            spacing=6,
        )
        storage = _("Each workspace gets a private folder, with a safety copy in {folder}. Logs are only read.")
        data_folder = short_path(str(folders.data), folders.home)
        points = [
            _point("lock-simple", _("Stays on this computer"), _("No account, no network, no model.")),
            _point("chat-text", _("Conversation text only"), _("Secrets are redacted before anything is written.")),
            _point("folder", _("Files that are yours"), storage.format(folder=data_folder)),
        ]
        content: list[Part] = [Emblem("calendar-check"), heading, 4, *points]
        self._layout = column(STRETCH, *content, STRETCH, spacing=18, on=self)

    def fit_to_page(self, page_width: int) -> None:
        """Take two fifths of the page's width, up to a limit."""
        self.setFixedWidth(min(page_width * 2 // 5, MAX_WIDTH))
        side_margin = PADDING * 2 if page_width > WIDE_PAGE_WIDTH else PADDING
        self._layout.setContentsMargins(side_margin, PADDING, side_margin, PADDING)


def _point(icon: str, title: str, text: str) -> Part:
    """Return one point of the introduction: an icon beside a title and its explanation."""
    icon_column = column(2, IconLabel(icon, "accent", 18), STRETCH, spacing=0)
    labels = column(Label(title, BODY_FONT_PX, bold=True), Label(text, CONTROL_FONT_PX, "muted", wrap=True), spacing=2)
    return row(icon_column, (labels, 1), spacing=12)
