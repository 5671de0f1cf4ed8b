"""Import, export, backup and restore, from choosing the file to the report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.core.control import backup
from app.core.control.export import file_name
from app.core.i18n import _
from app.core.results import SyncReport
from app.models import care_jobs
from app.models.wording import messages_text, sessions_text
from app.views.common.choosers import choose_file, choose_folder, choose_new_file, open_folder
from app.views.common.page import Page
from app.views.common.problems import problems_dialog
from app.views.common.tasks import Details, review, run_task
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import confirm
from app.views.widgets.layouts import STRETCH, row
from app.views.widgets.menus import Menu


def import_button(page: Page, workspace: Callable[[], str]) -> Button:
    def report(stored: SyncReport) -> None:
        counts = {"messages": messages_text(stored.messages), "sessions": sessions_text(stored.sessions)}
        page.shell.notify(
            _("Imported {messages} from {sessions}.").format(**counts) if stored.messages else _("Nothing new.")
        )
        if stored.problems:
            problems_dialog(page, stored.problems).open()

    def run(file: Path) -> None:
        run_task(page, _("Importing"), partial(care_jobs.import_file, path=workspace(), file=file), report)

    def offer() -> None:
        menu = Menu(page)
        home = page.state.folders.home
        menu.add(_("A zip or JSON file…"), partial(choose_file, page, _("Import"), home, patterns, run), "file")
        menu.add(_("An unpacked folder…"), partial(choose_folder, page, _("Import"), home, run), "folder-open")
        menu.open_under(button)

    patterns = "*.zip *.json *.jsonl"
    button = Button(_("Import…"), "download-simple", on_click=offer)
    return button


def export_button(page: Page, workspace: Callable[[], str | None]) -> Button:
    """`workspace` gives the path, or None for every workspace."""

    def run(markdown: bool, out: Path) -> None:
        job = partial(care_jobs.export_to, path=workspace(), out=out, markdown=markdown)
        run_task(page, _("Exporting"), job, lambda _none: _announce(page, _("Exported to {path}."), out))

    def offer() -> None:
        menu = Menu(page)
        home = page.state.folders.home
        path = workspace()
        file = home / f"{file_name(page.state.name_of(path)) if path else 'memory-calendar'}.jsonl"
        as_lines = partial(choose_new_file, page, _("Export"), file, partial(run, False))
        as_markdown = partial(choose_folder, page, _("Export"), home, partial(run, True))
        menu.add(_("JSON lines, to import again…"), as_lines, "brackets-curly")
        menu.add(_("Markdown, a file for each session…"), as_markdown, "file-text")
        menu.open_under(button)

    button = Button(_("Export…"), "export", on_click=offer)
    return button


def ask_to_back_up(page: Page) -> None:
    def run(file: Path) -> None:
        job = partial(care_jobs.back_up, file=file)
        run_task(page, _("Backing up"), job, lambda _none: _announce(page, _("Backed up to {path}."), file))

    choose_new_file(
        page, _("Back up"), page.state.folders.home / f"memory-calendar-{page.state.clock.today()}.zip", run
    )


def ask_to_restore(page: Page) -> None:
    choose_file(page, _("Restore"), page.state.folders.home, "*.zip", lambda file: _plan_restore(page, file, {}))


def ask_to_recover(page: Page, path: str) -> None:
    """From the safety copy."""
    run = partial(run_task, page, _("Restoring"), partial(care_jobs.recover, path=path), _("Restored."))
    page.bridge.read(
        page,
        lambda memory: backup.describe_recovery(memory, memory.registry.at(path)),
        lambda text: confirm(page, _("Restore this brain?"), text, _("Restore"), run),
        key="recovery",
    )


def _plan_restore(page: Page, file: Path, moved: dict[str, str]) -> None:
    job = partial(care_jobs.plan_restore, file=file, moved=moved)
    run_task(page, _("Checking the backup"), job, partial(_review_restore, page, moved))


def _review_restore(page: Page, moved: dict[str, str], plan: backup.RestorePlan) -> None:
    def move(old: str, new: Path) -> None:
        dialog.reject()
        _plan_restore(page, plan.file, moved | {old: str(new)})

    def offer() -> None:
        menu = Menu(dialog)
        for old in (target.saved.path for target in plan.targets):
            menu.add(old, partial(choose_folder, dialog, old, page.state.folders.home, partial(move, old)), "folder")
        menu.open_under(button)

    button = Button(_("A workspace is in another folder now…"), kind="link", on_click=offer)
    button.setEnabled(bool(plan.targets))
    run = partial(run_task, page, _("Restoring"), partial(backup.restore, plan=plan), _("Restored."))
    body = Details(plan.description), row(button, STRETCH)
    dialog = review(page, _("Restore this backup?"), *body, action=_("Restore"), on_yes=run)


def _announce(page: Page, text: str, path: Path) -> None:
    folder = str(path if path.is_dir() else path.parent)
    page.shell.notify(text.format(path=path), _("Open folder"), partial(open_folder, page, folder))
