"""Builds the tombstone that erases whole packs, pins and sessions."""

from collections.abc import Iterator
from contextlib import suppress

from app.core.errors import Problem, UserError
from app.core.hosts import id_scope, tool_calls
from app.core.hosts.base import LogEvent
from app.core.operations.forgetting import labels
from app.core.recall.reading import load_pack
from app.core.recording.originals import log_events, pack_events
from app.core.records import BORROWED, READERS, Pack, Stretch, Tombstone
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.tombstones import pin_key, title_key
from app.core.store.workspaces import Workspace

# A wrong clock may date events in the future. A longer gap between those is not erased, as new messages may fall in it.
MAX_FUTURE_PAUSE_MS = 60_000


def tombstone_for(store: Store, workspace: Workspace, items: list[Item], sessions: set[str]) -> Tombstone:
    """Return a tombstone for the packs and pins in `items`, and for all that was said in `sessions` until now.

    It names every event that is stored or in a log. Times are needed only for a log that is missing, and for the old
    plugin's copies, which have no ids.
    """
    tombstone = Tombstone(time=store.clock.now(), readers=READERS)
    stored_times: dict[str, set[int]] = {session: set() for session in sorted(sessions)}
    titles = set()
    for item in items:
        if item.kind == "pin":
            tombstone.ids.append(pin_key(item.id))
            continue
        pack = load_pack(store, item)
        tombstone.ids += _stored_keys(pack)
        if item.session in sessions:
            stored_times[item.session].update(message.time for message in pack.messages)
        else:
            _add_pack(tombstone, store, item, pack)
        if not pack.follows or item.session in sessions:
            titles.add(item.own_title)
    for session, times in stored_times.items():
        _add_session(tombstone, store, workspace, session, times)
    tombstone.ids = list(dict.fromkeys(tombstone.ids))
    labels.erase_with_items(store.catalog, workspace.id, tombstone, items, sessions)

    # A host's title retells the first prompt, and forks inherit it, so it goes from other sessions too.
    # When several sessions are erased at once, it goes only from those that the items belong to.
    item_sessions = {(item.host, item.session) for item in items}
    for host, session in store.catalog.items.sessions_titled(workspace.id, titles):
        if len(sessions) < 2 or (host, session) in item_sessions:
            tombstone.ids.append(title_key(host, session))
    return tombstone


def _add_session(tombstone: Tombstone, store: Store, workspace: Workspace, session: str, times: set[int]) -> None:
    """Add all that is known of a session outside the workspace's packs, whose messages have these `times`."""
    problems: list[Problem] = []
    logs = store.catalog.logs.of_sessions([session])
    is_listed = bool(logs)
    logged_times: set[int] = set()
    for log in logs:
        is_empty = True
        for event in log_events(log, problems=problems):
            tombstone.ids += _logged_keys(id_scope(log.host, session), event)
            logged_times.add(event.time)
            is_empty = False
        is_listed = is_listed and not is_empty and not problems
    if not is_listed:
        for pack in _packs_elsewhere(store, workspace.id, session):
            tombstone.ids += _stored_keys(pack)
    # Without its log, the session's start is unknown, so it is erased from time 0.
    all_times = times | (logged_times or {0})
    tombstone.stretches += _stretches(session, sorted(all_times), now=tombstone.time, is_listed=is_listed)


def _add_pack(tombstone: Tombstone, store: Store, item: Item, pack: Pack) -> None:
    """Add the events that a log has for one pack of a session, and the pack's times."""
    problems: list[Problem] = []
    scope = id_scope(item.host, item.session)
    logged_keys = []
    for event in pack_events(store.catalog, item, pack, problems):
        logged_keys += _logged_keys(scope, event)
    tombstone.ids += logged_keys

    stretch = _own_stretch(store, item)
    has_borrowed_ids = any(message.id.startswith(BORROWED) for message in pack.messages)
    stretch.listed = bool(logged_keys) and not problems and not has_borrowed_ids
    if not stretch.listed and not has_borrowed_ids:
        elsewhere = {key for other in _packs_elsewhere(store, item.brain, item.session) for key in _stored_keys(other)}
        stretch.spared = tuple(sorted(elsewhere.difference(tombstone.ids)))
    tombstone.stretches.append(stretch)


def _packs_elsewhere(store: Store, brain: str, session: str) -> Iterator[Pack]:
    """Yield the session's packs in other brains, as after an import. One that cannot be read is passed over."""
    for item in store.catalog.items.of_session(session):
        if item.brain != brain:
            with suppress(OSError, UserError):
                yield load_pack(store, item)


def _stretches(session: str, times: list[int], now: int, *, is_listed: bool) -> list[Stretch]:
    """Return periods that cover the sorted `times`: one up to `now`, and a new one after each long gap beyond it."""
    stretches: list[Stretch] = []
    for time in times:
        if stretches and (time <= now or time - stretches[-1].end <= MAX_FUTURE_PAUSE_MS):
            stretches[-1].end = time
        else:
            stretches.append(Stretch(session, time, time, listed=is_listed))
    return stretches


def _logged_keys(scope: str, event: LogEvent) -> list[str]:
    """Return the keys by which a tombstone names an event of a log, and the actions of a tool call."""
    ids = [id for id in (event.id, event.alias) if id]
    if event.kind == "tool-call":
        ids += [f"{event.id}#{number}" for number in range(len(tool_calls.actions(event)))]
    return [scope + id for id in ids]


def _stored_keys(pack: Pack) -> list[str]:
    """Return the keys by which a tombstone names the pack's messages, actions and model calls."""
    ids = []
    for message in pack.messages:
        ids.append(message.id)
        ids += message.joined
    ids += [action.id for action in pack.actions]
    ids += [call.id for call in pack.calls]
    scope = id_scope(pack.host, pack.session_id)
    return [scope + id for id in ids]


def _own_stretch(store: Store, item: Item) -> Stretch:
    """Return the time that a pack covers, less any moment that it shares with another pack of its session."""
    start = item.start
    end = item.end
    for other in store.catalog.items.of_session(item.session):
        if other.brain != item.brain or other.id == item.id:
            continue
        if other.start <= item.start:
            start = max(start, other.end + 1)
        else:
            end = min(end, other.start - 1)
    return Stretch(item.session, start, end)
