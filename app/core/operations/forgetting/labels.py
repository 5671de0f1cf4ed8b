"""Decides which of the titles and stars that the person gave are erased.

A tombstone erases labels up to a time. That also reaches those in a backup, an export or on another machine.
"""

from collections.abc import Sequence, Set
from typing import get_args

from app.core.records import LabelKind, Tombstone
from app.core.store.catalog import Catalog
from app.core.store.catalog.items import Item
from app.core.store.catalog.sessions import SessionKey
from app.core.store.tombstones import label_key
from app.core.text.phrase import Phrase


def erase_with_items(
    catalog: Catalog, brain: str, tombstone: Tombstone, items: Sequence[Item], sessions: Set[str]
) -> None:
    """Add to the tombstone the labels of the `sessions`, and of any other that has no packs besides `items`."""
    erased_ids = {item.id for item in items}
    keys = {item.session_key for item in items if item.kind == "pack"}
    keys = {key for key in keys if erased_ids.issuperset(pack.id for pack in catalog.sessions.packs(key))}
    for label in catalog.labels.of_brain(brain):
        if label.session_id in sessions:
            keys.add(SessionKey(brain, label.host, label.session_id))
    for key in sorted(keys):
        for kind in get_args(LabelKind):
            current = catalog.labels.get(key, kind)
            # Another machine's clock may have dated it in the future.
            tombstone.labels[label_key(key.host, key.session, kind)] = max(
                tombstone.time, current.time if current else 0
            )


def erase_with_text(
    catalog: Catalog, brain: str, tombstone: Tombstone, phrase: Phrase, holding_sessions: Set[SessionKey]
) -> list[str]:
    """Add to the tombstone the given titles that hold the phrase, and return them.

    Titles that are not here may hold it too, so these are added as well: those that a later title has replaced, and
    those that another machine has given to one of the `holding_sessions`, whose messages hold the phrase.
    """
    for key in sorted(holding_sessions):
        tombstone.labels[label_key(key.host, key.session, "title")] = tombstone.time
    erased_titles = []
    for label in catalog.labels.of_brain(brain):
        if label.kind != "title":
            continue
        last_erased_time = label.time - 1
        if phrase.ranges_in(label.title, guess=True, may_be_cut=True):
            last_erased_time = max(label.time, tombstone.time)
            erased_titles.append(label.title)
        tombstone.labels[label_key(label.host, label.session_id, "title")] = last_erased_time
    return erased_titles
