"""Which workspace each session belongs to. Once decided, that holds whatever becomes of the folder or the cache."""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from app.core.system import files, platform
from app.core.system.versioned import Versioned


class Route(Versioned, kw_only=True):
    """One line of the file of routes."""

    host: str
    session_id: str
    # The id of the workspace.
    workspace: str
    # For the part of a session that has moved to another folder, that folder.
    folder: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.host, self.session_id, self.folder


_decode_route = msgspec.json.Decoder(Route).decode


def decode_routes(lines: bytes) -> list[Route]:
    """The routes in some lines of the file, without any line that a crash has cut short."""
    routes = []
    for line in lines.splitlines():
        try:
            routes.append(_decode_route(line))
        except (ValueError, RecursionError):
            continue
    return routes


class Routes:
    """A file of routes that only grows. Of two routes for one session, the later holds."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._workspace_ids: dict[tuple[str, str, str], str] = {}
        # The hosts and ids of the sessions that have a route for a further folder.
        self._moved_sessions: set[tuple[str, str]] = set()
        self._bytes_read = 0

    def workspace_id(self, host: str, session: str, folder: str = "") -> str:
        """The id of the session's workspace, or "" if it has no route yet."""
        self._read_new_lines()
        return self._workspace_ids.get((host, session, folder), "")

    def has_moved(self, host: str, session: str) -> bool:
        self._read_new_lines()
        return (host, session) in self._moved_sessions

    def add(self, routes: Iterable[Route]) -> None:
        """Make these routes durable. The caller holds the writing lock."""
        self._read_new_lines()
        new_routes = [route for route in routes if self._workspace_ids.get(route.key) != route.workspace]
        if not new_routes:
            return
        files.make_private_folder(self.path.parent)
        with open(self.path, "ab") as file:
            has_torn_line = file.tell() > self._bytes_read
            file.write(b"\n" if has_torn_line else b"")
            file.write(msgspec.json.Encoder().encode_lines(new_routes))
            file.flush()
            os.fsync(file.fileno())
        platform.sync_folder(self.path.parent)

    def _read_new_lines(self) -> None:
        try:
            size = os.stat(self.path).st_size
        except FileNotFoundError:
            size = 0
        if size < self._bytes_read:  # The file was deleted or replaced.
            self._workspace_ids = {}
            self._moved_sessions = set()
            self._bytes_read = 0
        if size == self._bytes_read:
            return
        with open(self.path, "rb") as file:
            file.seek(self._bytes_read)
            lines, newline, _unfinished = file.read().rpartition(b"\n")
        self._bytes_read += len(lines) + len(newline)
        for route in decode_routes(lines):
            self._workspace_ids[route.key] = route.workspace
            if route.folder:
                self._moved_sessions.add((route.host, route.session_id))
