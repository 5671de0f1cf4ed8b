"""Erases for good. A tombstone is written first; applying it to every file is then the ordinary reconciling."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from app.core.errors import UserError
from app.core.hosts import id_scope
from app.core.i18n import _, ngettext
from app.core.memory import Memory
from app.core.predecessors import plugin
from app.core.recall.reading import find_item, load_pack
from app.core.recording.originals import log_events, text_of
from app.core.recording.recorder import Recorder
from app.core.records import Pack, RawArchive, Stretch, Tombstone, raw_file
from app.core.results import Progress
from app.core.store.brain import SET_ASIDE, BrainFolder, is_record
from app.core.store.catalog import Item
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


def plan_session(memory: Memory, workspaces: Sequence[Workspace], session: str) -> ForgetPlan:
    held = [(w, [i for i in memory.catalog.of_session(session) if i.brain == w.id]) for w in workspaces]
    if not any(items for _workspace, items in held):
        raise UserError(_("No session has the id {id!r} here. Take an id from a search.").format(id=session[:60]))
    return _plan(memory, [_whole(memory, workspace, items, {session}) for workspace, items in held if items])


def plan_pack(memory: Memory, workspaces: Sequence[Workspace], id: str) -> ForgetPlan:
    """Also takes a pin's id."""
    item = find_item(memory, workspaces, id)
    if item.kind == "note":
        raise UserError(_("That is a note in your own files. Delete it there."))
    return _plan(memory, [_whole(memory, memory.owner(item), [item], set())])


def plan_everything(memory: Memory, workspace: Workspace) -> ForgetPlan:
    items = memory.catalog.items("brain = ? AND kind != 'note' ORDER BY start", workspace.id)
    sessions = {log.session for log in memory.catalog.logs("brain = ? AND brain != ''", workspace.id)}
    sessions |= {item.session for item in items if item.session}
    plan = _plan(memory, [_whole(memory, workspace, items, sessions)] if items or sessions else [])
    plan.untouched += _notes(memory, workspace, re.compile(""))
    return plan


def plan_text(memory: Memory, workspaces: Sequence[Workspace], text: str) -> ForgetPlan:
    """Whatever its case and its line breaks. Other workspaces that hold it are named."""
    if not text.strip().strip(MASK):
        raise UserError(_("Give the text to forget."))
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    plan = ForgetPlan([], [], is_text=True)
    chosen = {workspace.id for workspace in workspaces}
    for workspace in memory.registry.all():
        search = _TextSearch(memory, workspace, pattern)
        search.in_brain()
        if workspace.id in chosen:
            plan.untouched += search.in_logs() + _notes(memory, workspace, pattern)
            if search.erasure.tombstone.ranges or search.erasure.tombstone.ids:
                plan.erasures.append(search.erasure)
                plan.untouched += _other_files(memory, workspace)
        elif search.erasure.tombstone.ranges:
            plan.untouched.append(str(memory.brain(workspace).own.path))
    return plan


def forget(memory: Memory, plan: ForgetPlan, progress: Callable[[Progress], None] | None = None) -> None:
    if not plan.erasures:
        return
    memory.healing(lambda: _save_tombstones(memory, plan))
    report = Recorder(memory).catch_up(progress=progress, thorough=True)
    for erasure in plan.erasures:
        if failures := [problem.reason for problem in report.problems if problem.path == erasure.workspace.path]:
            raise UserError(_("Not everything is erased yet: {cause}").format(cause=failures[0]))
        if memory.brain(erasure.workspace).vanished and not memory.catalog.items(
            "brain = ? AND kind != 'note' LIMIT 1", erasure.workspace.id
        ):
            with memory.writing():  # only tombstones are left, and there is no loss to report any more
                memory.placement.put_back(erasure.workspace)


def _save_tombstones(memory: Memory, plan: ForgetPlan) -> None:
    with memory.writing() as transaction:
        for erasure in plan.erasures:  # a brain that refuses does so before anything is forgotten
            transaction.brain(erasure.workspace)
        for erasure in plan.erasures:
            transaction.save_tombstone(erasure.workspace, erasure.tombstone)
        transaction.erase_cache()


def _whole(memory: Memory, workspace: Workspace, items: list[Item], sessions: set[str]) -> Erasure:
    """`items` go whole, and so does all that the `sessions` have said until now."""
    now = memory.clock.now()
    erasure = Erasure(workspace, Tombstone(time=now))
    tombstone = erasure.tombstone
    ends = dict.fromkeys(sorted(sessions), now)
    titles = set()
    for item in items:
        if item.kind == "pin":
            tombstone.ids.append(pin_key(item.id))
            erasure.pins += 1
            continue
        pack = load_pack(memory, item)
        scope = id_scope(item.host, item.session)
        tombstone.ids += [scope + id for message in pack.messages for id in (message.id, *message.joined)]
        tombstone.ids += [scope + action.id for action in pack.actions]
        erasure.messages += item.messages
        if item.session in ends:
            ends[item.session] = max(ends[item.session], item.end)
        else:  # times also catch the old plugin's copies, which have no ids
            tombstone.stretches.append(Stretch(item.session, *_own_times(memory, item)))
        if not pack.follows or item.session in sessions:
            titles.add(item.title)
    tombstone.stretches += [Stretch(session, 0, end) for session, end in ends.items()]
    # A host's title retells the first prompt, and forks inherit it.
    query = "SELECT DISTINCT host, session FROM items WHERE brain = ? AND title IN (SELECT value FROM json_each(?))"
    starts = {(item.host, item.session) for item in items}
    same = memory.catalog.rows(query, workspace.id, sorted(titles))
    tombstone.ids += [title_key(*key) for key in same if key in starts or len(sessions) < 2]
    erasure.titles = list(dict.fromkeys(item.title for item in items))
    return erasure


def _own_times(memory: Memory, item: Item) -> tuple[int, int]:
    """The pack's times, less any moment that it shares with a neighbour."""
    others = [i for i in memory.catalog.of_session(item.session) if i.brain == item.brain and i.id != item.id]
    start = max([item.start, *(other.end + 1 for other in others if other.start <= item.start)])
    return start, min([item.end, *(other.start - 1 for other in others if other.start > item.start)])


def _plan(memory: Memory, erasures: list[Erasure]) -> ForgetPlan:
    untouched = []
    for erasure in erasures:
        sessions = [stretch.session_id for stretch in erasure.tombstone.stretches]
        logs = memory.catalog.logs("session IN (SELECT value FROM json_each(?))", sessions)
        untouched += [log.path for log in logs if os.path.exists(log.path)] + _other_files(memory, erasure.workspace)
    return ForgetPlan(erasures, untouched)


class _TextSearch:
    def __init__(self, memory: Memory, workspace: Workspace, pattern: re.Pattern[str]) -> None:
        self._memory = memory
        self._workspace = workspace
        self._pattern = pattern
        self.erasure = Erasure(workspace, Tombstone(time=memory.clock.now()))

    def in_brain(self) -> None:
        brain = self._memory.brain(self._workspace)
        erasure = self.erasure
        for item in self._memory.catalog.items("brain = ? AND kind != 'note' ORDER BY start", self._workspace.id):
            if item.kind == "pin":
                texts = {None: item.body} | dict(enumerate(item.tags))
                erasure.pins += any([self._mark(pin_key(item.id, n), text) for n, text in texts.items()])  # noqa: C419
                continue
            pack = load_pack(self._memory, item)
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
        for log in self._memory.catalog.logs("brain = ?", self._workspace.id):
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


def _notes(memory: Memory, workspace: Workspace, pattern: re.Pattern[str]) -> list[str]:
    notes = memory.catalog.items("brain = ? AND kind = 'note'", workspace.id)
    holding = [note for note in notes if pattern.search(note.title) or pattern.search(note.body)]
    return list(dict.fromkeys(os.path.join(workspace.path, note.file.removeprefix("note:")) for note in holding))


def _other_files(memory: Memory, workspace: Workspace) -> list[str]:
    """The old plugin's store, damaged files set aside, a sync tool's conflict copies, and a brain left behind."""
    store = plugin.store_folder(memory, workspace.path)
    folder = memory.brain(workspace).folder
    paths = [os.path.join(store, name) for name in ("packages", "episodes.json", "pins.json", "records", ".trash")]
    paths += [str(folder.path / name) for name in (SET_ASIDE, *folder.names()) if not is_record(name)]
    if workspace.in_data_folder and any(map(is_record, BrainFolder(Path(store)).names())):
        paths.append(store)
    return [path for path in paths if os.path.exists(path)]


def _some(texts: list[str], indent: str) -> list[str]:
    more = [_("and {count:,} more").format(count=len(texts) - NAMED)] if len(texts) > NAMED else []
    return [indent + text for text in (*texts[:NAMED], *more)]
