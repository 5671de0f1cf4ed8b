"""Finds the notes that have faded, and tells which of them can be moved without taking other text along.

A note has faded when its confidence has fallen below the threshold in the settings. It is then due for the archive.
"""

from msgspec import Struct

from app.core.errors import Problem, UserError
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
    template = _("{file}:{line}: {title!r} ({id}) has faded, but stays so that no other text is moved. {cause}")
    for file, notes in _due_notes_by_file(scan).items():
        positions = [note.position for note in notes]
        additions = {note.position: _addition(scan, note) for note in notes}
        doubts = endings.find_doubts(scan.files[file], positions, additions)
        for note in notes:
            if doubt := doubts.get(note.position):
                faded.problems.append(_describe_doubt(scan, note, doubt, template))
            else:
                faded.movable.setdefault(file, []).append(note)
    return faded


def require_clear_end(scan: Scan, note: ScannedNote) -> None:
    """Raise `UserError` if other text may move along with a note that the person wants archived."""
    additions = {note.position: _addition(scan, note)}
    doubts = endings.find_doubts(scan.files[note.file], [note.position], additions, priority_matters=False)
    if doubt := doubts.get(note.position):
        template = _("{file}:{line}: {title!r} ({id}) was not archived, so that no other text is moved. {cause}")
        problem = _describe_doubt(scan, note, doubt, template)
        raise UserError(f"{problem.reason} {problem.remedy}")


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


def _addition(scan: Scan, note: ScannedNote) -> endings.Addition | None:
    """Return the lines that were appended to an earlier version of a note, if they may be unrelated text.

    That is any line below a note that this program wrote, which has an `added` field. Below a note that was typed by
    hand, it is a new paragraph.
    """
    versions = [event.note.body for event in scan.histories.get(note.id, ()) if event.note]
    earlier_versions = set(versions) - {note.fingerprint.body}
    fields = note.section.fields
    has_lost_added_field = "type" in fields and "added" not in fields  # So the person says that all of it belongs.
    if not earlier_versions or has_lost_added_field:
        return None
    lines = note.section.body.split("\n")
    addition = None
    # Drop ever more lines from the end. A count is that of the lines after the blank ones.
    for count in range(1, len(lines)):
        if not lines[-count].strip():
            continue
        digest = identity.body_digest("\n".join(lines[:-count]))
        if "added" in fields and digest == versions[0]:
            return endings.Addition(count, endings.ADDED_LATER)
        if not addition and digest in earlier_versions and _starts_paragraph(lines, len(lines) - count):
            addition = endings.Addition(count, endings.PARAGRAPH_ADDED)
    return addition


def _starts_paragraph(lines: list[str], position: int) -> bool:
    """Whether a line follows a blank one, and is neither indented nor the start of code or of a subheading."""
    return not lines[position - 1].strip() and not lines[position].startswith((" ", "\t", "```", "~~~", "###"))


def _describe_doubt(scan: Scan, note: ScannedNote, doubt: endings.Doubt, template: str) -> Problem:
    reason = template.format(
        file=note.file,
        line=doubt.line,
        title=note.section.title[:MAX_QUOTED_TITLE_CHARS],
        id=note.id,
        cause=_(doubt.cause),
    )
    remedy = _("Correct that line, or give the other text a ## heading of its own.")
    return Problem(str(scan.folder.root / note.file), reason, remedy)
