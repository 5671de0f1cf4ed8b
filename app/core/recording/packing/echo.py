"""Keeps a question that was put to memory from being found as the answer to the next search.

In a turn that searched memory, the words searched for are marked as echoes in the prompt. They are marked in the
replies too, unless the search found something. Marked words are not indexed.

These records are saved as JSON arrays with a log's read position, so the order of their fields must not change.
"""

import re

from msgspec import Struct

from app.core.hosts.base import LogEvent
from app.core.records import Message, TextRange
from app.core.text.marks import find_marks
from app.core.text.secrets.redact import redact
from app.core.text.terms import terms_of

# A turn remembers its prompt and this many of its latest replies.
MAX_REPLIES = 13
MAX_QUERY_CHARS = 2000
# Matches `found": true` in the result of a search, also where that JSON is quoted in a string: `found\":true`.
FOUND_FLAG = re.compile(r'found\\?": ?true')
# The flag is looked for only in this many characters at the start of a result.
FOUND_FLAG_WITHIN_CHARS = 400


class MessageRef(Struct, array_like=True):
    """Where a message is stored."""

    pack_id: str
    message_id: str


class Search(Struct, array_like=True):
    """One call of a tool that searches memory."""

    call_id: str
    terms: list[str]
    found: bool = False


class Turn(Struct, array_like=True):
    """A prompt, with the replies and the searches of memory that followed it."""

    # The prompt, then the latest replies.
    messages: list[MessageRef]
    searches: list[Search] = []

    def add_reply(self, reply: MessageRef) -> None:
        if reply in self.messages:
            return
        self.messages.append(reply)
        if len(self.messages) > 1 + MAX_REPLIES:
            del self.messages[1]  # the oldest reply

    def add_search(self, call_id: str, query: str) -> None:
        terms = terms_of(redact(query)[:MAX_QUERY_CHARS])
        self.searches.append(Search(call_id, sorted(set(terms))))

    def add_result(self, result: LogEvent) -> bool:
        """Take note of a tool's result. Return whether it shows that one of this turn's searches found something."""
        for search in self.searches:
            awaits_result = search.call_id == result.call_id and not search.found
            if awaits_result and FOUND_FLAG.search(result.text, 0, FOUND_FLAG_WITHIN_CHARS):
                search.found = True
                return True
        return False

    def echoes_in(self, message: Message) -> tuple[TextRange, ...]:
        """Return the ranges to mark in one of this turn's messages."""
        terms = {term for search in self.searches for term in search.terms}
        if message.role == "assistant":
            terms -= {term for search in self.searches if search.found for term in search.terms}
        return tuple(find_marks(message.text, terms))
