"""The catalog's small values. They share one table of names and values, and only this module knows the names."""

import os
from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from app.core.errors import Problem
from app.core.store.catalog.database import Database, to_json

# The feeds, in this order: titles that hosts keep outside their logs, the old plugin's store, note files, and a brain
# that came with a project and that the person has accepted.
FeedName = Literal["titles", "plugin", "tree", "accepted"]


class FeedFailure(Struct, frozen=True):
    """Why a feed could not be read into a brain."""

    # The stamp of the feed's files at the time. The feed is tried again when it changes.
    stamp: str
    problem: Problem


MAX_RECORD_TYPE_CHARS = 80


class UnknownRecord(Struct):
    """A type of log record that holds text, but that the host's parser does not know and skips."""

    host: str
    type: str
    # The latest log in which one was met.
    log: str


class _Values:
    """Reads and writes the table of names and values."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _get(self, name: str) -> str:
        values = self._database.column("SELECT value FROM facts WHERE name = ?", name)
        return str(values[0]) if values else ""

    def _get_all(self, prefix: str) -> dict[str, str]:
        """The values whose names start with `prefix`, by the rest of their names."""
        query = "SELECT name, value FROM facts WHERE name >= ? AND name < ?"
        # U+FFFF sorts after the characters in names, so the range covers the names with the prefix.
        rows = self._database.rows(query, prefix, f"{prefix}\uffff")
        return {name.removeprefix(prefix): value for name, value in rows}

    def _put(self, name: str, value: str) -> None:
        self._database.run("REPLACE INTO facts VALUES (?, ?)", name, value)

    def _remove(self, name: str) -> None:
        self._database.run("DELETE FROM facts WHERE name = ?", name)


class CacheState(_Values):
    """What the processes that share the cache need to tell each other."""

    def epoch(self) -> str:
        """A token that changes when the cache loses something: it was emptied, or a log must be read again."""
        return self._get("epoch")

    def renew_epoch(self) -> None:
        self._put("epoch", _new_token())

    def revisions(self) -> dict[str, str]:
        """For each brain, a token that changes whenever its content does. Open windows watch these."""
        return self._get_all("changed:")

    def renew_revision(self, brain: str) -> None:
        self._put(f"changed:{brain}", _new_token())

    def is_erasing(self) -> bool:
        """True from emptying the catalog until the index is empty too, so also if that process was killed."""
        return bool(self._get("erasing"))

    def set_erasing(self, erasing: bool) -> None:
        self._put("erasing", "yes" if erasing else "")

    def holds_redacted_secrets(self) -> bool:
        """Whether secrets that were redacted in stored packs may remain in the cache's files, until it is emptied."""
        return bool(self._get("holds-secrets"))

    def set_holds_redacted_secrets(self) -> None:
        self._put("holds-secrets", "yes")

    def knows_all_brains(self) -> bool:
        """Whether every brain has been read since the cache was created or emptied."""
        return bool(self._get("brains-known"))

    def set_knows_all_brains(self) -> None:
        self._put("brains-known", "yes")

    def has_borrowed_ids(self, session: str) -> bool:
        """Whether the session has messages whose ids are not the host's. See `records.BORROWED`."""
        return bool(self._get(f"borrowed:{session}"))

    def set_has_borrowed_ids(self, session: str) -> None:
        self._put(f"borrowed:{session}", "yes")

    def unknown_records(self) -> list[UnknownRecord]:
        """The types of records with text that the parsers have met and do not know."""
        found = []
        for name, log in sorted(self._get_all("unknown:").items()):
            host, _colon, record_type = name.partition(":")
            found.append(UnknownRecord(host, record_type, log))
        return found

    def note_unknown_record(self, host: str, record_type: str, log: str) -> None:
        self._put(f"unknown:{host}:{record_type[:MAX_RECORD_TYPE_CHARS]}", log)

    def feed_stamp(self, feed: FeedName, brain: str) -> str:
        """The stamp of a feed's files when they were last read into the brain. Empty if they never were."""
        return self._get(f"{feed}:{brain}")

    def feed_stamps(self, feed: FeedName) -> dict[str, str]:
        """The `feed_stamp` of every brain."""
        return self._get_all(f"{feed}:")

    def put_feed_stamp(self, feed: FeedName, brain: str, stamp: str) -> None:
        self._put(f"{feed}:{brain}", stamp)

    def feed_failures(self, feed: FeedName) -> dict[str, FeedFailure]:
        """The feed's failure in each brain where it has failed, by the brain's id."""
        failures = self._get_all(f"failed:{feed}:")
        return {brain: msgspec.json.decode(failure, type=FeedFailure) for brain, failure in failures.items()}

    def put_feed_failure(self, feed: FeedName, brain: str, failure: FeedFailure) -> None:
        self._put(f"failed:{feed}:{brain}", to_json(failure))

    def remove_feed_failure(self, feed: FeedName, brain: str) -> None:
        self._remove(f"failed:{feed}:{brain}")


class NoteTraits(Struct, array_like=True):
    """What the cache keeps about a note besides its item."""

    # "P0", "P1", "P2" or empty.
    priority: str = ""
    # Its time to live, such as "30d" or "never". This and the next two come from the note's `<!-- TTL: … -->` comment.
    ttl: str = ""
    type: str = ""
    pack: str = ""
    # Whether the TTL is only a default, which changes with the priority.
    has_default_ttl: bool = False


_decode_traits = msgspec.json.Decoder(NoteTraits).decode


class NoteTraitsTable(_Values):
    """The traits of each note, stored as one value for each."""

    def of_brain(self, brain: str) -> dict[str, NoteTraits]:
        """The traits of all of a brain's notes, by note id."""
        return {id: _decode_traits(traits) for id, traits in self._get_all(f"note:{brain}:").items()}

    def of_notes(self, brain: str, ids: Iterable[str]) -> dict[str, NoteTraits]:
        """The traits of these notes, by note id. For a few notes, this is quicker than `of_brain`."""
        return {id: _decode_traits(self._get(f"note:{brain}:{id}") or "[]") for id in ids}

    def put(self, brain: str, id: str, traits: NoteTraits) -> None:
        self._put(f"note:{brain}:{id}", to_json(traits))

    def remove(self, brain: str, id: str) -> None:
        self._remove(f"note:{brain}:{id}")


def _new_token() -> str:
    return os.urandom(8).hex()
