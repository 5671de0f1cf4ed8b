"""The heading that sets a search's guesses apart from hits."""

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import SearchResult
from app.models.style.theme import CONTROL_FONT_PX, PADDING, TITLE_FONT_PX
from app.views.search.guess_wording import explain_guesses
from app.views.widgets.labels import Label
from app.views.widgets.layouts import column


class GuessHeading(QWidget):
    """A title, and a line that says why the rows below it are not matches."""

    def __init__(self) -> None:
        super().__init__()
        self.title = Label(_("Closest conversations"), TITLE_FONT_PX, bold=True)
        self.explanation = Label(size=CONTROL_FONT_PX, tone="muted", wrap=True)
        column(self.title, self.explanation, spacing=3, margins=(PADDING, 9, PADDING, 8), on=self)

    def show_result(self, result: SearchResult) -> None:
        """Explain the guesses of `result`, or hide if it has none."""
        self.explanation.setText(explain_guesses(result) if result.nearest else "")
        self.setVisible(bool(result.nearest))
