"""Lists and describes notes, using the cache and the event logs. Nothing here writes."""

from collections.abc import Iterator, Sequence
from datetime import date

from app.core.errors import UserError
from app.core.i18n import _
from app.core.results.tree import NoteInfo, Notes
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.catalog.state import NoteTraits
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.tree import confidence, events, places

# In the catalog, this prefix keeps the name of a note's file apart from the names of the brain's own files.
FILE_PREFIX = "note:"
# Up to this many notes are looked up one by one. For more, it is quicker to load those of the whole workspace.
MAX_SINGLE_LOOKUPS = 200
MAX_QUOTED_ID_CHARS = 60


def list_notes(store: Store, workspaces: Sequence[Workspace], day: date | None = None) -> Notes:
    """Return the notes as they stand today or on a later `day`, in the order in which they were first read."""
    if day and day < store.clock.today():
        raise UserError(_("{day} is in the past. Give today or a later day.").format(day=day))
    brains = [workspace.id for workspace in workspaces if workspace.tree]
    items = store.catalog.items.notes(brains)
    problems = store.catalog.problems.in_note_files(brains)
    return Notes(describe_items(store, items, day), problems)


def find_note(catalog: Catalog, workspaces: Sequence[Workspace], id: str) -> Item:
    """Return the note from the first of `workspaces` that has it.

    A note in any other workspace raises the same error as one that does not exist.
    """
    for workspace in workspaces:
        item = catalog.items.get(workspace.id, id.strip())
        if item and item.kind == "note":
            return item
    raise unknown_note_error(id)


def unknown_note_error(id: str) -> UserError:
    return UserError(_("No note has the id {id!r} here. Take an id from a search.").format(id=id[:MAX_QUOTED_ID_CHARS]))


def describe_items(
    store: Store, items: Sequence[Item], day: date | None = None, *, needs_history: bool = True
) -> list[NoteInfo]:
    """Describe the notes as they stand today or on `day`, in the order of `items`.

    Without `needs_history`, a note whose history cannot be read is described like a new one.
    """
    day = day or store.clock.today()
    notes_by_number = {}
    for brain in {item.brain for item in items}:
        workspace = store.registry.owner(brain)
        own_items = [item for item in items if item.brain == workspace.id]
        notes = _describe_in_workspace(store, workspace, own_items, day, needs_history=needs_history)
        for item, note in zip(own_items, notes, strict=True):
            notes_by_number[item.number] = note
    return [notes_by_number[item.number] for item in items]


def _describe_in_workspace(
    store: Store, workspace: Workspace, items: Sequence[Item], day: date, *, needs_history: bool
) -> Iterator[NoteInfo]:
    settings = store.settings.tree
    if len(items) <= MAX_SINGLE_LOOKUPS:
        ids = [item.id for item in items]
        traits_by_id = store.catalog.note_traits.of_notes(workspace.id, ids)
    else:
        ids = None
        traits_by_id = store.catalog.note_traits.of_brain(workspace.id)
    try:
        histories = events.histories(store, workspace, ids)
    except OSError:
        if needs_history:
            raise
        histories = {}

    for item in items:
        traits = traits_by_id.get(item.id) or NoteTraits()
        file = item.file.removeprefix(FILE_PREFIX)
        standings = confidence.standings(histories.get(item.id, ()), settings, store.clock)
        latest = standings[-1]
        value = latest.on(day)
        is_archived = latest.shelved or places.is_in_archive(file)
        yield NoteInfo(
            id=item.id,
            title=item.title,
            priority=traits.priority or None,
            ttl=traits.ttl or None,
            file=file,
            confidence=value,
            stage=confidence.stage_of(value, is_archived, settings),
            archived=is_archived,
            brain=workspace.path,
            type=traits.type,
            pack=traits.pack,
            archive_on=None if is_archived else latest.first_day_below(settings.threshold),
            text=item.body,
            tags=item.tags,
            steps=standings,
            has_default_ttl=traits.has_default_ttl,
        )
