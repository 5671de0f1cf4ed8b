"""Keeps a question to memory from becoming the answer to the next one.

In a turn that searched memory, the words searched for are marked in its question, and in its replies unless the
search found something. Marked words are not indexed.
"""

import re

from msgspec import Struct

from app.core.hosts.base import LogEvent
from app.core.records import Message, TextRange
from app.core.text.marks import find_marks
from app.core.text.secrets.redact import redact
from app.core.text.terms import terms_of

MOST_MESSAGES = 12
QUERY_CHARS = 2000
FOUND = re.compile(r'found\\?": ?true')


class Search(Struct, array_like=True):
    call_id: str
    terms: list[str]
    found: bool = False


class Turn(Struct, array_like=True):
    messages: list[tuple[str, str]]
    """The pack and the id of its prompt, and of its latest replies."""
    searches: list[Search] = []

    def add_reply(self, pack: str, id: str) -> None:
        if (pack, id) not in self.messages:
            self.messages[1:] = [*self.messages[1:][-MOST_MESSAGES:], (pack, id)]

    def searched(self, call_id: str, words: str) -> None:
        self.searches.append(Search(call_id, sorted(set(terms_of(redact(words)[:QUERY_CHARS])))))

    def answered(self, result: LogEvent) -> bool:
        """Takes note of a tool's result; true if it is a search of this turn that found something."""
        for search in self.searches:
            if search.call_id == result.call_id and not search.found and FOUND.search(result.text, 0, 400):
                search.found = True
                return True
        return False

    def echoes_in(self, message: Message) -> tuple[TextRange, ...]:
        terms = {term for search in self.searches for term in search.terms}
        if message.role == "assistant":
            terms -= {term for search in self.searches if search.found for term in search.terms}
        return tuple(find_marks(message.text, terms))
