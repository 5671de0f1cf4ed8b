"""Reading one session, pack, pin or note, and going back to the session behind it."""

import os

from app.core.hosts import HOSTS
from app.core.operations.access import Access, Requester
from app.core.operations.memory import Memory
from app.core.operations.pins.origins import Origins
from app.core.recall import reading
from app.core.results import Expansion, Reading
from app.core.system.platform import shell_line_in


def read(
    memory: Memory,
    requester: Requester,
    id: str,
    cursor: str | None = None,
    *,
    chars: int | None = None,
    json_bytes: int | None = None,
    with_work: bool = False,
) -> Reading:
    """The text from `cursor` on, up to a number of characters and to a size as JSON. The work counts towards both."""

    def read_item(access: Access) -> Reading:
        store = memory.store
        workspaces = access.readable()
        result = reading.read(store, workspaces, id, cursor, chars=chars, json_bytes=json_bytes, with_work=with_work)
        if result.id and result.messages[0].role == "pin":
            result.origin = Origins(store, workspaces).place_of(reading.find_item(store.catalog, workspaces, result.id))
        return result

    return memory.read(requester, read_item)


def expand(
    memory: Memory,
    requester: Requester,
    id: str,
    cursor: str | None = None,
    *,
    chars: int | None = None,
    count: int | None = None,
    json_bytes: int | None = None,
) -> Expansion:
    """The original events behind a pack, with reasoning and tools. `count` limits their number."""

    def expand_pack(access: Access) -> Expansion:
        return reading.expand(
            memory.store,
            access.readable(),
            id,
            cursor,
            chars=chars,
            count=count,
            json_bytes=json_bytes,
            only_of=None if access.sees_linked_originals else access.own,
        )

    return memory.read(requester, expand_pack)


def resume_command(memory: Memory, host: str, session: str) -> str | None:
    """The shell command that continues a session. None if its host has no such command, or has deleted the session."""
    if host not in HOSTS:
        return None
    for log in memory.store.catalog.logs.of_session(host, session):
        arguments = HOSTS[host].resume_arguments(log.path, session)
        workspace = memory.store.registry.by_id(log.brain)
        if arguments and workspace:
            folder = log.cwd if os.path.isdir(log.cwd) else workspace.path
            return shell_line_in(folder, arguments)
    return None
