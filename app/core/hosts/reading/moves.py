"""Sessions that move to another folder, as with Claude Code's `/cd`.

What happened in each folder that the session moved to is called a part. A part counts as a separate log, named
`<file>#<digest of the folder>`. So it has its own route and read position, and is muted or left out with its own
workspace.
"""

import hashlib
import os
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from app.core.hosts.base import Host, LogEvent, LogHeader, reading_host_file
from app.core.hosts.reading.lines import BATCH_BYTES, LineReader, ReadPosition
from app.core.hosts.reading.passes import Bookmark, LinePass
from app.core.hosts.storage import AppendedLines, Database

# For this many large logs, the search for moves is remembered, so that it can go on where it stopped.
REMEMBERED_SEARCHES = 64


class _Search(Struct):
    """How far a log has been searched for moves."""

    # Up to here the log does not have `Host.move_marker`, so the session has not moved.
    without_marker: ReadPosition = ReadPosition()
    # Once the marker is found, the log is parsed: how far, and the folders of its moves so far.
    bookmark: Bookmark | None = None
    folders: list[str] = []


def part_name(file: str, folder: str) -> str:
    digest = hashlib.blake2b(folder.encode(errors="replace"), digest_size=8).hexdigest()
    return f"{file}#{digest}"


def moved_parts(host: Host, file: str, header: LogHeader) -> dict[str, LogHeader]:
    """Return the headers of a log's parts in other folders, by name. Raises like `Host.header`."""
    return {
        part_name(file, folder): replace(header, cwd=folder, moved=True)
        for folder in _moves(host, file, header)
        if folder != header.cwd
    }


def present_part(host: Host, file: str, header: LogHeader) -> LogHeader:
    """Return the header of the part in which the session is now. Raises like `Host.header`."""
    folders = _moves(host, file, header)
    if not folders or folders[-1] == header.cwd:
        return header
    return replace(header, cwd=folders[-1], moved=True)


class PartFilter:
    """Follows a session from folder to folder, and keeps the events of one part."""

    def __init__(self, header: LogHeader, folder: str) -> None:
        """`folder` is where the session last moved to before the first event, if anywhere."""
        self._header = header
        self.folder = folder
        # The folders that it has moved to in the events seen here.
        self.visited: set[str] = set()

    def own_events(self, events: list[LogEvent]) -> list[LogEvent]:
        own = []
        is_inside = self._is_inside()
        for event in events:
            if event.kind == "move":
                self.folder = event.text
                if event.text:
                    self.visited.add(event.text)
                is_inside = self._is_inside()
            # A moved part gets no title, because the title describes what was done in the first folder.
            elif is_inside and not (self._header.moved and event.kind == "title"):
                own.append(event)
        return own

    def _is_inside(self) -> bool:
        return self.folder == self._header.cwd if self.folder else not self._header.moved


def _moves(host: Host, file: str, header: LogHeader) -> list[str]:
    """Return the folders that the session has moved to, in order."""
    storage = host.storage_of(file)
    if isinstance(storage, Database) and storage.has_moves:
        with reading_host_file(file):
            database_parser = storage.load_parser()
            return database_parser.run_query(file, database_parser.query_moves)
    if not host.move_marker or not isinstance(storage, AppendedLines):
        return []
    with reading_host_file(file):
        is_small = os.path.getsize(file) <= BATCH_BYTES
        if is_small and not _holds(file, host.move_marker):
            return []
        search = _Search() if is_small else _search_of(file)
        if not search.bookmark and not _gains_marker(search, file, host.move_marker):
            return []
        lines = LinePass(storage.load_parser(), file, header, search.bookmark)
        if not lines.resumed:
            search.folders = []
        events: list[LogEvent] = []
        for _step in lines.read_batches(lines.parser, events) if lines.parser else ():
            search.folders += [event.text for event in events if event.kind == "move"]
            search.bookmark = lines.bookmark()
            events.clear()
        return search.folders


def _gains_marker(search: _Search, file: str, marker: bytes) -> bool:
    """Return whether the marker is in the part of the log that was not searched yet."""
    lines = LineReader(file)
    if not lines.continues(search.without_marker):
        search.without_marker = ReadPosition()
    for batch, position in lines.batches(search.without_marker):
        if any(marker in line for line in batch):
            return True
        search.without_marker = position
    return False


def _holds(file: str, marker: bytes) -> bool:
    with open(file, "rb") as opened:
        return marker in opened.read()


@lru_cache(maxsize=REMEMBERED_SEARCHES)
def _search_of(_file: str) -> _Search:
    """Return the remembered search of a file. The cache gives the same object each time, and callers update it."""
    return _Search()
