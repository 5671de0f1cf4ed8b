"""Invents Pi's entries."""

from datetime import UTC, datetime

START = 1_750_000_000_000


def iso(second):
    return datetime.fromtimestamp(START / 1000 + second, UTC).isoformat()


def header(cwd, session="p1", second=0, **fields):
    return {"type": "session", "version": 3, "id": session, "timestamp": iso(second), "cwd": str(cwd)} | fields


def entry(second, type, **fields):
    """Its parent is the entry of the second before."""
    return {"type": type, "id": f"{second:08x}", "parentId": f"{second - 1:08x}", "timestamp": iso(second)} | fields


def message(second, role, content, **fields):
    made = START + second * 1000
    return entry(second, "message", message={"role": role, "content": content, "timestamp": made} | fields)


def text(words):
    return {"type": "text", "text": words}


def call(name, **arguments):
    return {"type": "toolCall", "id": "call_0", "name": name, "arguments": arguments}
