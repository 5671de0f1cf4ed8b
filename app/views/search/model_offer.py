"""The offer of search by meaning, below a search that has found nothing."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import SearchResult
from app.models.meaning.wording import megabytes_text
from app.models.style.theme import CONTROL_FONT_PX, PADDING
from app.views.common.page import Shell, show_meaning
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Divider, column, row

# The space between the edge of a link button and its text.
LINK_PADDING = 6


class ModelOffer(QWidget):
    """A line and two links. It takes no focus, and blocks nothing."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._meaning = shell.state.meaning
        self._is_after_miss = False
        text = _("Said in other words, or in the other language? Search by meaning may find it.")
        label = Label(text, CONTROL_FONT_PX, "secondary", wrap=True)
        tip = _("The model runs on this computer. Downloading it is the only use of the network.")
        self._download_button = Button(kind="link", on_click=self._meaning.download, tip=tip)
        self._download_button.setAccessibleDescription(f"{text} {tip}")
        dismiss_button = Button(_("Don't offer again"), kind="ghost", on_click=self._dismiss)

        label_row = row(label, margins=(PADDING, 10, PADDING, 0))
        buttons = row(self._download_button, STRETCH, dismiss_button, margins=(PADDING - LINK_PADDING, 0, 12, 6))
        column(Divider(), label_row, buttons, spacing=0, on=self)
        self.hide()
        self._meaning.changed.connect(self._refresh)

    def show_result(self, result: SearchResult) -> None:
        """Show the offer if the model might have helped with `result`."""
        self._is_after_miss = result.reason == "not-found" and bool(result.words)
        if self._is_after_miss:
            # The command line may have installed or removed the model.
            self._meaning.refresh()
        self._refresh()

    def _refresh(self) -> None:
        if status := self._meaning.status:
            size = megabytes_text(status.download_bytes)
            self._download_button.setText(_("Download the model ({size})").format(size=size))
        self.setVisible(self._is_after_miss and self._meaning.is_offered)

    def _dismiss(self) -> None:
        self._meaning.dismiss_offer()
        notice = _("You can still get search by meaning in Settings.")
        self._shell.notify(notice, _("Open Settings"), partial(show_meaning, self._shell))
