"""Reads a workspace's notes from its files, and compares them with what the event logs know."""

from pathlib import PurePosixPath

from msgspec import Struct

from app.core.errors import Problem, UserError, describe
from app.core.i18n import _
from app.core.results.tree import NoteEventKind
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.tree import archive, events, identity, places, stamps, ttls
from app.core.tree.archive import ArchivedNote
from app.core.tree.events import Fingerprint, NoteEvent
from app.core.tree.identity import KnownNote
from app.core.tree.markdown import sections
from app.core.tree.markdown.sections import Piece, Section

# At most this many problems of one kind are shown for a file.
MAX_PROBLEMS_PER_FILE = 5


class ScannedNote(Struct):
    """A note, and where a scan found it."""

    id: str
    # The note's file. For an archived note, this is the file that it was moved out of.
    file: str
    section: Section
    fingerprint: Fingerprint
    # The note's index among the pieces of its file.
    position: int = 0
    # The content of the note's archive file, if the note is only in the archive.
    archived: ArchivedNote | None = None

    @property
    def ttl(self) -> str:
        """The TTL that is in effect. It is empty if the note has none, or if it cannot be read."""
        return ttls.in_effect(self.fingerprint) if self.section.ttl else ""

    @property
    def has_default_ttl(self) -> bool:
        return bool(self.section.ttl) and ttls.is_default(self.fingerprint)


class Scan:
    """A workspace's notes, as its files and event logs have them at one moment. Making a scan writes nothing."""

    def __init__(self, store: Store, workspace: Workspace) -> None:
        self.store = store
        self.workspace = workspace
        # The stamp is taken before the files are read, so that an edit during the reading is noticed later.
        self.stamp = stamps.of_note_files(store, workspace)
        self.folder = places.WorkspaceFolder(store, workspace)
        # Each note file's text, split at its headings into pieces, by file name.
        self.files: dict[str, list[Piece]] = {}
        # The content of each archive file, by note id.
        self.archive: dict[str, ArchivedNote] = {}
        # Why a file could not be read, by file name.
        self._read_errors: dict[str, str] = {}
        self.histories = events.histories(store, workspace) if workspace.id else {}
        self.known = identity.known_notes(self.histories)
        self._read_files()
        # Every note by id: first those in note files, then those in the archive.
        self.notes = self._identify_notes()
        self._add_archived_notes()
        self._carry_over_ttls()

    def text_of(self, file: str) -> str | None:
        """Return the text of a note file, or None if it does not exist. Raises an error if it could not be read."""
        if file in self._read_errors:
            raise UserError(self._read_errors[file])
        if file not in self.files:
            return None
        return sections.join(self.files[file])

    def next_event_time(self, id: str) -> int:
        """Return the current time, or a time just after the note's last event if a clock has gone back."""
        history = self.histories.get(id)
        earliest = history[-1].time + 1 if history else 0
        return max(self.store.clock.now(), earliest)

    def unlogged_events(self) -> list[NoteEvent]:
        """Return an event for each difference between the notes and what the logs know of them."""
        unlogged = []
        start_confidence = self.store.settings.tree.start
        now = self.store.clock.now()
        for id, note in self.notes.items():
            if known := self.known.get(id):
                unlogged += self._change_events(note, known)
            else:
                note.fingerprint.sketch = identity.sketch(note.section)
                is_archived = note.archived is not None
                seen = NoteEvent(id, now, "seen", value=start_confidence, note=note.fingerprint, archived=is_archived)
                unlogged.append(seen)
        return unlogged + self._gone_events()

    def problems(self) -> list[Problem]:
        """Return a problem for each file that could not be read, and for the first TTLs in each that cannot be read."""
        problems = []
        for file, reason in self._read_errors.items():
            path = str(self.folder.root / file)
            problems.append(Problem(path, reason.removeprefix(f"{path}: ")))
        remedy = _("Write it as in <!-- TTL: 30d --> or <!-- TTL: never -->.")
        for file, notes in self._notes_with_bad_ttl_by_file().items():
            path = str(self.folder.root / file)
            problems += [Problem(path, self._describe_bad_ttl(note), remedy) for note in notes[:MAX_PROBLEMS_PER_FILE]]
        return problems

    def _read_files(self) -> None:
        root = self.workspace.path
        real_paths = set()
        for name in archive.archive_files(root) + places.note_files(root):
            if self.folder.is_in_inner_workspace(name):
                continue
            try:
                real_path = self.folder.resolve(name)
                if real_path in real_paths:  # a symlink is a second name for a file that was read already
                    continue
                text = self.folder.read(name)
                if text is None:
                    continue
                real_paths.add(real_path)
                if places.NOTE_FILE.fullmatch(name):
                    self.files[name] = sections.split(text)
                else:
                    archived = archive.decode(name, text)
                    self.archive[archived.id] = archived
            except (OSError, UserError) as error:
                self._read_errors[name] = describe(error)
            except (ValueError, RecursionError):
                self._read_errors[name] = _("Its front matter is damaged. Move the note back to its file by hand.")

    def _identify_notes(self) -> dict[str, ScannedNote]:
        """Parse the notes in the note files, and give each its known id or a new one."""
        notes = []
        for file, pieces in self.files.items():
            notes += _parse_notes(file, pieces)
        contents = [(note.fingerprint, note.section) for note in notes]
        known_ids = identity.recognise(contents, self.known, archived=self.archive, now=self.store.clock.now())
        taken_ids = self.known.keys() | self.archive.keys()
        for note, known_id in zip(notes, known_ids, strict=True):
            note.id = known_id or identity.new_id(self.folder.root.name, note.fingerprint, taken_ids)
            taken_ids.add(note.id)
        return {note.id: note for note in notes}

    def _add_archived_notes(self) -> None:
        for id, archived in self.archive.items():
            if id in self.notes:  # it was pasted back into its file, or its archiving was interrupted
                continue
            (note,) = _parse_notes(archived.file, [Piece(archived.text, sections.NOTE_LEVEL)])
            note.id = id
            note.archived = archived
            self.notes[id] = note

    def _carry_over_ttls(self) -> None:
        for id, note in self.notes.items():
            if note.section.ttl and id in self.known:
                ttls.carry_over(self.known[id].fingerprint, note.fingerprint)

    def _change_events(self, note: ScannedNote, known: KnownNote) -> list[NoteEvent]:
        """Return the events for a known note that was edited, moved or brought back. An unchanged note has none."""
        old = known.fingerprint
        new = note.fingerprint
        is_archived = note.archived is not None
        new.sketch = old.sketch  # a sketch is slow to make, so it is renewed only if something else differs
        if old == new and known.archived == is_archived and known.gone_since is None:
            return []
        is_edited = _content(old) != _content(new)
        kind: NoteEventKind = "edit" if is_edited else "move"
        new.sketch = identity.sketch(note.section)
        changes = [NoteEvent(note.id, self.next_event_time(note.id), kind, note=new, archived=is_archived)]
        if known.archived and not is_archived:
            changes.append(NoteEvent(note.id, self.next_event_time(note.id), "restore"))
        return changes

    def _gone_events(self) -> list[NoteEvent]:
        """Return an event for each note that has disappeared. The notes of an unreadable file may still be in it."""
        unreadable_digests = {identity.file_digest(name) for name in self._read_errors}
        gone = []
        for id, known in self.known.items():
            has_disappeared = id not in self.notes and known.gone_since is None
            if has_disappeared and known.fingerprint.file not in unreadable_digests:
                gone.append(NoteEvent(id, self.next_event_time(id), "gone"))
        return gone

    def _notes_with_bad_ttl_by_file(self) -> dict[str, list[ScannedNote]]:
        notes_by_file: dict[str, list[ScannedNote]] = {}
        for note in self.notes.values():
            if not note.archived and note.section.ttl is None:
                notes_by_file.setdefault(note.file, []).append(note)
        return notes_by_file

    def _describe_bad_ttl(self, note: ScannedNote) -> str:
        text_before = sections.join(self.files[note.file][: note.position])
        first_line = sections.with_lf_endings(text_before).count("\n") + 1
        return _("{file}:{line}: the TTL {ttl!r} cannot be read, so this note does not decay.").format(
            file=note.file,
            line=first_line + note.section.comment_line,
            ttl=note.section.fields["ttl"][: sections.MAX_QUOTED_CHARS],
        )


def _content(note: Fingerprint) -> tuple[str, str, str, str]:
    """Return what an edit changes. Writing down the TTL that is in effect already is no edit."""
    return note.title, note.body, note.priority, ttls.in_effect(note)


def _parse_notes(file: str, pieces: list[Piece]) -> list[ScannedNote]:
    """Parse the pieces that are notes. Their ids are left empty."""
    default_title = PurePosixPath(file).stem
    notes = []
    for position, piece in enumerate(pieces):
        if piece.level == sections.NOTE_LEVEL:
            section = sections.read(piece.text, default_title)
            fingerprint = identity.fingerprint(file, section)
            notes.append(ScannedNote(id="", file=file, section=section, fingerprint=fingerprint, position=position))
    return notes
