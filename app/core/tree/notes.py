"""Notes as the fronts show them, from the cache and the logs. Looking changes nothing."""

from collections.abc import Sequence
from datetime import date

import msgspec
from msgspec import Struct

from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.memory import Memory
from app.core.results import Result
from app.core.store.catalog import Item
from app.core.store.workspaces import Workspace
from app.core.tree import confidence, events, places
from app.core.tree.confidence import Stage, Standing

FILE_PREFIX = "note:"
"""Keeps a note's file apart from the brain's own in the catalog."""
PROBLEMS = """
SELECT path, reason, remedy FROM problems WHERE brain IN (SELECT value FROM json_each(?)) AND path LIKE '%.md'
"""
FEW = 200
"""Up to this many notes are looked up one by one."""


class Traits(Struct, array_like=True):
    """What the cache keeps about a note beside its item."""

    priority: str = ""
    ttl: str = ""
    type: str = ""
    pack: str = ""


class NoteInfo(Result, kw_only=True):
    display_only = ("text", "tags", "steps")
    optional = ("type", "pack", "archive_on")

    id: str
    title: str
    priority: str | None
    ttl: str | None
    file: str
    """Below the workspace."""
    confidence: float
    stage: Stage
    archived: bool
    brain: str
    type: str = ""
    pack: str = ""
    """The pack that it was taken from."""
    archive_on: date | None = None
    """The first day below the threshold, if nobody uses it."""
    text: str = ""
    tags: list[str] = []
    steps: list[Standing] = []


class Notes(Result):
    optional = ("problems",)

    notes: list[NoteInfo]
    problems: list[Problem] = []


def traits_prefix(brain: str) -> str:
    return f"note:{brain}:"


def list_notes(memory: Memory, workspaces: Sequence[Workspace], day: date | None = None) -> Notes:
    """In the order that they were first read, as they stand today or on a later `day`."""
    if day and day < memory.clock.today():
        raise UserError(_("{day} is in the past. Give today or a later day.").format(day=day))
    brains = [workspace.id for workspace in workspaces if workspace.tree]
    items = memory.catalog.items("brain IN (SELECT value FROM json_each(?)) AND kind = 'note' ORDER BY number", brains)
    problems = [Problem(*row) for row in memory.catalog.rows(PROBLEMS, brains)]
    return Notes(describe_items(memory, items, day), problems)


def find_note(memory: Memory, workspaces: Sequence[Workspace], id: str) -> Item:
    """In the first of the `workspaces` that has it. One elsewhere gets the same error as one that does not exist."""
    for workspace in workspaces:
        if (item := memory.catalog.item(workspace.id, id.strip())) and item.kind == "note":
            return item
    raise missing(id)


def missing(id: str) -> UserError:
    return UserError(_("No note has the id {id!r} here. Take an id from a search.").format(id=id[:60]))


def describe_items(memory: Memory, items: Sequence[Item], day: date | None = None) -> list[NoteInfo]:
    settings = memory.settings.tree
    clock = memory.clock
    catalog = memory.catalog
    day = day or clock.today()
    described = {}
    decode = msgspec.json.Decoder(Traits).decode
    for workspace in map(memory.owner, {item.brain: item for item in items}.values()):
        own = [item for item in items if item.brain == workspace.id]
        prefix = traits_prefix(workspace.id)
        few = [item.id for item in own] if len(own) <= FEW else None
        histories = events.histories(memory, workspace, few)
        facts = {id: catalog.fact(prefix + id) for id in few} if few else catalog.facts(prefix)
        for item in own:
            traits = decode(facts.get(item.id) or "[]")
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
