"""The bar under the pages, which shows the state of recording, work on the model and the number of problems."""

from typing import NamedTuple

from PySide6.QtWidgets import QProgressBar, QWidget

from app.core.i18n import _, ngettext
from app.models.state import WindowState
from app.models.style.theme import CONTROL_FONT_PX, Tone
from app.models.wording import join_with_dots, moment_text, packs_text
from app.views.shell.meaning_progress import MeaningProgress
from app.views.widgets.buttons import Button
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, Part, row

BAR_HEIGHT = 32


class _RecordingStatus(NamedTuple):
    """What recording is doing, as the colour of the bar's dot and the text beside it."""

    tone: Tone
    text: str


class StatusBar(QWidget):
    """Shows recording and a summary on the left, and the model, problems and a note about storage on the right."""

    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self._page_summary = ""

        self._dot = IconLabel("circle-fill", "green", size=8)
        self.label = Label(size=CONTROL_FONT_PX, tone="muted")
        self.progress = QProgressBar(textVisible=False, maximum=100)
        self.progress.setFixedWidth(120)
        self.progress.setAccessibleName(_("Storing conversations"))
        self.start_button = Button(_("Start recording…"), kind="link")
        self.meaning = MeaningProgress(state.meaning)
        self.problems_button = Button(icon="warning", kind="link")
        storage_icon, storage_label = _storage_note(state.demo)

        left: list[Part] = [self._dot, self.label, self.progress, self.start_button]
        right: list[Part] = [self.meaning, self.problems_button, 4, storage_icon, storage_label]
        row(*left, STRETCH, *right, spacing=6, margins=(8, 0, 8, 0), on=self)
        self.setFixedHeight(BAR_HEIGHT)

        state.status_changed.connect(self._refresh)
        state.scope_changed.connect(self._refresh)
        state.progress_changed.connect(self._refresh)
        self._refresh()
        self.meaning.refresh()

    def set_summary(self, text: str) -> None:
        """Show the current page's own summary. If it is empty, the bar shows the default one."""
        self._page_summary = text
        self._refresh()

    def _refresh(self) -> None:
        state = self._state
        recording = self._recording_status()
        summary = self._page_summary or self._default_summary()
        self._dot.set_icon("circle-fill", recording.tone)
        self.label.setText(join_with_dots(recording.text, summary))

        self.progress.setVisible(state.percent_stored is not None)
        self.progress.setValue(state.percent_stored or 0)
        self.start_button.setVisible(not state.settings.recording and not state.demo)

        count = len(state.status.problems)
        self.problems_button.setText(ngettext("{count} problem", "{count} problems", count).format(count=count))
        self.problems_button.setVisible(count > 0)

    def _recording_status(self) -> _RecordingStatus:
        percent = self._state.percent_stored
        if percent is not None:
            return _RecordingStatus("accent", _("Storing conversations, {percent}%").format(percent=percent))
        if not self._state.settings.recording:
            return _RecordingStatus("muted", _("Not recording"))
        workspace = self._state.current
        if workspace and workspace.muted:
            return _RecordingStatus("yellow", _("Muted: nothing new is stored"))
        if workspace and workspace.path not in workspace.brains:
            return _RecordingStatus("yellow", _("Not linked to its own brain: nothing new is stored"))
        return _RecordingStatus("green", _("Up to date"))

    def _default_summary(self) -> str:
        """Return the number of packs in the brains shown, and the time of the last checkpoint if there is one."""
        state = self._state
        pack_count = sum(brain.packs for brain in state.brains_of(state.scope))
        last_checkpoint = state.last_checkpoint
        if not last_checkpoint:
            return packs_text(pack_count)
        time = moment_text(last_checkpoint, state.clock.today())
        return join_with_dots(packs_text(pack_count), _("last checkpoint {time}").format(time=time))


def _storage_note(demo: bool) -> tuple[IconLabel, Label]:
    """Create the icon and the label that say where conversations are kept."""
    if demo:
        icon = IconLabel("flask", "accent", size=14)
        label = Label(_("Demo: invented conversations, gone when you quit"), CONTROL_FONT_PX, "accent")
    else:
        icon = IconLabel("lock-simple", "muted", size=14)
        label = Label(_("Stored only on this computer"), CONTROL_FONT_PX, "muted")
    return icon, label
