"""Keeps a question that was put to memory from being found as the answer to the next search.

In a turn that searched memory, the words searched for are marked as echoes in the prompt, with the rest of a question
that has them. They are marked in the replies too, unless the search found something. Marked words are not indexed.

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
# A sentence with its end. A full stop inside a name, as in "app.py", ends none.
_SENTENCE = re.compile(r"[^。！？!?\n]+?(?:[。！？!?]+|\.(?=\s)|$)", re.MULTILINE)
_ASKS = re.compile(
    r"[?？]$|[吗呢]$|来着|记得|怎么|^\s*(?:do you remember|remind me|what|which|how|when)\b", re.IGNORECASE
)
# A longer sentence says more than its question.
MAX_QUESTION_CHARS = 200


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
        marks = find_marks(message.text, terms)
        return tuple(_with_questions(message.text, marks) if message.role == "user" else marks)


def _with_questions(prompt: str, marks: list[TextRange]) -> list[TextRange]:
    """Widen the marks to the questions that they are in, because an agent often searches for only some of their words.

    A prompt that is just one question is marked even if the agent searched for a translation of it.
    """
    sentences = [sentence for sentence in _SENTENCE.finditer(prompt) if sentence[0].strip()]
    widened = set(marks)
    for sentence in sentences:
        if len(sentence[0]) > MAX_QUESTION_CHARS or not _ASKS.search(sentence[0]):
            continue
        inside = {mark for mark in marks if sentence.start() <= mark[0] < sentence.end()}
        if inside or len(sentences) == 1:
            widened = (widened - inside) | {sentence.span()}
    return sorted(widened)
