"""The "Storage and backup" section of the settings."""

from functools import partial

from app.core.i18n import _
from app.core.operations.access import EVERYWHERE
from app.core.operations.recording import describe_risk_in_projects
from app.core.operations.settings import set_option
from app.models.brain_folders import is_in_project
from app.views.common.forms import Group, Setting
from app.views.common.problems import check_health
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

    def refresh(self) -> None:
        super().refresh()
        has_brains_in_projects = any(is_in_project(workspace) for workspace in self.state.status.workspaces)
        is_relevant = has_brains_in_projects or not self.state.settings.brains_in_data_folder
        self._safety_copies.setEnabled(is_relevant)
        if is_relevant:
            description = _("A brain inside a project gets a copy in the data folder, which outlives git clean.")
        else:
            description = _("Only a brain inside a project needs one, and there is none.")
        self._safety_copies.set_description(description)

    def _build_location_group(self) -> Group:
        in_data_folder = self.switch_setting(
            "brains_in_data_folder",
            _("Keep brains in the data folder"),
            _("Otherwise each is kept inside its project, and can travel with it. The Brains page moves a single one."),
            on_click=self._ask_to_move_brains,
        )
        self._safety_copies = self.switch_setting(
            "safety_copy", _("Safety copies"), "", on_click=self._switch_safety_copies
        )
        return Group(_("Where brains are kept"), in_data_folder, self._safety_copies)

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
            Button(_("Check now"), "first-aid-kit", on_click=partial(check_health, self.page)),
        )
        return Group(_("Health"), check)

    def _ask_to_move_brains(self, to_data_folder: bool) -> None:
        # Put the switch back, so that it stays as it was unless the user agrees.
        self.refresh()
        if to_data_folder:
            title = _("Move every brain to the data folder?")
            warning = _(
                "That includes any that you chose to keep in its project. "
                "Git and sync tools will see its files deleted, and may delete them on your other machines."
            )
        else:
            title = _("Move every brain into its project?")
            template = _("Each will be kept in a folder named .memory-calendar, and so will new ones. {risk}")
            warning = template.format(risk=describe_risk_in_projects())
        move = partial(self._move_brains, to_data_folder)
        confirm(self, title, warning, _("Move"), move, danger=not to_data_folder)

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
        warning = _(
            "The copies will be deleted. After that, git clean or deleting a project takes the brain inside it too."
        )
        turn_off = partial(self._set_safety_copies, enabled=False)
        confirm(self, _("Turn safety copies off?"), warning, _("Turn off"), turn_off, danger=True)

    def _set_safety_copies(self, enabled: bool) -> None:
        job = partial(set_option, scope=EVERYWHERE, key="safety-copy", value=enabled)
        notice = _("Safety copies are on.") if enabled else _("Safety copies are off.")
        run_task(self.page, _("Safety copies"), job, notice)
