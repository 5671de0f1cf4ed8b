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


def endings(host, log):
    """Return the outcome of each tool's result, or "refused"."""
    return ["refused" if result.refused else result.outcome for result in events(host, log, "tool-result")]


def changed_lines(host, log):
    return [result.changed_lines for result in events(host, log, "tool-result") if result.changed_lines]


def model_calls(host, *logs):
    """Return the model and the tokens of each request. An event replaces an earlier one that has its id."""
    latest = {event.id: event for log in logs for event in events(host, log, "usage")}
    return [(event.name, event.usage) for event in latest.values()]


def branches(host, log):
    return [event.text for event in events(host, log, "branch")]


def reported_output_tokens(machine):
    assert machine.ask("sync")["problems"] == []
    workspaces = machine.ask("report", "--all", "--from", "2025-01-01", "--to", "2026-12-31")["workspaces"]
    return sum(row["output"] for workspace in workspaces for row in workspace["tokens"])
