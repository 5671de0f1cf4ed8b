"""Changes note files. A change touches only the sections concerned, and starts again if the file changed meanwhile.

A file is split at its headings into pieces, most of which are notes. A piece's key is its note's id, a digest of its
`#` heading, or `START_KEY`. An archived note keeps the key of the piece before it, to be put back there.
"""

from collections import Counter
from collections.abc import Callable, Collection
from itertools import accumulate
from typing import TypeVar

from app.core.errors import UserError
from app.core.i18n import _
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.tree import archive, identity, indexing, places, stamps
from app.core.tree.archive import ArchivedNote
from app.core.tree.markdown import headings, sections
from app.core.tree.markdown.sections import Piece
from app.core.tree.scanning import Scan, ScannedNote

MAX_ATTEMPTS = 8
# The key of the piece that comes before the first heading of a file.
START_KEY = "start"

T = TypeVar("T")


def change(store: Store, workspace: Workspace, action: Callable[[Scan], T]) -> tuple[T, Scan]:
    """Run `action` on a fresh scan under the writing lock. Returns its result and a scan of the notes afterwards.

    If another program changes a file meanwhile, `action` runs again on a new scan.
    """
    with store.writing() as transaction:
        workspace = store.registry.by_id(workspace.id) or workspace
        places.require_tree(workspace)
        require_recording(workspace)
        for attempt in range(1, MAX_ATTEMPTS + 1):
            scan = indexing.index_notes(store, transaction, workspace)
            try:
                result = action(scan)
                break
            except places.ChangedMeanwhile:
                if attempt == MAX_ATTEMPTS:
                    raise
        indexing.announce_change(transaction, workspace)
        if stamps.is_stale(store, workspace):
            scan = indexing.index_notes(store, transaction, workspace)
        return result, scan


def append(scan: Scan, file: str, text: str) -> None:
    """Add `text` to the end of a file after a blank line. Its LF line endings are converted to the file's own."""
    old_text = scan.text_of(file) or ""
    ending = sections.line_ending(old_text)
    before = old_text + ending * _newlines_needed_for_blank_line(old_text)
    _write_section(scan, file, before=before, section=text.replace("\n", ending), after="")


def _newlines_needed_for_blank_line(text: str) -> int:
    text = sections.with_lf_endings(text.removeprefix(sections.BOM))
    if not text or text.endswith("\n\n"):
        return 0
    return 1 if text.endswith("\n") else 2


def replace(scan: Scan, note: ScannedNote, text: str) -> None:
    """Replace the note's section in its file with `text`."""
    pieces = scan.files[note.file]
    before = sections.join(pieces[: note.position])
    after = sections.join(pieces[note.position + 1 :])
    _write_section(scan, note.file, before=before, section=text, after=after)


def move_to_archive(scan: Scan, file: str, ids: Collection[str]) -> None:
    """Move these notes of one file to the archive. Each is on disk there before it leaves its file."""
    scan.folder.check_writable(file)
    keys = _piece_keys(scan, file)
    pieces = scan.files[file]
    successors = _archived_successors(scan, file)
    for id in ids:
        note = scan.notes[id]
        archived = ArchivedNote(
            id=id,
            file=file,
            # Notes that were archived earlier from the same spot keep their place before this one.
            after=_follow_chain(keys[note.position - 1], successors),
            archived=str(scan.store.clock.today()),
            text=pieces[note.position].text,
        )
        archived.summarize(note.section)
        name = archived.archive_file
        scan.folder.write(name, archive.encode(archived), expected=scan.folder.read(name))

    remaining = sections.without(pieces, {scan.notes[id].position for id in ids})
    try:
        scan.folder.write(file, sections.join(remaining), expected=scan.text_of(file))
    except places.ChangedMeanwhile:
        # If the other program edited these notes, copies in the archive would stop them from being recognised.
        for id in ids:
            scan.folder.remove(archive.file_name(id))
        raise


def put_back(scan: Scan, archived: ArchivedNote) -> None:
    """Move a note from the archive back to its file. It leaves the archive only once it is in its file."""
    pieces = scan.files.get(archived.file, [])
    has_heading = _heading_of(Piece(archived.text, sections.NOTE_LEVEL))
    position = _position_to_restore(scan, archived) if has_heading else _top_position(scan, archived.file)
    before = sections.join(pieces[:position])
    after = sections.join(pieces[position:])
    before += sections.gap_between(before, archived.text)
    text = archived.text + sections.gap_between(archived.text, after)
    _write_section(scan, archived.file, before=before, section=text, after=after)
    scan.folder.remove(archived.archive_file)


def _top_position(scan: Scan, file: str) -> int:
    """Return the only position at which text without a heading is a note. Raises `UserError` if it is taken."""
    pieces = scan.files.get(file, [])
    if len(pieces) > 1 and not _heading_of(pieces[1]):
        message = _(
            "This note has no heading, so it belongs at the top of {path}. Give the text there a heading first."
        )
        raise UserError(message.format(path=scan.folder.root / file))
    return 1


def _position_to_restore(scan: Scan, archived: ArchivedNote) -> int:
    """Return the position after the piece that the note followed, or the end of the file if that piece is gone.

    If the note followed one that is in the archive too, what that one followed counts instead.
    """
    pieces = scan.files.get(archived.file, [])
    # An archive file may name a piece by its heading, if that piece was not a note when the file was written.
    positions = {key: position for position, key in _heading_keys(pieces).items()}
    positions |= {key: position for position, key in enumerate(_piece_keys(scan, archived.file))}
    predecessors = {id: other.after for id, other in scan.archive.items() if id not in positions}
    predecessor = _follow_chain(archived.after, predecessors)
    if predecessor not in positions:
        return len(pieces)
    position = positions[predecessor] + 1
    # Text without a heading must stay first, or it would become part of the note.
    if position < len(pieces) and not _heading_of(pieces[position]):
        return position + 1
    return position


def _archived_successors(scan: Scan, file: str) -> dict[str, str]:
    """Return the ids of the notes archived from `file`, by the key of the piece that each one followed."""
    return {
        archived.after: archived.id
        for archived in scan.archive.values()
        if archived.file == file and scan.notes[archived.id].archived
    }


def _follow_chain(key: str, next_keys: dict[str, str]) -> str:
    """Follow `next_keys` from `key`, and return the key at which the chain ends or starts to repeat."""
    visited = set()
    while key in next_keys and key not in visited:
        visited.add(key)
        key = next_keys[key]
    return key


def _piece_keys(scan: Scan, file: str) -> list[str]:
    """Return a key for each piece of a file that stays the same when the other pieces change."""
    pieces = scan.files.get(file, [])
    keys = _heading_keys(pieces)
    for note in scan.notes.values():
        if note.file == file and not note.archived:
            keys[note.position] = note.id
    return [keys.get(position, START_KEY) for position in range(len(pieces))]


def _heading_keys(pieces: list[Piece]) -> dict[int, str]:
    """Return a key for each piece that starts with a heading of the first level, by position."""
    keys = {}
    occurrences: Counter[str] = Counter()
    for position, piece in enumerate(pieces):
        if piece.text.startswith("## "):  # most do, and this is quicker than parsing
            continue
        heading = _heading_of(piece)
        if heading and heading.level == 1:
            digest = identity.digest(piece.text.splitlines()[0].strip())
            occurrences[digest] += 1
            keys[position] = f"heading-{digest}-{occurrences[digest]}"
    return keys


def _heading_of(piece: Piece) -> headings.Heading | None:
    return headings.heading_at(sections.with_lf_endings(piece.text))


def _write_section(scan: Scan, file: str, *, before: str, section: str, after: str) -> None:
    """Write the three texts as the file's content, provided that `section` will read back apart from the others."""
    text = before + section + after
    boundaries = set(accumulate(len(piece.text) for piece in sections.split(text)))
    section_start = len(before)
    section_end = section_start + len(section)
    if section_start not in boundaries or section_end not in boundaries:
        message = _("{path} has a code fence or comment that is never closed, and would swallow the note. Close it.")
        raise UserError(message.format(path=scan.folder.root / file))
    scan.folder.write(file, text, expected=scan.text_of(file))
