"""Builds the tombstone that erases whole packs, pins and sessions."""

from app.core.hosts import id_scope
from app.core.recall.reading import load_pack
from app.core.recording.originals import log_events
from app.core.records import READERS, Pack, Stretch, Tombstone
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.tombstones import pin_key, title_key
from app.core.store.workspaces import Workspace

# A wrong clock may date events in the future. A longer gap between those is not erased, as new messages may fall in it.
MAX_FUTURE_PAUSE_MS = 60_000


def tombstone_for(store: Store, workspace: Workspace, items: list[Item], sessions: set[str]) -> Tombstone:
    """Return a tombstone for the packs and pins in `items`, and for all that was said in `sessions` until now."""
    tombstone = Tombstone(time=store.clock.now(), readers=READERS)
    session_times = _logged_times(store, sessions)
    logged_sessions = {session for session, times in session_times.items() if times}
    titles = set()
    for item in items:
        if item.kind == "pin":
            tombstone.ids.append(pin_key(item.id))
            continue
        pack = load_pack(store, item)
        tombstone.ids += _event_keys(item, pack)
        if item.session in sessions:
            session_times[item.session].update(message.time for message in pack.messages)
        else:
            # Erasing by time also catches the old plugin's copies, which have no ids.
            tombstone.stretches.append(_own_stretch(store, item))
        if not pack.follows or item.session in sessions:
            titles.add(item.title)
    for session, times in session_times.items():
        # Without its log, the session's start is unknown, so it is erased from time 0.
        all_times = times if session in logged_sessions else times | {0}
        tombstone.stretches += _stretches(session, sorted(all_times), now=tombstone.time)

    # A host's title retells the first prompt, and forks inherit it, so it goes from other sessions too.
    # When several sessions are erased at once, it goes only from those that the items belong to.
    item_sessions = {(item.host, item.session) for item in items}
    for host, session in store.catalog.items.sessions_titled(workspace.id, titles):
        if len(sessions) < 2 or (host, session) in item_sessions:
            tombstone.ids.append(title_key(host, session))
    return tombstone


def _logged_times(store: Store, sessions: set[str]) -> dict[str, set[int]]:
    """Return the times of each session's events in its logs."""
    times: dict[str, set[int]] = {session: set() for session in sorted(sessions)}
    for log in store.catalog.logs.of_sessions(sessions):
        times[log.session].update(event.time for event in log_events(log))
    return times


def _stretches(session: str, times: list[int], now: int) -> list[Stretch]:
    """Return periods that cover the sorted `times`: one up to `now`, and a new one after each long gap beyond it."""
    stretches: list[Stretch] = []
    for time in times:
        if stretches and (time <= now or time - stretches[-1].end <= MAX_FUTURE_PAUSE_MS):
            stretches[-1].end = time
        else:
            stretches.append(Stretch(session, time, time))
    return stretches


def _event_keys(item: Item, pack: Pack) -> list[str]:
    """Return the keys by which a tombstone names the pack's messages and actions."""
    ids = []
    for message in pack.messages:
        ids.append(message.id)
        ids += message.joined
    ids += [action.id for action in pack.actions]
    prefix = id_scope(item.host, item.session)
    return [prefix + id for id in ids]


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
