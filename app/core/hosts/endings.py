"""How a tool call ended, as the parsers work it out, and which call a command in the background belongs to."""

from typing import Literal

from app.core.hosts.asking import MAX_OPEN_CALLS, digest
from app.core.hosts.base import LogEvent
from app.core.records import Outcome

# A call is "refused" if it was not allowed or was interrupted. It has no outcome then.
Ending = Outcome | Literal["refused"]


def set_ending(result: LogEvent, ending: Ending) -> None:
    result.refused = ending == "refused"
    result.outcome = "" if ending == "refused" else ending


def with_running_command(running: dict[str, str], name: str, call_id: str) -> dict[str, str]:
    """Add a call, under the digest of the host's name for its command. The oldest are dropped: some never end."""
    key = digest(name)
    others = [entry for entry in running.items() if entry[0] != key]
    return dict([*others, (key, call_id)][-MAX_OPEN_CALLS:])
