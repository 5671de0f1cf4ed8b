"""The events behind a pack, from its log, as they may be shown or archived."""

import json
from collections.abc import Iterable, Iterator
from typing import cast

from app.core.hosts import HOSTS, tool_calls
from app.core.hosts.base import LogEvent, LogHeader, UnreadableLog
from app.core.hosts.reader import Bookmark, LogReader
from app.core.records import BORROWED, EventKind, Pack, RawEvent
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.catalog.logs import LogRow
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Workspace
from app.core.text.secrets.redact import redact


def pack_events(catalog: Catalog, item: Item, pack: Pack) -> Iterator[LogEvent]:
    """Not yet fit to be shown: see `presentable`. Gives nothing if no log holds the pack any more."""
    marked = catalog.logs.bookmarks(item.number)
    logs = reversed(catalog.logs.of_session(item.host, item.session))
    for log in sorted(logs, key=lambda log: log.path not in marked):
        bookmark = marked.get(log.path)
        found = False
        for event in _within(pack, log_events(log, bookmark)):
            found = True
            yield event
        if found:
            return


def log_events(log: LogRow, bookmark: Bookmark | None = None) -> Iterator[LogEvent]:
    header = LogHeader(log.session, "", log.started)
    try:
        yield from LogReader(HOSTS[log.host], log.path, header, bookmark, detail=True).events()
    except (OSError, UnreadableLog):
        return


def presentable(
    event: LogEvent, workspace: Workspace, forgotten: Forgotten, host: str, session: str
) -> RawEvent | None:
    """Redacted, and without what was muted or forgotten."""
    if workspace.was_silent(event.time):
        return None
    kind = cast("EventKind", event.kind)
    return forgotten.event(
        host, session, RawEvent(event.id, kind, event.time, text_of(event), event.name, event.call_id)
    )


def text_of(event: LogEvent) -> str:
    if event.kind != "tool-call":
        return redact(event.text)
    if not isinstance(event.arguments, dict):
        return redact(f"{event.name}\n{event.arguments or ''}".rstrip())
    # Values are not written as JSON: escaping would hide them from redaction and from forgetting.
    lines = [f"{name}: {_plain(value)}" for name, value in event.arguments.items()]
    return redact("\n".join([event.name, *lines]))


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _within(pack: Pack, events: Iterable[LogEvent]) -> Iterator[LogEvent]:
    """From the pack's first message up to the message after its last, without our own tools' results."""
    ids = {id for message in pack.messages for id in (message.id, *message.joined)}
    borrowed = {(m.time, m.role) for m in pack.messages if m.id.startswith(BORROWED)}
    last = pack.messages[-1]
    inside = finished = False
    thought: LogEvent | None = None
    calls: dict[str, str] = {}
    for event in events:
        if event.kind in ("user", "assistant"):
            if event.id not in ids and (event.time, event.kind) not in borrowed:
                if finished:
                    return
                inside = False
                thought = None
                continue
            inside = True
            finished = finished or event.id == last.id or (bool(borrowed) and event.time >= last.time)
        if event.kind == "reasoning":  # it belongs with the message or call that follows
            if thought and inside:
                yield thought
            thought = event
        elif inside and event.id:
            if event.kind == "tool-call" and not tool_calls.own_tool(event):
                calls[event.call_id] = event.name
            elif event.kind == "tool-result":
                if event.call_id not in calls:  # ours, or repeated in short after a compaction
                    continue
                event.name = calls.pop(event.call_id)
            if thought:
                yield thought
            thought = None
            yield event
    if thought and inside:
        yield thought
