"""Moves the notes that have faded to the archive."""

from app.core.results.tree import Cleanup
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.tree import confidence, editing, places
from app.core.tree.scanning import Scan, ScannedNote


def cleanup(store: Store, workspace: Workspace, *, dry_run: bool = False) -> Cleanup:
    """Archive the notes whose confidence has fallen below the threshold. With `dry_run`, only report them."""
    places.require_tree(workspace)
    # `editing.change` may call `archive_faded` again, so this collects the notes of all attempts.
    titles_by_id: dict[str, str] = {}

    def archive_faded(scan: Scan) -> None:
        for file, notes in _faded_notes_by_file(scan).items():
            titles = {note.id: note.section.title for note in notes}
            if not dry_run:
                editing.move_to_archive(scan, file, titles.keys())
            titles_by_id.update(titles)

    if dry_run:
        archive_faded(Scan(store, workspace))
    else:
        editing.change(store, workspace, archive_faded)
    return Cleanup(archived=list(titles_by_id), titles=list(titles_by_id.values()))


def _faded_notes_by_file(scan: Scan) -> dict[str, list[ScannedNote]]:
    settings = scan.store.settings.tree
    clock = scan.store.clock
    today = clock.today()
    faded: dict[str, list[ScannedNote]] = {}
    for note in scan.notes.values():
        if note.archived:
            continue
        standing = confidence.latest_standing(scan.histories.get(note.id, ()), settings, clock)
        due_day = standing.first_day_below(settings.threshold)
        if due_day and due_day <= today:
            faded.setdefault(note.file, []).append(note)
    return faded
