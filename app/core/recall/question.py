"""Understands a question: its time phrase, its intensity, its quotations and the words that carry it."""

import re
from datetime import date
from enum import Enum

from msgspec import Struct

from app.core import limits
from app.core.clock import DayRange
from app.core.errors import UserError
from app.core.i18n import _
from app.core.recall.time.phrases import find_time_phrase
from app.core.text.ordinary_english import is_derived, is_everyday, is_ordinary
from app.core.text.terms import CJK, CJK_RUN, analyzer, normalized, parts_of, simplified, terms_of
from app.core.text.vocabulary import EVERYDAY_CHINESE, FUNCTION_CHARACTERS

_THOROUGH = re.compile(
    r"仔细地?[找想查搜看]*|完整地|完整(?![性的])|(?:别|不要)遗?漏掉?|好好[想找]+|好好(?=回忆)|\b(?:carefully|thoroughly)\b",
    re.IGNORECASE,
)
_ASKING_CHINESE = re.compile(
    "那一?[次回天]|之前|以前|先前|当时|曾经|来着|还?记不记得|还?记得|想一?想|想得?起来?|回[忆想]"
    "|[找查搜看]一下|找找|查查|帮我|请问|告诉我|[说问聊提讲谈]到?过|[说问聊提讲]的|讨论[过的了]|提到|[聊说问做干忙谈]了|做过"
    "|那个|这个|那些|这些|那件事|的事情?(?![件务])|我们|咱们|你们|有没有|是不是|是否|为什么|什么时候|什么样?|怎么[样办]?|怎样"
    "|如何|为何|多少|哪一?[个些里儿种年位]|一下|关于|啥|咋|谁"
)
_ASKING_ENGLISH = re.compile(
    r"\b(?:(?:do|can|could) you (?:still )?(?:remember|recall|find|tell me)|remind me|that time|earlier"
    r"|previously|(?:(?<=\bwe )|(?<=\bi )|(?<=\byou ))(?:ever |once )?(?:(?:talk|chat|work)(?:t?ed|ing)? (?:about|on)"
    r"|discuss(?:ed)?|mention(?:ed)?|ask(?:ed)?|said|say|told|tell)|^(?:remember|recall)|happened)\b",
    re.IGNORECASE,
)
_ABOUT_COMMANDS = re.compile(r"\bcommands?\b|\b(?:i|we|you) r[au]n\b|命令|[跑执运]行?[过了的]", re.IGNORECASE)
_ABOUT_EDITS = re.compile(r"\b(?:chang|edit|modifi|touch)(?:e|ed|y)?\b|[改动][过了的]|修改|编辑", re.IGNORECASE)
_THE_LATEST = re.compile(
    r"上一?[次回](?![滚退])|刚才|到哪[里儿]?了|\b(?:last time|(?:leave|left) off|where were we)\b", re.IGNORECASE
)
_WEEKDAY = re.compile(r"\W*(?:mon|tues|wednes|thurs|fri|satur|sun)days?\W*", re.IGNORECASE)
"""On its own it is a word to look for, not a day."""
_QUOTED = re.compile(r'(?<![A-Za-z0-9=(\[{])"([^"\n]+)"|“([^”\n]+)”')
_IN_SINGLE_QUOTES = re.compile(r"['`‘][A-Za-z_-]+['`’]")
_PIECES = re.compile(rf"([{CJK}]+)|[^\W_{CJK}]+(?:[_./\\-]+[^\W_{CJK}]+)*(?:\+\+|#)?")


class Specificity(float, Enum):
    """How sure it is that an answer has a word of the question."""

    EVERYDAY = 0.3
    ORDINARY = 0.8
    UNUSUAL = 1.6
    NAME = 2.5
    QUOTED = 6.0
    """As in `No module named 'yaml'`: all the rest is the same in every such error."""


class Word(Struct):
    """A word in letters, or an identifier."""

    text: str
    parts: list[str]
    """The terms that together show it."""
    wholes: list[str]
    """Terms that each show it alone."""
    telling: Specificity


class Question(Struct):
    terms: dict[str, float] = {}
    """With their weights in ranking."""
    words: list[Word] = []
    runs: list[str] = []
    """Of Chinese characters, simplified."""
    shown_words: list[str] = []
    quotations: list[str] = []
    days: DayRange | None = None
    phrase: str = ""
    undated: str = ""
    thorough: bool = False
    about_latest: bool = False
    """It says "last time", which with nothing else asks for the latest conversations."""
    about_actions: bool = False
    """It asks for a command that was run, or for a change to a file."""

    @property
    def is_only_time(self) -> bool:
        plain = all(word.telling == Specificity.EVERYDAY for word in self.words)
        return (
            (bool(self.days) or self.about_latest)
            and not self.quotations
            and plain
            and not any(map(_says_something, self.runs))
        )


def understand(query: str, today: date) -> Question:
    if len(query) > limits.QUERY_CHARS:
        raise UserError(_("A query holds at most {limit:,} characters. Shorten it.").format(limit=limits.QUERY_CHARS))
    if not query.strip():
        raise UserError(_("The query is empty. Give some words to look for."))
    question = Question(undated=query)
    if not _WEEKDAY.fullmatch(query) and (phrase := find_time_phrase(query, today)):
        question.days = phrase.days
        question.phrase = query[phrase.start : phrase.end].strip()
        question.undated = f"{query[: phrase.start].strip()} {query[phrase.end :].strip()}".strip()
    text = normalized(question.undated)
    question.quotations = [q for match in _QUOTED.finditer(text) if (q := (match[1] or match[2]).strip())]
    rest = CJK_RUN.sub(lambda run: simplified(run[0]), _QUOTED.sub(" ", text))
    rest, count = _THOROUGH.subn(" ", rest)
    question.thorough = count > 0
    question.about_actions = bool(_ABOUT_COMMANDS.search(rest) or _ABOUT_EDITS.search(rest))
    rest, count = _THE_LATEST.subn(" , ", rest)
    question.about_latest = count > 0
    rest = _ASKING_ENGLISH.sub(" , ", rest if rest.isascii() else _ASKING_CHINESE.sub(" ", rest))
    _collect(question, " ".join([rest, *question.quotations]), among_chinese=bool(CJK_RUN.search(text)))
    if not (question.terms or question.days or question.quotations or question.about_latest):
        _collect(question, text, among_chinese=False)  # the asking words are all there is, so they are meant
        if not question.terms:
            question.quotations = [text.strip()]
    if question.phrase.isascii() or any(map(str.isdigit, question.phrase)):
        # A date may also be what was talked about: "the deadline on March 15".
        question.terms = dict.fromkeys(terms_of(question.phrase), 0.3) | question.terms
    return question


def _collect(question: Question, text: str, among_chinese: bool) -> None:
    capitals_tell = not text.isupper() and not (text.istitle() and len(text.split()) > 3)
    for match in _PIECES.finditer(text):
        if match[1]:
            telling = _add_run(question, simplified(match[1]))
        else:
            opens_sentence = text[max(match.start() - 4, 0) : match.start()].rstrip()[-1:] in ("", ".", "?", "!", ":")
            telling = _add_word(question, match[0], capitals_tell and not opens_sentence, among_chinese)
            if telling and _IN_SINGLE_QUOTES.fullmatch(text, max(match.start() - 1, 0), match.end() + 1):
                question.words[-1].telling = Specificity.QUOTED
        shown = match[0].strip("".join(FUNCTION_CHARACTERS))
        if telling and shown not in question.shown_words:
            question.shown_words.append(shown)


def _add_word(question: Question, text: str, capital_tells: bool, among_chinese: bool) -> bool:
    terms = list(dict.fromkeys(terms_of(text)))
    parts = analyzer().analyze(" ".join(parts_of(text)) if text.isascii() else text)
    if text.endswith(("++", "#")):
        terms = parts = terms[-1:]
    if not terms or any(word.text == text for word in question.words):
        return False
    wholes = [term for term in terms if term not in parts]
    telling = _telling(text, parts, capital_tells, among_chinese)
    for term in terms:
        weight = 0.6 if wholes and term in parts else 0.7 if telling == Specificity.EVERYDAY else 1.0
        question.terms[term] = max(question.terms.get(term, 0), weight)
    question.words.append(Word(text, parts or wholes, wholes[:], telling))
    return True


def _telling(text: str, parts: list[str], capital_tells: bool, among_chinese: bool) -> Specificity:
    if text.isdigit():
        return Specificity.UNUSUAL if len(text) > 2 else Specificity.ORDINARY
    is_prose = text.replace("-", "").isalpha() and text[1:] == text[1:].lower()
    if not is_prose:
        return Specificity.NAME
    if parts and all(map(is_ordinary, parts)):
        if (text[0].isupper() and capital_tells) or among_chinese:
            return Specificity.UNUSUAL
        return Specificity.EVERYDAY if all(map(is_everyday, parts)) else Specificity.ORDINARY
    if (text[0].isupper() and capital_tells) or among_chinese:
        return Specificity.NAME
    return Specificity.ORDINARY if is_derived(text.lower()) else Specificity.UNUSUAL


def _add_run(question: Question, run: str) -> bool:
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    weights = {}
    for at, character in enumerate(run):
        if character not in FUNCTION_CHARACTERS:
            around = pairs[max(at - 1, 0) : at + 1]
            is_alone = all(not FUNCTION_CHARACTERS.isdisjoint(pair) for pair in around)
            weights[character] = 1.0 if is_alone else 0.3
            weights |= {pair: 1.0 if FUNCTION_CHARACTERS.isdisjoint(pair) else 0.5 for pair in around}
    question.terms |= {term: max(weight, question.terms.get(term, 0)) for term, weight in weights.items()}
    question.runs += [run] if weights else []
    return bool(weights)


def _says_something(run: str) -> bool:
    for word in (run[at : at + 2] for at in range(len(run) - 1)):
        if word in EVERYDAY_CHINESE:
            run = run.replace(word, "的的")
    return not (FUNCTION_CHARACTERS | set("做干忙聊说谈问些事点讲")).issuperset(run)
