"""Understands a question: its time phrase, its intensity, its quotations and the words that carry it."""

import re
from datetime import date

from msgspec import Struct

from app.core import limits
from app.core.clock import DayRange
from app.core.errors import UserError
from app.core.i18n import _
from app.core.recall.time_phrases import find_time_phrase
from app.core.text.marks import LITERAL
from app.core.text.terms import CJK, analyzer, normalized, parts_of, simplified, terms_of
from app.core.text.vocabulary import EVERYDAY_CHINESE, EVERYDAY_WORDS, FUNCTION_CHARACTERS

_THOROUGH = re.compile(
    r"仔细地?|完整地|完整(?!性|的)|别漏掉?|不要漏掉?|好好(?:想|找|回忆)+|\b(?:carefully|thoroughly)\b", re.IGNORECASE
)
_ASKING_CHINESE = re.compile(
    "上一?[次回]|那一?[次回天]|之前|以前|先前|当时|曾经|来着|还?记不记得|还?记得|想一?想|想得?起来?|回[忆想](?:一下)?"
    "|[找查搜看]一下|找找|查查|帮我|请问|告诉我|[说问聊提讲]到?过|[说问聊提讲]的|讨论[过的]|提到|聊了|说了|问了|做了|干了|做过"
    "|那个|这个|那些|这些|那件事|的事情?|我们|咱们|你们|有没有|是不是|是否|为什么|什么时候|什么样?|怎么样?|怎样|如何|为何|多少"
    "|哪一?[个些里儿种年位]|一下|关于|啥|咋|谁"
)
_ASKING_ENGLISH = re.compile(
    r"\b(?:(?:do|can|could) you (?:still )?(?:remember|recall|find|tell me)|remind me|last time|that time|earlier"
    r"|previously|(?:(?<=we )|(?<=i )|(?<=you ))(?:ever |once )?(?:(?:talk|chat|work)(?:t?ed)? (?:about|on)"
    r"|discuss(?:ed)?|mention(?:ed)?|ask(?:ed)?|said|say|told|tell)|^\W*(?:remember|recall)|happened)\b",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'(?<![A-Za-z0-9=(])"([^"\n]+)"|“([^”\n]+)”')
_PIECES = re.compile(rf"([{CJK}]+)|[^\W_{CJK}]+(?:[_./\\-]+[^\W_{CJK}]+)*(?:\+\+|#)?")
MOST_CLUES = 48
PASTED_WORDS = 6
"""With this many words outside them, quotation marks may just be part of a pasted error message."""


class Clue(Struct, frozen=True):
    """A word or a Chinese character that a hit should have."""

    term: str
    """Its rarity is the clue's weight."""
    shown_by: tuple[str, ...]
    """Any of these terms shows that it is there."""
    weight: float = 1.0
    is_name: bool = False


class Question(Struct):
    terms: dict[str, float] = {}
    """With their weights in ranking."""
    clues: list[Clue] = []
    quotations: list[str] = []
    words: list[str] = []
    days: DayRange | None = None
    phrase: str = ""
    undated: str = ""
    thorough: bool = False

    @property
    def is_only_time(self) -> bool:
        return bool(self.days) and not self.quotations and all(clue.weight < 1 for clue in self.clues)

    @property
    def marked_terms(self) -> frozenset[str]:
        """What to highlight: no single Chinese characters, unless they stand alone in the question."""
        shown = {term for clue in self.clues for term in clue.shown_by if self.terms.get(term, 1) > 0.5}
        return frozenset(shown | {LITERAL + quotation for quotation in self.quotations})


def understand(query: str, today: date, *, with_time: bool = True) -> Question:
    if len(query) > limits.QUERY_CHARS:
        raise UserError(_("A query holds at most {limit:,} characters. Shorten it.").format(limit=limits.QUERY_CHARS))
    if not query.strip():
        raise UserError(_("The query is empty. Give some words to look for."))
    question = Question(undated=query)
    unquoted = _QUOTED.sub(lambda match: " " * len(match[0]), query)
    if with_time and (phrase := find_time_phrase(unquoted, today)):
        question.days, question.phrase = phrase.days, query[phrase.start : phrase.end].strip()
        question.undated = f"{query[: phrase.start].strip()} {query[phrase.end :].strip()}".strip()
    text = normalized(question.undated)
    question.quotations = [q for match in _QUOTED.finditer(text) if (q := (match[1] or match[2]).strip())]
    rest = _QUOTED.sub(" ", text)
    rest, count = _THOROUGH.subn(" ", rest if rest.isascii() else simplified(rest))
    question.thorough = count > 0
    _collect(question, " ".join([_ASKING_CHINESE.sub(" ", _ASKING_ENGLISH.sub(" ", rest)), *question.quotations]))
    if not (question.clues or question.days or question.quotations):
        _collect(question, text)  # the asking words are all there is, so they are meant
        if not question.clues:
            question.quotations = [text.strip()]
    return question


def _collect(question: Question, text: str) -> None:
    clues: dict[str, Clue] = {}
    is_shouting = text.isupper() or text.istitle()
    for match in _PIECES.finditer(text):
        if match[1]:
            found = _chinese_clues(question, simplified(match[1]))
        else:
            opens_sentence = text[: match.start()].rstrip()[-1:] in ("", ".", "?", "!", ":")
            found = _word_clues(question, match[0], capital_counts=not opens_sentence and not is_shouting)
        if found:
            question.words.append(match[0].strip("".join(FUNCTION_CHARACTERS)) or match[0])
        clues |= {" ".join(clue.shown_by): clue for clue in found}
    question.clues, question.words = list(clues.values()), list(dict.fromkeys(question.words))


def _word_clues(question: Question, word: str, capital_counts: bool) -> list[Clue]:
    terms = terms_of(word)
    parts = analyzer().analyze(" ".join(parts_of(word)) if word.isascii() else word)
    wholes = tuple(term for term in terms if term not in parts)
    if word.endswith(("++", "#")):
        terms = parts = [max(terms, key=len)]
        wholes = ()
    weight = 0.5 if _is_everyday(word) else 1.0
    for term in terms:
        question.terms[term] = 1.0 if len(parts) == 1 or term in wholes else 0.6
    is_name = weight == 1 and (word != word.lower() if capital_counts else word[1:] != word[1:].lower())
    return [Clue(part, (part, *wholes), weight, is_name) for part in parts or wholes]


def _is_everyday(word: str) -> bool:
    lower = word.lower()
    return any(lower.removesuffix(ending) in EVERYDAY_WORDS for ending in ("", "s", "d", "ed", "ing"))


def _chinese_clues(question: Question, run: str) -> list[Clue]:
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    clues = []
    for at, character in enumerate(run):
        if character in FUNCTION_CHARACTERS:
            continue
        around = tuple(pairs[max(at - 1, 0) : at + 1])
        is_alone = all(not FUNCTION_CHARACTERS.isdisjoint(pair) for pair in around)
        question.terms[character] = max(question.terms.get(character, 0), 1.0 if is_alone else 0.3)
        for pair in around:
            question.terms[pair] = 1.0 if FUNCTION_CHARACTERS.isdisjoint(pair) else 0.5
        weight = 0.5 if not EVERYDAY_CHINESE.isdisjoint(around) else 1.0
        clues.append(Clue(character, (character,) if is_alone else around, weight))
    return clues
