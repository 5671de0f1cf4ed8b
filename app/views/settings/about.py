"""The About section of the settings."""

from functools import partial
from pathlib import Path

from app import __version__
from app.core.i18n import _
from app.models.style.theme import BODY_FONT_PX, PANEL_FONT_PX
from app.models.wording import short_path
from app.views.common.choosers import open_folder
from app.views.common.forms import Group, Setting
from app.views.settings.section import Section
from app.views.widgets.buttons import Button
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Part, column, row
from app.views.widgets.panels import Emblem


class AboutSection(Section):
    """The program's name and version, a note on privacy, and the folders in which it keeps its files."""

    def build_parts(self) -> list[Part]:
        network = _("No account, and nothing is uploaded. The network is used only if you download the search model.")
        privacy = Setting(_("Stays on this computer"), network)
        return [
            self._build_heading(),
            Group(_("Privacy"), privacy),
            self._build_folders_group(),
        ]

    def _build_heading(self) -> Part:
        name = _("Memory Calendar")
        title = Label(f"{name} {__version__}", PANEL_FONT_PX, bold=True)
        tagline = _("It keeps what you and your coding agents said, and finds it again.")
        labels = column(4, title, Label(tagline, BODY_FONT_PX, "muted", wrap=True), 4, spacing=0)
        return row(Emblem("calendar-check"), (labels, 1), spacing=16)

    def _build_folders_group(self) -> Group:
        folders = self.state.folders
        return Group(
            _("Folders"),
            self._folder_setting(_("Settings and links"), folders.config),
            self._folder_setting(_("Data"), folders.data),
            self._folder_setting(_("Search index"), folders.cache),
            self._folder_setting(_("Log for bug reports"), folders.log_file.parent),
        )

    def _folder_setting(self, title: str, folder: Path) -> Setting:
        """Return a row with a folder's path and a button that opens it."""
        path = str(folder)
        button = Button(_("Open folder"), "folder-open", on_click=partial(open_folder, self.page, path))
        return Setting(title, short_path(path, self.state.folders.home), button)
