"""Gives each pack's item the title and the star of its session."""

from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.catalog.sessions import SessionKey
from app.core.store.sessions.order import in_order


def update_session(catalog: Catalog, key: SessionKey) -> list[Item]:
    """Update a session's items. Returns those whose `given_title` must change, with the new one, to be indexed anew.

    The title is the one that the person gave, or else the earliest of its packs' titles with the highest rank.
    """
    packs = in_order(catalog.sessions.packs(key))
    if not packs:
        return []
    title_label = catalog.labels.get(key, "title")
    star_label = catalog.labels.get(key, "star")
    given_title = title_label.title if title_label else ""
    best = max(packs, key=lambda pack: pack.title_rank)
    catalog.sessions.update(key, given_title or best.own_title, starred=bool(star_label and star_label.starred))

    outdated = []
    for pack in packs:
        searchable_title = given_title if pack is packs[0] else ""
        if pack.given_title != searchable_title and (item := catalog.items.get(key.brain, pack.id)):
            item.given_title = searchable_title
            outdated.append(item)
    return outdated
