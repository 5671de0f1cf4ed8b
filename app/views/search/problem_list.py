"""The problems that may have kept a search from finding something, shown below its results."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.core.errors import Problem
from app.core.i18n import _
from app.core.results import SearchResult
from app.models.style.theme import CONTROL_FONT_PX, PADDING
from app.views.common.page import Shell, show_meaning
from app.views.search.empty_state import problem_texts
from app.views.widgets.buttons import Button
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import Divider, column, row


class ProblemList(QWidget):
    """Always says when the model cannot be used. Other problems show only with guesses, which they may explain."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._model_folder = str(shell.state.folders.model)
        self._text = Label(size=CONTROL_FONT_PX, tone="secondary", wrap=True)
        # Without this, a long path would widen the list of results.
        self._text.setMinimumWidth(1)
        self._settings_button = Button(_("Open Settings"), on_click=partial(show_meaning, shell))
        icon = IconLabel("warning", "yellow", size=14)
        content = row(icon, (self._text, 1), self._settings_button, margins=(PADDING, 10, PADDING, 10))
        column(Divider(), content, spacing=0, on=self)
        self.hide()

    def other_problems(self, result: SearchResult) -> list[Problem]:
        """Return the problems of `result` that are not about the model."""
        return [problem for problem in result.problems if problem.path != self._model_folder]

    def show_result(self, result: SearchResult) -> None:
        # The button stands in for the remedy of the model's problem.
        paragraphs = [problem.reason for problem in result.problems if problem.path == self._model_folder]
        self._settings_button.setVisible(bool(paragraphs))
        if result.nearest:
            paragraphs += problem_texts(self.other_problems(result))
        self._text.setText("\n".join(paragraphs))
        self.setVisible(bool(paragraphs))
