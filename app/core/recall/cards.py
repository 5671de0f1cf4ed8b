"""Packs and sessions as lists show them."""

from collections.abc import Sequence

from app.core.clock import Clock, DayRange
from app.core.recording.scanner import host_roots
from app.core.results import CheckpointInfo, PackCard, SessionCard
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.workspaces import Registry, Workspace


def checkpoints_of(registry: Registry, clock: Clock, item: Item) -> list[CheckpointInfo]:
    return [
        CheckpointInfo(item.session, clock.local(c.time), c.reason, item.id, registry.owner(item.brain).path)
        for c in item.checkpoints
    ]


def card_of(store: Store, item: Item) -> PackCard:
    start = store.clock.local(item.start)
    end = store.clock.local(item.end)
    return PackCard(
        *(item.id, store.registry.owner(item.brain).path, item.session, item.host, item.title, item.body, start, end),
        *(item.messages, item.tags, checkpoints_of(store.registry, store.clock, item)),
    )


def recent_packs(
    store: Store,
    workspaces: Sequence[Workspace],
    days: DayRange | None = None,
    tags: Sequence[str] = (),
    limit: int = 100,
) -> list[PackCard]:
    """By their last message, newest first."""
    span = store.clock.span(days or DayRange())
    items = store.catalog.items.newest([w.id for w in workspaces], "pack", span, limit, tags)
    return [card_of(store, item) for item in items]


def sessions(store: Store, workspaces: Sequence[Workspace]) -> list[SessionCard]:
    """Newest first."""
    roots = host_roots(store.folders, store.settings)
    archived = {(source.host, id) for source, root in roots for id in source.archived_sessions(root)}
    paths = {workspace.id: workspace.path for workspace in workspaces}
    cards: dict[tuple[str, str, str], SessionCard] = {}
    for pack in store.catalog.activity.session_packs(list(paths)):
        time = store.clock.local(pack.end)
        is_archived = (pack.host, pack.session) in archived
        new = SessionCard(pack.session, paths[pack.brain], pack.host, pack.title, time, [], is_archived)
        card = cards.setdefault((pack.brain, pack.host, pack.session), new)
        card.packs.append(pack.id)
        card.end = time
    return sorted(cards.values(), key=lambda card: card.end, reverse=True)
