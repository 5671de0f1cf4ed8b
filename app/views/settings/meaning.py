"""The "Search by meaning" section of the settings, where the model is installed and removed."""

from typing import NamedTuple

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.results import MeaningStatus
from app.models.meaning.wording import current_activity, megabytes_text
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX
from app.models.wording import short_path
from app.views.common.choosers import choose_folder
from app.views.common.forms import Group, Setting
from app.views.settings.section import Section
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Part, boxed, column, row
from app.views.widgets.progress import ProgressBar


class _StateText(NamedTuple):
    """What the section says about the model."""

    title: str
    detail: str = ""


class MeaningSection(Section):
    """The state of the model with the buttons that change it, and what the model is."""

    def build_parts(self) -> list[Part]:
        self._meaning = self.state.meaning
        purpose = _(
            "With a small language model, a search also finds what was said in other words, or in the other language. "
            "The model runs on this computer. Downloading it is the only use of the network."
        )
        parts: list[Part] = [
            Label(purpose, BODY_FONT_PX, "secondary", wrap=True),
            Group(_("State"), self._build_state_row()),
            self._build_facts_group(),
        ]
        self._meaning.changed.connect(self._show_state)
        return parts

    def refresh(self) -> None:
        self._show_state()
        self._meaning.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        """The user has seen any error here, so the status bar need not point to it any longer."""
        if not event.spontaneous():
            self._meaning.installer.dismiss_error()

    def _build_state_row(self) -> QWidget:
        meaning = self._meaning
        self.title = Label(size=BODY_FONT_PX, bold=True, wrap=True)
        self._detail = Label(size=CONTROL_FONT_PX, tone="muted", wrap=True)
        self._error = Label(size=CONTROL_FONT_PX, tone="danger", wrap=True)
        # Without this, a long path in the error would widen the page.
        self._error.setMinimumWidth(1)
        self._bar = ProgressBar()

        self._download_button = Button(icon="download-simple", kind="primary", on_click=meaning.download)
        self._download_button.setEnabled(meaning.can_download)
        self._folder_button = Button(_("From a folder…"), "folder-open", on_click=self._choose_folder)
        self._cancel_button = Button(_("Cancel"), on_click=meaning.cancel)
        self._resume_button = Button(_("Resume"), kind="primary", on_click=meaning.resume_embedding)
        self._remove_button = Button(_("Remove…"), "trash", on_click=self._ask_to_remove)
        self._buttons = [
            self._download_button,
            self._folder_button,
            self._cancel_button,
            self._resume_button,
            self._remove_button,
        ]
        texts = column(self.title, self._detail, self._error, spacing=2)
        return boxed(column(texts, self._bar, row(*self._buttons, STRETCH), spacing=12, margins=16))

    def _build_facts_group(self) -> Group:
        self._name = Setting(_("Name"), "")
        self._source = Setting(_("Downloaded from"), "")
        self._place = Setting(_("Location"), "")
        return Group(_("Model"), self._name, self._source, self._place)

    def _show_state(self) -> None:
        status = self._meaning.status
        text = self._state_text(status) if status else _StateText(_("Checking"))
        error = self._meaning.installer.error
        activity = current_activity(self._meaning)
        self.title.setText(text.title)
        self._detail.setText(text.detail)
        self._error.setText(error)
        self._error.setVisible(bool(error))
        self._bar.setVisible(activity is not None)
        if activity:
            self._bar.show_progress(activity.name, activity.percent)
        self._show_buttons()
        if status:
            self._show_facts(status)

    def _state_text(self, status: MeaningStatus) -> _StateText:
        phase = self._meaning.phase
        if download := self._meaning.installer.download:
            sizes = _("{done} of {total}").format(
                done=megabytes_text(download.done), total=megabytes_text(download.total)
            )
            return _StateText(_("Downloading the model"), sizes)
        if phase == "installing":
            return _StateText(_("Installing the model"), _("You can go on using the window."))
        if phase == "damaged":
            return _StateText(_("The model is damaged"), _("Only words are searched. Install it again, or remove it."))
        if phase == "absent":
            return _StateText(_("Not installed"), self._advice_without_model())
        if phase == "ready":
            return _StateText(_("Ready"), _("Everything is indexed. New conversations follow by themselves."))
        if phase == "embedding":
            template = _("{done:,} of {total:,} messages, newest first. Search works meanwhile.")
            return _StateText(_("Indexing by meaning"), template.format(done=status.embedded, total=status.total))
        if self.state.percent_stored is not None:
            return _StateText(_("Indexing is waiting"), _("It goes on once your conversations are stored."))
        return _StateText(_("Indexing has stopped"), _("If it stops again, remove the model and install it anew."))

    def _advice_without_model(self) -> str:
        if not self._meaning.can_download:
            return _("The demo downloads nothing. A model from a folder is copied into the demo, and goes with it.")
        if self._meaning.has_unfinished_download:
            return _("The download is unfinished. It resumes where it stopped.")
        return _("Only words are searched.")

    def _show_buttons(self) -> None:
        """Show the buttons that apply. If the one with the focus goes, the first of them takes it."""
        focused = [button for button in self._buttons if button.hasFocus()]
        offered = self._offered_buttons()
        for button in offered:
            button.show()
        if focused and focused[0] not in offered:
            enabled = (button for button in offered if button.isEnabled())
            next(enabled, self.page).setFocus()
        for button in self._buttons:
            button.setVisible(button in offered)

    def _offered_buttons(self) -> list[Button]:
        phase = self._meaning.phase
        if phase == "unknown":
            return []
        if phase in ("downloading", "installing"):
            return [self._cancel_button]
        if phase in ("embedding", "ready"):
            return [self._remove_button]
        if phase == "paused":
            return [self._resume_button, self._remove_button]
        if phase == "damaged" or self._meaning.has_unfinished_download:
            return [self._download_button, self._folder_button, self._remove_button]
        return [self._download_button, self._folder_button]

    def _show_facts(self, status: MeaningStatus) -> None:
        self._download_button.setText(_("Download ({size})").format(size=megabytes_text(status.download_bytes)))
        self._name.set_description(status.model)
        self._source.set_description(status.source)
        folder = short_path(status.folder, self.state.folders.home)
        size = megabytes_text(status.installed_bytes)
        self._place.set_description(_("{folder}, where it takes {size}").format(folder=folder, size=size))

    def _choose_folder(self) -> None:
        choose_folder(self, _("Choose the model's folder"), self.state.folders.home, self._meaning.installer.start_from)

    def _ask_to_remove(self) -> None:
        text = _("The model and its index are deleted, and only words are searched. No conversation is deleted.")
        confirm(self, _("Remove the model?"), text, _("Remove"), self._meaning.remove, danger=True)
