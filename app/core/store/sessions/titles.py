"""Makes a pack's title. The best of its packs' titles is the title of a session."""

from collections.abc import Sequence
from enum import IntEnum

from app.core.hosts import HOST_LABELS
from app.core.records import Message, Pack
from app.core.text.tags import TITLE_CHARS, choose_tags, one_line
from app.core.text.titles import is_useless_title, title_from

# A session that says nothing is called by its host and this much of the end of its id.
_ID_CHARS = 8


class TitleRank(IntEnum):
    """Where a title comes from. A higher rank makes a better title."""

    SESSION_ID = 0
    COMMIT = 1
    REPLY = 2
    PROMPT = 3
    HOST = 4


def ranked_title(pack: Pack) -> tuple[str, TitleRank]:
    """The best title that a pack offers its session, whichever release stored the pack."""
    if _has_useful_host_title(pack):
        return pack.title, TitleRank.HOST
    if title := _first_title(pack.messages, "user"):
        return title, TitleRank.PROMPT
    if title := _first_title(pack.messages, "assistant"):
        return title, TitleRank.REPLY
    subjects = (action.text.partition(" ")[2] for action in pack.actions if action.kind == "commit")
    if title := next(filter(None, map(title_from, subjects)), ""):
        return title, TitleRank.COMMIT
    host = HOST_LABELS.get(pack.host, pack.host)
    return one_line(f"{host} {pack.session_id[-_ID_CHARS:]}", TITLE_CHARS), TitleRank.SESSION_ID


def prompt_title(messages: Sequence[Message]) -> str:
    """The start of the first prompt that says something, or else of the first such reply, or else of any message."""
    if title := _first_title(messages, "user") or _first_title(messages, "assistant"):
        return title
    first = next((message for message in messages if message.role == "user"), messages[0])
    return one_line(first.text, TITLE_CHARS)


def has_outdated_title(pack: Pack) -> bool:
    """Whether saving the pack would give it another title, as it may if an older release stored it."""
    return not _has_useful_host_title(pack) and pack.title != prompt_title(pack.messages)


def set_title_and_tags(pack: Pack) -> None:
    """Give a pack its tags, and a title unless the host gave one that says something."""
    if not _has_useful_host_title(pack):
        pack.title = prompt_title(pack.messages)
        pack.titled_by_host = False
    prompts = [message.text for message in pack.messages if message.role == "user"]
    replies = [message.text for message in pack.messages if message.role == "assistant"]
    # A session's later packs share the host's title, but may be about anything.
    title_describes_pack = pack.titled_by_host and not pack.follows
    pack.tags = choose_tags(pack.title if title_describes_pack else "", prompts, replies)


def _first_title(messages: Sequence[Message], role: str) -> str:
    titles = (title_from(message.text) for message in messages if message.role == role)
    return next(filter(None, titles), "")


def _has_useful_host_title(pack: Pack) -> bool:
    prompts = (message.text for message in pack.messages if message.role == "user")
    first_prompt = "" if pack.follows else next(prompts, "")
    return pack.titled_by_host and not is_useless_title(pack.title, first_prompt)
