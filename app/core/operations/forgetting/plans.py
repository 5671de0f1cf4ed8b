"""Erases for good. A tombstone is written first; applying it to every file is then the ordinary reconciling."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from app.core.errors import UserError
from app.core.hosts import id_scope
from app.core.i18n import _, ngettext
from app.core.operations.access import Scope
from app.core.operations.memory import Memory
from app.core.predecessors import plugin
from app.core.recall.reading import find_item, load_pack
from app.core.recording.originals import log_events, text_of
from app.core.records import Pack, RawArchive, Stretch, Tombstone, raw_file
from app.core.store.brain import SET_ASIDE, BrainFolder, is_record
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.tombstones import MASK, pin_key, title_key
from app.core.store.workspaces import Workspace

NAMED = 8


class Erasure(Struct):
    """What goes from one workspace."""

    workspace: Workspace
    tombstone: Tombstone
    titles: list[str] = []
    messages: int = 0
    pins: int = 0


class ForgetPlan(Struct):
    erasures: list[Erasure]
    untouched: list[str]
    """Files that are not ours to change, and hold what is forgotten or may."""
    is_text: bool = False

    def describe(self) -> str:
        """What will go and what will not, for the person to confirm."""
        if not self.erasures:
            lines = [_("Nothing stored holds it.")]
        else:
            lines = [
                _("The text will be erased for good from:") if self.is_text else _("This will be erased for good:")
            ]
        for erasure in self.erasures:
            messages = ngettext("{count:,} message", "{count:,} messages", erasure.messages).format(
                count=erasure.messages
            )
            pins = ngettext("{count:,} pin", "{count:,} pins", erasure.pins).format(count=erasure.pins)
            lines += [f"  {erasure.workspace.path}: {messages}, {pins}", *_some(erasure.titles, "    ")]
        if self.untouched:
            lines += [_("Left alone, and may still hold it:"), *_some(self.untouched, "  ")]
        return "\n".join(lines)


def plan_session(memory: Memory, scope: Scope, session: str, *, anywhere: bool = False) -> ForgetPlan:
    """With `anywhere`, it is also looked for outside the scope's workspace."""
    return memory.maintain(lambda: _plan_session(memory.store, _workspaces(memory.store, scope, anywhere), session))


def plan_pack(memory: Memory, scope: Scope, id: str, *, anywhere: bool = False) -> ForgetPlan:
    """Also takes a pin's id. With `anywhere`, it is also looked for outside the scope's workspace."""
    return memory.maintain(lambda: _plan_pack(memory.store, _workspaces(memory.store, scope, anywhere), id))


def plan_text(memory: Memory, scope: Scope, text: str, *, anywhere: bool = False) -> ForgetPlan:
    """With `anywhere`, a folder that lies in no known workspace stands for all of them."""
    store = memory.store

    def plan() -> ForgetPlan:
        workspace = scope.workspace(store)
        is_outside = workspace is not None and not workspace.id
        return _plan_text(store, _workspaces(store, scope, anywhere and is_outside), text)

    return memory.maintain(plan)


def plan_everything(memory: Memory, scope: Scope) -> ForgetPlan:
    return memory.maintain(lambda: _plan_everything(memory.store, scope.access(memory).own))


def _workspaces(store: Store, scope: Scope, with_others: bool) -> list[Workspace]:
    """The scope's workspace comes first."""
    workspace = scope.workspace(store)
    if workspace is None:
        return store.registry.all()
    others = [other for other in store.registry.all() if other.id != workspace.id]
    return [workspace, *others] if with_others else [workspace]


def _plan_session(store: Store, workspaces: Sequence[Workspace], session: str) -> ForgetPlan:
    held = [(w, [i for i in store.catalog.items.of_session(session) if i.brain == w.id]) for w in workspaces]
    if not any(items for _workspace, items in held):
        raise UserError(_("No session has the id {id!r} here. Take an id from a search.").format(id=session[:60]))
    return _plan(store, [_whole(store, workspace, items, {session}) for workspace, items in held if items])


def _plan_pack(store: Store, workspaces: Sequence[Workspace], id: str) -> ForgetPlan:
    """Also takes a pin's id."""
    item = find_item(store.catalog, workspaces, id)
    if item.kind == "note":
        raise UserError(_("That is a note in your own files. Delete it there."))
    return _plan(store, [_whole(store, store.registry.owner(item.brain), [item], set())])


def _plan_everything(store: Store, workspace: Workspace) -> ForgetPlan:
    items = store.catalog.items.packs_and_pins(workspace.id)
    sessions = {log.session for log in store.catalog.logs.of_brain(workspace.id)}
    sessions |= {item.session for item in items if item.session}
    plan = _plan(store, [_whole(store, workspace, items, sessions)] if items or sessions else [])
    plan.untouched += _notes(store, workspace, re.compile(""))
    return plan


def _plan_text(store: Store, workspaces: Sequence[Workspace], text: str) -> ForgetPlan:
    """Whatever its case and its line breaks. Other workspaces that hold it are named."""
    if not text.strip().strip(MASK):
        raise UserError(_("Give the text to forget."))
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    plan = ForgetPlan([], [], is_text=True)
    chosen = {workspace.id for workspace in workspaces}
    for workspace in store.registry.all():
        search = _TextSearch(store, workspace, pattern)
        search.in_brain()
        if workspace.id in chosen:
            plan.untouched += search.in_logs() + _notes(store, workspace, pattern)
            if search.erasure.tombstone.ranges or search.erasure.tombstone.ids:
                plan.erasures.append(search.erasure)
                plan.untouched += _other_files(store, workspace)
        elif search.erasure.tombstone.ranges:
            plan.untouched.append(str(store.placement.brain(workspace).own.path))
    return plan


def _whole(store: Store, workspace: Workspace, items: list[Item], sessions: set[str]) -> Erasure:
    """`items` go whole, and so does all that the `sessions` have said until now."""
    now = store.clock.now()
    erasure = Erasure(workspace, Tombstone(time=now))
    tombstone = erasure.tombstone
    ends = dict.fromkeys(sorted(sessions), now)
    titles = set()
    for item in items:
        if item.kind == "pin":
            tombstone.ids.append(pin_key(item.id))
            erasure.pins += 1
            continue
        pack = load_pack(store, item)
        scope = id_scope(item.host, item.session)
        tombstone.ids += [scope + id for message in pack.messages for id in (message.id, *message.joined)]
        tombstone.ids += [scope + action.id for action in pack.actions]
        erasure.messages += item.messages
        if item.session in ends:
            ends[item.session] = max(ends[item.session], item.end)
        else:  # times also catch the old plugin's copies, which have no ids
            tombstone.stretches.append(Stretch(item.session, *_own_times(store, item)))
        if not pack.follows or item.session in sessions:
            titles.add(item.title)
    tombstone.stretches += [Stretch(session, 0, end) for session, end in ends.items()]
    # A host's title retells the first prompt, and forks inherit it.
    starts = {(item.host, item.session) for item in items}
    same = store.catalog.items.sessions_titled(workspace.id, titles)
    tombstone.ids += [title_key(*key) for key in same if key in starts or len(sessions) < 2]
    erasure.titles = list(dict.fromkeys(item.title for item in items))
    return erasure


def _own_times(store: Store, item: Item) -> tuple[int, int]:
    """The pack's times, less any moment that it shares with a neighbour."""
    others = [i for i in store.catalog.items.of_session(item.session) if i.brain == item.brain and i.id != item.id]
    start = max([item.start, *(other.end + 1 for other in others if other.start <= item.start)])
    return start, min([item.end, *(other.start - 1 for other in others if other.start > item.start)])


def _plan(store: Store, erasures: list[Erasure]) -> ForgetPlan:
    untouched = []
    for erasure in erasures:
        sessions = [stretch.session_id for stretch in erasure.tombstone.stretches]
        logs = store.catalog.logs.of_sessions(sessions)
        untouched += [log.path for log in logs if os.path.exists(log.path)] + _other_files(store, erasure.workspace)
    return ForgetPlan(erasures, untouched)


class _TextSearch:
    def __init__(self, store: Store, workspace: Workspace, pattern: re.Pattern[str]) -> None:
        self._store = store
        self._workspace = workspace
        self._pattern = pattern
        self.erasure = Erasure(workspace, Tombstone(time=store.clock.now()))

    def in_brain(self) -> None:
        brain = self._store.placement.brain(self._workspace)
        erasure = self.erasure
        for item in self._store.catalog.items.packs_and_pins(self._workspace.id):
            if item.kind == "pin":
                texts = {None: item.body} | dict(enumerate(item.tags))
                erasure.pins += any([self._mark(pin_key(item.id, n), text) for n, text in texts.items()])  # noqa: C419
                continue
            pack = load_pack(self._store, item)
            scope = id_scope(item.host, item.session)
            messages = sum(self._mark(scope + message.id, message.text) for message in pack.messages)
            archive = brain.load(raw_file(item.file), RawArchive)
            for other in (*pack.actions, *(archive.events if archive else ())):
                self._mark(scope + other.id, other.text)
            # A title may end in the middle of the text.
            if pack.titled_by_host and (self._pattern.search(pack.title) or (messages and _is_cut_from(pack))):
                self._drop_title(item.host, item.session)
            if messages:
                erasure.messages += messages
                erasure.titles += [] if item.title in erasure.titles else [item.title]

    def in_logs(self) -> list[str]:
        """Marks what `expand` would show of it. Returns the logs that hold it."""
        holding: dict[str, None] = {}
        for log in self._store.catalog.logs.of_brain(self._workspace.id):
            for event in log_events(log):
                if event.kind == "tool-call" or self._pattern.search(event.text):
                    if event.kind == "title":
                        self._drop_title(log.host, log.session)
                    if self._mark(id_scope(log.host, log.session) + event.id, text_of(event)) or event.text:
                        holding[log.path] = None
        return list(holding)

    def _mark(self, key: str, text: str) -> bool:
        spans = [match.span() for match in self._pattern.finditer(text)]
        if spans:
            ranges = self.erasure.tombstone.ranges
            ranges[key] = sorted({*ranges.get(key, ()), *spans})
        return bool(spans)

    def _drop_title(self, host: str, session: str) -> None:
        if (key := title_key(host, session)) not in self.erasure.tombstone.ids:
            self.erasure.tombstone.ids.append(key)


def _is_cut_from(pack: Pack) -> bool:
    return " ".join(pack.messages[0].text[:2000].split()).startswith(pack.title.rstrip("…."))


def _notes(store: Store, workspace: Workspace, pattern: re.Pattern[str]) -> list[str]:
    notes = store.catalog.items.notes([workspace.id])
    holding = [note for note in notes if pattern.search(note.title) or pattern.search(note.body)]
    return list(dict.fromkeys(os.path.join(workspace.path, note.file.removeprefix("note:")) for note in holding))


def _other_files(store: Store, workspace: Workspace) -> list[str]:
    """The old plugin's store, damaged files set aside, a sync tool's conflict copies, and a brain left behind."""
    old_store = plugin.store_folder(store, workspace.path)
    folder = store.placement.brain(workspace).folder
    paths = [os.path.join(old_store, name) for name in ("packages", "episodes.json", "pins.json", "records", ".trash")]
    paths += [str(folder.path / name) for name in (SET_ASIDE, *folder.names()) if not is_record(name)]
    if workspace.in_data_folder and any(map(is_record, BrainFolder(Path(old_store)).names())):
        paths.append(old_store)
    return [path for path in paths if os.path.exists(path)]


def _some(texts: list[str], indent: str) -> list[str]:
    more = [_("and {count:,} more").format(count=len(texts) - NAMED)] if len(texts) > NAMED else []
    return [indent + text for text in (*texts[:NAMED], *more)]
