"""Renaming and starring sessions."""

from app.core import limits
from app.core.errors import UserError
from app.core.i18n import _
from app.core.operations.access import Access, Scope
from app.core.operations.memory import Memory
from app.core.recall.reading import item_with_id
from app.core.recall.sessions.finding import MAX_SHOWN_ID_CHARS, copies_of_session, require_one_host, session_items
from app.core.records import Label, LabelKind
from app.core.results import LabelledSession
from app.core.store.catalog.items import Item
from app.core.store.sessions.labels import edit_label
from app.core.store.store import Store
from app.core.store.workspaces import Workspace, require_recording


def rename(memory: Memory, scope: Scope, id: str, title: str) -> LabelledSession:
    """Give a session a title, which is redacted. `id` is that of the session or of one of its packs."""
    if not title.strip():
        raise UserError(_("A title needs some text."))
    if len(title.strip()) > limits.GIVEN_TITLE_CHARS:
        raise UserError(_("A title holds at most {limit:,} characters.").format(limit=limits.GIVEN_TITLE_CHARS))
    return _label(memory, scope, id, "title", title=title)


def reset_title(memory: Memory, scope: Scope, id: str) -> LabelledSession:
    """Give a session back the title from its host or its own words."""
    return _label(memory, scope, id, "title")


def set_star(memory: Memory, scope: Scope, id: str, *, starred: bool) -> LabelledSession:
    return _label(memory, scope, id, "star", starred=starred)


def _label(
    memory: Memory, scope: Scope, id: str, kind: LabelKind, *, title: str = "", starred: bool = False
) -> LabelledSession:
    """Label the session in the scope's own brain or, with no workspace, in every brain that holds it."""
    store = memory.store

    def change(access: Access) -> LabelledSession:
        with access.writing() as transaction:
            packs = _find_packs(store, access.own_or_all(), id.strip())
            workspaces = [store.registry.owner(brain) for brain in dict.fromkeys(pack.brain for pack in packs)]
            if title or starred:
                workspaces = _recording(workspaces)
            pack = next(pack for pack in packs if pack.brain == workspaces[0].id)
            now = store.clock.now()
            label = Label(host=pack.host, session_id=pack.session, kind=kind, time=now, title=title, starred=starred)
            for workspace in workspaces:
                edit_label(transaction, workspace, label)
            transaction.commit()  # This gives the session's items their title and star.
            pack = transaction.catalog.items.get(pack.brain, pack.id) or pack
        return LabelledSession(pack.session, pack.host, pack.title, pack.starred)

    return memory.change(scope, change)


def _find_packs(store: Store, workspaces: list[Workspace], id: str) -> list[Item]:
    item = item_with_id(store.catalog, workspaces, id)
    if item and item.kind == "pack":
        return copies_of_session(store.catalog, workspaces, item)
    packs = session_items(store.catalog, workspaces, id)
    if not packs:
        message = _("No session has the id {id!r} here. Take an id from a search.")
        raise UserError(message.format(id=id[:MAX_SHOWN_ID_CHARS]))
    require_one_host(packs)
    return packs


def _recording(workspaces: list[Workspace]) -> list[Workspace]:
    """Those of the workspaces in which something new may be stored. Raises `UserError` if there is none."""
    recording = [workspace for workspace in workspaces if workspace.own_link and not workspace.muted]
    if not recording:
        require_recording(workspaces[0])
    return recording
