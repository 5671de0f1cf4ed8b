"""Digests of the texts that vectors are made from. A source is one whole message, title, pin or note."""

import zlib
from collections.abc import Iterable

from app.core.store.passages import Passage, PassagePlace


class Sources:
    """The sources of one item. A digest changes with the source's text, place and time."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._digests: dict[tuple[int, int], int] = {}
        for passage in passages:
            place = PassagePlace.unpacked(passage.packed_place)
            kind, position, _chunk = place
            if not place.is_action:
                data = f"{passage.packed_place} {passage.time} {passage.text}".encode(errors="replace")
                self._digests[kind, position] = zlib.crc32(data, self._digests.get((kind, position), 0))
        # The digest of all of them together.
        self.content = zlib.crc32(repr(self._digests).encode())

    def digest_at(self, packed_place: int) -> int | None:
        """The digest of the source that has this place, if there is one."""
        kind, position, _chunk = PassagePlace.unpacked(packed_place)
        return self._digests.get((kind, position))
