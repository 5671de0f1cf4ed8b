"""Reads a workspace's notes, logs what has changed about them, and brings the cache up to date."""

from pathlib import PurePosixPath

import msgspec
from msgspec import Struct

from app.core.errors import Problem, UserError, describe
from app.core.i18n import _
from app.core.store import passages
from app.core.store.catalog.items import Item
from app.core.store.catalog.state import NoteTraits
from app.core.store.store import Store
from app.core.store.transaction import Transaction
from app.core.store.workspaces import Workspace
from app.core.text.tags import hashtags
from app.core.tree import archive, events, identity, places, sections, stamps
from app.core.tree.events import Fingerprint, NoteEvent
from app.core.tree.notes import FILE_PREFIX
from app.core.tree.sections import Piece, Section

MOST_REPORTED = 5


class Found(Struct):
    """A note where it stands now."""

    id: str
    file: str
    section: Section
    fingerprint: Fingerprint
    position: int = 0
    """Among its file's pieces."""
    entry: archive.ArchivedNote | None = None
    """If it is in the archive. `file` is then the one that it left."""


class Scan:
    """A workspace's notes, as its files and the logs have them now. Making one writes nothing."""

    def __init__(self, store: Store, workspace: Workspace) -> None:
        self.store = store
        self.workspace = workspace
        self.stamp = stamps.of_notes(store, workspace)  # first, so that an edit during the reading shows later
        self.folder = places.UsersFolder(store, workspace)
        self.files: dict[str, list[Piece]] = {}
        self.entries: dict[str, archive.ArchivedNote] = {}
        self.unreadable: dict[str, str] = {}
        """The reason, by file."""
        self.histories = events.histories(store, workspace) if workspace.id else {}
        self.known = identity.known_notes(self.histories)
        self._read_files()
        self.notes = self._identified()

    def text_of(self, file: str) -> str | None:
        """None if it does not exist."""
        if file in self.unreadable:
            raise UserError(self.unreadable[file])
        return "".join(piece.text for piece in self.files[file]) if file in self.files else None

    def _read_files(self) -> None:
        root = self.workspace.path
        thinned = set()
        targets = set()
        for name in (*filter(archive.is_ours, places.names_in(root, places.ARCHIVE, ".md")), *places.note_files(root)):
            try:
                # A symlink may be a second name for a file that is read already.
                if (target := self.folder.target(name)) in targets or (text := self.folder.read(name)) is None:
                    continue
                targets.add(target)
                if places.NOTE_FILE.fullmatch(name):
                    # What is left of a file whose sections are all archived is its header, not a new note.
                    self.files[name] = sections.split(text, may_be_one_note=name not in thinned)
                else:
                    entry = archive.decode(name, text)
                    self.entries[entry.id] = entry
                    if entry.text.lstrip().startswith(("##", "＃＃")):
                        thinned.add(entry.file)
            except (OSError, UserError) as error:
                self.unreadable[name] = describe(error)
            except (ValueError, RecursionError):
                self.unreadable[name] = _("Its front matter is damaged. Move the note back to its file by hand.")

    def _identified(self) -> dict[str, Found]:
        live = [
            found
            for file, pieces in self.files.items()
            for found in _notes_in(file, [(n, piece.text) for n, piece in enumerate(pieces) if piece.level == 2])
        ]
        now = self.store.clock.now()
        notes = [(found.fingerprint, found.section) for found in live]
        taken = {*self.known, *self.entries}
        for found, id in zip(live, identity.recognise(notes, self.known, self.entries, now), strict=True):
            found.id = id or identity.new_id(self.folder.root.name, found.fingerprint, taken)
            taken.add(found.id)
        by_id = {found.id: found for found in live}
        for id, entry in self.entries.items():
            if id not in by_id:  # else it is back in its file, by hand or because archiving was interrupted
                (by_id[id],) = _notes_in(entry.file, [(0, entry.text)])
                by_id[id].id = id
                by_id[id].entry = entry
        return by_id

    def news(self) -> list[NoteEvent]:
        """What the logs do not know yet."""
        news = []
        start = self.store.settings.tree.start
        now = self.store.clock.now()
        for id, found in self.notes.items():
            old = self.known.get(id)
            new = found.fingerprint
            archived = bool(found.entry)
            if not old:
                new.sketch = identity.sketch(found.section)
                news.append(NoteEvent(id, now, "seen", start, new, archived))
                continue
            new.sketch = old.note.sketch
            if old.note != new or old.archived != archived or old.gone is not None:
                edited = old.note != msgspec.structs.replace(new, file=old.note.file)
                new.sketch = identity.sketch(found.section)
                news.append(NoteEvent(id, self.time_for(id), "edit" if edited else "move", None, new, archived))
                if old.archived and not archived:
                    news.append(NoteEvent(id, self.time_for(id), "restore"))
        closed = set(map(identity.file_digest, self.unreadable))
        for id, old in self.known.items():
            if id not in self.notes and old.gone is None and old.note.file not in closed:
                news.append(NoteEvent(id, self.time_for(id), "gone"))
        return news

    def time_for(self, id: str) -> int:
        """Now, but after the note's last event, even if a clock has gone back."""
        history = self.histories.get(id)
        return max(self.store.clock.now(), history[-1].time + 1 if history else 0)

    def problems(self) -> dict[str, tuple[str, str]]:
        """The reason and the remedy, by file."""
        faults: dict[str, list[Found]] = {}
        for found in self.notes.values():
            if not found.entry and found.section.ttl is None:
                faults.setdefault(found.file, []).append(found)
        remedy = _("Write it as in <!-- TTL: 30d --> or <!-- TTL: never -->.")
        return {name: (reason, "") for name, reason in self.unreadable.items()} | {
            file: (" ".join(map(self._bad_ttl, notes[:MOST_REPORTED])), remedy) for file, notes in faults.items()
        }

    def _bad_ttl(self, found: Found) -> str:
        before = "".join(piece.text for piece in self.files[found.file][: found.position])
        line = sections.plain_lines(before).count("\n") + found.section.comment_line + 1
        return _("{file}:{line}: the TTL {ttl!r} cannot be read, so this note does not decay.").format(
            file=found.file, line=line, ttl=found.section.fields["ttl"][:40]
        )


def _notes_in(file: str, texts: list[tuple[int, str]]) -> list[Found]:
    stem = PurePosixPath(file).stem
    read = ((position, sections.read(text, stem)) for position, text in texts)
    return [Found("", file, section, identity.fingerprint(file, section), position) for position, section in read]


def scan(store: Store, transaction: Transaction, workspace: Workspace) -> Scan:
    transaction.brain(workspace)
    places.remove_leftovers(workspace)
    result = Scan(store, workspace)
    if workspace.records:
        events.append(store, workspace, news := result.news())
        for event in news:
            result.histories.setdefault(event.id, []).append(event)
    _update_cache(transaction, result)
    transaction.catalog.state.put_feed_stamp("tree", workspace.id, f"{result.stamp} {stamps.of_logs(store, workspace)}")
    announce(transaction, workspace)
    return result


def announce(transaction: Transaction, workspace: Workspace) -> None:
    """Have open windows look again."""
    transaction.catalog.state.renew_revision(workspace.id)


def _update_cache(transaction: Transaction, result: Scan) -> None:
    catalog = transaction.catalog
    workspace = result.workspace
    cached = {item.id: item for item in catalog.items.notes([workspace.id])}
    cached_traits = catalog.note_traits.of_brain(workspace.id)
    for id, found in result.notes.items():
        section = found.section
        old = cached.pop(id, None)
        written = (e.time for e in reversed(result.histories.get(id, ())) if e.event in ("seen", "edit"))
        time = next(written, old.start if old else result.store.clock.now())
        file = FILE_PREFIX + (found.entry.name if found.entry else found.file)
        body = section.body or section.title
        if not old or (old.file, old.title, old.body, old.start) != (file, section.title, body, time):
            tags = list(dict.fromkeys(hashtags(f"{section.title}\n{section.body}")))
            item = Item(0, workspace.id, "note", id, file, section.title, time, time, len(body), tags, body)
            transaction.put_item(workspace, item, passages.of_text(section.title, body, time))
        fields = section.fields
        traits = NoteTraits(section.priority, section.ttl or "", fields.get("type", ""), fields.get("pack", ""))
        if traits != cached_traits.get(id):
            catalog.note_traits.put(workspace.id, id, traits)
    drop(transaction, workspace, list(cached.values()))
    for name, (reason, remedy) in result.problems().items():
        path = str(result.folder.root / name)
        catalog.problems.put(workspace.id, Problem(path, reason.removeprefix(f"{path}: "), remedy))


def drop(transaction: Transaction, workspace: Workspace, items: list[Item]) -> None:
    """Take these notes, and all problems with note files, out of the cache."""
    for item in items:
        transaction.remove_item(workspace, item)
        transaction.catalog.note_traits.remove(workspace.id, item.id)
    transaction.catalog.problems.remove_in_note_files(workspace.id)
