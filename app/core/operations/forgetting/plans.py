"""Plans what to erase: the tombstones to write, and a description for the person to confirm."""

from collections.abc import Sequence

from msgspec import Struct

from app.core.errors import UserError
from app.core.i18n import _, ngettext
from app.core.operations.access import Scope
from app.core.operations.forgetting.text_search import TextSearch
from app.core.operations.forgetting.untouched import host_logs, note_files, stray_files, unread_brains
from app.core.operations.forgetting.whole_items import tombstone_for
from app.core.operations.memory import Memory
from app.core.recall.reading import find_item
from app.core.records import Tombstone
from app.core.store.catalog.items import Item
from app.core.store.store import Store
from app.core.store.workspaces import Workspace
from app.core.text.phrase import Phrase

# How many titles or files a list in a description names. The rest are only counted.
MAX_LISTED = 8


class Erasure(Struct):
    """What is erased from one workspace."""

    workspace: Workspace
    tombstone: Tombstone
    titles: list[str] = []
    messages: int = 0
    pins: int = 0
    # These two are counted only when a text is erased. The names are those of branches and models.
    actions: int = 0
    names: int = 0


class ForgetPlan(Struct):
    """What `erasing.forget` will erase, and what it will leave."""

    erasures: list[Erasure]
    # Files that are not ours to change, and that hold what is forgotten or may hold it.
    untouched: list[str]
    # Whether a text is erased from messages and pins, which otherwise stay.
    is_text: bool = False

    def describe(self) -> str:
        """Return what will be erased and what will not, for the person to confirm."""
        lines = [self._heading()]
        for erasure in self.erasures:
            lines.append(f"  {erasure.workspace.path}: {_describe_amount(erasure)}")
            lines += _short_list(erasure.titles, indent="    ")
        if self.untouched:
            lines.append(_("Left alone, and may still hold it:"))
            lines += _short_list(self.untouched, indent="  ")
        return "\n".join(lines)

    def _heading(self) -> str:
        if not self.erasures:
            return _("Nothing stored holds it.")
        if self.is_text:
            return _("The text will be erased for good from:")
        return _("This will be erased for good:")


def plan_session(memory: Memory, scope: Scope, session: str, *, anywhere: bool = False) -> ForgetPlan:
    """Plan to erase a session. With `anywhere`, it is also looked for outside the scope's workspace."""

    def plan() -> ForgetPlan:
        workspaces = _workspaces(memory.store, scope, with_others=anywhere)
        return _plan_session(memory.store, workspaces, session)

    return memory.maintain(plan)


def plan_pack(memory: Memory, scope: Scope, id: str, *, anywhere: bool = False) -> ForgetPlan:
    """Plan to erase a pack or a pin. With `anywhere`, it is also looked for outside the scope's workspace."""

    def plan() -> ForgetPlan:
        workspaces = _workspaces(memory.store, scope, with_others=anywhere)
        return _plan_pack(memory.store, workspaces, id)

    return memory.maintain(plan)


def plan_text(memory: Memory, scope: Scope, text: str, *, anywhere: bool = False) -> ForgetPlan:
    """Plan to erase a text, in any form that a search would take for it.

    With `anywhere`, a folder that lies in no known workspace stands for all of them.
    """

    def plan() -> ForgetPlan:
        workspace = scope.workspace(memory.store)
        is_outside = workspace is not None and not workspace.is_registered
        workspaces = _workspaces(memory.store, scope, with_others=anywhere and is_outside)
        plan = _plan_text(memory.store, workspaces, text)
        plan.untouched = list(dict.fromkeys(plan.untouched + unread_brains(memory)))
        return plan

    return memory.maintain(plan)


def plan_everything(memory: Memory, scope: Scope) -> ForgetPlan:
    """Plan to erase all packs and pins of one workspace."""
    return memory.maintain(lambda: _plan_everything(memory.store, scope.access(memory).own))


def _workspaces(store: Store, scope: Scope, *, with_others: bool) -> list[Workspace]:
    """Return the workspaces to look in, starting with the scope's own."""
    workspace = scope.workspace(store)
    if workspace is None:
        return store.registry.all()
    if not with_others:
        return [workspace]
    others = [other for other in store.registry.all() if other.id != workspace.id]
    return [workspace, *others]


def _plan_session(store: Store, workspaces: Sequence[Workspace], session: str) -> ForgetPlan:
    session_items = store.catalog.items.of_session(session)
    erasures = []
    for workspace in workspaces:
        items = [item for item in session_items if item.brain == workspace.id]
        if items or session in _labelled_sessions(store, workspace):
            erasures.append(_whole_erasure(store, workspace, items, sessions={session}))
    if not erasures:
        raise UserError(_("No session has the id {id!r} here. Take an id from a search.").format(id=session[:60]))
    return _plan_of(store, erasures)


def _plan_pack(store: Store, workspaces: Sequence[Workspace], id: str) -> ForgetPlan:
    item = find_item(store.catalog, workspaces, id)
    if item.kind == "note":
        raise UserError(_("That is a note in your own files. Delete it there."))
    owner = store.registry.owner(item.brain)
    return _plan_of(store, [_whole_erasure(store, owner, [item], sessions=set())])


def _plan_everything(store: Store, workspace: Workspace) -> ForgetPlan:
    items = store.catalog.items.packs_and_pins(workspace.id)
    sessions = {log.session for log in store.catalog.logs.of_brain(workspace.id)}
    sessions |= {item.session for item in items if item.session}
    sessions |= _labelled_sessions(store, workspace)
    erasures = []
    if items or sessions:
        erasures.append(_whole_erasure(store, workspace, items, sessions))
    plan = _plan_of(store, erasures)
    plan.untouched += note_files(store, workspace)
    return plan


def _labelled_sessions(store: Store, workspace: Workspace) -> set[str]:
    """Return the sessions with a given title or a star. A sync tool may have brought those before any pack."""
    return {label.session_id for label in store.catalog.labels.of_brain(workspace.id)}


def _plan_text(store: Store, workspaces: Sequence[Workspace], text: str) -> ForgetPlan:
    """Plan to erase a text from `workspaces`. Other workspaces' brains that hold it are listed as untouched."""
    phrase = Phrase(text)
    if not phrase:
        raise UserError(_("Give the text to forget."))
    plan = ForgetPlan(erasures=[], untouched=[], is_text=True)
    chosen_ids = {workspace.id for workspace in workspaces}
    for workspace in store.registry.all():
        search = TextSearch(store, workspace, text)
        if workspace.id not in chosen_ids:
            if _may_hold_text(search):
                plan.untouched.append(str(store.placement.brain(workspace).own.path))
            continue
        plan.untouched += search.search_logs()
        search.search_brain()
        plan.untouched += note_files(store, workspace, phrase)
        if search.tombstone.maskings or search.tombstone.ids or search.given_titles:
            erasure = Erasure(
                workspace,
                search.tombstone,
                titles=search.titles,
                messages=search.messages,
                pins=search.pins,
                actions=search.actions,
                names=len(search.names),
            )
            plan.erasures.append(erasure)
            plan.untouched += stray_files(store, workspace)
    return plan


def _may_hold_text(search: TextSearch) -> bool:
    """Whether the brain holds the text. An unreadable brain counts as holding it, and does not stop the plan."""
    try:
        search.search_brain()
    except (OSError, UserError):
        return True
    return search.has_found_stored_text or bool(search.given_titles)


def _whole_erasure(store: Store, workspace: Workspace, items: list[Item], sessions: set[str]) -> Erasure:
    """Return the erasure of whole packs and pins, and of all that was said in `sessions` until now."""
    return Erasure(
        workspace=workspace,
        tombstone=tombstone_for(store, workspace, items, sessions),
        titles=list(dict.fromkeys(item.title for item in items)),
        messages=sum(item.messages for item in items if item.kind != "pin"),
        pins=sum(item.kind == "pin" for item in items),
    )


def _plan_of(store: Store, erasures: list[Erasure]) -> ForgetPlan:
    """Return a plan of these erasures, with the files that they leave untouched."""
    untouched = []
    for erasure in erasures:
        untouched += host_logs(store, erasure.tombstone)
        untouched += stray_files(store, erasure.workspace)
    return ForgetPlan(erasures, untouched)


def _describe_amount(erasure: Erasure) -> str:
    messages = ngettext("{count:,} message", "{count:,} messages", erasure.messages).format(count=erasure.messages)
    pins = ngettext("{count:,} pin", "{count:,} pins", erasure.pins).format(count=erasure.pins)
    if not erasure.actions and not erasure.names:
        return f"{messages}, {pins}"
    actions = ngettext(
        "{count:,} command, path, error or commit", "{count:,} commands, paths, errors or commits", erasure.actions
    ).format(count=erasure.actions)
    names = ngettext(
        "{count:,} name of a branch or model", "{count:,} names of branches or models", erasure.names
    ).format(count=erasure.names)
    counts = {messages: erasure.messages, pins: erasure.pins, actions: erasure.actions, names: erasure.names}
    return ", ".join(amount for amount, count in counts.items() if count)


def _short_list(texts: list[str], indent: str) -> list[str]:
    """Return a line for each of the first few texts, and one that counts the rest."""
    lines = texts[:MAX_LISTED]
    if len(texts) > MAX_LISTED:
        lines.append(_("and {count:,} more").format(count=len(texts) - MAX_LISTED))
    return [indent + line for line in lines]
