"""Keeps the title in each pack's item the same as its session's."""

from app.core.store.catalog import Catalog
from app.core.store.catalog.sessions import SessionKey
from app.core.store.sessions.order import in_order


def update_session(catalog: Catalog, key: SessionKey) -> None:
    """Give all of a session's items its title: the earliest of those with the highest rank."""
    packs = in_order(catalog.sessions.packs(key))
    if packs:
        best = max(packs, key=lambda pack: pack.title_rank)
        catalog.sessions.set_title(key, best.own_title)
