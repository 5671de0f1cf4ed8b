"""The line under the pages: what recording is doing, and what needs attention."""

from PySide6.QtWidgets import QProgressBar, QWidget

from app.core.i18n import _, ngettext
from app.models.state import WindowState
from app.models.style.theme import CONTROL, Tone
from app.models.wording import dotted, moment_text, packs_text
from app.views.common.problems import problems_dialog
from app.views.widgets.buttons import Button
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import STRETCH, row

HEIGHT = 32


class StatusBar(QWidget):
    def __init__(self, state: WindowState) -> None:
        super().__init__()
        self._state = state
        self._summary = ""
        self._dot = IconLabel("circle-fill", "green", 8)
        self.label = Label(size=CONTROL, tone="muted")
        self.progress = QProgressBar(textVisible=False, maximum=100)
        self.progress.setFixedWidth(120)
        self.progress.setAccessibleName(_("Storing conversations"))
        self.start_button = Button(_("Start recording…"), kind="link")
        self.problems_button = Button(icon="warning", kind="link", on_click=self._show_problems)
        place = (
            _("Demo: invented conversations, gone when you quit") if state.demo else _("Stored only on this computer")
        )
        tone: Tone = "accent" if state.demo else "muted"
        self.place = Label(place, CONTROL, tone)
        lock = IconLabel("flask" if state.demo else "lock-simple", tone, 14)
        parts = (
            self._dot,
            self.label,
            self.progress,
            self.start_button,
            STRETCH,
            self.problems_button,
            4,
            lock,
            self.place,
        )
        row(*parts, spacing=6, margins=(8, 0, 8, 0), on=self)
        self.setFixedHeight(HEIGHT)
        for signal in (state.status_changed, state.scope_changed, state.progress_changed):
            signal.connect(self._show_state)
        self._show_state()

    def set_summary(self, text: str) -> None:
        self._summary = text
        self._show_state()

    def _show_state(self) -> None:
        state = self._state
        percent = self._state.percent_stored
        tone, text = self._activity()
        packs = sum(workspace.packs for workspace in state.brains_of(state.scope))
        last = state.last_checkpoint
        checkpoint = _("last checkpoint {time}").format(time=moment_text(last, state.clock.today())) if last else ""
        self._dot.set_icon("circle-fill", tone)
        self.label.setText(dotted(text, self._summary or dotted(packs_text(packs), checkpoint)))
        self.progress.setVisible(percent is not None)
        self.progress.setValue(percent or 0)
        self.start_button.setVisible(not state.settings.recording and not state.demo)
        count = len(state.status.problems)
        self.problems_button.setText(ngettext("{count} problem", "{count} problems", count).format(count=count))
        self.problems_button.setVisible(bool(count))

    def _activity(self) -> tuple[Tone, str]:
        state = self._state
        current = self._state.current
        if (percent := state.percent_stored) is not None:
            return "accent", _("Storing conversations, {percent}%").format(percent=percent)
        if not state.settings.recording:
            return "muted", _("Not recording")
        if current and current.muted:
            return "yellow", _("Muted: nothing new is stored")
        if current and current.path not in current.brains:
            return "yellow", _("Not linked to its own brain: nothing new is stored")
        return "green", _("Up to date")

    def _show_problems(self) -> None:
        problems_dialog(self, self._state.status.problems).open()
