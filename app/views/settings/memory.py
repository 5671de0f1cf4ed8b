"""Settings of memory: what is recorded, where it is kept, and how the tree ages."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from app.core.errors import Problem
from app.core.i18n import _
from app.core.settings import DEFAULT_CONTEXT_WINDOW, TreeSettings
from app.models import care_jobs
from app.models.style.theme import BODY
from app.views.common.forms import Banner, Group, Setting, line_edit
from app.views.common.problems import problems_dialog
from app.views.common.tasks import run_task
from app.views.common.transfers import ask_to_back_up, ask_to_restore, export_button
from app.views.settings.entry_list import EntryList
from app.views.settings.section import Section
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.labels import Label
from app.views.widgets.layouts import Part, row


class RecordingSection(Section):
    def parts(self) -> list[Part]:
        start = Button(_("Choose workspaces…"), kind="primary", on_click=partial(self.page.shell.show_page, "welcome"))
        stopped = Banner("pause-circle", "accent", _("Not recording"), _("Nothing is stored until you say yes."), start)
        self.follow("recording", stopped.setHidden)
        self.lists: dict[str, EntryList] = {}
        logs = _("Read as well as ~/.dsh, ~/.claude and ~/.codex, and laid out like one of them.")
        excluded = _("Never recorded, nor anything below them. What is stored already stays.")
        unticked = _("Remove one from this list to record it after all.")
        windows = _("For checkpoints, where a log does not say. Other models count as {tokens:,} tokens.")
        return [
            stopped,
            Group(
                _("Left out"),
                self._list("exclude", _("Excluded folders"), excluded, _("A pattern, such as ~/clients/* or secret-*")),
                self._list("skipped", _("Unticked workspaces"), unticked, _("A workspace's folder"), folders=True),
            ),
            Group(
                _("Logs"),
                self.not_in_demo(self._list("log_folders", _("More log folders"), logs, _("A folder"), folders=True)),
                self._list(
                    "context_windows",
                    _("Context windows by model"),
                    windows.format(tokens=DEFAULT_CONTEXT_WINDOW),
                    _("A model, such as claude-opus-*"),
                    value_name=_("Tokens"),
                ),
            ),
        ]

    def _list(
        self, name: str, title: str, text: str, example: str, folders: bool = False, value_name: str = ""
    ) -> Setting:
        self.lists[name] = entries = EntryList(self.page, name.replace("_", "-"), title, example, folders, value_name)
        self.follow(
            name, lambda held: entries.show_entries([(key, f"{held[key]:,}" if value_name else "") for key in held])
        )
        return Setting(title, text, below=entries)


class StorageSection(Section):
    def parts(self) -> list[Part]:
        page = self.page
        place = _("Otherwise each lives in its workspace, in .memory-calendar. Changing this moves them.")
        copies = _("A second copy in the data folder, which outlives git clean and a deleted project.")
        back_up = Button(_("Back up…"), "archive", on_click=partial(ask_to_back_up, page))
        restore = Button(_("Restore…"), "clock-counter-clockwise", on_click=partial(ask_to_restore, page))
        check = Button(_("Check now"), "first-aid-kit", on_click=partial(self._examine, False))
        return [
            Group(
                _("Where brains are kept"),
                self.switch("brains_in_data_folder", _("Keep every brain in the data folder"), place, self._move),
                self.switch("safety_copy", _("Safety copies"), copies, self._keep_copies),
            ),
            Group(
                _("Backup"),
                Setting(_("Back up"), _("All brains and settings as one zip."), back_up),
                self.not_in_demo(
                    Setting(_("Restore"), _("Merges a backup in. Nothing newer is overwritten."), restore)
                ),
                Setting(
                    _("Export everything"),
                    _("As JSON lines, or as Markdown for Obsidian."),
                    export_button(page, lambda: None),
                ),
            ),
            Group(_("Health"), Setting(_("Check and repair"), _("Checks brains, index, logs and connections."), check)),
        ]

    def _move(self, to_data_folder: bool) -> None:
        job = partial(care_jobs.set_option, key="brains-in-data-folder", value=to_data_folder)
        run_task(self.page, _("Moving the brains"), job, _("The brains have moved."))

    def _keep_copies(self, keep: bool) -> None:
        job = partial(care_jobs.set_option, key="safety-copy", value=keep)
        done = _("Safety copies are on.") if keep else _("Safety copies are off.")
        run = partial(run_task, self.page, _("Safety copies"), job, done)
        if keep:
            run()
        else:
            self.refresh()  # the switch stays on until the answer is yes
            text = _(
                "The copies will be deleted. After that, git clean or deleting a project takes its memory with it."
            )
            confirm(self, _("Turn safety copies off?"), text, _("Turn off"), run, danger=True)

    def _examine(self, fix: bool) -> None:
        title = _("Repairing") if fix else _("Checking")
        run_task(self.page, title, partial(care_jobs.examine, fix=fix), self._report)

    def _report(self, problems: list[Problem]) -> None:
        if not problems:
            self.page.shell.notify(_("All is well."))
            return
        dialog = problems_dialog(self, problems)
        dialog.action_button.setText(_("Repair"))
        dialog.action_button.show()
        dialog.accepted.connect(partial(self._examine, True))
        dialog.open()


class TreeSection(Section):
    def parts(self) -> list[Part]:
        self.fields: dict[str, QLineEdit] = {}
        text = _("A note's confidence runs from 0 to 1. Using it raises it, and time wears it down.")
        reset = Button(_("Reset"), on_click=lambda: self.state.change_settings(tree=TreeSettings()))
        return [
            row((Label(text, BODY, "secondary", wrap=True), 1), reset),
            Group(
                _("Growing"),
                self._rate("start", _("A new note starts at")),
                self._rate("hit_boost", _("A search hit adds")),
                self._rate("use_boost", _("A use adds")),
                self._rate("confirmed", _("Confirming sets it to")),
            ),
            Group(
                _("Withering"),
                self._rate("grace_days", _("Days of grace, for a note without a TTL")),
                self._rate("decay_p1", _("After that, a P1 note loses each day")),
                self._rate("decay_p2", _("After that, a P2 note loses each day")),
                self._rate("threshold", _("A note is archived below")),
            ),
        ]

    def refresh(self) -> None:
        for name, field in self.fields.items():
            if not field.isModified():
                field.setText(f"{getattr(self.state.settings.tree, name):g}")

    def _rate(self, name: str, title: str) -> Setting:
        self.fields[name] = field = line_edit(title, f"{getattr(TreeSettings(), name):g}")
        field.setFixedWidth(80)
        field.setAlignment(Qt.AlignmentFlag.AlignRight)
        field.editingFinished.connect(partial(self._save, name))
        return Setting(title, "", field)

    def _save(self, name: str) -> None:
        if (field := self.fields[name]).isModified():
            field.setModified(False)
            key = f"tree.{name.replace('_', '-')}"
            value = field.text().strip() or field.placeholderText()
            self.bridge.write(self, partial(care_jobs.set_option, key=key, value=value))
