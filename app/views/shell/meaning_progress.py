"""The part of the status bar that shows work on the model for search by meaning."""

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.models.meaning.state import MeaningState
from app.models.meaning.wording import current_activity
from app.views.widgets.buttons import Button
from app.views.widgets.layouts import row
from app.views.widgets.progress import ProgressBar

BAR_WIDTH = 72
# Fewer messages than this, such as a new turn, are embedded too fast to be worth showing.
MIN_BACKLOG = 30


class MeaningProgress(QWidget):
    """Shows installing, embedding or a failed installation, and is hidden otherwise. `button` is its text."""

    def __init__(self, meaning: MeaningState) -> None:
        super().__init__()
        self._meaning = meaning
        self.button = Button(kind="link", tip=_("Open Settings"))
        self._bar = ProgressBar()
        self._bar.setFixedWidth(BAR_WIDTH)
        row(self.button, self._bar, spacing=2, margins=(0, 0, 8, 0), on=self)
        self.hide()
        meaning.changed.connect(self.refresh)

    def refresh(self) -> None:
        activity = current_activity(self._meaning)
        has_failed = bool(self._meaning.installer.error)
        if activity and not self._is_small_backlog():
            template = "{work}" if activity.percent is None else _("{work}, {percent}%")
            self._bar.show_progress(activity.name, activity.percent)
            self._show_text(template.format(work=activity.name, percent=activity.percent), with_bar=True)
        elif has_failed:
            self._show_text(_("The model was not installed"), with_bar=False)
        else:
            self.hide()

    def _is_small_backlog(self) -> bool:
        status = self._meaning.status
        if not status or self._meaning.phase != "embedding":
            return False
        return status.total - status.embedded < MIN_BACKLOG

    def _show_text(self, text: str, with_bar: bool) -> None:
        self.button.setText(text)
        self._bar.setVisible(with_bar)
        self.show()
