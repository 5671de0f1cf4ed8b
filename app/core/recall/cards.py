"""Packs and sessions as lists show them."""

from collections.abc import Sequence

from app.core.clock import DayRange
from app.core.memory import Memory
from app.core.recording.scanner import host_roots
from app.core.results import CheckpointInfo, PackCard, SessionCard
from app.core.store.catalog import Item
from app.core.store.workspaces import Workspace


def checkpoints_of(memory: Memory, item: Item) -> list[CheckpointInfo]:
    return [
        CheckpointInfo(item.session, memory.clock.local(c.time), c.reason, item.id, memory.owner(item).path)
        for c in item.checkpoints
    ]


def card_of(memory: Memory, item: Item) -> PackCard:
    start = memory.clock.local(item.start)
    end = memory.clock.local(item.end)
    return PackCard(
        *(item.id, memory.owner(item).path, item.session, item.host, item.title, item.body, start, end),
        *(item.messages, item.tags, checkpoints_of(memory, item)),
    )


def recent_packs(
    memory: Memory,
    workspaces: Sequence[Workspace],
    days: DayRange | None = None,
    tags: Sequence[str] = (),
    limit: int = 100,
    offset: int = 0,
) -> list[PackCard]:
    """By their last message, newest first."""
    span = memory.clock.span(days or DayRange())
    items = memory.catalog.newest([w.id for w in workspaces], "pack", span, limit, offset, tags)
    return [card_of(memory, item) for item in items]


def sessions(memory: Memory, workspaces: Sequence[Workspace]) -> list[SessionCard]:
    """Newest first."""
    roots = host_roots(memory.folders, memory.settings)
    archived = {(source.host, id) for source, root in roots for id in source.archived_sessions(root)}
    paths = {workspace.id: workspace.path for workspace in workspaces}
    rows = memory.catalog.rows(
        "SELECT brain, host, session, id, title, end FROM items"
        " WHERE kind = 'pack' AND brain IN (SELECT value FROM json_each(?)) ORDER BY start",
        list(paths),
    )
    cards: dict[tuple[str, str, str], SessionCard] = {}
    for brain, host, session, id, title, end in rows:
        time = memory.clock.local(end)
        new = SessionCard(session, paths[brain], host, title, time, [], (host, session) in archived)
        card = cards.setdefault((brain, host, session), new)
        card.packs.append(id)
        card.end = time
    return sorted(cards.values(), key=lambda card: card.end, reverse=True)
