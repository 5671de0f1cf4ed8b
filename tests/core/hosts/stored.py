"""What tests of the hosts' readers ask of a machine."""

from app.core.hosts import HOSTS
from app.core.hosts.reading.reader import LogReader
from app.core.operations.memory import Memory
from app.core.operations.reading import resume_command
from app.core.system.folders import Folders


def said(machine):
    """Sync, and return the session, role and text of each stored message."""
    assert machine.ask("sync")["problems"] == []
    return [(row["sessionId"], row["role"], row["text"]) for row in machine.exported()]


def said_texts(machine):
    return [text for _session, _role, text in said(machine)]


def events(host, log, *kinds):
    """Return a log's events of these kinds, with all detail."""
    reader = LogReader(HOSTS[host], str(log), HOSTS[host].header(str(log)), detail=True)
    return [event for event in reader.events() if event.kind in kinds]


def resume_line(host, session):
    memory = Memory(Folders.of_user())
    try:
        return resume_command(memory, host, session)
    finally:
        memory.close()
