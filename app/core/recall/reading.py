"""Reading a session, a pack, a pin or a note, and the original events behind a pack."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, pairwise

from app.core.clock import Clock
from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.paging import page, parse_cursor
from app.core.recall.cards import card_of
from app.core.recall.sessions.cursors import Cursor
from app.core.recall.sessions.finding import MAX_SHOWN_ID_CHARS, require_one_host, session_items, whole_session
from app.core.recall.sessions.pages import PageFiller
from app.core.records import Pack, RawArchive, RawEvent, raw_file
from app.core.results import ExpandedEvent, Expansion, Reading, ReadMessage, as_json
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.tags import one_line

MAX_SUMMARY_CHARS = 160
# A tool call is summarised from this much of its start.
SUMMARY_SOURCE_CHARS = 2000


def find_item(catalog: Catalog, workspaces: Sequence[Workspace], id: str) -> Item:
    """The item with this id, from the first of the `workspaces` that has it.

    An item in any other workspace gets the same error as one that does not exist.
    """
    if item := item_with_id(catalog, workspaces, id.strip()):
        return item
    message = _("No pack, pin or note has the id {id!r} here. Take an id from a search.")
    raise UserError(message.format(id=id[:MAX_SHOWN_ID_CHARS]))


def item_with_id(catalog: Catalog, workspaces: Sequence[Workspace], id: str) -> Item | None:
    """Like `find_item`, but None if there is no such item."""
    items_by_brain = {item.brain: item for item in catalog.items.with_id(id)}
    for workspace in workspaces:
        if workspace.id in items_by_brain:
            return items_by_brain[workspace.id]
    return None


def load_pack(store: Store, item: Item) -> Pack:
    """Read an item's pack. Raises `UserError` if its file is missing or damaged."""
    brain = store.placement.brain(store.registry.owner(item.brain))
    pack = brain.load(item.file, Pack)
    if not pack:
        path = brain.folder.path / item.file
        raise UserError(_("{path} is missing or damaged. Run `memory-calendar doctor --fix`.").format(path=path))
    return pack


def read(
    store: Store,
    workspaces: Sequence[Workspace],
    id: str,
    cursor: str | None = None,
    chars: int | None = None,
    json_bytes: int | None = None,
    *,
    with_work: bool = False,
) -> Reading:
    """One page of a session, a pack, a pin or a note, from `cursor` on. A pin or a note reads as a single message."""
    id = id.strip()
    start = Cursor.parse(cursor)
    item = item_with_id(store.catalog, workspaces, id)
    if item and item.kind != "pack":
        return _read_pin_or_note(store, item, cursor, chars, json_bytes)
    # A session's cursor goes on through the session, even if it comes with the id of a pack.
    is_one_pack = item is not None and not start.pack
    item = item or _pack_of_session(store.catalog, workspaces, id, start)
    session = whole_session(store.catalog, workspaces, item)
    if not is_one_pack:
        item = _pack_at(session, start)

    packs = [item] if is_one_pack else session
    reading = Reading(package_id=item.id, session_id=item.session, host=item.host, title=packs[0].title, messages=[])
    reading.starred = packs[0].starred
    reading.card = card_of(store, item)
    if is_one_pack:
        _name_neighbours(reading, session)
    if json_bytes:
        json_bytes -= len(as_json(reading.title).encode())  # It may be longer than the room that callers leave.
    filler = PageFiller(store.clock, partial(load_pack, store), packs, with_work=with_work)
    if rest := filler.fill(reading, start._replace(pack=item.id), chars, json_bytes):
        reading.next = str(rest._replace(pack="") if is_one_pack else rest)
    _require_entries(reading.messages or reading.work)
    return reading


def _read_pin_or_note(
    store: Store, item: Item, cursor: str | None, chars: int | None, json_bytes: int | None
) -> Reading:
    start = parse_cursor(cursor)
    first_message, _offset = start
    messages = [ReadMessage("pin" if item.kind == "pin" else "note", store.clock.local(item.start), item.body)]
    reading = Reading(id=item.id, title=item.title, messages=[])
    reading.messages, reading.next = page(messages[first_message:], start, chars, json_bytes=json_bytes)
    _require_entries(reading.messages)
    return reading


def _pack_of_session(catalog: Catalog, workspaces: Sequence[Workspace], id: str, start: Cursor) -> Item:
    """Any pack of the session with this id. If two hosts share the id, a cursor tells which of them is meant."""
    items = session_items(catalog, workspaces, id)
    if not items:
        message = _("No pack, session, pin or note has the id {id!r} here. Take an id from a search.")
        raise UserError(message.format(id=id[:MAX_SHOWN_ID_CHARS]))
    items = [item for item in items if item.id == start.pack] or items
    require_one_host(items)
    return items[0]


def _pack_at(session: Sequence[Item], start: Cursor) -> Item:
    """The pack of a session that a cursor points into."""
    if not start.pack:
        if len(session) > 1 and start != Cursor():
            raise UserError(_("That cursor belongs to one pack. Give it with the pack's id, not the session's."))
        return session[0]
    for item in session:
        if item.id == start.pack:
            return item
    raise UserError(_("The cursor is not in this session. Leave it out to start from the beginning."))


def _name_neighbours(reading: Reading, session: Sequence[Item]) -> None:
    for earlier, later in pairwise(session):
        if later.id == reading.package_id:
            reading.previous_pack = earlier.id
        if earlier.id == reading.package_id:
            reading.next_pack = later.id


def expand(
    store: Store,
    workspaces: Sequence[Workspace],
    id: str,
    cursor: str | None = None,
    *,
    chars: int | None = None,
    count: int | None = None,
    json_bytes: int | None = None,
    only_of: Workspace | None = None,
) -> Expansion:
    """One page of the events behind a pack: from the host's log, or else the raw archive, or else the pack itself.

    If `only_of` is given, a pack of any other workspace gives only its stored messages, and no original events.
    """
    item = find_item(store.catalog, workspaces, id)
    start = parse_cursor(cursor)
    first_event, _offset = start
    if item.kind != "pack":
        raise UserError(_("{id} is a pin or a note, which has no original events. Read it instead.").format(id=item.id))
    pack = load_pack(store, item)
    problems: list[Problem] = []
    if only_of and only_of.id != item.brain:
        expansion = Expansion("pack", [], note=_("A linked brain shows only its packs' text."))
        events = _message_events(pack)
    else:
        expansion, events = _original_events(store, item, pack, problems)
    # The events stay lazy, so that a log is read only as far as the page reaches.
    expanded = (_expanded_event(store.clock, event) for event in islice(events, first_event, None))
    expansion.events, expansion.next = page(expanded, start, chars, count, json_bytes)
    _require_entries(expansion.events)
    if problems and expansion.source != "archive":
        note = _("The original log cannot be read, so events may be missing. {reason}")
        expansion.note = note.format(reason=problems[0].reason)
    return expansion


def _original_events(
    store: Store, item: Item, pack: Pack, problems: list[Problem]
) -> tuple[Expansion, Iterator[RawEvent]]:
    """An empty expansion that names the best source still there, and the events of that source.

    A log that fails while the events are read is added to `problems`.
    """
    # The log readers are slow to import, and only expanding needs them.
    from app.core.recording.originals import find_logs, presentable_events

    workspace = store.registry.owner(item.brain)
    brain = store.placement.brain(workspace)
    forgotten = store.forgotten_for(workspace)

    logs = find_logs(store, item)
    events = presentable_events(
        store.catalog, item, pack, workspace, forgotten, store.decisions.silences, problems, logs
    )
    if first := next(events, None):
        return Expansion("log", []), chain([first], events)

    stored_archive = brain.load(raw_file(item.file), RawArchive)
    archive = forgotten.raw(stored_archive) if stored_archive else None
    if archive:
        return Expansion("archive", []), iter(archive.events)

    note = _("The original log is gone, so this is the pack's text.")
    return Expansion("pack", [], note=note), _message_events(pack)


def _message_events(pack: Pack) -> Iterator[RawEvent]:
    for message in pack.messages:
        yield RawEvent(message.id, message.role, message.time, message.text)


def _expanded_event(clock: Clock, event: RawEvent) -> ExpandedEvent:
    return ExpandedEvent(
        kind=event.kind,
        time=clock.local(event.time),
        text=event.text,
        name=event.name,
        call_id=event.call_id,
        summary=_tool_call_summary(event) if event.kind == "tool-call" else "",
    )


def _tool_call_summary(event: RawEvent) -> str:
    """A tool call in one line: its command, or else the tool's name with its path or its arguments."""
    # After its first line, the text has a line of the form "name: value" for each argument.
    argument_lines = event.text[:SUMMARY_SOURCE_CHARS].split("\n")[1:]
    arguments: dict[str, str] = {}
    for line in argument_lines:
        name, _separator, value = line.partition(": ")
        arguments.setdefault(name, value)
    command = arguments.get("command") or arguments.get("cmd")
    if command:
        return one_line(command, MAX_SUMMARY_CHARS)
    subject = arguments.get("file_path") or arguments.get("path") or " ".join(argument_lines)
    return one_line(f"{event.name} {subject}", MAX_SUMMARY_CHARS)


def _require_entries(entries: Sequence[object]) -> None:
    if not entries:
        raise UserError(_("The cursor is past the end. Leave it out to start from the beginning."))
