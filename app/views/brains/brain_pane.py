"""The right side of the Brains page, which shows the selected brain."""

from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.settings import set_option
from app.core.results import BrainCondition, WorkspaceStatus
from app.models.style.theme import CONTROL_FONT_PX, META_FONT_PX, PADDING, PANEL_FONT_PX
from app.models.wording import short_path, size_text
from app.views.brains.banners import BrainBanners
from app.views.brains.dialogs import RenameDialog, ask_to_forget_everything
from app.views.brains.link_group import LinkGroup
from app.views.brains.placing import LocationGroup
from app.views.common.forgetting import ask_for_text_to_forget
from app.views.common.forms import Group, Setting
from app.views.common.page import Page
from app.views.common.tasks import run_task
from app.views.common.transfers import export_button, import_button
from app.views.widgets.buttons import Button, Switch
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, Divider, boxed, column, row, scrolling
from app.views.widgets.panels import Card, Emblem


class _StatisticsCard(Card):
    """A brain's counts and its size on disk, side by side."""

    def __init__(self) -> None:
        super().__init__()
        self._cells = row(spacing=0, margins=(0, 12, 0, 12), on=self)
        self._sessions = self._add_cell(_("Sessions"))
        self._packs = self._add_cell(_("Packs"))
        self._messages = self._add_cell(_("Messages"))
        self._pins = self._add_cell(_("Pins"))
        self._disk_size = self._add_cell(_("On disk"))

    def show_brain(self, brain: WorkspaceStatus) -> None:
        self._sessions.setText(f"{brain.sessions:,}")
        self._packs.setText(f"{brain.packs:,}")
        self._messages.setText(f"{brain.messages:,}")
        self._pins.setText(f"{brain.pins:,}")
        self._disk_size.setText(size_text(brain.bytes))

    def _add_cell(self, caption: str) -> Label:
        """Add a cell with this caption, and return the label for its number."""
        if self._cells.count() > 0:
            self._cells.addWidget(Divider(vertical=True))
        number = Label(size=PANEL_FONT_PX, bold=True)
        cell = column(number, Label(caption, CONTROL_FONT_PX, "muted"), spacing=0, margins=(16, 0, 4, 0))
        self._cells.addLayout(cell, 1)
        return number


class BrainPane(QWidget):
    """One brain's size, links, settings and location, and the buttons that import, export and forget its contents."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        # The path of the shown brain's workspace.
        self.path = ""

        header = self._build_header()
        self._banners = BrainBanners(page)
        self._statistics = _StatisticsCard()
        self._links = LinkGroup(page)
        self._location = LocationGroup(page)
        groups = [
            self._statistics,
            self._links,
            self._build_recording_group(),
            self._location,
            self._build_data_group(),
        ]
        body = column(self._banners, *groups, STRETCH, spacing=20, margins=(PADDING, 20, PADDING, PADDING))
        column(header, Divider(), (scrolling(boxed(body)), 1), spacing=0, on=self)

    def show_brain(self, brain: WorkspaceStatus, condition: BrainCondition) -> None:
        self.path = brain.path
        self._name_label.setText(brain.name)
        self._path_label.setText(short_path(brain.path, self._page.state.folders.home))
        self._statistics.show_brain(brain)
        self._links.show_links(brain)
        self._remember_switch.setChecked(not brain.muted)
        self._archive_switch.setChecked(condition.keeps_raw_archive)
        self._location.show_brain(brain, condition)
        self._banners.show_banners(brain, condition)

    def _build_header(self) -> QBoxLayout:
        page = self._page
        self._name_label = Label(size=PANEL_FONT_PX, bold=True)
        self._path_label = Label(size=META_FONT_PX, tone="muted", mono=True)
        labels = column(self._name_label, self._path_label, spacing=0)
        rename = Button(icon="pencil-simple", tip=_("Rename"), on_click=lambda: RenameDialog(page, self.path).open())
        return row(Emblem("brain", 44), 4, (labels, 1), rename, margins=(PADDING, 18, PADDING, 16))

    def _build_recording_group(self) -> Group:
        self._remember_switch = Switch(_("Remember and search"))
        self._remember_switch.clicked.connect(self._set_remembering)
        remember = Setting(
            _("Remember and search"),
            _("Off mutes it: nothing new is stored and no search looks here. Nothing is deleted."),
            self._remember_switch,
        )

        self._archive_switch = Switch(_("Raw archive"))
        self._archive_switch.clicked.connect(self._set_raw_archive)
        archive = Setting(
            _("Raw archive"),
            _("Also keeps reasoning and tool output, with secrets redacted, for when the host's log is gone."),
            self._archive_switch,
        )
        return Group(_("Recording"), remember, archive)

    def _build_data_group(self) -> Group:
        page = self._page
        import_row = Setting(
            _("Import"),
            _("A ChatGPT, Claude.ai or DeepSeek export, or one of ours. Importing twice adds nothing."),
            import_button(page, get_workspace=lambda: self.path),
        )
        export_row = Setting(
            _("Export"),
            _("As JSON lines, or as Markdown for Obsidian."),
            export_button(page, get_workspace=lambda: self.path),
        )
        forget_text_row = Setting(
            _("Forget a piece of text"),
            _("Erases it wherever it stands, such as a name or a key."),
            Button(_("Forget text…"), "eraser", on_click=lambda: ask_for_text_to_forget(page, self.path)),
        )
        forget_everything_row = Setting(
            _("Forget this workspace"),
            _("Erases all of its packs and pins, and any safety copy of them."),
            Button(_("Forget everything…"), "trash", on_click=lambda: ask_to_forget_everything(page, self.path)),
        )
        return Group(_("Your data"), import_row, export_row, forget_text_row, forget_everything_row)

    def _set_remembering(self, enabled: bool) -> None:
        self._page.state.set_muted(self.path, not enabled)

    def _set_raw_archive(self, enabled: bool) -> None:
        job = partial(set_option, scope=Scope(self.path), key="raw-archive", value=enabled)
        if enabled:
            run_task(self._page, _("Archiving what the logs still hold"), job, _("The raw archive is on."))
        else:
            self._page.bridge.write(self._page, job)
