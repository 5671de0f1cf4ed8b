"""One brain: its size, its links, and all that can be done to it."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from app.core.i18n import _
from app.core.memory import Memory
from app.core.results import WorkspaceStatus
from app.models import care_jobs
from app.models.style.theme import CONTROL, META, PADDING, PANEL
from app.models.wording import short_path, size_text
from app.views.brains.dialogs import RenameDialog, ask_to_accept, ask_to_share
from app.views.common.choosers import open_folder
from app.views.common.forgetting import ask_for_text_to_forget, ask_to_forget
from app.views.common.forms import Banner, Group, Setting
from app.views.common.linking import LinkDialog, ask_to_link, describe_link, set_link
from app.views.common.page import Page
from app.views.common.tasks import run_task
from app.views.common.transfers import ask_to_recover, export_button, import_button
from app.views.widgets.buttons import Button, Chip, Switch
from app.views.widgets.labels import Label, tooltip
from app.views.widgets.layouts import STRETCH, Divider, Flow, boxed, clear, column, row, scrolling
from app.views.widgets.panels import Card, Emblem

MOST_CHIPS = 12


class Condition(NamedTuple):
    """What the status does not tell."""

    path: str
    raw_archive: bool = False
    vanished: bool = False
    awaits_trust: bool = False


def condition_of(memory: Memory, path: str) -> Condition:
    workspace = memory.registry.at(path)
    awaits_trust = not workspace.accepted and memory.placement.is_tracked(workspace)
    return Condition(path, workspace.raw_archive, memory.brain(workspace).vanished, awaits_trust)


class _Links(Flow):
    """A chip for each link, which unlinks it."""

    def __init__(self, page: Page) -> None:
        super().__init__(spacing=6)
        self._page = page
        self._shown = object()

    def show_links(self, links: dict[str, tuple[str, str]], more: Callable[[], object]) -> None:
        """`links` has a workspace and a brain for each path to name."""
        names = [self._page.state.name_of(path) for path in links]
        if (shown := (links, names)) == self._shown:
            return
        self._shown = shown
        chips = list[QWidget]()
        for name, (workspace, brain) in zip(names[:MOST_CHIPS], links.values(), strict=False):
            unlink = partial(ask_to_link, self._page, workspace, brain, False)
            chips.append(Chip(name, _("own") if workspace == brain else "", removable=True, on_click=unlink))
            chips[-1].setAccessibleName(_("Unlink {name}").format(name=name))
            chips[-1].setToolTip(tooltip(describe_link(self._page.state, workspace, brain, False)))
        if len(links) > MOST_CHIPS:
            chips.append(Chip(_("and {count:,} more").format(count=len(links) - MOST_CHIPS), on_click=more))
        self.set_widgets(chips)
        self.setVisible(bool(chips))


class BrainPane(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self.path = ""
        self._bannered = object()
        self._name = Label(size=PANEL, bold=True)
        self._place = Label(size=META, tone="muted", mono=True)
        tools = (
            Button(icon="pencil-simple", tip=_("Rename"), on_click=lambda: RenameDialog(page, self.path).open()),
            Button(icon="copy", tip=_("Copy path"), on_click=lambda: page.shell.copy(self._folder)),
            Button(icon="folder-open", tip=_("Open folder"), on_click=lambda: open_folder(page, self._folder)),
        )
        names = column(self._name, self._place, spacing=0)
        header = row(Emblem("brain", 44), 4, (names, 1), *tools, margins=(PADDING, 18, PADDING, 16))
        self._banners = boxed(column(spacing=12))
        groups = self._sizes(), self._link_group(), self._recording_group(), self._data_group()
        body = column(self._banners, *groups, STRETCH, spacing=20, margins=(PADDING, 20, PADDING, PADDING))
        column(header, Divider(), (scrolling(boxed(body)), 1), spacing=0, on=self)

    def show_brain(self, brain: WorkspaceStatus, condition: Condition) -> None:
        page = self._page
        path = brain.path
        self.path = path
        self._folder = brain.folder
        self._name.setText(brain.name)
        self._place.setText(short_path(brain.folder, page.state.folders.home))
        counts = (f"{count:,}" for count in (brain.sessions, brain.packs, brain.messages, brain.pins))
        for label, text in zip(self._figures, (*counts, size_text(brain.bytes)), strict=True):
            label.setText(text)
        everyone = page.state.status.workspaces
        readers = [w.path for w in everyone if path in w.brains and w.path != path]
        self._reads.show_links({b: (path, b) for b in brain.brains}, lambda: LinkDialog(page, path, None, False).open())
        self._readers.show_links({r: (r, path) for r in readers}, lambda: LinkDialog(page, None, path, False).open())
        self._reading.explain(_describe_reading(brain))
        self._sharing.explain(_("They cannot change it.") if readers else _("No other workspace reads it."))
        for button in self._share_buttons:
            button.setEnabled(len(readers) < len(everyone) - 1)
        self.memory_switch.setChecked(not brain.muted)
        self.archive_switch.setChecked(condition.raw_archive)
        self._show_banners(brain, condition)

    def _sizes(self) -> Card:
        names = _("Sessions"), _("Packs"), _("Messages"), _("Pins"), _("On disk")
        self._figures = [Label(size=PANEL, bold=True) for _name in names]
        card = Card()
        cells = row(spacing=0, margins=(0, 12, 0, 12), on=card)
        for figure, name in zip(self._figures, names, strict=True):
            if cells.count():
                cells.addWidget(Divider(vertical=True))
            cells.addLayout(column(figure, Label(name, CONTROL, "muted"), spacing=0, margins=(16, 0, 4, 0)), 1)
        return card

    def _link_group(self) -> Group:
        page = self._page
        link = Button(_("Link a brain"), "plus", on_click=lambda: LinkDialog(page, self.path).open())
        self._reads = _Links(page)
        self._readers = _Links(page)
        self._reading = Setting(_("This workspace reads"), "", link, below=self._reads)
        self._share_buttons = (
            Button(_("Link a workspace"), "plus", on_click=lambda: LinkDialog(page, None, self.path).open()),
            Button(_("Link all"), tip=_("Link it to every workspace"), on_click=lambda: ask_to_share(page, self.path)),
        )
        self._sharing = Setting(_("Others that read this brain"), "", *self._share_buttons, below=self._readers)
        return Group(_("Links"), self._reading, self._sharing)

    def _recording_group(self) -> Group:
        self.memory_switch = Switch(_("Remember and search"))
        self.archive_switch = Switch(_("Raw archive"))
        self.memory_switch.clicked.connect(lambda on: self._page.state.set_muted(self.path, not on))
        self.archive_switch.clicked.connect(self._set_archive)
        muting = _("Off mutes it: nothing new is stored and no search looks here. Nothing is deleted.")
        archiving = _("Also keeps reasoning and tool output, with secrets redacted, for when the host's log is gone.")
        return Group(
            _("Recording"),
            Setting(_("Remember and search"), muting, self.memory_switch),
            Setting(_("Raw archive"), archiving, self.archive_switch),
        )

    def _data_group(self) -> Group:
        page = self._page
        importing = _("A ChatGPT or Claude.ai export, or one of ours. Importing twice adds nothing.")
        text = Button(_("Forget text…"), "eraser", on_click=lambda: ask_for_text_to_forget(page, self.path))
        everything = Button(_("Forget everything…"), "trash", on_click=self._forget_everything)
        return Group(
            _("Your data"),
            Setting(_("Import"), importing, import_button(page, lambda: self.path)),
            Setting(
                _("Export"), _("As JSON lines, or as Markdown for Obsidian."), export_button(page, lambda: self.path)
            ),
            Setting(_("Forget a piece of text"), _("Erases it wherever it stands, such as a name or a key."), text),
            Setting(
                _("Forget this workspace"), _("Erases all of its packs and pins, safety copy included."), everything
            ),
        )

    def _show_banners(self, brain: WorkspaceStatus, condition: Condition) -> None:
        layout = self._banners.layout()
        bannered = (brain.offered_links, condition._replace(raw_archive=False))
        if layout and bannered != self._bannered:
            self._bannered = bannered
            clear(layout)
            for banner in self._make_banners(brain, condition):
                layout.addWidget(banner)
            self._banners.setVisible(bool(layout.count()))

    def _make_banners(self, brain: WorkspaceStatus, condition: Condition) -> Iterator[Banner]:
        page = self._page
        path = brain.path
        if condition.vanished:
            restore = Button(_("Restore…"), kind="primary", on_click=partial(ask_to_recover, page, path))
            forget = Button(_("Forget it…"), on_click=self._forget_everything)
            text = _("Its folder was removed, perhaps by git clean. The safety copy has kept its memory.")
            yield Banner("warning-fill", "yellow", _("The brain has vanished"), text, restore, forget)
        if condition.awaits_trust:
            accept = Button(_("Accept…"), kind="primary", on_click=partial(ask_to_accept, page, path))
            text = _("What came with the repository may be someone else's, and is ignored until you accept it.")
            yield Banner("git-branch", "yellow", _("Git tracks this brain"), text, accept)
        for offered in brain.offered_links:
            yes, no = (partial(set_link, workspace=path, brain=offered, linked=linked) for linked in (True, False))
            keep = Button(_("Keep the link"), kind="primary", on_click=partial(page.bridge.write, page, yes))
            decline = Button(_("Decline"), on_click=partial(page.bridge.write, page, no))
            title = _("The old plugin had a link to {path}").format(path=short_path(offered, page.state.folders.home))
            yield Banner("link-simple", "accent", title, describe_link(page.state, path, offered, True), keep, decline)

    def _set_archive(self, keep: bool) -> None:
        job = partial(care_jobs.set_option, key="raw-archive", value=keep, path=self.path)
        if keep:
            run_task(self._page, _("Archiving what the logs still hold"), job, _("The raw archive is on."))
        else:
            self._page.bridge.write(self._page, job)

    def _forget_everything(self) -> None:
        ask_to_forget(self._page, partial(care_jobs.plan_everything, path=self.path))


def _describe_reading(brain: WorkspaceStatus) -> str:
    if brain.path in brain.brains:
        return _("It records into its own brain, and only reads the others.")
    return _("It records nothing without its own brain.") if brain.brains else _("No brain, so it is inactive.")
