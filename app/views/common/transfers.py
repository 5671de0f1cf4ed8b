"""The steps of importing, exporting, backing up and restoring, from choosing a file to reporting the result."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.core.i18n import _
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.operations.transfer import backup
from app.core.operations.transfer import restore as restoring
from app.core.operations.transfer.export import export_to, file_name
from app.core.operations.transfer.importing import import_export
from app.core.results import SyncReport
from app.models.wording import messages_text, sessions_text
from app.views.common.choosers import choose_file, choose_folder, choose_new_file, open_folder
from app.views.common.page import Page
from app.views.common.problems import problems_dialog
from app.views.common.tasks import Details, open_review_dialog, run_task
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.layouts import STRETCH, row
from app.views.widgets.menus import Menu

IMPORT_PATTERNS = "*.zip *.json *.jsonl"


def import_button(page: Page, get_workspace: Callable[[], str]) -> Button:
    """Return a button that imports a file or a folder into the workspace whose path `get_workspace` returns."""
    home = page.state.folders.home

    def run_import(file: Path) -> None:
        job = partial(import_export, scope=Scope(get_workspace()), path=file)
        run_task(page, _("Importing"), job, partial(_report_import, page))

    def ask_for_file() -> None:
        choose_file(page, _("Import"), home, IMPORT_PATTERNS, run_import)

    def ask_for_folder() -> None:
        choose_folder(page, _("Import"), home, run_import)

    def open_menu() -> None:
        menu = Menu(page)
        menu.add(_("A zip or JSON file…"), ask_for_file, "file")
        menu.add(_("An unpacked folder…"), ask_for_folder, "folder-open")
        menu.open_under(button)

    button = Button(_("Import…"), "download-simple", on_click=open_menu)
    return button


def _report_import(page: Page, report: SyncReport) -> None:
    if report.messages:
        notice = _("Imported {messages} from {sessions}.").format(
            messages=messages_text(report.messages),
            sessions=sessions_text(report.sessions),
        )
    elif report.filled_in:
        notice = _("Added missing commands and checkpoints to stored conversations.")
    else:
        notice = _("Nothing new.")
    page.shell.notify(notice)
    if report.problems:
        problems_dialog(page, report.problems).open()


def export_button(page: Page, get_workspace: Callable[[], str | None]) -> Button:
    """Return a button that exports the workspace whose path `get_workspace` returns, or all if that is None."""
    home = page.state.folders.home

    def run_export(out: Path, markdown: bool) -> None:
        job = partial(export_to, scope=Scope(get_workspace()), out=out, markdown=markdown)
        run_task(page, _("Exporting"), job, lambda _result: _report_written(page, _("Exported to {path}."), out))

    def export_json_lines() -> None:
        path = get_workspace()
        stem = file_name(page.state.name_of(path)) if path else "memory-calendar"
        choose_new_file(page, _("Export"), home / f"{stem}.jsonl", partial(run_export, markdown=False))

    def export_markdown() -> None:
        choose_folder(page, _("Export"), home, partial(run_export, markdown=True))

    def open_menu() -> None:
        menu = Menu(page)
        menu.add(_("JSON lines, to import again…"), export_json_lines, "brackets-curly")
        menu.add(_("Markdown, a file for each session…"), export_markdown, "file-text")
        menu.open_under(button)

    button = Button(_("Export…"), "export", on_click=open_menu)
    return button


def ask_to_back_up(page: Page) -> None:
    """Ask where to save a backup, and write it there."""

    def back_up(file: Path) -> None:
        job = partial(backup.backup, file=file)
        run_task(page, _("Backing up"), job, lambda _result: _report_written(page, _("Backed up to {path}."), file))

    suggestion = page.state.folders.home / f"memory-calendar-{page.state.clock.today()}.zip"
    choose_new_file(page, _("Back up"), suggestion, back_up)


def _report_written(page: Page, template: str, path: Path) -> None:
    """Show a notice that names `path`, with a button that opens its folder."""
    folder = path if path.is_dir() else path.parent
    page.shell.notify(template.format(path=path), _("Open folder"), partial(open_folder, page, str(folder)))


def ask_to_recover(page: Page, path: str) -> None:
    """Offer to restore the brain of the workspace at `path` from its safety copy."""

    def describe(memory: Memory) -> str:
        return restoring.describe_recovery(memory, Scope(path))

    def recover() -> None:
        run_task(page, _("Restoring"), partial(restoring.recover, scope=Scope(path)), _("Restored."))

    def ask(description: str) -> None:
        confirm(page, _("Restore this brain?"), description, _("Restore"), recover)

    page.bridge.read(page, describe, ask, key="recovery")


def ask_to_restore(page: Page) -> None:
    """Ask for a backup file, show what restoring it would do, and restore it if the user agrees."""
    home = page.state.folders.home
    choose_file(page, _("Restore"), home, "*.zip", lambda file: _plan_restore(page, file, moved={}))


def _plan_restore(page: Page, file: Path, moved: dict[str, str]) -> None:
    """Plan the restore, then show the plan. `moved` maps a workspace's path in the backup to its new path."""
    job = partial(restoring.plan_restore, file=file, moved=moved)
    run_task(page, _("Checking the backup"), job, partial(_review_restore, page, moved))


def _review_restore(page: Page, moved: dict[str, str], plan: restoring.RestorePlan) -> None:
    """Ask whether to carry out the plan. If the user names a workspace's new folder instead, plan again."""

    def restore() -> None:
        run_task(page, _("Restoring"), partial(restoring.restore, plan=plan), _("Restored."))

    def plan_again(old_path: str, new_folder: Path) -> None:
        dialog.reject()
        _plan_restore(page, plan.file, moved | {old_path: str(new_folder)})

    def ask_for_new_folder(old_path: str) -> None:
        choose_folder(dialog, old_path, page.state.folders.home, partial(plan_again, old_path))

    def open_workspace_menu() -> None:
        menu = Menu(dialog)
        for target in plan.targets:
            old_path = target.saved.path
            menu.add(old_path, partial(ask_for_new_folder, old_path), "folder")
        menu.open_under(moved_button)

    moved_button = Button(_("A workspace is in another folder now…"), kind="link", on_click=open_workspace_menu)
    moved_button.setEnabled(bool(plan.targets))
    dialog = open_review_dialog(
        page,
        _("Restore this backup?"),
        Details(plan.description),
        row(moved_button, STRETCH),
        action=_("Restore"),
        on_yes=restore,
    )
