"""The "Storage and backup" section of the settings."""

from functools import partial

from app.agent.doctor import examine_everything
from app.core.errors import Problem
from app.core.i18n import _
from app.core.operations.access import EVERYWHERE
from app.core.operations.settings import set_option
from app.views.common.forms import Group, Setting
from app.views.common.problems import problems_dialog
from app.views.common.tasks import run_task
from app.views.common.transfers import ask_to_back_up, ask_to_restore, export_button
from app.views.settings.section import Section
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.layouts import Part


class StorageSection(Section):
    """Where brains are kept, backing up and restoring, and checking for problems."""

    def build_parts(self) -> list[Part]:
        return [self._build_location_group(), self._build_backup_group(), self._build_health_group()]

    def _build_location_group(self) -> Group:
        in_data_folder = self.switch_setting(
            "brains_in_data_folder",
            _("Keep every brain in the data folder"),
            _("Otherwise each lives in its workspace, in .memory-calendar. Changing this moves them."),
            on_click=self._move_brains,
        )
        safety_copies = self.switch_setting(
            "safety_copy",
            _("Safety copies"),
            _("A second copy in the data folder, which outlives git clean and a deleted project."),
            on_click=self._switch_safety_copies,
        )
        return Group(_("Where brains are kept"), in_data_folder, safety_copies)

    def _build_backup_group(self) -> Group:
        back_up = Setting(
            _("Back up"),
            _("All brains and settings as one zip."),
            Button(_("Back up…"), "archive", on_click=partial(ask_to_back_up, self.page)),
        )
        restore = Setting(
            _("Restore"),
            _("Merges a backup in. Nothing newer is overwritten."),
            Button(_("Restore…"), "clock-counter-clockwise", on_click=partial(ask_to_restore, self.page)),
        )
        export = Setting(
            _("Export everything"),
            _("As JSON lines, or as Markdown for Obsidian."),
            export_button(self.page, get_workspace=lambda: None),
        )
        return Group(_("Backup"), back_up, self.disabled_in_demo(restore), export)

    def _build_health_group(self) -> Group:
        check = Setting(
            _("Check and repair"),
            _("Checks brains, index, logs and connections."),
            Button(_("Check now"), "first-aid-kit", on_click=self._check),
        )
        return Group(_("Health"), check)

    def _move_brains(self, to_data_folder: bool) -> None:
        job = partial(set_option, scope=EVERYWHERE, key="brains-in-data-folder", value=to_data_folder)
        run_task(self.page, _("Moving the brains"), job, _("The brains have moved."))

    def _switch_safety_copies(self, enabled: bool) -> None:
        """Turn safety copies on at once, but ask before turning them off, which deletes them."""
        if enabled:
            self._set_safety_copies(enabled=True)
            return
        # Put the switch back, so that it stays on unless the user agrees.
        self.refresh()
        warning = _("The copies will be deleted. After that, git clean or deleting a project takes its memory with it.")
        turn_off = partial(self._set_safety_copies, enabled=False)
        confirm(self, _("Turn safety copies off?"), warning, _("Turn off"), turn_off, danger=True)

    def _set_safety_copies(self, enabled: bool) -> None:
        job = partial(set_option, scope=EVERYWHERE, key="safety-copy", value=enabled)
        notice = _("Safety copies are on.") if enabled else _("Safety copies are off.")
        run_task(self.page, _("Safety copies"), job, notice)

    def _check(self) -> None:
        run_task(self.page, _("Checking"), partial(examine_everything, fix=False), self._report_problems)

    def _repair(self) -> None:
        run_task(self.page, _("Repairing"), partial(examine_everything, fix=True), self._report_problems)

    def _report_problems(self, problems: list[Problem]) -> None:
        """List the problems with an offer to repair them, or say that there are none."""
        if not problems:
            self.page.shell.notify(_("All is well."))
            return
        dialog = problems_dialog(self, problems)
        dialog.action_button.setText(_("Repair"))
        dialog.action_button.show()
        dialog.accepted.connect(self._repair)
        dialog.open()
