"""Notes as the fronts show them, from the cache and the logs. Looking changes nothing."""

from collections.abc import Sequence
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

FILE_PREFIX = "note:"
"""Keeps a note's file apart from the brain's own in the catalog."""
FEW = 200
"""Up to this many notes are looked up one by one."""


def list_notes(store: Store, workspaces: Sequence[Workspace], day: date | None = None) -> Notes:
    """In the order that they were first read, as they stand today or on a later `day`."""
    if day and day < store.clock.today():
        raise UserError(_("{day} is in the past. Give today or a later day.").format(day=day))
    brains = [workspace.id for workspace in workspaces if workspace.tree]
    items = store.catalog.items.notes(brains)
    problems = store.catalog.problems.in_note_files(brains)
    return Notes(describe_items(store, items, day), problems)


def find_note(catalog: Catalog, workspaces: Sequence[Workspace], id: str) -> Item:
    """In the first of the `workspaces` that has it. One elsewhere gets the same error as one that does not exist."""
    for workspace in workspaces:
        if (item := catalog.items.get(workspace.id, id.strip())) and item.kind == "note":
            return item
    raise missing(id)


def missing(id: str) -> UserError:
    return UserError(_("No note has the id {id!r} here. Take an id from a search.").format(id=id[:60]))


def describe_items(store: Store, items: Sequence[Item], day: date | None = None) -> list[NoteInfo]:
    settings = store.settings.tree
    clock = store.clock
    catalog = store.catalog
    day = day or clock.today()
    described = {}
    for workspace in map(store.registry.owner, {item.brain for item in items}):
        own = [item for item in items if item.brain == workspace.id]
        few = [item.id for item in own] if len(own) <= FEW else None
        histories = events.histories(store, workspace, few)
        all_traits = (
            catalog.note_traits.of_notes(workspace.id, few) if few else catalog.note_traits.of_brain(workspace.id)
        )
        for item in own:
            traits = all_traits.get(item.id) or NoteTraits()
            file = item.file.removeprefix(FILE_PREFIX)
            steps = list(confidence.steps(histories.get(item.id, ()), settings, clock))
            value = steps[-1].on(day)
            archived = steps[-1].shelved or file.startswith(f"{places.ARCHIVE}/")
            described[item.number] = NoteInfo(
                id=item.id,
                title=item.title,
                priority=traits.priority or None,
                ttl=traits.ttl or None,
                file=file,
                confidence=value,
                stage=confidence.stage_of(value, archived, settings),
                archived=archived,
                brain=workspace.path,
                type=traits.type,
                pack=traits.pack,
                archive_on=None if archived else steps[-1].first_day_below(settings.threshold),
                text=item.body,
                tags=item.tags,
                steps=steps,
            )
    return [described[item.number] for item in items]
