"""Finds the notes that have faded, and tells which of them can be moved without taking other text along.

A note has faded when its confidence has fallen below the threshold in the settings. It is then due for the archive.
"""

from msgspec import Struct

from app.core.errors import Problem
from app.core.i18n import _
from app.core.tree import confidence, identity, places
from app.core.tree.markdown import endings
from app.core.tree.scanning import Scan, ScannedNote

MAX_QUOTED_TITLE_CHARS = 60


class FadedNotes(Struct):
    """The notes that are due for the archive."""

    # Those whose end is clear, by file name.
    movable: dict[str, list[ScannedNote]] = {}
    # A problem for each of the others. Its reason includes the note's id.
    problems: list[Problem] = []


def find_faded(scan: Scan) -> FadedNotes:
    """Return the notes that are below the threshold today, and still in their files."""
    faded = FadedNotes()
    for file, notes in _due_notes_by_file(scan).items():
        positions = [note.position for note in notes]
        added_lines = {note.position: _count_added_lines(scan, note) for note in notes}
        doubts = endings.find_doubts(scan.files[file], positions, added_lines)
        for note in notes:
            if doubt := doubts.get(note.position):
                faded.problems.append(_describe_doubt(scan, note, doubt))
            else:
                faded.movable.setdefault(file, []).append(note)
    return faded


def _due_notes_by_file(scan: Scan) -> dict[str, list[ScannedNote]]:
    settings = scan.store.settings.tree
    clock = scan.store.clock
    today = clock.today()
    due_notes: dict[str, list[ScannedNote]] = {}
    for note in scan.notes.values():
        if note.archived or places.is_in_archive(note.file):
            continue
        standing = confidence.latest_standing(scan.histories.get(note.id, ()), settings, clock)
        due_day = standing.first_day_below(settings.threshold)
        if due_day and due_day <= today:
            due_notes.setdefault(note.file, []).append(note)
    return due_notes


def _count_added_lines(scan: Scan, note: ScannedNote) -> int:
    """Return how many lines were appended to a note after this program wrote it. They may be unrelated text.

    Only a note that this program wrote has an `added` field. For a note that was typed by hand, this returns 0.
    """
    first_version = next((event.note for event in scan.histories.get(note.id, ()) if event.note), None)
    if "added" not in note.section.fields or not first_version or first_version.body == note.fingerprint.body:
        return 0
    lines = note.section.body.split("\n")
    # Drop ever more lines from the end, until the rest is the first version. Blank lines after it are not counted.
    for count in range(1, len(lines)):
        if identity.body_digest("\n".join(lines[:-count])) == first_version.body:
            return count
    return 0


def _describe_doubt(scan: Scan, note: ScannedNote, doubt: endings.Doubt) -> Problem:
    template = _("{file}:{line}: {title!r} ({id}) has faded, but stays so that no other text is moved. {cause}")
    reason = template.format(
        file=note.file,
        line=doubt.line,
        title=note.section.title[:MAX_QUOTED_TITLE_CHARS],
        id=note.id,
        cause=_(doubt.cause),
    )
    remedy = _("Correct that line, or give the other text a ## heading of its own.")
    return Problem(str(scan.folder.root / note.file), reason, remedy)
