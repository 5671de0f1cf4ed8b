"""Packs and sessions as lists show them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from app.core.clock import Clock, DayRange
from app.core.hosts.base import UnreadableLog, reading_host_file
from app.core.recording.log_places import host_roots
from app.core.results import CheckpointInfo, PackCard, SessionCard
from app.core.store.catalog.items import Item
from app.core.store.sessions.order import in_order
from app.core.store.store import Store
from app.core.store.workspaces import Registry, Workspace


def checkpoints_of(registry: Registry, clock: Clock, item: Item) -> list[CheckpointInfo]:
    return [
        CheckpointInfo(
            session_id=item.session,
            time=clock.local(checkpoint.time),
            reason=checkpoint.reason,
            package_id=item.id,
            brain=registry.owner(item.brain).path,
        )
        for checkpoint in item.checkpoints
    ]


def card_of(store: Store, item: Item) -> PackCard:
    return PackCard(
        id=item.id,
        brain=store.registry.owner(item.brain).path,
        session_id=item.session,
        host=item.host,
        title=item.title,
        preview=item.body,
        start=store.clock.local(item.start),
        end=store.clock.local(item.end),
        messages=item.messages,
        tags=item.tags,
        checkpoints=checkpoints_of(store.registry, store.clock, item),
        starred=item.starred,
    )


def recent_packs(
    store: Store,
    workspaces: Sequence[Workspace],
    days: DayRange | None = None,
    tags: Sequence[str] = (),
    limit: int = 100,
) -> list[PackCard]:
    """The packs in `days` that have all the `tags`, ordered by their last message, newest first."""
    brain_ids = [workspace.id for workspace in workspaces]
    span = store.clock.span(days or DayRange())
    items = store.catalog.items.newest(brain_ids, "pack", span, limit, tags)
    return [card_of(store, item) for item in items]


def sessions(store: Store, workspaces: Sequence[Workspace]) -> list[SessionCard]:
    """The sessions of the workspaces, newest first."""
    archived = _archived_sessions(store)
    paths = {workspace.id: workspace.path for workspace in workspaces}
    packs_by_session = defaultdict(list)
    for pack in store.catalog.activity.session_packs(list(paths)):
        packs_by_session[pack.brain, pack.host, pack.session].append(pack)
    cards = [
        SessionCard(
            id=session,
            brain=paths[brain],
            host=host,
            title=packs[0].title,
            end=store.clock.local(max(pack.end for pack in packs)),
            packs=[pack.id for pack in in_order(packs)],
            archived=(host, session) in archived,
            starred=bool(packs[0].starred),
        )
        for (brain, host, session), packs in packs_by_session.items()
    ]
    return sorted(cards, key=lambda card: card.end, reverse=True)


def _archived_sessions(store: Store) -> set[tuple[str, str]]:
    """The host and the id of each session that was archived in its host."""
    archived = set()
    for source, root in host_roots(store.folders, store.settings):
        with suppress(UnreadableLog, OSError), reading_host_file(root):
            for session in source.archived_sessions(root):
                archived.add((source.host, session))
    return archived
