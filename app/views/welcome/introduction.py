"""The left half of the Welcome page."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.operations.recording import describe_place_of_brains, describe_risk_in_projects
from app.models.meaning.wording import megabytes_text
from app.models.state import WindowState
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, PADDING, PAGE_FONT_PX, TITLE_FONT_PX
from app.models.wording import short_path
from app.views.widgets.buttons import CheckBox
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, Part, boxed, column, row
from app.views.widgets.panels import Emblem

MAX_WIDTH = 520
# On a page wider than this, the side margins are doubled.
WIDE_PAGE_WIDTH = 1000
# On a page that is less tall than this, the emblem is hidden to leave space for the text.
MIN_HEIGHT_FOR_EMBLEM = 600


class Introduction(QWidget):
    """Says what Memory Calendar does, and how it treats the user's data.

    Its check box `in_projects` chooses to keep brains inside the projects instead of in the data folder, and
    `with_model` to download the model for search by meaning.
    """

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._meaning = state.meaning
        self._data_folder = short_path(str(state.folders.data), state.folders.home)
        tagline = _("It keeps what you and your coding agents said, and finds it again.")
        heading = column(
            Label(_("Memory Calendar"), PAGE_FONT_PX, bold=True),
            Label(tagline, TITLE_FONT_PX, "secondary", wrap=True),
            spacing=6,
        )
        self._place = _explanation("")
        self.in_projects = CheckBox(_("Keep brains inside the projects"))
        self.in_projects.toggled.connect(self._show_place)
        self._show_place()
        risk = _explanation(describe_risk_in_projects())
        self.in_projects.setAccessibleDescription(risk.text())
        redaction = _explanation(_("Secrets are redacted before anything is written. Logs are only read."))
        privacy = _explanation(_("No account, and nothing is uploaded."))
        points = [
            _point("lock-simple", _("Stays on this computer"), privacy, self._build_model_choice()),
            _point("chat-text", _("Conversation text only"), redaction),
            _point("folder", _("Files that are yours"), self._place, 4, self.in_projects, risk),
        ]
        self._emblem = Emblem("calendar-check")
        content: list[Part] = [self._emblem, heading, 4, *points]
        self._layout = column(STRETCH, *content, STRETCH, spacing=18, on=self)
        self._meaning.changed.connect(self._show_model_choice)
        self._show_model_choice()

    def fit_to_page(self, page: QSize) -> None:
        """Take two fifths of the page's width, up to a limit."""
        self._emblem.setVisible(page.height() >= MIN_HEIGHT_FOR_EMBLEM)
        self.setFixedWidth(min(page.width() * 2 // 5, MAX_WIDTH))
        side_margin = PADDING * 2 if page.width() > WIDE_PAGE_WIDTH else PADDING
        self._layout.setContentsMargins(side_margin, PADDING, side_margin, PADDING)

    def _build_model_choice(self) -> QWidget:
        self.with_model = CheckBox(_("Also search by meaning"))
        self._model_explanation = _explanation("")
        self._model_choice = boxed(column(4, self.with_model, self._model_explanation, spacing=2))
        return self._model_choice

    def _show_model_choice(self) -> None:
        """Offer the model, with its size, unless it is installed or on its way."""
        status = self._meaning.status
        is_offered = self._meaning.phase == "absent" and self._meaning.can_download
        self._model_choice.setVisible(is_offered)
        if status:
            template = _("Finds other wordings too. Downloads a model of {size}, which is the only use of the network.")
            text = template.format(size=megabytes_text(status.download_bytes))
            self._model_explanation.setText(text)
            self.with_model.setAccessibleDescription(text)

    def _show_place(self) -> None:
        self._place.setText(describe_place_of_brains(self._data_folder, in_projects=self.in_projects.isChecked()))


def _explanation(text: str) -> Label:
    return Label(text, CONTROL_FONT_PX, "muted", wrap=True)


def _point(icon: str, title: str, *body: Part) -> Part:
    """Return one point of the introduction: an icon beside a title and what is said about it."""
    icon_column = column(2, IconLabel(icon, "accent", 18), STRETCH, spacing=0)
    labels = column(Label(title, BODY_FONT_PX, bold=True), *body, spacing=2)
    return row(icon_column, (labels, 1), spacing=12)
