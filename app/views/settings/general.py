"""The General section of the settings: language, theme, and how the program is started."""

from app.core.i18n import _
from app.views.common import launcher
from app.views.common.forms import Group, Setting
from app.views.settings.section import Section
from app.views.widgets.buttons import Switch
from app.views.widgets.layouts import Part


class GeneralSection(Section):
    """Choices of language and theme, and switches for starting at login and for the launcher.

    The two switches are read from the operating system, and are not stored in the settings.
    """

    def build_parts(self) -> list[Part]:
        return [self._build_appearance_group(), self._build_starting_group()]

    def refresh(self) -> None:
        super().refresh()
        if not self.state.demo:
            self._login_switch.setChecked(launcher.starts_at_login(self.state.folders))
            self._launcher_switch.setChecked(launcher.has_launcher(self.state.folders))

    def _build_appearance_group(self) -> Group:
        language = self.choice_setting(
            "language",
            _("Language"),
            choices={"auto": _("System"), "zh": "中文", "en": "English"},
            description=_("For the window and the command line."),
        )
        theme = self.choice_setting(
            "theme",
            _("Theme"),
            choices={"auto": _("System"), "light": _("Light"), "dark": _("Dark")},
        )
        return Group(_("Appearance"), language, theme)

    def _build_starting_group(self) -> Group:
        self._login_switch = Switch(_("Start at login"))
        self._login_switch.clicked.connect(self._set_start_at_login)
        login_setting = Setting(
            _("Start at login"),
            _("Starts in the tray, and stores each message as it is said."),
            self._login_switch,
        )

        self._launcher_switch = Switch(_("Show in the launcher"))
        self._launcher_switch.clicked.connect(self._set_launcher)
        launcher_setting = Setting(
            _("Show in the launcher"),
            _("Adds it to this computer's list of applications."),
            self._launcher_switch,
        )
        return Group(_("Starting"), self.disabled_in_demo(login_setting), self.disabled_in_demo(launcher_setting))

    def _set_start_at_login(self, enabled: bool) -> None:
        self.bridge.write(self, lambda memory: launcher.set_start_at_login(memory.folders, enabled))

    def _set_launcher(self, enabled: bool) -> None:
        self.bridge.write(self, lambda memory: launcher.set_launcher(memory.folders, enabled))
