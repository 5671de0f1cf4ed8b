"""Reads how a tool call ended, what it changed, and the tokens of a request, in Pi and in OpenClaw."""

import re
from typing import Any

import msgspec

from app.core.hosts.endings import Ending
from app.core.hosts.model_calls import count_in, tokens_of
from app.core.hosts.pi.schema import Details, Message, decode_details
from app.core.records import Tokens

# The last line of the error of a call that was refused or interrupted.
_NOT_FINISHED = re.compile(
    r"""
    Command [ ] aborted
    | (?: This [ ] operation [ ] was | Operation ) [ ] aborted
    | Tool [ ] execution [ ] was [ ] blocked
    | Skipped [ ] due [ ] to [ ] queued [ ] user [ ] message\.
    | \[openclaw\] [ ] missing [ ] tool [ ] result .*
    """,
    re.VERBOSE,
)
_EDITED_PATH = re.compile(r"Successfully replaced .*? in (.+?)\.(?: Changed \d+ characters.*)?$", re.MULTILINE)
# A line of an edit's diff has its sign, and then its number.
_CHANGED_LINE = re.compile(r"^([+-]) *\d", re.MULTILINE)


def details_of(message: Message) -> Details:
    """Return what a built-in tool has noted. An extension's tool may note anything, which is ignored."""
    try:
        return decode_details(message.details) or Details()
    except msgspec.ValidationError:
        return Details()


def ending(text: str, *, is_error: bool | None) -> Ending:
    """Pi flags a command whose exit code is not 0 as an error."""
    if not is_error:
        return "" if is_error is None else "passed"
    return "refused" if _NOT_FINISHED.fullmatch(text.rpartition("\n")[2]) else "failed"


def own_command_ending(message: Message) -> Ending:
    """Return how a command ended that the person ran."""
    if message.cancelled:
        return "refused"
    if message.exit_code is None:
        return ""
    return "failed" if message.exit_code else "passed"


def changed_lines(text: str, details: Details) -> dict[str, tuple[int, int]] | None:
    edited = _EDITED_PATH.match(text)
    if not edited or not details.diff:
        return None
    signs = _CHANGED_LINE.findall(details.diff)
    return {edited[1]: (signs.count("+"), signs.count("-"))}


def tokens_in(usage: Any) -> Tokens | None:
    return tokens_of(
        uncached=count_in(usage, "input"),
        output=count_in(usage, "output"),
        cache_read=count_in(usage, "cacheRead"),
        cache_write=count_in(usage, "cacheWrite"),
    )
