"""Reading a pack's text, and the original events behind it."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from app.core.clock import Clock
from app.core.errors import Problem, UserError
from app.core.i18n import _
from app.core.paging import page, parse_cursor
from app.core.recall.cards import card_of
from app.core.records import Pack, RawArchive, RawEvent, raw_file
from app.core.results import ExpandedEvent, Expansion, Reading, ReadMessage
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.tags import one_line

MAX_SUMMARY_CHARS = 160
# A tool call is summarised from this much of its start.
SUMMARY_SOURCE_CHARS = 2000
# An error message repeats at most this much of a wrong id.
MAX_SHOWN_ID_CHARS = 60


def find_item(catalog: Catalog, workspaces: Sequence[Workspace], id: str) -> Item:
    """The item with this id, from the first of the `workspaces` that has it.

    An item in any other workspace gets the same error as one that does not exist.
    """
    items_by_brain = {item.brain: item for item in catalog.items.with_id(id.strip())}
    for workspace in workspaces:
        if workspace.id in items_by_brain:
            return items_by_brain[workspace.id]
    message = _("No pack, pin or note has the id {id!r} here. Take an id from a search.")
    raise UserError(message.format(id=id[:MAX_SHOWN_ID_CHARS]))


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
) -> Reading:
    """One page of an item's text, from `cursor` on. A pin or a note reads as a single message."""
    item = find_item(store.catalog, workspaces, id)
    start = parse_cursor(cursor)
    first_message, _offset = start
    if item.kind == "pack":
        pack = load_pack(store, item)
        messages = [
            ReadMessage(message.role, store.clock.local(message.time), message.text) for message in pack.messages
        ]
        reading = Reading(package_id=item.id, session_id=item.session, title=item.title, messages=[])
        reading.card = card_of(store, item)
    else:
        messages = [ReadMessage(item.kind, store.clock.local(item.start), item.body)]
        reading = Reading(id=item.id, title=item.title, messages=[])
    reading.messages, reading.next = page(messages[first_message:], start, chars, json_bytes=json_bytes)
    _require_entries(reading.messages)
    return reading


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
