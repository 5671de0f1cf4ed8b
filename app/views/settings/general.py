"""Settings of the window itself: look, starting, notifications, and what it is."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from app.core.i18n import _
from app.core.system.folders import APP_NAME, Folders
from app.models.style.theme import BODY, PANEL
from app.models.wording import short_path
from app.views.common import launcher
from app.views.common.choosers import open_folder
from app.views.common.forms import Group, Setting
from app.views.settings.section import Section
from app.views.widgets.buttons import Button, Switch
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Part, column, row
from app.views.widgets.panels import Emblem


class GeneralSection(Section):
    def parts(self) -> list[Part]:
        languages = {"auto": _("System"), "zh": "中文", "en": "English"}
        themes = {"auto": _("System"), "light": _("Light"), "dark": _("Dark")}
        self._login = Switch(_("Start at login"))
        self._launcher = Switch(_("Show in the launcher"))
        self._login.clicked.connect(lambda on: self._change(launcher.set_start_at_login, on))
        self._launcher.clicked.connect(lambda on: self._change(launcher.set_launcher, on))
        login = Setting(
            self._login.text(), _("Starts in the tray, and stores each message as it is said."), self._login
        )
        launcher_setting = Setting(
            self._launcher.text(), _("Adds it to this computer's list of applications."), self._launcher
        )
        return [
            Group(
                _("Appearance"),
                self.choice("language", _("Language"), _("For the window and the command line."), languages),
                self.choice("theme", _("Theme"), "", themes),
            ),
            Group(_("Starting"), self.not_in_demo(login), self.not_in_demo(launcher_setting)),
        ]

    def refresh(self) -> None:
        super().refresh()
        if not self.state.demo:
            self._login.setChecked(launcher.starts_at_login(self.state.folders))
            self._launcher.setChecked(launcher.has_launcher(self.state.folders))

    def _change(self, setter: Callable[[Folders, bool], None], wanted: bool) -> None:
        self.bridge.write(self, lambda memory: setter(memory.folders, wanted))


class NotificationsSection(Section):
    def parts(self) -> list[Part]:
        checkpoints = _("On request, and when a session passes 50%, 70% and 85% of its context window.")
        asking = _("Linking, unlinking, connecting, restoring and forgetting say what will change, and wait for a yes.")
        return [
            Group(
                _("Toasts at the top of the screen"),
                self.switch("toast_checkpoints", _("When a checkpoint is saved"), checkpoints),
                self.switch("toast_compactions", _("When a context is compacted"), _("Its memory is packed by then.")),
                self.switch(
                    "system_notifications",
                    _("As system notifications too"),
                    _("Each toast also goes to this computer's notification centre."),
                ),
            ),
            Group(_("Confirmations"), Setting(_("Always ask first"), asking)),
        ]


class AboutSection(Section):
    def parts(self) -> list[Part]:
        folders = self.state.folders
        name = Label(f"{_('Memory Calendar')} {version(APP_NAME)}", PANEL, bold=True)
        aim = Label(_("It keeps what you and your coding agents said, and finds it again."), BODY, "muted", wrap=True)
        places = {_("Settings and links"): folders.config, _("Data"): folders.data, _("Search index"): folders.cache}
        rows = (
            Setting(title, short_path(str(path), folders.home), self._opener(str(path)))
            for title, path in places.items()
        )
        privacy = Setting(_("Stays on this computer"), _("No account, no network, no model."))
        return [
            row(Emblem("calendar-check"), (column(4, name, aim, 4, spacing=0), 1), spacing=16),
            Group(_("Privacy"), privacy),
            Group(_("Folders"), *rows),
        ]

    def _opener(self, folder: str) -> Button:
        return Button(_("Open folder"), "folder-open", on_click=partial(open_folder, self.page, folder))
