"""Shared by the tests of parsers."""

from app.core.hosts import HOSTS
from app.core.hosts.reading.reader import LogReader


def reader_of(host_name, log):
    host = HOSTS[host_name]
    return LogReader(host, str(log.path), host.header(str(log.path)))


def events_of(host_name, log, kind):
    return [event for event in reader_of(host_name, log).events() if event.kind == kind]


def saved_state(host_name, log):
    """Return what the parser keeps in the cache after reading the whole log."""
    reader = reader_of(host_name, log)
    list(reader.events())
    return reader.bookmark().parser


def said(machine):
    machine.run("sync")
    return [(row["role"], row["text"]) for row in machine.exported()]
