"""Changes to note files. Each touches only the sections concerned, and starts again if the file changed meanwhile."""

from collections import Counter
from collections.abc import Callable, Collection
from typing import TypeVar

from app.core.errors import UserError
from app.core.i18n import _
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording
from app.core.tree import archive, identity, places, sections
from app.core.tree.scanning import Found, Scan, announce, scan
from app.core.tree.stamps import is_stale

ATTEMPTS = 8
START = "start"
T = TypeVar("T")


def change(store: Store, workspace: Workspace, action: Callable[[Scan], T]) -> tuple[T, Scan]:
    """Run `action` under the lock on the notes as they are now. Returns its result, and the notes afterwards."""
    with store.writing() as transaction:
        workspace = store.registry.by_id(workspace.id) or workspace
        places.require_tree(workspace)
        require_recording(workspace)
        for attempts_left in reversed(range(ATTEMPTS)):
            before = scan(store, transaction, workspace)
            try:
                result = action(before)
                break
            except places.ChangedMeanwhile:
                if not attempts_left:
                    raise
        announce(transaction, workspace)
        return result, scan(store, transaction, workspace) if is_stale(store, workspace) else before


def append(notes: Scan, file: str, text: str) -> None:
    """Add sections, given with plain line endings, after a blank line."""
    was = notes.text_of(file)
    old = was or ""
    ending = sections.line_ending(old)
    plain = sections.plain_lines(old.removeprefix(sections.BOM))
    gap = "" if not plain or plain.endswith("\n\n") else "\n" if plain.endswith("\n") else "\n\n"
    _write_with(notes, file, old + gap.replace("\n", ending), text.replace("\n", ending), "")


def replace(notes: Scan, found: Found, text: str) -> None:
    texts = [piece.text for piece in notes.files[found.file]]
    _write_with(notes, found.file, "".join(texts[: found.position]), text, "".join(texts[found.position + 1 :]))


def move_to_archive(notes: Scan, file: str, ids: Collection[str]) -> None:
    """Each is on disk in the archive before it leaves its file."""
    notes.folder.check_writable(file)
    keys = _keys(notes, file)
    pieces = notes.files[file]
    followers = {e.after: e.id for e in notes.entries.values() if e.file == file and notes.notes[e.id].entry}
    for id in ids:
        found = notes.notes[id]
        after = keys[found.position - 1]
        passed = set()
        while after in followers and after not in passed:  # notes archived earlier keep their place in the order
            passed.add(after)
            after = followers[after]
        entry = archive.ArchivedNote(id, file, after, str(notes.store.clock.today()), text=pieces[found.position].text)
        entry.describe(found.section)
        notes.folder.write(entry.name, archive.encode(entry), notes.folder.read(entry.name))
    kept = "".join(piece.text for key, piece in zip(keys, pieces, strict=True) if key not in ids)
    try:
        notes.folder.write(file, kept, notes.text_of(file))
    except places.ChangedMeanwhile:
        # Left there, the copies would stop these notes from being recognised if that change was an edit to them.
        for id in ids:
            notes.folder.remove(archive.name_of(id))
        raise


def put_back(notes: Scan, entry: archive.ArchivedNote) -> None:
    """After what it followed, or at the end if that is gone. It leaves the archive only once it is in its file."""
    keys = _keys(notes, entry.file)
    after = entry.after
    passed = set()
    while after not in keys and after in notes.entries and after not in passed:
        passed.add(after)
        after = notes.entries[after].after
    texts = [piece.text for piece in notes.files.get(entry.file, ())]
    at = keys.index(after) + 1 if after in keys else len(texts)
    before = "".join(texts[:at])
    text = entry.text
    rest = "".join(texts[at:])
    ending = sections.line_ending(before + rest + text)
    if before.removeprefix(sections.BOM) and not before.endswith(("\n", "\r")):
        before += ending
    if rest and not text.endswith(("\n", "\r")):
        text += ending
    _write_with(notes, entry.file, before, text, rest)
    notes.folder.remove(entry.name)


def _keys(notes: Scan, file: str) -> list[str]:
    """A name for each piece of a file that outlasts changes to the others."""
    ids = {found.position: id for id, found in notes.notes.items() if found.file == file and not found.entry}
    keys: list[str] = []
    seen: Counter[str] = Counter()
    for position, piece in enumerate(notes.files.get(file, ())):
        if piece.level == 1:
            heading = identity.digest(piece.text.splitlines()[0].strip())
            seen[heading] += 1
            keys.append(f"heading-{heading}-{seen[heading]}")
        else:
            keys.append(ids.get(position, START))
    return keys


def _write_with(notes: Scan, file: str, before: str, text: str, rest: str) -> None:
    whole = before + text + rest
    offset = 0
    starts = set()
    for piece in sections.split(whole):
        offset += len(piece.text)
        starts.add(offset)
    if not {len(before), len(before + text)} <= starts:
        raise UserError(
            _("{path} has a code fence or comment that is never closed, and would swallow the note. Close it.").format(
                path=notes.folder.root / file
            )
        )
    notes.folder.write(file, whole, notes.text_of(file))
