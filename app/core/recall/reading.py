"""Reading a pack's text, and the original events behind it."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from app.core.errors import UserError
from app.core.i18n import _
from app.core.paging import page, parse_cursor
from app.core.recall.cards import card_of
from app.core.records import Pack, RawArchive, RawEvent, raw_file
from app.core.results import ExpandedEvent, Expansion, Reading, ReadMessage
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.tombstones import Forgotten
from app.core.store.workspaces import Workspace
from app.core.text.tags import one_line

SUMMARY_CHARS = 160


def find_item(catalog: Catalog, workspaces: Sequence[Workspace], id: str) -> Item:
    """In the first of the `workspaces` that has it. One elsewhere gets the same error as one that does not exist."""
    holders = {item.brain: item for item in catalog.items.with_id(id.strip())}
    for workspace in workspaces:
        if workspace.id in holders:
            return holders[workspace.id]
    raise UserError(_("No pack, pin or note has the id {id!r} here. Take an id from a search.").format(id=id[:60]))


def load_pack(store: Store, item: Item) -> Pack:
    brain = store.placement.brain(store.registry.owner(item.brain))
    if not (pack := brain.load(item.file, Pack)):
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
    item = find_item(store.catalog, workspaces, id)
    start = parse_cursor(cursor)
    if item.kind == "pack":
        everything = [ReadMessage(m.role, store.clock.local(m.time), m.text) for m in load_pack(store, item).messages]
        reading = Reading(package_id=item.id, session_id=item.session, title=item.title, messages=[])
        reading.card = card_of(store, item)
    else:
        everything = [ReadMessage(item.kind, store.clock.local(item.start), item.body)]
        reading = Reading(id=item.id, title=item.title, messages=[])
    reading.messages, reading.next = page(everything[start[0] :], start, chars, json_bytes=json_bytes)
    _require_something(reading.messages)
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
    """From the log, else the raw archive, else the pack. With `only_of`, other brains give only their packs' text."""
    item = find_item(store.catalog, workspaces, id)
    start = parse_cursor(cursor)
    if item.kind != "pack":
        raise UserError(_("{id} is a pin or a note, which has no original events. Read it instead.").format(id=item.id))
    expansion, events = _originals(store, item, start[0], is_linked=bool(only_of and only_of.id != item.brain))
    shown = (ExpandedEvent(e.kind, store.clock.local(e.time), e.text, e.name, e.call_id, _summary(e)) for e in events)
    expansion.events, expansion.next = page(shown, start, chars, count, json_bytes)
    _require_something(expansion.events)
    return expansion


def _originals(store: Store, item: Item, skip: int, is_linked: bool) -> tuple[Expansion, Iterator[RawEvent]]:
    from app.core.recording.originals import pack_events, presentable

    workspace = store.registry.owner(item.brain)
    pack = load_pack(store, item)
    note = _("A linked brain shows only its packs' text.")
    if not is_linked:
        brain = store.placement.brain(workspace)
        forgotten = Forgotten.of(brain)
        logged = pack_events(store.catalog, item, pack)
        shown = filter(None, (presentable(e, workspace, forgotten, item.host, item.session) for e in logged))
        if first := next(shown, None):
            return Expansion("log", []), islice(chain([first], shown), skip, None)
        if (stored := brain.load(raw_file(item.file), RawArchive)) and (archive := forgotten.raw(stored)):
            return Expansion("archive", []), iter(archive.events[skip:])
        note = _("The original log is gone, so this is the pack's text.")
    return Expansion("pack", [], note=note), (RawEvent(m.id, m.role, m.time, m.text) for m in pack.messages[skip:])


def _summary(event: RawEvent) -> str:
    if event.kind != "tool-call":
        return ""
    lines = event.text[:2000].split("\n")[1:]
    values = {name: value for name, _colon, value in (line.partition(": ") for line in reversed(lines))}
    if command := values.get("command") or values.get("cmd"):
        return one_line(command, SUMMARY_CHARS)
    return one_line(f"{event.name} {values.get('file_path') or values.get('path') or ' '.join(lines)}", SUMMARY_CHARS)


def _require_something(entries: Sequence[object]) -> None:
    if not entries:
        raise UserError(_("The cursor is past the end. Leave it out to start from the beginning."))
