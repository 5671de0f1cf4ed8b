"""Reads the original events behind a pack from its log, and prepares them to be shown or archived."""

import json
from collections.abc import Iterable, Iterator
from typing import cast

from app.core.errors import Problem
from app.core.hosts import HOSTS, tool_calls
from app.core.hosts.base import LogEvent, UnreadableLog
from app.core.hosts.reading.reader import Bookmark, LogReader
from app.core.recording.forgotten_words import ForgottenWords
from app.core.recording.log_places import log_places
from app.core.recording.log_problems import unreadable_log_problem
from app.core.recording.packing.event_filter import MESSAGE_KINDS
from app.core.recording.routing import read_sessions
from app.core.recording.scanner import LogScanner
from app.core.records import BORROWED, REDACTION, EventKind, Message, Pack, RawEvent
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.catalog.logs import LogRow
from app.core.store.silences.notes import SilenceNotes
from app.core.store.store import Store
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Workspace
from app.core.text.secrets.redact import redact


def find_logs(store: Store, item: Item) -> list[LogRow]:
    """Return the logs of an item's session. The catalog lacks them after a rebuild while their host is not recorded."""
    settings = store.settings
    logs = store.catalog.logs.of_session(item.host, item.session)
    if logs or item.host not in HOSTS or (settings.recording and settings.hosts.get(item.host)):
        return logs
    places = [place for place in log_places(store.folders, settings) if place.host.host == item.host]
    for log in LogScanner().scan(places):
        sessions = read_sessions(log)
        if not isinstance(sessions, Problem):
            logs += [session.row_in(item.brain) for session in sessions if session.header.session == item.session]
    return logs


def pack_events(
    catalog: Catalog, item: Item, pack: Pack, problems: list[Problem] | None = None, logs: list[LogRow] | None = None
) -> Iterator[LogEvent]:
    """Yield the pack's events from the first log that holds it, or nothing if no log does any more.

    The events are not redacted. Only `presentable_events` may be shown. For `problems`, see `log_events`.
    `logs` are the session's logs, by default those in the catalog.
    """
    bookmarks = catalog.logs.bookmarks(item.number)
    logs = logs or catalog.logs.of_session(item.host, item.session)
    last_first = reversed(logs)
    bookmarked_first = sorted(last_first, key=lambda log: log.path not in bookmarks)
    for log in bookmarked_first:
        holds_pack = False
        for event in _events_within(pack, log_events(log, bookmarks.get(log.path), problems)):
            holds_pack = True
            yield event
        if holds_pack:
            return


def log_events(
    log: LogRow, bookmark: Bookmark | None = None, problems: list[Problem] | None = None, *, with_usage: bool = False
) -> Iterator[LogEvent]:
    """Yield a log's events, including reasoning and injected text, for as long as the log can be read.

    Model calls are left out unless `with_usage` is set, because they are not part of the conversation.
    If the log is there but cannot be read to its end, the reason is added to `problems`.
    """
    try:
        for event in LogReader(HOSTS[log.host], log.path, log.header, bookmark, detail=True).events():
            if with_usage or event.kind != "usage":
                yield event
    except (FileNotFoundError, NotADirectoryError):
        return
    except (OSError, UnreadableLog) as error:
        if problems is not None:
            problems.append(unreadable_log_problem(log.path, error))


def presentable_events(
    catalog: Catalog,
    item: Item,
    pack: Pack,
    workspace: Workspace,
    forgotten: Forgotten,
    notes: SilenceNotes,
    problems: list[Problem] | None = None,
    logs: list[LogRow] | None = None,
) -> Iterator[RawEvent]:
    """Yield the pack's events from its log, without secrets and without what was forgotten or said while muted."""
    if not workspace.may_renew_files:  # The pack's file may lack the ids of its tombstones.
        pack = forgotten.pack(pack) or pack
    logs = logs or catalog.logs.of_session(item.host, item.session)
    for log in logs:
        if log.brain == workspace.id:
            workspace = notes.for_session(workspace, log.host, log.header)
    words = ForgottenWords(forgotten, pack, lambda: pack_events(catalog, item, pack, logs=logs))
    # These messages are taken from the pack, not from the log. The pack has their forgotten words masked, while the
    # log's text may differ from the one that the tombstones know.
    stored_messages = {
        block_id: message
        for message in pack.messages
        if message.erased or words.may_be_unmarked
        for block_id in (message.id, *message.joined)
    }
    for event in pack_events(catalog, item, pack, problems, logs):
        if message := stored_messages.get(event.id):
            if event.id == message.id:
                yield _as_event(message)
        elif event.kind in MESSAGE_KINDS or not workspace.was_silent(event.time):
            original = unredacted_text_of(event)
            if remaining := words.remaining(_redacted(event, original), original):
                yield remaining


def _as_event(message: Message) -> RawEvent:
    return RawEvent(
        id=message.id,
        kind=message.role,
        time=message.time,
        text=message.text,
        redaction=message.redaction,
        erased=message.erased,
    )


def _redacted(event: LogEvent, original: str) -> RawEvent:
    return RawEvent(
        id=event.id,
        kind=cast("EventKind", event.kind),
        time=event.time,
        text=redact(original),
        name=event.name,
        call_id=event.call_id,
        redaction=REDACTION,
    )


def unredacted_text_of(event: LogEvent) -> str:
    """Return an event's text. For a tool call, that is the tool's name and then one argument a line."""
    if event.kind != "tool-call":
        return event.text
    if not isinstance(event.arguments, dict):
        return f"{event.name}\n{event.arguments or ''}".rstrip()
    lines = [f"{name}: {_argument_text(value)}" for name, value in event.arguments.items()]
    return "\n".join([event.name, *lines])


def _argument_text(value: object) -> str:
    # A string is not written as JSON, because escaping would hide its content from redaction and from forgetting.
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


class _PackMessages:
    """Recognizes a pack's messages among the events of a log.

    A message that was imported without its host's id has a "borrowed" id, and is recognized by its time and role.
    """

    def __init__(self, pack: Pack) -> None:
        self._ids: set[str] = set()
        self._borrowed_times_and_roles: set[tuple[int, str]] = set()
        self._last = pack.messages[-1]
        for message in pack.messages:
            self._ids.add(message.id)
            self._ids.update(message.joined)
            if message.id.startswith(BORROWED):
                self._borrowed_times_and_roles.add((message.time, message.role))

    def resolve_alias(self, event: LogEvent) -> None:
        if event.alias in self._ids:
            event.id = event.alias

    def includes(self, event: LogEvent) -> bool:
        return event.id in self._ids or (event.time, event.kind) in self._borrowed_times_and_roles

    def ends_with(self, event: LogEvent) -> bool:
        if event.id == self._last.id:
            return True
        return bool(self._borrowed_times_and_roles) and event.time >= self._last.time


def _events_within(pack: Pack, events: Iterable[LogEvent]) -> Iterator[LogEvent]:
    """Yield the events from the pack's first message up to the message after its last.

    The results of Memory Calendar's own tools are left out.
    """
    pack_messages = _PackMessages(pack)
    is_inside = False
    has_seen_last = False
    # Reasoning belongs to the message or call that follows it, so it is held back until that is seen.
    reasoning: LogEvent | None = None
    tool_names: dict[str, str] = {}
    for event in events:
        if event.kind in MESSAGE_KINDS:
            pack_messages.resolve_alias(event)
            is_inside = pack_messages.includes(event)
            if not is_inside:
                if has_seen_last:
                    return
                reasoning = None
            elif pack_messages.ends_with(event):
                has_seen_last = True

        if event.kind == "reasoning":
            if reasoning and is_inside:
                yield reasoning
            reasoning = event
            continue
        if not is_inside or not event.id:
            continue

        if event.kind == "tool-call" and not tool_calls.own_tool(event):
            tool_names[event.call_id] = event.name
        elif event.kind == "tool-result":
            if event.call_id not in tool_names:
                continue  # it comes from one of our own tools, or is a short repetition after a compaction
            event.name = tool_names.pop(event.call_id)
        if reasoning:
            yield reasoning
        reasoning = None
        yield event
    if reasoning and is_inside:
        yield reasoning
