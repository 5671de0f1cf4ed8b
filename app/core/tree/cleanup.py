"""Moves notes to the archive: those that have faded, or one that the person names."""

from collections.abc import Sequence
from contextlib import suppress

from app.core.errors import UserError
from app.core.i18n import _
from app.core.results.tree import Cleanup, NoteInfo
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.tree import editing, indexing, places
from app.core.tree.fading import find_faded, require_clear_end
from app.core.tree.markdown import sections
from app.core.tree.notes import describe_items, find_note, unknown_note_error
from app.core.tree.scanning import Scan, ScannedNote


def cleanup(store: Store, workspace: Workspace, *, dry_run: bool = False) -> Cleanup:
    """Archive the notes whose confidence has fallen below the threshold. With `dry_run`, only report them.

    A note whose end is unclear stays in its file, and is reported as a problem. A note whose priority was changed in an
    editor gets the TTL that is in effect written into its comment.
    """
    places.require_tree(workspace)
    # `editing.change` may call `archive_faded` again, so this collects the notes of all attempts.
    titles_by_id: dict[str, str] = {}

    def archive_faded(scan: Scan) -> Cleanup:
        faded = find_faded(scan)
        for file, notes in faded.movable.items():
            titles = {note.id: note.section.title for note in notes}
            if not dry_run:
                editing.move_to_archive(scan, file, titles.keys())
            titles_by_id.update(titles)
        return Cleanup(archived=list(titles_by_id), titles=list(titles_by_id.values()), problems=faded.problems)

    if dry_run:
        return archive_faded(Scan(store, workspace))
    with store.writing() as transaction:
        result, scan_afterwards = editing.change(store, workspace, archive_faded)
        if _notes_with_outdated_ttl(scan_afterwards):
            _nothing, scan_afterwards = editing.change(store, workspace, _write_ttls_in_effect)
        if result.problems:
            result.problems = find_faded(scan_afterwards).problems  # archiving may have changed their line numbers
            indexing.cache_problems(transaction, scan_afterwards, result.problems)
    return result


def archive_now(store: Store, workspace: Workspace, visible: Sequence[Workspace], id: str) -> NoteInfo:
    """Archive a note of `workspace`, and return it as it stands afterwards. Raises `UserError` if it must stay.

    `visible` are the workspaces that may be named as the note's owner.
    """

    def archive(scan: Scan) -> None:
        note = scan.notes.get(item.id)
        if not note:
            raise unknown_note_error(id)
        if note.archived or places.is_in_archive(note.file):
            raise UserError(_("{id} is in the archive already.").format(id=note.id))
        require_clear_end(scan, note)
        editing.move_to_archive(scan, note.file, [note.id])

    places.require_tree(workspace)
    with store.writing():
        item = find_note(store.catalog, visible, id)
        if item.brain != workspace.id:
            message = _("{id} is a note of the linked workspace {path}. Archive it there.")
            raise UserError(message.format(id=item.id, path=store.registry.owner(item.brain).path))
        editing.change(store, workspace, archive)
        (archived_note,) = describe_items(store, [find_note(store.catalog, [workspace], item.id)])
        return archived_note


def _notes_with_outdated_ttl(scan: Scan) -> list[ScannedNote]:
    """Return the notes whose comment still has the default TTL of an earlier priority."""
    outdated = [note for note in scan.notes.values() if note.ttl and note.ttl != note.section.ttl]
    return [note for note in outdated if not note.archived and not places.is_in_archive(note.file)]


def _write_ttls_in_effect(scan: Scan) -> None:
    texts_by_file: dict[str, list[str]] = {}
    for note in _notes_with_outdated_ttl(scan):
        if note.file not in texts_by_file:
            texts_by_file[note.file] = [piece.text for piece in scan.files[note.file]]
        texts = texts_by_file[note.file]
        texts[note.position] = sections.with_ttl(texts[note.position], note.ttl)
    for file, texts in texts_by_file.items():
        # The TTLs hold without being written, so a file that is read-only or being edited waits for the next cleanup.
        with suppress(UserError):
            scan.folder.write(file, "".join(texts), expected=scan.text_of(file))
