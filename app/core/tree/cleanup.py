"""Moves the notes that have faded to the archive."""

from app.core.results.tree import Cleanup
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.tree import confidence, editing, places
from app.core.tree.scanning import Scan


def cleanup(store: Store, workspace: Workspace, *, dry_run: bool = False) -> Cleanup:
    places.require_tree(workspace)
    titles: dict[str, str] = {}

    def archive_faded(notes: Scan) -> None:
        for file, faded in _faded(notes).items():
            if not dry_run:
                editing.move_to_archive(notes, file, faded)
            titles.update(faded)

    if dry_run:
        archive_faded(Scan(store, workspace))
    else:
        editing.change(store, workspace, archive_faded)
    return Cleanup(list(titles), list(titles.values()))


def _faded(notes: Scan) -> dict[str, dict[str, str]]:
    """Titles by id, by file."""
    settings = notes.store.settings.tree
    clock = notes.store.clock
    today = clock.today()
    faded: dict[str, dict[str, str]] = {}
    for id, found in notes.notes.items():
        due = confidence.standing(notes.histories.get(id, ()), settings, clock).first_day_below(settings.threshold)
        if due and due <= today and not found.entry:
            faded.setdefault(found.file, {})[id] = found.section.title
    return faded
