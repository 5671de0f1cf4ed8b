"""Finds a session's packs in the brains that a request may see."""

from collections.abc import Sequence

from app.core.errors import UserError
from app.core.i18n import _
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.sessions.order import in_order
from app.core.store.workspaces import Workspace

# An error message repeats at most this much of an id.
MAX_SHOWN_ID_CHARS = 60


def session_items(catalog: Catalog, workspaces: Sequence[Workspace], id: str) -> list[Item]:
    """The items of the sessions that `id` may name, which is a session's id with or without "<host>/" before it."""
    brains = {workspace.id for workspace in workspaces}
    items = [item for item in catalog.items.of_session(id) if item.brain in brains]
    if items:
        return items
    host, _slash, session = id.partition("/")
    if not session:
        return []
    return [item for item in catalog.items.of_session(session) if item.brain in brains and item.host == host]


def require_one_host(items: Sequence[Item]) -> None:
    """Raise `UserError` if the items belong to different sessions, to which two hosts have given the same id."""
    hosts = sorted({item.host for item in items})
    if len(hosts) > 1:
        session = items[0].session[:MAX_SHOWN_ID_CHARS]
        choices = ", ".join(f"{host}/{session}" for host in hosts)
        raise UserError(_("Several hosts have a session with this id. Name one of: {ids}").format(ids=choices))


def copies_of_session(catalog: Catalog, workspaces: Sequence[Workspace], pack: Item) -> list[Item]:
    """The items of a pack's session in all of the `workspaces`."""
    return [item for item in session_items(catalog, workspaces, pack.session) if item.host == pack.host]


def whole_session(catalog: Catalog, workspaces: Sequence[Workspace], pack: Item) -> list[Item]:
    """All packs of the session that `pack` belongs to, in order and each once.

    Several brains hold a session if it moved to another folder, or was imported. A pack that two of them hold is taken
    from the one that is listed first, unless it has grown further in the other.
    """
    brains = [workspace.id for workspace in workspaces]
    items = sorted(copies_of_session(catalog, workspaces, pack), key=lambda item: brains.index(item.brain))
    by_id: dict[str, Item] = {}
    for item in items:
        chosen = by_id.setdefault(item.id, item)
        if item.start == chosen.start and item.messages > chosen.messages:
            by_id[item.id] = item
    return in_order(list(by_id.values()))
